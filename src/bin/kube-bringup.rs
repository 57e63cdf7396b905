fn main() -> std::process::ExitCode {
    kube_bringup::run_command()
}
