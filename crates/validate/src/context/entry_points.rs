//! Entry points, their modes, and the limits on which of them may reach an instruction.

use std::fmt;

use kferry_spirv::spec::{ExecutionMode, ExecutionModel, Op};

use super::{Arg, Context, Inst, Named, one_of};
use crate::fault::Check;

/// It shows as `the Fragment entry point "main"`.
#[derive(Clone, Copy)]
pub struct EntryPoint<'c> {
    pub inst: Inst<'c>,
    pub model: ExecutionModel,
    /// The id of its function.
    pub function: u32,
}

impl<'c> EntryPoint<'c> {
    fn new(inst: Inst<'c>) -> Self {
        let first = if inst.op() == Op::EntryPoint { 1 } else { 2 };
        Self { inst, model: ExecutionModel(inst.word(first)), function: inst.word(first + 1) }
    }

    pub fn interface(self) -> impl Iterator<Item = Arg<'c>> + Clone {
        self.inst.id_args().skip(if self.inst.op() == Op::EntryPoint { 1 } else { 2 })
    }

    /// The `OpExecutionMode`s and `OpExecutionModeId`s of its function.
    pub fn modes(self) -> impl Iterator<Item = Inst<'c>> + Clone {
        let cx = self.inst.cx;
        cx.execution_modes.get(&self.function).into_iter().flatten().map(|&index| cx.at(index as usize))
    }

    pub fn mode(self, mode: ExecutionMode) -> Option<Inst<'c>> {
        self.modes().find(|inst| inst.word(2) == mode.0)
    }

    pub fn has_mode(self, mode: ExecutionMode) -> bool {
        self.mode(mode).is_some()
    }
}

impl fmt::Display for EntryPoint<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "the {} entry point {:?}", self.model.name(), self.inst.string())
    }
}

impl<'c> Context<'c> {
    pub fn entry_points(&'c self) -> impl ExactSizeIterator<Item = EntryPoint<'c>> + Clone {
        (0..self.entry_points.len() as u32).map(|place| self.entry_point(place))
    }

    fn entry_point(&'c self, place: u32) -> EntryPoint<'c> {
        EntryPoint::new(self.at(self.entry_points[place as usize] as usize))
    }
}

impl<'c> Inst<'c> {
    /// Every entry point that reaches its function. There are none for an instruction outside functions.
    pub fn entry_points(self) -> impl Iterator<Item = EntryPoint<'c>> + Clone {
        self.function().into_iter().flat_map(|function| &function.reached_by).map(|&place| self.cx.entry_point(place))
    }

    /// One of [`Self::entry_points`] for each execution model among them.
    pub fn models(self) -> impl Iterator<Item = EntryPoint<'c>> + Clone {
        let places = self.function().into_iter().flat_map(|function| &function.reached_by_model);
        places.map(|&place| self.cx.entry_point(place))
    }

    /// Fails if an entry point of another model reaches this use of `what`.
    pub fn only_in(self, code: &'static str, what: impl fmt::Display, models: &[ExecutionModel]) -> Check {
        let Some(entry) = self.models().find(|entry| !models.contains(&entry.model)) else { return Ok(()) };
        let allowed = one_of(models.iter().map(|model| model.name()));
        Err(self.fault(code, format_args!("{what} is only for {allowed}, but {entry} reaches it")))
    }

    /// Fails if an entry point of one of these models reaches this use of `what`.
    pub fn never_in(self, code: &'static str, what: impl fmt::Display, models: &[ExecutionModel]) -> Check {
        let Some(entry) = self.models().find(|entry| models.contains(&entry.model)) else { return Ok(()) };
        Err(self.fault(code, format_args!("{what} is not for {}, but {entry} reaches it", entry.model.name())))
    }
}
