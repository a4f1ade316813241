//! The extent of arguments, template lists and postfix expressions, told without types.

use std::ops::Range;

use kferry_lex::Kind;

use super::Source;

/// Words after which an expression starts, so that what follows is no declarator and no call of theirs.
const EXPRESSION_STARTERS: &[&str] = &[
    "return",
    "else",
    "case",
    "do",
    "if",
    "for",
    "while",
    "switch",
    "new",
    "delete",
    "throw",
    "goto",
    "sizeof",
    "co_return",
    "co_await",
    "co_yield",
    "and",
    "or",
    "not",
    "xor",
    "defined",
    "operator",
    "using",
    "namespace",
    "elif",
];

impl Source<'_> {
    /// Whether `at` is a name that an expression or a type can end in.
    pub fn is_name(&self, at: usize) -> bool {
        self.kind(at) == Kind::Identifier && !self.is_any(at, EXPRESSION_STARTERS) && !self.is_macro_name(at)
    }

    /// The `>` or `>>` that closes the template list which `less` may open.
    pub fn template_end(&self, less: usize) -> Option<usize> {
        if self.kind(less) != Kind::Less || self.kind(less - 1) != Kind::Identifier {
            return None;
        }
        let mut depth = 1;
        for at in self.following(less) {
            match self.kind(at) {
                Kind::Less if self.kind(at - 1) == Kind::Identifier => depth += 1,
                Kind::Greater => depth -= 1,
                Kind::ShiftRight => depth -= 2,
                Kind::Semicolon => break,
                _ => {}
            }
            if depth <= 0 {
                return (depth == 0).then_some(at);
            }
        }
        None
    }

    /// The `<` that opens the template list which `greater` may close.
    pub fn template_start(&self, greater: usize) -> Option<usize> {
        let mut depth = 0;
        for at in std::iter::once(greater).chain(self.preceding(greater)) {
            match self.kind(at) {
                Kind::Greater => depth += 1,
                Kind::ShiftRight => depth += 2,
                Kind::Less if self.kind(at - 1) == Kind::Identifier => depth -= 1,
                Kind::Semicolon => break,
                _ => {}
            }
            if depth <= 0 {
                return (at < greater).then_some(at);
            }
        }
        None
    }

    /// The arguments of the call whose `(` is at `open`.
    pub fn arguments(&self, open: usize) -> Option<Vec<Range<usize>>> {
        let close = self.mate(open).filter(|_| self.kind(open) == Kind::OpenParen)?;
        Some(self.split_at_commas(open + 1..close, false))
    }

    /// Splits a list. In `a < b, c > d` the comma belongs to a template only if the list `holds_declarations`.
    pub fn split_at_commas(&self, list: Range<usize>, holds_declarations: bool) -> Vec<Range<usize>> {
        let mut items = Vec::new();
        let (mut start, mut at) = (list.start, list.start);
        while at < list.end {
            if self.kind(at) == Kind::Comma {
                items.push(start..at);
                start = at + 1;
            } else if let Some(end) = self.template_end(at).filter(|&end| end < list.end) {
                let compares = matches!(
                    self.kind(end + 1),
                    Kind::Identifier
                        | Kind::Number
                        | Kind::Character
                        | Kind::Minus
                        | Kind::Star
                        | Kind::Not
                        | Kind::Tilde
                );
                if holds_declarations || !compares {
                    at = end;
                }
            }
            at = self.after(at);
        }
        if !list.is_empty() {
            items.push(start..list.end);
        }
        items
    }

    /// Whether a macro would take these tokens for several arguments.
    pub fn has_bare_comma(&self, tokens: &Range<usize>) -> bool {
        let is_in_parens = |at| {
            self.parents(at).take_while(|&open| open >= tokens.start).any(|open| self.kind(open) == Kind::OpenParen)
        };
        tokens.clone().any(|at| self.kind(at) == Kind::Comma && !is_in_parens(at))
    }

    /// Whether the number of items in a list depends on the preprocessor or on a pack.
    pub fn has_open_count(&self, list: Range<usize>) -> bool {
        self.outline(list)
            .any(|at| matches!(self.kind(at), Kind::DirectiveStart | Kind::Ellipsis) || self.is(at, "__VA_ARGS__"))
    }

    /// The first token of the postfix expression, such as `a.b[i]::c<T>`, that ends at `last`.
    pub fn postfix_start(&self, last: usize) -> Option<usize> {
        let mut at = last;
        for _ in 0..crate::limits::LOOKAROUND {
            match self.kind(at) {
                Kind::Greater | Kind::ShiftRight => at = self.template_start(at)? - 1,
                Kind::CloseBracket => at = self.mate(at)? - 1,
                Kind::CloseParen => {
                    at = self.mate(at)?;
                    if !self.ends_callee(at - 1) {
                        return Some(at);
                    }
                    at -= 1;
                }
                Kind::Identifier | Kind::Number => {
                    let link = at - 1 - usize::from(self.is(at - 1, "template"));
                    match self.kind(link) {
                        Kind::ColonColon if !self.ends_callee(link - 1) => return Some(link),
                        Kind::ColonColon | Kind::Dot | Kind::Arrow | Kind::HashHash => at = link - 1,
                        _ => return Some(at),
                    }
                }
                _ => return None,
            }
        }
        None
    }

    fn ends_callee(&self, at: usize) -> bool {
        self.is_name(at) || self.kind(at) == Kind::CloseBracket || self.template_start(at).is_some()
    }
}
