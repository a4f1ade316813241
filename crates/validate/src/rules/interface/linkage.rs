//! What is imported has no definition, and what has no definition is imported.

use crate::prelude::*;

pub fn check(cx: &Context) {
    for function in cx.functions() {
        cx.report(function_linkage(cx.at(function.start as usize), !function.blocks.is_empty()));
    }
    for variable in cx.variables().filter(|variable| variable.function().is_none()) {
        cx.report(variable_linkage(variable));
    }
}

fn is_imported(i: Inst) -> bool {
    let linkage = i.decoration(Decoration::LinkageAttributes).and_then(|decor| decor.parameters.last());
    linkage == Some(&LinkageType::Import.0)
}

fn function_linkage(i: Inst, has_body: bool) -> Check {
    let is_imported = is_imported(i);
    ensure!(i, has_body || is_imported, "linkage-declaration", "{i} has no body, so it needs Import linkage");
    ensure!(i, !(has_body && is_imported), "linkage-definition", "{i} has a body, so it cannot have Import linkage");
    Ok(())
}

fn variable_linkage(i: Inst) -> Check {
    let has_initializer = i.word_count() > if i.op() == Op::Variable { 4 } else { 5 };
    let is_both = has_initializer && is_imported(i);
    ensure!(i, !is_both, "linkage-definition", "{i} has an initializer, so it cannot have Import linkage");
    Ok(())
}
