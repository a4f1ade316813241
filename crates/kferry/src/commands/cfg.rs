use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;
use kferry_inspect::draw;

use super::spirv_tools::{self, INVALID_BINARY, VERSION};
use crate::batch::{self, Job, Outcome};
use crate::loaded::Loaded;
use crate::output;

/// Draw control flow or calls as a Graphviz graph
#[derive(clap::Args)]
pub struct Options {
    /// Modules, binary or as assembly text; `-` is the standard input
    #[arg(value_name = "FILE", default_value = "-")]
    inputs: Vec<PathBuf>,
    /// A file, or a directory to put NAME.dot in [default: the standard output]
    #[arg(short, long, value_name = "PATH")]
    output: Option<PathBuf>,
    #[command(flatten)]
    flags: Flags,
}

#[derive(clap::Args)]
struct Flags {
    /// Draw only the function of this name or id; in a call graph, also what it leads to
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    /// Show each block's instructions, and label the branches
    #[arg(long, conflicts_with = "call_graph")]
    instructions: bool,
    /// Draw which function calls which
    #[arg(long)]
    call_graph: bool,
}

/// Draw control flow as a Graphviz graph
#[derive(Parser)]
#[command(name = "spirv-cfg", version = VERSION, args_override_self = true)]
struct SpirvCfg {
    /// The module; `-` is the standard input
    #[arg(value_name = "FILE", default_value = "-")]
    input: PathBuf,
    /// Where to write the graph; `-` is the standard output
    #[arg(short, value_name = "FILE", default_value = "-", allow_hyphen_values = true)]
    output: PathBuf,
    #[command(flatten)]
    flags: Flags,
}

pub fn run(options: &Options) -> Result<ExitCode> {
    let jobs = batch::plan(&options.inputs, options.output.as_deref(), "dot", |_| "-".into())?;
    Ok(batch::run(&jobs, |job| {
        let graph = graph(&Loaded::read(&job.input)?, &options.flags)?;
        job.write(|sink| sink.write_all(graph.as_bytes())).map(|()| Outcome::default())
    }))
}

pub fn spirv_cfg(arguments: Vec<OsString>) -> Result<ExitCode> {
    let SpirvCfg { input, output, flags } = spirv_tools::parse(arguments);
    let job = Job { input, output };
    match graph(&Loaded::read(&job.input)?, &flags) {
        Ok(graph) => job.write(|sink| sink.write_all(graph.as_bytes())).map(|()| ExitCode::SUCCESS),
        Err(error) => {
            output::report_error(&error);
            Ok(INVALID_BINARY.into())
        }
    }
}

fn graph(file: &Loaded, flags: &Flags) -> Result<String> {
    let mut options = draw::Options::default();
    options.function.clone_from(&flags.function);
    (options.instructions, options.call_graph) = (flags.instructions, flags.call_graph);
    draw::draw(&file.parse()?, &options).map_err(|error| file.blame(error))
}
