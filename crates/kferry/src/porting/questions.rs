//! What `kferry port` tells without porting anything.

use anyhow::{Context, Result};
use kferry_port::{Code, HELPER_TEXT};

#[derive(clap::Args)]
#[group(id = "question", multiple = false, conflicts_with = "paths")]
pub struct Questions {
    /// Say what a warning's code means
    #[arg(long, value_name = "CODE")]
    explain: Option<String>,
    /// Print kferry_hip.h, which some rewrites need
    #[arg(long)]
    print_helper: bool,
}

impl Questions {
    pub fn answer(&self) -> Result<Option<String>> {
        if self.print_helper {
            return Ok(Some(HELPER_TEXT.to_owned()));
        }
        self.explain.as_deref().map(explain).transpose()
    }
}

fn explain(name: &str) -> Result<String> {
    let code = Code::find(name.trim_matches(['[', ']'])).with_context(|| {
        let mut names: Vec<_> = Code::all().map(|code| code.name).collect();
        names.sort_unstable();
        format!("there is no code `{}`; the codes are {}", name.escape_debug(), names.join(", "))
    })?;
    Ok(format!("{}: {} ({})\n\n{}\n", code.name, code.summary, code.impact.title().to_lowercase(), code.explanation))
}
