//! Operands and constants.

use super::names::{Locals, Quoted};
use super::{Item, List, Printer};
use crate::text::Id;
use crate::text::float::widen;
use crate::{Constant, ConstantKind, Expression, FloatKind, Op, Type, TypeId, Value, wide};

/// An operand after its type.
#[derive(Clone, Copy)]
pub struct Typed(pub Value);

pub fn typed(values: &[Value]) -> impl Item {
    List(values.iter().copied().map(Typed))
}

impl Item for Typed {
    fn print(self, printer: &mut Printer) {
        put!(printer, printer.type_of(self.0), " ", self.0);
    }
}

impl Item for Value {
    fn print(self, printer: &mut Printer) {
        let module = printer.module;
        match self {
            Self::Constant(id) => printer.constant(&module[id]),
            Self::Argument(index) => put!(printer, "%", printer.locals.arguments[index as usize]),
            Self::Inst(id) => match printer.locals.insts[id.index()] {
                Some(id) => put!(printer, "%", id),
                None => put!(printer, "poison"),
            },
            Self::Metadata(id) => put!(printer, id),
            Self::Variable(_) | Self::Function(_) | Self::Alias(_) => match printer.unnamed_globals.get(&self) {
                Some(&number) => put!(printer, "@", number),
                None => put!(printer, "@", module.symbol(self).map(|symbol| Id::Named(symbol.name))),
            },
        }
    }
}

impl Printer<'_> {
    pub(super) fn type_of(&self, value: Value) -> TypeId {
        match self.function {
            Some(function) => self.module.type_of(&self.module[function], value),
            None => self.module.constant_type(value).unwrap_or(TypeId::VOID),
        }
    }

    fn constant(&mut self, Constant { ty, kind }: &Constant) {
        let module = self.module;
        match (kind, &module[*ty]) {
            _ if self.is_full() => {}
            (ConstantKind::Undef, _) => put!(self, "undef"),
            (ConstantKind::Poison, _) => put!(self, "poison"),
            (ConstantKind::Null, Type::Pointer { .. }) => put!(self, "null"),
            (ConstantKind::Null, Type::Token) => put!(self, "none"),
            (ConstantKind::Null, _) => put!(self, "zeroinitializer"),
            (ConstantKind::Int(bit), Type::Int(1)) => put!(self, if *bit == 0 { "false" } else { "true" }),
            (ConstantKind::Int(bits), &Type::Int(width)) => put!(self, (*bits as i64) << (64 - width) >> (64 - width)),
            (ConstantKind::Wide(words), &Type::Int(width)) => put!(self, wide::spell(words, width, true).as_str()),
            (ConstantKind::Float(bits), &Type::Float(kind)) => self.float(kind, &[*bits]),
            (ConstantKind::Wide(words), &Type::Float(kind)) => self.float(kind, words),
            (ConstantKind::Int(_) | ConstantKind::Float(_) | ConstantKind::Wide(_), _) => put!(self, "<not a number>"),
            (ConstantKind::Bytes(bytes), _) => put!(self, "c", Quoted(&**bytes)),
            (ConstantKind::Aggregate(members), Type::Struct { packed, .. }) => {
                self.braced(members, *packed, |printer, &member| put!(printer, Typed(member)));
            }
            (ConstantKind::Aggregate(members), Type::Array { .. }) => put!(self, "[", typed(members), "]"),
            (ConstantKind::Aggregate(members), _) => put!(self, "<", typed(members), ">"),
            (ConstantKind::Splat(lane), _) => put!(self, "splat (", Typed(*lane), ")"),
            (ConstantKind::Expression(expression), _) => self.expression(expression, *ty),
            (&ConstantKind::BlockAddress { function, block }, _) => {
                let locals = self.other_locals.entry(function).or_insert_with(|| Locals::new(&module[function]));
                let block = locals.blocks[block.index()];
                put!(self, "blockaddress(", Value::Function(function), ", %", block, ")");
            }
            (ConstantKind::DsoLocalEquivalent(global), _) => put!(self, "dso_local_equivalent ", global),
            (ConstantKind::NoCfi(global), _) => put!(self, "no_cfi ", global),
            (ConstantKind::InlineAsm(asm), _) => {
                put!(self, "asm ", asm.side_effects.then_some("sideeffect "), asm.align_stack.then_some("alignstack "));
                put!(self, asm.intel_dialect.then_some("inteldialect "), asm.unwinds.then_some("unwind "));
                put!(self, Quoted(asm.text), ", ", Quoted(asm.constraints));
            }
        }
    }

    fn float(&mut self, kind: FloatKind, words: &[u64]) {
        let [low, high] = [0, 1].map(|index| words.get(index).copied().unwrap_or(0));
        match kind {
            FloatKind::Half => put!(self, format_args!("0xH{low:04X}")),
            FloatKind::BFloat => put!(self, format_args!("0xR{low:04X}")),
            FloatKind::X86Fp80 => put!(self, format_args!("0xK{high:04X}{low:016X}")),
            FloatKind::Fp128 => put!(self, format_args!("0xL{low:016X}{high:016X}")),
            FloatKind::PpcFp128 => put!(self, format_args!("0xM{low:016X}{high:016X}")),
            FloatKind::Float | FloatKind::Double => {
                let bits = widen(kind, low);
                let decimal = format!("{:.6e}", f64::from_bits(bits));
                let exact = decimal.parse().is_ok_and(|parsed: f64| parsed.to_bits() == bits);
                match decimal.split_once('e').and_then(|(digits, power)| Some((digits, power.parse::<i32>().ok()?))) {
                    Some((digits, power)) if exact => put!(self, format_args!("{digits}e{power:+03}")),
                    _ => put!(self, format_args!("0x{bits:016X}")),
                }
            }
        }
    }

    fn expression(&mut self, Expression { op, flags, in_range }: &Expression, ty: TypeId) {
        put!(self, op.keyword(), flags, super::instruction::predicate(op));
        put!(self, in_range.map(|(start, end)| ((" inrange(", start), ", ", (end, ")"))), " (");
        if let Op::GetElementPtr { source, .. } = op {
            put!(self, source, ", ");
        }
        self.typed_operands(op);
        put!(self, matches!(op, Op::Cast { .. }).then_some((" to ", ty)), ")");
    }

    /// Every operand with its type, and then the indexes into an aggregate.
    pub(super) fn typed_operands(&mut self, op: &Op) {
        let mut separator = "";
        op.for_each_operand(|operand| put!(self, std::mem::replace(&mut separator, ", "), Typed(operand)));
        if let Op::ExtractValue { indexes, .. } | Op::InsertValue { indexes, .. } = op {
            put!(self, ", ", List(indexes));
        }
    }
}
