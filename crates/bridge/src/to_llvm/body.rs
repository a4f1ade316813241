//! Functions' bodies: blocks, branches and phis, and the way from each opcode to its translation.

use kferry_ir::{self as ir, Id};
use kferry_llvm::{self as llvm, Attachment, BlockId, FunctionId, InstId, Metadata, MetadataId, Name, TypeId, Value};
use kferry_spirv::spec::{LoopControl, Op};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::symbols::Namer;
use super::{Builtins, Instruction, Translated, Translator, op_name, unsupported};

/// The function being translated.
#[derive(Default)]
pub struct Body {
    pub function: FunctionId,
    /// It is false among the module's declarations, where an operation is a constant expression.
    pub is_open: bool,
    /// The block so far.
    pub code: Vec<InstId>,
    /// What goes before the entry block's own code.
    pub prologue: Vec<InstId>,
    pub location: Option<MetadataId>,
    /// The image and the sampler of each `OpSampledImage`.
    pub sampled: FxHashMap<Id, [Value; 2]>,
    /// What stands here for a constant sampler or for the address of a built-in variable.
    stand_ins: FxHashMap<Id, Value>,
    blocks: FxHashMap<Id, BlockId>,
    phis: Vec<(InstId, BlockId, ir::Inst)>,
    /// The hint of each loop, by its header.
    loops: FxHashMap<BlockId, MetadataId>,
    namer: Namer,
}

impl Translator<'_> {
    pub(super) fn function(&mut self, function: &ir::Function) -> Translated<()> {
        let source = self.source;
        let Value::Function(id) = self.value(source.result(function.definition))? else {
            unreachable!("it is declared")
        };
        self.body = Body { function: id, is_open: true, ..Body::default() };
        for (parameter, place) in self.parameters(function).zip(0..) {
            self.values[parameter as usize] = Some(Value::Argument(place));
            self.out[id].arguments[place as usize].name = self.local_name(parameter);
        }
        for block in &function.blocks {
            let (label, name) = (source.result(block.label), self.local_name(source.result(block.label)));
            self.body.blocks.insert(label, self.out[id].add_block(name));
        }
        self.begin_lines(function);
        for (block, place) in function.blocks.iter().zip((0..).map(BlockId)) {
            self.forget_line();
            for &inst in &block.code {
                self.statement(inst, place)?;
            }
            self.out[id][place].insts = std::mem::take(&mut self.body.code);
        }
        self.fill_phis()?;
        let prologue = std::mem::take(&mut self.body.prologue);
        self.out[id].blocks[0].insts.splice(0..0, prologue);
        Ok(())
    }

    fn local_name(&mut self, id: Id) -> Name {
        let name = self.name_of(id);
        self.body.namer.unique(&mut self.out.names, name)
    }

    pub(super) fn value(&mut self, id: Id) -> Translated {
        if let Some(value) = self.values[id as usize].or_else(|| self.body.stand_ins.get(&id).copied()) {
            return Ok(value);
        }
        let value = match self.source.made_by(id) {
            (Op::ConstantSampler, _) if self.body.is_open => self.in_prologue(|this| this.constant_sampler(id))?,
            (Op::Variable, _) if self.body.is_open => self.in_prologue(|this| this.copy_to_stack(id))?,
            (op, _) => return unsupported(format_args!("this use of %{id}, an {},", op_name(op))),
        };
        self.body.stand_ins.insert(id, value);
        Ok(value)
    }

    pub(super) fn all_values(&mut self, ids: &[Id]) -> Translated<SmallVec<[Value; 8]>> {
        ids.iter().map(|&id| self.value(id)).collect()
    }

    /// The first `N`, which are values.
    pub(super) fn operands<const N: usize>(&mut self, it: Instruction) -> Translated<[Value; N]> {
        let Some(ids) = it.operands.first_chunk::<N>() else { return unsupported(op_name(it.op)) };
        let mut values = [Value::Argument(0); N];
        for (value, &id) in values.iter_mut().zip(ids) {
            *value = self.value(id)?;
        }
        Ok(values)
    }

    pub(super) fn in_prologue<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let code = std::mem::take(&mut self.body.code);
        let result = work(self);
        let added = std::mem::replace(&mut self.body.code, code);
        self.body.prologue.extend(added);
        result
    }

    fn statement(&mut self, inst: ir::Inst, block: BlockId) -> Translated<()> {
        let it = self.take_apart(inst)?;
        match it.op {
            Op::Nop | Op::SelectionMerge | Op::LifetimeStart | Op::LifetimeStop | Op::AssumeTrueKHR => {}
            Op::Line => self.set_line(it.operands),
            Op::NoLine => self.forget_line(),
            Op::LoopMerge => self.loop_hint(it.operands, block),
            Op::ExtInst if self.is_debug_information(it) => {}
            Op::Branch | Op::BranchConditional | Op::Switch | Op::Return | Op::ReturnValue | Op::Unreachable => {
                self.terminator(it, block)?;
            }
            Op::SampledImage if self.builtins != Builtins::Spirv => {
                let parts = self.operands(it)?;
                self.body.sampled.insert(it.result, parts);
            }
            Op::CopyObject if self.body.sampled.contains_key(&it.operands[0]) => {
                self.body.sampled.insert(it.result, self.body.sampled[&it.operands[0]]);
            }
            _ => {
                let first_new = self.out[self.body.function].insts.len();
                let value = if it.op == Op::Phi { self.phi(it, block) } else { self.operation(it)? };
                if it.ty != TypeId::VOID {
                    self.record_result(it, value, first_new)?;
                }
            }
        }
        Ok(())
    }

    fn record_result(&mut self, it: Instruction, value: Value, first_new: usize) -> Translated<()> {
        if self.type_of(value) != it.ty {
            return unsupported(format_args!("an {} with this type of result", op_name(it.op)));
        }
        self.values[it.result as usize] = Some(value);
        if let Value::Inst(id) = value
            && id.index() >= first_new
        {
            let name = self.local_name(it.result);
            self.out[self.body.function][id].name = name;
        }
        Ok(())
    }

    /// Without a result, it gives any value.
    fn operation(&mut self, it: Instruction) -> Translated {
        match it.op {
            Op::Undef => Ok(self.out.undef(it.ty)),
            Op::CopyObject | Op::ExpectKHR => self.value(it.operands[0]),
            Op::FunctionCall => {
                let (callee, arguments) = (self.value(it.operands[0])?, self.all_values(&it.operands[1..])?);
                let signature = self.ty(self.source.made_by(it.operands[0]).1[1])?;
                Ok(self.call(callee, signature, &arguments))
            }
            Op::Variable => self.stack_variable(it),
            Op::Load => self.load(it),
            Op::Store => self.store(it),
            Op::CopyMemory | Op::CopyMemorySized => self.copy_memory(it),
            Op::AccessChain | Op::InBoundsAccessChain | Op::PtrAccessChain | Op::InBoundsPtrAccessChain => {
                self.access_chain(it)
            }
            Op::PtrDiff | Op::SizeOf => self.measure(it),
            Op::CompositeExtract => self.value(it.operands[0]).map(|whole| self.extract(whole, &it.operands[1..])),
            Op::CompositeInsert => self.operands(it).map(|[part, whole]| self.insert(whole, part, &it.operands[2..])),
            Op::CompositeConstruct => self.composite_construct(it),
            Op::VectorShuffle => self.vector_shuffle(it),
            Op::VectorExtractDynamic | Op::VectorInsertDynamic => self.dynamic_lane(it),
            _ if Self::is_conversion(it.op) => self.conversion(it),
            _ => self.arithmetic(it)?.map_or_else(|| self.built_in(it), Ok),
        }
    }

    fn terminator(&mut self, it: Instruction, block: BlockId) -> Translated<()> {
        let target = |this: &Self, place: usize| this.body.blocks[&it.operands[place]];
        let op = match it.op {
            Op::Return => llvm::Op::Return(None),
            Op::ReturnValue => llvm::Op::Return(Some(self.value(it.operands[0])?)),
            Op::Branch => llvm::Op::Branch(target(self, 0)),
            Op::BranchConditional => {
                let condition = self.value(it.operands[0])?;
                llvm::Op::BranchIf { condition, then: target(self, 1), otherwise: target(self, 2) }
            }
            Op::Switch => self.switch(it)?,
            _ => llvm::Op::Unreachable,
        };
        // LLVM keeps a loop's hint on its back edge.
        let hint = op.successors().filter(|&to| to <= block).find_map(|header| self.body.loops.get(&header).copied());
        let hint = hint.map(|node| Attachment { kind: self.out.names.intern("llvm.loop"), node });
        let attachments = self.out.attachments(hint.as_slice());
        self.push(llvm::Inst { attachments, ..llvm::Inst::new(TypeId::VOID, op) });
        Ok(())
    }

    fn switch(&mut self, it: Instruction) -> Translated<llvm::Op> {
        let value = self.value(it.operands[0])?;
        let ty = self.type_of(value);
        let words = if self.out.types.int_bits(ty) > Some(32) { 2 } else { 1 };
        let mut seen = rustc_hash::FxHashSet::default();
        let cases = it.operands[2..].chunks_exact(words + 1).map(|case| {
            let bits = case[..words].iter().rev().fold(0, |bits, &word| bits << 32 | u64::from(word));
            (self.out.int(ty, bits), self.body.blocks[&case[words]])
        });
        let cases = cases.filter(|case| seen.insert(case.0)).collect();
        Ok(llvm::Op::Switch { value, default: self.body.blocks[&it.operands[1]], cases })
    }

    fn loop_hint(&mut self, operands: &[u32], header: BlockId) {
        let has = |bit: LoopControl| operands[2] & bit.0 != 0;
        let (name, count) = match operands {
            _ if has(LoopControl::DontUnroll) => ("llvm.loop.unroll.disable", None),
            // Of the hints that SPIR-V itself has, the count's literal comes last.
            &[_, _, control, .., count]
                if has(LoopControl::PartialCount) && control < LoopControl::PartialCount.0 * 2 =>
            {
                ("llvm.loop.unroll.count", Some(count))
            }
            _ if has(LoopControl::Unroll) => ("llvm.loop.unroll.enable", None),
            _ => return,
        };
        let hint = self.tagged_numbers(Some(name), count.as_slice());
        let itself = MetadataId(self.out.metadata.len() as u32);
        self.out.add_metadata(Metadata::Node { distinct: false, operands: [Some(itself), Some(hint)].into() });
        self.body.loops.insert(header, itself);
    }

    fn phi(&mut self, it: Instruction, block: BlockId) -> Value {
        let id = self.push(llvm::Inst::new(it.ty, llvm::Op::Phi(Box::default())));
        self.body.phis.push((id, block, it.inst));
        Value::Inst(id)
    }

    /// SPIR-V lists a predecessor once, and LLVM once for each edge from it.
    fn fill_phis(&mut self) -> Translated<()> {
        let (function, phis) = (self.body.function, std::mem::take(&mut self.body.phis));
        let mut edges = FxHashMap::<(BlockId, BlockId), usize>::default();
        for from in self.out[function].block_ids().filter(|_| !phis.is_empty()) {
            self.out[function].successors(from).for_each(|to| *edges.entry((from, to)).or_default() += 1);
        }
        for (id, block, inst) in phis {
            let mut incoming = Vec::new();
            for pair in self.source.operands(inst).chunks_exact(2) {
                let entry = (self.value(pair[0])?, self.body.blocks[&pair[1]]);
                incoming.extend(std::iter::repeat_n(entry, edges.get(&(entry.1, block)).copied().unwrap_or(0)));
            }
            self.out[function][id].op = llvm::Op::Phi(incoming.into());
        }
        Ok(())
    }
}
