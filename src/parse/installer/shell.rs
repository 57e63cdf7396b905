//! Commands as `set -x` and GitLab echo them. Without a time they say nothing.

use super::{Line, POSSIBLE, SURE, after_any};
use crate::model::{StepEvent, Tier};
use crate::parse::Author;
use crate::read::console;
use itertools::Itertools;

/// A diff prints `+ ` too, so only these and scripts are steps.
const INSTALLERS: &str = "helm helmfile kubectl kubeadm kind k3d k3s minikube microk8s kops talosctl clusterctl oc \
    openshift-install flux istioctl cilium ansible-playbook terraform tofu make docker crictl apt-get dnf yum snap pip \
    curl wget systemctl timeout sleep";

pub fn read(text: &str, line: &mut Line) -> Option<Author> {
    let command = command(text).filter(|_| line.is_stamped())?;
    command.split(' ').next().filter(|program| is_plain(program) && !program.contains(':'))?;
    if is_step(command) {
        line.see(Tier::Command, StepEvent::Begin, &name(command));
        return SURE;
    }
    line.see(Tier::Command, StepEvent::End(None), "");
    POSSIBLE
}

fn is_step(command: &str) -> bool {
    let program = command.split(' ').next().and_then(|path| path.rsplit('/').next()).unwrap_or_default();
    program.ends_with(".sh") || INSTALLERS.split_ascii_whitespace().any(|known| known == program)
}

fn command(text: &str) -> Option<&str> {
    let command = console::split(after_any(text, &["+ ", "$ "])?).message.trim_ascii_start();
    Some(command.strip_prefix("sudo ").unwrap_or(command))
}

pub fn essentials(text: &str) -> Option<String> {
    let command = command(text)?;
    let name = if is_step(command) { name(command) } else { command.split([' ', '=']).next()?.into() };
    if name == command {
        return None;
    }
    Some(format!("{}{name} …", text.strip_suffix(command)?))
}

/// The first few words of a command, up to its first option or quoted value.
fn name(command: &str) -> String {
    let mut words = command.split_ascii_whitespace().filter(|word| *word != "--install");
    let program = words.next();
    program.into_iter().chain(words.take_while(|word| is_plain(word) && !word.starts_with('-')).take(3)).join(" ")
}

fn is_plain(word: &str) -> bool {
    !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._/-:".contains(&byte))
}
