//! What `kferry port` tells without porting anything.

use anyhow::{Context, Result, anyhow};
use kferry_port::{Code, HELPER_TEXT, Options};

#[derive(clap::Args)]
#[group(id = "question", multiple = false, conflicts_with_all = ["paths", "generates"])]
pub struct Questions {
    /// Say what a warning's code means
    #[arg(long, value_name = "CODE")]
    explain: Option<String>,
    /// Say what becomes of a CUDA name or header, or where a HIP name comes from
    #[arg(long, value_name = "NAME")]
    lookup: Option<String>,
    /// Print kferry_hip.h, which some rewrites need
    #[arg(long)]
    print_helper: bool,
}

impl Questions {
    pub fn answer(&self, options: &Options) -> Result<Option<String>> {
        if self.print_helper {
            return Ok(Some(HELPER_TEXT.to_owned()));
        }
        self.explain.as_deref().map(explain).or(self.lookup.as_deref().map(|name| look_up(name, options))).transpose()
    }
}

fn look_up(name: &str, options: &Options) -> Result<String> {
    kferry_port::describe(name, options).map_err(|near| {
        let offer = if near.is_empty() { String::new() } else { format!("; it has {}", near.join(", ")) };
        anyhow!("the table has no `{}`{offer}", name.escape_debug())
    })
}

fn explain(name: &str) -> Result<String> {
    let code = Code::find(name.trim_matches(['[', ']'])).with_context(|| {
        let mut names: Vec<_> = Code::all().map(|code| code.name).collect();
        names.sort_unstable();
        format!("there is no code `{}`; the codes are {}", name.escape_debug(), names.join(", "))
    })?;
    Ok(format!("{}: {} ({})\n\n{}\n", code.name, code.summary, code.impact.title().to_lowercase(), code.explanation))
}
