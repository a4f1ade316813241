//! Reads `.rules` files: valid modules, each followed by small edits with the code that they must give.
//!
//! ```text
//! == vulkan1.1 --scalar-block-layout     a module starts, with its environment and flags
//! OpCapability Shader ...
//! --                                     its cases follow, one a line
//! CODE [VUID] [ENV] [FLAGS]: EDIT ; EDIT
//! ```
//!
//! `CODE` is that of an error that the edited module must have, or `ok`. With `?` after it, it is that of a
//! warning, in a valid module. With `!`, `spirv-val` is known to give the other verdict.
//! A flag's value follows an `=`. Among the flags, `minor=N` and `bound=N` overwrite the header's version and id bound.
//! An indented line continues the case above, and `#` starts a comment line. The edits are:
//!
//! | Edit | Effect |
//! |---|---|
//! | `%x = Op...` | Replaces the definition of `%x`, or else adds it |
//! | `Op...` | Adds the instruction to its section; code goes before the last `OpReturn` |
//! | `old => new` | Replaces the first `old` |
//! | `-text` | Removes the first line that has `text` |
//!
//! In any edit ` / ` is a line break. Ids such as `%v4f32` declare themselves: see `implied.rs`.

use std::fs;
use std::path::Path;

use kferry_spirv::{AssembleOptions, TargetEnv, assemble};

#[path = "implied.rs"]
mod implied;

use implied::{CODE, FUNCTIONS, LOCALS, end_of_section, opcode, result, section};

#[derive(Clone)]
pub struct Case {
    /// The file and the line.
    pub place: String,
    pub is_valid: bool,
    /// That of the error or warning that it must have.
    pub code: Option<String>,
    pub vuid: Option<String>,
    pub peer_differs: bool,
    pub env: TargetEnv,
    pub flags: Vec<String>,
    pub text: String,
    /// Words of the header to overwrite, by position.
    header: Vec<(usize, u32)>,
}

impl Case {
    pub fn words(&self) -> Result<Vec<u32>, String> {
        let mut options = AssembleOptions::default();
        options.default_version = Some(self.env.spirv_version());
        let mut words = assemble(self.text.as_bytes(), &options)
            .map_err(|errors| kferry_base::render(&errors, "", self.text.as_bytes()))?;
        self.header.iter().for_each(|&(position, word)| words[position] = word);
        Ok(words)
    }

    fn read_settings<'t>(&mut self, settings: impl Iterator<Item = &'t str>) -> Result<(), String> {
        for setting in settings {
            match TargetEnv::named(setting) {
                Some(env) => self.env = env,
                None if setting.starts_with("--") => self.flags.push(setting.to_owned()),
                None if setting.starts_with("VUID-") => self.vuid = Some(setting.to_owned()),
                None => {
                    self.header.push(match setting.split_once('=').map(|(name, value)| (name, value.parse::<u32>())) {
                        Some(("minor", Ok(minor))) => (1, 1 << 16 | minor << 8),
                        Some(("bound", Ok(bound))) => (3, bound),
                        _ => return Err(format!("{}: `{setting}` is no environment, flag or VUID", self.place)),
                    })
                }
            }
        }
        Ok(())
    }
}

/// Each module is a case too, which must be valid.
pub fn read(path: &Path) -> Result<Vec<Case>, String> {
    let text = fs::read_to_string(path).map_err(|error| error.to_string())?;
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let mut lines = text.lines().zip(1..).filter(|(line, _)| !line.is_empty() && !line.starts_with('#')).peekable();
    let mut cases = Vec::new();
    while let Some((head, number)) = lines.next() {
        let (place, env) = (format!("{name}:{number}"), TargetEnv::ALL[0]);
        let settings = head.strip_prefix("==").ok_or(format!("{place}: expected `==`"))?;
        let module: Vec<String> =
            lines.by_ref().map(|(line, _)| line.trim().to_owned()).take_while(|line| line != "--").collect();
        let text = implied::declare(module.clone());
        let mut base = Case {
            place,
            is_valid: true,
            code: None,
            vuid: None,
            peer_differs: false,
            env,
            flags: Vec::new(),
            header: Vec::new(),
            text,
        };
        base.read_settings(settings.split_whitespace())?;
        cases.push(base.clone());
        while let Some((line, number)) = lines.next_if(|(line, _)| !line.starts_with("==")) {
            let mut line = line.to_owned();
            while let Some((more, _)) = lines.next_if(|(line, _)| line.starts_with(' ')) {
                line = format!("{line} {}", more.trim());
            }
            cases.push(edited(Case { place: format!("{name}:{number}"), ..base.clone() }, module.clone(), &line)?);
        }
    }
    Ok(cases)
}

fn edited(mut case: Case, mut module: Vec<String>, line: &str) -> Result<Case, String> {
    let parts = line.split_once(": ").or(line.strip_suffix(':').zip(Some("")));
    let (head, edits) = parts.ok_or(format!("{}: expected `CODE: EDITS`", case.place))?;
    let mut head = head.split_whitespace();
    let code = head.next().unwrap_or_default();
    case.peer_differs = code.ends_with('!');
    case.code = Some(code.trim_end_matches(['!', '?']).to_owned()).filter(|code| code != "ok");
    case.is_valid = case.code.is_none() || code.ends_with('?');
    case.read_settings(head)?;
    for edit in edits.split(" ; ").map(str::trim).filter(|edit| !edit.is_empty()) {
        apply(&edit.replace(" / ", "\n"), &mut module).ok_or(format!("{}: `{edit}` finds no place", case.place))?;
        module = module.join("\n").lines().map(str::to_owned).collect();
    }
    Ok(Case { text: implied::declare(module), ..case })
}

fn apply(edit: &str, module: &mut Vec<String>) -> Option<()> {
    if let Some((old, new)) = edit.split_once(" =>") {
        let text = Some(module.join("\n")).filter(|text| text.contains(old))?;
        *module = vec![text.replacen(old, new.trim_start(), 1)];
    } else if let Some(text) = edit.strip_prefix('-') {
        module.remove(module.iter().position(|line| line.contains(text))?);
    } else if let Some(line) = module.iter_mut().find(|line| result(line).is_some() && result(line) == result(edit)) {
        *line = edit.to_owned();
    } else {
        let last_return = module.iter().rposition(|line| line == "OpReturn");
        let at = match section(edit) {
            CODE => last_return?,
            LOCALS => {
                let function = module[..last_return?].iter().rposition(|line| opcode(line) == "OpFunction")?;
                function + module[function..].iter().position(|line| opcode(line) == "OpLabel")? + 1
            }
            FUNCTIONS => module.len(),
            own => end_of_section(own, module),
        };
        module.insert(at, edit.to_owned());
    }
    Some(())
}
