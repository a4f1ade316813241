//! Replaces each array or matrix among the inputs and outputs by a variable for each element or column, at the
//! location that it had. An outer array over vertices stays on each new variable.

use super::{Port, location_counts, ports, stage_of};
use crate::jobs::prelude::*;

pub fn run(module: &mut Module, warnings: &mut Warnings) -> Outcome {
    let model = stage_of(module)?;
    let (uses, extents, locations) = (Uses::new(module), Extents::new(module), location_counts(module));
    let counts = ByType::new(module, |counts, ty| if is_split(module, ty) { counts.total(module, ty) } else { 1 });
    let (mut names, mut insertions, mut all_parts) = (Names::new(module), Insertions::default(), FxHashMap::default());
    for port in [StorageClass::Input, StorageClass::Output].map(|class| ports(module, model, class)).concat() {
        let id = port.variable.id;
        let location = module.decoration_value(id, Decoration::Location);
        let is_block = module.has_decoration(module.without_arrays(port.ty), Decoration::Block);
        let Some(location) = location.filter(|_| is_split(module, port.ty) && !is_block) else { continue };
        extents.check(port.variable.ty)?;
        let is_plain = !port.variable.has_initializer(module) && !port.is_captured(module);
        let mut splitter = Splitter { port, counts: &counts, parts: Vec::new() };
        let Some(accesses) = splitter.find_accesses(module, &uses).filter(|_| is_plain) else {
            let cause = "it has a variable index or an initializer, is passed on, or is captured";
            warnings.push(Diagnostic::warning("interface-use", format!("{} is not split: {cause}", names.show(id))));
            continue;
        };
        splitter.declare(module, &mut names, port.ty, String::new());
        for (&part, index) in splitter.parts.iter().zip(0..) {
            let ty = module.target(part).map_or(0, |target| target.1);
            let each = locations.of(if port.per_vertex.is_some() { module.part_type(ty, 0).unwrap_or(0) } else { ty });
            module.decorate(part, Decoration::Location, &[location.saturating_add((each * index) as u32)]);
        }
        accesses.iter().for_each(|access| splitter.rewrite(insertions.before(module, access.user), access));
        // Rewriting needed their types.
        for pointer in accesses
            .iter()
            .filter(|access| access.is_dropped)
            .map(|access| module.result(access.user))
            .chain([id])
            .collect::<Vec<_>>()
        {
            remove_mentioned(module, pointer, uses.of(pointer));
        }
        all_parts.insert(id, splitter.parts);
    }
    insertions.apply(module);
    list_parts(module, &all_parts);
    module.order_globals();
    Ok(())
}

fn is_split(module: &Module, ty: Id) -> bool {
    matches!(module.made_by(ty).0, Op::TypeArray | Op::TypeMatrix) && module.part_count(ty).is_some()
}

/// Some of the new variables.
#[derive(Clone, Copy)]
struct Span {
    ty: Id,
    first: u64,
    vertex: Option<Id>,
}

struct Access {
    user: Inst,
    span: Span,
    /// A chain's indexes into the one variable of its span.
    rest: Vec<Id>,
    /// A chain that stops short of one variable.
    is_dropped: bool,
}

struct Splitter<'a> {
    port: Port,
    /// How many variables a type becomes.
    counts: &'a ByType<u64>,
    parts: Vec<Id>,
}

impl Splitter<'_> {
    /// The array over vertices, if the span is of all its elements.
    fn all_vertices(&self, span: Span) -> Option<Id> {
        self.port.per_vertex.filter(|_| span.vertex.is_none())
    }

    fn element(&self, module: &Module, span: Span, index: u32) -> Span {
        let ty = module.part_type(span.ty, index).unwrap_or(0);
        Span { ty, first: span.first + self.counts.of(ty) * u64::from(index), ..span }
    }

    fn find_accesses(&self, module: &Module, uses: &Uses) -> Option<Vec<Access>> {
        let whole = Span { ty: self.port.ty, first: 0, vertex: None };
        let (mut found, mut pending) = (Vec::new(), vec![(self.port.variable.id, whole)]);
        while let Some((pointer, span)) = pending.pop() {
            for &user in uses.of(pointer).iter().filter(|&&user| !is_mention(module, user)) {
                let mut access = Access { user, span, rest: Vec::new(), is_dropped: false };
                match (module.op(user), module.operands(user)) {
                    (op, [_, indexes @ ..]) if is_chain(op) => {
                        indexes.iter().try_for_each(|&index| self.step(module, &mut access, index))?;
                        access.is_dropped = is_split(module, access.span.ty);
                        pending.extend(access.is_dropped.then_some((module.result(user), access.span)));
                    }
                    (Op::Load | Op::Store, &[accessed, ..]) if accessed == pointer => {
                        self.all_vertices(span).map_or(Some(0), |array| module.part_count(array))?;
                    }
                    _ => return None,
                }
                found.push(access);
            }
        }
        Some(found)
    }

    fn step(&self, module: &Module, access: &mut Access, index: Id) -> Option<()> {
        if self.all_vertices(access.span).is_some() {
            access.span.vertex = Some(index);
        } else if is_split(module, access.span.ty) {
            let index =
                constant_index(module, index).filter(|&index| Some(index) < module.part_count(access.span.ty))?;
            access.span = self.element(module, access.span, index);
        } else {
            access.rest.push(index);
        }
        Some(())
    }

    fn declare(&mut self, module: &mut Module, names: &mut Names, ty: Id, suffix: String) {
        if is_split(module, ty) {
            for index in 0..module.part_count(ty).unwrap_or(0) {
                self.declare(module, names, module.part_type(ty, index).unwrap_or(0), format!("{suffix}[{index}]"));
            }
            return;
        }
        let (whole, ty) = (self.port.variable, arrays_of(module, self.port.per_vertex.as_slice(), ty));
        let part = Variable::declare(module, whole.class, ty).id;
        module.copy_decorations(whole.id, part, |decoration| decoration != Decoration::Location);
        names.derive(module, whole.id, part, suffix.as_bytes());
        self.parts.push(part);
    }

    fn rewrite(&self, mut code: Code, access: &Access) {
        let Access { user, span, .. } = *access;
        match code.op(user) {
            Op::Load => {
                let value = self.load(&mut code, user, span);
                code.finish(user, value);
            }
            Op::Store => {
                let value = code.operands(user)[1];
                self.store(&mut code, user, span, value);
                code.remove(user);
            }
            _ if access.is_dropped => {}
            _ => {
                let operands = [&[self.parts[span.first as usize]], span.vertex.as_slice(), &access.rest].concat();
                code.set_operands(user, Operand::ids(&operands));
            }
        }
    }

    /// The type of the value that a span holds, and the spans of its parts, unless it is one variable.
    fn divide(&self, module: &mut Module, span: Span) -> Option<(Id, Vec<Span>)> {
        let ty = self.all_vertices(span).or(Some(span.ty).filter(|&ty| is_split(module, ty)))?;
        let count = module.part_count(ty)?;
        let part = |index| match self.all_vertices(span) {
            Some(_) => Span { vertex: Some(module.u32(index)), ..span },
            None => self.element(module, span, index),
        };
        Some((ty, (0..count).map(part).collect()))
    }

    /// A copy of a load or a store, for the one variable of a span.
    fn access(&self, code: &mut Code, model: Inst, span: Span) -> Inst {
        let mut pointer = self.parts[span.first as usize];
        if let Some(vertex) = span.vertex {
            let ty = code.pointer(self.port.variable.class, span.ty);
            pointer = code.value(Op::AccessChain, ty, &[pointer, vertex]);
        }
        let copy = code.copy(model);
        code.set_operand(copy, 0, pointer);
        copy
    }

    fn load(&self, code: &mut Code, model: Inst, span: Span) -> Id {
        let Some((ty, parts)) = self.divide(code, span) else {
            let load = self.access(code, model, span);
            code.set_result_type(load, span.ty);
            return code.result(load);
        };
        let values: Vec<Id> = parts.into_iter().map(|part| self.load(code, model, part)).collect();
        code.value(Op::CompositeConstruct, ty, &values)
    }

    fn store(&self, code: &mut Code, model: Inst, span: Span, value: Id) {
        let Some((_, parts)) = self.divide(code, span) else {
            let store = self.access(code, model, span);
            return code.set_operand(store, 1, value);
        };
        for (part, index) in parts.into_iter().zip(0..) {
            let element = code.extract(value, index);
            self.store(code, model, part, element);
        }
    }
}
