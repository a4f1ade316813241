//! From one input's bytes to the optimized words.

use std::borrow::Cow;
use std::fmt::Write;
use std::time::Instant;

use kferry_base::Diagnostic;
use kferry_opt::Pass;
use kferry_spirv::spec::Op;
use kferry_spirv::{
    AssembleOptions, DisassembleOptions, Module, TargetEnv, assemble, decode_text, disassemble, read_words,
};
use kferry_validate::{Report, validate, validate_text};

use super::{Flags, Step};
use crate::loaded::looks_like_assembly;
use crate::{findings, output};

pub struct Pipeline<'a> {
    /// Each with its name in reports.
    passes: Vec<(String, &'a Pass)>,
    flags: &'a Flags,
    rules: kferry_validate::Options,
    options: kferry_opt::Options,
}

pub struct Done<'a> {
    pub before: Cow<'a, [u32]>,
    pub after: Vec<u32>,
    pub was_text: bool,
}

/// Why a module has no result.
struct Failure(Report);

impl From<Diagnostic> for Failure {
    fn from(error: Diagnostic) -> Self {
        Self(Report::from_iter([error]))
    }
}

impl<'a> Pipeline<'a> {
    pub fn new(steps: &'a [Step], flags: &'a Flags) -> Self {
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
        let named = |Step { flag, passes }: &'a Step| {
            let name = flag.strip_prefix("--").unwrap_or(flag);
            passes.iter().zip(1..).map(move |(pass, place)| match passes.len() {
                1 => (name.to_owned(), pass),
                count => (format!("{name} ({place} of {count})"), pass),
            })
        };
        Self { passes: steps.iter().flat_map(named).collect(), flags, rules, options }
    }

    /// Adds all that there is to say, the errors too, to `messages`.
    pub fn run<'b>(&self, bytes: &'b [u8], file: &str, takes_text: bool, messages: &mut String) -> Option<Done<'b>> {
        let (read, text) = match read_words(bytes) {
            Ok(words) => (self.check(|| validate(&words, &self.rules)).map(|()| words), None),
            Err(error) => match decode_text(bytes) {
                text if takes_text && looks_like_assembly(&error, &text) => (self.assemble(&text), Some(text)),
                _ => (Err(error.into()), None),
            },
        };
        let done = read.and_then(|before| {
            Ok(Done { after: self.optimize(&before, file, messages)?, before, was_text: text.is_some() })
        });
        done.map_err(|Failure(report)| *messages += &findings::as_text(&report, file, &text.unwrap_or_default())).ok()
    }

    fn assemble(&self, text: &[u8]) -> Result<Cow<'static, [u32]>, Failure> {
        self.check(|| validate_text(text, &self.rules))?;
        let mut options = AssembleOptions::default();
        options.default_version = self.rules.target_env.map(TargetEnv::spirv_version);
        assemble(text, &options).map(Cow::Owned).map_err(|errors| Failure(Report::from_iter(errors)))
    }

    fn check(&self, validate: impl FnOnce() -> Report) -> Result<(), Failure> {
        let report = (!self.flags.skip_validation).then(validate);
        report.filter(|report| !report.is_valid()).map_or(Ok(()), |report| Err(Failure(report)))
    }

    fn optimize(&self, words: &[u32], file: &str, messages: &mut String) -> Result<Vec<u32>, Failure> {
        let mut module = kferry_opt::load(words)?;
        for (name, pass) in &self.passes {
            if self.flags.print_all {
                *messages += &listing(&format!("before pass {name}"), &module.to_words()?)?;
            }
            let start = Instant::now();
            *messages += &kferry_base::render(&pass.run(&mut module, &self.options)?, file, &[]);
            if self.flags.time_report {
                let _ = writeln!(messages, "{file}: {:9.3} ms  {name}", start.elapsed().as_secs_f64() * 1e3);
            }
            if self.flags.validate_after_all {
                let report = validate(&module.to_words()?, &self.rules);
                if !report.is_valid() {
                    let _ = writeln!(messages, "{file}: error: the module is not valid after pass {name}");
                    return Err(Failure(report));
                }
            }
        }
        let words = module.to_words()?;
        // Such a job does as it is told, even if the target has no such version or layout.
        let is_checked = self.flags.skip_validation || self.flags.validate_after_all;
        if !is_checked && self.passes.iter().any(|pass| matches!(pass.1, Pass::Job(job) if job.may_leave_target())) {
            for error in validate(&words, &self.rules).errors().take(1) {
                let warning = Diagnostic::warning(
                    "invalid-result",
                    format!("the result is not valid for this target: {}", error.diagnostic.message),
                );
                *messages += &kferry_base::render(&[warning], file, &[]);
            }
        }
        if self.flags.print_all {
            *messages += &listing("after last pass", &words)?;
        }
        Ok(words)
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

fn listing(when: &str, words: &[u32]) -> Result<String, Diagnostic> {
    let (mut options, mut text) = (DisassembleOptions::default(), Vec::new());
    (options.header, options.indent) = (false, false);
    disassemble(&Module::parse(words)?, &options, &mut text).expect("memory takes every write");
    Ok(format!("; IR {when}\n{}\n", String::from_utf8_lossy(&text)))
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
