//! What stands between a C caller and the engines: pointers become slices, and panics become failures.

use std::cell::Cell;
use std::ffi::{CStr, c_char};
use std::mem::MaybeUninit;
use std::panic::{self, AssertUnwindSafe, PanicHookInfo};
use std::sync::OnceLock;

use crate::message::Failure;
use crate::status::Status;

/// The engines' limits on nesting suit a Rust thread's 2 MiB, and a caller's thread may have far less.
const LEAST_STACK: usize = 2 << 20;
const OWN_STACK: usize = 8 << 20;

/// Where a function puts a result. It need not be initialized, and may be null.
pub type Out<'a, T> = Option<&'a mut MaybeUninit<T>>;

thread_local! {
    static IS_CATCHING: Cell<bool> = const { Cell::new(false) };
}

/// Runs an engine, on a stack of its own if the caller's is small.
pub fn guarded<T>(work: impl FnOnce() -> Result<T, Failure>) -> Result<T, Failure> {
    caught(|| stacker::maybe_grow(LEAST_STACK, OWN_STACK, work))
}

/// For work that does not recurse.
pub fn caught<T>(work: impl FnOnce() -> Result<T, Failure>) -> Result<T, Failure> {
    silence_caught_panics();
    let was_catching = IS_CATCHING.replace(true);
    // The work changes nothing that outlives it, but for lists that it appends to.
    let outcome = panic::catch_unwind(AssertUnwindSafe(work));
    IS_CATCHING.set(was_catching);
    outcome.unwrap_or_else(|payload| {
        let reason = payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref::<&str>().copied());
        let reason = reason.unwrap_or("no reason was given");
        Err(Failure::new(Status::INTERNAL, format!("kferry gave up ({reason}); see if the input is valid")))
    })
}

/// The host's standard error is not ours to write on.
fn silence_caught_panics() {
    type Hook = Box<dyn Fn(&PanicHookInfo) + Send + Sync>;
    static EARLIER: OnceLock<Hook> = OnceLock::new();
    EARLIER.get_or_init(|| {
        let earlier = panic::take_hook();
        // It captures nothing, so it allocates nothing that a leak checker would find.
        panic::set_hook(Box::new(|panic| {
            if let Some(earlier) = EARLIER.get().filter(|_| !IS_CATCHING.get()) {
                earlier(panic);
            }
        }));
        earlier
    });
}

/// Null is an empty slice.
///
/// # Safety
/// `start` is null, or points to `count` items that stay unchanged for `'a`.
pub unsafe fn slice<'a, T>(start: *const T, count: usize) -> &'a [T] {
    // SAFETY: the caller's promise.
    if start.is_null() { &[] } else { unsafe { std::slice::from_raw_parts(start, count) } }
}

/// A `const char*` that C code passed: null, or a string with its terminator. Rust code cannot make one.
#[repr(transparent)]
pub struct CText(*const c_char);

impl CText {
    /// Null is an empty string.
    pub fn get(&self) -> &CStr {
        // SAFETY: the header asks for such a string, which lasts as long as the call that it was passed to.
        if self.0.is_null() { c"" } else { unsafe { CStr::from_ptr(self.0) } }
    }
}

/// Fails for null.
pub fn required<T>(pointer: Option<T>, what: &str) -> Result<T, Failure> {
    pointer.ok_or_else(|| Failure::new(Status::INVALID_POINTER, format!("the pointer to {what} is null")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_a_failure() {
        let failure = guarded::<()>(|| panic!("broken {}", 7)).unwrap_err();
        assert_eq!(failure.status, Status::INTERNAL);
        assert!(failure.message.text.to_str().unwrap().contains("broken 7"));
    }

    #[test]
    fn a_small_stack_is_no_limit() {
        fn descend(levels: u32) -> u8 {
            let frame = std::hint::black_box([1; 1024]);
            if levels == 0 { 0 } else { descend(levels - 1).max(frame[0]) }
        }
        let thread = std::thread::Builder::new().stack_size(32 << 10).spawn(|| guarded(|| Ok(descend(400))).ok());
        assert_eq!(thread.unwrap().join().unwrap(), Some(1));
    }
}
