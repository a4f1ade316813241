//! Global variables, functions and aliases.

use std::ops::{Index, IndexMut};

use kferry_base::graph::Graph;

use super::{Align, Attachment, AttributesId, BlockId, Inst, InstId, Name, TypeId, Value};

ids!(VariableId, FunctionId, AliasId);

keywords! {
    Linkage {
        External = 0 "external", Appending = 2 "appending", Internal = 3 "internal", ExternWeak = 7 "extern_weak",
        Common = 8 "common", Private = 9 "private", AvailableExternally = 12 "available_externally",
        Weak = 16 "weak", WeakOdr = 17 "weak_odr", LinkOnce = 18 "linkonce", LinkOnceOdr = 19 "linkonce_odr",
    }
}

impl Linkage {
    pub fn is_local(self) -> bool {
        matches!(self, Self::Internal | Self::Private)
    }
}

keywords!(Visibility { Hidden = 1 "hidden", Protected = 2 "protected" });
keywords!(DllStorage { Import = 1 "dllimport", Export = 2 "dllexport" });
keywords!(UnnamedAddress { Global = 1 "unnamed_addr", Local = 2 "local_unnamed_addr" });
keywords! {
    ThreadLocal {
        GeneralDynamic = 1 "generaldynamic", LocalDynamic = 2 "localdynamic", InitialExec = 3 "initialexec",
        LocalExec = 4 "localexec",
    }
}
keywords! {
    ComdatKind {
        Any = 1 "any", ExactMatch = 2 "exactmatch", Largest = 3 "largest", NoDeduplicate = 4 "nodeduplicate",
        SameSize = 5 "samesize",
    }
}
keywords!(CodeModel { Tiny = 1 "tiny", Small = 2 "small", Kernel = 3 "kernel", Medium = 4 "medium", Large = 5 "large" });
keywords! {
    Sanitizer {
        NoAddress = 0 "no_sanitize_address", NoHwAddress = 1 "no_sanitize_hwaddress", MemTag = 2 "sanitize_memtag",
        DynamicInitializer = 3 "sanitize_address_dyninit",
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct CallingConvention(pub u32);

impl CallingConvention {
    pub const C: Self = Self(0);
    pub const FAST: Self = Self(8);
    pub const SPIR_FUNC: Self = Self(75);
    pub const SPIR_KERNEL: Self = Self(76);
}

/// What variables, functions and aliases all have.
#[derive(Clone, Debug, PartialEq)]
pub struct Symbol {
    pub name: Name,
    /// The type of its address: a pointer, with the address space.
    pub ty: TypeId,
    /// The type of what it holds, or a function's function type.
    pub value_type: TypeId,
    pub linkage: Linkage,
    pub visibility: Option<Visibility>,
    pub dll_storage: Option<DllStorage>,
    pub unnamed_address: Option<UnnamedAddress>,
    pub thread_local: Option<ThreadLocal>,
    pub dso_local: bool,
    pub align: Align,
    pub section: Name,
    pub partition: Name,
    /// One of [`super::Module::comdats`], or empty.
    pub comdat: Name,
    /// `!dbg` is among them.
    pub attachments: Vec<Attachment>,
}

impl Symbol {
    /// An external symbol with no other properties.
    pub fn new(name: Name, ty: TypeId, value_type: TypeId) -> Self {
        Self {
            name,
            ty,
            value_type,
            linkage: Linkage::External,
            visibility: None,
            dll_storage: None,
            unnamed_address: None,
            thread_local: None,
            dso_local: false,
            align: Align::UNSTATED,
            section: Name::EMPTY,
            partition: Name::EMPTY,
            comdat: Name::EMPTY,
            attachments: Vec::new(),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Variable {
    pub symbol: Symbol,
    pub constant: bool,
    pub initializer: Option<Value>,
    pub externally_initialized: bool,
    /// In the function slot.
    pub attributes: AttributesId,
    pub code_model: Option<CodeModel>,
    /// Bit `n` is the [`Sanitizer`] with the code `n`.
    pub sanitizers: u8,
}

impl Variable {
    pub fn new(symbol: Symbol) -> Self {
        Self {
            symbol,
            constant: false,
            initializer: None,
            externally_initialized: false,
            attributes: AttributesId::NONE,
            code_model: None,
            sanitizers: 0,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Alias {
    pub symbol: Symbol,
    /// In a module that was read, no chain of targets leads back here.
    pub target: Value,
    /// An `ifunc`, whose target is its resolver.
    pub indirect: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Argument {
    pub ty: TypeId,
    pub name: Name,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Block {
    pub name: Name,
    /// Phis come first, and the one terminator last.
    pub insts: Vec<InstId>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Function {
    pub symbol: Symbol,
    pub convention: CallingConvention,
    pub attributes: AttributesId,
    pub result: TypeId,
    pub arguments: Vec<Argument>,
    /// The entry comes first. A declaration has none.
    pub blocks: Vec<Block>,
    /// In any order: the blocks give the order.
    pub insts: Vec<Inst>,
    pub garbage_collector: Name,
    pub prefix: Option<Value>,
    pub prologue: Option<Value>,
    pub personality: Option<Value>,
}

impl Function {
    pub fn is_declaration(&self) -> bool {
        self.blocks.is_empty()
    }

    pub fn add_block(&mut self, name: Name) -> BlockId {
        self.blocks.push(Block { name, insts: Vec::new() });
        BlockId(self.blocks.len() as u32 - 1)
    }

    /// Adds an instruction to the end of a block.
    pub fn push(&mut self, block: BlockId, inst: Inst) -> InstId {
        let id = InstId(self.insts.len() as u32);
        self.insts.push(inst);
        self[block].insts.push(id);
        id
    }

    pub fn block_ids(&self) -> impl DoubleEndedIterator<Item = BlockId> + use<> {
        (0..self.blocks.len() as u32).map(BlockId)
    }

    pub fn insts_of(&self, block: BlockId) -> impl DoubleEndedIterator<Item = (InstId, &Inst)> {
        self[block].insts.iter().map(|&id| (id, &self[id]))
    }

    /// Every instruction, block by block.
    pub fn body(&self) -> impl Iterator<Item = (InstId, &Inst)> {
        self.block_ids().flat_map(|block| self.insts_of(block))
    }

    pub fn successors(&self, block: BlockId) -> impl Iterator<Item = BlockId> {
        self[block].insts.last().into_iter().flat_map(|&last| self[last].op.successors())
    }

    /// The edges between the blocks.
    pub fn graph(&self) -> Graph {
        self.block_ids().map(|block| self.successors(block).map(|next| next.0)).collect()
    }
}

/// Lets an owner be indexed by the ids of its vectors.
macro_rules! tables {
    ($owner:ident { $($field:ident[$id:ident]: $item:ident),* $(,)? }) => {$(
        impl Index<$id> for $owner {
            type Output = $item;

            fn index(&self, id: $id) -> &$item {
                &self.$field[id.index()]
            }
        }

        impl IndexMut<$id> for $owner {
            fn index_mut(&mut self, id: $id) -> &mut $item {
                &mut self.$field[id.index()]
            }
        }
    )*};
}
pub(super) use tables;

tables!(Function { insts[InstId]: Inst, blocks[BlockId]: Block });
