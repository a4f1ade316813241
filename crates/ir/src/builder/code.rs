//! Functions, blocks and the instructions in them.

use kferry_spirv::spec::{FunctionControl, Op, OpenClStd, StorageClass};

use super::Builder;
use crate::{Block, Function, Id, Inst, Operand, Type};

pub struct OpenFunction {
    function: Function,
    variables: Vec<Inst>,
    /// Whether there is a last block, and it has no terminator.
    is_in_block: bool,
    /// The file, line and column of the code being added.
    line: Option<[u32; 3]>,
    /// The last that this block has stated.
    stated_line: Option<[u32; 3]>,
}

impl Builder {
    /// Opens a function, and gives its parameters. Without a body, it is a declaration.
    pub fn begin_function(&mut self, id: Id, result: Id, parameters: &[Id], control: FunctionControl) -> Vec<Id> {
        let signature: Vec<_> = [Operand::Id(result)].into_iter().chain(Operand::ids(parameters)).collect();
        let ty = self.declare(Op::TypeFunction, 0, &signature);
        let definition = self.module.create(Op::Function, result, id, [Operand::Literal(control.0), Operand::Id(ty)]);
        let ids: Vec<Id> = parameters.iter().map(|_| self.new_id()).collect();
        let head = parameters.iter().zip(&ids).map(|(&ty, &id)| self.module.create(Op::FunctionParameter, ty, id, []));
        let function = Function { lead: Vec::new(), definition, head: head.collect(), blocks: Vec::new() };
        self.open =
            Some(OpenFunction { function, variables: Vec::new(), is_in_block: false, line: None, stated_line: None });
        ids
    }

    /// Opens the entry block.
    pub fn begin_body(&mut self) {
        let entry = self.new_id();
        self.begin_block(entry);
    }

    /// Opens a block. If the last one has no terminator, it branches here.
    pub fn begin_block(&mut self, label: Id) {
        self.branch(label);
        let label = self.module.create(Op::Label, 0, label, []);
        let open = self.open();
        open.function.blocks.push(Block { label, code: Vec::with_capacity(16), trail: Vec::new() });
        (open.is_in_block, open.stated_line) = (true, None);
    }

    /// Whether the last block can take more instructions.
    pub fn is_in_block(&self) -> bool {
        self.open.as_ref().is_some_and(|open| open.is_in_block)
    }

    /// The label of the block that the next instruction will go to.
    pub fn current_block(&mut self) -> Id {
        let label = self.block().label;
        self.result(label)
    }

    /// Closes the function. Blocks that cannot run are dropped, and the others may come in any order.
    pub fn end_function(&mut self) {
        let OpenFunction { mut function, variables, .. } = self.open.take().expect("a function is open");
        if let Some(entry) = function.blocks.first_mut() {
            entry.code.splice(0..0, variables);
        }
        self.module.order_blocks(&mut function);
        self.module.functions.push(function);
    }

    /// Says where the code that follows comes from. `file` is a [`Self::string`].
    pub fn set_line(&mut self, file: Id, line: u32, column: u32) {
        self.open().line = Some([file, line, column]);
    }

    /// A variable of the open function.
    pub fn variable(&mut self, pointee: Id) -> Id {
        self.variable_holding(pointee, None)
    }

    /// A variable of the open function, which may start with a constant.
    pub fn variable_holding(&mut self, pointee: Id, initializer: Option<Id>) -> Id {
        let (ty, id) = (self.pointer(StorageClass::Function, pointee), self.new_id());
        let operands = [Operand::Literal(StorageClass::Function.0)].into_iter().chain(initializer.map(Operand::Id));
        let inst = self.module.create(Op::Variable, ty, id, operands);
        self.open().variables.push(inst);
        id
    }

    /// Adds an instruction whose operands are all ids, and gives its result.
    pub fn value(&mut self, op: Op, ty: Id, operands: &[Id]) -> Id {
        self.value_with(op, ty, Operand::ids(operands))
    }

    pub fn value_with(&mut self, op: Op, ty: Id, operands: impl IntoIterator<Item = Operand>) -> Id {
        let id = self.new_id();
        let inst = self.module.create(op, ty, id, operands);
        self.append(inst, false);
        id
    }

    /// Gives an `OpPhi` its pairs of a value and a label, once they are known.
    pub fn set_incoming(&mut self, phi: Id, pairs: &[Id]) {
        let inst = self.definition(phi).expect("the phi has been added");
        self.module.set_operands(inst, Operand::ids(pairs));
    }

    /// Adds an instruction that has no result, and whose operands are all ids.
    pub fn effect(&mut self, op: Op, operands: &[Id]) {
        self.effect_with(op, Operand::ids(operands));
    }

    pub fn effect_with(&mut self, op: Op, operands: impl IntoIterator<Item = Operand>) {
        let inst = self.module.create(op, 0, 0, operands);
        self.append(inst, op.ends_block());
    }

    /// An instruction of the `OpenCL.std` set.
    pub fn opencl(&mut self, instruction: OpenClStd, ty: Id, operands: impl IntoIterator<Item = Operand>) -> Id {
        let set = *self.opencl_set.get_or_insert_with(|| self.module.import("OpenCL.std"));
        self.value_with(
            Op::ExtInst,
            ty,
            [Operand::Id(set), Operand::Literal(instruction.0)].into_iter().chain(operands),
        )
    }

    /// Does nothing where the block has ended already.
    pub fn branch(&mut self, target: Id) {
        if self.is_in_block() {
            self.effect(Op::Branch, &[target]);
        }
    }

    /// Gives the value itself if it has this type.
    pub fn bitcast(&mut self, ty: Id, value: Id) -> Id {
        if self.type_of(value) == ty { value } else { self.value(Op::Bitcast, ty, &[value]) }
    }

    /// The same address, as a pointer to another type.
    pub fn point_to(&mut self, pointee: Id, pointer: Id) -> Id {
        match self.ty(self.type_of(pointer)) {
            Type::Pointer { class, pointee: known } if known != pointee => {
                let ty = self.pointer(class, pointee);
                self.value(Op::Bitcast, ty, &[pointer])
            }
            _ => pointer,
        }
    }

    /// A vector with the scalar in each of its lanes. With one lane, it is the scalar itself.
    pub fn splat(&mut self, scalar: Id, lanes: u32) -> Id {
        let ty = self.vector(self.type_of(scalar), lanes);
        match self.constant_bits(scalar) {
            _ if lanes == 1 => scalar,
            Some(bits) => self.constant(ty, bits),
            None => self.construct(ty, &vec![scalar; lanes as usize]),
        }
    }

    /// A vector of scalars, one for each lane.
    pub fn construct(&mut self, ty: Id, lanes: &[Id]) -> Id {
        if lanes.iter().all(|&lane| self.constant_bits(lane).is_some()) {
            return self.composite(ty, lanes);
        }
        // Older drivers take only constants in an `OpCompositeConstruct`.
        let empty = self.undefined(ty);
        lanes.iter().zip(0..).fold(empty, |vector, (&value, lane)| self.insert(vector, value, lane))
    }

    /// One lane of a vector.
    pub fn extract(&mut self, vector: Id, lane: u32) -> Id {
        let ty = self.lanes(self.type_of(vector)).0;
        self.value_with(Op::CompositeExtract, ty, [Operand::Id(vector), Operand::Literal(lane)])
    }

    /// The vector, with one lane replaced.
    pub fn insert(&mut self, vector: Id, value: Id, lane: u32) -> Id {
        let operands = [Operand::Id(value), Operand::Id(vector), Operand::Literal(lane)];
        self.value_with(Op::CompositeInsert, self.type_of(vector), operands)
    }

    /// Two or more lanes, counted through both vectors. `u32::MAX` leaves a lane undefined.
    pub fn shuffle(&mut self, vectors: [Id; 2], lanes: &[u32]) -> Id {
        let ty = self.vector(self.lanes(self.type_of(vectors[0])).0, lanes.len() as u32);
        self.value_with(Op::VectorShuffle, ty, Operand::ids(&vectors).chain(Operand::literals(lanes)))
    }

    fn open(&mut self) -> &mut OpenFunction {
        self.open.as_mut().expect("a function is open")
    }

    /// Code after a terminator gets a block that nothing branches to.
    fn block(&mut self) -> &mut Block {
        if !self.is_in_block() {
            self.begin_body();
        }
        self.open().function.blocks.last_mut().expect("a block is open")
    }

    #[inline]
    fn append(&mut self, inst: Inst, ends_block: bool) {
        if let Some(OpenFunction { function, line: None, is_in_block: is_in_block @ true, .. }) = &mut self.open
            && let Some(block) = function.blocks.last_mut()
        {
            *is_in_block = !ends_block;
            return block.code.push(inst);
        }
        self.append_with_line(inst);
        self.open().is_in_block = !ends_block;
    }

    #[inline(never)]
    fn append_with_line(&mut self, inst: Inst) {
        let last = self.block().code.last().copied();
        let open = self.open();
        if let Some([file, line, column]) = open.line.filter(|&line| Some(line) != open.stated_line)
            && self.op(inst) != Op::Phi
            && last.is_none_or(|last| self.op(last) != Op::LoopMerge)
        {
            self.open().stated_line = Some([file, line, column]);
            self.effect_with(Op::Line, [Operand::Id(file), Operand::Literal(line), Operand::Literal(column)]);
        }
        self.open().function.blocks.last_mut().expect("a block is open").code.push(inst);
    }
}
