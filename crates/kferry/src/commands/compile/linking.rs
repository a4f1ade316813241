//! Several inputs and one output: each source is compiled, and all are linked.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, ensure};
use kferry_ir::Section;
use kferry_link::PointerMismatch;
use kferry_opencl::{Goal, Product};

use super::{Options, compile_file, write};
use crate::batch::{self, Job};
use crate::commands::link::link_loaded;
use crate::loaded::Loaded;
use crate::{input, output};

#[derive(clap::Args)]
#[group(id = "linking")]
#[command(next_help_heading = "Linking")]
pub struct Flags {
    /// Keep the exports and the open imports, so that the result can be linked again
    #[arg(long)]
    create_library: bool,
    /// Keep the imports that no input defines
    #[arg(long)]
    allow_partial_linkage: bool,
}

#[derive(Default)]
struct Unit {
    messages: String,
    /// Absent after an error.
    module: Option<Loaded>,
    read: Vec<PathBuf>,
}

pub fn run(options: &Options, settings: &kferry_opencl::Options, path: &Path) -> Result<ExitCode> {
    let job = Job { input: options.inputs[0].clone(), output: path.to_owned() };
    output::check_distinct(options.inputs.iter().map(PathBuf::as_path), [(path, &*job.input)].into_iter())?;
    let units = batch::each(&options.inputs, |input| {
        unit(input, settings).unwrap_or_else(|error| Unit { messages: output::error_line(&error), ..Unit::default() })
    });
    let (mut modules, mut read) = (Vec::new(), Vec::new());
    for unit in units {
        output::report(&unit.messages);
        modules.extend(unit.module);
        read.extend(unit.read);
    }
    if modules.len() < options.inputs.len() {
        return Ok(ExitCode::FAILURE);
    }
    let mut linking = kferry_link::Options::default();
    linking.create_library = options.linking.create_library;
    linking.allow_partial_linkage = options.linking.allow_partial_linkage || options.linking.create_library;
    // Each unit has the lowest version that it needs, and a type may be incomplete in one of them.
    (linking.use_highest_version, linking.pointer_mismatch) = (true, PointerMismatch::WithBytes);
    linking.only_needed = true;
    let Some(module) = link_loaded(&modules, &linking)? else { return Ok(ExitCode::FAILURE) };
    ensure!(
        linking.create_library || !module.section(Section::EntryPoints).is_empty(),
        "no input has a kernel; give --create-library to link a library"
    );
    write(&job, Product::Module(module.into()), options, settings)?;
    let mut seen = HashSet::new();
    read.retain(|path| seen.insert(path.clone()));
    options.dependencies.write(&job, &read)?;
    Ok(ExitCode::SUCCESS)
}

fn unit(path: &Path, settings: &kferry_opencl::Options) -> Result<Unit> {
    if path.extension().is_some_and(|extension| extension == "spv" || extension == "spvasm") {
        return Ok(Unit { messages: String::new(), module: Some(Loaded::read(path)?), read: vec![path.to_owned()] });
    }
    let compiled = compile_file(path, &[settings], Goal::Module)?.0;
    let module = match compiled.product {
        Some(Product::Module(module)) => Some(Loaded::made(input::name(path), module.to_words()?)),
        _ => None,
    };
    Ok(Unit { messages: compiled.messages, module, read: compiled.included })
}
