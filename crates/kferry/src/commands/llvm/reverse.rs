//! `kferry llvm -r`: from SPIR-V to LLVM IR.

use anyhow::{Context, Result};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use kferry_bridge::{Builtins, to_llvm};
use kferry_ir::Module;
use kferry_opt::Pass;

use super::keeps_to;
use crate::batch::{Job, Outcome};
use crate::commands::optimize::Level;
use crate::loaded::Loaded;

#[derive(clap::Args)]
#[group(id = "reverse")]
#[command(next_help_heading = "SPIR-V to LLVM IR")]
pub struct Flags {
    /// Translate a kernel's SPIR-V to bitcode; with -S, or an output named NAME.ll, to text [default: NAME.bc]
    #[arg(short = 'r', conflicts_with_all = ["march", "mtriple"])]
    pub is_wanted: bool,
    /// Call the built-in functions of this OpenCL C, or those named __spirv_*
    #[arg(long, value_name = "ENV", default_value = "CL1.2", value_parser = environment())]
    spirv_target_env: Builtins,
    /// Values for specialization constants, such as "1:i32:42 2:f32:0.5"
    #[arg(long, value_name = "ID:TYPE:VALUE ...", value_delimiter = ' ', value_parser = specialization, requires = "is_wanted")]
    spec_const: Vec<(u32, String)>,
}

fn environment() -> impl TypedValueParser<Value = Builtins> {
    PossibleValuesParser::new(["CL1.2", "CL2.0", "SPV-IR"]).map(|name| match &*name {
        "CL1.2" => Builtins::OpenCl1_2,
        "CL2.0" => Builtins::OpenCl2_0,
        _ => Builtins::Spirv,
    })
}

/// The module knows the type.
fn specialization(text: &str) -> Result<(u32, String)> {
    let parts: Vec<_> = text.split(':').collect();
    let [id, "i1" | "i8" | "i16" | "i32" | "i64" | "f16" | "f32" | "f64", value] = parts[..] else {
        anyhow::bail!("each is ID:TYPE:VALUE, with a type from i1 to i64 or from f16 to f64");
    };
    Ok((id.parse().context("an id is a number")?, value.to_owned()))
}

pub fn run_job(job: &Job, flags: &Flags, level: Level, writes_text: bool) -> Result<Outcome> {
    let (loaded, mut diagnostics) = (Loaded::read(&job.input)?, Vec::new());
    let view = loaded.parse()?;
    // llvm-spirv 15 leaves constant tables out of a kernel's interface, and LLVM has no such list.
    let mut rules = kferry_validate::Options::default();
    rules.allow_unlisted_variables = true;
    if !keeps_to(&rules, loaded.words(), &mut diagnostics) {
        return Ok(Outcome { messages: kferry_base::render(&diagnostics, &loaded.name, &[]), failure: Some("llvm") });
    }
    let mut module = Module::load(&view)?;
    // LLVM has no specialization constants.
    for pass in
        [Pass::SetSpecDefaults(flags.spec_const.clone()), Pass::FreezeSpecConstants(None), Pass::FoldSpecConstants]
    {
        pass.run(&mut module, &kferry_opt::Options::default()).map_err(|error| loaded.blame(error))?;
    }
    level.apply(&mut module)?;
    job.write_llvm(&to_llvm(&module, flags.spirv_target_env).map_err(|error| loaded.blame(error))?, writes_text)?;
    Ok(Outcome::default())
}
