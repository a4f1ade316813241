use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, ensure};

use crate::porting::compiler_flags::{self, Database};
use crate::porting::generators::Generators;
use crate::porting::{self, Backup, Destination, Outcome, TargetFlags, Task, statistics};
use crate::{batch, dashes, output};

/// Ports CUDA source to HIP: kferry, with hipify-clang's flags. Flags take one dash or two.
#[derive(clap::Parser)]
#[command(name = "hipify-clang", version = concat!("(kferry) ", env!("CARGO_PKG_VERSION")), args_override_self = true)]
struct Options {
    /// A file a.cu gives a.cu.hip
    #[arg(value_name = "FILE")]
    inputs: Vec<PathBuf>,
    /// Compiler flags; -I, -isystem, -iquote, -D and -U count
    #[arg(last = true, value_name = "COMPILER_FLAG")]
    compiler_flags: Vec<String>,

    /// Write the one input's result here
    #[arg(short = 'o', value_name = "FILE", conflicts_with_all = ["inplace", "no_output", "examine"])]
    output: Option<PathBuf>,
    /// Write the results into this directory, without their folders
    #[arg(long = "o-dir", value_name = "DIR")]
    output_directory: Option<PathBuf>,
    /// Edit the inputs, and save each as FILE.prehip
    #[arg(long, conflicts_with_all = ["no_output", "examine", "output_directory"])]
    inplace: bool,
    /// Save no FILE.prehip
    #[arg(long)]
    no_backup: bool,
    /// Write no result
    #[arg(long)]
    no_output: bool,
    /// Both -no-output and -print-stats
    #[arg(long)]
    examine: bool,
    /// Print statistics
    #[arg(long)]
    print_stats: bool,
    /// Write statistics to FILE.csv, or to sum_stat.csv for several inputs
    #[arg(long)]
    print_stats_csv: bool,
    /// Write the CSV statistics here
    #[arg(long = "o-stats", value_name = "FILE")]
    statistics_file: Option<PathBuf>,

    /// Take flags from the compile_commands.json here; with no FILE, port all that it lists
    #[arg(short = 'p', value_name = "DIR")]
    database: Option<PathBuf>,
    /// Look for the project's headers here too
    #[arg(short = 'I', value_name = "DIR")]
    include_directories: Vec<PathBuf>,
    /// Define a macro for -default-preprocessor
    #[arg(short = 'D', value_name = "NAME[=VALUE]")]
    defines: Vec<String>,
    /// A compiler flag after the others
    #[arg(long, value_name = "FLAG", allow_hyphen_values = true)]
    extra_arg: Vec<String>,
    /// A compiler flag before the others
    #[arg(long, value_name = "FLAG", allow_hyphen_values = true)]
    extra_arg_before: Vec<String>,
    /// Leave alone the #if branches that a CUDA build skips
    #[arg(long, visible_alias = "skip-excluded-preprocessor-conditional-blocks")]
    default_preprocessor: bool,
    /// Convert as much as possible: every branch, even with -default-preprocessor
    #[arg(long)]
    amap: bool,
    #[command(flatten)]
    target: TargetFlags,
    /// Do not cast the members of a half2
    #[arg(long)]
    no_undocumented_features: bool,
    /// Do not warn of the members of a half2
    #[arg(long)]
    no_warnings_on_undocumented_features: bool,

    /// Keep a copy of each result in the temporary directory
    #[arg(long)]
    save_temps: bool,
    /// The directory for -save-temps
    #[arg(long, value_name = "DIR")]
    temp_dir: Option<PathBuf>,
    /// Show each input's include directories and macros
    #[arg(short = 'v')]
    verbose: bool,
    /// Show the CUDA and ROCm releases whose names are known
    #[arg(long)]
    versions: bool,
    /// Unneeded: no SDK is read
    #[arg(long, value_name = "DIR")]
    cuda_path: Option<OsString>,
    /// Unneeded: nothing is compiled
    #[arg(long, value_name = "ARCH")]
    cuda_gpu_arch: Vec<String>,
    /// Unneeded: clang is not used
    #[arg(long, value_name = "DIR")]
    clang_resource_directory: Option<OsString>,
    #[arg(long, hide = true, alias = "help-hidden", action = clap::ArgAction::Help)]
    help_list: (),
    #[command(flatten)]
    generators: Generators,
}

pub fn run(arguments: Vec<OsString>) -> Result<ExitCode> {
    dashes::parse(arguments).map_or_else(Ok, |options: Options| options.run())
}

impl Options {
    fn run(&self) -> Result<ExitCode> {
        if self.generators.are_wanted() {
            let has_inputs = !self.inputs.is_empty() || self.database.is_some();
            let directory = self.output_directory.as_ref().or(self.output.as_ref().filter(|_| !has_inputs));
            self.generators.run(directory.map(PathBuf::as_path), &self.target.options())?;
            if !has_inputs {
                return Ok(ExitCode::SUCCESS);
            }
        }
        if self.versions {
            output::print(b"Supported ROCm versions: 5.0 - 7.0\nSupported CUDA versions: 7.0 - 12.9\nNeither LLVM nor a CUDA SDK is needed.\n")?;
            if self.inputs.is_empty() {
                return Ok(ExitCode::SUCCESS);
            }
        }
        let database = match (&self.database, self.inputs.first()) {
            (Some(place), _) => Database::read(place)?,
            (None, Some(first)) if self.default_preprocessor && self.compiler_flags.is_empty() => {
                Database::above(first)?
            }
            _ => Database::default(),
        };
        let inputs = if self.inputs.is_empty() { &database.files } else { &self.inputs };
        ensure!(!inputs.is_empty(), "no input file; see -help");
        ensure!(
            self.output.is_none() || inputs.len() == 1,
            "conflict: -o takes one input, and there are several; give -o-dir"
        );

        let temporary = self.temp_dir.clone().unwrap_or_else(std::env::temp_dir);
        let options: Vec<_> = inputs.iter().map(|input| self.port_options(input, &database)).collect();
        let tasks = inputs.iter().zip(&options).map(|(input, options)| Task {
            copy_to: self.save_temps.then_some(&temporary),
            ..Task::new(input.clone(), self.destination(input), options)
        });
        let tasks: Vec<_> = tasks.collect();
        let csv = self.csv_path(inputs);
        let outputs = tasks.iter().filter_map(|task| Some((task.destination.path()?, &*task.input)));
        output::check_distinct(
            inputs.iter().map(PathBuf::as_path),
            outputs.chain(csv.as_deref().map(|csv| (csv, "the statistics".as_ref()))),
        )?;
        for directory in [&self.output_directory, &self.temp_dir].into_iter().flatten() {
            output::create_directory(directory)?;
        }
        for Task { input, options, .. } in tasks.iter().filter(|_| self.verbose) {
            let (directories, macros) = (&options.include_directories, options.active_branches_only.as_ref());
            let branches =
                macros.map_or("every branch".to_owned(), |macros| format!("the branches active with {macros:?}"));
            output::report(&format!(
                "[HIPIFY] info: porting {input:?}: {branches}; include directories {directories:?}\n"
            ));
        }

        let outcomes = batch::each(&tasks, Task::run);
        porting::deliver(&outcomes, true)?;
        if self.print_stats || self.examine {
            output::report(&statistics::clang_text(&outcomes));
        }
        if let Some(csv) = csv {
            output::write_file(&csv, &statistics::clang_csv(&outcomes)?)?;
        }
        Ok(ExitCode::from(u8::from(outcomes.iter().any(Outcome::has_failed))))
    }

    fn in_output_directory(&self, name: PathBuf) -> PathBuf {
        self.output_directory.as_ref().map_or(name.clone(), |directory| directory.join(name))
    }

    fn destination(&self, input: &Path) -> Destination {
        match &self.output {
            _ if self.no_output || self.examine => Destination::Nowhere,
            _ if self.inplace => Destination::InPlace(if self.no_backup { Backup::Never } else { Backup::Always }),
            Some(output) if output.as_os_str() == "-" => Destination::Stdout,
            Some(output) => Destination::File(self.in_output_directory(output.clone())),
            None if self.output_directory.is_some() => {
                Destination::File(self.in_output_directory(named_after(input, ".hip")))
            }
            None => Destination::beside(input),
        }
    }

    fn csv_path(&self, inputs: &[PathBuf]) -> Option<PathBuf> {
        let default = || if let [only] = inputs { named_after(only, ".csv") } else { "sum_stat.csv".into() };
        self.statistics_file.clone().or_else(|| self.print_stats_csv.then(|| self.in_output_directory(default())))
    }

    fn port_options(&self, input: &Path, database: &Database) -> kferry_port::Options {
        let mut options = self.target.options();
        options.keep_half2_members = self.no_undocumented_features;
        options.warn_of_half2_members = !self.no_warnings_on_undocumented_features;
        options.active_branches_only = (self.default_preprocessor && !self.amap).then(Vec::new);
        options.include_directories = self.include_directories.clone();
        let here = Path::new("");
        compiler_flags::apply(&mut options, &self.extra_arg_before, here);
        if let Some(compilation) = database.compilation_of(input) {
            compiler_flags::apply(&mut options, &compilation.flags, &compilation.directory);
        }
        let defines: Vec<_> = self.defines.iter().map(|define| format!("-D{define}")).collect();
        for flags in [&defines, &self.compiler_flags, &self.extra_arg] {
            compiler_flags::apply(&mut options, flags, here);
        }
        options
    }
}

fn named_after(input: &Path, suffix: &str) -> PathBuf {
    porting::with_suffix(input.file_name().unwrap_or_default().as_ref(), suffix)
}
