//! The optimizer: a list of steps, and those who hear of a run.

use std::ffi::{c_char, c_int, c_void};
use std::num::NonZero;

use kferry_base::Diagnostic;
use kferry_opt::{Checks, Job, LiveInputs, Note, Pass, Run, Step};
use kferry_validate::Report;

use crate::boundary::{CText, Out, caught, guarded, required, slice};
use crate::buffers::Binary;
use crate::environment::Env;
use crate::message::{Consumer, ConsumerWithData, Failure, Level, Message, PlainConsumer, c_string};
use crate::module::Words;
use crate::optimizer_options::Options;
use crate::status::Status;
use crate::validator::validate;

// `kferry_report_t`.
const LISTINGS: usize = 0;
const TIMES: usize = 1;
const LIVE_INPUTS: usize = 2;

/// `kferry_report_fn`.
type Reporter = extern "C-unwind" fn(*mut c_void, *const c_char);

struct Optimizer {
    env: Env,
    steps: Vec<(Step, Interface)>,
    peeling_threshold: Option<NonZero<usize>>,
    validates_after_all: bool,
    consumer: Consumer,
    /// By `kferry_report_t`.
    reporters: [Option<(Reporter, *mut c_void)>; 3],
}

/// What a step may do to unused inputs and outputs.
#[derive(Clone, Copy, PartialEq)]
enum Interface {
    Trim,
    Preserve,
}

/// What a run has to say, kept until it is over.
#[derive(Default)]
struct Log {
    notes: Vec<Note>,
    live_inputs: Vec<LiveInputs>,
}

impl Optimizer {
    fn register(&mut self, flag: &str, interface: Interface) -> bool {
        let outcome = caught(|| {
            if let Some(threshold) = flag.strip_prefix("--loop-peeling-threshold=") {
                let refusal = |_| Failure::new(Status::INVALID_VALUE, format!("{flag:?} needs a number above 0"));
                self.peeling_threshold = Some(threshold.parse().map_err(refusal)?);
            } else {
                let step = Step::parse(flag).map_err(|error| Failure::of(Status::INVALID_VALUE, error))?;
                self.steps.push((step, interface));
            }
            Ok(())
        });
        outcome.map_err(|failure| self.consumer.tell(&failure.message)).is_ok()
    }

    fn register_all(&mut self, flags: &[CText], interface: Interface) -> bool {
        flags.iter().all(|flag| self.register(&flag.get().to_string_lossy(), interface))
    }

    fn optimize(&self, words: &Words, options: Options, log: &mut Log) -> Result<Vec<u32>, Failure> {
        let env = self.env.target().ok_or_else(|| Failure::new(Status::INVALID_VALUE, "no such target environment"))?;
        let mut checks = Checks::default();
        checks.rules = options.rules;
        checks.rules.target_env = Some(env);
        checks.skip_validation = options.skip_validation;
        checks.validate_after_all = self.validates_after_all;
        checks.print_all = self.reporters[LISTINGS].is_some();
        checks.time_report = self.reporters[TIMES].is_some();
        if !checks.skip_validation {
            validate(words, &checks.rules)?;
        }
        let mut settings = options.passes;
        settings.peeling_threshold = self.peeling_threshold.map_or(settings.peeling_threshold, NonZero::get);
        let mut run = Run::start(&words.native, &checks, &mut log.notes).map_err(failure_of_report)?;
        for (step, interface) in &self.steps {
            settings.preserve_interface = *interface == Interface::Preserve;
            if self.reporters[LIVE_INPUTS].is_some() && step.passes == [Pass::Job(Job::ReportLiveInputs)] {
                log.live_inputs.push(LiveInputs::of(run.module()).map_err(failure_of_pass)?);
            } else {
                run.step(step, &settings).map_err(failure_of_report)?;
            }
        }
        run.finish().map_err(failure_of_report)
    }

    fn tell(&self, log: Log) {
        for note in log.notes {
            match note {
                Note::Warning(warning) => self.consumer.tell(&Message::of(warning, Level::Warning)),
                Note::Listing(text) => self.report(LISTINGS, &text),
                Note::Time(line) => self.report(TIMES, &line),
                _ => {}
            }
        }
        log.live_inputs.iter().for_each(|live| self.report(LIVE_INPUTS, &live.to_string()));
    }

    fn report(&self, kind: usize, text: &str) {
        if let Some((reporter, data)) = self.reporters[kind] {
            reporter(data, c_string(text).as_ptr());
        }
    }
}

fn failure_of_pass(error: Diagnostic) -> Failure {
    Failure::of(Status::INVALID_DATA, error)
}

/// The first error says what went wrong. If that is a pass's result, the second says why.
fn failure_of_report(report: Report) -> Failure {
    let texts = report.errors().take(2).map(|error| Message::of(error.clone(), Level::Error).text);
    let texts: Vec<String> = texts.map(|text| text.to_string_lossy().into_owned()).collect();
    Failure::new(Status::INVALID_DATA, texts.join("\n"))
}

#[unsafe(no_mangle)]
extern "C" fn spvOptimizerCreate(env: Env) -> Box<Optimizer> {
    Box::new(Optimizer {
        env,
        steps: Vec::new(),
        peeling_threshold: None,
        validates_after_all: false,
        consumer: Consumer::None,
        reporters: [None; 3],
    })
}

#[unsafe(no_mangle)]
extern "C" fn spvOptimizerDestroy(_optimizer: Option<Box<Optimizer>>) {}

setters! {
    Optimizer:
    spvOptimizerSetMessageConsumer(function: Option<PlainConsumer>)
        consumer = function.map_or(Consumer::None, Consumer::Plain);
    kferryOptimizerSetMessageConsumer(function: Option<ConsumerWithData>, data: *mut c_void)
        consumer = Consumer::with_data(function, data);
    kferryOptimizerSetValidateAfterAll(on: bool) validates_after_all = on;
}

#[unsafe(no_mangle)]
extern "C" fn kferryOptimizerSetReporter(
    optimizer: Option<&mut Optimizer>,
    kind: c_int,
    reporter: Option<Reporter>,
    data: *mut c_void,
) -> bool {
    let place = optimizer.and_then(|optimizer| optimizer.reporters.get_mut(usize::try_from(kind).ok()?));
    place.map(|place| *place = reporter.map(|reporter| (reporter, data))).is_some()
}

fn register_recipe(optimizer: Option<&mut Optimizer>, flag: &str) {
    if let Some(optimizer) = optimizer {
        optimizer.register(flag, Interface::Trim);
    }
}

#[unsafe(no_mangle)]
extern "C-unwind" fn spvOptimizerRegisterLegalizationPasses(optimizer: Option<&mut Optimizer>) {
    register_recipe(optimizer, "--legalize-hlsl");
}

#[unsafe(no_mangle)]
extern "C-unwind" fn spvOptimizerRegisterPerformancePasses(optimizer: Option<&mut Optimizer>) {
    register_recipe(optimizer, "-O");
}

#[unsafe(no_mangle)]
extern "C-unwind" fn spvOptimizerRegisterSizePasses(optimizer: Option<&mut Optimizer>) {
    register_recipe(optimizer, "-Os");
}

#[unsafe(no_mangle)]
extern "C-unwind" fn spvOptimizerRegisterPassFromFlag(optimizer: Option<&mut Optimizer>, flag: CText) -> bool {
    optimizer.is_some_and(|optimizer| optimizer.register_all(&[flag], Interface::Trim))
}

#[unsafe(no_mangle)]
unsafe extern "C-unwind" fn spvOptimizerRegisterPassesFromFlags(
    optimizer: Option<&mut Optimizer>,
    flags: *const CText,
    count: usize,
) -> bool {
    // SAFETY: the header asks for `count` flags.
    optimizer.is_some_and(|optimizer| optimizer.register_all(unsafe { slice(flags, count) }, Interface::Trim))
}

#[unsafe(no_mangle)]
unsafe extern "C-unwind" fn spvOptimizerRegisterPassesFromFlagsWhilePreservingTheInterface(
    optimizer: Option<&mut Optimizer>,
    flags: *const CText,
    count: usize,
) -> bool {
    // SAFETY: the header asks for `count` flags.
    optimizer.is_some_and(|optimizer| optimizer.register_all(unsafe { slice(flags, count) }, Interface::Preserve))
}

/// As in SPIRV-Tools, every failure has one status, and only the consumer hears the reason.
#[unsafe(no_mangle)]
unsafe extern "C-unwind" fn spvOptimizerRun(
    optimizer: Option<&Optimizer>,
    words: *const u32,
    count: usize,
    optimized: Out<Box<Binary>>,
    options: Option<&Options>,
) -> Status {
    let Some(optimizer) = optimizer else { return Status::INVALID_POINTER };
    // SAFETY: the header asks for `count` words.
    let (words, mut log) = (unsafe { Words::new(words, count) }, Log::default());
    let outcome = guarded(|| {
        let place = required(optimized, "the result")?;
        Ok((place, optimizer.optimize(&words, options.cloned().unwrap_or_default(), &mut log)?))
    });
    optimizer.tell(log);
    match outcome {
        Ok((place, words)) => {
            place.write(Binary::of_words(words));
            Status::SUCCESS
        }
        Err(failure) => {
            optimizer.consumer.tell(&failure.message);
            Status::INTERNAL
        }
    }
}
