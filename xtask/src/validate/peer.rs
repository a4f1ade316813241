//! Asks `spirv-val`, and can keep its answers from one run to the next.

use std::collections::HashMap;
use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result};

use crate::peers;

#[derive(Clone, serde::Serialize, serde::Deserialize)]
pub enum Verdict {
    Valid,
    Invalid(String),
    Crash,
}

pub struct Peer {
    program: PathBuf,
    version: Vec<u8>,
    known: HashMap<u64, Verdict>,
    cache: Option<File>,
}

impl Peer {
    pub fn new(cache: Option<&Path>) -> Result<Self> {
        let program = peers::installed("khronos", "khronos/bin/spirv-val")?;
        let version = peers::run(Command::new(&program).arg("--version"))?.stdout;
        let file = cache.map(|path| File::options().create(true).append(true).open(path)).transpose()?;
        let lines = cache.map(fs::read_to_string).transpose()?.unwrap_or_default();
        // A run that was stopped may have left half a line.
        let known = lines.lines().filter_map(|line| serde_json::from_str::<(u64, Verdict)>(line).ok()).collect();
        Ok(Self { program, version, known, cache: file })
    }

    pub fn ask(&self, words: &[u32], env: &str, flags: &[String]) -> Result<Verdict> {
        let (mut hasher, bytes) = (DefaultHasher::new(), bytemuck::cast_slice::<_, u8>(words));
        (&self.version, bytes, env, flags).hash(&mut hasher);
        let key = hasher.finish();
        if let Some(verdict) = self.known.get(&key) {
            return Ok(verdict.clone());
        }
        let verdict = self.run(bytes, env, flags)?;
        if let Some(mut cache) = self.cache.as_ref() {
            cache.write_all((serde_json::to_string(&(key, &verdict))? + "\n").as_bytes())?;
        }
        Ok(verdict)
    }

    fn run(&self, bytes: &[u8], env: &str, flags: &[String]) -> Result<Verdict> {
        let mut peer = Command::new(&self.program);
        peer.args(["--target-env", env]).args(flags.iter().flat_map(|flag| flag.split('='))).arg("-");
        let mut child = peer.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        // A peer that refuses its flags reads nothing, and its status tells of that.
        let _ = child.stdin.take().context("no pipe")?.write_all(bytes);
        let output = child.wait_with_output()?;
        let said = String::from_utf8_lossy(&[output.stderr, output.stdout].concat()).trim().chars().take(600).collect();
        Ok(match output.status.code() {
            Some(0) => Verdict::Valid,
            Some(1) => Verdict::Invalid(said),
            _ => Verdict::Crash,
        })
    }
}
