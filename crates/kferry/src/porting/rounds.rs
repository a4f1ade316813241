//! What the files of a run learn from each other between its rounds.

use std::path::Path;
use std::sync::Arc;

use kferry_port::{FileFacts, Insight, LanePlan, Project};

use super::steps::Step;
use super::{Outcome, Task};
use crate::batch;

/// A step's index, and the path of its file in its project.
type Member<'a> = (usize, &'a Path);

/// The steps whose files are in a project, by project.
fn by_project<'a>(steps: &'a [Step]) -> Vec<(&'a Arc<Project>, Vec<Member<'a>>)> {
    let mut projects: Vec<(&Arc<Project>, Vec<_>)> = Vec::new();
    for (index, (project, path)) in steps.iter().enumerate().filter_map(|(index, step)| Some((index, step.place()?))) {
        match projects.last_mut() {
            Some((last, members)) if Arc::ptr_eq(last, project) => members.push((index, path)),
            _ => projects.push((project, vec![(index, path)])),
        }
    }
    projects
}

fn facts<'a>(members: &[Member<'a>], outcomes: &'a [Outcome]) -> Vec<(&'a Path, &'a FileFacts)> {
    members.iter().map(|&(index, path)| (path, &outcomes[index].facts)).collect()
}

/// Gives the steps that have yet to run what those that went first suggest.
pub fn guess(steps: &mut [Step], outcomes: &[Outcome]) {
    let mut all = Vec::new();
    for (_, members) in by_project(steps) {
        let (ported, others): (Vec<_>, Vec<_>) = members.into_iter().partition(|member| Project::goes_first(member.1));
        let paths: Vec<_> = others.iter().map(|member| member.1).collect();
        let guesses = Project::guesses(&facts(&ported, outcomes), &paths);
        all.extend(others.iter().zip(guesses).filter_map(|(member, guess)| Some((member.0, guess?))));
    }
    teach(steps, all);
}

/// Gives each step what it should have known of its project, and names those to which that is news.
pub fn correct(steps: &mut [Step], outcomes: &[Outcome]) -> Vec<usize> {
    let mut all = Vec::new();
    for (project, members) in by_project(steps) {
        let corrections = project.corrections(&facts(&members, outcomes));
        all.extend(corrections.into_iter().map(|(number, insight)| (members[number].0, Arc::new(insight))));
    }
    let corrected = all.iter().map(|correction| correction.0).collect();
    teach(steps, all);
    corrected
}

fn teach(steps: &mut [Step], insights: Vec<(usize, Arc<Insight>)>) {
    for (index, insight) in insights {
        if let Step::Port(task) = &mut steps[index] {
            task.insight = Some(insight);
        }
    }
}

/// Gives each step the lanes that its warp code must have to agree with the other files', and names those that got any.
pub fn plan_lanes(steps: &mut [Step], outcomes: &[Outcome]) -> Vec<usize> {
    if steps.len() < 2 || !outcomes.iter().any(|outcome| outcome.facts.uses_warp_size()) {
        return Vec::new();
    }
    let facts = batch::each(steps, |step| step.task().and_then(Task::lane_facts).unwrap_or_default());
    let mut planned = Vec::new();
    for (index, plan) in LanePlan::for_files(&facts).into_iter().enumerate() {
        if let Step::Port(task) = &mut steps[index]
            && plan != LanePlan::default()
        {
            task.lanes = Some(Box::new(plan));
            planned.push(index);
        }
    }
    planned
}
