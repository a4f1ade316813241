//! The rules of metadata: which kind may stand where.

use crate::fault::{Result, require};
use crate::{Attachment, Function, Metadata, MetadataId, Module, Value};

fn is_node(module: &Module, id: MetadataId) -> bool {
    !matches!(module[id], Metadata::String(_) | Metadata::Value { .. } | Metadata::ArgumentList(_))
}

fn attachments(module: &Module, attachments: &[Attachment]) -> Result {
    let fits = |attachment: &Attachment| !attachment.kind.is_empty() && is_node(module, attachment.node);
    require(attachments.iter().all(fits), "an attachment lacks a kind, or is not a node")
}

pub fn check(module: &Module) -> Result {
    let is_shared = |id: MetadataId| match module[id] {
        Metadata::Value { value, .. } => value.is_constant(),
        Metadata::ArgumentList(_) => false,
        _ => true,
    };
    for metadata in &module.metadata {
        let mut fits = true;
        match *metadata {
            Metadata::Value { ty, value } => {
                fits = module.constant_type(value).map_or(!matches!(value, Value::Metadata(_)), |own| own == ty);
            }
            Metadata::ArgumentList(_) => metadata.for_each_reference(|id| fits &= module.metadata_value(id).is_some()),
            _ => metadata.for_each_reference(|id| fits &= is_shared(id)),
        }
        require(fits, "metadata holds a value that it may not")?;
    }
    for named in &module.named_metadata {
        let fits = !named.name.is_empty() && named.nodes.iter().all(|&id| is_node(module, id));
        require(fits, "named metadata lacks a name, or holds more than nodes")?;
    }
    module.attachment_lists().iter().try_for_each(|list| attachments(module, list))?;
    module.globals().try_for_each(|(_, symbol)| attachments(module, &symbol.attachments))
}

/// Checks metadata that an instruction has as an operand, which may hold the function's own values.
pub fn operand(module: &Module, function: &Function, id: MetadataId) -> Result {
    match module[id] {
        Metadata::Value { ty, value } => require(
            super::body::exists(function, value) && module.type_of(function, value) == ty,
            "metadata holds a value of another type or function",
        ),
        Metadata::ArgumentList(ref values) => values.iter().try_for_each(|&id| operand(module, function, id)),
        _ => Ok(()),
    }
}
