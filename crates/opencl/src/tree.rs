//! A checked program. Conversions, loads and promotions are nodes of their own, so the operands of an operator
//! have the types that it needs, and lowering decides nothing.

use std::ops::{Index, IndexMut};

use kferry_builtins::Overload;
use kferry_lex::preprocess::{Place, Symbol, Symbols};

use crate::arithmetic::{Binary, Unary};
use crate::parse::attributes::Attributes;
use crate::types::{Type, Types};

pub struct Unit {
    pub symbols: Symbols,
    pub types: Types,
    pub expressions: Vec<Expression>,
    pub variables: Vec<Variable>,
    pub functions: Vec<Function>,
    pub overloads: Vec<Overload>,
    /// The bodies of statement expressions.
    pub blocks: Vec<Statement>,
    pub lists: Vec<Expr>,
    pub lanes: Vec<u64>,
    pub label_count: u32,
    /// Somewhere, `#pragma OPENCL FP_CONTRACT OFF` stands.
    pub forbids_contraction: bool,
}

macro_rules! handles {
    ($($handle:ident: $data:ident in $store:ident;)*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $handle(pub u32);

        impl Index<$handle> for Unit {
            type Output = $data;

            #[inline]
            fn index(&self, handle: $handle) -> &$data {
                &self.$store[handle.0 as usize]
            }
        }

        impl IndexMut<$handle> for Unit {
            fn index_mut(&mut self, handle: $handle) -> &mut $data {
                &mut self.$store[handle.0 as usize]
            }
        }
    )*};
}

handles! {
    Expr: Expression in expressions;
    Var: Variable in variables;
    Func: Function in functions;
}

/// A run of [`Unit::lists`].
#[derive(Clone, Copy, Debug)]
pub struct List(u32, u32);

#[derive(Clone, Copy)]
pub struct Expression {
    pub kind: Node,
    pub ty: Type,
    pub place: Place,
}

#[derive(Clone, Copy, Debug)]
pub enum Node {
    /// The bits of a scalar, a sampler or a pointer, with zeros above them. A null event is 0.
    Constant(u64),
    /// A constant vector, by its start in [`Unit::lanes`].
    Lanes(u32),

    // These six name objects or their parts.
    Variable(Var),
    /// A compound literal, which is initialized each time that it is reached.
    Literal(Var),
    Dereference(Expr),
    Field(Expr, u32),
    Swizzle(Expr, Swizzle),
    /// `vector[index]`.
    Lane(Expr, Expr),

    Load(Expr),
    /// Of an array, it may be the address of the first element.
    Address(Expr),
    /// Lane by lane. A true lane of a vector becomes -1.
    Convert(Expr),
    Reinterpret(Expr),
    Splat(Expr),
    /// The lanes of scalars and vectors, one after the other.
    Vector(List),
    Unary(Unary, Expr),
    /// Both operands have one type. A comparison gives `bool`, or a vector of them.
    Binary(Binary, Expr, Expr),
    /// `a * b + c`, rounded once or twice.
    MultiplyAdd(Expr, Expr, Expr),
    /// A pointer, and a number of its elements as a `ptrdiff_t`.
    Offset(Expr, Expr),
    /// Only one of the two values is worked out.
    Conditional(Expr, Expr, Expr),
    /// Lane by lane, by a vector of `bool`.
    Select(Expr, Expr, Expr),
    Comma(Expr, Expr),
    Assign(Expr, Expr),
    /// Stores `new`, which may use the target's value through the [`Node::Held`] `old`.
    Update {
        target: Expr,
        old: Expr,
        new: Expr,
        gives_old: bool,
    },
    /// Works out `value` first and once. `body` may use it through the [`Node::Held`] `held`.
    Let {
        held: Expr,
        value: Expr,
        body: Expr,
    },
    Held,
    Call(Func, List),
    /// By its place in [`Unit::overloads`].
    BuiltIn(u32, List),
    /// To a pointer, from a pointer, a number of bytes.
    Copy(Expr, Expr, Expr),
    /// `({ ... })`, by its place in [`Unit::blocks`], and its value.
    Block(u32, Option<Expr>),
    Unreachable,
}

/// Four bits for each chosen lane. The node's type says how many there are.
#[derive(Clone, Copy, Debug)]
pub struct Swizzle(u64);

impl Swizzle {
    pub fn of(lanes: &[u32]) -> Self {
        Self(lanes.iter().rev().fold(0, |bits, &lane| bits << 4 | u64::from(lane)))
    }

    /// Lane 3 of a vector of three can be chosen by `.hi` and `.odd`, and holds nothing.
    pub fn lanes(self, count: u8) -> impl Iterator<Item = u32> + Clone {
        (0..count).map(move |index| (self.0 >> (4 * index) & 15) as u32)
    }
}

pub struct Variable {
    pub name: Option<Symbol>,
    pub ty: Type,
    pub place: Place,
    pub initial: Initial,
    /// Other modules know it by its name.
    pub is_external: bool,
    pub is_defined: bool,
    /// Otherwise its first value is its only one, and it needs no memory.
    pub needs_memory: bool,
}

pub enum Initial {
    None,
    /// Of what is no array or record.
    Value(Expr),
    /// Values by their offsets, in order. What they leave out is zero.
    Pieces(Vec<(u64, Expr)>),
    /// A string literal, without its terminator.
    Text(Vec<u8>),
}

pub struct Function {
    pub name: Symbol,
    pub ty: Type,
    pub place: Place,
    pub is_kernel: bool,
    pub is_static: bool,
    /// Every declaration says `inline`, and none `extern` (C99 6.7.4).
    pub is_only_inline: bool,
    pub attributes: Attributes,
    pub parameters: Vec<Var>,
    pub body: Option<Statement>,
    pub has_goto: bool,
    pub calls: Vec<(Func, Place)>,
}

/// `break`, `continue` and `case` have labels too.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Label(pub u32);

pub enum Statement {
    Expression(Expr),
    Declare(Var),
    Block(Vec<Statement>),
    /// An `if` with its `else if`s, and the last `else`.
    If(Vec<(Expr, Statement)>, Option<Box<Statement>>),
    Loop(Box<Loop>),
    Switch(Box<Switch>),
    Label(Label),
    Goto(Label, Place),
    Return(Option<Expr>, Place),
}

pub struct Loop {
    pub condition: Option<Expr>,
    pub tests_first: bool,
    pub body: Statement,
    pub step: Option<Expr>,
    pub next: Label,
    pub exit: Label,
    pub unroll: Option<Unroll>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unroll {
    Fully,
    By(u32),
}

pub struct Switch {
    pub selector: Expr,
    /// The bits of the first and the last value of each.
    pub cases: Vec<(u64, u64, Label)>,
    pub default: Label,
    pub body: Statement,
    pub exit: Label,
}

impl Statement {
    pub const EMPTY: Self = Self::Block(Vec::new());
}

impl Node {
    #[inline]
    pub fn names_object(self) -> bool {
        use Node::*;
        matches!(self, Variable(_) | Literal(_) | Dereference(_) | Field(..) | Swizzle(..) | Lane(..))
    }
}

impl Unit {
    pub fn add_list(&mut self, items: &[Expr]) -> List {
        self.lists.extend(items);
        List((self.lists.len() - items.len()) as u32, items.len() as u32)
    }

    pub fn list(&self, List(start, count): List) -> &[Expr] {
        &self.lists[start as usize..][..count as usize]
    }

    pub fn add_variable(&mut self, name: Option<Symbol>, ty: Type, place: Place) -> Var {
        let initial = Initial::None;
        self.variables.push(Variable {
            name,
            ty,
            place,
            initial,
            is_external: false,
            is_defined: true,
            needs_memory: false,
        });
        Var(self.variables.len() as u32 - 1)
    }

    /// The bits of each lane of a constant.
    #[inline]
    pub fn constant(&self, expr: Expr) -> Option<&[u64]> {
        match &self[expr].kind {
            Node::Constant(bits) => Some(std::slice::from_ref(bits)),
            &Node::Lanes(start) => Some(&self.lanes[start as usize..][..self[expr].ty.lanes().into()]),
            _ => None,
        }
    }

    pub fn text(&self, symbol: Symbol) -> std::borrow::Cow<'_, str> {
        String::from_utf8_lossy(self.symbols.text(symbol))
    }

    pub fn show(&self, ty: Type) -> String {
        self.types.show(ty, &self.symbols)
    }

    /// A function's name with its parameters' types.
    pub fn show_call(&self, name: &str, parameters: impl Iterator<Item = Type>) -> String {
        format!("{name}({})", parameters.map(|ty| self.show(ty.plain())).collect::<Vec<_>>().join(", "))
    }

    pub fn signature(&self, function: Func) -> &crate::types::Signature {
        self.types.signature(self[function].ty).expect("a function has a function's type")
    }
}
