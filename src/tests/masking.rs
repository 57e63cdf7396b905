use super::*;
use crate::analysis::rules::Rule;
use crate::mask::Masker;
use crate::store::pack::ViewAndRules;

/// All text in a masked link, as its reader gets it.
fn decoded(log: &str, title: &str, setting: &ViewAndRules) -> String {
    let (log, text) = read_files(&[(title, log.as_bytes())]).unwrap();
    let shared = crate::store::link::Shared::new(&[(&Run::new(log), &text)], setting, true).unwrap();
    let (runs, setting) = links::open(&shared.address("https://example.com/").unwrap()).unwrap();
    format!("{} {} {setting:?} {}", shared.title, runs[0].0.title, String::from_utf8(runs[0].1.0.concat()).unwrap())
}

#[test]
fn a_sample_loses_its_addresses_nodes_and_audit_ids() {
    let text = decoded(&sample_text("openstack-full"), "full.log", &ViewAndRules::default());
    for shape in [r"\b\d+\.\d+\.\d+\.\d+\b", r"[0-9a-f]{8}-[0-9a-f]{4}-", r"[-/]instance\b", "client:::1"] {
        assert_eq!(regex_lite::Regex::new(shape).unwrap().find(&text).map(|found| found.as_str()), None);
    }
    for kept in [
        "openstack/glance-api",
        "cert-manager.io",
        "topology.webhook.gateway.envoyproxy.io",
        "csinodes/node-1",
        "kube-vip-node-1",
    ] {
        assert!(text.contains(kept), "{kept}");
    }
}

#[test]
fn title_filter_and_rules_are_masked_like_the_records() {
    let log =
        boot(0.0) + &line(2.0, "worker-7 is slow") + &trace(2.0, 1.0, "Get", "/api/v1/nodes/worker-7", "demo/v1", &[]);
    let mut setting = ViewAndRules {
        rules: vec![Rule { pattern: "worker-7".into(), name: "on worker-7".into(), hide: false }],
        ..ViewAndRules::default()
    };
    setting.view.filter.text = r"192\.0\.2\.7|worker-7".into();
    let text = decoded(&log, "kube-apiserver-prod-cp3_192.0.2.99.log", &setting);
    assert!(!text.contains("worker") && !text.contains("192") && !text.contains("prod"), "{text}");
    assert!(text.contains(r#"text: "ip-1|node-2""#) && text.contains("node-2 is slow"), "{text}");
}

#[test]
fn a_name_that_is_a_word_of_the_log_moves_no_bar_or_dot() {
    for word in ["time", "for", "failed", "webhook", "Txn", "url", "securely", "kubelet"] {
        let log =
            sample_text("openstack-keystone-b") + &format!(" I0314 17:13:00.000000 1 x.go:1] User \"{word}\" may not");
        links::assert_round_trip(log.replace("I0314", &log[..5]).as_bytes());
    }
}

#[test]
fn a_file_name_is_taken_for_a_node_only_if_it_looks_like_one() {
    let log = boot(0.0) + &line(2.0, "the check failed");
    assert!(decoded(&log, "kube-apiserver-failed.log", &ViewAndRules::default()).contains("the check failed"));
    assert!(decoded(&log, "cp1.example.com.log", &ViewAndRules::default()).starts_with("host-1.log host-1.log"));
}

#[test]
fn an_audit_event_loses_its_bodies() {
    let text = decoded(&fixture_text("formats/audit.log"), "audit.log", &ViewAndRules::default());
    assert!(
        !text.contains("c2VzYW1l") && !text.contains("example.com") && text.contains(r#""username":"user-1""#),
        "{text}"
    );
}

#[test]
fn each_kind_of_value() {
    let cases = [
        ("dial tcp 10.0.0.5:9443, then 10.0.0.6 and 10.0.0.5.", "dial tcp ip-1:9443, then ip-2 and ip-1."),
        (
            "client:2001:db8::7,protocol [fe80::1]:443 client:::1,x [::]:6443",
            "client:ip-1,protocol [ip-2]:443 client:ip-3,x [::]:6443",
        ),
        ("at 09:15:01.500 v1.28.13 file.go:12 ca-bundle::/etc", "at 09:15:01.500 v1.28.13 file.go:12 ca-bundle::/etc"),
        (
            r#"User "system:node:cp1" and user="alice" User \"bob smith\""#,
            r#"User "system:node:node-1" and user="user-1" User \"user-2\""#,
        ),
        (
            "system:serviceaccount:demo:builder system:kube-scheduler",
            "system:serviceaccount:demo:user-1 system:kube-scheduler",
        ),
        ("by carol@example.com in v3@v3.6.4/retry.go", "by user-1 in v3@v3.6.4/retry.go"),
        (
            "https://etcd.prod.example.com:2379 https://hook.demo.svc:443/x",
            "https://host-1:2379 https://hook.demo.svc:443/x",
        ),
        ("lookup db7 on ip-10-0-1-5.ec2.internal", "lookup host-1 on host-2"),
        (
            "/leases/kube-node-lease/cp1 kube-node-lease/leases/cp1,x",
            "/leases/kube-node-lease/node-1 kube-node-lease/leases/node-1,x",
        ),
        ("/nodes/master, for master service, kube-vip-master", "/nodes/node-1, for master service, kube-vip-node-1"),
        ("https://admin:hunter2@db.example.com/ ?token=abc%2B&x=1", "https://REMOVED@host-1/ ?token=REMOVED&x=1"),
        (
            "Bearer abc.def eyJhbGciOiJSUzI1NiJ9.eyJzdWIifQ.c2ln abcdef.0123456789abcdef",
            "Bearer REMOVED REMOVED REMOVED",
        ),
        (
            "audit-id:my-own-id,x audit-id:,key *v1beta1.CustomResourceDefinition",
            "audit-id:id-1,x audit-id:,key *v1beta1.CustomResourceDefinition",
        ),
        (
            "/nodes/w7 ?fieldSelector=spec.nodeName%3Dw8,metadata.name%3Dw7",
            "/nodes/node-1 ?fieldSelector=spec.nodeName%3Dnode-2,metadata.name%3Dnode-1",
        ),
        (
            "/v1/nodes?watch=1&fieldSelector=metadata.name%3Dw7&x /v2/examplenodes/w8",
            "/v1/nodes?watch=1&fieldSelector=metadata.name%3Dnode-1&x /v2/examplenodes/node-2",
        ),
        (
            r"podIP%3D10.0.0.5 -\u003e10.0.0.6 token%3DeyJa.b.c Bearer%20abc",
            r"podIP%3Dip-1 -\u003eip-2 token%3DREMOVED Bearer%20REMOVED",
        ),
        (
            r#"token=/a secret=+b password="!c d" user "éric" user "CORP\\bob""#,
            r#"token=REMOVED secret=REMOVED password="REMOVED" user "user-1" user "user-2""#,
        ),
        (
            "postgres://u:p/x@db/k mysql://u:p@tcp(db2:3306) dial tcp: x",
            "postgres://REMOVED@host-1/k mysql://REMOVED@tcp(host-2:3306) dial tcp: x",
        ),
        (
            "x509: certificate is valid for a.example.io, cp, not lb: failed",
            "x509: certificate is valid for host-1, host-2, not host-3: failed",
        ),
        (
            r#"{Addr: "store:2379"} "node":{"name":"w7"} on cp1.example.com"#,
            r#"{Addr: "host-1:2379"} "node":{"name":"node-1"} on host-2"#,
        ),
        (
            "invalid bearer token, cache lookup for unix://kine.sock",
            "invalid bearer token, cache lookup for unix://kine.sock",
        ),
        (
            "/namespaces/kube-node-lease/secrets /apis/a.example.com/v1",
            "/namespaces/kube-node-lease/secrets /apis/a.example.com/v1",
        ),
    ];
    for (text, masked) in cases {
        assert_eq!(Masker::default().text(text), masked);
    }
}
