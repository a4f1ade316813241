//! One pass over the tokens that finds every place a rule may care about.

mod namespaces;
mod own_names;

use kferry_lex::{Kind, Token};
use rustc_hash::FxHashSet;

use crate::Options;
use crate::branches::Branches;
use crate::project::{Definition, Headers};
use crate::source::Source;
use crate::table::{self, Entry, Library};

const NOTABLE_KINDS: u64 = 1 << Kind::String as u8
    | 1 << Kind::HeaderName as u8
    | 1 << Kind::HashHash as u8
    | 1 << Kind::ShiftLeft as u8
    | 1 << Kind::Less as u8;

/// A token that stands for a row of the table.
#[derive(Clone, Copy)]
pub struct Mention {
    pub at: usize,
    pub entry: &'static Entry,
}

/// Token numbers in order, outside the branches that are left alone.
#[derive(Default)]
pub struct Mentions<'a> {
    /// CUDA's names, without the places where they are the user's own.
    pub names: Vec<Mention>,
    /// The names that the user has taken for something somewhere in the file.
    pub own_names: FxHashSet<&'a [u8]>,
    /// Calls of CUDA's function from the body of the user's one with the same name and argument count.
    pub ambiguous_calls: Vec<Mention>,
    /// Those of the own names that other files can see.
    pub definitions: Vec<Definition>,
    /// The [`Entry::key`] of each name in the file, CUDA's or the user's, sorted.
    pub keys: Vec<u32>,
    /// Names of the C library, each with its header.
    pub c_functions: Vec<(usize, Headers)>,
    pub headers: Vec<usize>,
    pub strings: Vec<usize>,
    /// The first token of each `<<<`, however it is spaced.
    pub chevrons: Vec<usize>,
    pub pastes: Vec<usize>,
    pub thirty_twos: Vec<usize>,
}

impl<'a> Mentions<'a> {
    pub fn new(source: &Source<'a>, branches: &Branches, options: &Options, inherited: &[Definition]) -> Self {
        let mut found = Self::default();
        for run in branches.ported(source) {
            let tokens = source.tokens_of(run.clone());
            let mut rest = tokens.iter();
            while rest.any(|&token| may_matter(token, source.bytes)) {
                found.note(source, run.start + tokens.len() - rest.len() - 1);
            }
        }
        found.keys = found
            .names
            .iter()
            .filter(|name| name.entry.library != Library::Language)
            .map(|name| name.entry.key())
            .collect();
        found.keys.sort_unstable();
        found.keys.dedup();
        let qualified = namespaces::resolve(source, branches, &mut found.names);
        own_names::remove(source, branches, options, inherited, &mut found);
        found.names.extend(qualified);
        found.names.sort_by_key(|mention| mention.at);
        found
    }

    #[inline(never)]
    fn note(&mut self, source: &Source, at: usize) {
        match source.kind(at) {
            Kind::Identifier => {
                let spelling = source.tokens[at - 1].spelling(source.bytes);
                match table::find(&spelling) {
                    Some(entry) => self.names.push(Mention { at, entry }),
                    None if source.kind(at + 1) == Kind::OpenParen || source.is_macro_name(at) => {
                        self.c_functions.extend(Headers::of_function(&spelling).map(|header| (at, header)));
                    }
                    None => {}
                }
            }
            Kind::String => self.strings.push(at),
            Kind::HeaderName => self.headers.push(at),
            Kind::HashHash => self.pastes.push(at),
            Kind::Number if source.text(at).starts_with(b"32") => self.thirty_twos.push(at),
            Kind::ShiftLeft | Kind::Less if opens_chevrons(source, at) => self.chevrons.push(at),
            _ => {}
        }
    }

    /// Hides names and headers from the rules, once something else has dealt with them.
    pub fn forget(&mut self, tokens: &FxHashSet<usize>) {
        if !tokens.is_empty() {
            self.names.retain(|mention| !tokens.contains(&mention.at));
            self.headers.retain(|at| !tokens.contains(at));
        }
    }
}

/// This runs on every token, so it takes one branch, and seldom.
#[inline]
fn may_matter(token: Token, bytes: &[u8]) -> bool {
    let span = token.span();
    let start = bytes.get(span.start..span.start + 2).map_or([0; 2], |start| [start[0], start[1]]);
    (NOTABLE_KINDS >> token.kind as u8 & 1 != 0) | token.is_spliced() | table::may_have(start, span.end - span.start)
}

fn opens_chevrons(source: &Source, at: usize) -> bool {
    use Kind::{Less, ShiftLeft};
    let opens = match (source.kind(at), source.kind(at + 1)) {
        (ShiftLeft, Less) | (Less, ShiftLeft) => true,
        (Less, Less) => source.kind(at + 2) == Less,
        _ => false,
    };
    opens && !matches!(source.kind(at - 1), Less | ShiftLeft)
}
