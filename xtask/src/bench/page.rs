//! The results as Markdown, printed as they come.

use std::fs;
use std::path::Path;

use anyhow::Result;

use super::chart::{self, Bar};
use super::timing::Cost;

#[derive(Default)]
pub struct Page {
    sections: String,
    peer: String,
    bars: Vec<Bar>,
}

impl Page {
    pub fn section(&mut self, title: &str, method: &str) {
        self.line(&format!("\n## {title}\n\n{method}"));
    }

    /// The first column is text, and the others are numbers.
    pub fn table(&mut self, columns: &[&str]) {
        self.line(&format!("\n| {} |\n|---|{}", columns.join(" | "), "--:|".repeat(columns.len() - 1)));
    }

    pub fn row(&mut self, cells: &[&str]) {
        self.line(&format!("| {} |", cells.join(" | ")));
    }

    /// Starts a table for [`Self::compare`].
    pub fn beside(&mut self, peer: &str) {
        peer.clone_into(&mut self.peer);
        self.table(&["Job", peer, "kferry", "Times as fast", "Peak memory, peer", "kferry"]);
    }

    pub fn compare(&mut self, job: &str, costs @ [peer, ours]: &[Cost; 2]) {
        self.row(&[job, &time(peer), &time(ours), &ratio(costs), &memory(peer), &memory(ours)]);
    }

    /// A comparison that the chart shows too.
    pub fn headline(&mut self, job: &str, costs @ [peer, ours]: &[Cost; 2]) {
        self.compare(job, costs);
        self.bars.push(Bar { job: job.replace('`', ""), peer: self.peer.clone(), ratio: peer.seconds / ours.seconds });
    }

    /// Starts a table for [`Self::grow`].
    pub fn growth(&mut self) {
        self.table(&["Growth", "kferry", "On ten times as much", "Times as long", "Peak memory then"]);
    }

    pub fn grow(&mut self, input: &str, [small, large]: [Cost; 2]) {
        self.row(&[input, &time(&small), &time(&large), &ratio(&[large, small]), &memory(&large)]);
    }

    pub fn write(self, docs: &Path) -> Result<()> {
        let about = include_str!("about.md").replace("{machine}", &machine()?);
        fs::write(docs.join("benchmarks.md"), about + &self.sections)?;
        Ok(fs::write(docs.join("benchmarks.svg"), chart::draw(&self.bars))?)
    }

    fn line(&mut self, text: &str) {
        println!("{text}");
        self.sections.extend([text, "\n"]);
    }
}

pub fn time(cost: &Cost) -> String {
    format!("{:.*} ms", usize::from(cost.seconds < 0.1), cost.seconds * 1e3)
}

pub fn memory(cost: &Cost) -> String {
    format!("{:.1} MiB", cost.peak_mebibytes)
}

pub fn ratio([longer, shorter]: &[Cost; 2]) -> String {
    format!("{:.1}", longer.seconds / shorter.seconds)
}

/// Like GNU time and the peers, this needs Linux.
fn machine() -> Result<String> {
    let processors = fs::read_to_string("/proc/cpuinfo")?;
    let model = processors.lines().find_map(|line| Some(line.strip_prefix("model name")?.split_once(": ")?.1));
    Ok(format!("{} cores of {}", std::thread::available_parallelism()?, model.unwrap_or(std::env::consts::ARCH)))
}
