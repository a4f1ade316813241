//! Passes that find a cheaper way to a value.

mod lane_paths;
mod numbering;
mod propagate;
mod rules;
mod sweep;

pub use lane_paths::split_lane_paths;
pub use numbering::Reach;
pub use propagate::propagate_constants;
pub use rules::Rules;
pub use sweep::simplify;
