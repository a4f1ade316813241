//! Adding LLVM's instructions to the open block.

use kferry_llvm::{
    Attribute, AttributeKind, BinaryOp, Call, CallingConvention, CastOp, Flags, Inst, InstId, IntPredicate, Op, Slot,
    TypeId, Value,
};

use super::Translator;

impl Translator<'_> {
    pub(super) fn type_of(&self, value: Value) -> TypeId {
        self.out.constant_type(value).unwrap_or_else(|| self.out.type_of(&self.out[self.body.function], value))
    }

    pub(super) fn lanes_of(&self, value: Value) -> Option<u32> {
        self.out.types.lanes(self.type_of(value))
    }

    pub(super) fn push(&mut self, inst: Inst) -> InstId {
        let insts = &mut self.out[self.body.function].insts;
        let id = InstId(insts.len() as u32);
        insts.push(Inst { location: self.body.location, ..inst });
        self.body.code.push(id);
        id
    }

    pub(super) fn add_with(&mut self, ty: TypeId, op: Op, flags: Flags) -> Value {
        if self.body.is_open {
            Value::Inst(self.push(Inst::new(ty, op).with_flags(flags)))
        } else {
            self.out.expression(ty, op, flags)
        }
    }

    pub(super) fn add(&mut self, ty: TypeId, op: Op) -> Value {
        self.add_with(ty, op, Flags::NONE)
    }

    pub(super) fn binary(&mut self, op: BinaryOp, left: Value, right: Value) -> Value {
        self.add(self.type_of(left), Op::Binary { op, left, right })
    }

    pub(super) fn compare(&mut self, predicate: IntPredicate, left: Value, right: Value) -> Value {
        let ty = self.out.types.shaped_like(self.type_of(left), TypeId::I1);
        self.add(ty, Op::CompareInts { predicate, left, right })
    }

    pub(super) fn is_nonzero(&mut self, value: Value) -> Value {
        let zero = self.out.null(self.type_of(value));
        self.compare(IntPredicate::Ne, value, zero)
    }

    pub(super) fn select(&mut self, condition: Value, then: Value, otherwise: Value) -> Value {
        self.add(self.type_of(then), Op::Select { condition, then, otherwise })
    }

    /// Gives the value itself if it has this type.
    pub(super) fn cast(&mut self, op: CastOp, value: Value, ty: TypeId) -> Value {
        let from = self.type_of(value);
        // SPIR converts only scalars. Its own compiler widens the result of a comparison all the same.
        let is_by_lane = self.is_spir && op != CastOp::Bitcast && self.out.types.scalar(from) != TypeId::I1;
        match self.out.types.lanes(ty) {
            _ if from == ty => value,
            Some(_) if is_by_lane => {
                let (element, lanes) = (self.out.types.scalar(ty), self.split(value));
                let lanes: Vec<_> = lanes.into_iter().map(|lane| self.cast(op, lane, element)).collect();
                self.join(ty, &lanes)
            }
            _ => self.add(ty, Op::Cast { op, value }),
        }
    }

    /// An integer at another width. `widen` is `ZExt` or `SExt`.
    pub(super) fn resize(&mut self, widen: CastOp, value: Value, ty: TypeId) -> Value {
        let known = if widen == CastOp::SExt {
            self.out.as_signed(value).map(|n| n as u64)
        } else {
            self.out.as_unsigned(value)
        };
        if let Some(bits) = known {
            return self.out.int(ty, bits);
        }
        let narrows = self.out.types.int_bits(ty) < self.out.types.int_bits(self.type_of(value));
        self.cast(if narrows { CastOp::Trunc } else { widen }, value, ty)
    }

    /// The same address, with another pointee or in another address space.
    pub(super) fn cast_pointer(&mut self, pointer: Value, ty: TypeId) -> Value {
        let keeps_space = self.out.types.address_space(self.type_of(pointer)) == self.out.types.address_space(ty);
        self.cast(if keeps_space { CastOp::Bitcast } else { CastOp::AddrSpaceCast }, pointer, ty)
    }

    pub(super) fn space_of(&self, pointer: Value) -> u32 {
        self.out.types.address_space(self.type_of(pointer)).unwrap_or_default()
    }

    pub(super) fn point_to(&mut self, pointee: TypeId, pointer: Value) -> Value {
        let ty = self.out.pointer_to(pointee, self.space_of(pointer));
        self.cast_pointer(pointer, ty)
    }

    /// A call repeats its callee's convention and the way that it takes its arguments.
    pub(super) fn call(&mut self, callee: Value, signature: TypeId, arguments: &[Value]) -> Value {
        let pointer = self.point_to(signature, callee);
        let mut call = Call::new(signature, pointer, arguments);
        call.convention = CallingConvention::SPIR_FUNC;
        if let Value::Function(id) = callee {
            call.convention = self.out[id].convention;
            if pointer == callee {
                let is_repeated = |(slot, attribute): &&(Slot, Attribute)| {
                    *slot != Slot::Function
                        || !matches!(attribute.kind(), Some(AttributeKind::AlwaysInline | AttributeKind::NoInline))
                };
                let own = self.out[id].attributes;
                call.attributes = match self.callees.call_attributes.get(&own) {
                    Some(&known) => known,
                    None => {
                        let repeated: Vec<_> = self.out[own].entries().iter().filter(is_repeated).cloned().collect();
                        *self.callees.call_attributes.entry(own).or_insert(self.out.attributes(repeated))
                    }
                };
            }
        }
        let result = self.out.types.signature(signature).map_or(TypeId::VOID, |signature| signature.0);
        self.add(result, Op::Call(Box::new(call)))
    }
}
