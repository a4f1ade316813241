//! Operands: finding them, making the constant ones, and giving them the type that a use needs.

use kferry_ir::{self as ir, Id};
use kferry_llvm::{self as llvm, CastOp, ConstantId, ConstantKind, Expression, Type, TypeId, Value};
use kferry_spirv::spec::Op;

use super::handles::is_unselectable;
use super::legal::Number;
use super::types::space_name;
use super::{Result, Translator, limits, refuse};

impl Translator<'_> {
    #[inline(always)]
    pub(super) fn type_of(&self, value: Value) -> TypeId {
        match value {
            Value::Inst(_) | Value::Argument(_) => self.module.type_of(&self.module[self.body.function], value),
            _ => self.module.constant_type(value).unwrap_or(TypeId::METADATA),
        }
    }

    /// A pointer comes with any pointee.
    #[inline(always)]
    pub(super) fn value(&mut self, value: Value) -> Result<Id> {
        match value {
            Value::Inst(inst) if self.body.results[inst.index()] != 0 => Ok(self.body.results[inst.index()]),
            Value::Argument(place) => Ok(self.body.parameters[place as usize]),
            Value::Constant(id) if self.constants[id.index()] != 0 => Ok(self.constants[id.index()]),
            _ => self.other_value(value),
        }
    }

    #[inline(never)]
    fn other_value(&mut self, value: Value) -> Result<Id> {
        match value {
            Value::Constant(id) => self.constant(id),
            Value::Variable(id) => self.address_of(id),
            Value::Alias(id) if !self.module[id].indirect => self.value(self.past_aliases(value)),
            Value::Function(id) if self.is_body_of_block(id) => {
                self.value_type(self.module[id].symbol.ty).map(|ty| self.code.null(ty))
            }
            Value::Function(id) => {
                refuse(format!("the address of the function `{}`", self.module.names.text(self.module[id].symbol.name)))
            }
            _ => refuse("this kind of operand"),
        }
    }

    /// clang keeps its address in each block of OpenCL C, but calls it by name. What enqueues a block names a kernel.
    fn is_body_of_block(&self, id: llvm::FunctionId) -> bool {
        !self.kernels.contains(id) && self.module.names.text(self.module[id].symbol.name).contains("_block_invoke")
    }

    fn past_aliases(&self, mut value: Value) -> Value {
        while let Value::Alias(id) = value
            && !self.module[id].indirect
        {
            value = self.module[id].target;
        }
        value
    }

    #[inline(always)]
    pub(super) fn number(&mut self, value: Value) -> Result<Number> {
        let (shape, id) = (self.shape(self.type_of(value))?, self.value(value)?);
        if self.facts.has_integer_samplers {
            self.check_not_sampler(id)?;
        }
        Ok(shape.of(id))
    }

    #[cold]
    fn check_not_sampler(&self, id: Id) -> Result<()> {
        let is_sampler = self.code.made_by(self.code.type_of(id)).0 == Op::TypeSampler;
        if is_sampler { refuse("a sampler that is used as a number") } else { Ok(()) }
    }

    pub(super) fn numbers<const N: usize>(&mut self, values: &[Value]) -> Result<[Number; N]> {
        let numbers = values.iter().take(N).map(|&value| self.number(value));
        let numbers = numbers.collect::<Result<smallvec::SmallVec<[Number; 4]>>>()?;
        numbers[..].try_into().or_else(|_| refuse("a call with too few arguments"))
    }

    #[inline]
    pub(super) fn value_as(&mut self, value: Value, ty: Id) -> Result<Id> {
        let is_pointer =
            |translator: &Self| matches!(translator.module[translator.type_of(value)], Type::Pointer { .. });
        match self.module.constant_kind(value) {
            Some(ConstantKind::Null) if is_pointer(self) => Ok(self.nothing(ty)),
            Some(ConstantKind::Undef | ConstantKind::Poison)
                if self.code.made_by(ty).0 == Op::TypeSampler || is_pointer(self) =>
            {
                Ok(self.nothing(ty))
            }
            _ => {
                let id = self.value(value)?;
                self.cast_to(id, ty)
            }
        }
    }

    /// Null, if the type has one.
    fn nothing(&mut self, ty: Id) -> Id {
        if is_unselectable(&self.code, ty) { self.code.undefined(ty) } else { self.code.null(ty) }
    }

    /// The same value, as another SPIR-V type that its LLVM type stands for.
    #[inline]
    pub(super) fn cast_to(&mut self, id: Id, ty: Id) -> Result<Id> {
        if self.code.type_of(id) == ty { Ok(id) } else { self.retype(id, ty) }
    }

    fn retype(&mut self, id: Id, ty: Id) -> Result<Id> {
        match (self.code.target(id), self.code.ty(ty), self.code.constant_bits(id)) {
            (Some((own, _)), ir::Type::Pointer { class, .. }, _) if own == class => {
                Ok(self.code.emit(Op::Bitcast, ty, &[id]))
            }
            (Some((own, _)), ir::Type::Pointer { class, .. }, _) => {
                refuse(format!("a {} pointer that is used as a {} one", space_name(own), space_name(class)))
            }
            (_, ir::Type::Other(Op::TypeSampler), Some(bits)) if bits >> 1 & 7 > 4 => {
                refuse(format!("the sampler {bits:#x}"))
            }
            (_, ir::Type::Other(Op::TypeSampler), Some(bits)) => {
                Ok(kferry_builtins::constant_sampler(&mut self.code, bits as u32))
            }
            _ if self.code.made_by(id).0 == Op::ConstantNull => Ok(self.nothing(ty)),
            _ => {
                let [from, to] =
                    [self.code.type_of(id), ty].map(|ty| self.code.made_by(ty).0.entry().map_or("", |it| it.name()));
                refuse(format!(
                    "a value of an {from} that is used as one of {} {to}",
                    if from == to { "another" } else { "an" }
                ))
            }
        }
    }

    /// Runs `make` so that what it emits is constant.
    pub(super) fn as_constant<T>(&mut self, make: impl FnOnce(&mut Self) -> T) -> T {
        let was_constant = std::mem::replace(&mut self.code.is_constant, true);
        let made = make(self);
        self.code.is_constant = was_constant;
        made
    }

    fn constant(&mut self, id: ConstantId) -> Result<Id> {
        let llvm::Constant { ty, ref kind } = self.module[id];
        let made = match kind {
            // In a function it is ordinary code, which serves only the place where it stands.
            ConstantKind::Expression(expression) if !self.code.is_constant => {
                self.check_size()?;
                return self.operation(&expression.op, ty, expression.flags, None);
            }
            ConstantKind::Expression(expression) => self.constant_expression(expression, ty)?,
            &(ConstantKind::Int(bits) | ConstantKind::Float(bits)) => self.constant_number(ty, &[bits])?,
            ConstantKind::Wide(words) => self.constant_number(ty, words)?,
            ConstantKind::Undef | ConstantKind::Poison if self.can_be_undefined(ty) => {
                let ty = self.value_type(ty)?;
                self.code.undefined(ty)
            }
            ConstantKind::Null | ConstantKind::Undef | ConstantKind::Poison => {
                let ty = self.value_type(ty)?;
                self.nothing(ty)
            }
            ConstantKind::Bytes(bytes) => self.constant_bytes(bytes)?,
            ConstantKind::Aggregate(members) => self.as_constant(|translator| translator.aggregate(ty, members))?,
            ConstantKind::InlineAsm(_) => return refuse("inline assembly"),
            _ => return refuse("the address of code"),
        };
        self.constants[id.index()] = made;
        Ok(made)
    }

    /// The spare bits of an odd integer must be zero even then. So must what a `freeze` may get to see.
    fn can_be_undefined(&mut self, ty: TypeId) -> bool {
        match self.shape_if_any(ty) {
            Some(shape) => shape.scalar().is_native() && (shape.lanes > 1 || !self.functions.has_freeze),
            None => matches!(self.module[ty], Type::Array { .. } | Type::Struct { .. }) && self.stored(ty).is_faithful,
        }
    }

    fn constant_number(&mut self, ty: TypeId, words: &[u64]) -> Result<Id> {
        let shape = self.shape(ty)?;
        Ok(self.code.number_of_words(shape, words).id)
    }

    pub(super) fn constant_bytes(&mut self, bytes: &[u8]) -> Result<Id> {
        let byte = self.code.int(8);
        let ty = self.code.array(byte, bytes.len() as u64);
        if bytes.iter().all(|&byte| byte == 0) {
            return Ok(self.code.null(ty));
        } else if bytes.len() as u64 > limits::COMPOSITE_PARTS {
            return refuse("so long an array as one value");
        }
        let parts: Vec<Id> = bytes.iter().map(|&bits| self.code.constant(byte, bits.into())).collect();
        Ok(self.code.composite(ty, &parts))
    }

    fn aggregate(&mut self, ty: TypeId, members: &[Value]) -> Result<Id> {
        let (whole, is_vector) = (self.value_type(ty)?, matches!(self.module[ty], Type::Vector { .. }));
        let parts = members.iter().zip(0..).map(|(&member, index)| {
            if is_vector {
                return Ok(self.number_or_address(member)?.id);
            }
            self.value_as(member, self.code.part_type(whole, index).unwrap_or_default())
        });
        let parts = parts.collect::<Result<Vec<Id>>>()?;
        Ok(if is_vector && parts.len() == 1 { parts[0] } else { self.code.composite(whole, &parts) })
    }

    /// `OpSpecConstantOp` has single instructions on addresses and plain integers.
    fn constant_expression(&mut self, expression: &Expression, ty: TypeId) -> Result<Id> {
        use CastOp::*;
        let is_plain = |ty| matches!(self.module[ty], Type::Pointer { .. } | Type::Int(8 | 16 | 32 | 64));
        let mut is_possible = is_plain(ty)
            && matches!(
                expression.op,
                llvm::Op::GetElementPtr { .. }
                    | llvm::Op::Binary { .. }
                    | llvm::Op::Cast {
                        op: Trunc | ZExt | SExt | PtrToInt | PtrToAddr | IntToPtr | Bitcast | AddrSpaceCast,
                        ..
                    }
            );
        expression.op.for_each_operand(|operand| is_possible &= is_plain(self.type_of(operand)));
        if !is_possible {
            return refuse(format!("this `{}` within a constant", expression.op.keyword()));
        }
        self.operation(&expression.op, ty, expression.flags, None)
    }
}
