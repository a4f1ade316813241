//! Vulkan's rules for built-ins: their types, storage classes and execution models.

mod table;

use std::fmt;

use table::{Mesh, Number, Row, row_of};

use super::combinations::Subject;
use super::static_use::dependents;
use crate::prelude::{
    BuiltIn as B, Decoration as D, ExecutionMode as Mode, ExecutionModel as Model, StorageClass as Class, *,
};
use crate::rules::operations::advise_if;

pub fn check(cx: &Context) {
    if !cx.is_vulkan() {
        return;
    }
    for run in cx.all_decorations().chunk_by(|a, b| a.target == b.target) {
        let (target, mut usage) = (cx.def(run[0].target), None);
        for decor in run.iter().filter(|decor| decor.kind == D::BuiltIn && target.op() != Op::DecorationGroup) {
            let usage = usage.get_or_insert_with(|| Usage::of(target));
            let (site, name) = (cx.at(decor.source as usize), BuiltIn(decor.value()));
            cx.report(Declared { decor, site, target, name }.check(usage));
        }
    }
}

/// What becomes of the variable, constant or structure that has a built-in.
struct Usage<'c> {
    /// The pointer types and variables that hold it, with their storage classes.
    holders: Vec<(Inst<'c>, Class)>,
    /// Each entry point that reaches a use, and the storage class of the variable that it uses, if any.
    users: Vec<(EntryPoint<'c>, Option<Inst<'c>>)>,
}

impl<'c> Usage<'c> {
    fn of(target: Inst<'c>) -> Self {
        let class = |i: Inst| if i.is_variable() { i.storage_class() } else { i.cx.ty(i.id()).storage_class() };
        let all = dependents(target);
        let holders: Vec<_> = all.iter().filter_map(|&i| Some((i, class(i)?))).collect();
        let mut users: Vec<_> = all.iter().flat_map(|i| i.entry_points()).map(|entry| (entry, None)).collect();
        for &(holder, _) in &holders {
            users.extend(dependents(holder).iter().flat_map(|i| i.entry_points()).map(|entry| (entry, Some(holder))));
        }
        let key = |(entry, holder): &(EntryPoint, Option<Inst>)| {
            (entry.inst.index(), usize::MAX - holder.map_or(0, Inst::index))
        };
        users.sort_unstable_by_key(key);
        users.dedup_by_key(|user| key(user));
        Self { holders, users }
    }
}

#[derive(Clone, Copy)]
struct Declared<'c> {
    decor: &'c Decor<'c>,
    site: Inst<'c>,
    target: Inst<'c>,
    name: BuiltIn,
}

impl<'c> Declared<'c> {
    fn must(self, holds: bool, code: &'static str, number: Number, complaint: fmt::Arguments) -> Check {
        if holds {
            return Ok(());
        }
        let (name, place) = (self.name.name(), Subject(self.site.cx, self.decor));
        let fault = self.site.fault(code, format_args!("{name}, on {place}, {complaint}"));
        Err(if number == 0 { fault } else { fault.with_vuid(|| format!("{name}-{name}-{number:05}")) })
    }

    fn ty(self) -> Ty<'c> {
        match self.decor.member {
            Some(member) => self.site.cx.ty(self.decor.target).member(member as usize),
            None if self.target.is_variable() => self.target.data_type(),
            None => self.target.ty(),
        }
    }

    fn has(self, kind: Decoration) -> bool {
        self.site.cx.decorations_at(self.decor.target, self.decor.member).iter().any(|decor| decor.kind == kind)
    }

    fn check(self, usage: &Usage<'c>) -> Check {
        let row = row_of(self.name);
        let is_heap = matches!(self.name, B::SamplerHeapEXT | B::ResourceHeapEXT);
        let may_be_member = !is_heap && row.is_none_or(|row| row.may_be_member);
        self.must(
            may_be_member || self.decor.member.is_none(),
            "built-in-member",
            0,
            format_args!("cannot be a member"),
        )?;
        self.declaration()?;
        let Some(row) = row else { return Ok(()) };
        if row.arrayed_in.is_none() {
            self.has_type(row, false)?;
        }
        let (classes, number) = row.classes;
        for &(holder, class) in
            usage.holders.iter().filter(|(_, class)| !classes.is_empty() && !classes.contains(class))
        {
            let wanted = one_of(classes.iter().map(|class| class.name()));
            self.must(
                false,
                "built-in-class",
                number,
                format_args!("is for {wanted}, but {holder} is in {}", class.name()),
            )?;
        }
        usage.users.iter().try_for_each(|&(entry, holder)| self.used_by(row, entry, holder))
    }

    /// The rules that only one or two built-ins have.
    fn declaration(self) -> Check {
        match self.name {
            B::VertexId => self.must(false, "built-in-vulkan", 0, format_args!("is not for Vulkan: use VertexIndex")),
            B::WorkgroupSize => {
                self.must(self.target.is_constant(), "built-in-constant", 4426, format_args!("must be a constant"))
            }
            B::TessLevelInner | B::TessLevelOuter => self
                .must(self.has(D::Patch), "built-in-patch", 0, format_args!("needs Patch as well"))
                .with_vuid(|| "StandaloneSpirv-TessLevelInner-10880"),
            B::SamplerHeapEXT | B::ResourceHeapEXT if self.target.op() == Op::UntypedVariableKHR => {
                let is_uniform = self.target.storage_class() == Some(Class::UniformConstant);
                let number = if self.name == B::SamplerHeapEXT { 11239 } else { 11241 };
                self.must(is_uniform, "built-in-class", number, format_args!("is for UniformConstant"))
            }
            _ => Ok(()),
        }
    }

    fn has_type(self, row: Row, may_be_arrayed: bool) -> Check {
        let ((wanted, number), ty) = (row.ty, self.ty());
        let is_arrayed = may_be_arrayed && self.decor.member.is_none() && ty.op() == Op::TypeArray;
        let fits = wanted.admits(ty) || is_arrayed && wanted.admits(ty.element());
        self.must(fits, "built-in-type", number, format_args!("must be {wanted}, not {ty}"))
    }

    fn used_by(self, row: Row, entry: EntryPoint<'c>, holder: Option<Inst<'c>>) -> Check {
        let (models, number) = row.models;
        if !models.is_empty() && !models.contains(&entry.model) {
            let wanted = one_of(models.iter().map(|model| model.name()));
            self.must(false, "built-in-model", number, format_args!("is only for {wanted}, but {entry} uses it"))?;
        }
        if let Some(holder) = holder {
            let class = holder.storage_class().or(holder.cx.ty(holder.id()).storage_class());
            for &(_, wanted, number) in row.directions.iter().filter(|(models, ..)| models.contains(&entry.model)) {
                let complaint = format_args!("must be an {} of {entry}", wanted.name());
                self.must(class == Some(wanted), "built-in-class", number, complaint)?;
            }
        }
        match (row.mesh, row.arrayed_in) {
            (Mesh::PerPrimitive { decoration, ty, size }, _) if entry.model == Model::MeshEXT => {
                self.per_primitive(row, entry, decoration, ty)?;
                let size = size + u32::from(self.decor.member.is_some());
                if let Some(variable) = holder.filter(|holder| holder.is_variable()) {
                    self.one_for_each_primitive(entry, variable.data_type(), size)?;
                }
            }
            (Mesh::Indices { topology, mode, size }, _) => {
                let complaint = format_args!("needs {} in {entry}", topology.name());
                self.must(entry.has_mode(topology), "built-in-mode", mode, complaint)?;
                // Only here may a specialization constant give the length.
                if self.ty().count() != 0 {
                    self.one_for_each_primitive(entry, self.ty(), size)?;
                }
            }
            (_, Some(arrayed_in)) => self.has_type(row, arrayed_in.contains(&entry.model))?,
            _ => {}
        }
        self.stage(entry)
    }

    fn per_primitive(self, row: Row, entry: EntryPoint, decoration: Number, number: Number) -> Check {
        let (wanted, ty) = (row.ty.0, self.ty());
        let fits = match self.decor.member {
            Some(_) => wanted.admits(ty) && self.target.is_decorated(D::Block),
            None => ty.op() == Op::TypeArray && wanted.admits(ty.element()),
        };
        let complaint = format_args!("must be {wanted} within an array or a Block, since {entry} uses it");
        self.must(fits, "built-in-type", number, complaint)?;
        let complaint = format_args!("needs PerPrimitiveEXT as well, since {entry} uses it");
        let marked = self.must(self.has(D::PerPrimitiveEXT), "built-in-per-primitive", decoration, complaint);
        // spirv-val is content with the decoration on any member.
        let is_near = self.site.cx.decorations(self.decor.target).iter().any(|decor| decor.kind == D::PerPrimitiveEXT);
        advise_if(is_near, self.site, marked)
    }

    fn one_for_each_primitive(self, entry: EntryPoint, array: Ty, number: Number) -> Check {
        let Some(primitives) = entry.mode(Mode::OutputPrimitivesEXT).map(|mode| mode.word(3)) else { return Ok(()) };
        let fits = !array.is_array() || array.count() == primitives;
        let complaint = format_args!("has {} elements, but {entry} makes {primitives} primitives", array.count());
        self.must(fits, "built-in-size", number, complaint)
    }

    /// What a few built-ins ask of the stage that uses them.
    fn stage(self, entry: EntryPoint) -> Check {
        use Capability as Can;
        let needs = |any: &[Capability], number| {
            if self.site.cx.has_any(any) {
                return Ok(());
            }
            let names = one_of(any.iter().map(|one| one.name()));
            self.must(
                false,
                "built-in-capability",
                number,
                format_args!("needs the capability {names}, since {entry} uses it"),
            )
        };
        match (self.name, entry.model) {
            (B::ViewIndex, Model::GLCompute) => {
                self.must(false, "built-in-model", 4401, format_args!("is not for {entry}"))
            }
            (B::FragDepth, _) => {
                let complaint = format_args!("needs DepthReplacing in {entry}");
                self.must(entry.has_mode(Mode::DepthReplacing), "built-in-mode", 4216, complaint)
            }
            (B::Layer, Model::Vertex | Model::TessellationEvaluation) => {
                needs(&[Can::ShaderLayer, Can::ShaderViewportIndexLayerEXT], 4273)
            }
            (B::ViewportIndex, Model::Vertex | Model::TessellationEvaluation) => {
                needs(&[Can::ShaderViewportIndex, Can::ShaderViewportIndexLayerEXT], 4405)
            }
            (B::PrimitiveId, Model::Fragment) => {
                needs(&[Can::Geometry, Can::Tessellation, Can::MeshShadingEXT, Can::MeshShadingNV], 0)
                    .with_vuid(|| "PrimitiveId-Fragment-04333")
            }
            _ => Ok(()),
        }
    }
}
