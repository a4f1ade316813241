//! The numbers of bitcode's blocks and records. Those ending in `_OLD` are what older LLVMs wrote instead.

use crate::{AttributeKind, Flags};

pub const MAGIC: [u8; 4] = *b"BC\xc0\xde";
pub const WRAPPER_MAGIC: [u8; 4] = 0x0b17_c0de_u32.to_le_bytes();

/// The characters of the six-bit encoding, by their codes.
pub const CHAR6: &[u8; 64] = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";

/// The fast-math flags, by their bits in a record. Bit 0 is how LLVM before 6 said `fast`.
pub const FAST_MATH_BITS: [Flags; 8] =
    [Flags::FAST, Flags::NNAN, Flags::NINF, Flags::NSZ, Flags::ARCP, Flags::CONTRACT, Flags::AFN, Flags::REASSOC];

/// The attributes of LLVM 3.2, by their bits in [`attribute::LIST_OLD`]. Bits 16 to 31 hold the alignment in bytes.
pub const OLD_ATTRIBUTE_BITS: [(u32, AttributeKind); 25] = {
    use AttributeKind::*;
    [
        (0, ZeroExt),
        (1, SignExt),
        (2, NoReturn),
        (3, InReg),
        (4, SRet),
        (5, NoUnwind),
        (6, NoAlias),
        (7, ByVal),
        (8, Nest),
        (9, ReadNone),
        (10, ReadOnly),
        (11, NoInline),
        (12, AlwaysInline),
        (13, OptSize),
        (14, Ssp),
        (15, SspReq),
        (32, NoCapture),
        (33, NoRedZone),
        (34, NoImplicitFloat),
        (35, Naked),
        (36, InlineHint),
        (40, ReturnsTwice),
        (41, UwTable),
        (42, NonLazyBind),
        (44, MinSize),
    ]
};

/// The ids of blocks.
pub mod block {
    pub const INFO: u32 = 0;
    pub const MODULE: u32 = 8;
    pub const ATTRIBUTES: u32 = 9;
    pub const ATTRIBUTE_GROUPS: u32 = 10;
    pub const CONSTANTS: u32 = 11;
    pub const FUNCTION: u32 = 12;
    pub const IDENTIFICATION: u32 = 13;
    pub const SYMBOLS: u32 = 14;
    pub const METADATA: u32 = 15;
    pub const ATTACHMENTS: u32 = 16;
    pub const TYPES: u32 = 17;
    pub const BUNDLE_TAGS: u32 = 21;
    pub const METADATA_KINDS: u32 = 22;
    pub const STRING_TABLE: u32 = 23;
    pub const SYNC_SCOPES: u32 = 26;
}

/// The abbreviation ids that every block has.
pub mod abbreviation {
    pub const END_BLOCK: u32 = 0;
    pub const ENTER_BLOCK: u32 = 1;
    pub const DEFINE: u32 = 2;
    pub const UNABBREVIATED: u32 = 3;
    pub const FIRST_DEFINED: u32 = 4;
}

/// How an abbreviation encodes an operand.
pub mod encoding {
    pub const FIXED: u32 = 1;
    pub const VBR: u32 = 2;
    pub const ARRAY: u32 = 3;
    pub const CHAR6: u32 = 4;
    pub const BLOB: u32 = 5;
}

pub mod info {
    pub const SET_BLOCK: u32 = 1;
}

pub mod identification {
    pub const PRODUCER: u32 = 1;
    pub const EPOCH: u32 = 2;
}

pub mod string_table {
    pub const BLOB: u32 = 1;
}

pub mod module {
    pub const VERSION: u32 = 1;
    pub const TRIPLE: u32 = 2;
    pub const DATA_LAYOUT: u32 = 3;
    pub const ASSEMBLY: u32 = 4;
    pub const SECTION_NAME: u32 = 5;
    pub const VARIABLE: u32 = 7;
    pub const FUNCTION: u32 = 8;
    pub const ALIAS_OLD: u32 = 9;
    pub const GC_NAME: u32 = 11;
    pub const COMDAT: u32 = 12;
    pub const ALIAS: u32 = 14;
    pub const IFUNC: u32 = 18;
    pub const SOURCE_FILENAME: u32 = 16;
}

pub mod attribute {
    pub const LIST_OLD: u32 = 1;
    pub const LIST: u32 = 2;
    pub const GROUP: u32 = 3;
}

/// The records of float types are [`crate::FloatKind`]'s codes.
pub mod types {
    pub const COUNT: u32 = 1;
    pub const VOID: u32 = 2;
    pub const LABEL: u32 = 5;
    pub const OPAQUE: u32 = 6;
    pub const INTEGER: u32 = 7;
    pub const POINTER: u32 = 8;
    pub const FUNCTION_OLD: u32 = 9;
    pub const ARRAY: u32 = 11;
    pub const VECTOR: u32 = 12;
    pub const METADATA: u32 = 16;
    pub const X86_MMX: u32 = 17;
    pub const LITERAL_STRUCT: u32 = 18;
    pub const STRUCT_NAME: u32 = 19;
    pub const NAMED_STRUCT: u32 = 20;
    pub const FUNCTION: u32 = 21;
    pub const TOKEN: u32 = 22;
    pub const X86_AMX: u32 = 24;
    pub const OPAQUE_POINTER: u32 = 25;
    pub const TARGET: u32 = 26;
}

pub mod symbol {
    pub const VALUE: u32 = 1;
    pub const BLOCK: u32 = 2;
    pub const FUNCTION: u32 = 3;
}

pub mod constant {
    pub const SET_TYPE: u32 = 1;
    pub const NULL: u32 = 2;
    pub const UNDEF: u32 = 3;
    pub const INTEGER: u32 = 4;
    pub const WIDE_INTEGER: u32 = 5;
    pub const FLOAT: u32 = 6;
    pub const AGGREGATE: u32 = 7;
    pub const STRING: u32 = 8;
    pub const C_STRING: u32 = 9;
    pub const BINARY: u32 = 10;
    pub const CAST: u32 = 11;
    pub const GEP_OLD: u32 = 12;
    pub const SELECT: u32 = 13;
    pub const EXTRACT_ELEMENT: u32 = 14;
    pub const INSERT_ELEMENT: u32 = 15;
    pub const SHUFFLE: u32 = 16;
    pub const COMPARE: u32 = 17;
    pub const INLINE_ASM_1: u32 = 18;
    pub const SHUFFLE_RESIZED: u32 = 19;
    pub const INBOUNDS_GEP: u32 = 20;
    pub const BLOCK_ADDRESS: u32 = 21;
    pub const DATA: u32 = 22;
    pub const INLINE_ASM_2: u32 = 23;
    pub const GEP_WITH_RANGE_INDEX: u32 = 24;
    pub const UNARY: u32 = 25;
    pub const POISON: u32 = 26;
    pub const DSO_LOCAL_EQUIVALENT: u32 = 27;
    pub const INLINE_ASM_3: u32 = 28;
    pub const NO_CFI: u32 = 29;
    pub const INLINE_ASM: u32 = 30;
    pub const GEP_WITH_RANGE: u32 = 31;
    pub const GEP: u32 = 32;
}

/// The records of `!DI...` nodes are [`crate::DebugKind`]'s codes.
pub mod metadata {
    pub const STRING: u32 = 1;
    pub const VALUE: u32 = 2;
    pub const NODE: u32 = 3;
    pub const NAME: u32 = 4;
    pub const DISTINCT_NODE: u32 = 5;
    pub const KIND: u32 = 6;
    pub const LOCATION: u32 = 7;
    pub const NODE_OLD: u32 = 8;
    pub const LOCAL_NODE_OLD: u32 = 9;
    pub const NAMED_NODE: u32 = 10;
    pub const ATTACHMENT: u32 = 11;
    pub const EXPRESSION: u32 = 29;
    pub const STRINGS: u32 = 35;
    pub const GLOBAL_ATTACHMENT: u32 = 36;
    pub const INDEX_OFFSET: u32 = 38;
    pub const INDEX: u32 = 39;
    pub const ARGUMENT_LIST: u32 = 46;
}

/// The other debug records are [`crate::DebugRecordKind`]'s codes.
pub mod function {
    pub const DECLARE_BLOCKS: u32 = 1;
    pub const BINARY: u32 = 2;
    pub const CAST: u32 = 3;
    pub const GEP_OLD: u32 = 4;
    pub const SELECT_OLD: u32 = 5;
    pub const EXTRACT_ELEMENT: u32 = 6;
    pub const INSERT_ELEMENT: u32 = 7;
    pub const SHUFFLE: u32 = 8;
    pub const COMPARE_OLD: u32 = 9;
    pub const RETURN: u32 = 10;
    pub const BRANCH: u32 = 11;
    pub const SWITCH: u32 = 12;
    pub const INVOKE: u32 = 13;
    pub const UNREACHABLE: u32 = 15;
    pub const PHI: u32 = 16;
    pub const ALLOCA: u32 = 19;
    pub const LOAD: u32 = 20;
    pub const VA_ARG: u32 = 23;
    pub const STORE_OLD: u32 = 24;
    pub const EXTRACT_VALUE: u32 = 26;
    pub const INSERT_VALUE: u32 = 27;
    pub const COMPARE: u32 = 28;
    pub const SELECT: u32 = 29;
    pub const INBOUNDS_GEP_OLD: u32 = 30;
    pub const INDIRECT_BRANCH: u32 = 31;
    pub const LOCATION_AGAIN: u32 = 33;
    pub const CALL: u32 = 34;
    pub const LOCATION: u32 = 35;
    pub const FENCE: u32 = 36;
    pub const COMPARE_EXCHANGE_OLD: u32 = 37;
    pub const ATOMIC_RMW_OLD: u32 = 38;
    pub const RESUME: u32 = 39;
    pub const LANDING_PAD_OLD: u32 = 40;
    pub const LOAD_ATOMIC: u32 = 41;
    pub const STORE_ATOMIC_OLD: u32 = 42;
    pub const GEP: u32 = 43;
    pub const STORE: u32 = 44;
    pub const STORE_ATOMIC: u32 = 45;
    pub const COMPARE_EXCHANGE: u32 = 46;
    pub const LANDING_PAD: u32 = 47;
    pub const CLEANUP_RETURN: u32 = 48;
    pub const CATCH_RETURN: u32 = 49;
    pub const CATCH_PAD: u32 = 50;
    pub const CLEANUP_PAD: u32 = 51;
    pub const CATCH_SWITCH: u32 = 52;
    pub const OPERAND_BUNDLE: u32 = 55;
    pub const UNARY: u32 = 56;
    pub const CALL_BRANCH: u32 = 57;
    pub const FREEZE: u32 = 58;
    pub const ATOMIC_RMW: u32 = 59;
    pub const BLOCK_ADDRESS_USERS: u32 = 60;
    pub const DEBUG_VALUE_SIMPLE: u32 = 64;
}
