//! Metadata. In LLVM 3.2's form a node holds its constants itself; in the later one each has a record.

use super::{Writer, Written, refuse};
use crate::bitcode::codes::{block, metadata as code};
use crate::{Attachment, DebugKind, DebugNode, Field, Metadata, MetadataId, Module, Name, TypeId};

pub struct Numbers {
    is_old: bool,
    /// In the order of the file: a string must come before its users.
    order: Vec<MetadataId>,
    numbers: Vec<u32>,
    kinds: Vec<Name>,
}

impl Numbers {
    pub fn of(module: &Module) -> Self {
        let is_new =
            |metadata: &Metadata| matches!(metadata, Metadata::Debug(_) | Metadata::Node { distinct: true, .. });
        let is_old = !module.metadata.iter().any(is_new);
        let rank = |id: MetadataId| match module[id] {
            Metadata::String(_) => Some(0),
            Metadata::Value { .. } => (!is_old).then_some(1),
            // An instruction's record holds its location.
            Metadata::Location(_) => None,
            _ => Some(2),
        };
        let mut order: Vec<_> =
            (0..module.metadata.len() as u32).map(MetadataId).filter(|&id| rank(id).is_some()).collect();
        order.sort_by_key(|&id| rank(id));
        let mut numbers = vec![0; module.metadata.len()];
        order.iter().zip(0..).for_each(|(id, number)| numbers[id.index()] = number);

        let of_code = module.attachment_lists().iter().flatten();
        let of_functions = module.functions.iter().flat_map(|function| &function.symbol.attachments);
        let mut kinds: Vec<_> = of_code.chain(of_functions).map(|attachment| attachment.kind).collect();
        kinds.sort_unstable();
        kinds.dedup();
        Self { is_old, order, numbers, kinds }
    }

    fn number(&self, id: MetadataId) -> u64 {
        self.numbers[id.index()].into()
    }

    /// One more than its number, or 0 for none.
    pub fn or_null(&self, id: Option<MetadataId>) -> u64 {
        id.map_or(0, |id| self.number(id) + 1)
    }

    pub fn attachment(&self, attachment: &Attachment) -> [u64; 2] {
        [self.kinds.partition_point(|&kind| kind < attachment.kind) as u64, self.number(attachment.node)]
    }
}

impl Writer<'_> {
    pub(super) fn metadata(&mut self) -> Written {
        let module = self.module;
        self.stream.enter(block::METADATA);
        for &id in &self.metadata.order {
            let (code, operands) = match &module[id] {
                &Metadata::String(text) => {
                    self.stream.text_record(code::STRING, &[], &module[text]);
                    continue;
                }
                &Metadata::Value { value, .. } if value.is_constant() => {
                    (code::VALUE, self.typed_constant(value).into())
                }
                Metadata::Node { distinct, operands } => self.node(*distinct, operands)?,
                Metadata::Debug(node) => (node.kind.code() as u32, self.debug_node(node)?),
                _ => return refuse("this kind of metadata"),
            };
            self.stream.record(code, &operands);
        }
        for named in &module.named_metadata {
            self.stream.text_record(code::NAME, &[], &module[named.name]);
            let nodes: Vec<_> = named.nodes.iter().map(|&node| self.metadata.number(node)).collect();
            self.stream.record(code::NAMED_NODE, &nodes);
        }
        for (&kind, number) in self.metadata.kinds.iter().zip(0..) {
            self.stream.text_record(code::KIND, &[number], &module[kind]);
        }
        self.stream.leave();
        Ok(())
    }

    fn node(&self, is_distinct: bool, operands: &[Option<MetadataId>]) -> Written<(u32, Vec<u64>)> {
        let mut record = Vec::new();
        for &operand in operands {
            match operand.map(|id| (id, &self.module[id])) {
                Some((_, Metadata::Location(_))) => return refuse("a location in a node"),
                Some((_, Metadata::Value { value, .. })) if !value.is_constant() => return refuse("local metadata"),
                _ if !self.metadata.is_old => record.push(self.metadata.or_null(operand)),
                None => record.extend([self.numbers.ty(TypeId::VOID), 0]),
                Some((_, &Metadata::Value { value, .. })) => record.extend(self.typed_constant(value)),
                Some((id, _)) => record.extend([self.numbers.ty(TypeId::METADATA), self.metadata.number(id)]),
            }
        }
        let code = if is_distinct { code::DISTINCT_NODE } else { code::NODE };
        Ok((if self.metadata.is_old { code::NODE_OLD } else { code }, record))
    }

    /// The nodes that source lines need, as LLVM 8 and later lay them out.
    fn debug_node(&self, node: &DebugNode) -> Written<Vec<u64>> {
        use Field::*;
        // The first operand has bits that tell the layout's version. Each field has its place.
        let (version, length, places): (u64, usize, &[(Field, usize)]) = match node.kind {
            DebugKind::File => (0, 5, &[(Filename, 1), (Directory, 2)]),
            DebugKind::CompileUnit => (0, 14, &[(Language, 1), (File, 2), (Producer, 3), (EmissionKind, 8)]),
            DebugKind::SubroutineType => (2, 4, &[(Types, 2)]),
            DebugKind::LexicalBlockFile => (0, 4, &[(Scope, 1), (File, 2), (Discriminator, 3)]),
            DebugKind::Subprogram => (
                6,
                18,
                &[(Scope, 1), (Name, 2), (File, 4), (Line, 5), (Type, 6), (ScopeLine, 7), (SpFlags, 9), (Unit, 12)],
            ),
            kind => return refuse(kind.keyword()),
        };
        let mut record = vec![0; length];
        record[0] = version | u64::from(node.distinct);
        for &(field, _) in &node.fields {
            let value = node.number(field).unwrap_or_else(|| self.metadata.or_null(node.reference(field)));
            match places.iter().find(|place| place.0 == field) {
                Some(&(_, place)) => record[place] = value,
                None if value == 0 => {}
                None => return refuse(&format!("the `{}` of a {}", field.keyword(), node.kind.keyword())),
            }
        }
        Ok(record)
    }
}
