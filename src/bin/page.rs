fn main() {
    kube_bringup::start();
}
