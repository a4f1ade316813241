//! The first values of the module's variables. One that SPIR-V cannot lay out is written as bytes.

use kferry_ir::{Id, Operand};
use kferry_llvm::{ConstantKind, Type, TypeId, Value, VariableId};
use kferry_spirv::spec::{Decoration, Op};

use super::{Result, Translator, limits, refuse};

/// An initializer that is written as bytes has arrays of at most so many.
const ROW_BYTES: usize = 1 << 15;

/// An initializer's bytes, and the offsets of the addresses that only the driver can work out.
struct Image {
    bytes: Vec<u8>,
    addresses: Vec<(usize, Id, usize)>,
}

pub fn is_undefined(kind: &ConstantKind) -> bool {
    matches!(kind, ConstantKind::Undef | ConstantKind::Poison)
}

impl Translator<'_> {
    /// The variable's type in memory, and its first value.
    pub(super) fn initializer(&mut self, id: VariableId) -> Result<(Id, Option<Id>)> {
        let ty = self.module[id].symbol.value_type;
        let Some(value) = self.module[id].initializer else { return Ok((self.stored(ty).id, None)) };
        let stored = self.stored(ty);
        let made = match self.module.constant_kind(value) {
            Some(kind) if kind.is_zero() || is_undefined(kind) => self.code.null(stored.id),
            _ if stored.is_faithful && !stored.is_long => self.value_as(value, stored.id)?,
            _ => self.bytewise(value, ty)?,
        };
        Ok((self.code.type_of(made), Some(made)))
    }

    /// A packed structure of rows of bytes, with the addresses between them.
    fn bytewise(&mut self, value: Value, ty: TypeId) -> Result<Id> {
        let size @ ..=limits::INITIALIZED_BYTES = self.size_of(ty)? else { return refuse("so large an initializer") };
        let mut image = Image { bytes: vec![0; size.max(1) as usize], addresses: Vec::new() };
        self.draw(&mut image, value, 0)?;
        let (mut parts, mut end) = (Vec::new(), 0);
        for (offset, address, width) in image.addresses.into_iter().chain([(image.bytes.len(), 0, 0)]) {
            for row in image.bytes[end..offset].chunks(ROW_BYTES) {
                parts.push(self.constant_bytes(row)?);
            }
            parts.extend(Some(address).filter(|_| width > 0));
            end = offset + width;
        }
        if parts.len() > limits::FIELDS {
            return refuse("an initializer with so many addresses");
        }
        let fields: Vec<_> = parts.iter().map(|&part| Operand::Id(self.code.type_of(part))).collect();
        let whole = self.code.declare_distinct(Op::TypeStruct, 0, fields);
        self.code.decorate(whole, Decoration::CPacked, &[]);
        Ok(self.code.composite(whole, &parts))
    }

    /// `start` is in bits, since the lanes of a vector may be narrower than bytes.
    fn draw(&mut self, image: &mut Image, value: Value, start: u64) -> Result<()> {
        let ty = self.type_of(value);
        let mut draw_words = |words: &[u64]| {
            for bit in (0..words.len() as u64 * 64).filter(|bit| words[*bit as usize / 64] >> (bit % 64) & 1 == 1) {
                image.bytes[((start + bit) / 8) as usize] |= 1 << ((start + bit) % 8);
            }
        };
        match (self.module.constant_kind(value), &self.module[ty]) {
            (Some(ConstantKind::Null | ConstantKind::Undef | ConstantKind::Poison), _) => {}
            _ if self.size_of(ty)? == 0 => {}
            (Some(&(ConstantKind::Int(bits) | ConstantKind::Float(bits))), _) => draw_words(&[bits]),
            (Some(ConstantKind::Wide(words)), _) => draw_words(words),
            (Some(ConstantKind::Bytes(bytes)), _) => {
                image.bytes[start as usize / 8..][..bytes.len()].copy_from_slice(bytes)
            }
            (Some(ConstantKind::Aggregate(members)), kind) => {
                let offsets: Vec<u64> = match *kind {
                    Type::Struct { .. } => self.members(ty)?.iter().map(|member| member.0 * 8).collect(),
                    Type::Array { element, count } => {
                        let size = self.size_of(element)?;
                        (0..count).map(|index| index * size * 8).collect()
                    }
                    _ => (0..).step_by(self.shape(ty)?.bits as usize).take(members.len()).collect(),
                };
                for (&member, offset) in members.iter().zip(offsets) {
                    self.draw(image, member, start + offset)?;
                }
            }
            _ => {
                let width = self.layout.stored_size_of(&self.module.types, ty).unwrap_or_default();
                let address = self.value(value)?;
                self.check_unmoved(address, ty)?;
                image.addresses.push((start as usize / 8, address, width as usize));
            }
        }
        Ok(())
    }
}
