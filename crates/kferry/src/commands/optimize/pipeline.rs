//! From one input's bytes to the optimized words.

use std::borrow::Cow;

use kferry_base::Diagnostic;
use kferry_opt::{Checks, Note, Run, Step};
use kferry_spirv::spec::Op;
use kferry_spirv::{AssembleOptions, Module, TargetEnv, assemble, decode_text, read_words};
use kferry_validate::{Report, validate, validate_text};

use super::Flags;
use crate::loaded::looks_like_assembly;
use crate::{findings, output};

pub struct Pipeline<'a> {
    steps: &'a [Step],
    checks: Checks,
    options: kferry_opt::Options,
}

pub struct Done<'a> {
    pub before: Cow<'a, [u32]>,
    pub after: Vec<u32>,
    pub was_text: bool,
}

impl<'a> Pipeline<'a> {
    pub fn new(steps: &'a [Step], flags: &Flags) -> Self {
        let mut rules = flags.rules.0.clone();
        rules.before_hlsl_legalization |= steps.iter().any(|step| step.flag == "--legalize-hlsl");
        let mut options = kferry_opt::Options::default();
        options.preserve_bindings = flags.preserve_bindings;
        options.preserve_interface = flags.preserve_interface;
        options.preserve_spec_constants = flags.preserve_spec_constants;
        options.peeling_threshold = flags.loop_peeling_threshold.map_or(options.peeling_threshold, Into::into);
        options.max_id_bound = rules.limits.id_bound;
        if flags.skip_validation {
            blame_panics_on_the_input();
        }
        let mut checks = Checks::default();
        checks.rules = rules;
        checks.skip_validation = flags.skip_validation;
        checks.validate_after_all = flags.validate_after_all;
        checks.print_all = flags.print_all;
        checks.time_report = flags.time_report;
        Self { steps, checks, options }
    }

    /// Adds all that there is to say, the errors too, to `messages`.
    pub fn run<'b>(&self, bytes: &'b [u8], file: &str, takes_text: bool, messages: &mut String) -> Option<Done<'b>> {
        let (read, text) = match read_words(bytes) {
            Ok(words) => (self.check(|| validate(&words, &self.checks.rules)).map(|()| words), None),
            Err(error) => match decode_text(bytes) {
                text if takes_text && looks_like_assembly(&error, &text) => (self.assemble(&text), Some(text)),
                _ => (Err(Report::from_iter([error])), None),
            },
        };
        let done = read.and_then(|before| {
            Ok(Done { after: self.optimize(&before, file, messages)?, before, was_text: text.is_some() })
        });
        done.map_err(|report| *messages += &findings::as_text(&report, file, &text.unwrap_or_default())).ok()
    }

    fn assemble(&self, text: &[u8]) -> Result<Cow<'static, [u32]>, Report> {
        self.check(|| validate_text(text, &self.checks.rules))?;
        let mut options = AssembleOptions::default();
        options.default_version = self.checks.rules.target_env.map(TargetEnv::spirv_version);
        assemble(text, &options).map(Cow::Owned).map_err(Report::from_iter)
    }

    fn check(&self, validate: impl FnOnce() -> Report) -> Result<(), Report> {
        let report = (!self.checks.skip_validation).then(validate);
        report.filter(|report| !report.is_valid()).map_or(Ok(()), Err)
    }

    fn optimize(&self, words: &[u32], file: &str, messages: &mut String) -> Result<Vec<u32>, Report> {
        let mut notes = Vec::new();
        let result = Run::start(words, &self.checks, &mut notes).and_then(|mut run| {
            self.steps.iter().try_for_each(|step| run.step(step, &self.options))?;
            run.finish()
        });
        messages.extend(notes.into_iter().filter_map(|note| match note {
            Note::Warning(warning) => Some(kferry_base::render(&[warning], file, &[])),
            Note::Listing(text) => Some(text),
            Note::Time(line) => Some(format!("{file}: {line}")),
            _ => None,
        }));
        result
    }
}

/// Passes rely on the rules that the validator checks, and stop where one is broken.
fn blame_panics_on_the_input() {
    std::panic::set_hook(Box::new(|panic| {
        let place = panic.location().map(ToString::to_string).unwrap_or_default();
        output::report(&format!(
            "error: a pass gave up, at {place}; without --skip-validation, see if the input is valid\n"
        ));
        std::process::exit(1)
    }));
}

#[derive(Clone, Copy, Default)]
pub struct Size {
    bytes: usize,
    in_functions: usize,
}

impl Size {
    pub fn of(words: &[u32]) -> Result<Self, Diagnostic> {
        let in_functions = Module::parse(words)?.instructions().skip_while(|one| one.opcode() != Op::Function).count();
        Ok(Self { bytes: size_of_val(words), in_functions })
    }

    pub fn comparison(name: &str, [before, after]: [Self; 2]) -> String {
        let change = |before: usize, after: usize, unit: &str| {
            format!(
                "{before} -> {after} {unit} ({:+.1}%)",
                (after as f64 - before as f64) * 100.0 / before.max(1) as f64
            )
        };
        let instructions = change(before.in_functions, after.in_functions, "instructions in functions");
        format!("{name}: {}, {instructions}\n", change(before.bytes, after.bytes, "bytes"))
    }
}

impl std::ops::Add for Size {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { bytes: self.bytes + other.bytes, in_functions: self.in_functions + other.in_functions }
    }
}
