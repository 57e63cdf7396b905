//! Properties over generated input, from a fixed seed.

use super::*;
use crate::fuzzing;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

fn corpus() -> Vec<Vec<u8>> {
    let formats = std::fs::read_dir(format!("{}/tests/fixtures/formats", env!("CARGO_MANIFEST_DIR"))).unwrap();
    let mut files: Vec<Vec<u8>> = formats.map(|entry| std::fs::read(entry.unwrap().path()).unwrap()).collect();
    files.sort();
    // Together they are long enough to be read piece by piece.
    files.push(files.concat());
    files.extend([fixture("samples/openstack-keystone-b.log"), fixture("recorded/v1.21.2-default.apiserver.log")]);
    files
}

/// Files with a few stretches replaced by bytes that mean something to a parser.
fn damaged(files: Vec<Vec<u8>>) -> impl Strategy<Value = Vec<u8>> {
    let tokens = [
        "\n",
        "\"",
        "\\",
        "]",
        "[",
        "(",
        ")",
        ":",
        ",",
        "-",
        " ",
        "é",
        "\u{1b}[",
        "9999999999999999999",
        "Trace[53]: ",
        "I0229 24:60:61.",
        "{\"",
        "",
    ];
    let insert =
        prop_oneof![select(tokens.to_vec()).prop_map(|token| token.as_bytes().to_vec()), vec(any::<u8>(), 0..4)];
    (0..files.len(), vec((any::<Index>(), 0..12_usize, insert), 0..12)).prop_map(move |(file, edits)| {
        let mut bytes = files[file].clone();
        for (at, length, insert) in edits {
            let at = at.index(bytes.len() + 1);
            bytes.splice(at..bytes.len().min(at + length), insert);
        }
        bytes
    })
}

fn read_in_chunks(bytes: &[u8], sizes: &[usize]) -> Result<Log, Refusal> {
    let (mut loader, mut rest, mut sizes) = (Loader::default(), bytes, sizes.iter().cycle());
    loader.begin("test.log", None);
    while let Some(chunk) = rest.split_off(..rest.len().min(*sizes.next().unwrap())).filter(|chunk| !chunk.is_empty()) {
        loader.push(chunk)?;
    }
    loader.finish("test.log")
}

fn boundaries(analysis: &Analysis) -> Vec<Vec<crate::time::Time>> {
    analysis.components.iter().map(|bar| bar.signs.iter().map(|sign| sign.time).collect()).collect()
}

const VENDOR_WORDS: &str = "envoy envoyproxy gateway cilium cert ingress nginx rabbitmq percona xtradb pxc haproxy valkey keycloak \
    nfd secretgen carvel k14s coreos monitoring prometheus loki goldpinger memcached keystone barbican rook ceph objectbucket \
    glance staffeln cinder placement ovn nova neutron heat octavia magnum orc capi capo manila horizon openstack";

proptest! {
    #![proptest_config(ProptestConfig { cases: 300, rng_seed: RngSeed::Fixed(6443), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_chunking_gives_one_result(bytes in damaged(corpus()), sizes in vec(prop_oneof![1..9_usize, 1..9000_usize], 1..6)) {
        prop_assert!(read_in_chunks(&bytes, &sizes) == read_in_chunks(&bytes, &[usize::MAX]));
    }

    #[test]
    fn no_log_panics(bytes in prop_oneof![9 => damaged(corpus()), 1 => vec(any::<u8>(), 0..600)]) {
        fuzzing::log(&bytes);
    }

    #[test]
    fn no_link_or_rules_file_panics(bytes in damaged(["link-1.txt", "run-1.kbrun", "rules-1.json"].map(|name| fixture(&format!("frozen/{name}"))).to_vec())) {
        fuzzing::link(bytes.rsplit(|byte| *byte == b'#').next().unwrap());
        fuzzing::rules(&bytes);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: RngSeed::Fixed(6443), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn scrambled_vendor_names_move_no_boundary(name in select(SAMPLES.to_vec()), stand_ins in proptest::collection::hash_set("[b-y]{5,9}", 50)) {
        let mut stand_ins: Vec<String> = stand_ins.into_iter().collect();
        stand_ins.sort();
        let scramble = |word: &str| VENDOR_WORDS.split(' ').position(|vendor| vendor == word).map_or(word.to_owned(), |index| stand_ins[index].clone());
        let text = sample_text(name);
        let scrambled: String = text.as_bytes().chunk_by(|a, b| a.is_ascii_alphanumeric() == b.is_ascii_alphanumeric()).map(|word| scramble(str::from_utf8(word).unwrap())).collect();
        prop_assert!(!scrambled.contains("cilium.io"));
        prop_assert_eq!(boundaries(&analysis(scrambled)), boundaries(&analysis(text)));
    }

    #[test]
    fn cutting_a_log_regroups_nothing_before_the_cut(length in 150..560_usize) {
        let lines = sample_lines("openstack-full");
        let cut = analysis(lines[..length.min(lines.len())].join("\n"));
        let mut whole = boundaries(&sample("openstack-full"));
        whole.iter_mut().for_each(|times| times.retain(|time| *time <= cut.log().end));
        whole.retain(|times| !times.is_empty());
        prop_assert_eq!(boundaries(&cut), whole);
    }
}
