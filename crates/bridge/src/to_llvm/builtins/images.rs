//! Reading, writing and measuring images.

use kferry_builtins::{Base, Image};
use kferry_ir::Id;
use kferry_llvm::{AttributeKind, BinaryOp, CastOp, TypeId, Value};
use kferry_spirv::spec::{ImageOperands, Op};

use super::Signs;
use crate::to_llvm::{Instruction, Translated, Translator, op_name, unsupported};

/// `CLK_R` and `CLK_SNORM_INT8`, which SPIR-V numbers 0.
const FIRST_ORDER: u32 = 0x10B0;
const FIRST_DATA_TYPE: u32 = 0x10D0;

/// A vector of three is passed as one of four.
fn padded(lanes: u8) -> u32 {
    u32::from(lanes).next_power_of_two()
}

impl Translator<'_> {
    pub(in crate::to_llvm) fn constant_sampler(&mut self, id: Id) -> Translated {
        let &[addressing, is_normalized, filter] = self.source.made_by(id).1 else {
            return unsupported("this sampler");
        };
        let (ty, bits) =
            (self.ty(self.source.type_of(id))?, self.i32(is_normalized | addressing << 1 | (filter + 1) << 4));
        Ok(self.call_symbol("__translate_sampler_initializer", ty, &[bits], &[AttributeKind::ReadNone]))
    }

    pub(super) fn image(&mut self, it: Instruction) -> Translated<Option<Value>> {
        let query = |this: &mut Self, name: &str, first: u32| {
            let operands = this.operands::<1>(it)?;
            let (answer, first) = (this.call_opencl(name, &operands, Signs::SIGNED)?, this.i32(first));
            let number =
                if this.out.as_unsigned(first) == Some(0) { answer } else { this.binary(BinaryOp::Sub, answer, first) };
            Ok::<_, kferry_base::Diagnostic>(this.resize(CastOp::ZExt, number, it.ty))
        };
        Ok(Some(match it.op {
            Op::Image => self.sampled(it.operands[0])?[0],
            Op::ImageSampleExplicitLod => self.sampled(it.operands[0]).and_then(|parts| self.read_texel(it, &parts))?,
            Op::ImageRead => self.operands::<1>(it).and_then(|image| self.read_texel(it, &image))?,
            Op::ImageWrite => self.write_texel(it)?,
            Op::ImageQuerySize | Op::ImageQuerySizeLod => self.image_size(it)?,
            Op::ImageQueryOrder => query(self, "get_image_channel_order", FIRST_ORDER)?,
            Op::ImageQueryFormat => query(self, "get_image_channel_data_type", FIRST_DATA_TYPE)?,
            Op::ImageQueryLevels => query(self, "get_image_num_mip_levels", 0)?,
            Op::ImageQuerySamples => query(self, "get_image_num_samples", 0)?,
            _ => return Ok(None),
        }))
    }

    fn sampled(&self, id: Id) -> Translated<[Value; 2]> {
        self.body.sampled.get(&id).copied().map_or_else(|| unsupported("a sampled image from elsewhere"), Ok)
    }

    fn kind_of_image(&self, image: Value) -> Translated<Image> {
        match self.handles.meaning(self.type_of(image)) {
            Some(Base::Image(image, _)) => Ok(image),
            _ => unsupported("an image that OpenCL lacks"),
        }
    }

    /// The arguments that image operands stand for, and the letters that end the function's name. SPIR-V before 1.4
    /// cannot say that a texel is unsigned.
    fn details(
        &mut self,
        it: Instruction,
        operands: &[u32],
        image: Image,
        texel: TypeId,
    ) -> Translated<(Vec<Value>, &'static str)> {
        use ImageOperands as I;
        let (&mask, ids) = operands.split_first().unwrap_or((&0, &[]));
        if mask & !(I::Lod.0 | I::Grad.0 | I::Sample.0 | I::SignExtend.0 | I::ZeroExtend.0 | I::Nontemporal.0) != 0 {
            return unsupported(format_args!("an {} with these image operands", op_name(it.op)));
        }
        let is_first_level = mask & I::Lod.0 != 0 && self.source.constant_bits(ids[0]) == Some(0);
        let mut values = self.all_values(&ids[is_first_level.into()..])?.into_vec();
        if mask & I::Grad.0 != 0 {
            values.iter_mut().for_each(|gradient| *gradient = self.with_lanes(*gradient, padded(image.dimensions())));
        }
        let letters = match self.out.types.scalar(texel) {
            TypeId::FLOAT => "f",
            TypeId::HALF => "h",
            _ if mask & I::ZeroExtend.0 != 0 => "ui",
            _ => "i",
        };
        Ok((values, letters))
    }

    /// `handles` is the image, and any sampler.
    fn read_texel(&mut self, it: Instruction, handles: &[Value]) -> Translated {
        let (image, place) = (self.kind_of_image(handles[0])?, self.value(it.operands[1])?);
        let place = self.with_lanes(place, padded(image.coordinates()));
        let (details, letters) = self.details(it, &it.operands[2..], image, it.ty)?;
        let texel =
            self.call_opencl(&format!("read_image{letters}"), &[handles, &[place], &details].concat(), Signs::SIGNED)?;
        Ok(match self.lanes_of(texel) {
            None if self.type_of(texel) == self.out.types.scalar(it.ty) => self.splat(it.ty, texel),
            _ => self.with_lanes(texel, self.out.types.lanes(it.ty).unwrap_or(1)),
        })
    }

    fn write_texel(&mut self, it: Instruction) -> Translated {
        let [handle, place, texel] = self.operands(it)?;
        let image = self.kind_of_image(handle)?;
        let place = self.with_lanes(place, padded(image.coordinates()));
        let texel = self.with_lanes(texel, if image.is_depth { 1 } else { 4 });
        let (level, letters) = self.details(it, &it.operands[3..], image, self.type_of(texel))?;
        self.call_opencl(
            &format!("write_image{letters}"),
            &[&[handle, place], &level[..], &[texel]].concat(),
            Signs::SIGNED,
        )
    }

    fn image_size(&mut self, it: Instruction) -> Translated {
        if it.operands.get(1).is_some_and(|&level| self.source.constant_bits(level) != Some(0)) {
            return unsupported("the size of a level other than the first");
        }
        let handle = self.operands::<1>(it)?;
        let (image, lane) = (self.kind_of_image(handle[0])?, self.out.types.scalar(it.ty));
        let extents = &["get_image_width", "get_image_height", "get_image_depth"][..image.dimensions().into()];
        let mut lanes = Vec::new();
        for name in extents.iter().chain(image.is_array.then_some(&"get_image_array_size")) {
            let extent = self.call_opencl(name, &handle, Signs::SIGNED)?;
            lanes.push(self.resize(CastOp::ZExt, extent, lane));
        }
        Ok(self.join(it.ty, &lanes))
    }
}
