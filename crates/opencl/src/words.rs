//! The keywords. Each spelling's symbol is its place in the table.

use kferry_builtins::{Access, Space};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Word {
    Alignas,
    Alignof,
    Asm,
    Attribute,
    AutoType,
    Basic(Basic),
    Break,
    Case,
    Const,
    Continue,
    Default,
    Do,
    Else,
    Enum,
    Extension,
    Extern,
    For,
    FunctionName,
    Goto,
    If,
    Inline,
    Kernel,
    Noreturn,
    Pipe,
    /// A keyword of C that OpenCL C does not have.
    Refused,
    Restrict,
    Return,
    Selection,
    Sizeof,
    Static,
    StaticAssert,
    Struct,
    Switch,
    Truth(bool),
    Typedef,
    Typeof,
    Union,
    Use(Access),
    VecStep,
    Volatile,
    Where(Space),
    While,
}

/// The words that combine to a basic type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Basic {
    Signed,
    Unsigned,
    Short,
    Long,
    Int,
    Char,
    Bool,
    Void,
    Half,
    Float,
    Double,
}

macro_rules! words {
    ($($($spelling:literal)+ => $word:expr,)*) => {
        pub const SPELLINGS: &[&str] = &[$($($spelling,)+)*];
        pub const WORDS: &[Word] = {
            use Word::*;
            &[$($(($spelling, $word).1,)+)*]
        };
    };
}

/// How many of the last spellings are keywords only from OpenCL C 2.0 on.
pub const SINCE_2_0: usize = 2;

words! {
    "_Alignas" => Alignas,
    "_Alignof" "__alignof" "__alignof__" => Alignof,
    "__asm" "__asm__" => Asm,
    "__attribute" "__attribute__" => Attribute,
    "__auto_type" => AutoType,
    "signed" "__signed" "__signed__" => Basic(self::Basic::Signed),
    "unsigned" => Basic(self::Basic::Unsigned),
    "short" => Basic(self::Basic::Short),
    "long" => Basic(self::Basic::Long),
    "int" => Basic(self::Basic::Int),
    "char" => Basic(self::Basic::Char),
    "bool" "_Bool" => Basic(self::Basic::Bool),
    "void" => Basic(self::Basic::Void),
    "half" "_Float16" => Basic(self::Basic::Half),
    "float" => Basic(self::Basic::Float),
    "double" => Basic(self::Basic::Double),
    "break" => Break,
    "case" => Case,
    "const" "__const" "__const__" => Const,
    "continue" => Continue,
    "default" => Default,
    "do" => Do,
    "else" => Else,
    "enum" => Enum,
    "__extension__" => Extension,
    "extern" => Extern,
    "for" => For,
    "__func__" "__FUNCTION__" "__PRETTY_FUNCTION__" => FunctionName,
    "goto" => Goto,
    "if" => If,
    "inline" "__inline" "__inline__" => Inline,
    "kernel" "__kernel" => Kernel,
    "_Noreturn" => Noreturn,
    "auto" "register" "_Complex" "_Imaginary" "_Thread_local" "_Atomic" "__int128" => Refused,
    "restrict" "__restrict" "__restrict__" => Restrict,
    "return" => Return,
    "_Generic" => Selection,
    "sizeof" => Sizeof,
    "static" => Static,
    "_Static_assert" => StaticAssert,
    "struct" => Struct,
    "switch" => Switch,
    "false" => Truth(false),
    "true" => Truth(true),
    "typedef" => Typedef,
    "typeof" "__typeof" "__typeof__" => Typeof,
    "union" => Union,
    "read_only" "__read_only" => Use(Access::ReadOnly),
    "write_only" "__write_only" => Use(Access::WriteOnly),
    "read_write" "__read_write" => Use(Access::ReadWrite),
    "vec_step" => VecStep,
    "volatile" "__volatile" "__volatile__" => Volatile,
    "private" "__private" => Where(Space::Private),
    "global" "__global" => Where(Space::Global),
    "constant" "__constant" => Where(Space::Constant),
    "local" "__local" => Where(Space::Local),
    "__generic" => Where(Space::Generic),
    "while" => While,
    "generic" => Where(Space::Generic),
    "pipe" => Pipe,
}

impl Word {
    /// Whether a declaration or a type's name can start with it.
    pub fn starts_specifiers(self) -> bool {
        use Word::*;
        matches!(
            self,
            Alignas
                | Attribute
                | AutoType
                | Basic(_)
                | Const
                | Enum
                | Extern
                | Inline
                | Kernel
                | Noreturn
                | Pipe
                | Refused
                | Restrict
                | Static
                | Struct
                | Typedef
                | Typeof
                | Union
                | Use(_)
                | Volatile
                | Where(_)
        )
    }
}
