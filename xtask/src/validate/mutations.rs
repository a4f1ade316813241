//! One small change to a module, of the sorts that a faulty compiler might make.

use fastrand::Rng;
use kferry_spirv::grammar::{Category, Class, Entries, Entry, OperandKind, Quantifier};
use kferry_spirv::spec::Op;
use kferry_spirv::{Instruction, Module, Operand};

const HEADER_WORDS: usize = 5;

/// Instructions to take out, by index, and words to put in their place.
struct Edit(std::ops::Range<usize>, Vec<u32>);

type Mutation = for<'m> fn(&mut Mutator<'m>) -> Option<Edit>;

/// Each with its name and its weight.
const MUTATIONS: &[(&str, usize, Mutation)] = &[
    ("operand", 8, |m| m.other_id(|_| true, |kind| kind != OperandKind::IdResultType)),
    ("result type", 4, |m| m.other_id(|_| true, |kind| kind == OperandKind::IdResultType)),
    ("part of a type", 3, |m| m.other_id(|i| is_of(i, Class::TypeDeclaration), |_| true)),
    ("decoration target", 2, |m| m.other_id(|i| is_of(i, Class::Annotation), |_| true)),
    ("branch", 4, |m| m.other_id(|i| is_of(i, Class::ControlFlow), |_| true)),
    ("literal", 4, |m| m.other_literal()),
    ("enumerant", 4, |m| m.other_enumerant()),
    ("opcode", 4, |m| m.other_opcode()),
    ("removed", 2, |m| m.remove(|_| true)),
    ("removed decoration", 2, |m| m.remove(|i| is_of(i, Class::Annotation))),
    ("removed capability or mode", 2, |m| m.remove(|i| is_of(i, Class::ModeSetting) || i.opcode() == Op::Extension)),
    ("removed merge", 1, |m| m.remove(|i| matches!(i.opcode(), Op::SelectionMerge | Op::LoopMerge))),
    ("new decoration", 3, |m| m.new_decoration()),
    ("new capability", 1, |m| m.new_setting(Op::Capability, OperandKind::Capability)),
    ("new mode", 1, |m| m.new_setting(Op::ExecutionMode, OperandKind::ExecutionMode)),
    ("terminator", 2, |m| m.other_terminator()),
    ("last operand", 2, |m| m.other_length()),
    ("repeated", 1, |m| m.repeat()),
    ("moved", 2, |m| m.move_up()),
];

/// Gives the new words, and what was changed.
pub fn mutate(module: &Module, random: &mut Rng) -> (Vec<u32>, String) {
    let mut mutator = Mutator { module, random: random.fork() };
    let weighted: Vec<_> = MUTATIONS.iter().flat_map(|row| std::iter::repeat_n(row, row.1)).collect();
    let old = module.words();
    if random.u8(..50) == 0 {
        let minor = (u32::from(module.header().version.minor()) + random.u32(1..7)) % 7;
        return ([&[old[0], 1 << 16 | minor << 8], &old[2..]].concat(), format!("version 1.{minor}"));
    }
    loop {
        let (name, _, mutation) = weighted[random.usize(..weighted.len())];
        let Some(Edit(range, new)) = mutation(&mut mutator) else { continue };
        let offset = |index| module.instructions().nth(index).map_or(old.len(), |i| i.byte_offset() / 4);
        let mut words = [&old[..offset(range.start)], &new, &old[offset(range.end)..]].concat();
        if words[HEADER_WORDS..] != old[HEADER_WORDS..] {
            words[3] += 1;
            return (words, format!("{name}, at instruction {}", range.start));
        }
    }
}

fn is_of(instruction: Instruction, class: Class) -> bool {
    instruction.opcode().entry().and_then(Entry::class) == Some(class)
}

fn encode(op: Op, operands: &[u32]) -> Vec<u32> {
    [&[(operands.len() as u32 + 1) << 16 | u32::from(op.0)], operands].concat()
}

fn replace(old: Instruction, op: Op, operands: &[u32]) -> Edit {
    Edit(old.index()..old.index() + 1, encode(op, operands))
}

fn with_word(old: Instruction, position: usize, word: u32) -> Edit {
    let mut words = old.words().to_vec();
    words[position] = word;
    Edit(old.index()..old.index() + 1, words)
}

struct Mutator<'m> {
    module: &'m Module<'m>,
    random: Rng,
}

impl<'m> Mutator<'m> {
    fn choose<T>(&mut self, items: impl Iterator<Item = T>) -> Option<T> {
        self.random.choice(items.collect::<Vec<_>>())
    }

    /// Half the time each opcode is as likely as any other, so that loads and stores do not crowd out the rest.
    fn instruction(&mut self, admits: impl Fn(Instruction) -> bool) -> Option<Instruction<'m>> {
        let all: Vec<_> = self.module.instructions().filter(|&i| i.opcode() != Op::Name && admits(i)).collect();
        if self.random.bool() {
            return self.random.choice(all);
        }
        let op = self.random.choice(all.iter().map(|i| i.opcode().0).collect::<std::collections::BTreeSet<_>>())?;
        self.choose(all.into_iter().filter(|i| i.opcode().0 == op))
    }

    fn operand(
        &mut self,
        admits: impl Fn(Instruction) -> bool,
        takes: impl Fn(OperandKind) -> bool,
    ) -> Option<(Instruction<'m>, Operand<'m>)> {
        let i = self.instruction(|i| admits(i) && i.operands().any(|operand| takes(operand.kind())))?;
        Some((i, self.choose(i.operands().filter(|operand| takes(operand.kind())))?))
    }

    /// Mostly one that could stand there: declared in time, and of the same sort.
    fn other_id(&mut self, admits: fn(Instruction) -> bool, takes: fn(OperandKind) -> bool) -> Option<Edit> {
        let is_use = |kind: OperandKind| kind.category() == Category::Id && kind != OperandKind::IdResult;
        let (i, operand) = self.operand(admits, |kind| is_use(kind) && takes(kind))?;
        let (old, likeness) = (self.module.definition(operand.word())?, self.random.u8(..8));
        let sort = |i: Instruction| (i.result_type().is_some(), is_of(i, Class::TypeDeclaration));
        let is_in_time = |new: Instruction| new.index() < i.index() || old.index() > i.index();
        let is_like = |new: &Instruction| match likeness {
            0 => true,
            1 => new.opcode() == old.opcode(),
            2 => new.result_type() == old.result_type() && sort(*new) == sort(old),
            3 | 4 => sort(*new) == sort(old) && new.index().abs_diff(old.index()) < 12,
            _ => sort(*new) == sort(old) && is_in_time(*new),
        };
        let id = self.choose(self.module.instructions().filter(is_like).filter_map(Instruction::result))?;
        Some(with_word(i, operand.position(), id))
    }

    fn other_literal(&mut self) -> Option<Edit> {
        let is_number = |kind: OperandKind| kind.category() == Category::Literal && kind != OperandKind::LiteralString;
        let (i, operand) = self.operand(|_| true, is_number)?;
        let old = operand.word();
        let near = [old.wrapping_add(1), old.wrapping_sub(1), old.wrapping_add(4), old / 2, old.wrapping_mul(2)];
        let far = [0, 1, self.random.u32(..8), self.random.u32(..80), u32::MAX];
        Some(with_word(i, operand.position(), self.random.choice([near, far].concat())?))
    }

    fn other_enumerant(&mut self) -> Option<Edit> {
        let (i, operand) = self.operand(|_| true, |kind| !kind.enumerants().all().is_empty())?;
        let (kind, position) = (operand.kind(), operand.position());
        let new = self.enumerant(kind)?;
        if kind.category() == Category::BitEnum {
            let mut words = i.words()[1..].to_vec();
            words[position - 1] ^= new[0];
            if operand.word() & new[0] == 0 {
                words.extend(&new[1..]);
            }
            return Some(replace(i, i.opcode(), &words));
        }
        let has_parameters = !kind.enumerants().get(operand.word())?.operands().is_empty();
        let rest = if has_parameters { &[] } else { &i.words()[position + 1..] };
        Some(replace(i, i.opcode(), &[&i.words()[1..position], &new, rest].concat()))
    }

    /// With its parameters. Those of the core, which need fewer capabilities, come up more often.
    fn enumerant(&mut self, kind: OperandKind) -> Option<Vec<u32>> {
        let is_any = self.random.u8(..4) == 0;
        let entry =
            self.choose(kind.enumerants().all().iter().filter(|entry| is_any || entry.first_version().is_some()))?;
        let mut words = vec![entry.number()];
        for parameter in entry.operands().iter().filter(|parameter| parameter.quantifier() == Quantifier::One) {
            match parameter.kind().category() {
                Category::Id => words.push(self.instruction(|i| is_of(i, Class::ConstantCreation))?.result()?),
                Category::Literal => words.push(self.random.choice([0, 1, 2, 3, 4, 16])?),
                _ => words.extend(self.enumerant(parameter.kind())?),
            }
        }
        Some(words)
    }

    /// One that takes the same kinds of operand.
    fn other_opcode(&mut self) -> Option<Edit> {
        let i = self.instruction(|_| true)?;
        let (old, likeness) = (i.opcode().entry()?, self.random.u8(..4));
        let kinds = |entry: &Entry| entry.operands().iter().map(|operand| (operand.kind(), operand.quantifier()));
        let is_like = |new: &&Entry| match likeness {
            0 => true,
            1 => new.first_version().is_some(),
            _ => new.class() == old.class(),
        };
        let new = self.choose(Entries::CORE.all().iter().filter(is_like).filter(|new| kinds(new).eq(kinds(old))))?;
        Some(replace(i, Op(new.number() as u16), &i.words()[1..]))
    }

    fn remove(&mut self, admits: fn(Instruction) -> bool) -> Option<Edit> {
        self.instruction(admits).map(|i| Edit(i.index()..i.index() + 1, Vec::new()))
    }

    fn new_decoration(&mut self) -> Option<Edit> {
        let likeness = self.random.u8(..4);
        let target = self.instruction(|i| match likeness {
            0 => i.result().is_some(),
            1 => i.opcode() == Op::TypeStruct,
            _ => i.opcode() == Op::Variable,
        })?;
        let (id, decoration) = (target.result()?, self.enumerant(OperandKind::Decoration)?);
        let words = if target.opcode() == Op::TypeStruct && self.random.u8(..4) != 0 {
            let member = self.random.choice(0..target.words().len() as u32 - 2)?;
            encode(Op::MemberDecorate, &[&[id, member], &*decoration].concat())
        } else {
            encode(Op::Decorate, &[&[id], &*decoration].concat())
        };
        let at = self.module.instructions().find(|&i| is_of(i, Class::TypeDeclaration))?.index();
        Some(Edit(at..at, words))
    }

    fn new_setting(&mut self, op: Op, kind: OperandKind) -> Option<Edit> {
        let value = self.enumerant(kind)?;
        if op == Op::Capability {
            return Some(Edit(0..0, encode(op, &value)));
        }
        let entry = self.module.instructions().rfind(|i| i.opcode() == Op::EntryPoint)?;
        Some(Edit(entry.index() + 1..entry.index() + 1, encode(op, &[&[entry.words()[2]], &*value].concat())))
    }

    fn other_terminator(&mut self) -> Option<Edit> {
        let i = self.instruction(|i| matches!(i.opcode(), Op::Branch | Op::BranchConditional | Op::Return))?;
        let labels = self.module.instructions().filter(|label| label.opcode() == Op::Label);
        let label = self.choose(labels.filter(|label| label.index().abs_diff(i.index()) < 60))?.result()?;
        let is_boolean = |value: &Instruction| {
            value.result_type().and_then(|ty| self.module.definition(ty)).is_some_and(|ty| ty.opcode() == Op::TypeBool)
        };
        let condition = self.module.instructions().take(i.index()).rfind(is_boolean).and_then(Instruction::result);
        Some(match self.random.u8(..6) {
            0 => replace(i, self.random.choice([Op::Return, Op::Unreachable, Op::Kill])?, &[]),
            1 | 2 => replace(i, Op::Branch, &[label]),
            _ => replace(i, Op::BranchConditional, &[condition?, *i.words()[1..].last()?, label]),
        })
    }

    /// One operand more or fewer, where the grammar leaves their number open.
    fn other_length(&mut self) -> Option<Edit> {
        let is_open = |entry: &Entry| entry.operands().last().is_some_and(|last| last.quantifier() != Quantifier::One);
        let i = self.instruction(|i| i.opcode().entry().is_some_and(is_open))?;
        let (last, words) = (i.operands().last()?, i.words());
        let operands =
            if self.random.bool() { words[1..last.position()].to_vec() } else { [&words[1..], last.words()].concat() };
        Some(replace(i, i.opcode(), &operands))
    }

    /// The copy's result is the id that [`mutate`] makes room for.
    fn repeat(&mut self) -> Option<Edit> {
        let i = self.instruction(|_| true)?;
        let mut words = i.words().to_vec();
        if let Some(result) = i.operands().find(|operand| operand.kind() == OperandKind::IdResult) {
            words[result.position()] = self.module.header().bound;
        }
        Some(Edit(i.index() + 1..i.index() + 1, words))
    }

    fn move_up(&mut self) -> Option<Edit> {
        let i = self.instruction(|_| true)?;
        let to = i.index().checked_sub(self.random.choice([1, 1, 2, 3, 5, 10, 30])?)?;
        let passed = (to..i.index()).flat_map(|index| self.module.instruction(index).words());
        Some(Edit(to..i.index() + 1, i.words().iter().chain(passed).copied().collect()))
    }
}
