//! The fields of objects that are read. They are also all that a link or the details show of one: never env, arguments,
//! annotations, or the data of a Secret or ConfigMap.

use crate::read::stamp;
use crate::time::Time;
use serde::{Deserialize, Deserializer, Serialize};

/// Declares a struct whose fields may each be missing or null, and are left out when empty.
macro_rules! fields {
    ($($(#[$doc:meta])* $name:ident { $($(#[$more:meta])* $field:ident: $kind:ty,)* })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Default, PartialEq, Deserialize, Serialize)]
        #[serde(default, rename_all = "camelCase")]
        pub struct $name {$(
            #[serde(deserialize_with = "or_default", skip_serializing_if = "is_default")]
            $(#[$more])*
            pub $field: $kind,
        )*}
    )*};
}

fn or_default<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(value: D) -> Result<T, D::Error> {
    Ok(Option::deserialize(value)?.unwrap_or_default())
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// RFC 3339. Some bundles write an unset one as the string `null`.
#[derive(Clone, Default, PartialEq, Deserialize, Serialize)]
pub struct Stamp(pub String);

impl Stamp {
    pub fn time(&self) -> Option<Time> {
        stamp::rfc3339(&self.0).map(|exact| exact.time)
    }
}

fields! {
    /// A Pod, Node, Event, workload or Helm release. The items of a typed list do not say which.
    Object {
        kind: String,
        metadata: Metadata,
        spec: Spec,
        status: Status,
        /// What is needed of its annotations, in place of them.
        derived: Derived,

        #[serde(alias = "regarding")]
        involved_object: Reference,
        reason: String,
        #[serde(alias = "note")]
        message: String,
        #[serde(alias = "deprecatedFirstTimestamp")]
        first_timestamp: Stamp,
        #[serde(alias = "deprecatedLastTimestamp")]
        last_timestamp: Stamp,
        #[serde(alias = "deprecatedCount")]
        count: u32,
        event_time: Stamp,
        series: Series,
        #[serde(alias = "deprecatedSource")]
        source: Source,
    }
    Kind {
        kind: String,
    }
    Metadata {
        namespace: String,
        name: String,
        uid: String,
        creation_timestamp: Stamp,
        deletion_timestamp: Stamp,
        labels: Labels,
        annotations: Annotations,
        owner_references: Vec<Reference>,
    }
    Labels {
        #[serde(rename = "release_group")]
        release_group: String,
        release: String,
        #[serde(rename = "app.kubernetes.io/instance")]
        instance: String,
        /// These are a Helm release's.
        owner: String,
        name: String,
        version: String,
        status: String,
        created_at: String,
        modified_at: String,
    }
    Annotations {
        #[serde(rename = "kubernetes.io/config.mirror")]
        mirror: String,
        #[serde(rename = "kubernetes.io/config.seen")]
        seen: Stamp,
        #[serde(rename = "meta.helm.sh/release-name")]
        release: String,
    }
    Derived {
        is_static: bool,
        seen_by_kubelet: Stamp,
        release: String,
    }
    Reference {
        kind: String,
        namespace: String,
        name: String,
        uid: String,
        field_path: String,
    }
    Series {
        count: u32,
        last_observed_time: Stamp,
    }
    Source {
        component: String,
        host: String,
    }
    Spec {
        node_name: String,
        init_containers: Vec<Container>,
        containers: Vec<Container>,
    }
    Container {
        name: String,
        image: String,
        restart_policy: String,
    }
    Status {
        phase: String,
        reason: String,
        start_time: Stamp,
        conditions: Vec<Condition>,
        init_container_statuses: Vec<ContainerStatus>,
        container_statuses: Vec<ContainerStatus>,
        node_info: NodeInfo,
    }
    NodeInfo {
        kubelet_version: String,
    }
    Condition {
        r#type: String,
        status: String,
        reason: String,
        message: String,
        last_transition_time: Stamp,
    }
    ContainerStatus {
        name: String,
        restart_count: u32,
        state: State,
        last_state: State,
    }
    State {
        waiting: Waiting,
        running: Run,
        terminated: Run,
    }
    Waiting {
        reason: String,
        message: String,
    }
    Run {
        started_at: Stamp,
        finished_at: Stamp,
        exit_code: Option<i32>,
        reason: String,
    }
    /// An entry of `helm list -o json`.
    ListedRelease {
        name: String,
        namespace: String,
        revision: serde_json::Value,
        updated: String,
        status: String,
    }
}

impl Object {
    pub fn without_annotations(mut self) -> Object {
        let Annotations { mirror, seen, release } = std::mem::take(&mut self.metadata.annotations);
        if self.derived == Derived::default() {
            let is_static = !mirror.is_empty();
            self.derived =
                Derived { is_static, seen_by_kubelet: if is_static { seen } else { Stamp::default() }, release };
        }
        self
    }
}

impl Status {
    pub fn condition(&self, kind: &str) -> Option<&Condition> {
        self.conditions.iter().find(|condition| condition.r#type == kind)
    }

    /// When a condition last became true, if it still is.
    pub fn true_since(&self, kind: &str) -> Option<Time> {
        self.condition(kind).filter(|condition| condition.status == "True")?.last_transition_time.time()
    }
}
