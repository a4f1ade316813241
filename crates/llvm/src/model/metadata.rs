//! Metadata. Nodes are not interned, and may refer to each other in cycles.

use super::{DebugNode, Module, Name, TypeId, Value};

ids! {
    MetadataId,
    /// The interned attachments of an instruction. The default is none.
    AttachmentsId,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Metadata {
    String(Name),
    /// A constant. It may also be an argument or an instruction where a call or a debug record holds it, directly or
    /// in an argument list.
    Value {
        ty: TypeId,
        value: Value,
    },
    /// `!{...}`, in which `None` is `null`.
    Node {
        distinct: bool,
        operands: Box<[Option<MetadataId>]>,
    },
    /// `!DILocation(...)`
    Location(Location),
    /// `!DIExpression(...)`
    Expression(Box<[u64]>),
    /// `!DIArgList(...)`, of values.
    ArgumentList(Box<[MetadataId]>),
    /// Any other `!DI...` node.
    Debug(DebugNode),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Location {
    pub line: u32,
    pub column: u32,
    pub scope: MetadataId,
    pub inlined_at: Option<MetadataId>,
    pub distinct: bool,
    pub implicit: bool,
    pub atom_group: u64,
    pub atom_rank: u8,
}

/// `!kind !node`
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Attachment {
    pub kind: Name,
    pub node: MetadataId,
}

#[derive(Clone, Debug, PartialEq)]
pub struct NamedMetadata {
    pub name: Name,
    pub nodes: Vec<MetadataId>,
}

impl Metadata {
    pub fn for_each_reference(&self, mut visit: impl FnMut(MetadataId)) {
        match self {
            Self::String(_) | Self::Value { .. } | Self::Expression(_) => {}
            Self::Node { operands, .. } => operands.iter().flatten().copied().for_each(visit),
            Self::Location(location) => {
                [Some(location.scope), location.inlined_at].into_iter().flatten().for_each(visit)
            }
            Self::ArgumentList(values) => values.iter().copied().for_each(visit),
            Self::Debug(node) => node.fields.iter().filter_map(|field| field.1.reference()).for_each(&mut visit),
        }
    }
}

#[doc(hidden)]
impl Module {
    pub fn add_metadata(&mut self, metadata: Metadata) -> MetadataId {
        self.metadata.push(metadata);
        MetadataId(self.metadata.len() as u32 - 1)
    }

    pub fn add_metadata_string(&mut self, text: impl AsRef<[u8]>) -> MetadataId {
        let name = self.names.intern(text);
        self.add_metadata(Metadata::String(name))
    }

    /// Wraps a constant or the address of a global.
    pub fn add_metadata_constant(&mut self, value: Value) -> MetadataId {
        let ty = self.constant_type(value).expect("a constant or a global");
        self.add_metadata(Metadata::Value { ty, value })
    }

    pub fn add_metadata_node(&mut self, operands: impl IntoIterator<Item = MetadataId>) -> MetadataId {
        self.add_metadata(Metadata::Node { distinct: false, operands: operands.into_iter().map(Some).collect() })
    }

    pub fn attachments(&mut self, list: &[Attachment]) -> AttachmentsId {
        AttachmentsId(self.attachments.find(list).unwrap_or_else(|| self.attachments.intern(list.into())))
    }

    /// Indexed by [`AttachmentsId`].
    pub(crate) fn attachment_lists(&self) -> &[Box<[Attachment]>] {
        &self.attachments.items
    }

    /// The nodes of `!name`; none if the module lacks it.
    pub fn named_nodes(&self, name: &str) -> &[MetadataId] {
        let name = self.names.find(name);
        self.named_metadata.iter().find(|named| Some(named.name) == name).map_or(&[], |named| &named.nodes)
    }

    pub fn attachment(&self, attachments: &[Attachment], kind: &str) -> Option<MetadataId> {
        attachments.iter().find(|attachment| self[attachment.kind] == *kind.as_bytes()).map(|found| found.node)
    }

    /// The operands of a `!{...}`; none for other metadata.
    pub fn operands(&self, node: MetadataId) -> &[Option<MetadataId>] {
        if let Metadata::Node { operands, .. } = &self[node] { operands } else { &[] }
    }

    pub fn operand(&self, node: MetadataId, index: usize) -> Option<MetadataId> {
        *self.operands(node).get(index)?
    }

    pub fn metadata_string(&self, id: MetadataId) -> Option<&[u8]> {
        if let Metadata::String(name) = self[id] { Some(&self[name]) } else { None }
    }

    pub fn metadata_value(&self, id: MetadataId) -> Option<Value> {
        if let Metadata::Value { value, .. } = self[id] { Some(value) } else { None }
    }

    pub fn metadata_number(&self, id: MetadataId) -> Option<u64> {
        self.as_unsigned(self.metadata_value(id)?)
    }

    /// Before LLVM 3.6 a location was the node `!{i32 line, i32 column, scope, inlined at}`. This rewrites such a
    /// node, and those that it is inlined at.
    pub(crate) fn upgrade_location(&mut self, id: MetadataId) {
        let mut next = Some(id);
        while let Some(id) = next
            && let [Some(line), Some(column), Some(scope), inlined_at] = *self.operands(id)
            && let (Some(line), Some(column)) = (self.metadata_number(line), self.metadata_number(column))
        {
            let (line, column) = (line as u32, column as u32);
            self[id] = Metadata::Location(Location { line, column, scope, inlined_at, ..Location::default() });
            next = inlined_at;
        }
    }

    pub fn location(&self, id: MetadataId) -> Option<&Location> {
        if let Metadata::Location(location) = &self[id] { Some(location) } else { None }
    }
}
