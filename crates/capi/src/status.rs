use std::ffi::c_int;

/// `spv_result_t`. A callback may give any number.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Status(c_int);

impl Status {
    pub const SUCCESS: Self = Self(0);
    pub const INTERNAL: Self = Self(-1);
    pub const INVALID_POINTER: Self = Self(-3);
    pub const INVALID_BINARY: Self = Self(-4);
    pub const INVALID_TEXT: Self = Self(-5);
    pub const INVALID_TABLE: Self = Self(-6);
    pub const INVALID_VALUE: Self = Self(-7);
    pub const INVALID_DIAGNOSTIC: Self = Self(-8);
    pub const INVALID_LOOKUP: Self = Self(-9);
    pub const INVALID_ID: Self = Self(-10);
    pub const INVALID_CFG: Self = Self(-11);
    pub const INVALID_LAYOUT: Self = Self(-12);
    pub const INVALID_CAPABILITY: Self = Self(-13);
    pub const INVALID_DATA: Self = Self(-14);
    pub const MISSING_EXTENSION: Self = Self(-15);
    pub const WRONG_VERSION: Self = Self(-16);
}
