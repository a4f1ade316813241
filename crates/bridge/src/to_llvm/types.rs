//! Types.

use kferry_builtins::{Access, Base, Image, Space};
use kferry_ir::{self as ir, Id, Section};
use kferry_llvm::{Name, Type, TypeId};
use kferry_spirv::spec::{AccessQualifier, Decoration, Dim, Op, StorageClass};
use rustc_hash::FxHashMap;

use super::symbols::Namer;
use super::{Builtins, Translated, Translator, op_name, unsupported};

/// Images, samplers and their like, each a pointer to an opaque struct.
#[derive(Default)]
pub struct Handles {
    by_name: FxHashMap<Name, TypeId>,
    meanings: FxHashMap<TypeId, Base>,
}

impl Handles {
    pub fn meaning(&self, ty: TypeId) -> Option<Base> {
        self.meanings.get(&ty).copied()
    }
}

pub fn space_of(class: StorageClass) -> Translated<Space> {
    Ok(match class {
        // A built-in variable is copied to the stack where its address is needed.
        StorageClass::Function | StorageClass::Input => Space::Private,
        StorageClass::CrossWorkgroup => Space::Global,
        StorageClass::UniformConstant => Space::Constant,
        StorageClass::Workgroup => Space::Local,
        StorageClass::Generic => Space::Generic,
        _ => return unsupported(format_args!("storage class {}", class.0)),
    })
}

fn access_of(qualifier: Option<&u32>) -> Access {
    match qualifier.copied().map(AccessQualifier) {
        Some(AccessQualifier::WriteOnly) => Access::WriteOnly,
        Some(AccessQualifier::ReadWrite) => Access::ReadWrite,
        _ => Access::ReadOnly,
    }
}

impl Translator<'_> {
    pub(super) fn ty(&mut self, id: Id) -> Translated<TypeId> {
        if let Some(ty) = self.types[id as usize] {
            return Ok(ty);
        }
        // Only a pointer to a structure can be named before its declaration.
        match self.source.ty(id) {
            ir::Type::Pointer { class, pointee } if self.types[pointee as usize].is_some() => {
                let pointee = self.ty(pointee)?;
                Ok(self.out.pointer_to(pointee, space_of(class)? as u32))
            }
            _ => unsupported(format_args!("the type %{id}, an {},", op_name(self.source.made_by(id).0))),
        }
    }

    /// A structure may point to itself, so each gets its name first.
    pub(super) fn declare_structs(&mut self) {
        let (source, mut namer) = (self.source, Namer::default());
        for &inst in source.section(Section::Globals) {
            let id = source.result(inst);
            let name = match source.op(inst) {
                Op::TypeStruct => self.name_of(id),
                Op::TypeOpaque => self.out.names.intern(source.string_at(inst, 0)),
                _ => continue,
            };
            let is_reserved = self.out[name].starts_with(b"opencl.") || self.out[name].starts_with(b"spirv.");
            let name = if name.is_empty() || is_reserved { self.out.names.intern("struct.anon") } else { name };
            let name = namer.unique(&mut self.out.names, name);
            self.types[id as usize] = Some(self.out.types.intern(Type::Opaque { name }));
        }
    }

    /// A type that has no translation is an error only where it is used.
    pub(super) fn declare_type(&mut self, inst: ir::Inst) -> Translated<()> {
        let (source, id) = (self.source, self.source.result(inst));
        let ty = match (source.op(inst), source.operands(inst)) {
            (Op::TypeVoid, _) => TypeId::VOID,
            (Op::TypeBool, _) => TypeId::I1,
            (Op::TypeInt, &[width @ 1..=64, _]) => self.out.types.int(width),
            (Op::TypeFloat, [16]) => TypeId::HALF,
            (Op::TypeFloat, [32]) => TypeId::FLOAT,
            (Op::TypeFloat, [64]) => TypeId::DOUBLE,
            (Op::TypeVector, &[component, lanes]) => {
                let component = self.ty(component)?;
                self.out.types.vector(component, lanes)
            }
            (Op::TypeArray, &[element, length]) => {
                let Some(length) = source.constant_bits(length) else { return unsupported("this length of an array") };
                let element = self.ty(element)?;
                self.out.types.array(element, length)
            }
            (Op::TypePointer, &[class, pointee]) => {
                let pointee = Some(self.ty(pointee)?).filter(|&pointee| pointee != TypeId::VOID).unwrap_or(TypeId::I8);
                self.out.pointer_to(pointee, space_of(StorageClass(class))? as u32)
            }
            (Op::TypeFunction, [result, parameters @ ..]) => {
                let (result, parameters) = (self.ty(*result)?, self.all_types(parameters)?);
                self.out.types.function(result, &parameters, false)
            }
            (Op::TypeStruct, members) => {
                let (ty, fields) = (self.ty(id)?, self.all_types(members)?.into());
                let (name, packed) = (self.out[ty].struct_name(), source.has_decoration(id, Decoration::CPacked));
                self.out.types.define_struct(ty, Type::Struct { name, fields, packed });
                ty
            }
            (op, operands) => match self.handle(op, operands) {
                Some(ty) => ty,
                None => return Ok(()),
            },
        };
        self.types[id as usize] = Some(ty);
        Ok(())
    }

    fn all_types(&mut self, ids: &[Id]) -> Translated<Vec<TypeId>> {
        ids.iter().map(|&id| self.ty(id)).collect()
    }

    /// What a type is in OpenCL C, if it is a handle there.
    pub(super) fn handle_meaning(op: Op, operands: &[u32]) -> Option<Base> {
        Some(match (op, operands) {
            (Op::TypeImage, &[_, dim, depth, arrayed, multisampled, _, _, ref access @ ..]) => {
                let [is_depth, is_array, is_multisampled] = [depth, arrayed, multisampled].map(|flag| flag == 1);
                let image = Image { dim: Dim(dim), is_array, is_depth, is_multisampled };
                Base::Image(Image::ALL.iter().find(|known| known.0 == image)?.0, access_of(access.first()))
            }
            (Op::TypePipe, access) => Base::Pipe(access_of(access.first())),
            (Op::TypeSampler, _) => Base::Sampler,
            (Op::TypeEvent, _) => Base::Event,
            (Op::TypeReserveId, _) => Base::ReserveId,
            _ => return None,
        })
    }

    fn handle(&mut self, op: Op, operands: &[u32]) -> Option<TypeId> {
        let meaning = Self::handle_meaning(op, operands);
        let space = match op {
            Op::TypeImage | Op::TypeSampledImage | Op::TypePipe => Space::Global,
            Op::TypeSampler => Space::Constant,
            Op::TypeEvent | Op::TypeReserveId | Op::TypeDeviceEvent | Op::TypeQueue => Space::Private,
            _ => return None,
        };
        let name = match (self.builtins, op) {
            (Builtins::Spirv, _) => self.friendly_type_name(op, operands),
            // `builtins::images` keeps its two parts apart, so no value has this type.
            (_, Op::TypeSampledImage) => return Some(TypeId::VOID),
            (_, Op::TypeDeviceEvent) => "opencl.clk_event_t".to_owned(),
            (_, Op::TypeQueue) => "opencl.queue_t".to_owned(),
            _ => self.opencl_type_name(meaning?),
        };
        let name = self.out.names.intern(name);
        let opaque = *self.handles.by_name.entry(name).or_insert_with(|| self.out.types.intern(Type::Opaque { name }));
        let ty = self.out.pointer_to(opaque, space as u32);
        self.handles.meanings.extend(meaning.map(|meaning| (ty, meaning)));
        Some(ty)
    }

    fn opencl_type_name(&self, handle: Base) -> String {
        let short = |access| ["ro", "wo", "rw"][access as usize];
        match handle {
            Base::Image(image, _) if self.is_spir => format!("opencl.{}", image.name()),
            Base::Image(image, access) => format!("opencl.{}_{}_t", image.name().trim_end_matches("_t"), short(access)),
            Base::Pipe(access) => format!("opencl.pipe_{}_t", short(access)),
            Base::Sampler => "opencl.sampler_t".to_owned(),
            Base::Event => "opencl.event_t".to_owned(),
            _ => "opencl.reserve_id_t".to_owned(),
        }
    }

    /// Such as `spirv.Image._void_1_0_0_0_0_0_0`.
    fn friendly_type_name(&self, op: Op, operands: &[u32]) -> String {
        let stem = format!("spirv.{}", op_name(op).trim_start_matches("OpType"));
        let numbers = |numbers: &[u32]| numbers.iter().map(|number| format!("_{number}")).collect::<String>();
        let image = match (op, operands) {
            (Op::TypeImage, _) => operands,
            (Op::TypeSampledImage, &[image]) => self.source.made_by(image).1,
            (Op::TypePipe, _) => return format!("{stem}.{}", numbers(operands)),
            _ => return stem,
        };
        let sampled = match self.source.ty(image[0]) {
            ir::Type::Float { width: 16 } => "half",
            ir::Type::Float { .. } => "float",
            ir::Type::Int { .. } => "int",
            _ => "void",
        };
        format!("{stem}._{sampled}{}{}", numbers(&image[1..]), if image.len() < 8 { "_0" } else { "" })
    }

    /// The integer as wide as a pointer.
    pub(super) fn size_type(&self) -> TypeId {
        if self.address_bits == 32 { TypeId::I32 } else { TypeId::I64 }
    }
}
