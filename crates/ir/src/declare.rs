//! Finds or adds types, constants and other declarations. A new one goes to the end of its section.

use kferry_spirv::spec::{Capability, Op, StorageClass};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::{Id, Inst, Module, Operand, Section, Type};

/// By opcode, result type and operands. An entry may be stale, so each hit is checked.
pub(crate) type Interned = FxHashMap<Key, Id>;
type Key = SmallVec<[u32; 6]>;

fn key(op: Op, ty: Id, operands: impl Iterator<Item = u32>) -> Key {
    let mut key = Key::from_buf_and_len([op.0.into(), ty, 0, 0, 0, 0], 2);
    operands.for_each(|word| key.push(word));
    key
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
        let mut interned = self.interned.take().unwrap_or_else(|| self.index_declarations());
        let key = key(op, ty, operands.iter().map(|operand| operand.word()));
        let is_current = |&id: &Id| self.made_by(id) == (op, &key[2..]) && self.type_of(id) == ty;
        let id = interned.get(&key).copied().filter(is_current).unwrap_or_else(|| {
            let id = self.new_id();
            let inst = self.create(op, ty, id, operands.iter().copied());
            self.push(section, inst);
            interned.insert(key, id);
            id
        });
        self.interned = Some(interned);
        id
    }

    fn index_declarations(&self) -> Interned {
        let mut interned = Interned::default();
        for section in [Section::Imports, Section::Sources, Section::Globals] {
            for &inst in self.section(section) {
                let (op, id) = (self.op(inst), self.result(inst));
                // Other types may not be declared twice, decorated or not.
                let may_repeat = self.result_type(inst) != 0
                    || matches!(op, Op::TypeStruct | Op::TypeArray | Op::TypeRuntimeArray | Op::TypePointer);
                if id != 0 && op != Op::Variable && !(may_repeat && self.is_decorated(id)) {
                    interned.entry(key(op, self.result_type(inst), self.operands(inst).iter().copied())).or_insert(id);
                }
            }
        }
        interned
    }
}
