//! Variables on the stack, addresses, loads, stores and copies.

use kferry_ir::Id;
use kferry_llvm::{
    self as llvm, Align, Attribute, AttributeKind, BinaryOp, CastOp, Flags, Layout, Slot, Type, TypeId, Types, Value,
};
use kferry_spirv::spec::{Decoration, MemoryAccess, Op};

use super::{Instruction, Translated, Translator, op_name, unsupported};

#[derive(Clone, Copy, Default)]
struct Access {
    align: Align,
    flags: Flags,
}

impl Access {
    /// Reads one set of memory operands, and gives what follows it.
    fn parse(operands: &[u32]) -> (Self, &[u32]) {
        let Some((&mask, rest)) = operands.split_first() else { return (Self::default(), operands) };
        let is_aligned = mask & MemoryAccess::Aligned.0 != 0;
        let align = rest.first().filter(|_| is_aligned).and_then(|&bytes| Align::from_bytes(bytes.into()));
        let flags = Flags::VOLATILE.when(mask & MemoryAccess::Volatile.0 != 0);
        let without_operand =
            MemoryAccess::Volatile.0 | MemoryAccess::Nontemporal.0 | MemoryAccess::NonPrivatePointer.0;
        let count = (mask & !without_operand).count_ones() as usize;
        (Self { align: align.unwrap_or_default(), flags }, rest.get(count..).unwrap_or_default())
    }
}

impl Translator<'_> {
    pub(super) fn allocate(&mut self, allocated: TypeId, align: Align) -> Value {
        let (ty, count) = (self.out.pointer_to(allocated, 0), self.i32(1));
        self.in_prologue(|this| this.add(ty, llvm::Op::Alloca { allocated, count, align }))
    }

    pub(super) fn read(&mut self, ty: TypeId, pointer: Value) -> Value {
        self.add(ty, llvm::Op::Load { pointer, align: Align::UNSTATED, atomic: None })
    }

    pub(super) fn write(&mut self, pointer: Value, value: Value, align: Align) -> Value {
        self.add(TypeId::VOID, llvm::Op::Store { pointer, value, align, atomic: None })
    }

    pub(super) fn stack_variable(&mut self, it: Instruction) -> Translated {
        let (pointee, align) = (self.out.types.pointee(it.ty).unwrap_or(TypeId::I8), self.alignment_of(it.result));
        let pointer = self.allocate(pointee, align);
        if let Some(&initializer) = it.operands.get(1) {
            let value = self.value(initializer)?;
            self.write(pointer, value, align);
        }
        Ok(pointer)
    }

    /// The value of a variable that the translation does not have: a built-in one, or a constant sampler.
    fn held_by(&mut self, variable: Id) -> Option<Translated> {
        if self.values[variable as usize].is_some() {
            return None;
        } else if let Some(sampler) = self.sampler_in(variable) {
            return Some(self.value(sampler));
        }
        let built_in = self.source.decoration(variable, Decoration::BuiltIn)?[0];
        Some(self.ty(self.source.target(variable)?.1).and_then(|ty| self.built_in_variable(built_in, ty)))
    }

    /// Such a variable gets an address where it is more than loaded.
    pub(super) fn copy_to_stack(&mut self, variable: Id) -> Translated {
        let ty = self.ty(self.source.type_of(variable))?;
        let Some(value) = self.held_by(variable).filter(|_| self.out.types.address_space(ty) == Some(0)) else {
            return unsupported(format_args!("this use of the variable %{variable}"));
        };
        let value = value?;
        let pointer = self.allocate(self.type_of(value), Align::UNSTATED);
        self.write(pointer, value, Align::UNSTATED);
        Ok(pointer)
    }

    fn access(&self, pointer: Id, operands: &[u32]) -> Access {
        let mut access = Access::parse(operands).0;
        access.flags |= Flags::VOLATILE.when(self.source.has_decoration(pointer, Decoration::Volatile));
        access
    }

    pub(super) fn load(&mut self, it: Instruction) -> Translated {
        if let Some(value) = self.held_by(it.operands[0]) {
            return value;
        }
        let ([pointer], Access { align, flags }) = (self.operands(it)?, self.access(it.operands[0], &it.operands[1..]));
        Ok(self.add_with(it.ty, llvm::Op::Load { pointer, align, atomic: None }, flags))
    }

    pub(super) fn store(&mut self, it: Instruction) -> Translated {
        let [pointer, value] = self.operands(it)?;
        let Access { align, flags } = self.access(it.operands[0], &it.operands[2..]);
        Ok(self.add_with(TypeId::VOID, llvm::Op::Store { pointer, value, align, atomic: None }, flags))
    }

    pub(super) fn access_chain(&mut self, it: Instruction) -> Translated {
        let values = self.all_values(it.operands)?;
        let (pointer, mut indexes) = (values[0], values[1..].to_vec());
        if matches!(it.op, Op::AccessChain | Op::InBoundsAccessChain) {
            indexes.insert(0, self.i32(0));
        }
        let source = self.out.types.pointee(self.type_of(pointer)).unwrap_or(TypeId::I8);
        let mut reached = source;
        for index in &mut indexes[1..] {
            let number = self.out.as_unsigned(*index).unwrap_or_default();
            // A field's number is an `i32`.
            if let Type::Struct { .. } = self.out[reached] {
                *index = self.i32(number as u32);
            }
            let Some(member) = self.out.types.member(reached, number) else { return unsupported("this access chain") };
            reached = member;
        }
        let flags = Flags::INBOUNDS.when(matches!(it.op, Op::InBoundsAccessChain | Op::InBoundsPtrAccessChain));
        let ty = self.out.pointer_to(reached, self.space_of(pointer));
        let address = self.add_with(ty, llvm::Op::GetElementPtr { source, pointer, indexes: indexes.into() }, flags);
        Ok(self.cast_pointer(address, it.ty))
    }

    pub(super) fn layout(&mut self) -> Translated<(&Layout, &Types)> {
        let layout = self.layout.take().map_or_else(|| Layout::of(&self.out), Ok)?;
        Ok((self.layout.insert(layout), &self.out.types))
    }

    fn pointee_size(&mut self, it: Instruction, pointer: Value) -> Translated<u64> {
        let pointee = self.out.types.pointee(self.type_of(pointer));
        let (layout, types) = self.layout()?;
        let size = pointee.and_then(|ty| layout.size_of(types, ty));
        size.map_or_else(|| unsupported(format_args!("an {} of a type without a size", op_name(it.op))), Ok)
    }

    /// `OpSizeOf` and `OpPtrDiff`.
    pub(super) fn measure(&mut self, it: Instruction) -> Translated {
        let pointers = self.all_values(it.operands)?;
        let size = self.pointee_size(it, pointers[0])?;
        let [left, right] = pointers[..] else { return Ok(self.out.int(it.ty, size)) };
        let [left, right] = [left, right].map(|pointer| self.cast(CastOp::PtrToInt, pointer, self.size_type()));
        let (bytes, size) = (self.binary(BinaryOp::Sub, left, right), self.out.int(self.size_type(), size.max(1)));
        let elements = self.binary(BinaryOp::SDiv, bytes, size);
        Ok(self.resize(CastOp::SExt, elements, it.ty))
    }

    pub(super) fn copy_memory(&mut self, it: Instruction) -> Translated {
        let [to, from] = self.operands(it)?;
        let (size, operands) = match it.op {
            Op::CopyMemorySized => (self.value(it.operands[2])?, &it.operands[3..]),
            _ => (self.pointee_size(it, to).map(|size| self.out.int(TypeId::I64, size))?, &it.operands[2..]),
        };
        let (writing, rest) = Access::parse(operands);
        let reading = if rest.is_empty() { writing } else { Access::parse(rest).0 };
        let [to, from] = [to, from].map(|pointer| self.point_to(TypeId::I8, pointer));
        let size = self.resize(CastOp::ZExt, size, self.size_type());
        let is_volatile = self.out.int(TypeId::I1, (writing.flags | reading.flags).contains(Flags::VOLATILE).into());
        let name = format!("llvm.memcpy.p{}i8.p{}i8.i{}", self.space_of(to), self.space_of(from), self.address_bits);
        let alignments = [writing, reading].map(|access| access.align.bytes().unwrap_or(1).min(1 << 15));
        // Until LLVM 7 the alignment was an argument.
        if self.is_spir {
            let align = self.i32(alignments[0].min(alignments[1]) as u32);
            return Ok(self.call_intrinsic(&name, TypeId::VOID, &[to, from, size, align, is_volatile]));
        }
        let copy = self.call_intrinsic(&name, TypeId::VOID, &[to, from, size, is_volatile]);
        let stated = (0..)
            .zip(alignments)
            .map(|(place, it)| (Slot::Parameter(place), Attribute::Number(AttributeKind::Align, it)));
        let attributes = self.out.attributes(stated);
        if let Some(llvm::Op::Call(call)) = self.out[self.body.function].insts.last_mut().map(|inst| &mut inst.op) {
            call.attributes = attributes;
        }
        Ok(copy)
    }
}
