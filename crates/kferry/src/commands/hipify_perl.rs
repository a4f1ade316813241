use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, ensure};

use crate::porting::{self, Backup, Destination, Outcome, TargetFlags, Task, statistics};
use crate::{batch, dashes, output};

/// What hipify-perl gives for a file that it cannot open.
const FILE_FAILED: u8 = 2;

/// Ports CUDA source to HIP: kferry, with hipify-perl's flags. Flags take one dash or two, and may be shortened.
#[derive(clap::Parser)]
#[command(name = "hipify-perl", args_override_self = true, infer_long_args = true)]
struct Options {
    /// The results go to the standard output
    #[arg(value_name = "FILE")]
    inputs: Vec<PathBuf>,
    /// Write the one input's result here
    #[arg(short = 'o', value_name = "FILE", conflicts_with = "inplace")]
    output: Option<PathBuf>,
    /// Edit the inputs, and save each that changes as FILE.prehip
    #[arg(long)]
    inplace: bool,
    /// Write no result, whatever else is asked
    #[arg(long)]
    no_output: bool,
    /// Both -no-output and -print-stats
    #[arg(long)]
    examine: bool,
    /// Print statistics
    #[arg(long)]
    print_stats: bool,
    /// Show no warnings
    #[arg(long)]
    quiet_warnings: bool,
    /// Skip the inputs under these directories
    #[arg(long, value_name = "DIR,...", value_delimiter = ',')]
    exclude_dirs: Vec<OsString>,
    /// Skip these inputs
    #[arg(long, value_name = "FILE,...", value_delimiter = ',')]
    exclude_files: Vec<OsString>,
    /// Do not warn of these names
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    whitelist: Vec<String>,
    #[command(flatten)]
    target: TargetFlags,
    /// Show the HIP release whose names are used
    #[arg(long)]
    version: bool,
}

pub fn run(arguments: Vec<OsString>) -> Result<ExitCode> {
    dashes::parse(arguments).map_or_else(Ok, |options: Options| options.run())
}

impl Options {
    fn run(&self) -> Result<ExitCode> {
        if self.version {
            output::print(concat!("HIP version 7.0.0 (kferry ", env!("CARGO_PKG_VERSION"), ")\n").as_bytes())?;
        }
        let mut options = self.target.options();
        options.quiet_names = self.whitelist.clone();
        let destination = match &self.output {
            _ if self.no_output || self.examine => Destination::Nowhere,
            Some(output) => Destination::named(output.clone()),
            None if self.inplace => Destination::InPlace(Backup::IfChanged),
            None => Destination::Stdout,
        };
        let chosen = self.inputs.iter().filter(|input| !self.skips(input));
        let tasks: Vec<_> = chosen.map(|input| Task::new(input.clone(), destination.clone(), &options)).collect();
        ensure!(destination.path().is_none() || tasks.len() <= 1, "-o takes one input, and there are several");
        output::check_distinct(
            self.inputs.iter().map(PathBuf::as_path),
            destination.path().map(|path| (path, path)).into_iter(),
        )?;

        let mut outcomes = batch::each(&tasks, Task::run);
        porting::deliver(&outcomes, !self.quiet_warnings)?;
        if self.quiet_warnings {
            outcomes.iter_mut().for_each(|outcome| outcome.warning_codes.clear());
        }
        if self.print_stats || self.examine {
            output::report(&statistics::perl_text(&outcomes));
        }
        Ok(if outcomes.iter().any(Outcome::has_failed) { FILE_FAILED.into() } else { ExitCode::SUCCESS })
    }

    /// Says so if the input is excluded: by its path, however that is spelt, or by a bare name.
    fn skips(&self, input: &Path) -> bool {
        let is_meant = |path: &Path, excluded: &OsString| {
            path.file_name() == Some(excluded)
                || fs::canonicalize(excluded).is_ok_and(|real| fs::canonicalize(path).is_ok_and(|path| path == real))
        };
        let is_excluded_folder =
            |folder: &Path| self.exclude_dirs.iter().any(|excluded| is_meant(&Path::new(".").join(folder), excluded));
        let message = if self.exclude_files.iter().any(|excluded| is_meant(input, excluded)) {
            "Skipping the excluded file"
        } else if input.ancestors().skip(1).any(is_excluded_folder) {
            "Skipping the file in an excluded directory"
        } else {
            return false;
        };
        output::report(&format!("{message}: {}\n", input.display()));
        true
    }
}
