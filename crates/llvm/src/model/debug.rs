//! The `!DI...` nodes of debug information, as lists of named fields.

use super::{Metadata, MetadataId, Module, Name};

#[derive(Clone, Debug, PartialEq)]
pub struct DebugNode {
    pub kind: DebugKind,
    pub distinct: bool,
    /// A field that is null, zero or false is left out, but for a bound and the like.
    pub fields: Vec<(Field, FieldValue)>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum FieldValue {
    /// Also a truth value, flags, a DWARF constant, or a signed number in two's complement.
    Number(u64),
    /// A node or a string.
    Reference(MetadataId),
    /// An integer of any width, such as an enumerator's value, as text.
    Decimal(Name),
}

impl FieldValue {
    pub fn reference(&self) -> Option<MetadataId> {
        if let Self::Reference(id) = *self { Some(id) } else { None }
    }
}

impl DebugNode {
    pub fn get(&self, field: Field) -> Option<&FieldValue> {
        self.fields.iter().find(|entry| entry.0 == field).map(|entry| &entry.1)
    }

    pub fn number(&self, field: Field) -> Option<u64> {
        if let FieldValue::Number(number) = self.get(field)? { Some(*number) } else { None }
    }

    pub fn reference(&self, field: Field) -> Option<MetadataId> {
        self.get(field)?.reference()
    }
}

#[doc(hidden)]
impl Module {
    pub fn debug_node(&self, id: MetadataId) -> Option<&DebugNode> {
        if let Metadata::Debug(node) = &self[id] { Some(node) } else { None }
    }

    /// The directory and the name of the file that a scope is in.
    pub fn source_file(&self, scope: MetadataId) -> Option<(&[u8], &[u8])> {
        let Some(node) = self.debug_node(scope) else { return self.source_file_in_tuples(scope) };
        let file = if node.kind == DebugKind::File { node } else { self.debug_node(node.reference(Field::File)?)? };
        let text = |field| self.metadata_string(file.reference(field)?);
        Some((text(Field::Directory).unwrap_or_default(), text(Field::Filename)?))
    }

    /// Before LLVM 3.7 a scope was a plain node. One of its operands is the file: `{tag, name, directory, unit}` in
    /// 3.2, and `{name, directory}` later.
    fn source_file_in_tuples(&self, scope: MetadataId) -> Option<(&[u8], &[u8])> {
        const DW_TAG_FILE_TYPE: u64 = 0x29;
        self.operands(scope).iter().flatten().find_map(|&file| {
            let tag = self.operand(file, 0).and_then(|tag| self.metadata_number(tag));
            let first = if tag.is_some_and(|tag| tag & 0xffff == DW_TAG_FILE_TYPE) { 1 } else { 0 };
            let text = |index| self.metadata_string(self.operand(file, index)?);
            text(first + 1).zip(text(first))
        })
    }
}

keywords! {
    /// The code is that of the record.
    DebugKind {
        Generic = 12 "GenericDINode", Subrange = 13 "DISubrange", Enumerator = 14 "DIEnumerator",
        BasicType = 15 "DIBasicType", File = 16 "DIFile", DerivedType = 17 "DIDerivedType",
        CompositeType = 18 "DICompositeType", SubroutineType = 19 "DISubroutineType",
        CompileUnit = 20 "DICompileUnit", Subprogram = 21 "DISubprogram", LexicalBlock = 22 "DILexicalBlock",
        LexicalBlockFile = 23 "DILexicalBlockFile", Namespace = 24 "DINamespace",
        TemplateTypeParameter = 25 "DITemplateTypeParameter", TemplateValueParameter = 26 "DITemplateValueParameter",
        GlobalVariable = 27 "DIGlobalVariable", LocalVariable = 28 "DILocalVariable",
        ObjCProperty = 30 "DIObjCProperty", ImportedEntity = 31 "DIImportedEntity", Module = 32 "DIModule",
        Macro = 33 "DIMacro", MacroFile = 34 "DIMacroFile", GlobalVariableExpression = 37 "DIGlobalVariableExpression",
        Label = 40 "DILabel", StringType = 41 "DIStringType", CommonBlock = 44 "DICommonBlock",
        GenericSubrange = 45 "DIGenericSubrange", AssignId = 47 "DIAssignID", SubrangeType = 48 "DISubrangeType",
        FixedPointType = 49 "DIFixedPointType",
    }
}

/// Declares the fields' names.
macro_rules! fields {
    ($($member:ident $word:literal),* $(,)?) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Field { $($member),* }

        impl Field {
            pub fn keyword(self) -> &'static str {
                match self { $(Self::$member => $word),* }
            }
        }
    };
}

fields! {
    Align "align", Allocated "allocated", Annotations "annotations", Apinotes "apinotes", Arg "arg",
    Associated "associated", Attributes "attributes", BaseType "baseType", Bias "bias", BitStride "bitStride", Cc "cc",
    Checksum "checksum", Checksumkind "checksumkind", Column "column", ConfigMacros "configMacros",
    ContainingType "containingType", CoroSuspendIdx "coroSuspendIdx", Count "count", DataLocation "dataLocation",
    DataSize "dataSize", DebugInfoForProfiling "debugInfoForProfiling", Declaration "declaration",
    Defaulted "defaulted", Denominator "denominator", Directory "directory", Discriminator "discriminator",
    DwarfAddressSpace "dwarfAddressSpace", DwoId "dwoId", Elements "elements", EmissionKind "emissionKind",
    Encoding "encoding", Entity "entity", EnumKind "enumKind", Enums "enums", ExportSymbols "exportSymbols",
    Expr "expr", ExtraData "extraData", Factor "factor", File "file", Filename "filename", Flags "flags",
    Getter "getter", Globals "globals", Header "header", Identifier "identifier", Imports "imports",
    IncludePath "includePath", IsArtificial "isArtificial", IsDecl "isDecl", IsDefinition "isDefinition",
    IsLocal "isLocal", IsOptimized "isOptimized", IsUnsigned "isUnsigned", KeyInstructions "keyInstructions",
    Kind "kind", Language "language", Line "line", LinkageName "linkageName", LowerBound "lowerBound", Macros "macros",
    Name "name", NameTableKind "nameTableKind", Nodes "nodes", NumExtraInhabitants "num_extra_inhabitants",
    Numerator "numerator", Offset "offset", Operands "operands", Producer "producer",
    PtrAuthAuthenticatesNullValues "ptrAuthAuthenticatesNullValues",
    PtrAuthExtraDiscriminator "ptrAuthExtraDiscriminator",
    PtrAuthIsAddressDiscriminated "ptrAuthIsAddressDiscriminated", PtrAuthIsaPointer "ptrAuthIsaPointer",
    PtrAuthKey "ptrAuthKey", RangesBaseAddress "rangesBaseAddress", Rank "rank", RetainedNodes "retainedNodes",
    RetainedTypes "retainedTypes", RuntimeLang "runtimeLang", RuntimeVersion "runtimeVersion", Scope "scope",
    ScopeLine "scopeLine", Sdk "sdk", Setter "setter", Size "size", Source "source",
    SourceLanguageName "sourceLanguageName", SourceLanguageVersion "sourceLanguageVersion",
    Specification "specification", SpFlags "spFlags", SplitDebugFilename "splitDebugFilename",
    SplitDebugInlining "splitDebugInlining", Stride "stride", StringLength "stringLength",
    StringLengthExpression "stringLengthExpression", StringLocationExpression "stringLocationExpression",
    Sysroot "sysroot", Tag "tag", TargetFuncName "targetFuncName", TemplateParams "templateParams",
    ThisAdjustment "thisAdjustment", ThrownTypes "thrownTypes", Type "type", Types "types", Unit "unit",
    UpperBound "upperBound", Value "value", Var "var", VirtualIndex "virtualIndex", VtableHolder "vtableHolder",
}
