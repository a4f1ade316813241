//! Warnings for what a module uses and no rule covers, so that "valid" never claims too much.

use kferry_spirv::limits;

use crate::prelude::*;

const CHECKED: &str = include_str!("checked_extensions.txt");

pub fn unchecked(cx: &Context) -> Vec<Fault> {
    let extensions = cx.globals().take_while(|i| i.op() != Op::MemoryModel);
    let extensions = extensions.filter(|i| matches!(i.op(), Op::Extension | Op::ConditionalExtensionINTEL));
    let warning = |i: Inst| {
        let name = i.string();
        let message = format_args!("the rules of {name} are not checked, beyond its grammar");
        (!CHECKED.lines().any(|checked| checked == name)).then(|| i.fault("unchecked-extension", message))
    };
    extensions.filter_map(warning).take(limits::ERRORS).collect()
}
