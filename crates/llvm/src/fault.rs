//! The error of the readers' inner functions, which is one word so that their results stay in registers.

use kferry_base::Diagnostic;

use crate::limits;

pub type Fault = Box<Diagnostic>;
pub type Result<T = ()> = std::result::Result<T, Fault>;

#[cold]
pub fn fault(message: impl Into<String>) -> Fault {
    Box::new(Diagnostic::error("invalid-llvm", message))
}

#[cold]
pub fn too_large(message: impl Into<String>) -> Fault {
    Box::new(Diagnostic::error("too-large", message))
}

#[inline]
pub fn require(condition: bool, message: &'static str) -> Result {
    if condition { Ok(()) } else { Err(fault(message)) }
}

pub trait OrFault<T> {
    fn or_fault(self, message: &'static str) -> Result<T>;
}

impl<T> OrFault<T> for Option<T> {
    #[inline]
    fn or_fault(self, message: &'static str) -> Result<T> {
        self.ok_or_else(|| fault(message))
    }
}

pub fn check_nesting(depth: u32) -> Result {
    if depth <= limits::NESTING {
        Ok(())
    } else {
        Err(too_large(format!("nesting is deeper than {}", limits::NESTING)))
    }
}

/// What is left of [`limits::expansion`].
pub struct Budget(u64);

impl Budget {
    pub fn new(input: &[u8]) -> Self {
        Self(limits::expansion(input.len()))
    }

    #[inline]
    pub fn spend(&mut self, items: u64) -> Result {
        self.0 = self.0.checked_sub(items).ok_or_else(|| too_large("the module expands to far more than its size"))?;
        Ok(())
    }
}
