//! The work of one `kferry port`: a step for each file.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use kferry_port::{MAX_SOURCE_BYTES, Project};

use super::mirror::Mirror;
use super::{Destination, Outcome, Task, rounds};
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

/// A file may have to be ported again, once its project's own names and lanes are known. Until then, nothing is
/// written that would lose an input or give a current output a new time.
pub fn run_all(steps: &mut [Step], mirror: Option<&Mirror>) -> Vec<Outcome> {
    let runner =
        Runner { mirror, writes_at_once: mirror.is_some_and(Mirror::is_out_of_sight), step_count: steps.len() };
    let mut outcomes: Vec<_> = steps.iter().map(|_| Outcome::default()).collect();
    let goes_first = |index: &usize| steps[*index].place().is_some_and(|(_, path)| Project::goes_first(path));
    let (first, rest): (Vec<_>, Vec<_>) = (0..steps.len()).partition(goes_first);
    run_some(&first, &mut outcomes, |index| runner.try_step(&steps[index]));
    rounds::guess(steps, &outcomes);
    run_some(&rest, &mut outcomes, |index| runner.try_step(&steps[index]));

    let mut unfinished = rounds::correct(steps, &outcomes);
    unfinished.extend(rounds::plan_lanes(steps, &outcomes));
    unfinished.extend((0..steps.len()).filter(|&index| runner.is_unwritten(&steps[index], &outcomes[index])));
    unfinished.sort_unstable();
    unfinished.dedup();
    run_some(&unfinished, &mut outcomes, |index| steps[index].task().map(|task| runner.port(task)).unwrap_or_default());

    if mirror.is_none() || runner.writes_at_once {
        return outcomes;
    }
    batch::each_owned(steps.iter().zip(outcomes).collect(), |(step, outcome)| match step {
        Step::Port(task) => runner.mirrored(task, outcome),
        _ => outcome,
    })
}

fn run_some(indices: &[usize], outcomes: &mut [Outcome], run: impl Fn(usize) -> Outcome + Sync + Send) {
    if !indices.is_empty() {
        indices.iter().zip(batch::each(indices, |&index| run(index))).for_each(|(&index, new)| outcomes[index] = new);
    }
}

struct Runner<'a> {
    mirror: Option<&'a Mirror<'a>>,
    writes_at_once: bool,
    step_count: usize,
}

impl Runner<'_> {
    fn try_step(&self, step: &Step) -> Outcome {
        match step {
            Step::Port(task) if self.defers(task) => Task { destination: Destination::Nowhere, ..task.clone() }.run(),
            Step::Port(task) => self.port(task),
            Step::Copy { from, to } => Outcome::of(self.mirror.map_or(Ok(()), |mirror| mirror.copy(from, to))),
            Step::Fail(message) => Outcome::of(Err(anyhow::anyhow!("{message}"))),
        }
    }

    fn defers(&self, task: &Task) -> bool {
        matches!(task.destination, Destination::InPlace(_) | Destination::Update(_))
            && (task.project.is_some() || (self.step_count > 1 && task.input.is_file()))
    }

    fn is_unwritten(&self, step: &Step, outcome: &Outcome) -> bool {
        step.task().is_some_and(|task| self.defers(task) && (outcome.is_changed || task.destination.path().is_some()))
    }

    fn port(&self, task: &Task) -> Outcome {
        if self.writes_at_once { self.mirrored(task, task.run()) } else { task.run() }
    }

    fn mirrored(&self, task: &Task, mut outcome: Outcome) -> Outcome {
        let Some((mirror, to)) = self.mirror.zip(task.destination.path()) else { return outcome };
        let text = std::mem::take(&mut outcome.text);
        if outcome.has_failed() {
            // The mirror stays whole. The failure is already on record, so a second one adds nothing.
            let _ = mirror.copy(&task.input, to);
        } else if let Err(error) = mirror.write(&task.input, to, &text) {
            outcome.fail(&error);
        }
        outcome
    }
}

impl Step<'_> {
    /// The project that its file is in, and the path there.
    pub fn place(&self) -> Option<(&Arc<Project>, &Path)> {
        self.task()?.project.as_ref().map(|(project, path)| (project, path.as_path()))
    }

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
