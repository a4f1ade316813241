//! Tells the user's own names from CUDA's of the same spelling.
//!
//! Variables, members, macro parameters, and what the file defines in every build are the user's.
//! A definition under `#if`, or one made of CUDA's own types, stands in for CUDA's and is renamed with it.

use std::ops::{Range, RangeInclusive};

use kferry_lex::Kind;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Mention, Mentions};
use crate::Options;
use crate::branches::Branches;
use crate::project::{Definition, Reach};
use crate::source::{Bindings, Body, Declaration, DirectiveKind, Source};
use crate::table::{self, Library, Mark, Target};

pub fn remove<'a>(
    source: &Source<'a>,
    branches: &Branches,
    options: &Options,
    inherited: &[Definition],
    mentions: &mut Mentions<'a>,
) {
    let is_contested =
        |mention: &Mention| mention.entry.library != Library::Language && mention.entry.target(options) != Target::Same;
    let mut names = OwnNames {
        source,
        branches,
        options,
        everywhere: FxHashSet::default(),
        inherited: FxHashSet::default(),
        shims: FxHashSet::default(),
        members: FxHashMap::default(),
        seen_as_value: FxHashSet::default(),
        bindings: Bindings::new(),
        ambiguous_calls: Vec::new(),
        definitions: Vec::new(),
        in_namespaces: Vec::new(),
    };
    inherited
        .iter()
        .filter(|definition| definition.is_among(&mentions.keys))
        .for_each(|definition| names.inherit(definition));
    for &mention in mentions.names.iter().filter(|mention| is_contested(mention)) {
        names.survey(mention);
    }
    mentions.names.retain(|&mention| {
        let Mention { at, entry } = mention;
        if entry.has(Mark::Member) {
            return matches!(source.kind(at - 1), Kind::Dot | Kind::Arrow);
        }
        if source.kind(at - 1) == Kind::HashHash
            || source.kind(at + 1) == Kind::HashHash
            || is_member_access(source, mention)
        {
            return false;
        }
        let is_own = is_contested(&mention) && (names.is_own(mention) || names.inherited.contains(source.text(at)));
        if is_own && !entry.is_function() {
            mentions.own_names.insert(source.text(at));
        }
        !is_own
    });
    mentions.ambiguous_calls = names.ambiguous_calls;
    mentions.definitions = names.definitions;
}

#[derive(Clone)]
enum Meaning {
    Variable,
    Function { counts: RangeInclusive<usize>, body: Range<usize> },
}

struct OwnNames<'s, 'a> {
    source: &'s Source<'a>,
    branches: &'s Branches,
    options: &'s Options,
    /// Macros, types and enumerators.
    everywhere: FxHashSet<&'a [u8]>,
    /// Those of other files. Kept apart, so that what this file publishes does not depend on them.
    inherited: FxHashSet<&'a [u8]>,
    /// Macros such as `#define cudaFree hipFree`.
    shims: FxHashSet<&'a [u8]>,
    /// By name and by the class's brace; brace 0 stands for any class.
    members: FxHashMap<(&'a [u8], usize), Meaning>,
    /// Type names that are assigned or compared, so that a header must declare such a variable.
    seen_as_value: FxHashSet<&'a [u8]>,
    bindings: Bindings<'a, Meaning>,
    ambiguous_calls: Vec<Mention>,
    definitions: Vec<Definition>,
    /// What other files have declared in a namespace: its name, the declared name, and the meaning.
    in_namespaces: Vec<(Vec<u8>, &'a [u8], Meaning)>,
}

impl OwnNames<'_, '_> {
    fn inherit(&mut self, Definition { name, reach, counts, .. }: &Definition) {
        let (source, name) = (self.source, name.as_bytes());
        let meaning = counts.clone().map_or(Meaning::Variable, |counts| Meaning::Function { counts, body: 0..0 });
        let is_used = |space: &[u8]| {
            (1..source.end()).any(|at| {
                source.reads(at, &["using", "namespace"])
                    && source
                        .following(at)
                        .take_while(|&at| source.kind(at) != Kind::Semicolon)
                        .any(|at| source.text(at) == space)
            })
        };
        match reach {
            Reach::Everywhere => _ = self.inherited.insert(name),
            Reach::Member => _ = self.members.insert((name, 0), meaning),
            Reach::Namespace(space) if !is_used(space) => self.in_namespaces.push((space.clone(), name, meaning)),
            Reach::Global | Reach::Namespace(_) => self.bindings.declare(name, source.end(), meaning),
        }
    }

    /// Tells the project of a definition, unless it is a function's local or holds only in some builds.
    fn publish(&mut self, mention: Mention, reach: Reach, meaning: &Meaning) {
        let counts = if let Meaning::Function { counts, .. } = meaning { Some(counts.clone()) } else { None };
        let definition = Definition::new(mention.entry, reach, counts);
        let is_local = self.source.parents(mention.at).any(|bracket| {
            self.source.kind(bracket) == Kind::OpenParen || self.source.kind(bracket - 1) == Kind::CloseParen
        });
        if !is_local
            && self.branches.is_unconditional(mention.at)
            && !mention.entry.has(Mark::Guard)
            && self.definitions.last() != Some(&definition)
        {
            self.definitions.push(definition);
        }
    }

    fn own_everywhere(&mut self, mention: Mention) {
        self.everywhere.insert(self.source.text(mention.at));
        self.publish(mention, Reach::Everywhere, &Meaning::Variable);
    }

    /// Notes the definitions that count before their own place too.
    fn survey(&mut self, mention: Mention) {
        let (source, Mention { at, entry }) = (self.source, mention);
        let name = source.text(at);
        if source.is_macro_name(at) {
            return self.survey_macro(mention);
        }
        let declaration = source.declaration_at(at, entry.is_type());
        let is_converted = |at| {
            table::find(source.text(at)).is_some_and(|entry| matches!(entry.target(self.options), Target::Renamed(_)))
        };
        let defines_type = match declaration {
            Some(found) => found.is_typedef && !is_converted(found.type_name),
            None if source.is(at - 1, "using") && source.kind(at + 1) == Kind::Assign => {
                !source.following(at).take_while(|&at| source.kind(at) != Kind::Semicolon).any(is_converted)
            }
            None => {
                source.is_any(at - 1, &["struct", "class", "union", "enum"])
                    && source.is_any(at + 1, &["{", ":", "final"])
            }
        };
        if (defines_type || self.enum_around(at) == Body::Enum) && !self.stands_in(mention) {
            self.own_everywhere(mention);
        } else if let Some(found) =
            declaration.filter(|found| !found.is_typedef && source.body(found.parent) == Body::Class)
        {
            let meaning = self.meaning(mention);
            self.publish(mention, Reach::Member, &meaning);
            self.members.insert((name, found.parent), meaning.clone());
            self.members.insert((name, 0), meaning);
        } else if entry.is_type() && declaration.is_none() && is_value(source, at) && !is_member_access(source, mention)
        {
            self.seen_as_value.insert(name);
        }
    }

    fn survey_macro(&mut self, mention: Mention) {
        let source = self.source;
        let Some(define) = source.directive_of(mention.at) else { return };
        let body = || source.macro_body(define).map(|at| source.text(at));
        let is_hip = |word: &[u8]| {
            ["hip", "HIP", "__hip", "roc", "miopen"].iter().any(|prefix| word.starts_with(prefix.as_bytes()))
        };
        let intercepts = source.macro_parameters(define).is_some() || body().any(|word| table::find(word).is_some());
        let is_missing = mention.entry.target(self.options) == Target::Missing;
        // Only a copy of CUB defines CUB's macros, and all of them must be renamed alike.
        let is_cub = mention.entry.library == Library::Cub;
        if mention.entry.has(Mark::Guard) || is_missing {
            self.own_everywhere(mention);
        } else if body().any(is_hip) {
            self.shims.insert(source.text(mention.at));
        } else if !intercepts && !is_cub && !self.stands_in(mention) {
            self.own_everywhere(mention);
        }
    }

    /// Whether a definition may be the stand-in for CUDA's in builds without it.
    fn stands_in(&self, mention: Mention) -> bool {
        !self.branches.is_unconditional(mention.at) && mention.entry.target(self.options) != Target::Missing
    }

    /// The kind of enumeration that defines the name at `at`, if any.
    fn enum_around(&self, at: usize) -> Body {
        match self.source.kind(at - 1) {
            Kind::OpenBrace | Kind::Comma | Kind::DirectiveEnd => self.source.body(self.source.parent(at)),
            _ => Body::Other,
        }
    }

    fn is_own(&mut self, mention: Mention) -> bool {
        let (source, Mention { at, entry }) = (self.source, mention);
        let name = source.text(at);
        if self.everywhere.contains(name) {
            return true;
        }
        if source.is_macro_name(at) || source.is_tested_macro(at) || source.is(at - 1, "undef") {
            return self.shims.contains(name);
        }
        if source.kind(at - 1) == Kind::ColonColon {
            return source.is_qualifier(at - 2) && table::find(source.text(at - 2)).is_none();
        }
        if let Some(define) = source.directive_of(at).filter(|directive| directive.kind == DirectiveKind::Define)
            && at < source.macro_body(define).start
        {
            self.bindings.declare(name, define.end, Meaning::Variable);
            return true;
        }
        if self.enum_around(at) == Body::ScopedEnum {
            return table::find(source.text(source.parent(at) - 1)).is_none();
        }
        if let Some(found) = source.declaration_at(at, entry.is_type()) {
            return self.declare(mention, &found);
        }
        match self.meaning_in_sight(name, at) {
            None => entry.is_type() && is_value(source, at),
            Some(Meaning::Variable) => !(entry.is_type() && is_type(source, at)),
            Some(Meaning::Function { counts, body }) => {
                let fits = source.arguments(at + 1).is_none_or(|arguments| counts.contains(&arguments.len()));
                if fits && body.contains(&at) {
                    self.ambiguous_calls.push(mention);
                }
                fits && !body.contains(&at)
            }
        }
    }

    /// Whether the declaration makes the name the user's.
    fn declare(&mut self, mention: Mention, found: &Declaration) -> bool {
        let (source, entry) = (self.source, mention.entry);
        let meaning = self.meaning(mention);
        let is_member = source.body(found.parent) == Body::Class;
        let is_free_function = !is_member && matches!(meaning, Meaning::Function { .. });
        let has_cuda_type =
            table::find(source.text(found.type_name)).is_some_and(|named| named.library != Library::Language);
        let redeclares = is_free_function && has_cuda_type && entry.target(self.options) != Target::Missing;
        let is_stub = (is_free_function || (found.parent == 0 && !entry.is_type())) && self.stands_in(mention);
        if found.is_typedef || redeclares || is_stub {
            return false;
        }
        let is_global = found.parent == 0
            || source.is(found.parent - 1, "namespace")
            || source.kind(found.parent - 1) == Kind::String;
        match namespace_name(source, found.parent) {
            Some(space) => self.publish(mention, Reach::Namespace(space.to_vec()), &meaning),
            None if is_global => self.publish(mention, Reach::Global, &meaning),
            None => {}
        }
        self.bindings.declare(source.text(mention.at), source.scope_end(found.parent), meaning);
        true
    }

    fn meaning(&self, Mention { at, entry }: Mention) -> Meaning {
        let source = self.source;
        let Some(close) = source.mate(at + 1).filter(|_| entry.is_function() && source.kind(at + 1) == Kind::OpenParen)
        else {
            return Meaning::Variable;
        };
        let parameters =
            if source.reads(at + 2, &["void", ")"]) { Vec::new() } else { source.split_at_commas(at + 2..close, true) };
        let required =
            parameters.iter().filter(|&tokens| !tokens.clone().any(|at| source.is_any(at, &["=", "..."]))).count();
        let most = if source.has_open_count(at + 2..close) { usize::MAX } else { parameters.len() };
        let body = source.body_after(at + 1).map_or(0..0, |brace| brace..source.after(brace));
        Meaning::Function { counts: required..=most, body }
    }

    fn meaning_in_sight(&mut self, name: &[u8], at: usize) -> Option<Meaning> {
        let source = self.source;
        if let Some(meaning) = self.bindings.visible(name, at) {
            return Some(meaning.clone());
        }
        let is_around = |space: &[u8]| source.parents(at).any(|brace| namespace_name(source, brace) == Some(space));
        if let Some((.., meaning)) =
            self.in_namespaces.iter().find(|(space, other, _)| *other == name && is_around(space))
        {
            return Some(meaning.clone());
        }
        if let Some(in_any_class) = self.members.get(&(name, 0)) {
            let in_this_class = source.parents(at).find_map(|brace| self.members.get(&(name, brace)));
            let initializes = matches!(in_any_class, Meaning::Variable)
                && source.is_any(at - 1, &[":", ","])
                && source.is_any(at + 1, &["(", "{"]);
            if let Some(meaning) =
                in_this_class.or((initializes || source.is_in_outlying_method(at)).then_some(in_any_class))
            {
                return Some(meaning.clone());
            }
        }
        self.seen_as_value.contains(name).then_some(Meaning::Variable)
    }
}

/// The last name of the namespace that a brace opens.
fn namespace_name<'a>(source: &Source<'a>, brace: usize) -> Option<&'a [u8]> {
    let keyword = source
        .preceding(brace)
        .find(|&at| source.is(at, "namespace") || !(source.is_name(at) || source.is(at, "::")))?;
    (brace > 0 && source.is(keyword, "namespace") && keyword + 1 < brace).then(|| source.text(brace - 1))
}

fn is_member_access(source: &Source, Mention { at, entry }: Mention) -> bool {
    let is_return_type = || {
        let starts_with_auto = source
            .preceding(at)
            .find(|&at| source.is_any(at, &["auto", "=", ";", "}"]))
            .is_some_and(|at| source.is(at, "auto"));
        source.is_any(at - 2, &[")", "const", "noexcept", "mutable"])
            && (starts_with_auto || is_type(source, at) || source.is(at + 1, "{"))
    };
    match source.kind(at - 1) {
        Kind::Dot => true,
        Kind::Arrow => !(entry.is_type() && is_return_type()),
        _ => false,
    }
}

/// Whether only a type can stand here.
fn is_type(source: &Source, at: usize) -> bool {
    source.is_any(at - 1, &["enum", "struct", "union", "const", "new"])
        || matches!(source.kind(at + 1), Kind::Identifier | Kind::ColonColon)
        || (source.kind(at + 1) == Kind::Star && source.kind(at + 2) != Kind::Number)
        || (source.kind(at + 1) == Kind::Ampersand
            && source.kind(at + 2) == Kind::Identifier
            && source.declaration_at(at + 2, false).is_some())
        || (source.kind(at - 1) == Kind::OpenParen
            && source.kind(at + 1) == Kind::CloseParen
            && source.kind(at + 2) == Kind::Identifier
            && !source.is_any(at - 2, &["if", "while"])
            && !source.is_name(at - 2))
        || (source.kind(at - 1) == Kind::Less && source.kind(at + 1) == Kind::Greater)
}

/// Whether only a variable or a label can stand here.
fn is_value(source: &Source, at: usize) -> bool {
    use Kind::*;
    match (source.kind(at - 1), source.kind(at + 1)) {
        // An unnamed parameter may have a default.
        (OpenParen | Comma, Assign) => {
            source.kind(source.parent(at)) != OpenParen || !source.is_name(source.parent(at) - 1)
        }
        (_, Assign) => !source.is_any(at - 1, &["using", "const", "enum"]),
        (_, Equal | NotEqual | CompoundAssign | Dot | Arrow | PlusPlus | Question) => true,
        (Equal | NotEqual | Not, Semicolon | CloseParen | And | Or) | (Semicolon | OpenBrace | CloseBrace, Colon) => {
            true
        }
        (Identifier, Semicolon) => source.is_any(at - 1, &["return", "goto"]),
        _ => false,
    }
}
