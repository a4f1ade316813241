//! Takes one module through a series of steps, with the checks and reports that were asked for.

use std::time::Instant;

use kferry_base::Diagnostic;
use kferry_ir::Module;
use kferry_spirv::{DisassembleOptions, disassemble};
use kferry_validate::{Report, validate};

use crate::{Options, Pass, load, parse_flag};

/// The passes of one flag.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Step {
    /// The flag without its argument.
    pub flag: String,
    /// In the order in which they run.
    #[doc(hidden)]
    pub passes: Vec<Pass>,
}

impl Step {
    /// Takes a flag such as `-O` or `--scalar-replacement=20`. `kferry opt --help` lists them.
    pub fn parse(flag: &str) -> Result<Self, Diagnostic> {
        Ok(Self { passes: parse_flag(flag)?, flag: flag.split('=').next().unwrap_or_default().to_owned() })
    }

    fn name_of_pass(&self, index: usize) -> String {
        let name = self.flag.strip_prefix("--").unwrap_or(&self.flag);
        match self.passes.len() {
            1 => name.to_owned(),
            count => format!("{name} ({} of {count})", index + 1),
        }
    }
}

/// What a [`Run`] checks and tells on its way.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Checks {
    /// What counts as valid.
    pub rules: kferry_validate::Options,
    /// The input was not held to the rules, so the result gets no warning for breaking them.
    pub skip_validation: bool,
    /// Fail at the first pass whose result is not valid.
    pub validate_after_all: bool,
    /// Give a [`Note::Listing`] before each pass and after the last.
    pub print_all: bool,
    /// Give a [`Note::Time`] for each pass.
    pub time_report: bool,
}

/// What a [`Run`] has to say.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Note {
    /// A pass left something undone, or the result may not suit the target.
    Warning(Diagnostic),
    /// The module as assembly text, under a heading.
    Listing(String),
    /// A line with the time of a pass and its name.
    Time(String),
}

/// A module on its way through the passes.
pub struct Run<'a> {
    module: Module,
    checks: &'a Checks,
    notes: &'a mut Vec<Note>,
    may_have_left_target: bool,
}

impl<'a> Run<'a> {
    /// The caller validates the words, or trusts them: a pass may panic on a module that is not valid.
    pub fn start(words: &[u32], checks: &'a Checks, notes: &'a mut Vec<Note>) -> Result<Self, Report> {
        Ok(Self { module: load(words).map_err(report)?, checks, notes, may_have_left_target: false })
    }

    /// The module as the steps so far have left it.
    pub fn module(&self) -> &Module {
        &self.module
    }

    /// Runs the step's passes.
    pub fn step(&mut self, step: &Step, options: &Options) -> Result<(), Report> {
        for (index, pass) in step.passes.iter().enumerate() {
            let name = step.name_of_pass(index);
            self.pass(pass, &name, options).map_err(report)?;
            if self.checks.validate_after_all {
                let mut found = validate(&self.module.to_words().map_err(report)?, &self.checks.rules);
                if !found.is_valid() {
                    let message = format!("the module is not valid after pass {name}");
                    found.findings.insert(0, Diagnostic::error("invalid-result", message).into());
                    return Err(found);
                }
            }
        }
        Ok(())
    }

    fn pass(&mut self, pass: &Pass, name: &str, options: &Options) -> Result<(), Diagnostic> {
        if self.checks.print_all {
            self.notes.push(listing(&format!("before pass {name}"), &self.module.to_words()?)?);
        }
        // Not every target has a clock.
        let start = self.checks.time_report.then(Instant::now);
        self.notes.extend(pass.run(&mut self.module, options)?.into_iter().map(Note::Warning));
        self.notes.extend(start.map(|start| Note::Time(format!("{:9.3} ms  {name}\n", milliseconds_since(start)))));
        self.may_have_left_target |= matches!(pass, Pass::Job(job) if job.may_leave_target());
        Ok(())
    }

    /// Gives the result's words.
    pub fn finish(self) -> Result<Vec<u32>, Report> {
        let words = self.module.to_words().map_err(report)?;
        // Such a job does as it is told, even if the target has no such version or layout.
        if self.may_have_left_target && !self.checks.skip_validation && !self.checks.validate_after_all {
            for error in validate(&words, &self.checks.rules).errors().take(1) {
                let message = format!("the result is not valid for this target: {}", error.diagnostic.message);
                self.notes.push(Note::Warning(Diagnostic::warning("invalid-result", message)));
            }
        }
        if self.checks.print_all {
            self.notes.push(listing("after last pass", &words).map_err(report)?);
        }
        Ok(words)
    }
}

fn report(error: Diagnostic) -> Report {
    Report::from_iter([error])
}

fn milliseconds_since(start: Instant) -> f64 {
    start.elapsed().as_secs_f64() * 1e3
}

fn listing(when: &str, words: &[u32]) -> Result<Note, Diagnostic> {
    let (mut options, mut text) = (DisassembleOptions::default(), Vec::new());
    (options.header, options.indent) = (false, false);
    disassemble(&kferry_spirv::Module::parse(words)?, &options, &mut text).expect("memory takes every write");
    Ok(Note::Listing(format!("; IR {when}\n{}\n", String::from_utf8_lossy(&text))))
}
