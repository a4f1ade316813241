//! The variables that a descriptor set and a binding name.

pub mod combine_samplers;
pub mod flatten_arrays;
pub mod renumber;
pub mod split;
pub mod split_samplers;
pub mod variable_indexes;

use std::fmt;
use std::str::FromStr;

use super::prelude::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Binding {
    pub set: u32,
    pub number: u32,
}

impl Binding {
    fn of(module: &Module, variable: Id) -> Option<Self> {
        let value = |decoration| module.decoration_value(variable, decoration);
        Some(Self { set: value(Decoration::DescriptorSet)?, number: value(Decoration::Binding)? })
    }
}

/// `SET:NUMBER`.
impl FromStr for Binding {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let pair = text.split_once(':').and_then(|(set, number)| set.parse().ok().zip(number.parse().ok()));
        pair.map(|(set, number)| Self { set, number }).ok_or_else(|| format!("`{text}` is not two numbers, as in 0:3"))
    }
}

impl fmt::Display for Binding {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}:{}", self.set, self.number)
    }
}

/// Those of untyped pointers are among them, with a `ty` of 0.
fn descriptors(module: &Module) -> Vec<(Variable, Binding)> {
    let bound = |variable: Variable| Some((variable, Binding::of(module, variable.id)?));
    global_variables(module).into_iter().filter_map(bound).collect()
}

/// The opcode of the type that a variable holds one or more of.
fn element_op(module: &Module, variable: Variable) -> Op {
    module.made_by(module.without_arrays(variable.ty)).0
}

/// An error for a variable that a job cannot change, because of one instruction.
fn obstacle(module: &Module, code: &'static str, variable: Id, user: Inst) -> Diagnostic {
    let (variable, name) = (Names::new(module).show(variable), op_name(module, user));
    let user =
        Some(module.result(user)).filter(|&id| id != 0).map_or(format!("an {name}"), |id| format!("the {name} %{id}"));
    Diagnostic::error(code, format!("{variable} cannot be replaced where {user} uses it"))
}

const INLINE_FIRST: &str = "run --legalize-hlsl or -O first, to remove calls and copies";
