//! Which types and variables may be declared, and in which address spaces.

use kferry_builtins::{Feature, Scalar, Space, Standard};
use kferry_lex::preprocess::{Place, Symbol};

use crate::front::{Checked, Front};
use crate::limits;
use crate::scope::Entity;
use crate::tree::{Expr, Initial, Node, Var};
use crate::types::{Type, TypeKind};
use crate::words::Word;

/// The depth of the scope of a function's parameters and outermost variables.
const FUNCTION_SCOPE: u32 = 2;

impl Front<'_> {
    pub fn incomplete<T>(&mut self, ty: Type, place: Place) -> Checked<T> {
        self.fail(place, "incomplete-type", format!("`{}` has no known size", self.show(ty)))
    }

    /// Without the extension's pragma, a `half` can only be pointed to.
    pub fn check_half(&mut self, ty: Type, place: Place) -> Checked<()> {
        let is_allowed = if ty.is_vector() { self.target.has(Feature::Fp16) } else { self.pragmas.has_half };
        if is_allowed || ty.as_number().is_none_or(|number| number.0 != Scalar::Half) {
            return Ok(());
        }
        let advice = "Add `#pragma OPENCL EXTENSION cl_khr_fp16 : enable`, or use vload_half and vstore_half.";
        self.fail_with_advice(place, "needs-feature", "a value of type `half` needs cl_khr_fp16", advice)
    }

    pub fn check_object_size(&mut self, size: Option<u64>, place: Place) -> Checked<()> {
        let limit = limits::OBJECT_BYTES.min(1 << (self.target.address_bits - 1));
        match size {
            Some(size) if size < limit => Ok(()),
            _ => self.fail(place, "too-large", format!("an object must be smaller than {} GiB", limit >> 30)),
        }
    }

    /// These stand alone: nothing points to them or is made of them.
    fn is_handle(&self, ty: Type) -> bool {
        matches!(self.unit.types.kind(ty), TypeKind::Image(..) | TypeKind::Pipe(..) | TypeKind::Sampler)
    }

    pub fn pointer_type(&mut self, pointee: Type, place: Place) -> Checked<Type> {
        let types = &self.unit.types;
        let is_int = types.sampler_is_int && types.kind(pointee) == TypeKind::Sampler;
        if (self.is_handle(pointee) && !is_int) || types.signature(pointee).is_some() {
            return self.fail(
                place,
                "not-opencl",
                format!("OpenCL C has no pointer to a `{}`", self.show(pointee.plain())),
            );
        }
        Ok(self.unit.types.pointer(pointee))
    }

    pub fn array_type(&mut self, element: Type, length: Option<u64>, place: Place) -> Checked<Type> {
        let Some(size) = self.unit.types.size(element) else { return self.incomplete(element, place) };
        if self.is_handle(element) {
            return self.fail(place, "not-opencl", format!("OpenCL C has no array of `{}`", self.show(element)));
        }
        self.check_object_size(size.checked_mul(length.unwrap_or(1)), place)?;
        Ok(self.unit.types.array(element, length))
    }

    pub fn parameter_type(&mut self, ty: Type, place: Place) -> Checked<Type> {
        let ty = match self.unit.types.element(ty) {
            Some((element, _)) => self.pointer_type(element.or_in_space(Space::Private), place)?,
            None if self.unit.types.signature(ty).is_some() => self.pointer_type(ty, place)?,
            None if ty.is(Type::VOID) => return self.incomplete(ty, place),
            None => ty,
        };
        if ty.space.is_some_and(|space| space != Space::Private) && !self.is_handle(ty) {
            let advice = "To pass memory of that space, make it a pointer.";
            return self.fail_with_advice(place, "address-space", "a parameter is always private", advice);
        }
        self.check_half(ty, place).map(|()| ty.in_space(Space::Private))
    }

    pub fn check_result_type(&mut self, ty: Type, place: Place) -> Checked<()> {
        if matches!(self.unit.types.kind(ty), TypeKind::Array(..) | TypeKind::Function(_) | TypeKind::Image(..)) {
            return self.fail(place, "function-type", format!("a function cannot return `{}`", self.show(ty)));
        } else if ty.space.is_some() {
            return self.fail(place, "address-space", "a function's result is in no address space");
        }
        self.check_half(ty, place)
    }

    pub fn declare_variable(
        &mut self,
        name: Symbol,
        ty: Type,
        storage: Option<Word>,
        is_initialized: bool,
        place: Place,
    ) -> Checked<Var> {
        let inner = self.unit.types.innermost(ty);
        self.check_half(inner, place)?;
        let is_extern = storage == Some(Word::Extern);
        let space = match self.body.is_some() && storage.is_none() {
            true => self.automatic_space(ty, is_initialized, place)?,
            false => self.static_space(ty, is_extern && !is_initialized, place)?,
        };
        let problem = match self.unit.types.kind(inner) {
            TypeKind::Void => Some("a variable cannot be `void`"),
            TypeKind::Image(..) | TypeKind::Pipe(..) => Some("an image or a pipe can only be a parameter"),
            TypeKind::Event | TypeKind::ReserveId if space != Space::Private => {
                Some("a variable of this type must be private")
            }
            TypeKind::Sampler if space != Space::Private && (space != Space::Constant || !is_initialized) => {
                Some("a sampler must be private, or a constant with an initializer")
            }
            _ if space == Space::Constant && !is_initialized && !is_extern => {
                Some("a `constant` variable needs an initializer")
            }
            _ if self.body.is_some() && is_extern && is_initialized => {
                Some("an `extern` variable in a function takes no initializer")
            }
            _ if self.body.is_some() && storage == Some(Word::Static) && self.target.standard < Standard::Cl2_0 => {
                Some("a `static` variable in a function needs OpenCL C 2.0")
            }
            _ => None,
        };
        if let Some(problem) = problem {
            return self.fail(place, "variable", problem);
        }
        if self.body.is_none() || is_extern {
            return self.linked_variable(name, ty.in_space(space), storage, is_initialized, place);
        }
        let variable = self.unit.add_variable(Some(name), ty.in_space(space), place);
        // A `case` can jump over the initializer.
        self.unit[variable].needs_memory =
            !is_initialized || self.body.as_ref().is_some_and(|body| body.is_in_switch());
        self.declare(name, Entity::Variable(variable), place).map(|()| variable)
    }

    fn automatic_space(&mut self, ty: Type, is_initialized: bool, place: Place) -> Checked<Space> {
        let in_kernel = self.body.as_ref().is_some_and(|body| self.unit[body.function].is_kernel);
        let problem = match ty.space.unwrap_or(Space::Private) {
            space @ (Space::Global | Space::Generic) => format!("a function's variable cannot be `{}`", space.name()),
            space @ (Space::Local | Space::Constant) if !in_kernel || self.names.depth() > FUNCTION_SCOPE => {
                format!("a `{}` variable can be declared only in the outermost block of a kernel", space.name())
            }
            Space::Local if is_initialized => "a `local` variable takes no initializer".to_owned(),
            space => return Ok(space),
        };
        self.fail(place, "address-space", problem)
    }

    fn static_space(&mut self, ty: Type, is_import: bool, place: Place) -> Checked<Space> {
        let has_globals = self.target.has(Feature::ProgramScopeGlobals);
        match ty.space {
            None if self.unit.types.kind(ty) == TypeKind::Sampler && ty.is_read_only() && !is_import => {
                Ok(Space::Constant)
            }
            Some(Space::Constant) => Ok(Space::Constant),
            None | Some(Space::Global) if has_globals => Ok(Space::Global),
            // Khronos's compiler takes `constant char *name = "..."`, and its tests have it.
            None if self.unit.types.pointee(ty).is_some_and(|pointee| pointee.space == Some(Space::Constant)) => {
                self.warn(
                    place,
                    "implicit-constant",
                    "the pointer itself is taken as `constant`: say so after its `*`",
                );
                Ok(Space::Constant)
            }
            _ if has_globals => {
                self.fail(place, "address-space", "a variable of the program must be `global` or `constant`")
            }
            _ => {
                let advice = "Declare it `constant`. OpenCL C 2.0 has `global` ones too.";
                self.fail_with_advice(place, "address-space", "a variable of the program must be `constant`", advice)
            }
        }
    }

    fn linked_variable(
        &mut self,
        name: Symbol,
        ty: Type,
        storage: Option<Word>,
        is_initialized: bool,
        place: Place,
    ) -> Checked<Var> {
        let defines = is_initialized || storage != Some(Word::Extern);
        let variable = *self.linked.entry(name).or_insert_with(|| {
            let variable = self.unit.add_variable(Some(name), ty, place);
            self.unit[variable].is_external = storage != Some(Word::Static);
            self.unit[variable].is_defined = defines;
            variable
        });
        let earlier = &self.unit[variable];
        if !self.unit.types.are_compatible(earlier.ty, ty) || earlier.ty.space != ty.space {
            let message = format!("`{}` was declared with another type", self.unit.text(name));
            return self.fail_against(place, earlier.place, "redefinition", message);
        } else if is_initialized && !matches!(earlier.initial, Initial::None) {
            return self.fail_against(
                place,
                earlier.place,
                "redefinition",
                format!("`{}` is defined twice", self.unit.text(name)),
            );
        }
        if self.unit.types.size(earlier.ty).is_none()
            || self.unit.types.alignment(ty) > self.unit.types.alignment(earlier.ty)
        {
            self.unit[variable].ty = ty;
        }
        self.unit[variable].is_defined |= defines;
        match self.names.get_innermost(name) {
            Some(Entity::Variable(known)) if known == variable => Ok(variable),
            _ => self.declare(name, Entity::Variable(variable), place).map(|()| variable),
        }
    }

    /// A type may be completed after a variable of it was declared.
    pub fn finish_variables(&mut self) {
        let is_unsized =
            |variable: &&crate::tree::Variable| variable.is_defined && self.unit.types.size(variable.ty).is_none();
        if let Some(variable) = self.unit.variables.iter().find(is_unsized).filter(|_| !self.has_errors()) {
            let _ = self.incomplete::<()>(variable.ty, variable.place);
        }
    }

    pub fn literal_variable(&mut self, ty: Type, place: Place) -> Checked<Var> {
        let is_static = self.body.is_none();
        let space = match ty.space {
            None | Some(Space::Private) if !is_static => Space::Private,
            None | Some(Space::Global) if is_static && self.target.has(Feature::ProgramScopeGlobals) => Space::Global,
            None | Some(Space::Constant) => Space::Constant,
            Some(space) => {
                return self.fail(
                    place,
                    "address-space",
                    format!("a compound literal here cannot be `{}`", space.name()),
                );
            }
        };
        Ok(self.unit.add_variable(None, ty.in_space(space), place))
    }

    pub fn literal(&mut self, variable: Var) -> Expr {
        let (ty, place) = (self.unit[variable].ty, self.unit[variable].place);
        self.node(Node::Literal(variable), ty, place)
    }

    pub fn string_literal(&mut self, text: Vec<u8>, place: Place) -> Expr {
        let ty = self.unit.types.array(Type::CHAR.in_space(Space::Constant), Some(text.len() as u64 + 1));
        let variable = *self.strings.entry(text).or_insert_with_key(|text| {
            let variable = self.unit.add_variable(None, ty, place);
            self.unit[variable].initial = Initial::Text(text.clone());
            variable
        });
        self.node(Node::Variable(variable), ty, place)
    }
}
