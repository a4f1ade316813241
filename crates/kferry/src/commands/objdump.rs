use std::borrow::Cow;
use std::ffi::OsString;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use kferry_base::printable;
use kferry_inspect::embedded::{self, Source};

use super::spirv_tools::{self, VERSION};
use crate::input::is_standard_stream;
use crate::loaded::Loaded;
use crate::output;

/// Extract the source that a SPIR-V module holds
#[derive(clap::Args)]
#[command(args_override_self = true)]
pub struct Options {
    /// The module, binary or as assembly text; `-` is the standard input
    #[arg(value_name = "FILE")]
    input: PathBuf,
    /// Extract the source files; this is the default
    #[arg(long)]
    source: bool,
    /// Print the names of the entry points
    #[arg(long)]
    entrypoint: bool,
    /// Print what the compiler recorded of its settings
    #[arg(long)]
    compiler_cmd: bool,
    /// Only list the source files' names
    #[arg(long)]
    list: bool,
    /// Write the source files into this directory; `-` prints them
    #[arg(long, value_name = "DIR", default_value = "-", allow_hyphen_values = true)]
    outdir: PathBuf,
    /// Replace files that exist
    #[arg(short, long, alias = "overwrite")]
    force: bool,
}

/// Extract the source that a SPIR-V module holds
#[derive(Parser)]
#[command(name = "spirv-objdump", version = VERSION)]
struct SpirvObjdump {
    #[command(flatten)]
    options: Options,
}

pub fn spirv_objdump(arguments: Vec<OsString>) -> Result<ExitCode> {
    run(&spirv_tools::parse::<SpirvObjdump>(arguments).options)
}

pub fn run(options: &Options) -> Result<ExitCode> {
    let file = Loaded::read(&options.input)?;
    let module = file.parse()?;
    if options.entrypoint {
        print_lines(embedded::entry_points(&module))?;
    }
    if options.compiler_cmd {
        print_lines(embedded::compiler_settings(&module))?;
    }
    if options.source || options.list || !(options.entrypoint || options.compiler_cmd) {
        let sources = embedded::sources(&module);
        if options.list {
            print_lines(sources.iter().map(|source| Cow::from(&source.name)))?;
        } else if is_standard_stream(&options.outdir) {
            sources.iter().try_for_each(print)?;
        } else {
            export(&sources, &options.outdir, options.force)?;
        }
        if !options.list && sources.iter().all(|source| source.text.is_empty()) {
            output::report(&format!("{}: warning: the module holds no source text [no-source]\n", file.name));
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn print_lines<'a>(lines: impl Iterator<Item = Cow<'a, [u8]>>) -> Result<()> {
    output::print(lines.map(|line| printable(&line) + "\n").collect::<String>().as_bytes())
}

/// A pipe gets the text's own bytes, and a terminal none that would drive it.
fn print(source: &Source) -> Result<()> {
    let mut text = Cow::from(&source.text);
    if io::stdout().is_terminal() {
        let lines = text.split(|&byte| byte == b'\n').map(|line| printable(line.strip_suffix(b"\r").unwrap_or(line)));
        text = lines.collect::<Vec<_>>().join("\n").into_bytes().into();
    }
    output::print(&[printable(&source.name).as_bytes(), b":\n", &text, b"\n\n"].concat())
}

/// A link that is in the way is replaced, not followed.
fn export(sources: &[Source], directory: &Path, force: bool) -> Result<()> {
    let files =
        || sources.iter().filter(|source| !source.text.is_empty()).map(|own| (directory.join(&own.file_name), own));
    for (path, _) in files().filter(|_| !force) {
        ensure!(path.symlink_metadata().is_err(), "{} exists; --force replaces it", path.display());
    }
    output::create_directory(directory)?;
    files().try_for_each(|(path, source)| {
        output::replace(&path, None, |file| file.write_all(&source.text))
            .with_context(|| format!("cannot write {}", path.display()))?;
        output::print(format!("Exporting \"{}\"\n", path.display()).as_bytes())
    })
}
