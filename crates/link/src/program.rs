//! All inputs as one module, and which id stands for which.

use kferry_base::Diagnostic;
use kferry_ir::{Id, Inst, Module, Section};
use kferry_spirv::spec::{Capability, Decoration, Op};
use kferry_spirv::{IdMap, Version, limits};

use crate::{Input, Options, show};

pub struct Program<'a> {
    pub inputs: &'a [Input<'a>],
    pub module: Module,
    /// The id that stands for each. An id that was made after the gathering stands for itself.
    pub canonical: Vec<Id>,
    /// For each input, where its ids and its instructions end.
    ends: Vec<(Id, usize)>,
}

impl<'a> Program<'a> {
    pub fn gather(inputs: &'a [Input<'a>], version: Version) -> Result<Self, Vec<Diagnostic>> {
        let (mut module, mut ends, mut count) = (Module::new(version), Vec::new(), 0);
        for input in inputs {
            add_input(&mut module, input).map_err(|mut error| {
                error.message = format!("{}: {}", input.name, error.message);
                vec![error]
            })?;
            count += input.module.instructions().len();
            ends.push((module.bound(), count));
        }
        end_lines_with_their_inputs(&mut module, &ends);
        Ok(Self { inputs, canonical: (0..module.bound()).collect(), module, ends })
    }

    pub fn stand_in(&self, id: Id) -> Id {
        self.canonical.get(id as usize).copied().unwrap_or(id)
    }

    /// The name of the input that an id came from.
    pub fn file_of(&self, id: Id) -> &'a str {
        self.inputs[self.ends.partition_point(|end| end.0 <= id).min(self.inputs.len() - 1)].name
    }

    /// The place among the inputs of the one that an instruction came from.
    pub fn input_of(&self, inst: Inst) -> usize {
        self.ends.partition_point(|end| end.1 <= inst.index())
    }

    /// Makes every use one of the stand-in, and drops what has been replaced.
    pub fn drop_replaced(&mut self) -> Result<(), Diagnostic> {
        let (module, canonical) = (&mut self.module, &self.canonical);
        module.replace_uses(|id| canonical.get(id as usize).copied().unwrap_or(id));
        for (_, id) in canonical.iter().zip(0..).filter(|&(&stand_in, id)| stand_in != id) {
            module.definition(id).into_iter().for_each(|inst| module.remove(inst));
        }
        drop_late_forward_pointers(module);
        module.sweep();
        copy_equal_types_plainly(module);
        if early_use(module).is_some() {
            module.order_globals();
        }
        early_use(module).map_or(Ok(()), |variable| {
            let (name, file) = (show::variable(&self.module, variable), self.file_of(variable));
            let message = format!("the initializer of {name} in {file} depends on the variable's own address");
            Err(Diagnostic::error("initializer-cycle", message).with_advice("SPIR-V cannot express that."))
        })
    }

    /// Puts the functions in a valid order, and numbers the ids without gaps.
    pub fn finish(self, options: &Options) -> Module {
        let mut module = self.module;
        module.functions.sort_by_key(|function| !function.blocks.is_empty());
        let is_linkage = |&inst: &Inst| module.stated_by(inst).0 == Decoration::LinkageAttributes;
        let needs_linkage = options.create_library
            || module.section(Section::EntryPoints).is_empty()
            || module.section(Section::Annotations).iter().any(is_linkage);
        if !needs_linkage {
            let mut capabilities = module.section(Section::Capabilities).to_vec();
            capabilities.retain(|&inst| module.operands(inst) != [Capability::Linkage.0]);
            *module.section_mut(Section::Capabilities) = capabilities;
        }
        module.compact_ids();
        module
    }
}

fn add_input(module: &mut Module, input: &Input) -> Result<(), Diagnostic> {
    let advice = "The ids in what is unknown cannot be told from its numbers, so it cannot be linked.";
    input.module.require_known().map_err(|error| error.with_advice(advice))?;
    let (first, mut new_ids, mut old_ids) = (module.bound(), IdMap::new(input.module.words().len()), Vec::new());
    module.append(&input.module, |old| {
        let new = new_ids.slot(old);
        if *new == 0 {
            *new = first + old_ids.len() as Id;
            old_ids.push(old);
        }
        *new
    })?;
    module.set_bound(first + old_ids.len() as Id);
    if module.bound() > limits::ID_BOUND {
        return Err(Diagnostic::error("too-large", format!("the inputs have more than {} ids", limits::ID_BOUND)));
    }
    match old_ids.iter().zip(first..).find(|&(_, new)| module.definition(new).is_none()) {
        Some((old, _)) => Err(Diagnostic::error("undefined-id", format!("%{old} is used, but never defined"))),
        None => Ok(()),
    }
}

/// An `OpLine` at the end of an input's declarations is for its first function, and none is for the next input.
fn end_lines_with_their_inputs(module: &mut Module, ends: &[(Id, usize)]) {
    let input_of = |inst: Inst| ends.partition_point(|end| end.1 <= inst.index());
    let all = std::mem::take(module.section_mut(Section::Globals));
    let mut globals = Vec::with_capacity(all.len());
    for own in all.chunk_by(|&one, &next| input_of(one) == input_of(next)) {
        let is_line = |inst: &&Inst| matches!(module.op(**inst), Op::Line | Op::NoLine);
        let (declarations, lines) = own.split_at(own.len() - own.iter().rev().take_while(is_line).count());
        globals.extend(declarations);
        if declarations.iter().rfind(is_line).is_some_and(|&last| module.op(last) == Op::Line) {
            globals.push(module.create(Op::NoLine, 0, 0, []));
        }
        let first = module.functions.partition_point(|function| function.definition.index() < own[0].index());
        if let Some(function) = module.functions.get_mut(first).filter(|f| input_of(f.definition) == input_of(own[0])) {
            function.lead.extend(lines);
        }
    }
    *module.section_mut(Section::Globals) = globals;
}

/// A pointer type is announced once, and only before its declaration.
fn drop_late_forward_pointers(module: &mut Module) {
    let mut is_known = vec![false; module.bound() as usize];
    for inst in module.section(Section::Globals).to_vec() {
        let announces = module.op(inst) == Op::TypeForwardPointer;
        let id = if announces { module.operands(inst)[0] } else { module.result(inst) };
        if std::mem::replace(&mut is_known[id as usize], true) && announces {
            module.remove(inst);
        }
    }
}

/// `OpCopyLogical` needs two different types, and merging may have made them one.
fn copy_equal_types_plainly(module: &mut Module) {
    let is_plain = |&inst: &Inst| {
        module.op(inst) == Op::CopyLogical && module.type_of(module.operands(inst)[0]) == module.result_type(inst)
    };
    let copies: Vec<Inst> = module.functions.iter().flat_map(|function| function.code()).filter(is_plain).collect();
    copies.into_iter().for_each(|inst| module.set_op(inst, Op::CopyObject));
}

/// A variable that a declaration uses before it is declared, as an initializer does that points into a later input.
fn early_use(module: &Module) -> Option<Id> {
    let mut is_declared = vec![false; module.bound() as usize];
    module.section(Section::Globals).iter().find_map(|&inst| {
        let is_early = |&id: &Id| {
            let op = module.made_by(id).0;
            let is_value = matches!(op, Op::Variable | Op::UntypedVariableKHR | Op::SpecConstantOp);
            (is_value || op == Op::ConstantComposite || op == Op::SpecConstantComposite) && !is_declared[id as usize]
        };
        let early = module.ids(inst).find(is_early).filter(|_| module.op(inst) != Op::ExtInstWithForwardRefsKHR);
        is_declared[module.result(inst) as usize] = true;
        early
    })
}
