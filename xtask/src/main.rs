//! `cargo xtask`: generators, checks against peers, and benchmarks.

mod assembly;
mod bench;
mod builtins;
mod compile;
mod driver;
mod generated;
mod grammar;
mod inspect;
mod install;
mod lanes;
mod library;
mod link;
mod llvm;
mod miscompiled;
mod names;
mod opt;
mod packages;
mod peers;
mod piglit;
mod port;
mod preprocess;
mod reduce;
mod validate;

use clap::Parser;

/// Generators, checks against peers, and benchmarks. `scripts/setup` installs what they need.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    Assembly(assembly::Options),
    Bench(bench::Options),
    Builtins(builtins::Options),
    #[command(subcommand)]
    Compile(compile::Check),
    Generated(generated::Options),
    Grammar(grammar::Options),
    /// Check cfg, diff and lint on real modules, and beside the peers.
    Inspect(inspect::Options),
    Install(install::Options),
    Lanes(lanes::Options),
    /// Install kferry outside the checkout, and compare its C and C++ library with SPIRV-Tools'.
    Library(install::Builds),
    /// Run linked programs on a driver, and link real modules with libclc.
    Link(link::Options),
    #[command(subcommand)]
    Llvm(llvm::Check),
    /// Check that rustc has not miscompiled the release build in the one way that it is known to.
    Miscompiled,
    /// Check the name table against AMD's bindings.
    Names,
    Opt(opt::Options),
    Packages(packages::Options),
    Piglit(piglit::Options),
    /// Check that ported code builds with hipcc, and that real code ports.
    Port,
    PortTrial(port::trial::Options),
    Preprocess(preprocess::Options),
    /// Compare the reducer with spirv-reduce, in results and in test runs.
    Reduce,
    Validate(validate::Options),
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Assembly(options) => assembly::run(&options),
        Task::Bench(options) => bench::run(&options),
        Task::Builtins(options) => builtins::run(&options),
        Task::Compile(check) => compile::run(&check),
        Task::Generated(options) => generated::run(&options),
        Task::Grammar(options) => grammar::run(&options),
        Task::Inspect(options) => inspect::run(&options),
        Task::Install(options) => install::run(&options),
        Task::Library(builds) => library::run(&builds),
        Task::Link(options) => link::run(&options),
        Task::Lanes(options) => lanes::run(&options),
        Task::Llvm(check) => llvm::run(&check),
        Task::Miscompiled => miscompiled::run(),
        Task::Names => names::run(),
        Task::Opt(options) => opt::run(&options),
        Task::Packages(options) => packages::run(&options),
        Task::Piglit(options) => piglit::run(&options),
        Task::Port => port::run(),
        Task::PortTrial(options) => port::trial::run(&options),
        Task::Preprocess(options) => preprocess::run(&options),
        Task::Reduce => reduce::run(),
        Task::Validate(options) => validate::run(&options),
    }
}
