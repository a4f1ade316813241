//! The names that may break a rule, read from `exceptions.txt`.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail, ensure};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rule {
    /// A HIP target that the bindings do not declare.
    Undeclared,
    /// A CUDA name without a counterpart, though the bindings have a like name.
    Unlike,
}

pub struct Exceptions {
    needed: BTreeMap<(Rule, String), bool>,
}

impl Exceptions {
    pub fn parse(text: &str) -> Result<Self> {
        let mut needed = BTreeMap::new();
        let mut rule = None;
        for line in text.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
            if !line.starts_with(' ') {
                rule = Some(match line.split_once(": ") {
                    Some(("undeclared", _reason)) => Rule::Undeclared,
                    Some(("unlike", _reason)) => Rule::Unlike,
                    _ => bail!("`{line}` is neither `undeclared: REASON` nor `unlike: REASON`"),
                });
                continue;
            }
            for name in line.split_whitespace() {
                let rule = rule.with_context(|| format!("{name} has no reason above it"))?;
                ensure!(needed.insert((rule, name.to_owned()), false).is_none(), "{name} is listed twice");
            }
        }
        Ok(Self { needed })
    }

    /// Whether `name` may break `rule`. Asking marks the entry as needed.
    pub fn excuses(&mut self, rule: Rule, name: &str) -> bool {
        self.needed.get_mut(&(rule, name.to_owned())).map(|needed| *needed = true).is_some()
    }

    pub fn unneeded(&self) -> impl Iterator<Item = &str> {
        self.needed.iter().filter(|(_, needed)| !**needed).map(|((_, name), _)| name.as_str())
    }
}
