//! `OpenCL.std`, and the core instructions that are functions of OpenCL's library.

use kferry_builtins::Space;
use kferry_llvm::{BinaryOp, CastOp, TypeId, Value};
use kferry_spirv::grammar::InstructionSet;
use kferry_spirv::spec::{Op, StorageClass};

use super::{Signs, on_function, rounding_suffix};
use crate::to_llvm::types::space_of;
use crate::to_llvm::{Builtins, Instruction, Translated, Translator, unsupported};

impl Translator<'_> {
    fn set_of(&self, it: Instruction) -> std::borrow::Cow<'_, [u8]> {
        self.source.definition(it.operands[0]).map(|import| self.source.string_at(import, 0)).unwrap_or_default()
    }

    /// It has no effect on the program.
    pub(in crate::to_llvm) fn is_debug_information(&self, it: Instruction) -> bool {
        let set = self.set_of(it);
        set.starts_with(b"NonSemantic.") || matches!(&*set, b"OpenCL.DebugInfo.100" | b"DebugInfo" | b"SPIRV.debug")
    }

    pub(super) fn extended_instruction(&mut self, it: Instruction) -> Translated {
        let set = self.set_of(it);
        let known = InstructionSet::imported_as(&set).filter(|_| *set == *b"OpenCL.std");
        let Some(name) = known.and_then(|set| set.instructions().get(it.operands[1])).map(|entry| entry.name()) else {
            return unsupported(format_args!("instruction {} of {:?}", it.operands[1], String::from_utf8_lossy(&set)));
        };
        // Only a last operand is a literal: a number of lanes, or a rounding mode.
        let (ids, literal) = it.operands[2..].split_at(self.source.ids(it.inst).count() - 1);
        let mut arguments = self.all_values(ids)?;
        if self.builtins == Builtins::Spirv {
            arguments.extend(literal.iter().map(|&number| self.i32(number)));
        } else if name == "printf" {
            return Ok(self.print(&mut arguments));
        } else if name.starts_with("vload") || name.starts_with("vstore") {
            return self.move_vector(name, &arguments, literal.first().copied());
        }
        self.call_extended(name, it.ty, &arguments)
    }

    /// `name` is that of the instruction in `OpenCL.std`.
    pub(in crate::to_llvm) fn call_extended(&mut self, name: &str, ty: TypeId, arguments: &[Value]) -> Translated {
        let signs = Signs::all(!name.starts_with("u_"));
        if self.builtins == Builtins::Spirv {
            let tells_result = name.starts_with("vload") && name.ends_with('n');
            let postfix = if tells_result { self.result_postfix(ty, true) } else { String::new() };
            return Ok(self.call_friendly(&format!("ocl_{name}{postfix}"), ty, arguments, signs));
        }
        let name = match name {
            "fclamp" => "clamp",
            "fmax_common" => "max",
            "fmin_common" => "min",
            _ => name.strip_prefix("s_").or(name.strip_prefix("u_")).unwrap_or(name),
        };
        self.call_opencl(name, arguments, signs)
    }

    /// `vstorea_halfn_r` is `vstorea_half4_rtz` and its like.
    fn move_vector(&mut self, name: &str, arguments: &[Value], literal: Option<u32>) -> Translated {
        let (name, rounding) = match name.strip_suffix("_r") {
            Some(name) => (name, literal.map(rounding_suffix)),
            None => (name, None),
        };
        let lanes = if name.starts_with("vload") { literal } else { self.lanes_of(arguments[0]) };
        let lanes = lanes.filter(|&lanes| lanes > 1).map(|lanes| lanes.to_string()).unwrap_or_default();
        let name = [name.trim_end_matches('n'), &lanes, rounding.unwrap_or_default()].concat();
        self.call_opencl(&name, arguments, Signs::SIGNED)
    }

    fn print(&mut self, arguments: &mut [Value]) -> Value {
        arguments[0] = self.point_to(TypeId::I8, arguments[0]);
        // Section 2.10.3 of SPIR 1.2: even for a device without doubles.
        for argument in arguments.iter_mut() {
            if self.is_spir && matches!(self.type_of(*argument), TypeId::HALF | TypeId::FLOAT) {
                *argument = self.cast(CastOp::FpExt, *argument, TypeId::DOUBLE);
            }
        }
        let format = self.type_of(arguments[0]);
        let signature = self.out.types.function(TypeId::I32, &[format], true);
        let callee = self.declare("printf", signature, on_function(&[]));
        self.call(callee, signature, arguments)
    }

    pub(super) fn bit_reverse(&mut self, it: Instruction) -> Translated {
        let (operands, types) = (self.operands::<1>(it)?, &self.out.types);
        let lanes = types.lanes(it.ty).map(|lanes| format!("v{lanes}")).unwrap_or_default();
        let name = format!("llvm.bitreverse.{lanes}i{}", types.int_bits(it.ty).unwrap_or(32));
        Ok(self.call_intrinsic(&name, it.ty, &operands))
    }

    pub(super) fn library_call(&mut self, it: Instruction) -> Translated<Option<Value>> {
        let test = |this: &mut Self, name: &str| {
            let operands = this.operands::<1>(it)?;
            this.call_opencl(name, &operands, Signs::SIGNED).map(|truth| this.is_nonzero(truth))
        };
        Ok(Some(match it.op {
            Op::IsNan => test(self, "isnan")?,
            Op::IsInf => test(self, "isinf")?,
            Op::IsFinite => test(self, "isfinite")?,
            Op::IsNormal => test(self, "isnormal")?,
            Op::SignBitSet => test(self, "signbit")?,
            Op::Dot => match self.operands(it)? {
                [left, right] if self.lanes_of(left) <= Some(4) => {
                    self.call_opencl("dot", &[left, right], Signs::SIGNED)?
                }
                [left, right] => {
                    let products = self.binary(BinaryOp::FMul, left, right);
                    self.reduce(BinaryOp::FAdd, products)
                }
            },
            Op::BitCount => {
                let operands = self.operands::<1>(it)?;
                let count = self.call_opencl("popcount", &operands, Signs::SIGNED)?;
                self.resize(CastOp::ZExt, count, it.ty)
            }
            Op::BitFieldInsert => self.bit_field("bitfield_insert", it)?,
            Op::BitFieldSExtract => self.bit_field("bitfield_extract_signed", it)?,
            Op::BitFieldUExtract => self.bit_field("bitfield_extract_unsigned", it)?,
            Op::SDot | Op::SDotAccSat => self.integer_dot(it, Signs::SIGNED)?,
            Op::UDot | Op::UDotAccSat => self.integer_dot(it, Signs::UNSIGNED)?,
            Op::SUDot | Op::SUDotAccSat => self.integer_dot(it, Signs(0b10))?,
            Op::GenericCastToPtrExplicit => {
                let ([pointer], space) = (self.operands(it)?, space_of(StorageClass(it.operands[1]))?);
                let (bytes, result) =
                    (self.point_to(TypeId::I8, pointer), self.out.pointer_to(TypeId::I8, space as u32));
                let narrowed = self.call_symbol(&format!("__to_{}", Space::name(space)), result, &[bytes], &[]);
                self.cast_pointer(narrowed, it.ty)
            }
            Op::GenericPtrMemSemantics => {
                let operands = self.operands::<1>(it)?;
                let (flags, shift) = (self.call_opencl("get_fence", &operands, Signs::SIGNED)?, self.i32(8));
                self.binary(BinaryOp::Shl, flags, shift)
            }
            _ => return Ok(None),
        }))
    }

    /// The last two operands are an offset and a count.
    fn bit_field(&mut self, name: &str, it: Instruction) -> Translated {
        let mut arguments = self.all_values(it.operands)?;
        for argument in arguments.iter_mut().rev().take(2) {
            *argument = self.resize(CastOp::ZExt, *argument, TypeId::I32);
        }
        self.call_opencl(name, &arguments, Signs::SIGNED)
    }

    fn integer_dot(&mut self, it: Instruction, signs: Signs) -> Translated {
        let arguments = self.all_values(&it.operands[..self.source.ids(it.inst).count()])?;
        let mut name = String::from(if arguments.len() == 2 { "dot" } else { "dot_acc_sat" });
        if self.lanes_of(arguments[0]).is_none() {
            name += match [signs.is_signed(0), signs.is_signed(1)] {
                [true, true] => "_4x8packed_ss_int",
                [true, false] => "_4x8packed_su_int",
                _ => "_4x8packed_uu_uint",
            };
        }
        self.call_opencl(&name, &arguments, signs)
    }
}
