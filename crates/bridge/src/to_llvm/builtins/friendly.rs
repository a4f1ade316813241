//! SPIR-V friendly IR, in which an instruction is a call of `__spirv_NAME` with the instruction's operands.

use kferry_builtins::{Base, Part, mangle_parts};
use kferry_ir::Operand;
use kferry_llvm::limits::NESTING;
use kferry_llvm::{AttributeKind, CastOp, Type, TypeId, Value};
use kferry_spirv::spec::{ImageOperands, Op, StorageClass};

use super::{Signs, unqualified};
use crate::to_llvm::{Instruction, Translated, Translator, op_name, unsupported};

impl Translator<'_> {
    pub(super) fn friendly_instruction(&mut self, it: Instruction) -> Translated {
        let Some(name) = op_name(it.op).strip_prefix("Op") else {
            return unsupported(format_args!("opcode {}", it.op.0));
        };
        let mut arguments = Vec::new();
        for operand in self.source.marked_operands(it.inst) {
            arguments.push(match operand {
                Operand::Literal(number) => self.i32(number),
                Operand::Id(id) => self.value(id)?,
            });
        }
        // Scopes, semantics and group operations are `int`s whatever the values are.
        let signs = match it.op {
            Op::AtomicUMin | Op::AtomicUMax => Signs(0b1001),
            Op::UDot | Op::UDotAccSat => Signs::UNSIGNED,
            Op::SUDot | Op::SUDotAccSat => Signs(0b10),
            _ if name.ends_with("UMin") || name.ends_with("UMax") => Signs(0b100),
            _ => Signs::SIGNED,
        };
        let postfix = match (it.op, it.operands) {
            (Op::ImageRead | Op::ImageSampleExplicitLod, [_, _, mask, ..]) => {
                self.result_postfix(it.ty, mask & ImageOperands::ZeroExtend.0 == 0)
            }
            (Op::ImageRead | Op::ImageQuerySize | Op::ImageQuerySizeLod, _) => self.result_postfix(it.ty, true),
            (Op::SubgroupBlockReadINTEL | Op::SubgroupImageBlockReadINTEL, _) => self.result_postfix(it.ty, true),
            (Op::SDot | Op::UDot | Op::SUDot | Op::SDotAccSat | Op::UDotAccSat | Op::SUDotAccSat, _) => {
                self.result_postfix(it.ty, true)
            }
            (Op::GenericCastToPtrExplicit, &[_, class]) => String::from(match StorageClass(class) {
                StorageClass::CrossWorkgroup => "_ToGlobal",
                StorageClass::Workgroup => "_ToLocal",
                _ => "_ToPrivate",
            }),
            _ => String::new(),
        };
        let name = name.to_owned() + &postfix;
        // No C function gives a vector of truth values, so they come as bytes.
        if self.out.types.scalar(it.ty) != TypeId::I1 || it.ty == TypeId::I1 {
            return Ok(self.call_friendly(&name, it.ty, &arguments, signs));
        }
        let bytes = self.out.types.shaped_like(it.ty, TypeId::I8);
        let truths = self.call_friendly(&name, bytes, &arguments, signs);
        Ok(self.cast(CastOp::Trunc, truths, it.ty))
    }

    /// Overloads that differ only in their results say so in their names.
    pub(super) fn result_postfix(&self, ty: TypeId, is_signed: bool) -> String {
        format!("_R{}", self.base_of(ty, is_signed).map(Base::name).unwrap_or_default())
    }

    pub(in crate::to_llvm) fn call_friendly(
        &mut self,
        name: &str,
        result: TypeId,
        arguments: &[Value],
        signs: Signs,
    ) -> Value {
        let part = |(place, &argument)| self.mangled(self.type_of(argument), signs.is_signed(place), 0);
        let symbol = mangle_parts(&format!("__spirv_{name}"), arguments.iter().enumerate().map(part));
        let is_shared = name.starts_with("Group") || name.starts_with("Subgroup") || name == "ControlBarrier";
        let kinds: &[_] = match name {
            _ if is_shared => &[AttributeKind::Convergent],
            _ if name.starts_with("BuiltIn") => &[AttributeKind::ReadNone],
            _ => &[],
        };
        self.call_symbol(&symbol, result, arguments, kinds)
    }

    /// A handle is the pointer that it is in LLVM, to a struct such as `__spirv_Event`.
    fn mangled(&self, ty: TypeId, is_signed: bool, depth: u32) -> Part {
        let inner = |ty| Box::new(self.mangled(ty, is_signed, depth + 1));
        match self.out[ty] {
            // The verifier refuses such a type.
            _ if depth > NESTING => Part::Plain(Base::Void),
            Type::Pointer { pointee: Some(pointee), space: 0 } => Part::Pointer(inner(pointee)),
            Type::Pointer { pointee: Some(pointee), space } => Part::Pointer(
                Part::Qualified { qualifiers: unqualified(space), is_restrict: false, inner: inner(pointee) }.into(),
            ),
            Type::Array { element, count } => Part::Array(Some(count), inner(element)),
            ref other => match other.struct_name().map(|name| self.out.names.text(name)) {
                Some(name) if name.starts_with("spirv.") => Part::Named(format!("__{}", name.replace('.', "_"))),
                Some(name) => Part::Named(name.into_owned()),
                None => Part::Plain(self.base_of(ty, is_signed).unwrap_or(Base::Void)),
            },
        }
    }
}
