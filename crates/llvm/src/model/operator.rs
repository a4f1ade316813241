//! The small enumerations and flags that instructions carry.

use std::ops::{BitAnd, BitOr, BitOrAssign};

keywords! {
    /// In bitcode a float operator has its integer twin's number: see [`BinaryOp::record_code`].
    BinaryOp {
        Add = 0 "add", Sub = 1 "sub", Mul = 2 "mul", UDiv = 3 "udiv", SDiv = 4 "sdiv", URem = 5 "urem",
        SRem = 6 "srem", Shl = 7 "shl", LShr = 8 "lshr", AShr = 9 "ashr", And = 10 "and", Or = 11 "or", Xor = 12 "xor",
        FAdd = 16 "fadd", FSub = 17 "fsub", FMul = 18 "fmul", FDiv = 20 "fdiv", FRem = 22 "frem",
    }
}

impl BinaryOp {
    pub fn is_float(self) -> bool {
        self >= Self::FAdd
    }

    pub fn record_code(self) -> u64 {
        self.code() % Self::FAdd.code()
    }

    pub fn from_record_code(code: u64, float: bool) -> Option<Self> {
        let first = if float { Self::FAdd } else { Self::Add };
        Self::from_code(code.checked_add(first.code())?).filter(|op| op.is_float() == float)
    }
}

keywords! {
    CastOp {
        Trunc = 0 "trunc", ZExt = 1 "zext", SExt = 2 "sext", FpToUi = 3 "fptoui", FpToSi = 4 "fptosi",
        UiToFp = 5 "uitofp", SiToFp = 6 "sitofp", FpTrunc = 7 "fptrunc", FpExt = 8 "fpext", PtrToInt = 9 "ptrtoint",
        IntToPtr = 10 "inttoptr", Bitcast = 11 "bitcast", AddrSpaceCast = 12 "addrspacecast",
        PtrToAddr = 13 "ptrtoaddr",
    }
}

keywords! {
    IntPredicate {
        Eq = 32 "eq", Ne = 33 "ne", Ugt = 34 "ugt", Uge = 35 "uge", Ult = 36 "ult", Ule = 37 "ule",
        Sgt = 38 "sgt", Sge = 39 "sge", Slt = 40 "slt", Sle = 41 "sle",
    }
}

keywords! {
    FloatPredicate {
        False = 0 "false", Oeq = 1 "oeq", Ogt = 2 "ogt", Oge = 3 "oge", Olt = 4 "olt", Ole = 5 "ole", One = 6 "one",
        Ord = 7 "ord", Uno = 8 "uno", Ueq = 9 "ueq", Ugt = 10 "ugt", Uge = 11 "uge", Ult = 12 "ult", Ule = 13 "ule",
        Une = 14 "une", True = 15 "true",
    }
}

keywords! {
    AtomicOp {
        Xchg = 0 "xchg", Add = 1 "add", Sub = 2 "sub", And = 3 "and", Nand = 4 "nand", Or = 5 "or", Xor = 6 "xor",
        Max = 7 "max", Min = 8 "min", UMax = 9 "umax", UMin = 10 "umin", FAdd = 11 "fadd", FSub = 12 "fsub",
        FMax = 13 "fmax", FMin = 14 "fmin", UIncWrap = 15 "uinc_wrap", UDecWrap = 16 "udec_wrap",
        USubCond = 17 "usub_cond", USubSat = 18 "usub_sat", FMaximum = 19 "fmaximum", FMinimum = 20 "fminimum",
    }
}

impl AtomicOp {
    pub fn is_float(self) -> bool {
        matches!(self, Self::FAdd | Self::FSub | Self::FMax | Self::FMin | Self::FMaximum | Self::FMinimum)
    }
}

keywords! {
    Ordering {
        Unordered = 1 "unordered", Monotonic = 2 "monotonic", Acquire = 3 "acquire", Release = 4 "release",
        AcqRel = 5 "acq_rel", SeqCst = 6 "seq_cst",
    }
}

impl Ordering {
    /// The ordering of a `cmpxchg` that fails, which LLVM before 3.5 did not state.
    pub fn on_failure(self) -> Self {
        match self {
            Self::Release => Self::Monotonic,
            Self::AcqRel => Self::Acquire,
            _ => self,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Atomic {
    pub ordering: Ordering,
    /// The name in `syncscope`; empty for the whole system.
    pub scope: super::Name,
}

/// An alignment as bitcode has it: 0 if none is stated, or else its logarithm plus 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Align(u8);

impl Align {
    pub const UNSTATED: Self = Self(0);

    /// Fails unless `bytes` is 0, or a power of two up to 2^32.
    pub fn from_bytes(bytes: u64) -> Option<Self> {
        match bytes {
            0 => Some(Self::UNSTATED),
            _ if bytes.is_power_of_two() => Self::from_code(u64::from(bytes.ilog2()) + 1),
            _ => None,
        }
    }

    pub fn from_code(code: u64) -> Option<Self> {
        (code <= 33).then_some(Self(code as u8))
    }

    pub fn bytes(self) -> Option<u64> {
        self.0.checked_sub(1).map(|log| 1 << log)
    }

    pub fn code(self) -> u64 {
        self.0.into()
    }
}

/// The one-word modifiers of an instruction or a constant expression.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Flags(u32);

macro_rules! flags {
    ($($name:ident = $bit:literal $word:literal),* $(,)?) => {
        impl Flags {
            $(pub const $name: Self = Self(1 << $bit);)*

            /// The word of a single flag.
            pub fn keyword(self) -> Option<&'static str> {
                match self { $(Self::$name => Some($word),)* Self::FAST => Some("fast"), _ => None }
            }

            pub fn from_keyword(word: &str) -> Option<Self> {
                match word { $($word => Some(Self::$name),)* "fast" => Some(Self::FAST), _ => None }
            }
        }
    };
}

// In the order of LLVM's text.
flags! {
    TAIL = 0 "tail", MUST_TAIL = 1 "musttail", NO_TAIL = 2 "notail",
    REASSOC = 3 "reassoc", NNAN = 4 "nnan", NINF = 5 "ninf", NSZ = 6 "nsz", ARCP = 7 "arcp", CONTRACT = 8 "contract",
    AFN = 9 "afn", INBOUNDS = 10 "inbounds", NUSW = 11 "nusw", NUW = 12 "nuw", NSW = 13 "nsw", EXACT = 14 "exact",
    DISJOINT = 15 "disjoint", NNEG = 16 "nneg", SAMESIGN = 17 "samesign", WEAK = 18 "weak", VOLATILE = 19 "volatile",
    INALLOCA = 20 "inalloca", SWIFTERROR = 21 "swifterror",
}

impl Flags {
    pub const NONE: Self = Self(0);
    /// All seven fast-math flags.
    pub const FAST: Self = Self(0x7f << 3);
    pub const TAIL_KINDS: Self = Self(0b111);

    pub fn contains(self, other: Self) -> bool {
        self & other == other
    }

    pub const fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    /// These flags if `wanted`, or else none.
    pub fn when(self, wanted: bool) -> Self {
        if wanted { self } else { Self::NONE }
    }

    /// Each flag by itself.
    pub fn iter(self) -> impl Iterator<Item = Self> {
        let remaining = std::iter::successors(Some(self.0), |&bits| Some(bits & bits.wrapping_sub(1)));
        remaining.take_while(|&bits| bits != 0).map(|bits| Self(bits & bits.wrapping_neg()))
    }
}

impl BitOr for Flags {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        self.union(other)
    }
}

impl BitOrAssign for Flags {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl BitAnd for Flags {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}
