//! Compares the type of each import with that of its definition, and bridges pointers that differ.

use kferry_base::Diagnostic;
use kferry_ir::{Id, Inst, Module, Operand, Section, Type};
use kferry_spirv::spec::{Capability, Decoration, FunctionParameterAttribute as Attribute, Op};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::program::Program;
use crate::symbols::{Binding, Symbols};
use crate::{Options, PointerMismatch, limits, show};

/// Gives the bindings that need casts. Types must have been merged.
pub fn check_types(
    program: &Program,
    symbols: &Symbols,
    options: &Options,
    errors: &mut Vec<Diagnostic>,
) -> Vec<Binding> {
    let module = &program.module;
    let mut mismatched: Vec<Binding> = symbols.bindings.clone();
    mismatched.retain(|binding| {
        let [replaced, kept] = [binding.replaced, binding.kept].map(|id| program.stand_in(type_of(module, id)));
        replaced != kept
    });
    if mismatched.is_empty() {
        return mismatched;
    }
    let judge = Judge::new(program);
    for binding in mismatched.iter().filter(|binding| !judge.can_bridge(binding, options.pointer_mismatch)) {
        let [here, there] = [binding.replaced, binding.kept].map(|id| show::ty(module, type_of(module, id)));
        let [first, second] = [binding.replaced, binding.kept].map(|id| program.file_of(id));
        let message = format!("{} is `{here}` in {first}, but `{there}` in {second}", show::symbol(&binding.name));
        let mut error = Diagnostic::error("type-mismatch", message);
        if judge.can_bridge(binding, PointerMismatch::Always) {
            error =
                error.with_advice("Only pointees differ. `kferry link --allow-pointer-mismatch` casts the pointers.");
        } else if here == there {
            error = error.with_advice("The types differ in their decorations, or deeper than is shown.");
        }
        errors.push(error);
    }
    mismatched
}

/// Of a function, it is the function type.
fn type_of(module: &Module, id: Id) -> Id {
    match module.made_by(id) {
        (Op::Function, &[_, signature]) => signature,
        _ => module.type_of(id),
    }
}

struct Judge<'p> {
    program: &'p Program<'p>,
    /// Parameters that point to a copy, by their function and their place in its type. Their pointees are values.
    by_value: FxHashSet<(Id, usize)>,
    /// The functions that are used in other ways than by calls, where no cast can stand.
    addressed: FxHashSet<Id>,
}

impl<'p> Judge<'p> {
    fn new(program: &'p Program<'p>) -> Self {
        let module = &program.module;
        let is_by_value = |parameter: Inst| {
            let mut stated = module.decorations(module.result(parameter)).map(|found| module.stated_by(found.1));
            let copies = [Attribute::ByVal, Attribute::Sret];
            stated.any(|stated| copies.iter().any(|copy| stated == (Decoration::FuncParamAttr, &[copy.0])))
        };
        let mut by_value = FxHashSet::default();
        for function in &module.functions {
            let parameters = function.head.iter().filter(|&&inst| module.op(inst) == Op::FunctionParameter).zip(1..);
            let places = parameters.filter(|parameter| is_by_value(*parameter.0)).map(|parameter| parameter.1);
            by_value.extend(places.map(|place| (module.result(function.definition), place)));
        }
        let code = module.functions.iter().flat_map(|function| function.code());
        let users = module.section(Section::Globals).iter().copied().chain(code);
        let users = users.filter(|&inst| !matches!(module.op(inst), Op::FunctionCall | Op::ExtInst));
        let addressed = users.flat_map(|inst| module.ids(inst)).filter(|&id| module.made_by(id).0 == Op::Function);
        Self { program, by_value, addressed: addressed.collect() }
    }

    fn can_bridge(&self, &Binding { replaced, kept, .. }: &Binding, policy: PointerMismatch) -> bool {
        let module = &self.program.module;
        let [here, there] = [replaced, kept].map(|id| type_of(module, id));
        let fits = match (module.made_by(here), module.made_by(there)) {
            ((Op::TypeFunction, here), (Op::TypeFunction, there)) => {
                let fits = |(place, (&here, &there))| {
                    let is_copied = [replaced, kept].iter().any(|&function| self.by_value.contains(&(function, place)));
                    self.program.stand_in(here) == self.program.stand_in(there)
                        || (!is_copied && self.can_cast(here, there, policy))
                };
                here.len() == there.len()
                    && !self.addressed.contains(&replaced)
                    && here.iter().zip(there).enumerate().all(fits)
            }
            _ => self.can_cast(here, there, policy) && module.has_capability(Capability::Kernel),
        };
        fits && module.has_capability(Capability::Addresses)
    }

    fn can_cast(&self, here: Id, there: Id, policy: PointerMismatch) -> bool {
        let module = &self.program.module;
        let pointees = |&(here, there): &(Id, Id)| match (module.made_by(here), module.made_by(there)) {
            (
                (Op::TypePointer | Op::TypeUntypedPointerKHR, [class, here @ ..]),
                (Op::TypePointer | Op::TypeUntypedPointerKHR, [other_class, there @ ..]),
            ) if class == other_class => {
                Some((here.first().copied().unwrap_or(0), there.first().copied().unwrap_or(0)))
            }
            _ => None,
        };
        let is_unknown = |ty| ty == 0 || matches!(module.ty(ty), Type::Int { width: 8 } | Type::Other(Op::TypeOpaque));
        let mut levels = std::iter::successors(pointees(&(here, there)), pointees).take(limits::POINTER_DEPTH);
        match policy {
            PointerMismatch::Never => false,
            PointerMismatch::WithBytes => levels.any(|(here, there)| is_unknown(here) || is_unknown(there)),
            PointerMismatch::Always => levels.next().is_some(),
        }
    }
}

/// An imported variable of another type becomes a constant: the definition's address, cast.
pub fn cast_variables(program: &mut Program, mismatched: &[Binding]) {
    let module = &mut program.module;
    for &Binding { replaced, kept, .. } in mismatched {
        let Some(inst) = module.definition(replaced).filter(|&inst| module.op(inst) != Op::Function) else { continue };
        let operands = [Operand::Literal(Op::Bitcast.0.into()), Operand::Id(kept)];
        program.canonical[replaced as usize] =
            module.declare_distinct(Op::SpecConstantOp, module.result_type(inst), operands);
    }
}

/// Casts the arguments and the results of the calls that were written for another type of the callee.
pub fn cast_at_calls(module: &mut Module, mismatched: &[Binding]) {
    let signature = |binding: &Binding| match module.made_by(type_of(module, binding.kept)) {
        (Op::TypeFunction, types) => Some((binding.kept, types.to_vec())),
        _ => None,
    };
    let signatures: FxHashMap<Id, Vec<Id>> = mismatched.iter().filter_map(signature).collect();
    if signatures.is_empty() {
        return;
    }
    module.edit_functions(|module, function| {
        for block in &mut function.blocks {
            for inst in std::mem::take(&mut block.code) {
                let callee = module.operands(inst).first().filter(|_| module.op(inst) == Op::FunctionCall);
                match callee.and_then(|callee| signatures.get(callee)) {
                    Some(types) => cast_call(module, inst, types, &mut block.code),
                    None => block.code.push(inst),
                }
            }
        }
    });
}

/// `types` are those of the result and of the parameters.
fn cast_call(module: &mut Module, call: Inst, types: &[Id], code: &mut Vec<Inst>) {
    for (place, &wanted) in types.iter().enumerate().take(module.operands(call).len()).skip(1) {
        let argument = module.operands(call)[place];
        if module.type_of(argument) != wanted {
            let (cast, value) = module.create_value(Op::Bitcast, wanted, [Operand::Id(argument)]);
            code.push(cast);
            module.set_operand(call, place, value);
        }
    }
    if module.result_type(call) != types[0] {
        let operands: Vec<Operand> = module.marked_operands(call).collect();
        let (new_call, value) = module.create_value(Op::FunctionCall, types[0], operands);
        code.push(new_call);
        module.set_op(call, Op::Bitcast);
        module.set_operands(call, [Operand::Id(value)]);
    }
    code.push(call);
}
