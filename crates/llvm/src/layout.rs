//! Sizes, alignments and offsets, by the module's `target datalayout`.

use kferry_base::Diagnostic;

use crate::fault::too_large;
use crate::{Module, Type, TypeId, Types, limits};

/// A parsed data layout. Alignments are the ABI's, in bytes.
#[derive(Clone, Debug)]
pub struct Layout {
    pub big_endian: bool,
    pub program_space: u32,
    pub alloca_space: u32,
    pub globals_space: u32,
    /// Later entries override earlier ones.
    pointers: Vec<PointerRule>,
    /// The kind's letter, the width in bits, and the alignment.
    alignments: Vec<(u8, u64, u64)>,
    struct_align: u64,
    /// For the types that the module had when this was made; `None` for one without a size.
    known: Vec<Option<Extent>>,
}

#[derive(Clone, Copy, Debug)]
struct PointerRule {
    space: u32,
    bits: u32,
    align: u64,
    index_bits: u32,
}

#[derive(Clone, Copy, Debug)]
struct Extent {
    /// Without padding at the end of a scalar or a vector.
    stored: u64,
    align: u64,
}

impl Extent {
    fn size(self) -> Option<u64> {
        self.stored.checked_next_multiple_of(self.align)
    }
}

impl Layout {
    /// The module's own layout. It does not fail for a module that was read.
    pub fn of(module: &Module) -> Result<Self, Diagnostic> {
        Self::new(&module.names.text(module.data_layout), &module.types)
    }

    pub fn new(text: &str, types: &Types) -> Result<Self, Diagnostic> {
        let mut layout = Self::parse(text)?;
        // Parts first, without recursion: a struct's fields may have later ids.
        layout.known = vec![None; types.count()];
        let mut seen = vec![false; types.count()];
        let mut stack: Vec<_> = types.iter().map(|(id, _)| (id, false)).collect();
        while let Some((id, parts_known)) = stack.pop() {
            if parts_known {
                layout.known[id.index()] = layout.measure(types, id);
            } else if !std::mem::replace(&mut seen[id.index()], true) {
                stack.push((id, true));
                if !matches!(types[id], Type::Pointer { .. }) {
                    stack.extend(types[id].parts().map(|part| (part, false)));
                }
            }
        }
        Ok(layout)
    }

    pub(crate) fn parse(text: &str) -> Result<Self, Diagnostic> {
        if text.len() > limits::LAYOUT_BYTES {
            return Err(*too_large(format!("the data layout is longer than {} bytes", limits::LAYOUT_BYTES)));
        }
        let mut layout = Self {
            big_endian: false,
            program_space: 0,
            alloca_space: 0,
            globals_space: 0,
            pointers: vec![PointerRule { space: 0, bits: 64, align: 8, index_bits: 64 }],
            alignments: vec![(b'i', 1, 1), (b'i', 8, 1), (b'i', 16, 2), (b'i', 32, 4), (b'i', 64, 4)],
            struct_align: 1,
            known: Vec::new(),
        };
        for part in text.split('-').filter(|part| !part.is_empty()) {
            layout.apply(part).ok_or_else(|| {
                Diagnostic::error("llvm-layout", format!("the data layout has a malformed part, {part:?}"))
            })?;
        }
        Ok(layout)
    }

    fn apply(&mut self, part: &str) -> Option<()> {
        let (letter, rest) = (part.as_bytes()[0], part.get(1..)?);
        let field = |index| rest.split(':').nth(index);
        let number = |index| field(index).and_then(|text| if text.is_empty() { Some(0) } else { text.parse().ok() });
        let align = |index| number(index).map(|bits: u32| u64::from(bits / 8).max(1)).filter(|n| n.is_power_of_two());
        match letter {
            b'e' | b'E' => self.big_endian = letter == b'E',
            b'P' => self.program_space = number(0)?,
            b'A' => self.alloca_space = number(0)?,
            b'G' => self.globals_space = number(0)?,
            b'a' => self.struct_align = align(1)?,
            b'i' | b'f' | b'v' => self.alignments.push((letter, number(0)?.into(), align(1)?)),
            // Letters between the `p` and the address space mark unstable and external representations.
            b'p' if rest.starts_with(['u', 'e']) => return self.apply(&part.replace(['u', 'e'], "")),
            b'p' => {
                let bits = number(1).filter(|&bits| bits > 0)?;
                let index_bits = number(4).filter(|&bits| bits > 0).unwrap_or(bits);
                self.pointers.push(PointerRule { space: number(0)?, bits, align: align(2)?, index_bits });
            }
            b'n' | b'm' | b's' | b'S' | b'F' => {}
            _ => return None,
        }
        Some(())
    }

    fn pointer(&self, space: u32) -> PointerRule {
        let rule = |space| self.pointers.iter().rfind(|rule| rule.space == space);
        *rule(space).or_else(|| rule(0)).unwrap_or(&self.pointers[0])
    }

    pub fn pointer_bits(&self, space: u32) -> u32 {
        self.pointer(space).bits
    }

    /// The width in which `getelementptr` computes.
    pub fn index_bits(&self, space: u32) -> u32 {
        self.pointer(space).index_bits
    }

    /// The distance between neighbours in an array. There is none for void, functions, opaque structs
    /// and what holds them, nor above 2^64.
    pub fn size_of(&self, types: &Types, ty: TypeId) -> Option<u64> {
        self.extent(types, ty)?.size()
    }

    /// How many bytes a store writes.
    pub fn stored_size_of(&self, types: &Types, ty: TypeId) -> Option<u64> {
        Some(self.extent(types, ty)?.stored)
    }

    pub fn align_of(&self, types: &Types, ty: TypeId) -> Option<u64> {
        Some(self.extent(types, ty)?.align)
    }

    /// The offset of each field of a struct. It ends early at a field without a size.
    pub fn field_offsets<'a>(&'a self, types: &'a Types, ty: TypeId) -> impl Iterator<Item = u64> {
        let packed = matches!(types[ty], Type::Struct { packed: true, .. });
        types[ty].parts().scan(0u64, move |end, field| {
            let extent = self.extent(types, field)?;
            let offset = if packed { *end } else { end.checked_next_multiple_of(extent.align)? };
            *end = offset.checked_add(extent.size()?)?;
            Some(offset)
        })
    }

    fn extent(&self, types: &Types, ty: TypeId) -> Option<Extent> {
        self.known.get(ty.index()).copied().unwrap_or_else(|| self.measure(types, ty))
    }

    fn scalar_bits(&self, ty: &Type) -> Option<u64> {
        Some(u64::from(match *ty {
            Type::Int(bits) => bits,
            Type::Float(kind) => kind.bits(),
            Type::Pointer { space, .. } => self.pointer_bits(space),
            Type::X86Mmx => 64,
            _ => return None,
        }))
    }

    fn measure(&self, types: &Types, ty: TypeId) -> Option<Extent> {
        let stated = |letter| self.alignments.iter().rev().filter(move |rule| rule.0 == letter);
        let exact_or_natural = |letter, bits: u64| {
            let stored = bits.div_ceil(8);
            let align = stated(letter).find(|rule| rule.1 == bits).map_or(stored.next_power_of_two(), |rule| rule.2);
            Some(Extent { stored, align })
        };
        match types[ty] {
            Type::Int(bits) => {
                let bits = u64::from(bits);
                let next_wider = stated(b'i').filter(|rule| rule.1 >= bits).min_by_key(|rule| rule.1);
                let rule = next_wider.or_else(|| stated(b'i').min_by_key(|rule| std::cmp::Reverse(rule.1)))?;
                Some(Extent { stored: bits.div_ceil(8), align: rule.2 })
            }
            Type::Float(kind) => exact_or_natural(b'f', kind.bits().into()),
            Type::X86Mmx => exact_or_natural(b'v', 64),
            Type::Vector { element, count } => {
                exact_or_natural(b'v', self.scalar_bits(&types[element])?.checked_mul(count.into())?)
            }
            Type::Pointer { space, .. } => {
                let rule = self.pointer(space);
                Some(Extent { stored: rule.bits.div_ceil(8).into(), align: rule.align })
            }
            // As in LLVM, SPIR-V's images, events and the like take the room of a pointer.
            Type::Target { .. } => {
                Some(Extent { stored: self.pointer_bits(0).div_ceil(8).into(), align: self.pointer(0).align })
            }
            Type::Array { element, count } => {
                let extent = self.extent(types, element)?;
                Some(Extent { stored: extent.size()?.checked_mul(count)?, align: extent.align })
            }
            Type::Struct { ref fields, packed, .. } => {
                let end = match fields.last() {
                    Some(&last) => self.field_offsets(types, ty).nth(fields.len() - 1)? + self.size_of(types, last)?,
                    None => 0,
                };
                let widest = fields.iter().filter_map(|&field| self.align_of(types, field)).max().unwrap_or(1);
                let (padding, align) = if packed { (1, 1) } else { (widest, widest.max(self.struct_align)) };
                Some(Extent { stored: end.checked_next_multiple_of(padding)?, align })
            }
            _ => None,
        }
    }
}
