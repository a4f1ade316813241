//! Seeded modules with an instruction for every opcode of the grammar. They are well formed, and
//! nothing more. `cargo xtask assembly` gives the same modules to SPIRV-Tools.

use std::collections::HashMap;

use fastrand::Rng;
use kferry_spirv::grammar::{Category, Entries, Entry, InstructionSet, OperandKind, OperandSpec, Quantifier};
use kferry_spirv::spec::{Decoration, FPEncoding, Op};

const FLOATS: &[(u32, Option<FPEncoding>)] = &[
    (16, None),
    (32, None),
    (64, None),
    (16, Some(FPEncoding::BFloat16KHR)),
    (8, Some(FPEncoding::Float8E4M3EXT)),
    (8, Some(FPEncoding::Float8E5M2EXT)),
    (6, Some(FPEncoding::Float6E2M3EXT)),
    (6, Some(FPEncoding::Float6E3M2EXT)),
    (4, Some(FPEncoding::Float4E2M1EXT)),
    (8, Some(FPEncoding::Float8UnsignedE8M0EXT)),
    (8, Some(FPEncoding::MXInt8EXT)),
];

/// What to leave out.
#[derive(Clone, Copy, PartialEq)]
pub struct Avoid {
    /// What SPIRV-Tools 2026.4 cannot print, or cannot read back.
    pub peer_faults: bool,
}

struct Generator {
    random: Rng,
    avoid: Avoid,
    words: Vec<u32>,
    last_id: u32,
    /// Enumerants are taken in turn, so that a few modules hold them all.
    turns: HashMap<OperandKind, usize>,
}

pub fn module(seed: u64, avoid: Avoid) -> Vec<u32> {
    let header = vec![kferry_spirv::MAGIC, 0x0001_0000 | (seed as u32 % 7) << 8, 0, 0, 0];
    let mut generator =
        Generator { random: Rng::with_seed(seed), avoid, words: header, last_id: 0, turns: HashMap::new() };
    generator.numbers();
    generator.extended_instructions();
    generator.spec_constant_operations();
    let by_hand = [
        Op::TypeFloat,
        Op::Constant,
        Op::SpecConstant,
        Op::Switch,
        Op::SpecConstantOp,
        Op::ExtInstImport,
        Op::ExtInst,
        Op::ExtInstWithForwardRefsKHR,
    ];
    for entry in Entries::CORE.all() {
        let opcode = Op(entry.number() as u16);
        let rounds = match opcode {
            Op::Capability | Op::Decorate | Op::ExecutionMode | Op::Name => 300,
            _ => usize::from(!by_hand.contains(&opcode)),
        };
        for _ in 0..rounds {
            let operands = generator.operands(entry.operands());
            generator.emit(opcode, &operands);
        }
    }
    generator.words[3] = generator.last_id + 1;
    generator.words
}

impl Generator {
    fn emit(&mut self, opcode: Op, operands: &[u32]) {
        self.words.push((operands.len() as u32 + 1) << 16 | u32::from(opcode.0));
        self.words.extend(operands);
    }

    fn new_id(&mut self) -> u32 {
        self.last_id += 1;
        self.last_id
    }

    fn old_id(&mut self) -> u32 {
        self.random.u32(1..=self.last_id)
    }

    /// Runs of zeros and ones are likely, since edge cases lie there.
    fn bits(&mut self, width: u32) -> u64 {
        let run = (u64::MAX >> self.random.u32(0..64)) << self.random.u32(0..width);
        let noise = self.random.u64(..);
        [noise, run, !run, noise & run, noise | run][self.random.usize(0..5)] & u64::MAX >> (64 - width)
    }

    fn literal(&mut self, width: u32, signed: bool) -> Vec<u32> {
        let (bits, spare) = (self.bits(width), if signed { 64 - width } else { 0 });
        let extended = (bits << spare) as i64 >> spare;
        [extended as u32, (extended >> 32) as u32][..width.div_ceil(32) as usize].to_vec()
    }

    fn numbers(&mut self) {
        for (width, signed) in [8, 16, 24, 32, 48, 64].into_iter().flat_map(|width| [(width, false), (width, true)]) {
            let type_id = self.new_id();
            self.emit(Op::TypeInt, &[type_id, width, signed.into()]);
            self.constants(type_id, |generator| generator.literal(width, signed));
            let cases = (0..3).flat_map(|_| [self.literal(width, signed), vec![self.old_id()]].concat()).collect();
            self.emit(Op::Switch, &[vec![self.last_id, type_id], cases].concat());
        }
        for &(width, encoding) in FLOATS {
            let type_id = self.new_id();
            self.emit(Op::TypeFloat, &Vec::from_iter([type_id, width].into_iter().chain(encoding.map(|name| name.0))));
            self.constants(type_id, |generator| match (encoding, generator.literal(width, false)) {
                (Some(FPEncoding::Float8UnsignedE8M0EXT), nan) if nan == [0xFF] && generator.avoid.peer_faults => {
                    vec![0]
                }
                // SPIRV-Tools misreads hexadecimal subnormals of under 8 bits, so this sets an exponent bit.
                (_, narrow) if width < 8 && generator.avoid.peer_faults => vec![narrow[0] | 1 << (width - 2)],
                (Some(FPEncoding::MXInt8EXT), least) if least == [0x80] && generator.avoid.peer_faults => vec![0],
                (_, literal) => literal,
            });
        }
    }

    fn constants(&mut self, type_id: u32, literal: impl Fn(&mut Self) -> Vec<u32>) {
        for opcode in [Op::Constant, Op::SpecConstant].repeat(30) {
            let operands = [vec![type_id, self.new_id()], literal(self)].concat();
            self.emit(opcode, &operands);
        }
    }

    fn extended_instructions(&mut self) {
        for set in InstructionSet::all() {
            let (import, version) = (self.new_id(), if set.import_name().ends_with('.') { "100" } else { "" });
            self.emit(
                Op::ExtInstImport,
                &[vec![import], string(format!("{}{version}", set.import_name()).as_bytes())].concat(),
            );
            for entry in set.instructions().all() {
                let operands =
                    [vec![self.old_id(), self.new_id(), import, entry.number()], self.operands(entry.operands())];
                let opcode = if self.random.bool() { Op::ExtInst } else { Op::ExtInstWithForwardRefsKHR };
                self.emit(opcode, &operands.concat());
            }
        }
    }

    fn spec_constant_operations(&mut self) {
        for opcode in [Op::IAdd, Op::Select, Op::VectorShuffle, Op::CompositeInsert, Op::PtrAccessChain] {
            let inner = self.operands(&opcode.entry().unwrap().operands()[2..]);
            let operands = [vec![self.old_id(), self.new_id(), opcode.0.into()], inner].concat();
            self.emit(Op::SpecConstantOp, &operands);
        }
    }

    fn operands(&mut self, specs: &[OperandSpec]) -> Vec<u32> {
        let mut words = Vec::new();
        for spec in specs {
            let count = match spec.quantifier() {
                Quantifier::One => 1,
                Quantifier::Optional => self.random.usize(0..4).min(1),
                Quantifier::Many => self.random.usize(0..4),
            };
            if count == 0 {
                break;
            }
            words.extend((0..count).flat_map(|_| self.operand(spec.kind())));
        }
        words
    }

    fn operand(&mut self, kind: OperandKind) -> Vec<u32> {
        match (kind.category(), kind) {
            (_, OperandKind::IdResult) => vec![self.new_id()],
            (Category::Id, _) => vec![self.old_id()],
            (_, OperandKind::PairIdRefIdRef) => vec![self.old_id(), self.old_id()],
            (_, OperandKind::PairIdRefLiteralInteger) => vec![self.old_id(), self.bits(32) as u32],
            (_, OperandKind::LiteralString) => {
                let pieces = ["a", "_0", "1", "7", "int", " ", "\"", "\\", ";", "é", "%", "Op", "\t"];
                let text: String =
                    (0..self.random.usize(0..4)).map(|_| pieces[self.random.usize(..pieces.len())]).collect();
                string(text.as_bytes())
            }
            (Category::ValueEnum, _) => {
                let entry = self.next_enumerant(kind);
                [vec![entry.number()], self.operands(entry.operands())].concat()
            }
            (Category::BitEnum, _) => {
                let least = usize::from(self.avoid.peer_faults && kind.enumerants().get(0).is_none());
                let mask =
                    (0..self.random.usize(least..4)).fold(0, |mask, _| mask | self.next_enumerant(kind).number());
                let bits = kind.enumerants().all().iter().filter(|bit| bit.number() & mask != 0);
                [mask].into_iter().chain(bits.flat_map(|bit| self.operands(bit.operands()))).collect()
            }
            _ => vec![self.bits(32) as u32],
        }
    }

    fn next_enumerant(&mut self, kind: OperandKind) -> &'static Entry {
        let all = kind.enumerants().all();
        let turn = self.turns.entry(kind).or_insert_with(|| self.random.usize(..all.len()));
        *turn += 1;
        let entry = &all[*turn % all.len()];
        let is_peer_fault = kind == OperandKind::Decoration && Decoration(entry.number()) == Decoration::InitModeALTERA;
        if is_peer_fault && self.avoid.peer_faults { self.next_enumerant(kind) } else { entry }
    }
}

fn string(text: &[u8]) -> Vec<u32> {
    let mut bytes = text.to_vec();
    bytes.resize(text.len() / 4 * 4 + 4, 0);
    bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect()
}
