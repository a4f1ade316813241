//! What is over a limit is refused, and what is long or deep but within them is not.

use std::fmt::Write;

use kferry_lex::Kind;

use crate::harness::Job;

#[track_caller]
fn assert_refused(source: impl Into<Vec<u8>>, reason: &str) {
    let (output, _) = Job::new(source).run();
    let shown = output.sources.render(&output.messages);
    assert!(output.messages.last().is_some_and(|last| last.diagnostic.message.contains(reason)), "{shown}");
    assert!(shown.len() < 100_000, "{} bytes of messages", shown.len());
    assert_eq!(output.lexemes.last().map(|last| last.kind), Some(Kind::End));
}

#[track_caller]
fn assert_gives(source: String, expected: &str) {
    let (output, symbols) = Job::new(source).run();
    assert_eq!(output.sources.render(&output.messages), "");
    assert_eq!(String::from_utf8_lossy(&output.text(&symbols, false)).trim(), expected);
}

fn nested(open: &str, inside: &str, close: &str, depth: usize) -> String {
    [&open.repeat(depth), inside, &close.repeat(depth)].concat()
}

/// `M1` to `M{count}`, each with `body` in which `@` is the one before.
fn chain(first: &str, body: &str, count: usize) -> String {
    let mut source = format!("#define M0 {first}\n");
    for index in 1..=count {
        let _ = writeln!(source, "#define M{index} {}", body.replace('@', &format!("M{}", index - 1)));
    }
    source + &format!("M{count}\n")
}

#[test]
fn macros_that_double_are_refused() {
    assert_refused(chain(&"x ".repeat(100), "@ @", 60), "one use of a macro");
    assert_refused(chain("", "@ @", 60), "one use of a macro");
    assert_refused(format!("#define D(x) x x\n{}", nested("D(", "a", ")", 60)), "one use of a macro");
}

#[test]
fn text_that_doubles_is_refused() {
    let paste = "#define P(x) x##x\n#define D(x) P(x)\n";
    assert_refused(format!("{paste}{}", nested("D(", "a", ")", 60)), "bytes of text");
    let quote = "#define Q(x) #x\n#define D(x) Q(x)\n";
    assert_refused(format!("{quote}{}", nested("D(", "a", ")", 60)), "bytes of text");
}

#[test]
fn deep_nesting_is_refused() {
    assert_refused(format!("#define F(x) x\n{}", nested("F(", "a", ")", 1000)), "nest more than 256");
    assert_refused(nested("__has_attribute(", "a", ")", 100_000), "nest more than 256");
    for (open, close) in [("(", ")"), ("!", ""), ("1 ? ", " : 0"), ("0 ? 0 : ", "")] {
        assert_refused(format!("#if {}\n#endif", nested(open, "1", close, 100_000)), "nest more than 256");
    }
}

#[test]
fn both_kinds_of_nesting_at_their_limits_fit_a_thread_stack() {
    let condition = nested("(", &nested("F(", "1", ")", 255), ")", 255);
    assert_gives(format!("#define F(x) x\n#if {condition}\nyes\n#endif"), "yes");
}

#[test]
fn runaway_includes_are_refused() {
    assert_refused("#include __FILE__\n", "nest more than 200");
    assert_refused("#if __INCLUDE_LEVEL__ < 99\n#include \"main.cl\"\n#include \"main.cl\"\n#endif", "included files");
}

#[test]
fn messages_are_bounded() {
    assert_refused("#error\n".repeat(10_000), "stopped after 100 errors");
    assert_refused("#warning\n".repeat(10_000), "further warnings");
    let parameters: Vec<_> = (0..2000).map(|index| format!("p{index}")).collect();
    assert_refused(format!("#define F({})", parameters.join(",")), "1024 parameters");
}

#[test]
fn long_inputs_need_no_stack() {
    assert_gives(chain("end", "@", 50_000), "end");
    assert_gives(nested("#if 1\n", "in\n", "#endif\n", 50_000), "in");
    assert_gives(nested("#if 0\n", "out\n", "#endif\n", 50_000), "");
    assert_gives(format!("#if 0{} == 50000\nsum\n#endif", " + 1".repeat(50_000)), "sum");
    assert_gives(format!("#define F(x)\nF({})", nested("(", "", ")", 50_000)), "");
    assert_gives(format!("#define F(x) x\nF(\n{})", nested("#if F(1)\n", "a\n", "#endif\n", 10_000)), "a");
}
