//! A target environment and a message consumer, and how the functions that take them tell their outcome.

use std::ffi::c_void;

use kferry_spirv::TargetEnv;

use crate::boundary::Out;
use crate::diagnostic::Diagnostic;
use crate::environment::Env;
use crate::message::{Consumer, ConsumerWithData, Failure, Message};
use crate::status::Status;

pub struct Context {
    env: TargetEnv,
    consumer: Consumer,
}

#[unsafe(no_mangle)]
extern "C" fn spvContextCreate(env: Env) -> Option<Box<Context>> {
    Some(Box::new(Context { env: env.target()?, consumer: Consumer::None }))
}

#[unsafe(no_mangle)]
extern "C" fn spvContextDestroy(_context: Option<Box<Context>>) {}

#[unsafe(no_mangle)]
extern "C" fn kferryContextSetMessageConsumer(
    context: Option<&mut Context>,
    consumer: Option<ConsumerWithData>,
    data: *mut c_void,
) {
    if let Some(context) = context {
        context.consumer = Consumer::with_data(consumer, data);
    }
}

/// Where a caller wants to be told of a failure.
pub type DiagnosticOut<'a> = Out<'a, Option<Box<Diagnostic>>>;

/// One call of a function that takes a context and a place for a diagnostic.
pub struct Call<'a> {
    context: Option<&'a Context>,
    diagnostic: Option<&'a mut Option<Box<Diagnostic>>>,
    reads_text: bool,
}

impl<'a> Call<'a> {
    /// Makes the diagnostic null, which it stays unless the call fails.
    pub fn new(context: Option<&'a Context>, diagnostic: DiagnosticOut<'a>) -> Self {
        Self { context, diagnostic: diagnostic.map(|place| place.write(None)), reads_text: false }
    }

    pub fn reading_text(self) -> Self {
        Self { reads_text: true, ..self }
    }

    pub fn env(&self) -> Result<TargetEnv, Failure> {
        self.context
            .map(|context| context.env)
            .ok_or_else(|| Failure::new(Status::INVALID_TABLE, "the context is null"))
    }

    /// Only a consumer hears of warnings, since callers take any diagnostic for a failure.
    pub fn warn(&self, warnings: &[Message]) {
        warnings.iter().for_each(|warning| self.consumer().tell(warning));
    }

    pub fn finish(self, outcome: Result<(), Failure>) -> Status {
        let Err(Failure { status, message }) = outcome else { return Status::SUCCESS };
        match self.diagnostic {
            Some(place) => *place = Some(Diagnostic::new(message.position, message.text, self.reads_text)),
            None => self.consumer().tell(&message),
        }
        status
    }

    fn consumer(&self) -> Consumer {
        self.context.map_or(Consumer::None, |context| context.consumer)
    }
}
