//! Pragmas. They may stand between any two tokens, so they are set apart, and act at the next statement,
//! declaration or field.

use std::collections::VecDeque;

use kferry_builtins::Feature;
use kferry_lex::Kind;
use kferry_lex::preprocess::Lexeme;

use crate::Options;
use crate::front::{Checked, Front};
use crate::tree::Unroll;

pub struct Pragmas {
    /// The token that each stands before, and where its own words are.
    pending: VecDeque<(usize, usize)>,
    pub has_half: bool,
    pub contracts: bool,
    pub pack: Option<u64>,
    pushed_packs: Vec<Option<u64>>,
}

/// Moves each pragma's words, with an end of their own, behind the program's end, whose place it gives too.
pub fn set_apart(mut tokens: Vec<Lexeme>, options: &Options) -> (Vec<Lexeme>, usize, Pragmas) {
    let (mut words, mut pending) = (Vec::new(), VecDeque::new());
    let (mut kept, mut is_inside) = (0, false);
    tokens.retain(|&(mut token)| {
        match token.kind {
            Kind::Pragma => {
                pending.push_back((kept, words.len()));
                is_inside = true;
                return false;
            }
            _ if !is_inside => {
                kept += 1;
                return true;
            }
            Kind::DirectiveEnd => (token.kind, is_inside) = (Kind::End, false),
            _ => {}
        }
        words.push(token);
        false
    });
    pending.iter_mut().for_each(|pragma| pragma.1 += kept);
    tokens.extend(words);
    let contracts = !options.math.never_contracts;
    (tokens, kept - 1, Pragmas { pending, has_half: false, contracts, pack: None, pushed_packs: Vec::new() })
}

impl Front<'_> {
    /// Acts on those that have been passed, and gives any hint for a loop that comes next.
    pub(super) fn apply_pragmas(&mut self) -> Option<Unroll> {
        let mut hint = None;
        let resume = self.at;
        while let Some(&(_, words)) =
            self.pragmas.pending.front().filter(|pragma| pragma.0 <= resume && resume <= self.end)
        {
            self.pragmas.pending.pop_front();
            self.at = words;
            hint = self.pragma().ok().flatten().or(hint);
        }
        self.at = resume;
        hint
    }

    fn eat_text(&mut self, text: &str) -> bool {
        let is_there =
            self.kind() == Kind::Identifier && self.unit.symbols.text(self.peek(0).symbol) == text.as_bytes();
        self.step_if(is_there)
    }

    /// Those that it does not know do nothing, as C99 6.10.6 says.
    fn pragma(&mut self) -> Checked<Option<Unroll>> {
        if self.eat_text("OPENCL") || self.eat_text("STDC") {
            if self.eat_text("EXTENSION") {
                self.extension_pragma();
            } else if self.eat_text("FP_CONTRACT") {
                self.contraction_pragma();
            }
        } else if self.eat_text("pack") {
            self.pack_pragma()?;
        } else if self.eat_text("nounroll") {
            return Ok(Some(Unroll::By(1)));
        } else if self.eat_text("clang") {
            return self.clang_pragma();
        } else if self.eat_text("unroll") || (self.eat_text("GCC") && self.eat_text("unroll")) {
            return if self.kind() == Kind::End { Ok(Some(Unroll::Fully)) } else { self.unroll_count().map(Some) };
        }
        Ok(None)
    }

    pub(super) fn unroll_count(&mut self) -> Checked<Unroll> {
        Ok(Unroll::By(self.integer_within(0..=u32::MAX.into(), "an unroll count")?.max(1) as u32))
    }

    fn clang_pragma(&mut self) -> Checked<Option<Unroll>> {
        while self.kind() != Kind::End {
            if self.eat_text("unroll_count") {
                self.expect(Kind::OpenParen)?;
                return self.unroll_count().map(Some);
            } else if self.eat_text("unroll") && self.eat(Kind::OpenParen) {
                return Ok(Some(if self.eat_text("disable") { Unroll::By(1) } else { Unroll::Fully }));
            } else if self.eat_text("contract") && self.eat(Kind::OpenParen) {
                self.pragmas.contracts = !self.eat_text("off");
            } else if self.eat_text("attribute") {
                return self.fail(self.place(), "not-implemented", "`#pragma clang attribute` is not implemented");
            }
            self.next();
        }
        Ok(None)
    }

    fn contraction_pragma(&mut self) {
        if self.eat_text("OFF") {
            self.pragmas.contracts = false;
            self.unit.forbids_contraction = true;
        } else if self.eat_text("ON") || self.eat_text("DEFAULT") {
            self.pragmas.contracts = true;
        } else {
            self.warn(self.place(), "pragma", "expected `ON`, `OFF` or `DEFAULT`, so this pragma does nothing");
        }
    }

    fn extension_pragma(&mut self) {
        let name = self.next();
        let is_formed = name.kind == Kind::Identifier && self.eat(Kind::Colon);
        let is_enabled = self.eat_text("enable");
        if !is_formed || !(is_enabled || self.eat_text("disable")) {
            return self.warn(
                name.place,
                "pragma",
                "expected `NAME : enable` or `NAME : disable`, so this pragma does nothing",
            );
        }
        let text = self.unit.text(name.symbol).into_owned();
        match Feature::named(text.as_bytes()).filter(|&feature| self.target.has(feature)) {
            Some(Feature::Fp16) => self.pragmas.has_half = is_enabled,
            None if text == "all" => self.pragmas.has_half &= is_enabled,
            None if is_enabled => {
                self.warn(name.place, "unknown-extension", format!("the target has no extension `{text}`"))
            }
            _ => {}
        }
    }

    fn pack_pragma(&mut self) -> Checked<()> {
        self.expect(Kind::OpenParen)?;
        if self.eat_text("push") {
            self.pragmas.pushed_packs.push(self.pragmas.pack);
            self.eat(Kind::Comma);
        } else if self.eat_text("pop") {
            self.pragmas.pack = self.pragmas.pushed_packs.pop().flatten();
        } else {
            self.pragmas.pack = None;
        }
        if self.kind() != Kind::CloseParen {
            self.pragmas.pack = Some(self.alignment_argument()?);
        }
        self.expect(Kind::CloseParen)
    }
}
