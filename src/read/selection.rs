//! What the path of a file in a folder or an archive says about whether it is worth reading.

/// The first line of a `.kbrun` file.
pub const SAVED_RUN_SIGNATURE: &str = "kube-bringup run";
/// The only containers whose logs tell of a bring-up.
const CONTROL_PLANE: [&str; 6] = ["kube-api", "kube-controller-manager", "etcd", "audit", "k3s", "k0s"];
/// Logs that may go on for long before the first line that can be recognised.
const NODE_LOGS: [&str; 13] = [
    "apiserver",
    "kubelet",
    "kubelite",
    "containerd",
    "crio",
    "journal",
    "syslog",
    "messages",
    "minikube",
    "cluster-info",
    "cluster-dump",
    "job-output",
    "console",
];
const NEVER_LOGS: [&str; 11] =
    [".crt", ".key", ".pem", ".db", ".wal", ".snap", ".png", ".html", ".js", ".sh", ".sha256"];

/// The file's name and the two folders above it.
fn mentions(path: &str, words: &[&str]) -> bool {
    path.rsplit(['/', '\\']).take(3).any(|part| words.iter().any(|word| part.contains(word)))
}

/// In the layouts of the kubelet, of `cluster-info dump`, and of support bundles.
fn is_container_log(path: &str) -> bool {
    let parts: Vec<&str> = path.rsplit(['/', '\\']).collect();
    let is_among_pods =
        parts.iter().skip(1).any(|folder| ["pods", "containers", "pod-logs", "podlogs"].contains(folder));
    (parts[0] == "logs.txt" && parts.len() > 3)
        || (parts[0].contains(".log") && is_among_pods)
        || parts.get(1..).is_some_and(|folders| folders.contains(&"pod-logs"))
        || (parts[0].contains(".log") && parts.get(3) == Some(&"logs") && !mentions(parts[0], &NODE_LOGS[1..]))
}

/// Whether to look inside a file at all.
pub fn is_wanted(path: &str) -> bool {
    let path = path.to_ascii_lowercase();
    let name = path.rsplit('/').next().unwrap_or_default();
    let is_debris = name.starts_with("._") || path.contains("/.git/");
    let is_application = is_container_log(&path) && !mentions(&path, &CONTROL_PLANE) && !name.starts_with("apiserver.");
    !is_debris && !is_application && !NEVER_LOGS.iter().any(|ending| path.ends_with(ending))
}

/// Whether to read a file to its end, whatever its first lines are.
pub fn has_telling_name(path: &str) -> bool {
    let name = path.rsplit(['/', '\\']).next().unwrap_or_default().to_ascii_lowercase();
    let is_server = mentions(&path.to_ascii_lowercase(), &CONTROL_PLANE) && name.contains("log");
    is_server || mentions(&name, &NODE_LOGS) || mentions(&name, &CONTROL_PLANE)
}

pub fn is_saved_run(head: &[u8]) -> bool {
    super::text::whole(&head[..head.len().min(64)]).starts_with(SAVED_RUN_SIGNATURE)
}

/// The wanted ones of a folder's or an archive's files, and how many others there are.
pub fn choose<T>(mut files: Vec<T>, path: impl Fn(&T) -> &str) -> (Vec<T>, usize) {
    let total = files.len();
    files.retain(|file| is_wanted(path(file)));
    let passed_over = total - files.len();
    (files, passed_over)
}
