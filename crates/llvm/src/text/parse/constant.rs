//! Operands and constants.

use super::Parser;
use super::lexer::{Kind, unescape};
use crate::fault::{Result, require, too_large};
use crate::text::{float, type_text};
use crate::{BlockId, ConstantKind, FloatKind, InlineAsm, Type, TypeId, Value, limits, wide};

impl Parser<'_> {
    /// An operand after its type.
    pub(super) fn typed(&mut self) -> Result<(Value, TypeId)> {
        let ty = self.ty()?;
        Ok((self.value(ty)?, ty))
    }

    pub(super) fn operand(&mut self) -> Result<Value> {
        self.typed().map(|typed| typed.0)
    }

    /// A comma, and an operand after its type.
    pub(super) fn next_typed(&mut self) -> Result<(Value, TypeId)> {
        self.expect(",")?;
        self.typed()
    }

    pub(super) fn value(&mut self, ty: TypeId) -> Result<Value> {
        let start = self.next;
        match self.kind() {
            _ if ty == TypeId::METADATA => self.metadata_argument().map(Value::Metadata),
            Kind::Local => self.local(ty),
            Kind::Global => {
                let global = self.global()?;
                self.check_global(global, ty, start).map(|()| global)
            }
            _ => {
                let value = self.nested(|parser| parser.constant(ty))?;
                self.constant_places.resize(self.module.constants().len(), start);
                Ok(value)
            }
        }
    }

    fn global(&mut self) -> Result<Value> {
        let name = self.take(Kind::Global, "a global")?;
        let id = self.id(name);
        self.globals.get(&id).map(|entry| entry.0).ok_or_else(|| self.undefined(name))
    }

    pub(super) fn is_defined(&self, global: Value) -> bool {
        match global {
            Value::Variable(id) => id.index() < self.module.variables.len(),
            Value::Function(id) => id.index() < self.module.functions.len(),
            Value::Alias(id) => id.index() < self.module.aliases.len(),
            _ => false,
        }
    }

    pub(super) fn check_global(&mut self, global: Value, ty: TypeId, place: usize) -> Result {
        match self.is_defined(global).then(|| self.module.constant_type(global)).flatten() {
            Some(own) => return self.check_type(own, ty, place),
            None => self.early_uses.push((global, ty, place)),
        }
        Ok(())
    }

    pub(super) fn check_type(&self, own: TypeId, stated: TypeId, place: usize) -> Result {
        if own == stated {
            return Ok(());
        }
        let [own, stated] = [own, stated].map(|ty| type_text(&self.module, ty));
        Err(self.fault_at(place, format!("{} has the type `{own}`, and `{stated}` is needed", self.quoted(place))))
    }

    fn constant(&mut self, ty: TypeId) -> Result<Value> {
        let start = self.next;
        let kind = match (self.kind(), self.word()) {
            (Kind::Number, _) => return self.number_constant(ty),
            (Kind::Word, word) if word.starts_with("u0x") || word.starts_with("s0x") => {
                return self.number_constant(ty);
            }
            (Kind::Mark(b'[' | b'{' | b'<'), _) => self.aggregate(ty)?,
            (_, "blockaddress") => return self.block_address(ty),
            (_, "splat") => {
                self.next += 1;
                let (lane, own) = self.parenthesized(Self::typed)?;
                self.check_type(own, self.module.element_type(ty)?, start)?;
                self.budget.spend(self.module.types.lanes(ty).unwrap_or(0).into())?;
                return Ok(self.module.splat(ty, lane));
            }
            _ => match self.keyword_constant(ty)? {
                Some(kind) => kind,
                None => {
                    let (value, own) = self.expression()?;
                    return self.check_type(own, ty, start).map(|()| value);
                }
            },
        };
        Ok(self.module.constant(ty, kind))
    }

    fn keyword_constant(&mut self, ty: TypeId) -> Result<Option<ConstantKind>> {
        let word = self.word();
        self.next += 1;
        Ok(Some(match word {
            "undef" => ConstantKind::Undef,
            "poison" => ConstantKind::Poison,
            "zeroinitializer" => ConstantKind::Null,
            "null" | "none" => {
                let fits =
                    if word == "none" { ty == TypeId::TOKEN } else { matches!(self.module[ty], Type::Pointer { .. }) };
                require(fits, "this constant does not fit its type").map(|()| ConstantKind::Null)?
            }
            "true" | "false" => {
                self.check_type(TypeId::I1, ty, self.next - 1)?;
                ConstantKind::Int(u64::from(word == "true"))
            }
            "c" => {
                let string = self.take(Kind::String, "a string")?;
                let bytes = unescape(self.text(string));
                let own = self.module.types.array(TypeId::I8, bytes.len() as u64);
                self.check_type(own, ty, string).map(|()| ConstantKind::Bytes(bytes.into()))?
            }
            "dso_local_equivalent" => ConstantKind::DsoLocalEquivalent(self.value(ty)?),
            "no_cfi" => ConstantKind::NoCfi(self.value(ty)?),
            "asm" => ConstantKind::InlineAsm(Box::new(InlineAsm {
                side_effects: self.eat("sideeffect"),
                align_stack: self.eat("alignstack"),
                intel_dialect: self.eat("inteldialect"),
                unwinds: self.eat("unwind"),
                text: self.string()?,
                constraints: self.expect(",").and_then(|()| self.string())?,
            })),
            _ => {
                self.next -= 1;
                return Ok(None);
            }
        }))
    }

    fn aggregate(&mut self, ty: TypeId) -> Result<ConstantKind> {
        let members = match self.module[ty] {
            Type::Array { .. } => self.list("[]", Self::operand)?,
            Type::Vector { .. } => self.list("<>", Self::operand)?,
            Type::Struct { packed, .. } if packed == self.is("<") => self.fields(Self::operand)?.0,
            _ => return Err(self.expected(&format!("a constant of the type `{}`", type_text(&self.module, ty)))),
        };
        Ok(ConstantKind::Aggregate(members.into()))
    }

    fn block_address(&mut self, ty: TypeId) -> Result<Value> {
        self.next += 1;
        self.expect("(")?;
        let Value::Function(function) = self.global()? else {
            return Err(self.fault_at(self.next - 1, "this is no function"));
        };
        self.expect(",")?;
        let label = self.take(Kind::Local, "a block")?;
        self.expect(")")?;
        // Until the block is known, its place keeps this constant apart from others.
        let address = self.module.constant(ty, ConstantKind::BlockAddress { function, block: BlockId(label as u32) });
        if let Value::Constant(id) = address {
            self.block_addresses.push((id, function, label));
        }
        Ok(address)
    }

    pub(super) fn number_constant(&mut self, ty: TypeId) -> Result<Value> {
        let text = self.spelled(self.next);
        let kind = match self.module[ty] {
            Type::Int(bits) => self.integer(text, bits)?,
            Type::Float(kind) => float_bits(text, kind),
            _ => None,
        };
        let kind = kind.ok_or_else(|| self.expected(&format!("an exact `{}`", type_text(&self.module, ty))))?;
        self.next += 1;
        Ok(self.module.constant(ty, kind))
    }

    /// As in LLVM, one that is too wide is cut.
    fn integer(&mut self, text: &str, bits: u32) -> Result<Option<ConstantKind>> {
        if let (Ok(number), ..=64) = (text.parse::<i64>(), bits) {
            return Ok(Some(ConstantKind::Int(number as u64)));
        }
        let (digits, radix) = match text.as_bytes() {
            [b'u' | b's', b'0', b'x', digits @ ..] => (digits, 16),
            [b'-', digits @ ..] | digits => (digits, 10),
        };
        if digits.is_empty() || !digits.iter().all(|&digit| char::from(digit).is_digit(radix)) {
            return Ok(None);
        }
        if radix == 10 && digits.len() > limits::DECIMAL_DIGITS {
            return Err(too_large(format!("a number has more than {} digits", limits::DECIMAL_DIGITS)));
        }
        let mut words = wide::parse(digits, radix);
        if text.starts_with(['-', 's']) {
            self.budget.spend((bits / 64).into())?;
            // The highest bit that is set is the sign of an `s0x`.
            let top = words.iter().rposition(|&word| word != 0);
            let fill = top.filter(|_| radix == 16).map_or(0, |top| {
                words.truncate(top + 1);
                words[top] |= u64::MAX << words[top].ilog2();
                u64::MAX
            });
            words.resize(bits.div_ceil(64) as usize, fill);
            if radix == 10 {
                wide::negate(&mut words);
            }
        }
        Ok(Some(ConstantKind::Wide(words.into())))
    }
}

fn float_bits(text: &str, kind: FloatKind) -> Option<ConstantKind> {
    let word = |digits: &str| u64::from_str_radix(digits, 16).ok();
    let Some(digits) = text.strip_prefix("0x") else {
        let double: f64 = Some(text).filter(|text| text.contains('.'))?.parse().ok()?;
        return float::narrow(kind, double.to_bits()).map(ConstantKind::Float);
    };
    let two = |at: usize| digits.get(1..at).and_then(word).zip(digits.get(at..).and_then(word));
    Some(match (digits.as_bytes().first()?, kind) {
        (b'H', FloatKind::Half) | (b'R', FloatKind::BFloat) => ConstantKind::Float(word(&digits[1..])?),
        (b'K', FloatKind::X86Fp80) => two(5).map(|(high, low)| ConstantKind::Wide([low, high].into()))?,
        (b'L', FloatKind::Fp128) | (b'M', FloatKind::PpcFp128) => ConstantKind::Wide(<[u64; 2]>::from(two(17)?).into()),
        _ => ConstantKind::Float(float::narrow(kind, word(digits)?)?),
    })
}
