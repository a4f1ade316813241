//! The size of a workgroup, whether a mode or the `WorkgroupSize` constant gives it.

use crate::prelude::{ExecutionMode as Mode, *};
use crate::rules::models::WORKGROUP;

pub fn check(cx: &Context) {
    let is_size = |decor: &&Decor| decor.kind == Decoration::BuiltIn && decor.value() == BuiltIn::WorkgroupSize.0;
    let constants: Vec<Inst> = cx.all_decorations().iter().filter(is_size).map(|decor| cx.def(decor.target)).collect();
    for &constant in constants.iter().filter(|constant| constant.op() == Op::ConstantComposite) {
        let literal = |part: Arg| part.int().filter(|_| part.def().op() == Op::Constant);
        if let [Some(x), Some(y), Some(z)] = [3, 4, 5].map(|word| literal(constant.arg(word))) {
            cx.report(fits(constant, [x, y, z], cx.entry_points()));
        }
    }
    for entry in cx.entry_points() {
        let modes = [Mode::LocalSize, Mode::LocalSizeId].map(|mode| entry.mode(mode));
        // The constant takes precedence over the modes.
        for mode in modes.into_iter().flatten().filter(|_| constants.is_empty()) {
            let value = |part: Arg| if mode.op() == Op::ExecutionMode { Some(part.word().into()) } else { part.int() };
            if let [Some(x), Some(y), Some(z)] = [3, 4, 5].map(|word| value(mode.arg(word))) {
                cx.report(fits(mode, [x, y, z], [entry]));
            }
        }
        let has_size = modes != [None; 2] || !constants.is_empty() || entry.has_mode(Mode::TileShadingRateQCOM);
        if cx.is_vulkan() && WORKGROUP.contains(&entry.model) && !has_size {
            let message = format_args!("{entry} needs LocalSize, LocalSizeId or a WorkgroupSize constant");
            cx.report(Err(entry.inst.fault("workgroup-size-missing StandaloneSpirv-None-10685", message)));
        }
    }
}

fn fits<'c>(i: Inst, [x, y, z]: [u64; 3], entries: impl IntoIterator<Item = EntryPoint<'c>>) -> Check {
    ensure!(i, x != 0 && y != 0 && z != 0, "workgroup-size-zero", "a workgroup of {x} by {y} by {z} is empty");
    let wraps = x.wrapping_mul(y).wrapping_mul(z) as u32 == 0;
    ensure!(i, !wraps, "workgroup-size-zero", "a workgroup of {x} by {y} by {z} is empty when counted in 32 bits");
    for entry in entries {
        ensure!(
            i,
            !entry.has_mode(Mode::DerivativeGroupQuadsKHR) || x % 2 == 0 && y % 2 == 0,
            "workgroup-size-derivatives StandaloneSpirv-DerivativeGroupQuadsKHR-10151",
            "{entry} has DerivativeGroupQuadsKHR, so its width {x} and height {y} must be even"
        );
        ensure!(
            i,
            !entry.has_mode(Mode::DerivativeGroupLinearKHR) || x.wrapping_mul(y).wrapping_mul(z) % 4 == 0,
            "workgroup-size-derivatives StandaloneSpirv-DerivativeGroupLinearKHR-10152",
            "{entry} has DerivativeGroupLinearKHR, so {x} by {y} by {z} invocations must be a multiple of 4"
        );
    }
    Ok(())
}
