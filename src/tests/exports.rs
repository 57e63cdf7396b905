use super::*;

/// A log whose every name is markup or a formula.
fn hostile() -> Arc<Analysis> {
    let service = line(2.0, r#""allocated clusterIPs" service="demo/=cmd|<b>*x*" clusterIPs={}"#);
    let webhook = line(
        3.0,
        "Failed calling webhook, failing closed <script>alert(1)</script>[a](http//b)\u{1}: connection refused",
    );
    analysis(boot(0.0) + &service + &webhook + &trace(4.0, 1.0, "Get", "/api/v1/@SUM(A1)", "=HYPERLINK(\"x\"),y", &[]))
}

#[test]
fn log_text_stays_text() {
    let render = |kind| export(kind, &[hostile()]);
    let (svg, markdown) = (render(Export::Svg), render(Export::Markdown));
    assert!(
        svg.contains("&lt;script&gt;") && !svg.contains("<script") && !svg.contains("<b>") && !svg.contains('\u{1}')
    );
    assert!(
        markdown.contains(r"=cmd\|&lt;b&gt;\*x\*") && markdown.contains(r"\[a\]") && !markdown.contains('<'),
        "{markdown}"
    );
    assert!(render(Export::PhasesCsv).contains("\n'=cmd|<b>*x*,component,"));
    assert!(render(Export::RequestsCsv).contains(r#",'@SUM(A1),"'=HYPERLINK(""x""),y","#));
}

#[test]
fn an_invisible_character_hides_no_formula() {
    for invisible in ['\u{7f}', '\u{202e}'] {
        let log = boot(0.0) + &trace(4.0, 1.0, "Get", "/api/v1/nodes/n1", &format!("{invisible}=1+1"), &[]);
        let csv = export(Export::RequestsCsv, &[analysis(log)]);
        assert!(csv.contains(",' =1+1,"), "{csv}");
    }
}

#[test]
fn the_report_and_the_summary() {
    let analysis = analysis(fixture("formats/request_lines.log"));
    insta::assert_snapshot!("report", export(Export::Json, &[analysis]));
    insta::assert_snapshot!("summary", export(Export::Markdown, &[sample("stops-at-gateway")]));
}

#[test]
fn trace_events_never_overlap_within_a_thread() {
    let file: serde_json::Value =
        serde_json::from_str(&export(Export::TraceEvents, &[sample("openstack-full")])).unwrap();
    let slices: Vec<_> = file["traceEvents"].as_array().unwrap().iter().filter(|event| event["ph"] == "X").collect();
    assert_eq!(slices.len(), 6 + 32 + 5 + 2 + 46);
    let mut ends = std::collections::HashMap::new();
    for slice in slices {
        let (start, length) = (slice["ts"].as_f64().unwrap(), slice["dur"].as_f64().unwrap());
        assert!(ends.insert(slice["tid"].as_u64(), start + length).unwrap_or(0.0) <= start + 1e-3, "{slice}");
    }
}
