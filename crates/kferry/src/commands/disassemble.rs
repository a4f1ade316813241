use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;
use kferry_base::Diagnostic;
use kferry_spirv::{DisassembleOptions, Module, disassemble, read_words_up_to_damage};

use crate::batch::{self, Job, Outcome};
use crate::input::{self, is_standard_stream};
use crate::output;

/// Disassemble SPIR-V modules and LLVM bitcode into text
#[derive(clap::Args)]
pub struct Options {
    /// Modules, binary or as hexadecimal text; `-` is the standard input
    #[arg(value_name = "FILE", default_value = "-")]
    inputs: Vec<PathBuf>,
    /// A file, or a directory to put NAME.spvasm or NAME.ll in [default: the standard output]
    #[arg(short, long, value_name = "PATH")]
    output: Option<PathBuf>,
    #[command(flatten)]
    flags: Flags,
}

#[derive(clap::Args, Default)]
pub struct Flags {
    /// Colour the standard output even if it is no terminal
    #[arg(long, overrides_with = "no_color")]
    color: bool,
    /// Never colour
    #[arg(long)]
    no_color: bool,
    /// Do not line up the opcodes
    #[arg(long)]
    no_indent: bool,
    /// Leave out the comments that show the header
    #[arg(long)]
    no_header: bool,
    /// Show ids by number, not by friendly name
    #[arg(long)]
    raw_id: bool,
    /// Indent blocks by their depth in structured control flow
    #[arg(long)]
    nested_indent: bool,
    /// List blocks in the order of structured control flow
    #[arg(long)]
    reorder_blocks: bool,
    /// Note each instruction's byte offset
    #[arg(long)]
    offsets: bool,
    /// Give sections headings, and note each id's decorations
    #[arg(long)]
    comment: bool,
    /// Keep friendly names beside unknown instructions, though the listing may not assemble to the same module
    #[arg(long)]
    handle_unknown_opcodes: bool,
}

impl Flags {
    fn options(&self, job: &Job) -> DisassembleOptions {
        let mut options = DisassembleOptions::default();
        options.color = is_standard_stream(&job.output) && !self.no_color && (self.color || io::stdout().is_terminal());
        options.indent = !self.no_indent;
        options.header = !self.no_header;
        options.friendly_names = !self.raw_id;
        options.nested_indent = self.nested_indent;
        options.reorder_blocks = self.reorder_blocks;
        options.offsets = self.offsets;
        options.comments = self.comment;
        options.keep_ids_for_unknowns = !self.handle_unknown_opcodes;
        options
    }
}

pub fn run(options: &Options) -> Result<ExitCode> {
    let jobs = batch::plan_by_input(&options.inputs, options.output.as_deref(), extension, |_| "-".into())?;
    Ok(batch::run(&jobs, |job| {
        if jobs.len() > 1 && is_standard_stream(&job.output) {
            output::print(format!("; File: {}\n", job.input_name()).as_bytes())?;
        }
        let bytes = job.read()?;
        if kferry_llvm::is_bitcode(&bytes) {
            show_bitcode(job, &bytes)
        } else {
            show_spirv(job, &bytes, &options.flags)
        }
    }))
}

fn extension(input: &Path) -> &'static str {
    // Looking into a pipe would take from it.
    let is_bitcode = input.is_file() && input::read_file(input, 3).is_ok_and(|start| kferry_llvm::is_bitcode(&start));
    if is_bitcode { "ll" } else { "spvasm" }
}

fn show_bitcode(job: &Job, bytes: &[u8]) -> Result<Outcome> {
    match kferry_llvm::read(bytes).and_then(|module| kferry_llvm::print(&module)) {
        Ok(text) => job.write(|sink| sink.write_all(text.as_bytes())).map(|()| Outcome::default()),
        Err(error) => {
            Ok(Outcome { failure: Some(error.code), messages: kferry_base::render(&[error], &job.input_name(), &[]) })
        }
    }
}

/// Takes only SPIR-V, as `spirv-dis` does.
pub fn run_job(job: &Job, flags: &Flags) -> Result<Outcome> {
    show_spirv(job, &job.read()?, flags)
}

/// A damaged module is shown as far as it goes, but not put in a file, where it could pass for whole.
fn show_spirv(job: &Job, bytes: &[u8], flags: &Flags) -> Result<Outcome> {
    let outcome = |warning: Option<Diagnostic>, error: Option<Diagnostic>| Outcome {
        failure: error.as_ref().map(|error| error.code),
        messages: kferry_base::render(&Vec::from_iter(warning.into_iter().chain(error)), &job.input_name(), &[]),
    };
    let (words, bad_file) = match read_words_up_to_damage(bytes) {
        Ok(read) => read,
        Err(no_module) => return Ok(outcome(None, Some(no_module))),
    };
    let (module, damage) = match Module::parse_up_to_damage(&words) {
        Ok((module, damage)) => (module, damage.or(bad_file)),
        Err(no_header) => return Ok(outcome(None, bad_file.or(Some(no_header)))),
    };
    if let Some(mut damage) = damage.clone().filter(|_| !is_standard_stream(&job.output)) {
        damage
            .advice
            .get_or_insert("Nothing was written. Without -o, the module is shown up to the damage.".to_owned());
        return Ok(outcome(None, Some(damage)));
    }
    job.write(|sink| disassemble(&module, &flags.options(job), sink))?;
    Ok(outcome(unknowns_warning(&module).filter(|_| !flags.handle_unknown_opcodes), damage))
}

fn unknowns_warning(module: &Module) -> Option<Diagnostic> {
    let mut unknowns = module.unknowns();
    let (first, unknown) = unknowns.next()?;
    let more = if unknowns.len() == 0 { String::new() } else { format!(", and {} more after it", unknowns.len()) };
    let warning =
        Diagnostic::warning("unknown-instruction", format!("at byte {:#x}: {unknown}{more}", first.byte_offset()));
    Some(warning.with_advice("What is unknown is shown as OpUnknown, and ids by number, so that it assembles back."))
}
