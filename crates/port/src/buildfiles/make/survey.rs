//! What the files that Make reads together do as a whole. It is found once, however many fragments there are.

use rustc_hash::{FxHashMap, FxHashSet};

use super::files::Makefile;
use super::lines::{self, Line};
use super::recipes;
use super::unit::{CUDA_LIBRARY, FILES, NVCC, Traits, Unit, Values, references};

#[derive(Default)]
pub struct Survey {
    /// Those that are assigned, or come from the Makefile that runs these.
    pub variables: FxHashMap<String, Traits>,
    /// The variables that a command of nvcc's expands.
    pub reaching_nvcc: FxHashSet<String>,
    /// Of all assignments and recipes.
    pub all: Traits,
    /// Of nvcc's commands.
    pub of_nvcc: Traits,
    /// The variables that a Makefile gets when these run it.
    pub exported: FxHashMap<String, Traits>,
}

/// A compiler, and a variable that Make's built-in rules give it.
const BUILT_IN_RULES: [(&str, &str); 3] = [("CC", "CFLAGS"), ("CXX", "CXXFLAGS"), ("CC", "LDFLAGS")];

impl Survey {
    pub fn new(makefiles: &[&Makefile], inherited: &FxHashMap<String, Traits>) -> Self {
        let lines = || makefiles.iter().flat_map(|file| file.lines.iter().map(|line| (&file.script, line)));
        let mut values = Values::default();
        for (script, line) in lines() {
            if let Line::Assignment { name, value } = line {
                values.entry(script.get(name)).or_default().push((script, value.clone()));
            }
        }
        let mut outer = Self { variables: inherited.clone(), ..Self::default() };
        // What a name such as `NVCC` means by custom holds unless the caller adds to that.
        let blank = Self::default();
        let custom = Unit::new(&blank, None);
        outer
            .variables
            .retain(|name, traits| !values.contains_key(&**name) && *traits & !custom.of_variable(name) != 0);
        let mut survey = Self { variables: outer.variables.clone(), ..Self::default() };
        let unit = Unit::new(&outer, Some(&values));
        let (mut reaching, mut runs_make) = (Vec::new(), false);
        for (script, line) in lines() {
            match line {
                Line::Assignment { name, value } => {
                    survey.all |= unit.of_span(script, value.clone());
                    survey.variables.insert(script.get(name).to_owned(), unit.of_variable(script.get(name)));
                }
                Line::Recipe { command, .. } => {
                    for words in recipes::commands(script, command.clone()) {
                        let traits = unit.of_words(script, &words);
                        survey.all |= traits;
                        runs_make |=
                            words.iter().any(|word| matches!(script.get(word), "make" | "$(MAKE)" | "${MAKE}"));
                        if recipes::compiler(&unit, script, &words).is_some_and(|(_, kind)| kind & NVCC != 0) {
                            survey.of_nvcc |= traits;
                            reaching.extend(words.into_iter().flat_map(|word| references(script, word)));
                        }
                    }
                }
                Line::Other(span) => survey.all |= unit.of_span(script, span.clone()) & FILES,
                Line::Include(_) => {}
            }
        }
        reaching.extend(BUILT_IN_RULES.iter().filter(|rule| unit.of_variable(rule.0) & NVCC != 0).map(|rule| rule.1));
        while let Some(name) = reaching.pop() {
            if survey.reaching_nvcc.insert(name.to_owned()) {
                let values = values.get(name).into_iter().flatten();
                reaching.extend(values.flat_map(|(script, value)| references(script, value.clone())));
            }
        }
        if runs_make {
            let names: FxHashSet<_> = makefiles.iter().flat_map(|file| lines::exported(&file.script)).collect();
            survey.exported = survey.variables.clone();
            survey
                .exported
                .retain(|name, _| names.contains("") || names.contains(&**name) || inherited.contains_key(name));
        }
        survey
    }

    pub fn uses_cuda(&self) -> bool {
        self.all & (NVCC | CUDA_LIBRARY) != 0
    }
}
