//! The rules for functions and kernels.

use kferry_builtins::{Space, Standard};
use kferry_lex::preprocess::Place;

use crate::front::{Checked, Front};
use crate::scope::Entity;
use crate::tree::{Expr, Func, Function};
use crate::types::{POINTER_SIZED, Parameter, Type, TypeKind};

impl Front<'_> {
    /// Joins it with any earlier declaration.
    pub fn declare_function(&mut self, mut new: Function, is_definition: bool) -> Checked<Func> {
        let (name, place) = (new.name, new.place);
        if !matches!(self.names.get_innermost(name), Some(Entity::Functions)) {
            self.declare(name, Entity::Functions, place)?;
        }
        let function = match self.earlier_declaration(&new, is_definition)? {
            Some(earlier) => {
                let old = &mut self.unit[earlier];
                new.attributes.inherit(&old.attributes);
                old.attributes = new.attributes;
                old.is_kernel |= new.is_kernel;
                old.is_only_inline &= new.is_only_inline;
                if is_definition {
                    (old.ty, old.place) = (new.ty, place);
                }
                earlier
            }
            None => {
                self.unit.functions.push(new);
                let function = Func(self.unit.functions.len() as u32 - 1);
                self.add_to_family(function);
                function
            }
        };
        self.check_function(function, place);
        Ok(function)
    }

    fn earlier_declaration(&mut self, new: &Function, is_definition: bool) -> Checked<Option<Func>> {
        let types = &self.unit.types;
        let Some(signature) = types.signature(new.ty) else { return Ok(None) };
        let takes_the_same = |other: Func| {
            let (ours, theirs) = (&signature.parameters, &self.unit.signature(other).parameters);
            ours.len() == theirs.len()
                && ours.iter().zip(theirs).all(|(ours, theirs)| types.are_compatible(ours.ty, theirs.ty))
        };
        let is_plain = |other: Func| !new.attributes.is_overloadable && !self.unit[other].attributes.is_overloadable;
        let Some(earlier) = self.own_functions(new.name).find(|&other| takes_the_same(other) || is_plain(other)) else {
            return Ok(None);
        };
        let old = &self.unit[earlier];
        let problem = if !takes_the_same(earlier)
            || !types.are_compatible(signature.result, self.unit.signature(earlier).result)
        {
            "was declared with other types"
        } else if old.body.is_some() && is_definition {
            "is defined twice"
        } else if new.is_static && !old.is_static {
            "was declared without `static`"
        } else {
            return Ok(Some(earlier));
        };
        self.fail_against(new.place, old.place, "redefinition", format!("`{}` {problem}", self.unit.text(new.name)))
    }

    fn check_function(&mut self, function: Func, place: Place) {
        let Function { name, is_kernel, is_static, attributes, .. } = self.unit[function];
        if self.unit.text(name) == "main" {
            self.complain(place, "not-opencl", "no function can be called `main`");
        }
        if !is_kernel {
            if attributes.are_for_a_kernel() {
                self.complain(place, "attribute", "this function has attributes that are only for kernels");
            }
            return;
        }
        if !self.unit.signature(function).result.is(Type::VOID) {
            self.complain(place, "kernel", "a kernel must return `void`");
        } else if is_static || attributes.is_overloadable {
            self.complain(place, "kernel", "a kernel cannot be `static` or `overloadable`");
        }
        for Parameter { ty, place, .. } in self.unit.signature(function).parameters.clone() {
            if let Some(reason) = self.kernel_parameter_fault(ty) {
                self.complain(
                    place,
                    "kernel-argument",
                    format!("a kernel cannot take this `{}`: {reason}", self.show(ty)),
                );
            }
        }
    }

    fn kernel_parameter_fault(&self, ty: Type) -> Option<&'static str> {
        let (types, shares_pointers) = (&self.unit.types, self.target.standard >= Standard::Cl2_0);
        match types.kind(ty) {
            TypeKind::Pointer(pointee) if matches!(pointee.space, Some(Space::Private | Space::Generic)) => {
                Some("a pointer must be `global`, `constant` or `local`")
            }
            TypeKind::Pointer(pointee) if types.is_pointer(pointee) => match shares_pointers {
                true => self.kernel_parameter_fault(pointee),
                false => Some("a pointer to a pointer needs OpenCL C 2.0"),
            },
            TypeKind::Number(..) if ty.is(Type::BOOL) || ty.has(POINTER_SIZED) => {
                Some("the host cannot know the size of its type")
            }
            TypeKind::Event | TypeKind::ReserveId | TypeKind::Atomic(_) => Some("the host has no such type"),
            _ if !shares_pointers && types.record(ty).is_some_and(|record| record.has_pointer) => {
                Some("a field that is a pointer needs OpenCL C 2.0")
            }
            _ => None,
        }
    }

    pub fn returned(&mut self, function: Func, value: Option<Expr>, place: Place) -> Checked<Option<Expr>> {
        let result = self.unit.signature(function).result;
        match value {
            None if result.is(Type::VOID) => Ok(None),
            None => self.fail(place, "return", format!("this function must return a `{}`", self.show(result))),
            Some(value) if result.is(Type::VOID) && !self.ty(value).is(Type::VOID) => {
                self.fail(place, "return", "this function returns no value")
            }
            Some(value) => self.assigned(value, result, "return").map(Some),
        }
    }

    /// Refuses recursion, and calls of `static` functions that have no body.
    pub fn check_calls(&mut self) {
        let count = self.unit.functions.len();
        let (mut is_seen, mut is_open) = (vec![false; count], vec![false; count]);
        let mut path: Vec<(Func, usize)> = Vec::new();
        for root in (0..count as u32).map(Func) {
            path.extend((!std::mem::replace(&mut is_seen[root.0 as usize], true)).then_some((root, 0)));
            while let Some((caller, next)) = path.pop() {
                let call = self.unit[caller].calls.get(next).copied();
                is_open[caller.0 as usize] = call.is_some();
                let Some((callee, place)) = call else { continue };
                path.push((caller, next + 1));
                if is_open[callee.0 as usize] && !self.has_given_up {
                    let cycle = path.iter().map(|step| step.0).skip_while(|&function| function != callee).take(8);
                    let names: Vec<_> =
                        cycle.map(|function| format!("`{}`", self.unit.text(self.unit[function].name))).collect();
                    self.complain(
                        place,
                        "recursion",
                        format!(
                            "OpenCL C has no recursion, and this call closes a circle through {}",
                            names.join(", ")
                        ),
                    );
                } else if self.unit[callee].is_static && self.unit[callee].body.is_none() && !self.has_errors() {
                    self.complain(
                        place,
                        "undefined",
                        format!("the `static` function `{}` has no body", self.unit.text(self.unit[callee].name)),
                    );
                } else if !std::mem::replace(&mut is_seen[callee.0 as usize], true) {
                    path.push((callee, 0));
                }
            }
        }
    }
}
