//! What names, links and decorates functions, variables and results.

use kferry_ir::{Id, Operand};
use kferry_llvm::{Align, Inst, Linkage, MetadataId, Module, Name, Symbol, TypeId};
use kferry_spirv::spec::{Capability, Decoration, LinkageType};

use super::{Result, Translator, is_exported, refuse};

pub const DECORATIONS: &str = "spirv.Decorations";

impl Translator<'_> {
    pub(super) fn align(&mut self, variable: Id, stated: Align, ty: TypeId) {
        let alignment = stated.bytes().unwrap_or_else(|| self.alignment_of(ty));
        self.code.decorate(variable, Decoration::Alignment, &[alignment.min(1 << 31) as u32]);
    }

    /// SPIR-V's strings end at a zero, and are UTF-8.
    pub(super) fn name(&mut self, id: Id, name: Name) {
        if !name.is_empty() {
            self.code.name(id, as_string(&self.module[name]).as_bytes());
        }
    }

    pub(super) fn link(&mut self, id: Id, symbol: &Symbol, is_defined: bool) {
        let may_repeat = matches!(symbol.linkage, Linkage::LinkOnceOdr | Linkage::WeakOdr);
        let linkage = match () {
            () if !is_defined => LinkageType::Import,
            () if !is_exported(symbol) => return,
            () if may_repeat && self.options.allows("SPV_KHR_linkonce_odr") == Some(true) => {
                self.code.require_extension("SPV_KHR_linkonce_odr");
                LinkageType::LinkOnceODR
            }
            () => LinkageType::Export,
        };
        self.code.require(Capability::Linkage);
        self.code.link(id, as_string(&self.module[symbol.name]).as_bytes(), linkage);
    }

    /// A result from before `first_new` belongs to another instruction too, so a decoration cannot go there.
    pub(super) fn decorate_result(&mut self, result: Id, first_new: Id, inst: &Inst) -> Result<()> {
        let Some(list) = self.module.attachment(&self.module[inst.attachments], DECORATIONS) else { return Ok(()) };
        if result >= first_new {
            self.decorate_as_stated(result, Some(list));
        } else if result == 0 || self.code.target(result).is_some() {
            self.warn("the decorations of a store or of an unchanged address are left out".to_owned());
        } else {
            return refuse(format!("the decorations of this `{}`", inst.op.keyword()));
        }
        Ok(())
    }

    /// Each node of the list is a decoration's number and its literals.
    pub(super) fn decorate_as_stated(&mut self, id: Id, list: Option<MetadataId>) {
        for &node in list.iter().flat_map(|&list| self.module.operands(list)).flatten() {
            let words = literals(self.module, self.module.operands(node));
            let Some((&decoration, rest)) = words.split_first() else { continue };
            if self.code.decoration(id, Decoration(decoration)).is_none() {
                self.code.decorate(id, Decoration(decoration), rest);
                self.has_verbatim_parts = true;
            }
        }
    }
}

pub fn as_string(bytes: &[u8]) -> std::borrow::Cow<'_, str> {
    match str::from_utf8(bytes) {
        Ok(text) if !bytes.contains(&0) => text.into(),
        _ => String::from_utf8_lossy(bytes).replace('\0', "\u{FFFD}").into(),
    }
}

/// The numbers and strings among a node's operands, as words.
pub fn literals(module: &Module, operands: &[Option<MetadataId>]) -> Vec<u32> {
    let mut words = Vec::new();
    for &operand in operands.iter().flatten() {
        words.extend(module.metadata_number(operand).map(|number| number as u32));
        words.extend(module.metadata_string(operand).into_iter().flat_map(Operand::string).map(Operand::word));
    }
    words
}
