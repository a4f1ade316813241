//! Pairs brackets across `#if` branches. A directive counts as a pair too, so walks step over it.

use kferry_base::Diagnostic;
use kferry_lex::Kind;

use super::{Directive, DirectiveKind, Source};
use crate::limits::{LOOKAROUND, MAX_NESTING};

/// Token numbers; 0 is none.
#[derive(Clone, Copy, Default)]
pub struct Link {
    mate: u32,
    parent: u32,
}

/// The innermost open bracket. Its parents are the rest of the stack, so a copy is a snapshot.
#[derive(Clone, Copy, Default)]
struct Open {
    token: usize,
    depth: usize,
}

pub fn pair(source: &Source) -> Result<(Vec<Link>, Vec<Directive>), Diagnostic> {
    let mut links = Vec::with_capacity(source.end());
    links.push(Link::default());
    let mut directives = Vec::new();
    let mut open = Open::default();
    let (mut hash, mut before_directive) = (0, open);
    // For each open conditional: the brackets at its start, and whether the branch is an `#if 0`.
    let mut conditionals: Vec<(Open, bool)> = Vec::new();
    for (at, token) in (1..).zip(&source.tokens) {
        links.push(Link { mate: 0, parent: open.token as u32 });
        match token.kind {
            Kind::OpenParen | Kind::OpenBracket | Kind::OpenBrace | Kind::DirectiveStart => {
                if token.kind == Kind::DirectiveStart {
                    (hash, before_directive) = (at, open);
                }
                open = Open { token: at, depth: open.depth + 1 };
                if open.depth.max(conditionals.len()) > MAX_NESTING {
                    let message = format!("brackets or conditionals nest deeper than the limit of {MAX_NESTING}");
                    return Err(Diagnostic::error("too-deep", message).at(token.span()));
                }
            }
            Kind::CloseParen if source.kind(open.token) == Kind::OpenParen => open = close(&mut links, open, at),
            Kind::CloseBracket if source.kind(open.token) == Kind::OpenBracket => open = close(&mut links, open, at),
            Kind::CloseBrace => {
                while matches!(source.kind(open.token), Kind::OpenParen | Kind::OpenBracket) {
                    open = Open { token: links[open.token].parent as usize, depth: open.depth - 1 };
                }
                if source.kind(open.token) == Kind::OpenBrace {
                    open = close(&mut links, open, at);
                }
            }
            Kind::DirectiveEnd => {
                open = close(&mut links, Open { token: hash, depth: before_directive.depth + 1 }, at);
                let directive = Directive::new(source, hash, at);
                match (directive.kind, conditionals.last_mut()) {
                    (DirectiveKind::If, _) => conditionals.push((open, source.reads(hash + 1, &["if", "0", ""]))),
                    (DirectiveKind::Elif | DirectiveKind::Else, Some(top)) => (open, top.1) = (top.0, false),
                    (DirectiveKind::Endif, _) => {
                        open = conditionals.pop().filter(|top| top.1).map_or(open, |top| top.0);
                    }
                    _ => {}
                }
                directives.push(directive);
            }
            _ => {}
        }
    }
    Ok((links, directives))
}

fn close(links: &mut [Link], open: Open, at: usize) -> Open {
    links[open.token].mate = at as u32;
    links[at] = Link { mate: open.token as u32, parent: links[open.token].parent };
    Open { token: links[at].parent as usize, depth: open.depth - 1 }
}

impl Source<'_> {
    pub fn mate(&self, at: usize) -> Option<usize> {
        self.links.get(at).map(|link| link.mate as usize).filter(|&mate| mate != 0)
    }

    /// The bracket that a token is in, or 0.
    pub fn parent(&self, at: usize) -> usize {
        self.links.get(at).map_or(0, |link| link.parent as usize)
    }

    pub fn parents(&self, at: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(self.parent(at)), |&at| Some(self.parent(at))).take_while(|&at| at != 0)
    }

    /// The token after `at`, or after its group if it opens one.
    pub fn after(&self, at: usize) -> usize {
        self.mate(at).unwrap_or(at).max(at) + 1
    }

    /// The tokens of `range` outside its bracket groups; a group shows as its opener.
    pub fn outline(&self, range: std::ops::Range<usize>) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(range.start), |&at| Some(self.after(at))).take_while(move |&at| at < range.end)
    }

    /// The nearby tokens after `at` within its bracket; a group shows as its opener.
    pub fn following(&self, at: usize) -> impl Iterator<Item = usize> {
        self.outline(self.after(at)..self.mate(self.parent(at)).unwrap_or(self.end())).take(LOOKAROUND)
    }

    /// The nearby tokens before `at` within its bracket, nearest first; a group shows as its closer.
    pub fn preceding(&self, at: usize) -> impl Iterator<Item = usize> {
        let parent = self.parent(at);
        let step = |&at: &usize| self.mate(at).unwrap_or(at).min(at).checked_sub(1);
        std::iter::successors(step(&at), step).take_while(move |&at| at > parent).take(LOOKAROUND)
    }
}
