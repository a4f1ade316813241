//! Who uses each id. The table is made when a rule first asks.

use super::{Arg, Context, Inst, NONE};

/// A linked list for each definition.
pub(super) struct Table {
    /// By the index of the definition.
    firsts: Vec<u32>,
    uses: Vec<Use>,
}

struct Use {
    index: u32,
    position: u32,
    next: u32,
}

impl Table {
    fn new<'c>(cx: &'c Context<'c>) -> Self {
        let (mut firsts, mut uses) = (vec![NONE; cx.places.len()], Vec::with_capacity(cx.places.len() * 2));
        for inst in cx.instructions().rev() {
            for arg in inst.id_args().rev() {
                if let Some(first) = firsts.get_mut(cx.definition_index(arg.word())) {
                    let next = std::mem::replace(first, uses.len() as u32);
                    uses.push(Use { index: inst.index() as u32, position: arg.position() as u32, next });
                }
            }
        }
        Self { firsts, uses }
    }
}

impl<'c> Inst<'c> {
    /// Each operand that names its result, in the module's order. Names and decorations are among them.
    pub fn uses(self) -> impl Iterator<Item = Arg<'c>> + Clone {
        let table = self.cx.uses.get_or_init(|| Table::new(self.cx));
        let first = table.firsts.get(self.index()).and_then(|&first| table.uses.get(first as usize));
        let uses = std::iter::successors(first, |used| table.uses.get(used.next as usize));
        uses.map(move |used| self.cx.at(used.index as usize).arg(used.position as usize))
    }
}
