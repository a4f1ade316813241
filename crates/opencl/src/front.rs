//! The state of parsing and checking, and the way that they report errors.

use kferry_base::Diagnostic;
use kferry_builtins::{Feature, Space, Target};
use kferry_lex::preprocess::{Lexeme, Message, Place, Sources, Symbol, Symbols};
use rustc_hash::FxHashMap;

use crate::check::calls::{Family, Name};
use crate::parse::pragmas::{self, Pragmas};
use crate::parse::statements::Body;
use crate::scope::{Entity, Scopes, Tag};
use crate::tree::{Expr, Expression, Node, Unit, Var};
use crate::types::{Type, Types};
use crate::{Options, limits, words};

/// The error has been reported. The parser goes on after the statement or declaration.
pub struct Failed;

pub type Checked<T = Expr> = Result<T, Failed>;

#[cold]
pub fn lacks_feature(message: String) -> Diagnostic {
    Diagnostic::error("needs-feature", message)
        .with_advice("Choose another version with -cl-std, or other features with -cl-ext.")
}

pub struct Front<'a> {
    pub unit: Unit,
    pub options: &'a Options,
    pub target: Target,
    pub sources: &'a Sources,
    pub tokens: Vec<Lexeme>,
    pub at: usize,
    /// The place of the program's [`kferry_lex::Kind::End`].
    pub end: usize,
    pub keyword_count: usize,
    pub nesting: u32,
    pub pragmas: Pragmas,
    pub names: Scopes<Entity>,
    pub tags: Scopes<Tag>,
    pub families: FxHashMap<Name, Family>,
    /// The variables that have linkage, whether or not they are in sight.
    pub linked: FxHashMap<Symbol, Var>,
    pub strings: FxHashMap<Vec<u8>, Var>,
    /// The function being defined.
    pub body: Option<Body>,
    /// Whether the expression being read must be known before the program runs.
    pub is_static: bool,
    /// The newest expression that can change an object.
    pub last_effect: Expr,
    messages: &'a mut Vec<Message>,
    pub error_count: usize,
    pub has_given_up: bool,
}

pub fn analyze(
    lexemes: Vec<Lexeme>,
    symbols: Symbols,
    sources: &Sources,
    options: &Options,
    messages: &mut Vec<Message>,
) -> Unit {
    let target = options.target;
    let (tokens, end, pragmas) = pragmas::set_apart(lexemes, options);
    let is_early = target.standard < kferry_builtins::Standard::Cl2_0;
    let mut front = Front {
        names: Scopes::new(symbols.count()),
        tags: Scopes::new(symbols.count()),
        unit: Unit {
            symbols,
            types: Types::new(target.address_bits, options.for_spir),
            expressions: Vec::with_capacity(tokens.len()),
            variables: Vec::new(),
            functions: Vec::new(),
            overloads: Vec::new(),
            blocks: Vec::new(),
            lists: Vec::new(),
            lanes: Vec::new(),
            label_count: 0,
            forbids_contraction: options.math.never_contracts,
        },
        options,
        target,
        sources,
        tokens,
        at: 0,
        end,
        keyword_count: words::WORDS.len() - if is_early { words::SINCE_2_0 } else { 0 },
        nesting: 0,
        pragmas,
        families: FxHashMap::default(),
        linked: FxHashMap::default(),
        strings: FxHashMap::default(),
        body: None,
        is_static: false,
        last_effect: Expr(0),
        messages,
        error_count: 0,
        has_given_up: false,
    };
    front.program();
    front.unit
}

impl Front<'_> {
    #[cold]
    pub fn report(&mut self, diagnostic: Diagnostic, place: Place, notes: Vec<(String, Option<Place>)>) -> Failed {
        if self.has_given_up {
            return Failed;
        }
        self.error_count += 1;
        if self.error_count > limits::ERRORS {
            let diagnostic = Diagnostic::error("too-many-errors", format!("stopping after {} errors", limits::ERRORS));
            self.messages.push(Message { diagnostic, place: None, notes: Vec::new() });
            self.has_given_up = true;
        } else {
            self.messages.push(Message { diagnostic, place: Some(place), notes });
        }
        Failed
    }

    /// Reports an error after which checking can go on as if nothing had happened.
    #[cold]
    pub fn complain(&mut self, place: Place, code: &'static str, message: impl Into<String>) {
        self.report(Diagnostic::error(code, message), place, Vec::new());
    }

    #[cold]
    pub fn fail<T>(&mut self, place: Place, code: &'static str, message: impl Into<String>) -> Checked<T> {
        Err(self.report(Diagnostic::error(code, message), place, Vec::new()))
    }

    #[cold]
    pub fn fail_with_advice<T>(
        &mut self,
        place: Place,
        code: &'static str,
        message: impl Into<String>,
        advice: impl Into<String>,
    ) -> Checked<T> {
        Err(self.report(Diagnostic::error(code, message).with_advice(advice), place, Vec::new()))
    }

    #[cold]
    pub fn fail_against<T>(&mut self, place: Place, earlier: Place, code: &'static str, message: String) -> Checked<T> {
        Err(self.report(
            Diagnostic::error(code, message),
            place,
            vec![("the earlier one is here".to_owned(), Some(earlier))],
        ))
    }

    #[cold]
    pub fn warn(&mut self, place: Place, code: &'static str, message: impl Into<String>) {
        let mut diagnostic = Diagnostic::warning(code, message);
        let is_wanted = self.messages.len() < limits::WARNINGS && self.options.warnings.apply(&mut diagnostic);
        if is_wanted && !self.has_given_up {
            self.messages.push(Message { diagnostic, place: Some(place), notes: Vec::new() });
        }
    }

    pub fn has_errors(&self) -> bool {
        self.error_count > 0
    }

    /// Runs one level of a recursion that the source can drive.
    #[inline]
    pub fn nested<T>(&mut self, work: impl FnOnce(&mut Self) -> Checked<T>) -> Checked<T> {
        if self.nesting >= limits::NESTING {
            self.complain(self.place(), "too-deep", format!("this nests deeper than the limit of {}", limits::NESTING));
            self.has_given_up = true;
            return Err(Failed);
        }
        self.nesting += 1;
        let result = limits::with_stack(|| work(self));
        self.nesting -= 1;
        result
    }

    #[inline]
    pub fn node(&mut self, kind: Node, ty: Type, place: Place) -> Expr {
        self.unit.expressions.push(Expression { kind, ty, place });
        Expr(self.unit.expressions.len() as u32 - 1)
    }

    /// A node that may change an object.
    pub fn effect(&mut self, kind: Node, ty: Type, place: Place) -> Expr {
        self.last_effect = self.node(kind, ty, place);
        self.last_effect
    }

    #[inline]
    pub fn ty(&self, expr: Expr) -> Type {
        self.unit[expr].ty
    }

    pub fn show(&self, ty: Type) -> String {
        self.unit.show(ty)
    }

    /// Where a pointer points if it does not say.
    pub fn default_space(&self) -> Space {
        if self.target.has(Feature::GenericAddressSpace) { Space::Generic } else { Space::Private }
    }

    pub fn set_scope_depth(&mut self, depth: u32) {
        self.names.set_depth(depth);
        self.tags.set_depth(depth);
    }

    pub fn scoped<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let depth = self.names.depth();
        self.set_scope_depth(depth + 1);
        let result = work(self);
        self.set_scope_depth(depth);
        result
    }
}
