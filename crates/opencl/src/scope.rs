//! Which declaration each name stands for.

use kferry_lex::preprocess::Symbol;

use crate::check::intrinsics::Intrinsic;
use crate::tree::Var;
use crate::types::{EnumName, Type};

/// What an ordinary identifier can be.
#[derive(Clone, Copy)]
pub enum Entity {
    Variable(Var),
    /// With the name of the enumeration that it is, if it is one.
    Typedef(Type, Option<EnumName>),
    Enumerator(Type, u64),
    /// The user's functions of this name, or the built-in ones.
    Functions,
    Intrinsic(Intrinsic),
    /// Its declaration had an error, so its uses need none.
    Broken,
}

#[derive(Clone, Copy)]
pub enum Tag {
    Record(Type),
    Enum(Type),
}

/// A meaning, and the depth of its declaration.
type Binding<T> = Option<(T, u32)>;

/// One kind of name. The file's scope has depth 1; depth 0 is for what the language declares.
pub struct Scopes<T> {
    /// By symbol.
    visible: Vec<Binding<T>>,
    /// What each declaration has hidden, with that declaration's depth.
    hidden: Vec<(Symbol, Binding<T>, u32)>,
    depth: u32,
}

impl<T: Copy> Scopes<T> {
    pub fn new(symbol_count: usize) -> Self {
        Self { visible: vec![None; symbol_count], hidden: Vec::new(), depth: 1 }
    }

    pub fn depth(&self) -> u32 {
        self.depth
    }

    /// Enters or leaves scopes.
    pub fn set_depth(&mut self, depth: u32) {
        while let Some((name, earlier, _)) = self.hidden.pop_if(|entry| entry.2 > depth) {
            self.visible[name.index()] = earlier;
        }
        self.depth = depth;
    }

    #[inline]
    pub fn get(&self, name: Symbol) -> Option<T> {
        self.visible[name.index()].map(|found| found.0)
    }

    pub fn get_innermost(&self, name: Symbol) -> Option<T> {
        self.visible[name.index()].filter(|found| found.1 == self.depth).map(|found| found.0)
    }

    pub fn declare(&mut self, name: Symbol, meaning: T) {
        let earlier = self.visible[name.index()].replace((meaning, self.depth));
        self.hidden.push((name, earlier, self.depth));
    }

    /// The name must mean nothing yet.
    pub fn predeclare(&mut self, name: Symbol, meaning: T) {
        self.visible[name.index()] = Some((meaning, 0));
    }

    pub fn declared(&self) -> impl Iterator<Item = (Symbol, T)> {
        self.hidden.iter().rev().filter_map(|entry| Some((entry.0, self.get(entry.0)?)))
    }
}
