//! Constants, and the variables of the module.

use std::collections::BTreeMap;

use kferry_builtins::{Space, constant_sampler};
use kferry_ir::{self as ir, Id};
use kferry_spirv::spec::{Decoration, LinkageType, Op, StorageClass};

use super::Lowering;
use super::objects::{Memory, Storage};
use crate::arithmetic::little_endian;
use crate::limits::with_stack;
use crate::statics::Address;
use crate::tree::{Expr, Initial, Var};
use crate::types::{Type, TypeKind};

/// An instruction holds no more operands. A longer array is kept as rows of integers.
const LONGEST_COMPOSITE: u64 = 65_532;
const ROW_BYTES: u64 = 1 << 15;

/// An object's first value. Past the last byte it is zero.
#[derive(Default)]
pub struct Image {
    bytes: Vec<u8>,
    /// By offset: addresses that only the driver can work out.
    addresses: BTreeMap<u64, Id>,
}

impl Image {
    fn bytes(&self, offset: u64, size: u64) -> &[u8] {
        let rest = self.bytes.get(offset as usize..).unwrap_or_default();
        &rest[..rest.len().min(size as usize)]
    }

    fn is_zero(&self, offset: u64, size: u64) -> bool {
        self.bytes(offset, size).iter().all(|&byte| byte == 0)
            && self.addresses.range(offset..offset + size).next().is_none()
    }
}

/// What building a constant from an image has found.
#[derive(Default)]
struct Progress {
    is_too_long: bool,
    placed_addresses: usize,
}

impl Lowering<'_> {
    pub fn constant(&mut self, lanes: &[u64], ty: Type) -> Id {
        let id = self.value_type(ty);
        match (self.unit.types.kind(ty), lanes) {
            (TypeKind::Number(..), &[bits]) => self.builder.constant(id, bits),
            (TypeKind::Number(..), _) => {
                let component = self.builder.lanes(id).0;
                let parts: Vec<Id> = lanes.iter().map(|&bits| self.builder.constant(component, bits)).collect();
                self.builder.composite(id, &parts)
            }
            (TypeKind::Sampler, &[bits]) if self.options.for_spir => self.builder.constant(id, bits),
            (TypeKind::Sampler, &[bits]) => constant_sampler(&mut self.builder, bits as u32),
            (_, &[address @ (1..)]) => {
                let address = self.size(address);
                self.builder.value(Op::ConvertUToPtr, id, &[address])
            }
            _ => self.builder.null(id),
        }
    }

    pub fn size(&mut self, value: u64) -> Id {
        let ty = self.builder.size();
        self.builder.constant(ty, value)
    }

    /// Makes a variable of the module, and gives its address.
    pub fn module_variable(&mut self, handle: Var) -> Id {
        let variable = &self.unit[handle];
        self.variables[handle.0 as usize] = Storage::BeingMade;
        let image = match &variable.initial {
            _ if !variable.is_defined || variable.ty.space == Some(Space::Local) => None,
            Initial::None => Some(Image::default()),
            Initial::Text(text) => Some(Image { bytes: text.clone(), ..Image::default() }),
            &Initial::Value(value) => Some(self.image(&[(0, value)], true)),
            Initial::Pieces(pieces) => Some(self.image(pieces, true)),
        };
        let (id, is_whole) = self.global(variable.ty, image.as_ref());
        if !is_whole {
            self.refuse(variable.place, "an address in a packed union's initializer is not implemented");
        }
        if let Some(name) = variable.name.map(|name| self.unit.symbols.text(name)) {
            // SPIR names a kernel's `local` variable after the kernel.
            let owner = self.current.filter(|_| self.options.for_spir && variable.ty.space == Some(Space::Local));
            let prefix = owner.map(|kernel| [self.unit.symbols.text(self.unit[kernel].name), b"."].concat());
            self.builder.name(id, &[&prefix.unwrap_or_default(), name].concat());
            if variable.is_external {
                self.builder.link(
                    id,
                    name,
                    if variable.is_defined { LinkageType::Export } else { LinkageType::Import },
                );
            }
        }
        id
    }

    /// A constant that holds the constant ones among the pieces.
    pub fn template(&mut self, ty: Type, pieces: &[(u64, Expr)]) -> Memory {
        let (ty, image) = (ty.plain().in_space(Space::Constant), self.image(pieces, false));
        Memory { pointer: self.global(ty, Some(&image)).0, ty }
    }

    /// It says too whether every address found a place.
    fn global(&mut self, ty: Type, image: Option<&Image>) -> (Id, bool) {
        let (mut pointee, mut progress) = (self.memory_type(ty), Progress::default());
        let mut initializer = image.map(|image| self.typed_constant(ty, pointee, image, 0, &mut progress));
        let mut alignment = self.unit.types.alignment(ty);
        if let Some(image) = image.filter(|_| progress.is_too_long) {
            let word = u64::from(self.options.target.address_bits / 8);
            let (row, size) = (self.integers(word, ROW_BYTES), self.unit.types.size(ty).unwrap_or(0));
            let rows = size.div_ceil(ROW_BYTES);
            (pointee, progress, alignment) = (self.builder.array(row, rows), Progress::default(), alignment.max(word));
            initializer = Some(self.raw_constant(pointee, rows * ROW_BYTES, image, 0, &mut progress));
        }
        let space = ty.space.unwrap_or(Space::Constant);
        let id = self.builder.global(space.storage_class(), pointee, initializer);
        self.builder.decorate(id, Decoration::Alignment, &[alignment as u32]);
        if space == Space::Constant {
            self.builder.decorate(id, Decoration::Constant, &[]);
        }
        (id, !progress.is_too_long && image.is_none_or(|image| image.addresses.len() == progress.placed_addresses))
    }

    fn image(&mut self, pieces: &[(u64, Expr)], has_addresses: bool) -> Image {
        let mut image = Image::default();
        for &(offset, piece) in pieces {
            let ty = self.unit[piece].ty;
            let address = self.unit.static_pointer(piece).filter(|_| has_addresses);
            let lanes = match (self.unit.constant(piece), &address) {
                (Some(lanes), _) => lanes,
                (None, Some(Address { variable: None, offset })) => std::slice::from_ref(offset),
                (None, &Some(Address { variable: Some(variable), offset: distance })) => {
                    image.addresses.extend(self.static_address(variable, distance, piece).map(|id| (offset, id)));
                    continue;
                }
                (None, None) => continue,
            };
            let width = ty.as_number().map_or(self.options.target.address_bits, |number| number.0.bits()) as usize / 8;
            let (start, end) = (offset as usize, offset as usize + width * lanes.len());
            image.bytes.resize(image.bytes.len().max(end), 0);
            for (bytes, bits) in image.bytes[start..end].chunks_mut(width).zip(lanes) {
                bytes.copy_from_slice(&bits.to_le_bytes()[..width]);
            }
        }
        image
    }

    fn static_address(&mut self, variable: Var, offset: u64, user: Expr) -> Option<Id> {
        let Storage::Memory(base) = with_stack(|| self.variable(variable)) else {
            self.refuse(self.unit[user].place, "an initializer that leads back to its own variable is not implemented");
            return None;
        };
        if offset == 0 {
            return Some(base);
        }
        let bytes = self.pointer_to(self.unit[variable].ty.carried_to(Type::VOID));
        let operands = [self.constant_as(bytes, base), self.size(offset)];
        Some(self.builder.constant_operation(Op::PtrAccessChain, bytes, &operands))
    }

    /// A constant address, as another pointer or as an integer.
    fn constant_as(&mut self, ty: Id, address: Id) -> Id {
        match (self.builder.ty(self.builder.type_of(address)), self.builder.ty(ty)) {
            (from, to) if from == to => address,
            (ir::Type::Pointer { class: old, .. }, ir::Type::Pointer { class: StorageClass::Generic, pointee })
                if old != StorageClass::Generic =>
            {
                let named = self.builder.pointer(old, pointee);
                let named = self.constant_as(named, address);
                self.builder.constant_operation(Op::PtrCastToGeneric, ty, &[named])
            }
            (_, ir::Type::Pointer { .. }) => self.builder.constant_operation(Op::Bitcast, ty, &[address]),
            _ => self.builder.constant_operation(Op::ConvertPtrToU, ty, &[address]),
        }
    }

    /// `id` is the SPIR-V type that `ty` has at this place.
    fn typed_constant(&mut self, ty: Type, id: Id, image: &Image, offset: u64, progress: &mut Progress) -> Id {
        let types = &self.unit.types;
        let size = types.size(ty).unwrap_or(0);
        let parts: Vec<Id> = match (types.element(ty), types.record(ty), self.builder.ty(id)) {
            _ if image.is_zero(offset, size) && types.is_aggregate(ty) => return self.builder.null(id),
            (Some((element, Some(length @ ..=LONGEST_COMPOSITE))), _, ir::Type::Array { element: inner }) => (0
                ..length)
                .map(|index| self.typed_constant(element, inner, image, offset + index * (size / length), progress))
                .collect(),
            (Some(_), ..) => {
                progress.is_too_long = true;
                return self.builder.null(id);
            }
            (_, Some(record), _) => {
                let members = self.layout(ty).members.clone();
                let mut fields =
                    record.fields.iter().filter(|field| types.size(field.ty).is_some_and(|size| size > 0)).peekable();
                let member = |&(start, inner): &(u64, Id)| match fields.next_if(|field| field.offset == start) {
                    _ if record.is_union => self.raw_constant(inner, size, image, offset, progress),
                    Some(field) => with_stack(|| self.typed_constant(field.ty, inner, image, offset + start, progress)),
                    None => self.builder.null(inner),
                };
                members.iter().map(member).collect()
            }
            _ => return self.raw_constant(id, size, image, offset, progress),
        };
        self.builder.composite(id, &parts)
    }

    /// Of a number, a pointer, or arrays of those.
    fn raw_constant(&mut self, ty: Id, size: u64, image: &Image, offset: u64, progress: &mut Progress) -> Id {
        let (element, length, stride) = match self.builder.ty(ty) {
            ir::Type::Array { .. } if image.is_zero(offset, size) => return self.builder.null(ty),
            ir::Type::Array { element } => {
                let stride = if let ir::Type::Int { width } = self.builder.ty(element) {
                    u64::from(width / 8)
                } else {
                    ROW_BYTES
                };
                (element, size / stride, stride)
            }
            ir::Type::Vector { component, lanes } => {
                (component, lanes.into(), size / u64::from(lanes.next_power_of_two()))
            }
            kind => {
                if let Some(&address) =
                    image.addresses.get(&offset).filter(|_| size * 8 == self.options.target.address_bits.into())
                {
                    progress.placed_addresses += 1;
                    return self.constant_as(ty, address);
                }
                return match (kind, little_endian(image.bytes(offset, size))) {
                    (ir::Type::Pointer { .. }, 0) => self.builder.null(ty),
                    (ir::Type::Pointer { .. }, address) => {
                        let address = self.size(address);
                        self.builder.constant_operation(Op::ConvertUToPtr, ty, &[address])
                    }
                    (_, bits) => self.builder.constant(ty, bits),
                };
            }
        };
        if length > LONGEST_COMPOSITE {
            progress.is_too_long = true;
            return self.builder.null(ty);
        }
        let parts: Vec<Id> = (0..length)
            .map(|index| self.raw_constant(element, stride, image, offset + index * stride, progress))
            .collect();
        self.builder.composite(ty, &parts)
    }
}
