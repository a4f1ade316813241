//! The part of the headers that the tests call, as a Rust client would declare it.

use std::ffi::{c_char, c_int, c_void};

pub type Handle = *mut c_void;

pub const UNIVERSAL_1_3: c_int = 17;
pub const VULKAN_1_1: c_int = 18;

pub const INTERNAL: c_int = -1;
pub const INVALID_POINTER: c_int = -3;
pub const INVALID_BINARY: c_int = -4;
pub const INVALID_TEXT: c_int = -5;
pub const INVALID_TABLE: c_int = -6;
pub const INVALID_VALUE: c_int = -7;
pub const INVALID_ID: c_int = -10;
pub const INVALID_CFG: c_int = -11;
pub const INVALID_LAYOUT: c_int = -12;
pub const INVALID_CAPABILITY: c_int = -13;
pub const INVALID_DATA: c_int = -14;

/// `spv_binary_t` or `spv_text_t`.
#[repr(C)]
pub struct Buffer<T> {
    pub start: *const T,
    pub length: usize,
}

#[repr(C)]
pub struct Diagnostic {
    pub position: [usize; 3],
    pub error: *const c_char,
    pub is_text_source: bool,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Operand {
    pub offset: u16,
    pub word_count: u16,
    pub operand_type: c_int,
    /// Its kind, width and encoding.
    pub number: [u32; 3],
}

#[repr(C)]
pub struct Instruction {
    pub words: *const u32,
    pub word_count: u16,
    pub opcode: u16,
    pub extended_set: c_int,
    pub type_id: u32,
    pub result_id: u32,
    pub operands: *const Operand,
    pub operand_count: u16,
}

pub type Out<T> = *mut *mut T;
pub type OnInstruction = extern "C" fn(Handle, &Instruction) -> c_int;
pub type OnMessage = extern "C" fn(Handle, c_int, *const c_char, &[usize; 3], *const c_char);

#[rustfmt::skip]
unsafe extern "C" {
    pub safe fn spvContextCreate(env: c_int) -> Handle;
    pub fn spvContextDestroy(context: Handle);
    pub fn spvBinaryDestroy(binary: *mut Buffer<u32>);
    pub fn spvTextDestroy(text: *mut Buffer<u8>);
    pub fn spvDiagnosticDestroy(diagnostic: *mut Diagnostic);
    pub fn spvTextToBinary(context: Handle, text: *const u8, length: usize, binary: Out<Buffer<u32>>,
        diagnostic: Out<Diagnostic>) -> c_int;
    pub fn spvBinaryToText(context: Handle, words: *const u32, count: usize, options: u32, text: Out<Buffer<u8>>,
        diagnostic: Out<Diagnostic>) -> c_int;
    pub fn spvBinaryParse(context: Handle, data: Handle, words: *const u32, count: usize, on_header: Handle,
        on_instruction: OnInstruction, diagnostic: Out<Diagnostic>) -> c_int;
    pub fn spvValidateBinary(context: Handle, words: *const u32, count: usize, diagnostic: Out<Diagnostic>) -> c_int;
    pub safe fn spvOptimizerCreate(env: c_int) -> Handle;
    pub fn spvOptimizerDestroy(optimizer: Handle);
    pub fn spvOptimizerRegisterPassFromFlag(optimizer: Handle, flag: *const c_char) -> bool;
    pub fn spvOptimizerRun(optimizer: Handle, words: *const u32, count: usize, binary: Out<Buffer<u32>>,
        options: Handle) -> c_int;
    pub safe fn spvOptimizerOptionsCreate() -> Handle;
    pub fn spvOptimizerOptionsDestroy(options: Handle);
    pub fn spvOptimizerOptionsSetRunValidator(options: Handle, on: bool);
    pub fn kferryOptimizerSetMessageConsumer(optimizer: Handle, consumer: OnMessage, data: Handle);
    pub fn kferryLink(context: Handle, modules: *const *const u32, counts: *const usize, count: usize, options: u32,
        binary: Out<Buffer<u32>>, diagnostic: Out<Diagnostic>) -> c_int;
}
