//! Attributes of functions, calls and their parameters.

use super::{Module, Name, TypeId, Value};

ids! {
    /// The interned attributes of one function, call or variable.
    AttributesId
}

impl AttributesId {
    pub const NONE: Self = Self(0);
}

/// What an attribute describes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Slot {
    Function,
    Result,
    /// From 0.
    Parameter(u32),
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Attribute {
    /// Also `byval` and `sret` before they had a type, which is then the pointee.
    Flag(AttributeKind),
    Type(AttributeKind, TypeId),
    /// An alignment is in bytes. `memory`, `captures` and the like are packed as LLVM 22's bitcode packs them.
    Number(AttributeKind, u64),
    /// `range`, between two constant integers.
    Range(Value, Value),
    /// `initializes`, with ranges of bytes.
    Initializes(Box<[(i64, i64)]>),
    /// `"key"="value"`
    Text(Name, Name),
}

impl Attribute {
    /// How much a copy of it counts toward [`crate::limits::expansion`].
    pub(crate) fn weight(&self) -> u64 {
        if let Self::Initializes(ranges) = self { 1 + ranges.len() as u64 } else { 1 }
    }

    pub fn kind(&self) -> Option<AttributeKind> {
        match *self {
            Self::Flag(kind) | Self::Type(kind, _) | Self::Number(kind, _) => Some(kind),
            Self::Range(..) => Some(AttributeKind::Range),
            Self::Initializes(_) => Some(AttributeKind::Initializes),
            Self::Text(..) => None,
        }
    }
}

/// Sorted by slot.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Attributes(Box<[(Slot, Attribute)]>);

impl Attributes {
    pub fn entries(&self) -> &[(Slot, Attribute)] {
        &self.0
    }

    pub fn of(&self, slot: Slot) -> impl Iterator<Item = &Attribute> {
        let first = self.0.partition_point(|entry| entry.0 < slot);
        self.0[first..].iter().take_while(move |entry| entry.0 == slot).map(|entry| &entry.1)
    }

    pub fn get(&self, slot: Slot, kind: AttributeKind) -> Option<&Attribute> {
        self.of(slot).find(|attribute| attribute.kind() == Some(kind))
    }

    pub fn has(&self, slot: Slot, kind: AttributeKind) -> bool {
        self.get(slot, kind).is_some()
    }

    pub fn number(&self, slot: Slot, kind: AttributeKind) -> Option<u64> {
        if let Attribute::Number(_, number) = self.get(slot, kind)? { Some(*number) } else { None }
    }

    pub fn ty(&self, slot: Slot, kind: AttributeKind) -> Option<TypeId> {
        if let Attribute::Type(_, ty) = self.get(slot, kind)? { Some(*ty) } else { None }
    }
}

#[doc(hidden)]
impl Module {
    pub fn attributes(&mut self, entries: impl IntoIterator<Item = (Slot, Attribute)>) -> AttributesId {
        let mut entries: Vec<_> = entries.into_iter().collect();
        // The order depends neither on which key was interned first, nor on whether a `byval` states its type.
        let key = |(slot, attribute): &(Slot, Attribute)| match *attribute {
            Attribute::Text(key, _) => (*slot, Some(self.names.bytes(key)), false),
            _ => (*slot, None, !matches!(attribute, Attribute::Flag(kind) if !kind.may_imply_type())),
        };
        entries.sort_by(|a, b| key(a).cmp(&key(b)).then_with(|| a.1.cmp(&b.1)));
        entries.dedup();
        AttributesId(self.attributes.intern(Attributes(entries.into())))
    }

    /// Indexed by [`AttributesId`].
    pub fn attribute_lists(&self) -> &[Attributes] {
        &self.attributes.items
    }
}

impl AttributeKind {
    /// Whether older LLVMs took its type from the pointer that it describes.
    pub(crate) fn may_imply_type(self) -> bool {
        matches!(self, Self::ByVal | Self::SRet | Self::InAlloca)
    }
}

keywords! {
    AttributeKind {
        Align = 1 "align", AlwaysInline = 2 "alwaysinline", ByVal = 3 "byval", InlineHint = 4 "inlinehint",
        InReg = 5 "inreg", MinSize = 6 "minsize", Naked = 7 "naked", Nest = 8 "nest", NoAlias = 9 "noalias",
        NoBuiltin = 10 "nobuiltin", NoCapture = 11 "nocapture", NoDuplicate = 12 "noduplicate",
        NoImplicitFloat = 13 "noimplicitfloat", NoInline = 14 "noinline", NonLazyBind = 15 "nonlazybind",
        NoRedZone = 16 "noredzone", NoReturn = 17 "noreturn", NoUnwind = 18 "nounwind", OptSize = 19 "optsize",
        ReadNone = 20 "readnone", ReadOnly = 21 "readonly", Returned = 22 "returned",
        ReturnsTwice = 23 "returns_twice", SignExt = 24 "signext", AlignStack = 25 "alignstack", Ssp = 26 "ssp",
        SspReq = 27 "sspreq", SspStrong = 28 "sspstrong", SRet = 29 "sret", SanitizeAddress = 30 "sanitize_address",
        SanitizeThread = 31 "sanitize_thread", SanitizeMemory = 32 "sanitize_memory", UwTable = 33 "uwtable",
        ZeroExt = 34 "zeroext", Builtin = 35 "builtin", Cold = 36 "cold", OptNone = 37 "optnone",
        InAlloca = 38 "inalloca", NonNull = 39 "nonnull", JumpTable = 40 "jumptable",
        Dereferenceable = 41 "dereferenceable", DereferenceableOrNull = 42 "dereferenceable_or_null",
        Convergent = 43 "convergent", SafeStack = 44 "safestack", ArgMemOnly = 45 "argmemonly",
        SwiftSelf = 46 "swiftself", SwiftError = 47 "swifterror", NoRecurse = 48 "norecurse",
        InaccessibleMemOnly = 49 "inaccessiblememonly",
        InaccessibleMemOrArgMemOnly = 50 "inaccessiblemem_or_argmemonly", AllocSize = 51 "allocsize",
        WriteOnly = 52 "writeonly", Speculatable = 53 "speculatable", StrictFp = 54 "strictfp",
        SanitizeHwAddress = 55 "sanitize_hwaddress", NoCfCheck = 56 "nocf_check", OptForFuzzing = 57 "optforfuzzing",
        ShadowCallStack = 58 "shadowcallstack", SpeculativeLoadHardening = 59 "speculative_load_hardening",
        ImmArg = 60 "immarg", WillReturn = 61 "willreturn", NoFree = 62 "nofree", NoSync = 63 "nosync",
        SanitizeMemTag = 64 "sanitize_memtag", Preallocated = 65 "preallocated", NoMerge = 66 "nomerge",
        NullPointerIsValid = 67 "null_pointer_is_valid", NoUndef = 68 "noundef", ByRef = 69 "byref",
        MustProgress = 70 "mustprogress", NoCallback = 71 "nocallback", Hot = 72 "hot", NoProfile = 73 "noprofile",
        VScaleRange = 74 "vscale_range", SwiftAsync = 75 "swiftasync", NoSanitizeCoverage = 76 "nosanitize_coverage",
        ElementType = 77 "elementtype", DisableSanitizerInstrumentation = 78 "disable_sanitizer_instrumentation",
        NoSanitizeBounds = 79 "nosanitize_bounds", AllocAlign = 80 "allocalign", AllocPtr = 81 "allocptr",
        AllocKind = 82 "allockind", PresplitCoroutine = 83 "presplitcoroutine",
        FnRetThunkExtern = 84 "fn_ret_thunk_extern", SkipProfile = 85 "skipprofile", Memory = 86 "memory",
        NoFpClass = 87 "nofpclass", OptDebug = 88 "optdebug", Writable = 89 "writable",
        CoroOnlyDestroyWhenComplete = 90 "coro_only_destroy_when_complete", DeadOnUnwind = 91 "dead_on_unwind",
        Range = 92 "range", SanitizeNumericalStability = 93 "sanitize_numerical_stability",
        Initializes = 94 "initializes", HybridPatchable = 95 "hybrid_patchable",
        SanitizeRealtime = 96 "sanitize_realtime", SanitizeRealtimeBlocking = 97 "sanitize_realtime_blocking",
        CoroElideSafe = 98 "coro_elide_safe", NoExt = 99 "noext", NoDivergenceSource = 100 "nodivergencesource",
        SanitizeType = 101 "sanitize_type", Captures = 102 "captures", DeadOnReturn = 103 "dead_on_return",
        SanitizeAllocToken = 104 "sanitize_alloc_token", NoCreateUndefOrPoison = 105 "nocreateundeforpoison",
    }
}
