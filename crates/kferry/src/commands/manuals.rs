use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::Command;
use clap_complete::aot::{Bash, Fish, Generator, Zsh, generate_to};

use crate::output;

/// Write man pages, and completions for bash, zsh and fish
#[derive(clap::Args)]
pub struct Options {
    /// A `share` directory, such as ~/.local/share; made if it is missing
    #[arg(value_name = "DIR")]
    directory: PathBuf,
}

pub fn run(options: &Options, kferry: Command) -> Result<ExitCode> {
    let (share, mut kferry) = (&options.directory, kferry.disable_help_subcommand(true));
    write_pages(&share.join("man/man1"), &kferry)?;
    write_completions(Bash, &share.join("bash-completion/completions"), &mut kferry)?;
    write_completions(Zsh, &share.join("zsh/site-functions"), &mut kferry)?;
    write_completions(Fish, &share.join("fish/vendor_completions.d"), &mut kferry)?;
    Ok(ExitCode::SUCCESS)
}

fn write_pages(directory: &Path, kferry: &Command) -> Result<()> {
    output::create_directory(directory)?;
    let mut kferry = kferry.clone();
    kferry.build();
    for command in [&kferry].into_iter().chain(kferry.get_subcommands().filter(|command| !command.is_hide_set())) {
        let page = clap_mangen::Man::new(command.clone()).source(concat!("kferry ", env!("CARGO_PKG_VERSION")));
        let (path, mut text) = (directory.join(page.get_filename()), Vec::new());
        page.render(&mut text)?;
        output::write_file(&path, &text)?;
    }
    Ok(())
}

fn write_completions(shell: impl Generator, directory: &Path, kferry: &mut Command) -> Result<()> {
    output::create_directory(directory)?;
    generate_to(shell, kferry, "kferry", directory)
        .with_context(|| format!("cannot write in {}", directory.display()))?;
    Ok(())
}
