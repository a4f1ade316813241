//! The fields of each `!DI...` node, for both readers and the printer.

use crate::{DebugKind, DebugNode, Field, FieldValue};

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Node,
    Text,
    /// A node whose operands are written in braces.
    Tuple,
    Unsigned,
    Signed,
    Truth,
    Named(Family),
    /// An unsigned number whose zero differs from its absence.
    Optional,
    /// An unsigned number or a node.
    Size,
    /// A signed number, which may be zero, or a node.
    Bound,
    /// An integer of any width. These come last in a record.
    Decimal,
    /// A place in the record that holds nothing now.
    Unused,
}

/// A set of named numbers.
#[derive(Clone, Copy, PartialEq)]
pub enum Family {
    Tag,
    Encoding,
    Language,
    LanguageName,
    Convention,
    Flags,
    SubprogramFlags,
    EmissionKind,
    NameTableKind,
    ChecksumKind,
    FixedPointKind,
    MacroKind,
}

/// What it means when text leaves a field out.
#[derive(Clone, Copy, PartialEq)]
pub enum Absence {
    Zero,
    Default(u8),
    Required,
}

#[derive(Clone, Copy)]
pub struct FieldRule {
    pub field: Field,
    pub format: Format,
    pub absence: Absence,
}

impl FieldRule {
    /// Whether a node lists this value.
    pub fn keeps(self, value: &FieldValue) -> bool {
        *value != FieldValue::Number(0) || matches!(self.format, Format::Optional | Format::Bound)
    }
}

pub const SUBPROGRAM_DEFINITION: u64 = 8;

/// Packs what were four fields of a subprogram before LLVM 8.
pub fn subprogram_flags(virtuality: u64, local: bool, definition: bool, optimized: bool) -> u64 {
    let bit = |set, bit| if set { bit } else { 0 };
    virtuality & 3 | bit(local, 4) | bit(definition, SUBPROGRAM_DEFINITION) | bit(optimized, 16)
}

/// Today's LLVM requires of some nodes that they be distinct, which older ones did not mark.
pub fn must_be_distinct(node: &DebugNode) -> bool {
    node.kind == DebugKind::CompileUnit
        || node.number(Field::SpFlags).is_some_and(|flags| flags & SUBPROGRAM_DEFINITION != 0)
}

macro_rules! schema {
    (@absence) => { Absence::Zero };
    (@absence $($absence:tt)+) => { Absence::$($absence)+ };
    ($of:expr; $($kind:ident { $($field:ident: $format:ident $(($family:ident))? $([$($absence:tt)+])?),* })*) => {
        match $of {$(
            DebugKind::$kind => const {
                &[$(FieldRule {
                    field: Field::$field,
                    format: Format::$format $((Family::$family))?,
                    absence: schema!(@absence $($($absence)+)?),
                }),*]
            },
        )*}
    };
}

/// In the order of the newest record, after its first operand. What a record packs elsewhere comes last.
pub fn rules(kind: DebugKind) -> &'static [FieldRule] {
    schema! { kind;
        Generic { Tag: Named(Tag) [Required], Tag: Unused, Header: Text, Operands: Tuple }
        Subrange { Count: Bound, LowerBound: Bound, UpperBound: Bound, Stride: Bound }
        GenericSubrange { Count: Bound, LowerBound: Bound, UpperBound: Bound, Stride: Bound }
        Enumerator { Name: Text [Required], IsUnsigned: Truth, Value: Decimal [Required] }
        BasicType {
            Tag: Named(Tag) [Default(36)], Name: Text, Size: Size, Align: Unsigned, Encoding: Named(Encoding),
            Flags: Named(Flags), NumExtraInhabitants: Unsigned, DataSize: Unsigned
        }
        FixedPointType {
            Tag: Named(Tag) [Default(36)], Name: Text, Size: Size, Align: Unsigned, Encoding: Named(Encoding),
            Flags: Named(Flags), Kind: Named(FixedPointKind), Factor: Signed, Numerator: Decimal, Denominator: Decimal
        }
        File {
            Filename: Text [Required], Directory: Text [Required], Checksumkind: Named(ChecksumKind), Checksum: Text,
            Source: Text
        }
        DerivedType {
            Tag: Named(Tag) [Required], Name: Text, File: Node, Line: Unsigned, Scope: Node, BaseType: Node [Required],
            Size: Size, Align: Unsigned, Offset: Size, Flags: Named(Flags), ExtraData: Node,
            DwarfAddressSpace: Optional, Annotations: Node, PtrAuthKey: Optional, PtrAuthIsAddressDiscriminated: Truth,
            PtrAuthExtraDiscriminator: Unsigned, PtrAuthIsaPointer: Truth, PtrAuthAuthenticatesNullValues: Truth
        }
        CompositeType {
            Tag: Named(Tag) [Required], Name: Text, File: Node, Line: Unsigned, Scope: Node, BaseType: Node, Size: Size,
            Align: Unsigned, Offset: Size, Flags: Named(Flags), Elements: Node, RuntimeLang: Named(Language),
            VtableHolder: Node, TemplateParams: Node, Identifier: Text, Discriminator: Node, DataLocation: Node,
            Associated: Node, Allocated: Node, Rank: Bound, Annotations: Node, NumExtraInhabitants: Unsigned,
            Specification: Node, EnumKind: Optional, BitStride: Node
        }
        SubrangeType {
            Name: Text, File: Node, Line: Unsigned, Scope: Node, Size: Size, Align: Unsigned, Flags: Named(Flags),
            BaseType: Node, LowerBound: Node, UpperBound: Node, Stride: Node, Bias: Node
        }
        StringType {
            Tag: Named(Tag) [Default(18)], Name: Text, StringLength: Node, StringLengthExpression: Node,
            StringLocationExpression: Node, Size: Size, Align: Unsigned, Encoding: Named(Encoding)
        }
        SubroutineType { Flags: Named(Flags), Types: Node [Required], Cc: Named(Convention) }
        CompileUnit {
            Language: Named(Language), File: Node [Required], Producer: Text, IsOptimized: Truth, Flags: Text,
            RuntimeVersion: Unsigned, SplitDebugFilename: Text, EmissionKind: Named(EmissionKind), Enums: Node,
            RetainedTypes: Node, Tag: Unused, Globals: Node, Imports: Node, DwoId: Unsigned, Macros: Node,
            SplitDebugInlining: Truth [Default(1)], DebugInfoForProfiling: Truth, NameTableKind: Named(NameTableKind),
            RangesBaseAddress: Truth, Sysroot: Text, Sdk: Text, SourceLanguageVersion: Unsigned,
            SourceLanguageName: Named(LanguageName)
        }
        Subprogram {
            Scope: Node, Name: Text, LinkageName: Text, File: Node, Line: Unsigned, Type: Node, ScopeLine: Unsigned,
            ContainingType: Node, SpFlags: Named(SubprogramFlags) [Required], VirtualIndex: Unsigned,
            Flags: Named(Flags), Unit: Node, TemplateParams: Node, Declaration: Node, RetainedNodes: Node,
            ThisAdjustment: Signed, ThrownTypes: Node, Annotations: Node, TargetFuncName: Text, KeyInstructions: Truth
        }
        LexicalBlock { Scope: Node [Required], File: Node, Line: Unsigned, Column: Unsigned }
        LexicalBlockFile { Scope: Node [Required], File: Node, Discriminator: Unsigned [Required] }
        CommonBlock { Scope: Node [Required], Declaration: Node, Name: Text, File: Node, Line: Unsigned }
        Namespace { Scope: Node [Required], Name: Text, ExportSymbols: Truth }
        TemplateTypeParameter { Name: Text, Type: Node [Required], Defaulted: Truth }
        TemplateValueParameter {
            Tag: Named(Tag) [Default(48)], Name: Text, Type: Node, Defaulted: Truth, Value: Node [Required]
        }
        GlobalVariable {
            Scope: Node, Name: Text, LinkageName: Text, File: Node, Line: Unsigned, Type: Node, IsLocal: Truth,
            IsDefinition: Truth [Default(1)], Declaration: Node, TemplateParams: Node, Align: Unsigned,
            Annotations: Node
        }
        GlobalVariableExpression { Var: Node [Required], Expr: Node [Required] }
        LocalVariable {
            Scope: Node [Required], Name: Text, File: Node, Line: Unsigned, Type: Node, Arg: Unsigned,
            Flags: Named(Flags), Align: Unsigned, Annotations: Node
        }
        Label {
            Scope: Node [Required], Name: Text [Required], File: Node [Required], Line: Unsigned [Required],
            Column: Unsigned, CoroSuspendIdx: Optional, IsArtificial: Truth
        }
        ObjCProperty {
            Name: Text, File: Node, Line: Unsigned, Setter: Text, Getter: Text, Attributes: Unsigned, Type: Node
        }
        ImportedEntity {
            Tag: Named(Tag) [Required], Scope: Node [Required], Entity: Node, Line: Unsigned, Name: Text, File: Node,
            Elements: Node
        }
        Module {
            File: Node, Scope: Node [Required], Name: Text [Required], ConfigMacros: Text, IncludePath: Text,
            Apinotes: Text, Line: Unsigned, IsDecl: Truth
        }
        Macro { Type: Named(MacroKind) [Required], Line: Unsigned, Name: Text [Required], Value: Text }
        MacroFile { Type: Named(MacroKind) [Default(3)], Line: Unsigned, File: Node [Required], Nodes: Node }
        AssignId {}
    }
}
