//! Metadata, in the syntax of LLVM 3.6 and later, and in the older one with `metadata` before each operand.

use super::Parser;
use super::lexer::Kind;
use crate::fault::{Result, require};
use crate::text::Id;
use crate::{Attachment, Metadata, MetadataId, NamedMetadata};

impl Parser<'_> {
    pub(super) fn metadata_definition(&mut self) -> Result {
        let start = self.next;
        self.next += 1;
        self.expect("=")?;
        match self.id(start) {
            Id::Named(name) => {
                self.expect("!")?;
                let nodes = self.list("{}", Self::node)?;
                // Text may add to a name, as where two files are joined. Few modules have many names.
                self.budget.spend(self.module.named_metadata.len() as u64)?;
                match self.module.named_metadata.iter_mut().find(|named| named.name == name) {
                    Some(named) => named.nodes.extend(nodes),
                    None => self.module.named_metadata.push(NamedMetadata { name, nodes }),
                }
            }
            number => {
                let id = self.numbered_node(start);
                if self.nodes.insert(number, (id, None)).is_some_and(|entry| entry.1.is_none()) {
                    return Err(self.redefined(start));
                }
                self.eat("metadata");
                self.module[id] = self.node_body()?;
            }
        }
        Ok(())
    }

    fn numbered_node(&mut self, place: usize) -> MetadataId {
        let number = self.id(place);
        let placeholder = || (self.module.add_metadata(Metadata::Expression(Box::default())), Some(place));
        self.nodes.entry(number).or_insert_with(placeholder).0
    }

    pub(super) fn attachment(&mut self) -> Result<Attachment> {
        let kind = self.take(Kind::Metadata, "an attachment of metadata")?;
        Ok(Attachment { kind: self.name(kind), node: self.node()? })
    }

    /// A node's number, or a node in place.
    fn node(&mut self) -> Result<MetadataId> {
        if let [b'!', b'0'..=b'9', ..] = self.text(self.next) {
            self.next += 1;
            return Ok(self.numbered_node(self.next - 1));
        }
        let node = self.nested(Self::node_body)?;
        Ok(self.module.add_metadata(node))
    }

    fn node_body(&mut self) -> Result<Metadata> {
        let distinct = self.eat("distinct");
        match self.kind() {
            Kind::Metadata => self.specialized_node(distinct),
            _ if self.eat("!") => self.tuple(distinct),
            _ => Err(self.expected("a node of metadata")),
        }
    }

    pub(super) fn tuple(&mut self, distinct: bool) -> Result<Metadata> {
        let operand = |parser: &mut Self| (!parser.eat("null")).then(|| parser.metadata()).transpose();
        Ok(Metadata::Node { distinct, operands: self.list("{}", operand)?.into() })
    }

    /// A node, a string, or a value after its type.
    pub(super) fn metadata(&mut self) -> Result<MetadataId> {
        self.eat("metadata");
        let metadata = if self.token(self.next + 1).kind == Kind::String && self.eat("!") {
            Metadata::String(self.string()?)
        } else if matches!(self.kind(), Kind::Metadata | Kind::Mark(b'!')) || self.is("distinct") {
            return self.node();
        } else {
            require(!self.is("metadata"), "metadata cannot wrap metadata")?;
            self.nested(Self::typed).map(|(value, ty)| Metadata::Value { ty, value })?
        };
        Ok(self.module.add_metadata(metadata))
    }

    /// Before LLVM 3.6, a function's value was passed in a node of its own.
    pub(super) fn metadata_argument(&mut self) -> Result<MetadataId> {
        let id = self.metadata()?;
        let &[Some(only)] = self.module.operands(id) else { return Ok(id) };
        if self.module.metadata_value(only).is_some_and(|value| !value.is_constant()) {
            self.module[id] = self.module[only].clone();
        }
        Ok(id)
    }
}
