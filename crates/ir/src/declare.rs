//! Finds or adds types, constants and other declarations. A new one goes to the end of its section.

use std::hash::Hasher;

use hashbrown::HashTable;
use kferry_spirv::spec::{Capability, Op, StorageClass};
use rustc_hash::FxHasher;
use smallvec::SmallVec;

use crate::{Id, Inst, Module, Operand, Section, Type};

/// Each id with the hash of the opcode, result type and operands that it had. It may have changed since, so a hit is
/// compared with the module.
pub(crate) struct Interned(HashTable<(u32, Id)>);

impl Interned {
    #[inline]
    fn hash(op: Op, ty: Id, operands: impl Iterator<Item = u32>) -> u32 {
        let mut hasher = FxHasher::default();
        hasher.write_u64(u64::from(op.0) << 32 | u64::from(ty));
        operands.for_each(|word| hasher.write_u32(word));
        hasher.finish() as u32
    }

    /// The table looks at both ends of a hash.
    #[inline]
    fn widened(hash: u32) -> u64 {
        u64::from(hash) << 32 | u64::from(hash)
    }

    #[inline]
    fn find(&self, hash: u32, is_it: impl Fn(Id) -> bool) -> Option<Id> {
        self.0.find(Self::widened(hash), |entry| entry.0 == hash && is_it(entry.1)).map(|entry| entry.1)
    }

    fn insert(&mut self, hash: u32, id: Id) {
        self.0.insert_unique(Self::widened(hash), (hash, id), |entry| Self::widened(entry.0));
    }
}

#[doc(hidden)]
impl Module {
    /// Adds an instruction that has no result.
    pub fn add(&mut self, section: Section, op: Op, operands: impl IntoIterator<Item = Operand>) -> Inst {
        let inst = self.create(op, 0, 0, operands);
        self.push(section, inst);
        inst
    }

    /// Puts an instruction at the end of a section.
    pub fn push(&mut self, section: Section, inst: Inst) {
        self.sections[section as usize].push(inst);
        if section == Section::Annotations {
            self.index_decoration(inst);
        }
    }

    /// The one undecorated type or constant with these operands. A type's `ty` is 0.
    pub fn declare(&mut self, op: Op, ty: Id, operands: &[Operand]) -> Id {
        self.intern(Section::Globals, op, ty, operands)
    }

    /// A declaration that equals no other, such as a variable or a type that will be decorated.
    pub fn declare_distinct(&mut self, op: Op, ty: Id, operands: impl IntoIterator<Item = Operand>) -> Id {
        let id = self.new_id();
        let inst = self.create(op, ty, id, operands);
        self.push(Section::Globals, inst);
        id
    }

    /// The `OpString` of this text.
    pub fn string(&mut self, text: &[u8]) -> Id {
        self.intern(Section::Sources, Op::String, 0, &Operand::string(text).collect::<SmallVec<[_; 8]>>())
    }

    /// The extended instruction set of this name.
    pub fn import(&mut self, name: &str) -> Id {
        let operands: SmallVec<[_; 8]> = Operand::string(name.as_bytes()).collect();
        self.intern(Section::Imports, Op::ExtInstImport, 0, &operands)
    }

    pub fn name(&mut self, id: Id, name: &[u8]) {
        self.add(Section::Names, Op::Name, [Operand::Id(id)].into_iter().chain(Operand::string(name)));
    }

    /// Whether the module declares it, or one that implies it.
    pub fn has_capability(&self, wanted: Capability) -> bool {
        let declared = self.section(Section::Capabilities).iter().filter_map(|&inst| self.operands(inst).last());
        declared.into_iter().any(|&declared| crate::builder::implies(Capability(declared), wanted))
    }

    pub fn has_extension(&self, name: &str) -> bool {
        self.section(Section::Extensions).iter().any(|&inst| *self.string_at(inst, 0) == *name.as_bytes())
    }

    pub fn add_capability(&mut self, capability: Capability) {
        if !self.has_capability(capability) {
            self.add(Section::Capabilities, Op::Capability, [Operand::Literal(capability.0)]);
        }
    }

    pub fn add_extension(&mut self, name: &str) {
        if !self.has_extension(name) {
            self.add(Section::Extensions, Op::Extension, Operand::string(name.as_bytes()));
        }
    }

    pub fn remove_extension(&mut self, name: &str) {
        self.remove_from(Section::Extensions, |module, inst| *module.string_at(inst, 0) == *name.as_bytes());
    }

    pub fn bool(&mut self) -> Id {
        self.declare(Op::TypeBool, 0, &[])
    }

    pub fn int(&mut self, width: u32, is_signed: bool) -> Id {
        self.declare(Op::TypeInt, 0, &[Operand::Literal(width), Operand::Literal(is_signed.into())])
    }

    /// With one lane, it is the component itself.
    pub fn vector(&mut self, component: Id, lanes: u32) -> Id {
        if lanes == 1 {
            return component;
        }
        self.declare(Op::TypeVector, 0, &[Operand::Id(component), Operand::Literal(lanes)])
    }

    pub fn pointer(&mut self, class: StorageClass, pointee: Id) -> Id {
        self.declare(Op::TypePointer, 0, &[Operand::Literal(class.0), Operand::Id(pointee)])
    }

    /// A number or truth value from its low bits. A vector has it in every lane.
    pub fn constant(&mut self, ty: Id, bits: u64) -> Id {
        let word = |word: u32| [Operand::Literal(word)];
        match (self.ty(ty), self.made_by(ty)) {
            (Type::Bool, _) => self.declare(if bits & 1 == 0 { Op::ConstantFalse } else { Op::ConstantTrue }, ty, &[]),
            (Type::Vector { component, lanes }, _) => {
                let lane = Operand::Id(self.constant(component, bits));
                self.declare(Op::ConstantComposite, ty, &vec![lane; lanes as usize])
            }
            (_, (Op::TypeInt, &[width @ 1..=32, 1])) => {
                self.declare(Op::Constant, ty, &word(((bits as i32) << (32 - width) >> (32 - width)) as u32))
            }
            (_, (_, &[width @ 1..=32, ..])) => {
                self.declare(Op::Constant, ty, &word(bits as u32 & u32::MAX >> (32 - width)))
            }
            _ => self.declare(Op::Constant, ty, &[bits as u32, (bits >> 32) as u32].map(Operand::Literal)),
        }
    }

    pub fn u32(&mut self, value: u32) -> Id {
        let ty = self.int(32, false);
        self.constant(ty, value.into())
    }

    pub fn null(&mut self, ty: Id) -> Id {
        self.declare(Op::ConstantNull, ty, &[])
    }

    pub fn undefined(&mut self, ty: Id) -> Id {
        self.declare(Op::Undef, ty, &[])
    }

    fn intern(&mut self, section: Section, op: Op, ty: Id, operands: &[Operand]) -> Id {
        if self.interned.is_none() {
            self.interned = Some(self.index_declarations());
        }
        let words = operands.iter().map(|operand| operand.word());
        let hash = Interned::hash(op, ty, words.clone());
        let known =
            self.interned.as_ref().and_then(|all| all.find(hash, |id| self.is_made_of(id, op, ty, words.clone())));
        known.unwrap_or_else(|| self.add_interned(section, op, ty, operands, hash))
    }

    #[inline(never)]
    fn add_interned(&mut self, section: Section, op: Op, ty: Id, operands: &[Operand], hash: u32) -> Id {
        let id = self.new_id();
        let inst = self.create(op, ty, id, operands.iter().copied());
        self.push(section, inst);
        if let Some(interned) = &mut self.interned {
            interned.insert(hash, id);
        }
        id
    }

    #[inline]
    fn is_made_of(&self, id: Id, op: Op, ty: Id, operands: impl ExactSizeIterator<Item = u32>) -> bool {
        self.definition(id).is_some_and(|inst| {
            let own = self.operands(inst);
            (self.op(inst), self.result_type(inst), own.len()) == (op, ty, operands.len())
                && operands.zip(own).all(|(wanted, &own)| wanted == own)
        })
    }

    #[cold]
    fn index_declarations(&self) -> Interned {
        let mut interned = Interned(HashTable::with_capacity(self.section(Section::Globals).len().max(200)));
        for section in [Section::Imports, Section::Sources, Section::Globals] {
            for &inst in self.section(section) {
                let (op, id) = (self.op(inst), self.result(inst));
                // Other types may not be declared twice, decorated or not.
                let may_repeat = self.result_type(inst) != 0
                    || matches!(op, Op::TypeStruct | Op::TypeArray | Op::TypeRuntimeArray | Op::TypePointer);
                if id != 0 && op != Op::Variable && !(may_repeat && self.is_decorated(id)) {
                    let (ty, words) = (self.result_type(inst), self.operands(inst).iter().copied());
                    let hash = Interned::hash(op, ty, words.clone());
                    if interned.find(hash, |earlier| self.is_made_of(earlier, op, ty, words.clone())).is_none() {
                        interned.insert(hash, id);
                    }
                }
            }
        }
        interned
    }
}
