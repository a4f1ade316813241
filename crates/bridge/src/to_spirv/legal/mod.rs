//! Arithmetic on numbers of any width and any count of lanes, in the few types that SPIR-V has.
//!
//! | In LLVM | In SPIR-V |
//! |---|---|
//! | `i1` | A truth value |
//! | Another odd width under 64 | The next of 8, 16, 32 and 64 bits. The spare bits are always zero |
//! | Over 64 bits | An array of 64-bit limbs, the lowest first. Here too the spare bits are zero |
//! | `bfloat` | A 16-bit integer |
//! | One lane | The scalar |
//! | Other lanes than 2, 3, 4, 8 or 16, or lanes over 64 bits | An array of the lanes |
//!
//! So every value is one id, and phis, calls and variables need no rules of their own.

mod bfloat;
mod bits;
mod floats;
mod integers;
mod loops;
mod overflow;
mod repack;
mod wide;

use std::ops::{Deref, DerefMut};

use kferry_ir::{Builder, Id, Operand};
use kferry_spirv::spec::{Op, OpenClStd, StorageClass};
use rustc_hash::FxHashMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    pub is_float: bool,
    pub bits: u32,
    pub lanes: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Number {
    pub id: Id,
    pub shape: Shape,
}

impl Shape {
    pub const fn int(bits: u32) -> Self {
        Self { is_float: false, bits, lanes: 1 }
    }

    /// As many integers, of this width.
    pub fn ints(self, bits: u32) -> Self {
        Self { is_float: false, bits, ..self }
    }

    pub fn scalar(self) -> Self {
        Self { lanes: 1, ..self }
    }

    pub fn of(self, id: Id) -> Number {
        Number { id, shape: self }
    }

    /// Whether SPIR-V has this very type, and can keep it in memory.
    pub fn is_native(self) -> bool {
        matches!(self.bits, 8 | 16 | 32 | 64) && !self.is_spread()
    }

    /// Whether it is an array of lanes.
    pub fn is_spread(self) -> bool {
        self.lanes > 1 && (self.bits > 64 || !matches!(self.lanes, 2 | 3 | 4 | 8 | 16))
    }

    fn is_wide(self) -> bool {
        self.bits > 64
    }

    /// The native shape that holds a narrower one.
    fn held(self) -> Self {
        Self { bits: self.bits.next_power_of_two().max(8), ..self }
    }
}

/// A builder that knows [`Number`]s.
pub struct Code {
    builder: Builder,
    /// While set, [`Self::emit`] makes constants that the driver works out.
    pub is_constant: bool,
    /// The parts of the arrays that were put together here, so that they need not be taken apart again.
    parts: FxHashMap<Id, Box<[Id]>>,
    pointers: FxHashMap<(StorageClass, Id), Id>,
    /// By kind, logarithm of the width, and lanes. 0 is for what has not been met yet.
    types: [[[Id; 17]; 7]; 2],
}

impl Deref for Code {
    type Target = Builder;

    fn deref(&self) -> &Builder {
        &self.builder
    }
}

impl DerefMut for Code {
    fn deref_mut(&mut self) -> &mut Builder {
        &mut self.builder
    }
}

impl Code {
    pub fn new(builder: Builder) -> Self {
        Self {
            builder,
            is_constant: false,
            parts: FxHashMap::default(),
            pointers: FxHashMap::default(),
            types: Default::default(),
        }
    }

    pub fn into_builder(self) -> Builder {
        self.builder
    }

    /// The integer as wide as a pointer.
    pub fn address_shape(&self) -> Shape {
        Shape::int(self.address_bits())
    }

    #[inline]
    pub fn type_for(&mut self, shape: Shape) -> Id {
        match self.known_type(shape) {
            Some(&mut known @ 1..) => known,
            _ => self.declare_type(shape),
        }
    }

    /// Where the type of a shape is kept, if it is one of the few that are.
    #[inline(always)]
    fn known_type(&mut self, shape: Shape) -> Option<&mut Id> {
        let by_lanes = self.types[usize::from(shape.is_float)].get_mut(shape.bits.trailing_zeros() as usize)?;
        by_lanes.get_mut(shape.lanes as usize).filter(|_| shape.bits.is_power_of_two())
    }

    #[inline(never)]
    fn declare_type(&mut self, shape: Shape) -> Id {
        if shape.is_spread() {
            let lane = self.type_for(shape.scalar());
            return self.array(lane, shape.lanes.into());
        } else if shape.is_wide() {
            let limb = self.int(64);
            return self.array(limb, shape.bits.div_ceil(64).into());
        }
        let scalar = match shape.bits {
            1 => self.bool(),
            bits if shape.is_float => self.float(bits),
            _ => self.int(shape.held().bits),
        };
        let ty = self.vector(scalar, shape.lanes);
        if let Some(known) = self.known_type(shape) {
            *known = ty;
        }
        ty
    }

    /// The builder's, without a search for each variable and each step to a member.
    #[inline]
    pub fn pointer(&mut self, class: StorageClass, pointee: Id) -> Id {
        *self.pointers.entry((class, pointee)).or_insert_with(|| self.builder.pointer(class, pointee))
    }

    #[inline]
    pub fn emit(&mut self, op: Op, ty: Id, operands: &[Id]) -> Id {
        if self.is_constant { self.constant_operation(op, ty, operands) } else { self.value(op, ty, operands) }
    }

    /// One instruction, or one for each lane of an array.
    pub fn apply<const N: usize>(&mut self, op: Op, shape: Shape, operands: [Number; N]) -> Number {
        if shape.is_spread() {
            return self.map_lanes(shape, operands, |code, lanes| code.apply(op, shape.scalar(), lanes));
        }
        let ty = self.type_for(shape);
        shape.of(self.emit(op, ty, &operands.map(|operand| operand.id)))
    }

    /// The same for `OpenCL.std`. The result is shaped like the first operand.
    pub fn extended<const N: usize>(&mut self, instruction: OpenClStd, operands: [Number; N]) -> Number {
        let shape = operands[0].shape;
        if shape.is_spread() {
            return self.map_lanes(shape, operands, |code, lanes| code.extended(instruction, lanes));
        }
        let ty = self.type_for(shape);
        shape.of(self.opencl(instruction, ty, operands.map(|operand| Operand::Id(operand.id))))
    }

    /// A constant with these bits, cut to its width, in each lane.
    pub fn number(&mut self, shape: Shape, bits: u64) -> Number {
        self.number_of_words(shape, &[bits])
    }

    /// The lowest word comes first, and missing ones are zero.
    pub fn number_of_words(&mut self, shape: Shape, words: &[u64]) -> Number {
        let ty = self.type_for(shape);
        let word = |index: u32| words.get(index as usize).map_or(0, |word| word & low_bits(shape.bits - index * 64));
        let parts = if shape.is_spread() {
            vec![self.number_of_words(shape.scalar(), words).id; shape.lanes as usize]
        } else if shape.is_wide() {
            (0..shape.bits.div_ceil(64)).map(|index| self.number(Shape::int(64), word(index)).id).collect()
        } else {
            return shape.of(self.constant(ty, word(0)));
        };
        shape.of(self.composite(ty, &parts))
    }

    /// A constant whose bits are set where `is_set` says so.
    pub fn number_where(&mut self, shape: Shape, is_set: impl Fn(u32) -> bool) -> Number {
        let word = |first: u32| (0..64).rev().fold(0, |word, bit| word << 1 | u64::from(is_set(first + bit)));
        self.number_of_words(shape, &(0..shape.bits).step_by(64).map(word).collect::<Vec<_>>())
    }

    /// One member of a composite.
    pub fn part(&mut self, composite: Id, index: u32) -> Id {
        let ty = self.part_type(self.type_of(composite), index).unwrap_or_default();
        match (self.parts.get(&composite), self.made_by(composite)) {
            (Some(parts), _) => parts[index as usize],
            (_, (Op::ConstantComposite | Op::SpecConstantComposite, parts)) => parts[index as usize],
            (_, (Op::ConstantNull, _)) => self.null(ty),
            (_, (Op::Undef, _)) => self.undefined(ty),
            _ => self.value_with(Op::CompositeExtract, ty, [Operand::Id(composite), Operand::Literal(index)]),
        }
    }

    /// A vector, an array or a structure of these parts.
    pub fn assemble(&mut self, ty: Id, parts: &[Id]) -> Id {
        let whole = self.construct(ty, parts);
        self.parts.insert(whole, parts.into());
        whole
    }

    pub fn lane(&mut self, vector: Number, index: u32) -> Number {
        if vector.shape.lanes == 1 { vector } else { vector.shape.scalar().of(self.part(vector.id, index)) }
    }

    pub fn each_lane(&mut self, vector: Number) -> Vec<Number> {
        (0..vector.shape.lanes).map(|index| self.lane(vector, index)).collect()
    }

    /// A vector whose lanes `make` gives in turn.
    pub fn make_lanes(&mut self, shape: Shape, mut make: impl FnMut(&mut Self, u32) -> Number) -> Number {
        let lanes: Vec<Id> = (0..shape.lanes).map(|index| make(self, index).id).collect();
        let ty = self.type_for(shape);
        shape.of(if let [only] = lanes[..] { only } else { self.assemble(ty, &lanes) })
    }

    /// A scalar among the operands serves for every lane.
    pub fn map_lanes<const N: usize>(
        &mut self,
        shape: Shape,
        operands: [Number; N],
        map: impl Fn(&mut Self, [Number; N]) -> Number,
    ) -> Number {
        self.make_lanes(shape, |code, index| {
            let lanes = operands.map(|operand| code.lane(operand, index));
            map(code, lanes)
        })
    }

    /// A scalar in each lane. A vector stays as it is.
    pub fn spread(&mut self, number: Number, lanes: u32) -> Number {
        if number.shape.lanes == lanes {
            number
        } else {
            self.make_lanes(Shape { lanes, ..number.shape }, |_, _| number)
        }
    }

    pub fn select(&mut self, condition: Number, then: Number, otherwise: Number) -> Number {
        let shape = then.shape;
        if shape.is_spread() {
            let select =
                |code: &mut Self, [condition, then, otherwise]: [Number; 3]| code.select(condition, then, otherwise);
            self.map_lanes(shape, [condition, then, otherwise], select)
        } else if shape.is_wide() {
            self.map_limbs([then, otherwise], |code, [then, otherwise]| code.select(condition, then, otherwise))
        } else {
            // Before SPIR-V 1.4 each lane needs its own condition.
            let condition = self.spread(condition, shape.lanes);
            self.apply(Op::Select, shape, [condition, then, otherwise])
        }
    }
}

/// A word with so many ones, or with all.
fn low_bits(count: u32) -> u64 {
    1u64.checked_shl(count).map_or(u64::MAX, |bit| bit - 1)
}
