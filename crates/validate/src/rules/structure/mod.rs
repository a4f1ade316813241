//! How a module is built: its layout, ids, types, constants, functions and control flow.

mod branches;
mod capabilities;
mod constants;
mod constructs;
mod debug;
mod flow;
mod functions;
mod layout;
mod operands;
mod reconvergence;
mod requirements;
mod types;

pub use flow::Flow;
pub use functions::parameters;
pub use operands::Walk;

use crate::prelude::*;

pub const FAMILIES: &[Rules] =
    &[branches::RULES, capabilities::RULES, constants::RULES, debug::RULES, functions::RULES, types::RULES];

pub const PASSES: &[Pass] = &[functions::check_recursion];

/// What comes before the walk over the instructions. Tells whether the module is whole enough for that.
pub fn check_outline(cx: &Context) -> bool {
    cx.report(capabilities::version(cx));
    cx.report(capabilities::bound(cx));
    let is_whole = layout::check(cx);
    types::check(cx);
    is_whole
}

pub fn check_flow(cx: &Context, flow: &Flow) {
    flow::check(cx, flow);
    constructs::check(cx, flow);
    reconvergence::check(cx, flow);
}
