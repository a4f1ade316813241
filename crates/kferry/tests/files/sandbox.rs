//! A temporary folder in which the commands of one script run.

use std::fs;
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

use libtest_mimic::Failed;
use tempfile::TempDir;
use walkdir::WalkDir;

const KFERRY: &str = env!("CARGO_BIN_EXE_kferry");

#[derive(Default)]
pub struct Outcome {
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
    pub status: i32,
}

pub struct Sandbox {
    folder: TempDir,
    aliases: PathBuf,
}

pub fn make_aliases() -> TempDir {
    let folder = TempDir::new().expect("a temporary folder");
    let status = Command::new(KFERRY).args(["aliases", "--llc"]).arg(folder.path()).status().expect("kferry starts");
    assert!(status.success());
    folder
}

impl Sandbox {
    /// Starts with the script's inputs: the files beside `NAME.test` that are called `NAME.*`.
    pub fn new(script: &Path, aliases: &Path) -> Result<Self, Failed> {
        let folder = TempDir::new()?;
        let prefix = format!("{}.", script.file_stem().unwrap().display());
        for entry in fs::read_dir(script.parent().unwrap())? {
            let entry = entry?;
            if entry.file_name().to_string_lossy().starts_with(&prefix) && entry.path() != script {
                fs::copy(entry.path(), folder.path().join(entry.file_name()))?;
            }
        }
        Ok(Self { folder, aliases: aliases.to_owned() })
    }

    pub fn run(&self, command: &str, stdin: &str) -> Result<Outcome, Failed> {
        let mut words = shlex::split(command).ok_or("unbalanced quotes")?;
        let mut redirection = |sign| words.pop_if(|word| word.starts_with(sign)).map(|word| self.path(&word[1..]));
        let (to, from) = (redirection('>'), redirection('<'));
        let stdin = from.map_or_else(|| Ok(stdin.into()), fs::read)?;
        let printed = |stdout| Outcome { stdout, ..Outcome::default() };
        let mut outcome = match words.iter().map(String::as_str).collect::<Vec<_>>()[..] {
            ["cat"] => printed(stdin),
            ["cat", file] => printed(fs::read(self.path(file)).map_err(|error| format!("{file}: {error}"))?),
            ["cmp", left, right] => {
                let differ = fs::read(self.path(left))? != fs::read(self.path(right))?;
                Outcome { status: differ.into(), ..Outcome::default() }
            }
            ["ls", folder] => printed(self.list(folder)?),
            ["kferry", ref arguments @ ..] => self.spawn(Path::new(KFERRY), arguments, &stdin)?,
            [alias, ref arguments @ ..] => self.spawn(&self.aliases.join(alias), arguments, &stdin)?,
            [] => return Err("an empty command".into()),
        };
        if let Some(to) = to {
            fs::create_dir_all(to.parent().unwrap())?;
            fs::write(to, std::mem::take(&mut outcome.stdout))?;
        }
        Ok(outcome)
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn list(&self, folder: &str) -> Result<Vec<u8>, Failed> {
        let root = self.path(folder);
        let mut listing = Vec::new();
        for entry in WalkDir::new(&root).sort_by_file_name() {
            let entry = entry?;
            if !entry.file_type().is_dir() {
                writeln!(listing, "{}", entry.path().strip_prefix(&root)?.to_string_lossy().replace('\\', "/"))?;
            }
        }
        Ok(listing)
    }

    fn spawn(&self, program: &Path, arguments: &[&str], stdin: &[u8]) -> Result<Outcome, Failed> {
        let mut input = tempfile::tempfile()?;
        input.write_all(stdin)?;
        input.rewind()?;
        let output = Command::new(program).args(arguments).current_dir(&self.folder).stdin(input).output()?;
        let status = output.status.code().ok_or("the program was killed by a signal")?;
        Ok(Outcome { stdout: output.stdout, stderr: output.stderr, status })
    }
}
