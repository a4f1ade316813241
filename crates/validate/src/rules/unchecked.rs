//! Warnings for what a module uses and no rule covers, so that "valid" never claims too much.

use crate::prelude::*;

/// One belongs here if each instruction, built-in, mode and storage class that it adds has its rule.
const CHECKED: &str = include_str!("checked_extensions.txt");

const CHECKED_SETS: [InstructionSet; 3] =
    [InstructionSet::GlslStd450, InstructionSet::OpenClStd, InstructionSet::OpenClDebugInfo];

pub fn warn(cx: &Context) {
    for i in cx.globals().take_while(|i| i.op() != Op::MemoryModel) {
        let is_checked = match i.op() {
            Op::Extension | Op::ConditionalExtensionINTEL => {
                let name = i.string();
                CHECKED.lines().any(|checked| checked == name)
            }
            // A consumer may skip a non-semantic set, so a fault in one does no harm.
            Op::ExtInstImport => {
                cx.module.imported_set(i.id()).is_some_and(|set| set.is_non_semantic() || CHECKED_SETS.contains(&set))
            }
            _ => true,
        };
        if !is_checked {
            cx.warn(
                i.fault("unchecked-extension", format_args!("the rules of {} are not checked in full", i.string())),
            );
        }
    }
}
