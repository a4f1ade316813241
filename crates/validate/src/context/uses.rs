//! Who uses each id. The table is made when a rule first asks.

use super::{Arg, Context, Inst};

pub(super) struct Table {
    /// By the index of the definition, where its uses start.
    starts: Vec<u32>,
    /// An instruction's index, and a position in it.
    uses: Vec<[u32; 2]>,
}

impl Table {
    fn new(cx: &Context) -> Self {
        let each_use = |visit: &mut dyn FnMut(usize, [u32; 2])| {
            for inst in cx.instructions() {
                for arg in inst.id_args() {
                    if let Some(definition) = cx.ids.get(arg.word()).definition.checked_sub(1) {
                        visit(definition as usize, [inst.index() as u32, arg.position() as u32]);
                    }
                }
            }
        };
        // Counted two places on, so that filling leaves each start in its own place.
        let mut starts = vec![0; cx.places.len() + 2];
        each_use(&mut |definition, _| starts[definition + 2] += 1);
        (1..starts.len()).for_each(|index| starts[index] += starts[index - 1]);
        let mut uses = vec![[0; 2]; starts[starts.len() - 1] as usize];
        each_use(&mut |definition, used| {
            uses[starts[definition + 1] as usize] = used;
            starts[definition + 1] += 1;
        });
        Self { starts, uses }
    }
}

impl<'c> Inst<'c> {
    /// Each operand that names its result, in the module's order. Names and decorations are among them.
    pub fn uses(self) -> impl Iterator<Item = Arg<'c>> + Clone {
        let table = self.cx.uses.get_or_init(|| Table::new(self.cx));
        let range = if self.exists() { table.starts[self.index()]..table.starts[self.index() + 1] } else { 0..0 };
        let uses = &table.uses[range.start as usize..range.end as usize];
        uses.iter().map(move |&[index, position]| self.cx.at(index as usize).arg(position as usize))
    }
}
