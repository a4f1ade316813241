//! `cargo xtask`: generators, checks against peers, and benchmarks.

mod peers;

use clap::Parser;

/// Generators, checks against peers, and benchmarks. `scripts/setup` installs what they need.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {}

fn main() -> anyhow::Result<()> {
    match Task::parse() {}
}
