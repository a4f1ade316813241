//! What holds of every input, and inputs that a file of cases cannot hold.

use std::path::Path;

use kferry_lex::Kind;
use kferry_lex::preprocess::Position;

use crate::harness::generate::program;
use crate::harness::{Job, cases, has_errors};

fn spellings(job: &Job) -> Option<Vec<Vec<u8>>> {
    let (output, symbols) = job.run();
    (!has_errors(&output)).then(|| output.lexemes.iter().map(|lexeme| lexeme.spelling(&symbols).to_vec()).collect())
}

fn case_jobs() -> Vec<Job> {
    let files = cases::all(Path::new(env!("CARGO_MANIFEST_DIR")));
    files.iter().flat_map(|(_, cases)| cases).map(|case| case.job()).collect()
}

#[test]
fn the_text_lexes_to_the_same_tokens() {
    let mut valid = 0;
    for job in (0..300).map(|seed| Job::new(program(seed))) {
        let Some(tokens) = spellings(&job) else { continue };
        let (output, symbols) = job.run();
        for line_markers in [false, true] {
            assert_eq!(spellings(&Job::new(output.text(&symbols, line_markers))).as_ref(), Some(&tokens));
        }
        valid += 1;
    }
    assert!(valid > 100, "only {valid} programs are valid");
}

/// Plain text takes a quicker way than a macro's definition does.
#[test]
fn a_line_reads_the_same_in_a_file_and_in_a_definition() {
    let long = ["a_name_of_16_byte", "a_name_of_16_byt", &"w".repeat(70), &" ".repeat(70)].join("@");
    let list =
        r#"a@L@e@$@_b9@0@1e@0x@.@...@+@-@<@>@=@&@|@^@!@~@?@*@/ @:@ %@(@]@{@;@,@ @ @ @	@/* */@"s"@'c'@é@\u00e9@`"#;
    let pieces: Vec<_> = list.split('@').chain(long.split('@')).collect();
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..1000 {
        let line: String = (0..80).map(|_| pieces[random.usize(..pieces.len())]).collect();
        let line = line.replace("%:", "% :").replace("??", "? ?").replace('`', "??!");
        let [plain, defined] = [format!("x {line} ;\n"), format!("#define M x {line} ;\nM")].map(|source| {
            let (output, symbols) = Job::new(source).run();
            let kinds: Vec<_> = output.lexemes.iter().map(|lexeme| lexeme.kind).collect();
            (String::from_utf8(output.text(&symbols, false)).unwrap(), kinds, output.messages.len())
        });
        assert_eq!(plain, defined, "{line}");
    }
}

#[test]
fn line_ends_and_byte_order_marks_change_nothing() {
    let rewrites: [fn(&str) -> String; 3] =
        [|text| text.replace('\n', "\r\n"), |text| text.replace('\n', "\r"), |text| format!("\u{FEFF}{text}")];
    let outcome = |job: &Job| {
        let (output, symbols) = job.run();
        (String::from_utf8(output.text(&symbols, true)).unwrap(), output.sources.render(&output.messages))
    };
    for job in case_jobs() {
        for rewrite in rewrites {
            let mut changed = job.clone();
            for text in changed.files.iter_mut().map(|file| &mut file.1).chain([&mut changed.source]) {
                *text = rewrite(str::from_utf8(text).unwrap()).into();
            }
            assert_eq!(outcome(&changed), outcome(&job));
        }
    }
}

#[test]
fn a_splice_may_stand_anywhere() {
    for seed in 0..100 {
        let (source, mut random) = (program(seed).replace("__LINE__", "line"), fastrand::Rng::with_seed(seed));
        let mut spliced = source.clone();
        let mut places: Vec<_> = (0..40).map(|_| random.usize(..source.len())).collect();
        places.sort_unstable();
        places.into_iter().rev().for_each(|at| spliced.insert_str(at, ["\\\n", "\\ \r\n", "??/\n"][at % 3]));
        assert_eq!(spellings(&Job::new(spliced)), spellings(&Job::new(source)), "seed {seed}");
    }
}

#[test]
fn damaged_input_gives_well_formed_output() {
    let pieces: Vec<&[u8]> =
        b"# ## ( ) , \n \\ \" ' /* ... _Pragma \xFF \xC2\xA0 \0 ??/ %: L".split(|&b| b == b' ').collect();
    let mut random = fastrand::Rng::with_seed(1);
    for original in case_jobs().iter().filter(|job| job.source.len() > 1) {
        for _ in 0..40 {
            let mut job = original.clone();
            for _ in 0..random.usize(1..4) {
                let start = random.usize(..=job.source.len());
                let end = job.source.len().min(start + [0, 1, 5, 10_000][random.usize(..4)]);
                job.source.splice(start..end, pieces[random.usize(..pieces.len())].iter().copied());
            }
            let (output, symbols) = job.run();
            output.text(&symbols, true);
            assert_eq!(output.sources.render(&output.messages).is_empty(), output.messages.is_empty());
            let is_frame =
                |kind: &Kind| matches!(kind, Kind::Pragma | Kind::DirectiveStart | Kind::DirectiveEnd | Kind::End);
            let frames: Vec<_> = output.lexemes.iter().map(|lexeme| lexeme.kind).filter(is_frame).collect();
            let expected = [[Kind::Pragma, Kind::DirectiveEnd].repeat(frames.len() / 2), vec![Kind::End]].concat();
            assert_eq!(frames, expected, "{}", job.source.escape_ascii());
        }
    }
}

#[test]
fn comments_and_strings_may_be_in_other_encodings() {
    // The second byte of the GBK character 0x81 0x5C is a backslash.
    let tokens = spellings(&Job::new(b"a /* caf\xE9 */ b // \x81\\\nc \"\xE9\"\xC2\xA0d"));
    assert_eq!(tokens.unwrap(), [&b"a"[..], b"b", b"c", b"\"\xE9\"", b"d", b""]);
}

#[test]
fn wide_and_binary_files_are_refused() {
    for text in [&b"\xFF\xFEa\0"[..], b"a\0b\0"] {
        let includer = Job { files: vec![("a.h".into(), text.into())], ..Job::new("#include \"a.h\"") };
        for job in [Job::new(text), includer] {
            let (output, _) = job.run();
            assert!(output.sources.render(&output.messages).contains("UTF-16"));
        }
    }
}

#[test]
fn tokens_know_their_positions_and_files_are_listed_once() {
    let source = "#include \"a b.h\"\n#include \"x/../a b.h\"\n\t F(\n arg)\nsp\\\nlit end\n#line 70 \"z\"\nmoved";
    let job = Job { files: vec![("a b.h".into(), "#define F(x) own x".into())], ..Job::new(source) };
    let (output, _) = job.run();
    let shown = |Position { file, line, column }| format!("{file}:{line}:{column}");
    let positions: Vec<_> = output.lexemes.iter().map(|lexeme| shown(output.sources.position(lexeme.place))).collect();
    assert_eq!(positions, ["main.cl:3:3", "main.cl:4:2", "main.cl:5:1", "main.cl:6:5", "z:70:1", "z:70:6"]);
    assert_eq!(output.sources.included().collect::<Vec<_>>(), ["main.cl", "./a b.h"].map(Path::new));
}
