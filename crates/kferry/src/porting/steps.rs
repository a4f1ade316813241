//! The work of one `kferry port`: a step for each file.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use kferry_port::{Definition, LanePlan, MAX_SOURCE_BYTES, Project};

use super::mirror::Mirror;
use super::{Destination, Outcome, Task};
use crate::{batch, input};

pub enum Step<'a> {
    Port(Task<'a>),
    Copy {
        from: PathBuf,
        to: PathBuf,
    },
    /// A part of a tree that cannot be listed.
    Fail(String),
}

/// The `paths` count from `root`. A build file that cannot be read is reported when it is ported.
pub fn project(root: &Path, paths: Vec<PathBuf>) -> Arc<Project> {
    let read = |path: &Path| {
        Some(root.join(path)).filter(|path| path.is_file()).and_then(|path| input::read(&path, MAX_SOURCE_BYTES).ok())
    };
    Arc::new(Project::new(paths, &read))
}

/// A file may have to be ported again, once its project's own names and lanes are known. Until then, nothing is written that
/// would lose an input or give a current output a new time.
pub fn run_all(steps: &[Step], mirror: Option<&Mirror>) -> Vec<Outcome> {
    let writes_at_once = mirror.is_some_and(Mirror::is_out_of_sight);
    let is_deferred = |task: &Task| {
        let has_company = task.project.is_some() || (steps.len() > 1 && task.input.is_file());
        has_company && matches!(task.destination, Destination::InPlace(_) | Destination::Update(_))
    };
    let mut outcomes = batch::each(steps, |step| match step {
        Step::Port(task) if is_deferred(task) => Task { destination: Destination::Nowhere, ..task.clone() }.run(),
        Step::Port(task) if !writes_at_once => task.run(),
        Step::Port(task) => into_mirror(task, task.run(), mirror),
        Step::Copy { from, to } => Outcome::of(mirror.map_or(Ok(()), |mirror| mirror.copy(from, to))),
        Step::Fail(message) => Outcome::of(Err(anyhow::anyhow!("{message}"))),
    });
    let own_names = overlooked_names(steps, &outcomes);
    let plans = lane_plans(steps, &outcomes, &own_names);
    let mut unfinished = Vec::new();
    for (index, (own_names, lanes)) in own_names.into_iter().zip(plans).enumerate() {
        let (Step::Port(task), outcome) = (&steps[index], &outcomes[index]) else { continue };
        let is_unwritten = is_deferred(task) && (outcome.is_changed || task.destination.path().is_some());
        if !own_names.is_empty() || lanes.is_some() || is_unwritten {
            unfinished.push((index, Task { own_names, lanes, ..task.clone() }));
        }
    }
    let repeated =
        batch::each(
            &unfinished,
            |(_, task)| if writes_at_once { into_mirror(task, task.run(), mirror) } else { task.run() },
        );
    for ((index, _), outcome) in unfinished.iter().zip(repeated) {
        outcomes[*index] = outcome;
    }
    if mirror.is_none() || writes_at_once {
        return outcomes;
    }
    batch::each_owned(steps.iter().zip(outcomes).collect(), |(step, outcome)| match step {
        Step::Port(task) => into_mirror(task, outcome, mirror),
        _ => outcome,
    })
}

fn into_mirror(task: &Task, mut outcome: Outcome, mirror: Option<&Mirror>) -> Outcome {
    let Some((mirror, to)) = mirror.zip(task.destination.path()) else { return outcome };
    let text = std::mem::take(&mut outcome.text);
    if outcome.has_failed() {
        // The mirror stays whole. The failure is already on record, so a second one adds nothing.
        let _ = mirror.copy(&task.input, to);
    } else if let Err(error) = mirror.write(&task.input, to, &text) {
        outcome.fail(&error);
    }
    outcome
}

/// For each step, the names of its project that it took for CUDA's.
fn overlooked_names(steps: &[Step], outcomes: &[Outcome]) -> Vec<Vec<Definition>> {
    let files = steps.iter().zip(outcomes).enumerate().filter_map(|(index, (step, outcome))| {
        let (project, path) = step.task()?.project.as_ref()?;
        Some((index, project, (path.as_path(), &outcome.facts, outcome.statistics.as_ref()?)))
    });
    let mut names = vec![Vec::new(); steps.len()];
    for files in files.collect::<Vec<_>>().chunk_by(|one, other| Arc::ptr_eq(one.1, other.1)) {
        for (number, definitions) in files[0].1.overlooked_names(&files.iter().map(|file| file.2).collect::<Vec<_>>()) {
            names[files[number].0] = definitions;
        }
    }
    names
}

/// For each step, the lanes that its warp code must have to agree with that of the other files.
fn lane_plans(steps: &[Step], outcomes: &[Outcome], own_names: &[Vec<Definition>]) -> Vec<Option<Box<LanePlan>>> {
    if steps.len() < 2 || !outcomes.iter().any(|outcome| outcome.facts.uses_warp_size) {
        return vec![None; steps.len()];
    }
    let facts = batch::each_owned(steps.iter().zip(own_names).collect(), |(step, names)| {
        step.task().and_then(|task| Task { own_names: names.clone(), ..task.clone() }.lane_facts()).unwrap_or_default()
    });
    LanePlan::for_files(&facts).into_iter().map(|plan| (plan != LanePlan::default()).then(|| Box::new(plan))).collect()
}

impl Step<'_> {
    pub fn task(&self) -> Option<&Task<'_>> {
        if let Self::Port(task) = self { Some(task) } else { None }
    }

    pub fn input(&self) -> Option<&Path> {
        match self {
            Self::Port(Task { input, .. }) | Self::Copy { from: input, .. } => Some(input),
            Self::Fail(_) => None,
        }
    }

    pub fn output(&self) -> Option<&Path> {
        match self {
            Self::Port(task) => task.destination.path(),
            Self::Copy { to, .. } => Some(to),
            Self::Fail(_) => None,
        }
    }
}
