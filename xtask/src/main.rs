//! `cargo xtask`: generators, checks against peers, and benchmarks.

mod grammar;
mod names;
mod peers;

use clap::Parser;

/// Generators, checks against peers, and benchmarks. `scripts/setup` installs what they need.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    Grammar(grammar::Options),
    /// Check the name table against AMD's bindings.
    Names,
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Grammar(options) => grammar::run(&options),
        Task::Names => names::run(),
    }
}
