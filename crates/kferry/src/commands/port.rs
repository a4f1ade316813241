use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use clap::builder::PossibleValuesParser;
use kferry_port::{Project, Rewrites};
use walkdir::DirEntry;

use crate::porting::config::{self, Exclusions};
use crate::porting::generators::Generators;
use crate::porting::mirror::Mirror;
use crate::porting::questions::Questions;
use crate::porting::report::ReportFlags;
use crate::porting::steps::{self, Step};
use crate::porting::{self, Backup, Destination, Outcome, TargetFlags, Task, summary, supplied, tree};
use crate::{input, output};

/// Port CUDA source to HIP
///
/// A file a.cu gives a.cu.hip. For a directory it only reports, unless a flag says where to write.
/// Flags take one dash or two.
#[derive(clap::Args)]
#[command(args_override_self = true)]
pub struct Options {
    /// Files and directories; - is the standard input
    #[arg(value_name = "PATH", required_unless_present_any = ["question", "generates"], conflicts_with = "generates")]
    paths: Vec<PathBuf>,
    /// Write the one input's result here; - prints
    #[arg(short = 'o', value_name = "FILE", group = "writes")]
    output: Option<PathBuf>,
    /// Mirror the inputs here, with their names, modes, links and other files
    #[arg(long = "o-dir", value_name = "DIR", group = "writes")]
    mirror: Option<PathBuf>,
    /// Edit the inputs, with no backup
    #[arg(long, group = "writes")]
    inplace: bool,
    /// Print a patch, and write nothing
    #[arg(long, conflicts_with = "writes")]
    diff: bool,
    /// Fail if anything would change, and write nothing
    #[arg(long, conflicts_with = "writes")]
    check: bool,
    /// Use only what this release of ROCm has
    #[arg(long, value_name = "VERSION", default_value_t)]
    rocm: kferry_port::Rocm,
    /// Count the warnings without showing them
    #[arg(long)]
    quiet_warnings: bool,
    /// Which rewrites of warp functions, PTX and the like to apply
    #[arg(long, value_name = "GRADE", default_value = "safe", value_parser = PossibleValuesParser::new(["none", "safe", "unsafe"]))]
    rewrites: String,
    /// Read this file, not the nearest kferry.toml above the inputs
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    #[command(flatten)]
    target: TargetFlags,
    #[command(flatten)]
    reports: ReportFlags,
    #[command(flatten, next_help_heading = "Questions")]
    questions: Questions,
    #[command(flatten, next_help_heading = "Generators")]
    generators: Generators,
}

#[derive(Default)]
struct Plan<'a> {
    steps: Vec<Step<'a>>,
    /// Each directory of a mirror after its original, parents first.
    directories: Vec<(PathBuf, PathBuf)>,
}

pub fn run(options: &Options) -> Result<ExitCode> {
    let mut port_options = options.target.options();
    port_options.rocm = options.rocm;
    port_options.rewrites = match &*options.rewrites {
        "none" => Rewrites::None,
        "safe" => Rewrites::Safe,
        _ => Rewrites::Unsafe,
    };
    if let Some(answer) = options.questions.answer(&port_options)? {
        return output::print(answer.as_bytes()).map(|()| ExitCode::SUCCESS);
    }
    if options.generators.are_wanted() {
        let directory = options.output.as_ref().or(options.mirror.as_ref());
        return options.generators.run(directory.map(PathBuf::as_path), &port_options).map(|()| ExitCode::SUCCESS);
    }
    let exclusions = config::apply(options.config.as_deref(), &options.paths, &mut port_options)?;
    let mut plan = options.plan(&port_options, &exclusions)?;
    options.reports.check(plan.steps.iter().filter_map(Step::task))?;
    for step in &mut plan.steps {
        if let Step::Port(task) = step {
            task.detail = options.reports.detail();
        }
    }
    let mirror = options.mirror.as_ref().map(|root| Mirror::create(root, &plan.directories)).transpose()?;
    let mut outcomes = steps::run_all(&mut plan.steps, mirror.as_ref());
    outcomes.extend(mirror.map(|mirror| Outcome::of(mirror.finish())));
    let tasks = plan.steps.iter().zip(&outcomes).filter_map(|(step, outcome)| Some((step.task()?, outcome)));
    let helpers = supplied::helpers(tasks);
    outcomes.extend(helpers);
    porting::deliver(&outcomes, !options.quiet_warnings && !options.reports.prints())?;

    let pending: Vec<_> = outcomes.iter().filter(|outcome| outcome.is_pending).collect();
    let mut report = String::new();
    if !options.diff {
        report.extend(pending.iter().map(|outcome| format!("would change {}\n", outcome.name.escape_debug())));
    }
    report += &summary::requirements(&outcomes);
    report += &summary::totals(&outcomes, !pending.is_empty());
    if !pending.is_empty() && !options.diff && !options.check {
        report += "No directory was written to: give -o-dir DIR, -inplace or --diff.\n";
    }
    output::report(&report);
    options.reports.deliver(&outcomes, options.rocm)?;
    Ok(ExitCode::from(u8::from(outcomes.iter().any(Outcome::has_failed) || (options.check && !pending.is_empty()))))
}

impl Options {
    fn plan<'a>(&self, port_options: &'a kferry_port::Options, exclusions: &Exclusions) -> Result<Plan<'a>> {
        if let Some(output) = &self.output {
            ensure!(!self.paths.iter().any(|path| path.is_dir()), "-o takes a file; for a directory, give -o-dir");
            ensure!(self.paths.len() == 1 || output.as_os_str() == "-", "-o takes one input; for several, give -o-dir");
        }
        let reads_stdin = self.paths.iter().any(|path| input::is_standard_stream(path));
        ensure!(!reads_stdin || self.mirror.is_none(), "-o-dir needs a file's name, and the standard input has none");
        let mut plan = Plan::default();
        for path in &self.paths {
            if path.is_dir() {
                self.plan_tree(&mut plan, path, port_options, exclusions)?;
                continue;
            }
            let mirrored = self.mirror.as_ref().map(|mirror| mirror.join(path.file_name().unwrap_or_default()));
            let destination = self.output.clone().map(Destination::named).or(self.destination(mirrored));
            let destination = destination.unwrap_or_else(|| Destination::beside(path)).only_if_changed();
            let name = PathBuf::from(path.file_name().unwrap_or_default());
            let alone = || (steps::project(path.parent().unwrap_or(path), vec![name.clone()]), name.clone());
            let project = (Project::names_build_file(path) && path.is_file()).then(alone);
            plan.steps.push(Step::Port(Task { project, ..Task::new(path.clone(), destination, port_options) }));
        }
        // One tree cannot collide with itself, and the check would cost as much as a small file's porting.
        if self.paths.len() > 1 || plan.directories.is_empty() || self.mirror_holds_input() {
            let outputs = plan.steps.iter().filter_map(|step| Some((step.output()?, step.input()?)));
            output::check_distinct(plan.steps.iter().filter_map(Step::input), outputs)?;
        }
        Ok(plan)
    }

    fn mirror_holds_input(&self) -> bool {
        let real = |path: &PathBuf| fs::canonicalize(path).ok();
        self.mirror
            .as_ref()
            .and_then(real)
            .is_some_and(|mirror| self.paths.iter().filter_map(real).any(|path| path.starts_with(&mirror)))
    }

    fn plan_tree<'a>(
        &self,
        plan: &mut Plan<'a>,
        root: &Path,
        port_options: &'a kferry_port::Options,
        exclusions: &Exclusions,
    ) -> Result<()> {
        let real_root = fs::canonicalize(root).with_context(|| format!("cannot read {}", root.display()))?;
        let real_mirror = self.mirror.as_ref().and_then(|mirror| fs::canonicalize(mirror).ok());
        // Several trees keep their own names, so that they stay apart.
        let own_name = real_root.file_name().filter(|_| self.paths.len() > 1);
        let mirror = self.mirror.as_ref().map(|mirror| own_name.map_or(mirror.clone(), |name| mirror.join(name)));
        plan.directories.extend(mirror.clone().map(|mirror| (root.to_owned(), mirror)));
        let entries: Vec<_> = tree::walk(root, real_mirror.as_deref()).collect();
        let inner = |entry: &DirEntry| entry.path().strip_prefix(root).unwrap_or(entry.path()).to_owned();
        let files = entries.iter().flatten().filter(|entry| !entry.file_type().is_dir() && !tree::is_in_git(entry));
        let project = steps::project(root, files.map(inner).collect());
        for entry in entries {
            let entry = match entry {
                Ok(entry) => entry,
                Err(error) => {
                    plan.steps.push(Step::Fail(error.to_string()));
                    continue;
                }
            };
            let inner = inner(&entry);
            let mirrored = mirror.as_ref().map(|mirror| mirror.join(&inner));
            let is_ported =
                tree::code_kind(&entry).is_some() || entry.file_type().is_file() && project.has_build_file(&inner);
            if is_ported && !exclusions.cover(&real_root, &inner) {
                let destination = self.destination(mirrored).unwrap_or(Destination::Nowhere);
                let project = Some((project.clone(), inner));
                plan.steps
                    .push(Step::Port(Task { project, ..Task::new(entry.into_path(), destination, port_options) }));
            } else if let Some(to) = mirrored {
                if entry.file_type().is_dir() {
                    plan.directories.push((entry.into_path(), to));
                } else {
                    plan.steps.push(Step::Copy { from: entry.into_path(), to });
                }
            }
        }
        Ok(())
    }

    /// What the flags ask for, if anything.
    fn destination(&self, mirrored: Option<PathBuf>) -> Option<Destination> {
        let choices = [
            (self.inplace, Destination::InPlace(Backup::Never)),
            (self.diff, Destination::Patch),
            (self.check, Destination::Nowhere),
        ];
        mirrored.map(Destination::Mirror).or(choices.into_iter().find(|choice| choice.0).map(|choice| choice.1))
    }
}
