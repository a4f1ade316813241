//! The module, which owns every table.

use std::ops::{Index, IndexMut};

use super::global::tables;
use super::interner::Interner;
use super::{
    Alias, AliasId, Argument, Attachment, AttachmentsId, Attributes, AttributesId, CallingConvention, ComdatKind,
    Constant, ConstantId, Function, FunctionId, Metadata, MetadataId, Name, NamedMetadata, Names, Symbol, Type, TypeId,
    Types, Value, Variable, VariableId,
};

/// A module of LLVM IR, which [`read`](crate::read) gives.
#[derive(Clone, Debug)]
pub struct Module {
    /// What wrote the bitcode, such as `LLVM15.0.7`; empty for text, and before LLVM 3.8.
    #[doc(hidden)]
    pub producer: Name,
    #[doc(hidden)]
    pub source_filename: Name,
    #[doc(hidden)]
    pub triple: Name,
    /// See [`crate::Layout`].
    #[doc(hidden)]
    pub data_layout: Name,
    /// `module asm`
    #[doc(hidden)]
    pub assembly: Name,
    /// Whether every pointer has a pointee. Otherwise none has.
    #[doc(hidden)]
    pub typed_pointers: bool,
    #[doc(hidden)]
    pub names: Names,
    #[doc(hidden)]
    pub types: Types,
    #[doc(hidden)]
    pub comdats: Vec<(Name, ComdatKind)>,
    #[doc(hidden)]
    pub variables: Vec<Variable>,
    #[doc(hidden)]
    pub functions: Vec<Function>,
    #[doc(hidden)]
    pub aliases: Vec<Alias>,
    #[doc(hidden)]
    pub metadata: Vec<Metadata>,
    #[doc(hidden)]
    pub named_metadata: Vec<NamedMetadata>,
    pub(super) constants: Interner<Constant>,
    pub(super) attributes: Interner<Attributes>,
    pub(super) attachments: Interner<Box<[Attachment]>>,
}

impl Default for Module {
    fn default() -> Self {
        let (mut attributes, mut attachments) = (Interner::with_capacity(50), Interner::with_capacity(1));
        attributes.intern(Attributes::default());
        attachments.intern(Box::default());
        Self {
            producer: Name::EMPTY,
            source_filename: Name::EMPTY,
            triple: Name::EMPTY,
            data_layout: Name::EMPTY,
            assembly: Name::EMPTY,
            typed_pointers: false,
            names: Names::default(),
            types: Types::default(),
            comdats: Vec::new(),
            variables: Vec::new(),
            functions: Vec::new(),
            aliases: Vec::new(),
            metadata: Vec::new(),
            named_metadata: Vec::new(),
            constants: Interner::with_capacity(200),
            attributes,
            attachments,
        }
    }
}

#[doc(hidden)]
impl Module {
    /// `pointee addrspace(space)*`, or `ptr addrspace(space)` if the module's pointers are opaque.
    pub fn pointer_to(&mut self, pointee: TypeId, space: u32) -> TypeId {
        self.types.intern(Type::Pointer { pointee: self.typed_pointers.then_some(pointee), space })
    }

    /// An external symbol for a variable or a function.
    pub fn new_symbol(&mut self, name: impl AsRef<[u8]>, value_type: TypeId, space: u32) -> Symbol {
        Symbol::new(self.names.intern(name), self.pointer_to(value_type, space), value_type)
    }

    pub fn add_variable(&mut self, variable: Variable) -> VariableId {
        self.variables.push(variable);
        VariableId(self.variables.len() as u32 - 1)
    }

    /// Declares a function. The symbol's value type must be a function type.
    pub fn add_function(&mut self, symbol: Symbol) -> FunctionId {
        let (result, parameters, _) = self.types.signature(symbol.value_type).expect("a function type");
        self.functions.push(Function {
            symbol,
            convention: CallingConvention::C,
            attributes: AttributesId::NONE,
            result,
            arguments: parameters.iter().map(|&ty| Argument { ty, name: Name::EMPTY }).collect(),
            blocks: Vec::new(),
            insts: Vec::new(),
            garbage_collector: Name::EMPTY,
            prefix: None,
            prologue: None,
            personality: None,
        });
        FunctionId(self.functions.len() as u32 - 1)
    }

    /// Every variable, then every function, then every alias.
    pub fn globals(&self) -> impl Iterator<Item = (Value, &Symbol)> {
        let variables = (0..).zip(&self.variables).map(|(n, it)| (Value::Variable(VariableId(n)), &it.symbol));
        let functions = (0..).zip(&self.functions).map(|(n, it)| (Value::Function(FunctionId(n)), &it.symbol));
        let aliases = (0..).zip(&self.aliases).map(|(n, it)| (Value::Alias(AliasId(n)), &it.symbol));
        variables.chain(functions).chain(aliases)
    }

    pub fn symbol(&self, value: Value) -> Option<&Symbol> {
        match value {
            Value::Variable(id) => Some(&self[id].symbol),
            Value::Function(id) => Some(&self[id].symbol),
            Value::Alias(id) => Some(&self[id].symbol),
            _ => None,
        }
    }

    pub fn symbol_mut(&mut self, value: Value) -> Option<&mut Symbol> {
        match value {
            Value::Variable(id) => Some(&mut self[id].symbol),
            Value::Function(id) => Some(&mut self[id].symbol),
            Value::Alias(id) => Some(&mut self[id].symbol),
            _ => None,
        }
    }

    /// The type of a constant, or of a global's address.
    pub fn constant_type(&self, value: Value) -> Option<TypeId> {
        match value {
            Value::Constant(id) => Some(self[id].ty),
            _ => self.symbol(value).map(|symbol| symbol.ty),
        }
    }

    /// The type of an operand in `function`.
    #[inline(always)]
    pub fn type_of(&self, function: &Function, value: Value) -> TypeId {
        if let Value::Inst(id) = value { function[id].ty } else { self.type_of_any(function, value) }
    }

    fn type_of_any(&self, function: &Function, value: Value) -> TypeId {
        match value {
            Value::Constant(id) => self[id].ty,
            Value::Variable(id) => self[id].symbol.ty,
            Value::Function(id) => self[id].symbol.ty,
            Value::Alias(id) => self[id].symbol.ty,
            Value::Argument(index) => function.arguments[index as usize].ty,
            Value::Inst(id) => function[id].ty,
            Value::Metadata(_) => TypeId::METADATA,
        }
    }
}

tables!(Module {
    variables[VariableId]: Variable,
    functions[FunctionId]: Function,
    aliases[AliasId]: Alias,
    metadata[MetadataId]: Metadata,
});

impl Index<Name> for Module {
    type Output = [u8];

    fn index(&self, name: Name) -> &[u8] {
        self.names.bytes(name)
    }
}

impl Index<TypeId> for Module {
    type Output = Type;

    fn index(&self, id: TypeId) -> &Type {
        &self.types[id]
    }
}

impl Index<ConstantId> for Module {
    type Output = Constant;

    fn index(&self, id: ConstantId) -> &Constant {
        &self.constants.items[id.index()]
    }
}

impl Index<AttachmentsId> for Module {
    type Output = [Attachment];

    fn index(&self, id: AttachmentsId) -> &[Attachment] {
        &self.attachments.items[id.index()]
    }
}

impl Index<AttributesId> for Module {
    type Output = Attributes;

    fn index(&self, id: AttributesId) -> &Attributes {
        &self.attributes.items[id.index()]
    }
}
