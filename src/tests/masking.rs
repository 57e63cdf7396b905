use super::*;
use crate::analysis::rules::Rule;
use crate::share::mask::Masker;
use crate::share::pack::Setting;

/// All text in a masked link, as its reader gets it.
fn decoded(log: &str, title: &str, setting: &Setting) -> String {
    let (log, text) = read_files(&[(title, log.as_bytes())]).unwrap();
    let shared = crate::share::link::Shared::new(&[(&Run::new(log), &text)], setting, true).unwrap();
    let (runs, setting) = links::open(&shared.address("https://example.com/").unwrap()).unwrap();
    format!("{} {} {setting:?} {}", shared.title, runs[0].0.title, String::from_utf8(runs[0].1.0.concat()).unwrap())
}

#[test]
fn a_sample_loses_its_addresses_nodes_and_audit_ids() {
    let text = decoded(&sample_text("openstack-full"), "full.log", &Setting::default());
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
    let mut setting = Setting {
        rules: vec![Rule { pattern: "worker-7".into(), name: "on worker-7".into(), hide: false }],
        ..Setting::default()
    };
    setting.view.filter.text = r"192\.0\.2\.7|worker-7".into();
    let text = decoded(&log, "kube-apiserver-prod-cp3_192.0.2.99.log", &setting);
    assert!(!text.contains("worker") && !text.contains("192") && !text.contains("prod"), "{text}");
    assert!(text.contains(r#"text: "ip-1|node-2""#) && text.contains("node-2 is slow"), "{text}");
}

#[test]
fn an_audit_event_loses_its_bodies() {
    let text = decoded(&fixture_text("formats/audit.log"), "audit.log", &Setting::default());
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
    ];
    for (text, masked) in cases {
        assert_eq!(Masker::default().text(text), masked);
    }
}
