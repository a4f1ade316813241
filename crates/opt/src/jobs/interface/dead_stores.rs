//! Removes the stores to outputs that neither the next stage, nor this one, nor transform feedback reads.

use super::places::Places;
use super::{LiveInputs, ports, stage_of};
use crate::jobs::prelude::*;

pub fn run(module: &mut Module, live: &LiveInputs) -> Outcome {
    let model = stage_of(module)?;
    if model > ExecutionModel::Geometry {
        let message = "dead output stores are found in vertex, tessellation and geometry shaders only";
        return Err(Diagnostic::error("one-stage", message));
    }
    let (places, mut dead) = (Places::new(module), Vec::new());
    for port in ports(module, model, StorageClass::Output).into_iter().filter(|port| !port.is_captured(module)) {
        let is_store = |user| module.op(user) == Op::Store && module.target(module.operands(user)[1]).is_none();
        let (stores, reads): (Vec<_>, Vec<_>) =
            places.accesses(port).into_iter().partition(|access| is_store(access.0));
        let read_here = LiveInputs::new(reads.into_iter().flat_map(|access| access.1));
        let is_dead = |place| !live.needs(place) && !read_here.needs(place);
        dead.extend(stores.iter().filter(|store| store.1.iter().all(is_dead)).map(|store| store.0));
    }
    dead.into_iter().for_each(|store| module.remove(store));
    Ok(())
}
