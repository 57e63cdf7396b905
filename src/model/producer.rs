//! The programs whose output can be told apart.

use serde::{Deserialize, Serialize};

/// Who wrote a record. Links store these names.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    strum::EnumCount,
    strum::VariantArray,
    strum::IntoStaticStr,
)]
#[serde(rename_all = "snake_case")]
pub enum Producer {
    #[strum(serialize = "kube-apiserver")]
    Apiserver,
    #[strum(serialize = "etcd")]
    Etcd,
    #[strum(serialize = "the audit log")]
    Audit,
    #[strum(serialize = "the kubelet")]
    Kubelet,
    #[strum(serialize = "kube-controller-manager")]
    ControllerManager,
    #[strum(serialize = "kube-scheduler")]
    Scheduler,
    #[strum(serialize = "kube-proxy")]
    Proxy,
    #[strum(serialize = "metrics-server")]
    MetricsServer,
    #[default]
    #[strum(serialize = "another program")]
    Other,
}

impl Producer {
    pub fn label(self) -> &'static str {
        self.into()
    }
}
