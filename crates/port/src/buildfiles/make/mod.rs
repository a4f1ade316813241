//! Ports a Makefile, or a fragment that one includes.

mod lines;
mod recipes;
mod unit;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use super::command_line::{Context, PLATFORM_FLAG};
use super::libraries::{self, Counterpart};
use super::paths::folder_in_rocm;
use super::script::{Script, Span};
use super::toolkit::{self, Place};
use super::{BuildJob, System, to_root};
use crate::SuppliedFile;
use crate::project::Tree;
use lines::Line;
use unit::Unit;

const STEPS: SuppliedFile =
    SuppliedFile { name: "kferry_hipcc.sh", text: include_str!("../../../include/kferry_hipcc.sh") };

/// nvcc's standard, code that any linker takes, and no error or warning where nvcc gives none.
const HIPCC_DEFAULTS: &str = "-std=gnu++17 -fPIC -Wno-c++11-narrowing -Wno-register -Wno-reserved-user-defined-literal \
    -Wno-unused-result -Wno-unused-value $(addprefix --offload-arch=,$(GPU_TARGETS))";

pub struct Makefile {
    script: Script,
    lines: Vec<Line>,
    includes: Vec<usize>,
    included_by: Vec<usize>,
}

#[derive(Default)]
pub struct Makefiles {
    files: Vec<Makefile>,
    numbers: FxHashMap<PathBuf, usize>,
}

impl Makefiles {
    /// Reads these files, and whatever they include.
    pub fn new<'a>(mut paths: Vec<&'a Path>, tree: &'a Tree, read: &dyn Fn(&Path) -> Option<Vec<u8>>) -> Self {
        let mut numbers: FxHashMap<_, _> =
            paths.iter().enumerate().map(|(number, &path)| (path.to_owned(), number)).collect();
        let mut files: Vec<Makefile> = Vec::new();
        while let Some(&path) = paths.get(files.len()) {
            let script = Script::new(&read(path).unwrap_or_default(), System::Make);
            let lines = lines::parse(&script);
            let mut number_of = |fragment: &'a Path| {
                *numbers.entry(fragment.to_owned()).or_insert_with(|| {
                    paths.push(fragment);
                    paths.len() - 1
                })
            };
            let fragments =
                included_words(&script, &lines).filter_map(|word| find_fragment(tree, path, script.get(&word)));
            let includes = fragments.map(&mut number_of).collect();
            files.push(Makefile { script, lines, includes, included_by: Vec::new() });
        }
        for number in 0..files.len() {
            for fragment in files[number].includes.clone() {
                files[fragment].included_by.push(number);
            }
        }
        Self { files, numbers }
    }

    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.numbers.keys().map(PathBuf::as_path)
    }

    /// The files that Make may read together with one.
    fn read_with(&self, number: usize) -> Vec<&Makefile> {
        let reach = |mut pending: Vec<usize>, edges: fn(&Makefile) -> &Vec<usize>| {
            let mut seen = BTreeSet::new();
            while let Some(next) = pending.pop() {
                if seen.insert(next) {
                    pending.extend(edges(&self.files[next]));
                }
            }
            Vec::from_iter(seen)
        };
        let includers = reach(vec![number], |file| &file.included_by);
        reach(includers, |file| &file.includes).into_iter().map(|number| &self.files[number]).collect()
    }
}

fn included_words<'a>(script: &'a Script, lines: &'a [Line]) -> impl Iterator<Item = Span> {
    lines
        .iter()
        .flat_map(|line| if let Line::Include(span) = line { script.words(span.clone(), true) } else { Vec::new() })
}

/// Variables are not expanded, so what follows the last one must find the file.
fn find_fragment<'a>(tree: &'a Tree, from: &Path, word: &str) -> Option<&'a Path> {
    let tail = word.rsplit([')', '}']).next()?.trim_start_matches('/');
    // Dependency files are a compiler's output.
    tree.find(from, Path::new(tail)).filter(|_| !tail.ends_with(".d"))
}

pub fn port(job: &mut BuildJob, makefiles: &Makefiles) -> Option<SuppliedFile> {
    let script = job.script;
    let number = *makefiles.numbers.get(job.path)?;
    let unit = Unit::new(&makefiles.read_with(number));
    let mut context = Context::new(&unit);
    context.needs_library_path = unit.all & unit::LIBRARY_PATH == 0;
    let lines = lines::parse(script);
    for line in &lines {
        match line {
            Line::Assignment { value: span, .. } | Line::Recipe { command: span, .. } | Line::Other(span)
                if job.is_off(span) => {}
            Line::Assignment { name, value } => port_assignment(job, &unit, script.get(name), value.clone(), context),
            Line::Recipe { command, prerequisites } => {
                recipes::port(job, &unit, command.clone(), prerequisites, context)
            }
            Line::Other(span) => drop(job.port_words(&script.words(span.clone(), true), context)),
            Line::Include(_) => {}
        }
    }
    if unit.uses_cuda() {
        report_outside_fragments(job, &lines);
        let is_top = makefiles.files[number].included_by.is_empty()
            && lines.iter().any(|line| matches!(line, Line::Recipe { .. }));
        let is_told =
            ["CPPFLAGS", "CXXFLAGS", "CFLAGS"].iter().any(|name| unit.of_variable(name) & unit::INCLUDE_FLAG != 0);
        if is_top && !is_told && unit.all & unit::OBJECT != 0 && has_host_sources(job) {
            let end = script.line_end();
            let start = if script.text.ends_with('\n') { "" } else { end };
            let text = format!("{start}{end}# For Make's built-in rules.{end}CPPFLAGS += $(HIP_HOST_FLAGS){end}");
            job.findings.edits.suffix(script.text.len(), text.into_bytes());
        }
    }
    define_variables(job, &unit)
}

fn has_host_sources(job: &BuildJob) -> bool {
    let is_host = |path: &&Path| path.extension().is_some_and(|found| found == "c" || found == "cc" || found == "cpp");
    job.tree.paths().filter(is_host).any(|path| job.path.parent().is_some_and(|folder| path.starts_with(folder)))
}

fn port_assignment(job: &mut BuildJob, unit: &Unit, name: &str, value: Span, context: Context) {
    let script = job.script;
    let words = script.words(value.clone(), true);
    let traits = unit.of_span(script, value);
    let is_host = words.first().is_some_and(|first| unit.of_word(script, first) & unit::HOST_COMPILER != 0);
    let is_nvcc = !is_host && (traits & unit::NVCC != 0 || unit.reaches_nvcc(name) || toolkit::names_nvcc_flags(name));
    job.port_words(&words, Context { is_nvcc, ..context });
    // As in `LIBRARIES := cudart cublas`, where the -l is added later.
    if name.to_ascii_uppercase().contains("LIB") && words.iter().any(|word| script.get(word) == "cudart") {
        for word in words {
            if let Some(Counterpart::Library(library)) = libraries::find_file(script.get(&word), job.options) {
                job.replace(word, library.file.unwrap_or_default());
            }
        }
    }
}

fn report_outside_fragments(job: &mut BuildJob, lines: &[Line]) {
    let script = job.script;
    for word in included_words(script, lines) {
        let text = script.get(&word);
        if !text.contains('$') && (text.starts_with(['/', '~']) || job.tree.is_outside(job.path, Path::new(text))) {
            let message = format!("`{text}` is outside the tree, so it is not ported");
            job.findings.warn(
                "build-construct",
                word,
                message,
                "Port a directory that holds both, and include it by a relative path.",
            );
        }
    }
}

/// Puts the variables that the edits use at the top, with those that the environment gave for CUDA.
fn define_variables(job: &mut BuildJob, unit: &Unit) -> Option<SuppliedFile> {
    let script = job.script;
    let ported = Script::new(&job.edited(0..script.text.len()), System::Make);
    if ported.text == script.text && !unit.uses_cuda() {
        return None;
    }
    let code = ported.text.lines().filter(|line| !line.trim_start().starts_with('#')).collect::<Vec<_>>().join("\n");
    let code = Script::new(code.as_bytes(), System::Make);
    let mut used: BTreeSet<&str> = unit::references(&code, 0..code.text.len()).collect();
    let mut definitions = Vec::new();
    for name in used.clone().into_iter().filter(|name| !unit.assigns(name)) {
        if let Some(place) = toolkit::customary_place(name) {
            let (variable, rest) = folder_in_rocm(place);
            definitions.push(format!("{name} ?= $({variable}){rest}"));
            used.insert(variable);
        } else if unit.of_variable(name) & unit::NVCC != 0 {
            definitions.push(format!("{name} ?= hipcc"));
        }
    }
    let include = folder_in_rocm(Place::Include);
    let steps = format!(":= bash $(dir $(lastword $(MAKEFILE_LIST))){}{}", to_root(job.path), STEPS.name);
    let own = [
        ("HIPCC_STEPS", steps),
        ("HIPCC_DEFAULTS", format!("?= {HIPCC_DEFAULTS}")),
        ("HIP_HOST_FLAGS", format!("?= -I$({}){} {PLATFORM_FLAG}", include.0, include.1)),
        ("ROCM_LIB", "?= $(patsubst %/libamdhip64.so,%,$(or $(wildcard $(ROCM_PATH)/lib/*-linux-gnu/libamdhip64.so),$(ROCM_PATH)/lib))".into()),
        ("ROCM_PATH", "?= $(firstword $(wildcard /opt/rocm) /usr)".into()),
    ];
    for (name, value) in own {
        let is_defined = code.text.lines().any(|line| {
            line.strip_prefix(name)
                .is_some_and(|rest| rest.starts_with(&value[..2]) || rest.starts_with(&format!(" {}", &value[..2])))
        });
        if used.contains(name) && !is_defined {
            used.extend(value.contains("ROCM_PATH").then_some("ROCM_PATH"));
            definitions.insert(0, format!("{name} {value}"));
        }
    }
    if !definitions.is_empty() {
        let advice = if used.contains("HIPCC_DEFAULTS") {
            " Choose the GPUs with GPU_TARGETS=gfx90a; the default is this machine's."
        } else {
            ""
        };
        let end = script.line_end();
        let text = format!("# Added by kferry.{advice}{end}{}{end}{end}", definitions.join(end));
        job.findings.edits.suffix(after_opening_comments(script), text.into_bytes());
    }
    used.contains("HIPCC_STEPS").then_some(STEPS)
}

/// Past the licence, but above a comment that belongs to the first statement.
fn after_opening_comments(script: &Script) -> usize {
    let (mut at, mut place) = (script.start(), script.start());
    for line in
        script.text[at..].split_inclusive('\n').take_while(|line| line.trim().is_empty() || line.starts_with('#'))
    {
        at += line.len();
        if line.trim().is_empty() && line.ends_with('\n') || line.starts_with("#!") {
            place = at;
        }
    }
    place
}
