//! Which candidates are valid enough to be tested.

use kferry_spirv::{Api, TargetEnv};
use kferry_validate::{Report, validate};

use crate::Options;

pub struct Rules {
    /// Each set of rules, with the codes of the errors that the input has under it.
    sets: Vec<(kferry_validate::Options, Vec<&'static str>)>,
}

impl Rules {
    pub fn new(words: &[u32], options: &Options) -> Result<Self, Report> {
        let report = validate(words, &options.validation);
        if !report.is_valid() && !options.allow_invalid {
            return Err(report);
        }
        let mut sets = vec![(options.validation.clone(), report.errors().map(|error| error.diagnostic.code).collect())];
        if options.validation.target_env.is_none() && report.is_valid() {
            let clients = TargetEnv::ALL.iter().filter(|env| matches!(env.api(), Api::Vulkan | Api::OpenCl));
            let mut clients = clients.filter(|env| env.spirv_version().word() >= words[1]).map(|&env| {
                let mut client = options.validation.clone();
                client.target_env = Some(env);
                client
            });
            sets.extend(clients.find(|client| validate(words, client).is_valid()).map(|client| (client, Vec::new())));
        }
        Ok(Self { sets })
    }

    /// Whether candidates are wholly valid.
    pub fn are_strict(&self) -> bool {
        self.sets.iter().all(|set| set.1.is_empty())
    }

    pub fn admit(&self, words: &[u32]) -> bool {
        self.sets.iter().rev().all(|(options, excused)| {
            validate(words, options).errors().all(|error| excused.contains(&error.diagnostic.code))
        })
    }
}
