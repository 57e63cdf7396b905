//! kubeadm prints its phases without a time. With `-v`, klog lines between them have one.

use super::{FAILED, Line, OK, SURE, after_any, brief};
use crate::model::StepEvent::{Begin, During, Reason, Retry, Took};
use crate::model::{StepOutcome, Tier};
use crate::parse::{Author, cause};
use crate::read::{Entry, scan};

const PULLS: &str = "preflight: pull images";
const DISCOVERY: &str = "preflight: discovery";

/// The first line of each phase. Other lines with the same tag print tokens and keys, and are never kept.
const PHASES: &[(&str, &str)] = &[
    ("[preflight] Running pre-flight checks", "preflight"),
    ("[certs] Using certificateDir", "certs"),
    ("[kubeconfig] Using kubeconfig folder", "kubeconfig"),
    ("[kubelet-start] Writing kubelet", "kubelet-start"),
    ("[control-plane] Using manifest folder", "control-plane"),
    ("[check-etcd] Checking", "check-etcd"),
    ("[etcd] Creating static Pod manifest", "etcd"),
    ("[wait-control-plane] Waiting", "wait-control-plane"),
    ("[upload-config] Storing", "upload-config"),
    ("[upload-certs] Storing", "upload-certs"),
    ("[mark-control-plane] Marking", "mark-control-plane"),
    ("[bootstrap-token] Configuring", "bootstrap-token"),
    ("[kubelet-finalize] Updating", "kubelet-finalize"),
    ("[addons] Applied", "addons"),
];

/// The same for klog lines, after their source file.
const VERBOSE_PHASES: &[(&str, &str, &str)] = &[
    ("checks.go", "validating Kubernetes and kubeadm version", "preflight"),
    ("preflight.go", "[preflight] Running general checks", "preflight"),
    ("token.go", "[discovery] ", DISCOVERY),
    ("certs.go", "creating a new certificate authority for ca", "certs"),
    ("kubeconfig.go", "creating kubeconfig file for admin.conf", "kubeconfig"),
    ("kubelet.go", "Stopping the kubelet", "kubelet-start"),
    ("kubelet.go", "[kubelet-start] writing bootstrap kubelet config", "kubelet-start"),
    ("manifests.go", "[control-plane] getting StaticPodSpecs", "control-plane"),
    ("local.go", "[etcd] wrote Static Pod manifest", "etcd"),
    ("waitcontrolplane.go", "[wait-control-plane] Waiting", "wait-control-plane"),
    ("uploadconfig.go", "[upload-config] Uploading the kubeadm", "upload-config"),
    ("kubeletfinalize.go", "[kubelet-finalize] Assuming", "kubelet-finalize"),
];

const COMMANDS: &[(&str, &str)] = &[
    ("[init] Using Kubernetes version", "kubeadm init"),
    ("[preflight] Reading configuration from the", "kubeadm join"),
    ("[reset] ", "kubeadm reset"),
];

const SUCCESSES: [&str; 3] = [
    "Your Kubernetes control-plane has initialized successfully",
    "Your Kubernetes master has initialized successfully",
    "This node has joined the cluster",
];

pub fn read(text: &str, line: &mut Line) -> Option<Author> {
    let text = text.trim_ascii_start();
    let starting = |table: &[(&str, &'static str)]| table.iter().find(|row| text.starts_with(row.0)).map(|row| row.1);
    if let Some(error) = after_any(text, &["error execution phase ", "error: error execution phase "]) {
        let (phase, reason) = error.split_once(": ").unwrap_or((error, ""));
        line.see(Tier::Phase, FAILED, phase.split('/').next()?);
        // Those are on the lines below.
        if !reason.contains("Some fatal errors occurred") {
            line.see(Tier::Phase, Reason, &brief(reason));
        }
        line.see(Tier::Kubeadm, FAILED, "");
    } else if after_any(text, &SUCCESSES).is_some() {
        line.see(Tier::Kubeadm, OK, "");
    } else if !text.starts_with('[') {
        return None;
    } else if let Some(command) = starting(COMMANDS) {
        line.see(Tier::Kubeadm, During, command);
    } else if let Some(phase) = starting(PHASES) {
        line.see(Tier::Phase, During, phase);
    } else if text.starts_with("[preflight] Pulling images") {
        line.see(Tier::Pulls, During, PULLS);
    } else if let Some((check, error)) = text.strip_prefix("[ERROR ").and_then(|rest| rest.split_once("]: ")) {
        // Other programs put a time in these brackets.
        check.starts_with(|c: char| c.is_ascii_uppercase()).then_some(())?;
        line.see(Tier::Phase, Reason, &format!("{check}: {}", &brief(error)));
    } else if let Some(call) = text.strip_prefix("[kubelet-check] The HTTP call ") {
        line.see(Tier::Phase, Retry, cause::innermost(call.split_once(" error: ")?.1.trim_end_matches('.')));
    } else {
        return health_check(text, line);
    }
    SURE
}

fn health_check(text: &str, line: &mut Line) -> Option<Author> {
    let check = after_any(text, &["[apiclient] ", "[kubelet-check] ", "[api-check] ", "[control-plane-check] "])?;
    let (claim, duration) = check.split_once(" healthy after ")?;
    let took = scan::go_duration(&duration.trim().replace(" seconds", "s"))?.abs();
    let (tier, subject) = match claim.split_once(" is") {
        Some(("The kubelet", _)) => (Tier::KubeletCheck, "the kubelet"),
        // Up to 1.29 it says "All control plane components", and asks only the apiserver.
        Some(("The API server", _)) | None => (Tier::HealthCheck, "kube-apiserver"),
        Some((component, _)) => (Tier::HealthCheck, component),
    };
    line.see(tier, Took(took, StepOutcome::of(!claim.ends_with(" not"))), &format!("wait for {subject}"));
    SURE
}

/// Runs for every klog record of every log, so it looks at the source file first.
pub fn read_klog(entry: &Entry, line: &mut Line) -> Option<Author> {
    let after = |file: &str, prefixes: &[&str]| (entry.caller == file).then(|| after_any(&entry.message, prefixes))?;
    if let Some(image) = after("checks.go", &["pulling: ", "pulling "]) {
        line.see(Tier::Pulls, During, PULLS);
        line.see(Tier::Pull, Begin, image.lines().next()?);
    } else if let Some(error) = after("token.go", &["[discovery] Failed to request", "[discovery] Retrying due to"]) {
        let error = error.lines().next()?.split_once(": ")?.1;
        line.see(Tier::Phase, During, DISCOVERY);
        line.see(Tier::Phase, Retry, cause::innermost(error));
    } else if after("token.go", &["[discovery] The cluster-info ConfigMap does not yet"]).is_some() {
        line.see(Tier::Phase, During, DISCOVERY);
        line.see(Tier::Phase, Retry, "cluster-info has no signature for the token, which may have expired");
    } else if after("join.go", &["[preflight] found ", "[preflight] Discovering cluster-info"]).is_some() {
        line.see(Tier::Kubeadm, During, "kubeadm join");
    } else {
        let (.., phase) = VERBOSE_PHASES.iter().find(|(file, start, _)| after(file, &[start]).is_some())?;
        line.see(Tier::Phase, During, phase);
    }
    SURE
}
