//! What must hold for every build file, however broken.

use std::path::{Path, PathBuf};

use kferry_port::{File, Options, Ported, Project, port};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

const SAMPLES: [(&str, &str); 2] = [
    ("Makefile", include_str!("../../../tests/port_build/make.mk")),
    ("CMakeLists.txt", include_str!("../../../tests/port_build/cmake.cmake")),
];

fn ported(name: &str, text: &[u8]) -> Ported {
    let project = Project::new(vec![PathBuf::from(name)], &|_| Some(text.to_vec()));
    let file = File::new(Path::new(name), text).in_project(&project, Path::new(name));
    port(&file, &Options::default()).unwrap()
}

fn run(name: &str, text: &[u8]) -> Vec<u8> {
    ported(name, text).text
}

/// The file has each flag that `nvcc --help` lists, in its long and its short form, with a value if it takes one.
#[test]
fn every_documented_flag_of_nvcc_is_known() {
    let is_unknown = |flag: &&str| {
        let warnings = ported("Makefile", format!("a:\n\tnvcc {} a.cu\n", flag.replace('=', " ")).as_bytes()).warnings;
        warnings.iter().any(|warning| warning.message.contains("does not know"))
    };
    let flags = include_str!("nvcc-13.5-flags.txt").split_whitespace().chain(["--made-up"]);
    assert_eq!(flags.filter(is_unknown).collect::<Vec<_>>(), ["--made-up"]);
}

#[test]
fn line_ends_marks_and_encodings_stay() {
    for (name, text) in SAMPLES {
        let ported = String::from_utf8(run(name, text.as_bytes())).unwrap();
        assert_ne!(ported, text);
        assert_eq!(run(name, text.replace('\n', "\r\n").as_bytes()), ported.replace('\n', "\r\n").as_bytes(), "{name}");
        assert_eq!(run(name, text.trim_end().as_bytes()), ported.trim_end().as_bytes(), "{name}");
        for start in [&b"\xEF\xBB\xBF"[..], b"# caf\xE9 \xD6\xD0\n"] {
            assert_eq!(run(name, &[start, text.as_bytes()].concat()), [start, ported.as_bytes()].concat(), "{name}");
        }
    }
}

#[test]
fn deep_nesting_ends() {
    let depth = 400;
    let chain: String = (0..depth).map(|number| format!("V{number} = $(V{}) $(V{0})\n", number + 1)).collect();
    let calls = format!("F = {}-gencode x{}\n", "$(if a,".repeat(depth), ")".repeat(depth));
    for text in [chain + "a:\n\tnvcc $(V0)\n", calls] {
        assert!(run("Makefile", text.as_bytes()).len() >= text.len());
    }
    let expressions = format!("set(F {}-lineinfo{})", "$<$<A>:".repeat(depth), ">".repeat(depth));
    assert_eq!(run("CMakeLists.txt", expressions.as_bytes()), expressions.as_bytes());
}

proptest! {
    #![proptest_config(Config { cases: 150, rng_seed: RngSeed::Fixed(9), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_damaged_file_is_ported_without_a_panic(
        sample in 0..SAMPLES.len(),
        damage in prop::collection::vec((any::<prop::sample::Index>(), 0..30usize, "[\"'$(){}<>\\[\\]\\\\#:;,= \n\t-]{0,3}"), 1..12),
    ) {
        let (name, text) = SAMPLES[sample];
        let mut text = text.to_owned();
        for (place, length, inserted) in damage {
            let start = place.index(text.len());
            text.replace_range(start..(start + length).min(text.len()), &inserted);
        }
        prop_assert!(run(name, text.as_bytes()).starts_with(b"#") || !text.starts_with('#'));
    }
}
