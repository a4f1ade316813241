//! What a compiler's command line tells the porter, typed or from `compile_commands.json`.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use kferry_port::{MacroSetting, Options};

const DATABASE_NAME: &str = "compile_commands.json";

/// Takes the include directories and macros. Other flags only concern compiling.
pub fn apply(options: &mut Options, flags: &[String], directory: &Path) {
    let mut flags = flags.iter();
    while let Some(flag) = flags.next() {
        let known = ["-I", "-isystem", "-iquote", "-D", "-U"]
            .into_iter()
            .find_map(|name| Some((name, flag.strip_prefix(name)?)));
        let Some((name, attached)) = known else { continue };
        let value = if attached.is_empty() {
            flags.next().map_or("", String::as_str)
        } else {
            attached.trim_start_matches('=')
        };
        match (name, &mut options.active_branches_only) {
            ("-D", Some(macros)) => macros.push(MacroSetting::Define(value.to_owned())),
            ("-U", Some(macros)) => macros.push(MacroSetting::Undefine(value.to_owned())),
            ("-D" | "-U", None) => {}
            _ => options.include_directories.push(directory.join(value)),
        }
    }
}

#[derive(serde::Deserialize)]
struct Entry {
    directory: PathBuf,
    file: PathBuf,
    arguments: Option<Vec<String>>,
    command: Option<String>,
}

pub struct Compilation {
    pub directory: PathBuf,
    pub flags: Vec<String>,
}

/// The first compilation of each file.
#[derive(Default)]
pub struct Database {
    pub files: Vec<PathBuf>,
    by_real_path: HashMap<PathBuf, Compilation>,
}

impl Database {
    /// `place` is the file or its folder.
    pub fn read(place: &Path) -> Result<Self> {
        let path = if place.is_dir() { place.join(DATABASE_NAME) } else { place.to_owned() };
        let unreadable = || format!("cannot read {}", path.display());
        let text = fs::read_to_string(&path).with_context(unreadable)?;
        let entries: Vec<Entry> = serde_json::from_str(text.trim_start_matches('\u{FEFF}')).with_context(unreadable)?;
        let mut database = Self::default();
        for entry in entries {
            let directory = path.with_file_name("").join(entry.directory);
            let file = directory.join(entry.file);
            let flags = entry.arguments.or_else(|| shlex::split(&entry.command?));
            let flags =
                flags.with_context(|| format!("{}: {} has no readable command", path.display(), file.display()))?;
            database.by_real_path.entry(fs::canonicalize(&file).unwrap_or(file.clone())).or_insert_with(|| {
                database.files.push(file);
                Compilation { directory, flags }
            });
        }
        Ok(database)
    }

    /// The database in the nearest folder above `input` that has one.
    pub fn above(input: &Path) -> Result<Self> {
        let input = std::path::absolute(input)?;
        let found = input.ancestors().map(|folder| folder.join(DATABASE_NAME)).find(|path| path.is_file());
        found.map_or(Ok(Self::default()), |path| Self::read(&path))
    }

    pub fn compilation_of(&self, input: &Path) -> Option<&Compilation> {
        self.by_real_path.get(&fs::canonicalize(input).ok()?)
    }
}
