//! Runs `tests/cases/*.cases`. `KFERRY_BLESS=1` rewrites the recorded results.
//!
//! ```text
//! # A comment.
//! == SETTINGS FLAGS       a case starts
//! %x = OpIAdd %u32 ...    its module, one instruction a line; with none, that of the case above
//! --
//! ...                     the recorded result: changed declarations, and all functions if any changed
//! ```
//!
//! The module must be valid after each pass. Ids such as `%v4f32` and `%u32_7` declare themselves: see `implied.rs`.
//! A module without `OpMemoryModel` gets one, with its capabilities and, if it has no entry point, one for `%main`;
//! `%glsl` and `%cl` are imported. One without `OpFunction` gets a `%main` around its code.
//!
//! The settings are `kernel`, an environment (the default is spv1.3), `numeric` to record ids by number, `invalid` to
//! validate only the result, the validator's flags, and `--preserve-*` and `--max-id-bound=N`.

#[path = "../../../validate/tests/harness/implied.rs"]
mod implied;
mod record;
mod shorthand;

use std::fs;
use std::path::Path;

use kferry_opt::{Options, Pass, load, parse_flag};
use kferry_spirv::{AssembleOptions, TargetEnv, assemble};
use kferry_validate::{Flag, validate};
use libtest_mimic::{Arguments, Failed, Trial};

#[derive(Default)]
struct Settings {
    is_kernel: bool,
    is_numeric: bool,
    starts_invalid: bool,
    rules: kferry_validate::Options,
    options: Options,
    passes: Vec<Pass>,
}

fn main() {
    let files = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases")).unwrap();
    let trials = files
        .map(|file| file.unwrap().path())
        .map(|path| Trial::test(path.file_stem().unwrap().to_string_lossy().into_owned(), move || check(&path)));
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit();
}

fn check(path: &Path) -> Result<(), Failed> {
    let (text, blesses) = (fs::read_to_string(path)?, std::env::var_os("KFERRY_BLESS").is_some());
    let (mut rewritten, mut failures, mut module) = (String::new(), Vec::new(), Vec::new());
    let mut lines = text.lines().zip(1..).peekable();
    while let Some((line, number)) = lines.next() {
        rewritten += &format!("{line}\n");
        let Some(head) = line.strip_prefix("==") else { continue };
        let mut take = |ends: fn(&str) -> bool| {
            std::iter::from_fn(|| Some(lines.next_if(|(line, _)| !ends(line))?.0)).collect::<Vec<_>>()
        };
        let own = take(|line| line == "--" || line.starts_with("=="));
        let recorded = take(|line| line.is_empty() || line.starts_with(['#', '=']));
        let recorded: String = recorded.iter().skip(1).map(|line| format!("{line}\n")).collect();
        rewritten.extend(own.iter().map(|line| format!("{line}\n")));
        if own.iter().any(|line| !line.is_empty()) {
            module = own;
        }
        let result = settings(head).and_then(|settings| run(&module, &settings));
        match &result {
            Ok(result) if blesses || *result == recorded => {}
            Ok(result) => failures.push(format!("line {number}: expected\n{recorded}found\n{result}")),
            Err(why) => failures.push(format!("line {number}: {why}")),
        }
        rewritten += &format!("--\n{}", result.unwrap_or(recorded));
    }
    if blesses && rewritten != text {
        fs::write(path, rewritten)?;
    }
    if failures.is_empty() { Ok(()) } else { Err(failures.join("\n").into()) }
}

fn settings(head: &str) -> Result<Settings, String> {
    let mut settings = Settings::default();
    settings.rules.target_env = TargetEnv::named("spv1.3");
    for word in shlex::split(head).ok_or("a quote is open")? {
        let (name, value) = word.split_once('=').unwrap_or((&word, ""));
        let rule = Flag::ALL.iter().find(|flag| name.strip_prefix("--") == Some(flag.name()));
        match (name, rule, TargetEnv::named(name)) {
            ("kernel", ..) => settings.is_kernel = true,
            ("numeric", ..) => settings.is_numeric = true,
            ("invalid", ..) => settings.starts_invalid = true,
            ("--preserve-bindings", ..) => settings.options.preserve_bindings = true,
            ("--preserve-interface", ..) => settings.options.preserve_interface = true,
            ("--preserve-spec-constants", ..) => settings.options.preserve_spec_constants = true,
            ("--max-id-bound", ..) => settings.options.max_id_bound = value.parse().or(Err("bad bound"))?,
            (_, Some(rule), _) => rule.apply(value, &mut settings.rules)?,
            (_, _, Some(env)) => settings.rules.target_env = Some(env),
            _ => settings.passes.extend(parse_flag(&word).map_err(|error| error.to_string())?),
        }
    }
    Ok(settings)
}

/// A pass's error is a result like any other. `Err` is for what must never be recorded.
fn run(lines: &[&str], settings: &Settings) -> Result<String, String> {
    let text = shorthand::expand(lines, settings.is_kernel);
    let mut assembly = AssembleOptions::default();
    assembly.default_version = settings.rules.target_env.map(TargetEnv::spirv_version);
    assembly.preserve_numeric_ids = settings.is_numeric;
    let before =
        assemble(text.as_bytes(), &assembly).map_err(|errors| kferry_base::render(&errors, "", text.as_bytes()))?;
    let verify = |words: &[u32], what: &str| match validate(words, &settings.rules).errors().next() {
        Some(error) => {
            let listing = record::listing(&text, &before, words, false).join("\n");
            let place = error.place.as_ref().map_or("", |place| &place.text);
            Err(format!("{what} is not valid: {}\n    {place}\n{listing}", error.diagnostic))
        }
        None => Ok(()),
    };
    if !settings.starts_invalid {
        verify(&before, "the input")?;
    }
    let mut module = load(&before).map_err(|error| error.to_string())?;
    let (mut messages, mut after) = (String::new(), before.clone());
    for (pass, count) in settings.passes.iter().zip(1..) {
        match pass.run(&mut module, &settings.options) {
            Ok(warnings) => messages.extend(warnings.iter().map(|warning| format!("{warning}\n"))),
            Err(error) => return Ok(format!("{messages}{error}\n")),
        }
        after = module.to_words().map_err(|error| error.to_string())?;
        if !settings.starts_invalid || count == settings.passes.len() {
            verify(&after, &format!("the result of {pass:?}"))?;
        }
    }
    let [before, after] = [&before, &after].map(|words| record::listing(&text, &before, words, settings.is_numeric));
    Ok(messages + &record::changes(&before, &after))
}
