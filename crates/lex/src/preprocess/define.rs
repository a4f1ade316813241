//! The table of macros, `#define` and `#undef`.

use std::ops::{Index, IndexMut, Range};

use kferry_base::Diagnostic;

use super::built_in::{BUILT_INS, BuiltIn};
use super::engine::{Engine, Flow};
use super::lexeme::SPACE;
use super::limits::{MAX_PARAMETERS, MAX_TOKENS};
use super::{Lexeme, Place, Symbol, Symbols};
use crate::Kind;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct MacroId(pub u32);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Object,
    /// The count includes the variadic parameter.
    Function {
        count: usize,
        is_variadic: bool,
    },
    BuiltIn(BuiltIn),
}

/// What a token does in a replacement list.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Plain,
    Parameter(u16),
    Stringify,
    Paste,
    /// `__VA_OPT__(`, and its `)`.
    Optional,
    OptionalEnd,
}

#[derive(Clone, Copy)]
pub struct Part {
    pub lexeme: Lexeme,
    pub role: Role,
}

pub struct Macro {
    pub form: Form,
    /// The offset of its name in the definition.
    pub offset: u32,
    /// In [`Macros::parts`], the parameters come right before the body.
    pub body: Range<usize>,
    /// Every part is [`Role::Plain`].
    pub is_plain: bool,
    pub is_expanding: bool,
    is_predefined: bool,
}

/// A definition outlives its `#undef`, since a call or `#pragma push_macro` may still hold it.
#[derive(Default)]
pub struct Macros {
    by_symbol: Vec<Option<MacroId>>,
    definitions: Vec<Macro>,
    pub parts: Vec<Part>,
}

impl Macros {
    pub fn new(symbols: &mut Symbols) -> Self {
        let mut macros = Self::default();
        for &(name, built_in) in BUILT_INS {
            let form = Form::BuiltIn(built_in);
            let definition =
                Macro { form, offset: 0, body: 0..0, is_plain: true, is_expanding: false, is_predefined: false };
            macros.add(symbols.intern(name.as_bytes()), definition);
        }
        macros
    }

    #[inline]
    pub fn named(&self, name: Symbol) -> Option<MacroId> {
        *self.by_symbol.get(name.index())?
    }

    pub fn bind(&mut self, name: Symbol, id: Option<MacroId>) {
        if self.by_symbol.len() <= name.index() {
            self.by_symbol.resize(name.index() + 1, None);
        }
        self.by_symbol[name.index()] = id;
    }

    fn add(&mut self, name: Symbol, definition: Macro) {
        self.bind(name, Some(MacroId(self.definitions.len() as u32)));
        self.definitions.push(definition);
    }

    /// C99 6.10.3, paragraphs 1 and 2.
    fn are_same(&self, old: &Macro, new: &Macro) -> bool {
        let count = if let Form::Function { count, .. } = new.form { count } else { 0 };
        let tokens = |definition: &Macro| {
            let parts = &self.parts[definition.body.start - count..definition.body.end];
            parts.iter().map(|Part { lexeme, .. }| (lexeme.kind, lexeme.symbol, lexeme.flags))
        };
        old.form == new.form && tokens(old).eq(tokens(new))
    }
}

impl Index<MacroId> for Macros {
    type Output = Macro;

    #[inline]
    fn index(&self, id: MacroId) -> &Macro {
        &self.definitions[id.0 as usize]
    }
}

impl IndexMut<MacroId> for Macros {
    #[inline]
    fn index_mut(&mut self, id: MacroId) -> &mut Macro {
        &mut self.definitions[id.0 as usize]
    }
}

impl Engine<'_> {
    pub fn macro_name(&mut self) -> Flow<Option<Lexeme>> {
        let name = self.next()?;
        if name.kind == Kind::Identifier {
            return Ok(Some(name));
        }
        self.error(name.place, "macro-name", "expected the name of a macro").map(|()| None)
    }

    /// The name after `#define` or `#undef`.
    fn changed_name(&mut self) -> Flow<Option<Lexeme>> {
        let Some(name) = self.macro_name()? else { return Ok(None) };
        if name.symbol == self.words.defined {
            return self.error(name.place, "macro-name", "`defined` cannot be the name of a macro").map(|()| None);
        }
        if self.macros.named(name.symbol).is_some_and(|id| matches!(self.macros[id].form, Form::BuiltIn(_))) {
            self.warn(name.place, "built-in-macro", format!("this changes the built-in macro `{}`", self.shown(name)));
        }
        Ok(Some(name))
    }

    pub fn undefine(&mut self) -> Flow {
        let Some(name) = self.changed_name()? else { return Ok(()) };
        self.macros.bind(name.symbol, None);
        self.expect_line_end("undef")
    }

    pub fn define(&mut self) -> Flow {
        let Some(name) = self.changed_name()? else { return Ok(()) };
        let parameters_start = self.macros.parts.len();
        let mut first = self.next()?;
        let mut form = Form::Object;
        if first.kind == Kind::OpenParen && first.flags & SPACE == 0 {
            let Some(is_variadic) = self.parameters()? else { return Ok(()) };
            form = Form::Function { count: self.macros.parts.len() - parameters_start, is_variadic };
            first = self.next()?;
        } else if first.flags & SPACE == 0 && !first.is_end() {
            self.warn(first.place, "macro-spacing", "C needs a space after the name of a macro");
        }
        first.set_spacing(0);
        let start = self.macros.parts.len();
        self.replacement_list(first, parameters_start..start, form)?;
        let body = start..self.macros.parts.len();
        if let Some((place, message)) = misplaced_operator(&self.macros.parts[body.clone()]) {
            return self.error(place, "macro-operator", message);
        }
        let is_plain = self.macros.parts[body.clone()].iter().all(|part| part.role == Role::Plain);
        let (offset, is_predefined) = (name.place.offset, self.is_predefining);
        let new = Macro { form, offset, body, is_plain, is_expanding: false, is_predefined };
        if let Some(old) = self.macros.named(name.symbol).map(|id| &self.macros[id])
            && !old.is_predefined
            && !matches!(old.form, Form::BuiltIn(_))
            && !self.macros.are_same(old, &new)
        {
            let warning = Diagnostic::warning("macro-redefined", format!("`{}` is redefined", self.shown(name)));
            let before = Place { offset: old.offset, expansion: 0 };
            self.report_with_note(name.place, warning, "the earlier definition is here", before)?;
        }
        self.macros.add(name.symbol, new);
        Ok(())
    }

    /// Adds the parameters to the parts, and says whether the last is variadic.
    fn parameters(&mut self) -> Flow<Option<bool>> {
        let start = self.macros.parts.len();
        let (place, message) = loop {
            let mut name = self.next()?;
            let earlier = &self.macros.parts[start..];
            let mut is_variadic = name.kind == Kind::Ellipsis;
            match name.kind {
                Kind::CloseParen if earlier.is_empty() => return Ok(Some(false)),
                Kind::Ellipsis => name.symbol = self.words.va_args,
                Kind::Identifier => {}
                _ => break (name.place, "expected the name of a parameter"),
            }
            if earlier.iter().any(|part| part.lexeme.symbol == name.symbol) {
                break (name.place, "the macro already has a parameter of this name");
            }
            if earlier.len() == MAX_PARAMETERS {
                return Err(self.too_many(name.place, MAX_PARAMETERS, "parameters"));
            }
            self.macros.parts.push(Part { lexeme: Lexeme { flags: 0, ..name }, role: Role::Plain });
            let mut after = self.next()?;
            if after.kind == Kind::Ellipsis && !is_variadic {
                (is_variadic, after) = (true, self.next()?);
            }
            match after.kind {
                Kind::CloseParen => return Ok(Some(is_variadic)),
                _ if is_variadic => break (after.place, "expected `)` after `...`"),
                Kind::Comma => {}
                _ => break (after.place, "expected `,` or `)` after a parameter"),
            }
        };
        self.error(place, "macro-parameters", message).map(|()| None)
    }

    fn replacement_list(&mut self, mut lexeme: Lexeme, parameters: Range<usize>, form: Form) -> Flow {
        let is_variadic = matches!(form, Form::Function { is_variadic: true, .. });
        // How many brackets are open inside `__VA_OPT__`, its own included.
        let mut depth = 0usize;
        while !lexeme.is_end() {
            let mut after = self.next()?;
            let role = match lexeme.kind {
                Kind::HashHash => Role::Paste,
                Kind::Hash if form != Form::Object => Role::Stringify,
                Kind::Identifier if is_variadic && lexeme.symbol == self.words.va_opt => {
                    if after.kind == Kind::OpenParen {
                        (depth, after) = (depth + 1, self.next()?);
                    }
                    Role::Optional
                }
                Kind::Identifier => {
                    let names = &self.macros.parts[parameters.clone()];
                    let index = names.iter().position(|part| part.lexeme.symbol == lexeme.symbol);
                    if index.is_none() && [self.words.va_args, self.words.va_opt].contains(&lexeme.symbol) {
                        let message =
                            format!("`{}` has a meaning only in a macro that takes `...`", self.shown(lexeme));
                        self.warn(lexeme.place, "not-variadic", message);
                    }
                    index.map_or(Role::Plain, |index| Role::Parameter(index as u16))
                }
                Kind::OpenParen | Kind::CloseParen if depth > 0 => {
                    depth = if lexeme.kind == Kind::OpenParen { depth + 1 } else { depth - 1 };
                    if depth == 0 { Role::OptionalEnd } else { Role::Plain }
                }
                _ => Role::Plain,
            };
            if self.macros.parts.len() >= MAX_TOKENS {
                return Err(self.too_many(lexeme.place, MAX_TOKENS, "tokens in macro definitions"));
            }
            self.macros.parts.push(Part { lexeme, role });
            lexeme = after;
        }
        Ok(())
    }
}

fn misplaced_operator(body: &[Part]) -> Option<(Place, &'static str)> {
    let mut optional = None;
    for (index, part) in body.iter().enumerate() {
        let before = || index.checked_sub(1).map(|index| body[index].role);
        let after = || body.get(index + 1).map(|part| part.role);
        let message = match part.role {
            Role::Paste
                if matches!(before(), None | Some(Role::Optional))
                    || matches!(after(), None | Some(Role::OptionalEnd)) =>
            {
                "`##` needs a token on each side"
            }
            Role::Stringify if !matches!(after(), Some(Role::Parameter(_) | Role::Optional)) => {
                "`#` must be followed by a parameter"
            }
            Role::Optional if optional.replace(part.lexeme.place).is_some() => "`__VA_OPT__` cannot be nested",
            Role::OptionalEnd => {
                optional = None;
                continue;
            }
            _ => continue,
        };
        return Some((part.lexeme.place, message));
    }
    optional.map(|place| (place, "`__VA_OPT__` needs its text in `(` and `)`"))
}
