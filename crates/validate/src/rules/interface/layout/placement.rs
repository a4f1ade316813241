//! Offsets and strides: that they are there, are aligned, and keep members and elements apart.

use std::fmt;

use rustc_hash::FxHashSet;

use super::measure::{Alignment, Bytes, MatrixLayout, Measures, is_relaxed};
use crate::prelude::{Decoration as D, *};

/// A vector may not cross a multiple of this many bytes.
const LINE: u64 = 16;

/// Walks types without recursion, and visits each once for each alignment and each place within a line.
pub struct Placement<'c> {
    measures: Measures,
    seen: FxHashSet<(usize, u64, Alignment)>,
    pending: Vec<(Ty<'c>, u64)>,
}

/// Why a type needs a layout.
#[derive(Clone, Copy)]
struct Demand<'c> {
    via: Inst<'c>,
    class: StorageClass,
    alignment: Alignment,
}

impl Demand<'_> {
    fn must(self, ty: Ty, holds: bool, code: &'static str, complaint: fmt::Arguments) -> Check {
        let (via, class, alignment) = (self.via, self.class.name(), self.alignment.name());
        ensure!(ty.def(), holds, code, "{complaint} ({via} puts {ty} in {class}, with {alignment} alignment)");
        Ok(())
    }
}

impl<'c> Placement<'c> {
    pub fn new(cx: &'c Context<'c>) -> Self {
        Self { measures: Measures::new(cx), seen: FxHashSet::default(), pending: Vec::new() }
    }

    pub fn check(&mut self, via: Inst<'c>, ty: Ty<'c>, class: StorageClass, alignment: Alignment) {
        if via.cx.options.skip_block_layout {
            return;
        }
        let demand = Demand { via, class, alignment };
        self.pending.push((ty, 0));
        while let Some((ty, start)) = self.pending.pop() {
            if (ty.is_struct() || ty.is_array()) && self.seen.insert((ty.slot(), start, alignment)) {
                let check =
                    if ty.is_struct() { self.structure(ty, start, demand) } else { self.array(ty, start, demand) };
                via.cx.report(check);
            }
        }
    }

    fn structure(&mut self, ty: Ty<'c>, start: u64, demand: Demand) -> Check {
        let mut members = Vec::with_capacity(ty.members().len());
        for (index, member) in ty.members().enumerate() {
            let offset = Bytes::offset(ty, index);
            demand.must(
                ty,
                offset != Bytes::Missing,
                "layout-undecorated",
                format_args!("member {index} needs an Offset"),
            )?;
            if member.without_arrays().op() == Op::TypeMatrix {
                let has = |kind| ty.member_decoration(index, kind).is_some();
                let is_whole = has(D::MatrixStride) && (has(D::RowMajor) || has(D::ColMajor));
                let complaint = format_args!("member {index} needs a MatrixStride, and RowMajor or ColMajor");
                demand.must(ty, is_whole, "layout-undecorated", complaint)?;
            }
            self.pending.extend(offset.known().map(|offset| (member, (start + offset % LINE) % LINE)));
            members.extend(offset.known().map(|offset| (offset, index)));
        }
        members.sort_unstable();
        let mut free = 0;
        for (place, &(offset, index)) in members.iter().enumerate() {
            let is_last = ty.member(index).op() != Op::TypeRuntimeArray || place + 1 == members.len();
            let complaint = format_args!("member {index} is a runtime array, so it must have the highest offset");
            demand.must(ty, is_last, "layout-runtime-array StandaloneSpirv-OpTypeRuntimeArray-04680", complaint)?;
            let end = self.member(ty, index, offset, start, demand)?;
            let complaint = format_args!("member {index} is at offset {offset}, but the one before reaches to {free}");
            demand.must(ty, offset >= free, "layout-overlap", complaint)?;
            free = end;
        }
        Ok(())
    }

    /// Gives the first offset that is free after the member.
    fn member(&self, ty: Ty, index: usize, offset: u64, start: u64, demand: Demand) -> Check<u64> {
        let (member, matrix) = (ty.member(index), MatrixLayout::of_member(ty, index));
        let is_packed = demand.alignment == Alignment::Scalar;
        let is_loose_vector = member.is_vector() && is_relaxed(ty.cx) && !is_packed;
        let alignment = self.measures.member_alignment(member, matrix, demand.alignment);
        let size = self.measures.size(member, matrix);
        let complaint = format_args!("member {index} is at offset {offset}, which is no multiple of {alignment}");
        demand.must(ty, offset.is_multiple_of(alignment), "layout-offset", complaint)?;
        let within = (start + offset % LINE) % LINE;
        let straddles = is_loose_vector && within != 0 && within + size > LINE;
        let complaint =
            format_args!("the vector in member {index}, at offset {offset}, crosses a multiple of 16 bytes");
        demand.must(ty, !straddles, "layout-straddle", complaint)?;
        if member.without_arrays().op() == Op::TypeMatrix {
            let complaint =
                format_args!("member {index} has MatrixStride {}, which is no multiple of {alignment}", matrix.stride);
            demand.must(ty, matrix.stride.is_multiple_of(alignment), "layout-stride", complaint)?;
            let line = matrix.line_size(member.without_arrays());
            let complaint = format_args!("member {index} has MatrixStride {}, but needs {line} bytes", matrix.stride);
            demand.must(ty, matrix.stride >= line, "layout-overlap", complaint)?;
        }
        let mut array = member;
        while array.is_array() {
            self.stride(array, matrix, demand)?;
            array = array.element();
        }
        let is_padded = !is_packed && (member.is_struct() || member.is_array());
        let end = offset.saturating_add(size);
        Ok(if is_padded { end.checked_next_multiple_of(alignment).unwrap_or(end) } else { end })
    }

    fn array(&mut self, ty: Ty<'c>, start: u64, demand: Demand) -> Check {
        let stride = Bytes::stride(ty);
        if stride == Bytes::Later {
            return Ok(());
        }
        // As in spirv-val, only the first element of an array of unknown length is placed.
        let count = u64::from(ty.count()).clamp(1, LINE);
        let step = stride.known().unwrap_or(0) % LINE;
        self.pending.extend((0..count).rev().map(|index| (ty.element(), (start + index * step) % LINE)));
        let has_stride =
            stride != Bytes::Missing || ty.element().is_block() && demand.class != StorageClass::PhysicalStorageBuffer;
        demand.must(ty, has_stride, "layout-undecorated", format_args!("the array needs an ArrayStride"))?;
        // An array of matrices is checked with the member that says how they are laid out.
        if ty.without_arrays().op() == Op::TypeMatrix {
            return Ok(());
        }
        self.stride(ty, MatrixLayout::default(), demand)
    }

    fn stride(&self, ty: Ty, matrix: MatrixLayout, demand: Demand) -> Check {
        let Bytes::Known(stride) = Bytes::stride(ty) else { return Ok(()) };
        let (alignment, size) =
            (self.measures.alignment(ty, matrix, demand.alignment), self.measures.size(ty.element(), matrix));
        let complaint = format_args!("the ArrayStride {stride} is no positive multiple of {alignment}");
        demand.must(ty, stride != 0 && stride.is_multiple_of(alignment), "layout-stride", complaint)?;
        let complaint = format_args!("the ArrayStride is {stride}, but an element takes {size} bytes");
        demand.must(ty, stride >= size, "layout-overlap", complaint)
    }
}
