//! Each call, with its results copied and freed.

use std::ffi::{CStr, CString, c_char, c_int};
use std::ptr::null_mut;

use crate::declarations::*;

#[derive(Debug, PartialEq)]
pub struct Failure {
    pub status: c_int,
    pub position: [usize; 3],
    pub message: String,
}

pub struct Context(pub Handle);

// SAFETY: the header lets threads share a context that none changes.
unsafe impl Sync for Context {}

impl Drop for Context {
    fn drop(&mut self) {
        // SAFETY: it is null, or came from `spvContextCreate`.
        unsafe { spvContextDestroy(self.0) }
    }
}

/// An instruction's opcode, and its operands.
pub type Parsed = (u16, Vec<Operand>);

impl Context {
    pub fn new(env: c_int) -> Self {
        Self(spvContextCreate(env))
    }

    pub fn assemble(&self, text: &str) -> Result<Vec<u32>, Failure> {
        // SAFETY: the text has this length.
        giving(spvBinaryDestroy, |out, why| unsafe { spvTextToBinary(self.0, text.as_ptr(), text.len(), out, why) })
    }

    pub fn disassemble(&self, words: &[u32], options: u32) -> Result<String, Failure> {
        // SAFETY: there are this many words.
        let call = |out, why| unsafe { spvBinaryToText(self.0, words.as_ptr(), words.len(), options, out, why) };
        giving(spvTextDestroy, call).map(|bytes| String::from_utf8(bytes).unwrap())
    }

    pub fn validate(&self, words: &[u32]) -> Result<(), Failure> {
        // SAFETY: there are this many words.
        checked(|why| unsafe { spvValidateBinary(self.0, words.as_ptr(), words.len(), why) })
    }

    pub fn parse(&self, words: &[u32], found: &mut Vec<Parsed>) -> Result<(), Failure> {
        extern "C" fn add(found: Handle, instruction: &Instruction) -> c_int {
            // SAFETY: the data is `found`, and the instruction has this many operands.
            unsafe {
                let operands = std::slice::from_raw_parts(instruction.operands, instruction.operand_count.into());
                (*found.cast::<Vec<Parsed>>()).push((instruction.opcode, operands.to_vec()));
            }
            0
        }
        let found = std::ptr::from_mut(found).cast();
        // SAFETY: there are this many words.
        checked(|why| unsafe { spvBinaryParse(self.0, found, words.as_ptr(), words.len(), null_mut(), add, why) })
    }

    pub fn link(&self, modules: &[&[u32]], options: u32) -> Result<Vec<u32>, Failure> {
        let (starts, counts): (Vec<_>, Vec<_>) = modules.iter().map(|words| (words.as_ptr(), words.len())).unzip();
        // SAFETY: the two lists describe the modules.
        giving(spvBinaryDestroy, |out, why| unsafe {
            kferryLink(self.0, starts.as_ptr(), counts.as_ptr(), modules.len(), options, out, why)
        })
    }
}

/// Fails with all that the consumer heard.
pub fn optimize(words: &[u32], flag: &str, validates: bool) -> Result<Vec<u32>, String> {
    extern "C" fn hear(heard: Handle, _level: c_int, _source: *const c_char, _at: &[usize; 3], text: *const c_char) {
        // SAFETY: the data is `heard`, and the text has its terminator.
        unsafe { (*heard.cast::<String>()).push_str(CStr::from_ptr(text).to_str().unwrap()) }
    }
    let (optimizer, options) = (spvOptimizerCreate(VULKAN_1_1), spvOptimizerOptionsCreate());
    let (flag, mut heard, mut binary) = (CString::new(flag).unwrap(), String::new(), null_mut());
    // SAFETY: the objects are new, and `heard` outlives the optimizer.
    unsafe {
        kferryOptimizerSetMessageConsumer(optimizer, hear, (&raw mut heard).cast());
        spvOptimizerOptionsSetRunValidator(options, validates);
        if spvOptimizerRegisterPassFromFlag(optimizer, flag.as_ptr()) {
            let status = spvOptimizerRun(optimizer, words.as_ptr(), words.len(), &mut binary, options);
            assert_eq!(status, if binary.is_null() { INTERNAL } else { 0 });
        }
        spvOptimizerOptionsDestroy(options);
        spvOptimizerDestroy(optimizer);
        take(binary, spvBinaryDestroy).ok_or(heard)
    }
}

type Destroy<T> = unsafe extern "C" fn(*mut Buffer<T>);

fn giving<T: Clone>(
    destroy: Destroy<T>,
    call: impl FnOnce(Out<Buffer<T>>, Out<Diagnostic>) -> c_int,
) -> Result<Vec<T>, Failure> {
    let mut buffer = null_mut();
    let outcome = checked(|why| call(&mut buffer, why));
    // SAFETY: it is null, or the library made it.
    let items = unsafe { take(buffer, destroy) };
    assert_eq!(items.is_some(), outcome.is_ok());
    outcome.map(|()| items.unwrap())
}

/// # Safety
/// The buffer is null, or one that `destroy` takes.
unsafe fn take<T: Clone>(buffer: *mut Buffer<T>, destroy: Destroy<T>) -> Option<Vec<T>> {
    // SAFETY: the caller's promise.
    unsafe {
        let items = buffer.as_ref().map(|buffer| std::slice::from_raw_parts(buffer.start, buffer.length).to_vec());
        destroy(buffer);
        items
    }
}

pub fn checked(call: impl FnOnce(Out<Diagnostic>) -> c_int) -> Result<(), Failure> {
    // The library must overwrite it, and not free it.
    let mut diagnostic = std::ptr::dangling_mut();
    let status = call(&mut diagnostic);
    assert_eq!(status == 0, diagnostic.is_null());
    // SAFETY: it is null, or the library made it.
    unsafe {
        let Some(&Diagnostic { position, error, .. }) = diagnostic.as_ref() else { return Ok(()) };
        let message = CStr::from_ptr(error).to_str().unwrap().to_owned();
        spvDiagnosticDestroy(diagnostic);
        Err(Failure { status, position, message })
    }
}
