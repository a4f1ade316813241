//! Passes that find a cheaper way to a value.

mod numbering;
mod propagate;
mod rules;
mod sweep;

pub use numbering::Reach;
pub use propagate::propagate_constants;
pub use rules::Rules;
pub use sweep::simplify;
