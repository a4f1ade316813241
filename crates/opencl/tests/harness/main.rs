//! What compiles must be valid, and what must not compile gets its one error. `cargo xtask compile` holds clang to the
//! same cases, and runs the programs.

mod cases;

use std::fs;
use std::path::Path;

use kferry_opencl::{Files, Goal, Options, Product, Standard, compile};

struct Disk;

impl Files for Disk {
    fn read(&self, path: &Path) -> std::io::Result<Vec<u8>> {
        fs::read(path)
    }
}

fn package() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn options_for(text: &str) -> Options {
    let mut options = Options::default();
    let standards = [("CL2.0", Standard::Cl2_0), ("CL3.0", Standard::Cl3_0)];
    options.target.standard = standards.iter().find(|row| text.contains(row.0)).map_or(Standard::Cl1_2, |row| row.1);
    options.include_dirs.push(package().join("tests/programs"));
    options
}

/// The messages. A module that it gives must be valid.
fn messages(source: &[u8], options: &Options) -> String {
    let compiled = compile(Path::new("case.cl"), source.to_vec(), options, &Disk, Goal::Module);
    assert_eq!(compiled.product.is_none(), !headlines(&compiled.messages, "error").is_empty(), "{}", compiled.messages);
    if let Some(Product::Module(module)) = compiled.product {
        let words = module.to_words().unwrap();
        let report = kferry_validate::validate(&words, &kferry_validate::Options::default());
        let faults: Vec<_> = report.errors().map(|finding| &finding.diagnostic).collect();
        assert!(faults.is_empty(), "{faults:?}\n{}", String::from_utf8_lossy(source));
    }
    compiled.messages
}

/// The codes of the messages of one severity.
fn headlines<'a>(messages: &'a str, severity: &str) -> Vec<&'a str> {
    let lines = messages.lines().filter(|line| !line.starts_with(' ') && line.contains(&format!("{severity}: ")));
    lines.filter_map(|line| Some(line.strip_suffix(']')?.rsplit_once('[')?.1)).collect()
}

fn programs() -> Vec<String> {
    let mut paths: Vec<_> =
        fs::read_dir(package().join("tests/programs")).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
        .iter()
        .filter(|path| path.extension().unwrap() == "cl")
        .map(|path| fs::read_to_string(path).unwrap())
        .collect()
}

#[test]
fn each_case_gets_its_verdict() {
    let mut failures = String::new();
    for case in cases::all(package()) {
        let shown = messages(case.source.as_bytes(), &options_for(&case.standard));
        let wanted = case.codes.each_ref().map(|code| code.iter().map(String::as_str).collect::<Vec<_>>());
        if ["error", "warning"].map(|severity| headlines(&shown, severity)) != wanted {
            let note = if case.is_unlike_clang { ", unlike clang" } else { "" };
            failures += &format!("{}: wanted {wanted:?}{note}\n{shown}", case.place);
        }
    }
    assert!(failures.is_empty(), "{failures}");
}

#[test]
fn the_programs_are_valid_for_each_width_and_with_lines() {
    for program in programs() {
        for (address_bits, source_lines) in [(64, false), (32, true)] {
            let mut options = options_for(&program);
            (options.target.address_bits, options.source_lines) = (address_bits, source_lines);
            assert_eq!(messages(program.as_bytes(), &options), "");
        }
    }
}

#[test]
fn a_damaged_program_gives_errors_or_a_valid_module() {
    let rounds = std::env::var("KFERRY_ROUNDS").map_or(600, |rounds| rounds.parse().unwrap());
    let mut sources: Vec<_> = cases::all(package()).into_iter().map(|case| (case.source, case.standard)).collect();
    sources.extend(programs().into_iter().cycle().take(sources.len() / 4).map(|program| (program.clone(), program)));
    let pieces = |text: &str| -> Vec<Vec<u8>> {
        let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
        text.as_bytes().chunk_by(|left, right| is_word(left) && is_word(right)).map(<[u8]>::to_vec).collect()
    };
    let mut compiled = 0;
    for seed in 0..rounds {
        let mut random = fastrand::Rng::with_seed(seed);
        let (source, standard) = &sources[random.usize(..sources.len())];
        let (mut text, other) = (pieces(source), pieces(&sources[random.usize(..sources.len())].0));
        let at = random.usize(text.len() / 3..text.len());
        let from = if random.bool() { &other } else { &text };
        let (start, taken) = (random.usize(..from.len()), random.usize(..3));
        let new: Vec<_> = from[start..].iter().take(taken).cloned().collect();
        text.splice(at..(at + random.usize(..3)).min(text.len()), new);
        let text = text.concat();
        let shown = std::panic::catch_unwind(|| messages(&text, &options_for(standard)));
        let shown = shown.unwrap_or_else(|_| panic!("seed {seed}:\n{}", String::from_utf8_lossy(&text)));
        compiled += u64::from(headlines(&shown, "error").is_empty());
    }
    assert!(compiled > rounds / 50 && compiled < rounds, "{compiled} of {rounds} compile");
}

#[test]
fn deep_nesting_is_refused_and_long_chains_are_not() {
    let body = |text: String| format!("int f(int a) {{ {text} return a; }}");
    let nest = |open: &str, middle: &str, close: &str| open.repeat(100_000) + middle + &close.repeat(100_000);
    let deep = [
        body(nest("(", "a", ")") + ";"),
        body(nest("{", "", "}")),
        body(nest("if (a) ", ";", "")),
        body(nest("- ", "a;", "")),
        body(nest("(int)", "a;", "")),
        body(nest("a = ", "a;", "")),
        body(nest("a ? a : ", "a;", "")),
        body(nest("sizeof ", "a;", "")),
        body(nest("({", "a;", "});")),
        body(nest("typeof(", "a", ")") + " b;"),
        body(nest("struct {", "int b;", "} c;")),
        body(format!("int {};", nest("(", "b", ")"))),
        body(format!("int {};", nest("*", "b", ""))),
        body(format!("int b{};", nest("[1]", "", ""))),
        body(
            (0..300)
                .map(|level| format!("struct s{} {{ struct s{level} a; }};", level + 1))
                .fold("struct s0 { int a; };".to_owned(), |all, next| all + &next),
        ),
    ];
    for source in deep {
        let shown = messages(source.as_bytes(), &Options::default());
        assert_eq!(headlines(&shown, "error").first(), Some(&"too-deep"), "{}", &source[..60]);
    }
    let chains = ["a + ", "a && ", "a, "].map(|link| body(format!("if ({}a) a++;", link.repeat(5_000))));
    let arms = body(format!("{}a++;", "if (a) a--; else ".repeat(5_000)));
    let cases = body(format!(
        "switch (a) {{ {} a++; }}",
        (0..17_000).map(|value| format!("case {value}:")).collect::<String>()
    ));
    let table = "constant short table[70000] = {1, [69999] = 2}; int f(int a) { return table[a]; }".to_owned();
    for source in chains.into_iter().chain([arms, cases, table]) {
        assert_eq!(messages(source.as_bytes(), &Options::default()), "", "{}", &source[..60]);
    }
}
