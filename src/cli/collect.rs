//! Fetches the evidence of a bring-up with the user's `kubectl`. It runs only `get` and `logs`.

use super::Result;
use super::terminal::{escaped, tell};
use super::write::write_whole;
use crate::words;
use clap::Args;
use serde::Deserialize;
use serde_json::json;
use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::PathBuf;
use std::process::{Command, Stdio};

const CONTROL_PLANE: [&str; 2] = ["kube-apiserver", "etcd"];
const HELM_TYPE: &str = "helm.sh/release.v1";
/// How kubectl says that no further request can succeed.
const NO_SERVER: [&str; 3] =
    ["Unable to connect to the server", "The connection to the server", "You must be logged in"];

#[derive(Args)]
pub struct Collection {
    /// The kubeconfig file for kubectl to use
    #[arg(long, value_name = "FILE")]
    kubeconfig: Option<PathBuf>,
    /// The kubeconfig context for kubectl to use
    #[arg(long, value_name = "NAME")]
    context: Option<String>,
    /// A new or empty folder
    #[arg(value_name = "DIR")]
    folder: PathBuf,
}

/// What kubectl printed, or why it refused.
type Answer<T> = std::result::Result<T, String>;

/// What became of one file: its size, or why it is missing.
type Outcome = (String, Answer<u64>);

impl Collection {
    /// Returns the account of what it got.
    pub fn run(&self) -> Result<String> {
        let folder = escaped(&self.folder.to_string_lossy());
        let mut present = fs::create_dir_all(&self.folder)
            .and_then(|()| fs::read_dir(&self.folder))
            .map_err(|error| format!("{folder} could not be made: {error}. Name a folder that you may write to."))?;
        if present.next().is_some() {
            return Err(format!("{folder} is not empty, and its files would mix with these. Name a new folder.").into());
        }
        let mut outcomes = Vec::new();
        for kind in ["nodes", "pods", "events"] {
            let outcome = self.save(format!("{kind}.json"), &["get", kind, "--all-namespaces", "--output=json"])?;
            if let (true, Err(reason)) = (outcomes.is_empty(), &outcome.1)
                && NO_SERVER.iter().any(|phrase| reason.contains(phrase))
            {
                return Err(format!(
                    "kubectl cannot use the cluster: {reason} Check --context and --kubeconfig. If the cluster never came up, \
                     take `journalctl -u kubelet` and /var/log/pods from a node, or run `kind export logs`."
                )
                .into());
            }
            outcomes.push(outcome);
        }
        outcomes.push(self.helm_releases()?);
        outcomes.extend(self.control_plane_logs()?);

        let line = |(name, outcome): &Outcome| match outcome {
            Ok(size) => format!("got      {name} ({})\n", words::bytes(*size)),
            Err(reason) => format!("missing  {name}: {}\n", escaped(reason)),
        };
        let account: String = outcomes.iter().map(line).collect();
        if outcomes.iter().all(|(_, outcome)| outcome.is_err()) {
            account.lines().for_each(tell);
            return Err("Nothing could be collected. Check what `kubectl auth can-i --list` allows.".into());
        }
        Ok(format!(
            "{account}\nDrop {folder} on the page, or run: kube-bringup report {folder}\n\
             Pods hold their environment variables, so share a link rather than the folder.\n"
        ))
    }

    fn kubectl(&self, arguments: &[&str], output: Stdio) -> Result<Answer<Vec<u8>>> {
        let mut command = Command::new("kubectl");
        if let Some(file) = &self.kubeconfig {
            command.arg("--kubeconfig").arg(file);
        }
        command.args(self.context.iter().map(|name| format!("--context={name}")));
        // A login plugin may prompt.
        let ran = command.args(arguments).stdin(Stdio::inherit()).stdout(output).output();
        let ran = ran.map_err(|error| format!("kubectl could not be run: {error}. Install it, or add it to PATH."))?;
        if ran.status.success() {
            return Ok(Ok(ran.stdout));
        }
        let errors = String::from_utf8_lossy(&ran.stderr);
        let last = errors.lines().rfind(|line| !line.trim().is_empty());
        Ok(Err(last.map_or_else(|| format!("kubectl ended with {}", ran.status), words::one_line)))
    }

    fn cannot_write(&self, name: &str, error: std::io::Error) -> String {
        format!("{} could not be written: {error}. Check the folder's space.", self.folder.join(name).display())
    }

    /// Logs can be large, so kubectl writes to the file itself. That gets its name once kubectl has ended.
    fn save(&self, name: String, arguments: &[&str]) -> Result<Outcome> {
        let path = self.folder.join(format!("{name}.partial"));
        let file = File::create(&path).map_err(|error| self.cannot_write(&name, error))?;
        let answer = self.kubectl(arguments, file.into());
        let size = fs::metadata(&path)?.len();
        // A refused `get` still prints an empty list, but a log that broke off is worth keeping.
        let is_kept = size > 0 && (matches!(answer, Ok(Ok(_))) || arguments[0] == "logs");
        if is_kept {
            fs::rename(&path, self.folder.join(&name))?;
        } else {
            fs::remove_file(&path)?;
        }
        Ok(match answer? {
            Err(reason) if is_kept => (format!("the end of {name}"), Err(reason)),
            Err(reason) => (name, Err(reason)),
            Ok(_) if is_kept => (name, Ok(size)),
            Ok(_) => (name, Err("it is empty".into())),
        })
    }

    /// For a table the server sends metadata alone. Every other output format, and sorting, fetch the Secrets' data.
    fn helm_releases(&self) -> Result<Outcome> {
        let name = "helm-releases.json".to_owned();
        let table = ["--server-print=true", "--output=wide", "--sort-by=", "--show-labels", "--no-headers"];
        let arguments = [&["get", "secrets", "--all-namespaces", "--selector=owner=helm"][..], &table].concat();
        let items: Vec<_> = match self.kubectl(&arguments, Stdio::piped())? {
            Ok(rows) => String::from_utf8_lossy(&rows).lines().filter_map(release).collect(),
            Err(reason) => return Ok((name, Err(reason))),
        };
        if items.is_empty() {
            return Ok((name, Err("the cluster has no Helm releases".into())));
        }
        let list = format!("{:#}\n", json!({"apiVersion": "v1", "kind": "List", "items": items}));
        write_whole(&self.folder.join(&name), list.as_bytes(), &[])?;
        Ok((name, Ok(list.len() as u64)))
    }

    fn control_plane_logs(&self) -> Result<Vec<Outcome>> {
        let missing = |reason| Ok(vec![("the apiserver's and etcd's logs".into(), Err(reason))]);
        // Asked for apart from pods.json, since a role may allow this namespace and no other.
        let listed = self.kubectl(&["get", "pods", "--namespace=kube-system", "--output=json"], Stdio::piped())?;
        let parse =
            |json: Vec<u8>| serde_json::from_slice(&json).map_err(|error| format!("kubectl listed no pods: {error}"));
        let pods: PodList = match listed.and_then(parse) {
            Ok(pods) => pods,
            Err(reason) => return missing(reason),
        };
        let mut outcomes = Vec::new();
        for Pod { metadata: Named { name: pod }, spec, status } in &pods.items {
            let containers = spec.containers.iter().map(|container| container.name.as_str());
            for container in containers.filter(|name| CONTROL_PLANE.contains(name) && is_pod_name(pod)) {
                let selected = format!("--container={container}");
                let current = ["logs", pod, "--namespace=kube-system", &selected, "--timestamps"];
                // Up to the underscore, the name says which server it is.
                outcomes.push(self.save(format!("{pod}_current.log"), &current)?);
                if status.container_statuses.iter().any(|seen| seen.name == container && seen.restart_count > 0) {
                    outcomes.push(self.save(format!("{pod}_previous.log"), &[&current[..], &["--previous"]].concat())?);
                }
            }
        }
        if outcomes.is_empty() {
            return missing(
                "kube-system has no such pods. A managed control plane, k3s and MicroK8s log elsewhere".into(),
            );
        }
        Ok(outcomes)
    }
}

/// The name goes into a path and a command line.
fn is_pod_name(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphanumeric())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '-' || c == '.')
}

/// A row of namespace, name, type, data, age and labels. The age is rounded, so it gives no creation time.
fn release(row: &str) -> Option<serde_json::Value> {
    let [namespace, name, HELM_TYPE, .., labels] = row.split_whitespace().collect::<Vec<_>>()[..] else { return None };
    let labels: BTreeMap<&str, &str> = labels.split(',').filter_map(|label| label.split_once('=')).collect();
    let metadata = json!({"name": name, "namespace": namespace, "labels": labels});
    Some(json!({"kind": "Secret", "apiVersion": "v1", "type": HELM_TYPE, "metadata": metadata}))
}

#[derive(Deserialize)]
struct PodList {
    items: Vec<Pod>,
}

#[derive(Deserialize)]
struct Pod {
    metadata: Named,
    spec: PodSpec,
    #[serde(default)]
    status: PodStatus,
}

#[derive(Deserialize)]
struct Named {
    name: String,
}

#[derive(Deserialize)]
struct PodSpec {
    containers: Vec<Named>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct PodStatus {
    container_statuses: Vec<ContainerStatus>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ContainerStatus {
    name: String,
    restart_count: u32,
}
