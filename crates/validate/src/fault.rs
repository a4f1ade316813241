//! A broken rule, and the log that keeps one fault from being told many times over.
//!
//! A rule is named by a code such as `"load-pointer"`. The Vulkan rule that it stands for may follow
//! after a space, without its `VUID-`: `"entry-recursion StandaloneSpirv-None-04634"`.

use std::borrow::Cow;

use kferry_spirv::grammar::Class;
use kferry_spirv::limits;
use kferry_spirv::spec::{Capability, StorageClass};
use rustc_hash::FxHashSet;

use crate::context::Inst;

/// `ensure!(instruction, condition, "its-code", "what is wrong")` returns a fault unless the condition holds.
macro_rules! ensure {
    ($inst:expr, $holds:expr, $code:expr, $($message:tt)+) => {
        let holds: bool = $holds;
        if !holds {
            return Err($inst.fault($code, format_args!($($message)+)));
        }
    };
}

/// `expect!(operand, condition, "its-code", "a pointer")` does so with "Base: expected a pointer, found ...".
macro_rules! expect {
    ($arg:expr, $holds:expr, $code:expr, $($wanted:tt)+) => {
        let holds: bool = $holds;
        if !holds {
            return Err($arg.expected($code, format_args!($($wanted)+)));
        }
    };
}

pub type Check<T = ()> = Result<T, Fault>;

/// Boxed, so that a rule that holds returns in a register.
pub struct Fault(pub(crate) Box<Details>);

pub struct Details {
    pub code: &'static str,
    pub vuid: Option<Cow<'static, str>>,
    pub message: String,
    /// The index of the instruction, unless the fault is the whole module's.
    pub instruction: Option<usize>,
    /// The id that is to blame, if one is.
    pub operand: Option<u32>,
    cause: Option<Cause>,
}

/// One mistake that can show in many instructions. Only the first of those is told.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Cause {
    /// Its definition is missing or late.
    Id(u32),
    Capability(Capability),
    /// An entry point reaches it that may not.
    StorageClass(StorageClass),
    Bound,
    /// Code that is in no block.
    Stray,
}

impl Fault {
    #[cold]
    pub(crate) fn new(code: &'static str, message: String, instruction: Option<usize>, operand: Option<u32>) -> Self {
        let (code, vuid) = code.split_once(' ').map_or((code, None), |(code, vuid)| (code, Some(vuid.into())));
        Self(Box::new(Details { code, vuid, message, instruction, operand, cause: None }))
    }

    pub fn caused_by(mut self, cause: Cause) -> Self {
        self.0.cause = Some(cause);
        self
    }
}

pub trait WithVuid {
    /// For a VUID that has to be put together or looked up. It is given without its `VUID-`.
    fn with_vuid<V: Into<Cow<'static, str>>>(self, vuid: impl FnOnce() -> V) -> Self;
}

impl WithVuid for Fault {
    fn with_vuid<V: Into<Cow<'static, str>>>(mut self, vuid: impl FnOnce() -> V) -> Self {
        self.0.vuid = Some(vuid().into());
        self
    }
}

impl<T> WithVuid for Check<T> {
    fn with_vuid<V: Into<Cow<'static, str>>>(self, vuid: impl FnOnce() -> V) -> Self {
        self.map_err(|fault| fault.with_vuid(vuid))
    }
}

/// The first fault is always kept, so leaving one out never changes the verdict.
#[derive(Default)]
pub struct Log {
    pub faults: Vec<Fault>,
    pub warnings: Vec<Fault>,
    /// The instructions that have a fault, told or not.
    faulty: FxHashSet<usize>,
    /// Those that break a rule of Vulkan's, by code. They are well formed, so what uses them is still judged.
    restricted: FxHashSet<(usize, &'static str)>,
    causes: FxHashSet<Cause>,
}

impl Log {
    pub fn is_full(&self) -> bool {
        self.faults.len() >= limits::ERRORS
    }

    /// Keeps the fault unless its instruction has one already, or it may follow from an earlier one.
    pub fn add(&mut self, fault: Fault, at: Option<Inst>) {
        let is_news = at.is_none_or(|inst| !self.follows(inst, fault.0.operand) & self.mark(inst, &fault.0));
        if is_news && fault.0.cause.is_none_or(|cause| self.causes.insert(cause)) && !self.is_full() {
            self.faults.push(fault);
        }
    }

    /// Tells whether the fault is the instruction's first, or its first of this kind under Vulkan's own rules.
    fn mark(&mut self, inst: Inst, fault: &Details) -> bool {
        if fault.vuid.is_some() && inst.cx.is_vulkan() {
            !self.is_faulty(inst) && self.restricted.insert((inst.index(), fault.code))
        } else {
            self.faulty.insert(inst.index())
        }
    }

    /// At most one for each instruction, and none for one with an error.
    pub fn take_warnings(&mut self) -> Vec<Fault> {
        let mut warnings = std::mem::take(&mut self.warnings);
        warnings.retain(|warning| warning.0.instruction.is_none_or(|index| self.faulty.insert(index)));
        warnings
    }

    pub fn is_faulty(&self, inst: Inst) -> bool {
        inst.exists() && self.faulty.contains(&inst.index())
    }

    fn follows(&self, inst: Inst, blamed: Option<u32>) -> bool {
        let blamed = blamed.filter(|_| inst.class() != Some(Class::Annotation));
        inst.id_args().any(|arg| {
            let is_suspect = arg.as_type().exists() || blamed.is_none_or(|id| id == arg.word());
            is_suspect && self.is_faulty(arg.def()) || self.is_faulty(arg.ty().def())
        })
    }
}
