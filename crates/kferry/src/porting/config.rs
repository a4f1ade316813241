//! `kferry.toml`, whose format is in `docs/porting-control.md`.

use std::collections::BTreeMap;
use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, ensure};
use glob::{MatchOptions, Pattern};
use kferry_base::Diagnostic;
use kferry_port::{Code, Options};
use serde::Deserialize;
use toml::Spanned;

use crate::input;

const NAME: &str = "kferry.toml";
const VERSION: i64 = 1;
const MAX_BYTES: usize = 16 << 20;

type Mappings = BTreeMap<Spanned<String>, Spanned<String>>;

/// Read first, since a newer file may have any keys.
#[derive(Deserialize)]
struct Head {
    version: Option<Spanned<i64>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Version1 {
    #[serde(rename = "version")]
    _version: i64,
    #[serde(default)]
    exclude: Vec<Spanned<String>>,
    #[serde(default)]
    allow: Vec<Spanned<String>>,
    #[serde(default)]
    names: Mappings,
    #[serde(default)]
    headers: Mappings,
}

/// The files that are not to be ported.
#[derive(Default)]
pub struct Exclusions {
    /// The real path of the configuration's folder.
    folder: PathBuf,
    patterns: Vec<Pattern>,
}

impl Exclusions {
    /// Whether they cover the file `inner` of a tree. A folder that matches excludes all that it holds.
    pub fn cover(&self, real_root: &Path, inner: &Path) -> bool {
        let options = MatchOptions { require_literal_separator: true, ..MatchOptions::new() };
        let matches =
            |path: &Path| self.patterns.iter().any(|pattern| pattern.matches_with(&path.to_string_lossy(), options));
        !self.patterns.is_empty()
            && real_root
                .join(inner)
                .strip_prefix(&self.folder)
                .is_ok_and(|path| path.ancestors().filter(|path| path.file_name().is_some()).any(matches))
    }
}

/// Reads the `chosen` file, or else the one nearest above the inputs, into `options`.
pub fn apply(chosen: Option<&Path>, inputs: &[PathBuf], options: &mut Options) -> Result<Exclusions> {
    let Some(path) = chosen.map_or_else(|| find(inputs), |path| Ok(Some(path.to_owned())))? else {
        return Ok(Exclusions::default());
    };
    let text = input::read(&path, MAX_BYTES)?;
    let patterns = read(&text, options).map_err(|fault| {
        let shown = kferry_base::render(&[fault], &input::name(&path), &text);
        anyhow!("the configuration is not valid\n{}", shown.trim_end())
    })?;
    let folder = std::path::absolute(&path)?.parent().map(fs::canonicalize).transpose()?.unwrap_or_default();
    Ok(Exclusions { folder, patterns })
}

fn find(inputs: &[PathBuf]) -> Result<Option<PathBuf>> {
    let mut starts: Vec<_> =
        inputs.iter().map(|input| if input.is_dir() { input } else { input.parent().unwrap_or(input) }).collect();
    starts.dedup();
    let real_starts = starts.into_iter().flat_map(|start| fs::canonicalize(Path::new(".").join(start)));
    let mut found =
        real_starts.map(|start| start.ancestors().map(|folder| folder.join(NAME)).find(|path| path.is_file()));
    let first = found.next().flatten();
    ensure!(
        found.all(|other| other == first),
        "the inputs are not under one {NAME}: give --config, or port them one by one"
    );
    let here = std::env::current_dir().unwrap_or_default();
    Ok(first.map(|path| path.strip_prefix(here).unwrap_or(&path).to_owned()))
}

fn fault(span: Range<usize>, message: impl Into<String>) -> Diagnostic {
    Diagnostic::error("config", message).at(span)
}

fn read(bytes: &[u8], options: &mut Options) -> Result<Vec<Pattern>, Diagnostic> {
    if bytes.len() > MAX_BYTES {
        return Err(fault(0..0, format!("the file is larger than the limit of {} MiB", MAX_BYTES >> 20)));
    }
    let text = str::from_utf8(bytes)
        .map_err(|error| fault(error.valid_up_to()..error.valid_up_to() + 1, "TOML must be UTF-8"))?;
    let located = |error: toml::de::Error| fault(error.span().unwrap_or_default(), error.message());
    match toml::from_str::<Head>(text).map_err(located)?.version {
        None => {
            return Err(
                fault(0..0, "the file has no version").with_advice(format!("Start it with `version = {VERSION}`."))
            );
        }
        Some(version) if *version.get_ref() > VERSION => {
            let message = format!("the file is of version {version}, and this kferry reads up to {VERSION}");
            return Err(fault(version.span(), message).with_advice("Use a newer kferry."));
        }
        Some(version) if *version.get_ref() < 1 => return Err(fault(version.span(), "the first version is 1")),
        Some(_) => {}
    }
    let file: Version1 = toml::from_str(text).map_err(located)?;
    for name in &file.allow {
        let code =
            Code::find(name.get_ref()).ok_or_else(|| fault(name.span(), format!("there is no code `{name}`")))?;
        options.allowed_codes.push(code.name);
    }
    options.extra_names = mappings(&file.names, "an identifier", is_identifier, options)?;
    options.extra_headers =
        mappings(&file.headers, "a header's name, without quotes or brackets", is_header_name, options)?;
    file.exclude.iter().map(pattern).collect()
}

fn is_identifier(text: &str) -> bool {
    text.starts_with(|first: char| !first.is_numeric())
        && text.chars().all(|letter| letter.is_alphanumeric() || letter == '_')
}

fn is_header_name(text: &str) -> bool {
    !text.is_empty() && !text.contains(|letter: char| letter.is_control() || "\"<>".contains(letter))
}

fn mappings(
    table: &Mappings,
    kind: &str,
    is_valid: fn(&str) -> bool,
    options: &Options,
) -> Result<BTreeMap<String, String>, Diagnostic> {
    let plain: BTreeMap<_, _> = table.iter().map(|(from, to)| (from.get_ref().clone(), to.get_ref().clone())).collect();
    for (from, to) in table {
        if let Some(bad) = [from, to].into_iter().find(|text| !is_valid(text.get_ref())) {
            return Err(fault(bad.span(), format!("expected {kind}")));
        }
        let next =
            plain.get(to.get_ref()).map(String::as_str).or_else(|| kferry_port::counterpart(to.get_ref(), options));
        if let Some(next) = next.filter(|next| next != to.get_ref()) {
            return Err(fault(to.span(), format!("a second run would turn `{to}` into `{next}`"))
                .with_advice("Map to the final name."));
        }
    }
    Ok(plain)
}

/// As in `.gitignore`, a pattern with no slash inside it matches at any depth.
fn pattern(written: &Spanned<String>) -> Result<Pattern, Diagnostic> {
    let text = written.get_ref().trim_end_matches('/');
    let whole = if text.contains('/') {
        text.trim_start_matches("./").trim_start_matches('/').to_owned()
    } else {
        format!("**/{text}")
    };
    if text.is_empty() || text.starts_with('!') || text.split('/').any(|part| part == "..") {
        return Err(fault(
            written.span(),
            "a pattern must name something under this file's folder, and has no `!` form",
        ));
    }
    Pattern::new(&whole).map_err(|error| fault(written.span(), format!("this is no pattern: {}", error.msg)))
}
