//! One pass over the tokens that finds every place a rule may care about.

mod namespaces;
mod own_names;

use kferry_lex::Kind;
use rustc_hash::FxHashSet;

use crate::branches::Branches;
use crate::source::Source;
use crate::table::{self, Entry};
use crate::{Definition, Options};

/// As a mask, since one branch that is seldom taken is quicker than a `match` on every token.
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
            for (at, token) in run.clone().zip(&source.tokens[run.start - 1..]) {
                let spelling = token.spelling(source.bytes);
                let is_notable = NOTABLE_KINDS >> token.kind as u8 & 1 != 0;
                if !(is_notable | table::may_have(&spelling) | (*spelling.first().unwrap_or(&0) == b'3')) {
                    continue;
                }
                match token.kind {
                    Kind::Identifier => {
                        if let Some(entry) = table::find(&spelling) {
                            found.names.push(Mention { at, entry });
                        }
                    }
                    Kind::String => found.strings.push(at),
                    Kind::HeaderName => found.headers.push(at),
                    Kind::HashHash => found.pastes.push(at),
                    Kind::Number if source.text(at).starts_with(b"32") => found.thirty_twos.push(at),
                    Kind::ShiftLeft | Kind::Less if opens_chevrons(source, at) => found.chevrons.push(at),
                    _ => {}
                }
            }
        }
        let qualified = namespaces::resolve(source, branches, &mut found.names);
        own_names::remove(source, branches, options, inherited, &mut found);
        found.names.extend(qualified);
        found.names.sort_by_key(|mention| mention.at);
        found
    }

    /// Hides names and headers from the rules, once something else has dealt with them.
    pub fn forget(&mut self, tokens: &FxHashSet<usize>) {
        if !tokens.is_empty() {
            self.names.retain(|mention| !tokens.contains(&mention.at));
            self.headers.retain(|at| !tokens.contains(at));
        }
    }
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
