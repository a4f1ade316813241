//! The bodies of functions.

use super::numbering::Numbering;
use super::stream::signed;
use super::{Writer, Written, refuse};
use crate::bitcode::codes::{FAST_MATH_BITS, block, function as code, metadata, symbol};
use crate::{Attachment, BinaryOp, Call, Flags, Function, Inst, Module, Op, TypeId, Value};

/// Builds the records of one function's instructions.
struct Encoder<'a> {
    module: &'a Module,
    function: &'a Function,
    numbers: &'a Numbering,
    /// By instruction. One without a result has the number of the next that has one.
    results: &'a [u32],
    /// The number of the instruction at hand, from which operands are counted back.
    here: u32,
    record: Vec<u64>,
}

impl Writer<'_> {
    pub(super) fn function(&mut self, function: &Function) -> Written {
        let first = self.numbers.first_local();
        let (mut results, mut next) = (vec![0; function.insts.len()], first + function.arguments.len() as u32);
        for (id, inst) in function.body() {
            results[id.index()] = next;
            if inst.ty != TypeId::VOID {
                next += 1;
            }
        }
        self.stream.enter(block::FUNCTION);
        self.stream.record(code::DECLARE_BLOCKS, &[function.blocks.len() as u64]);
        let (module, numbers) = (self.module, &self.numbers);
        let mut encoder = Encoder { module, function, numbers, results: &results, here: 0, record: Vec::new() };
        let mut last_location = None;
        for (id, inst) in function.body() {
            encoder.here = results[id.index()];
            encoder.record.clear();
            let code = encoder.instruction(inst)?;
            self.stream.record(code, &encoder.record);
            match inst.location.and_then(|location| module.location(location)) {
                None => {}
                location if location == last_location => self.stream.record(code::LOCATION_AGAIN, &[]),
                Some(location) => {
                    let [scope, inlined_at] =
                        [Some(location.scope), location.inlined_at].map(|id| self.metadata.or_null(id));
                    self.stream
                        .record(code::LOCATION, &[location.line.into(), location.column.into(), scope, inlined_at]);
                    last_location = Some(location);
                }
            }
        }
        let arguments = function.arguments.iter().zip(first..).map(|(it, number)| (symbol::VALUE, number, it.name));
        let values = function.body().map(|(id, inst)| (symbol::VALUE, results[id.index()], inst.name));
        let blocks = function.blocks.iter().zip(0..).map(|(block, number)| (symbol::BLOCK, number, block.name));
        self.symbol_table(
            arguments.chain(values).chain(blocks).map(|(code, number, name)| (code, number.into(), name)),
        );
        self.attachments(function);
        self.stream.leave();
        Ok(())
    }

    fn attachments(&mut self, function: &Function) {
        let module = self.module;
        let own: (Option<u64>, &[Attachment]) = (None, &function.symbol.attachments);
        let all = [own]
            .into_iter()
            .chain(function.body().zip(0..).map(|((_, it), place)| (Some(place), &module[it.attachments])));
        let mut all = all.filter(|entry| !entry.1.is_empty()).peekable();
        if all.peek().is_none() {
            return;
        }
        self.stream.enter(block::ATTACHMENTS);
        for (place, attachments) in all {
            let pairs = attachments.iter().flat_map(|attachment| self.metadata.attachment(attachment));
            self.stream.record(metadata::ATTACHMENT, &place.into_iter().chain(pairs).collect::<Vec<_>>());
        }
        self.stream.leave();
    }
}

impl Encoder<'_> {
    fn number(&self, value: Value) -> u32 {
        match value {
            Value::Argument(place) => self.numbers.first_local() + place,
            Value::Inst(id) => self.results[id.index()],
            _ => self.numbers.value(value) as u32,
        }
    }

    fn add(&mut self, numbers: impl IntoIterator<Item = u64>) -> &mut Self {
        self.record.extend(numbers);
        self
    }

    fn ty(&mut self, ty: TypeId) -> &mut Self {
        self.add([self.numbers.ty(ty)])
    }

    fn type_of(&mut self, value: Value) -> &mut Self {
        self.ty(self.module.type_of(self.function, value))
    }

    /// An operand whose type the reader knows.
    fn value(&mut self, value: Value) -> &mut Self {
        self.add([self.here.wrapping_sub(self.number(value)).into()])
    }

    /// An operand, with its type if it is defined later.
    fn typed(&mut self, value: Value) -> &mut Self {
        if self.number(value) >= self.here { self.value(value).type_of(value) } else { self.value(value) }
    }

    fn all_typed(&mut self, values: &[Value]) -> &mut Self {
        values.iter().fold(self, |encoder, &value| encoder.typed(value))
    }

    /// Fills the record, and gives its code.
    fn instruction(&mut self, inst: &Inst) -> Written<u32> {
        let is_volatile = inst.flags.contains(Flags::VOLATILE).into();
        let places = |indexes: &[u32]| indexes.iter().map(|&index| index.into()).collect::<Vec<u64>>();
        let (code, _) = match inst.op {
            Op::Return(value) => (code::RETURN, self.all_typed(value.as_slice())),
            Op::Branch(target) => (code::BRANCH, self.add([target.0.into()])),
            Op::BranchIf { condition, then, otherwise } => {
                (code::BRANCH, self.add([then.0.into(), otherwise.0.into()]).value(condition))
            }
            // LLVM 3.2 wrote ranges of cases, but it reads this form too, which is older and newer.
            Op::Switch { value, default, ref cases } => {
                let numbers = self.numbers;
                let cases = cases.iter().flat_map(|&(case, target)| [numbers.value(case), target.0.into()]);
                (code::SWITCH, self.type_of(value).value(value).add([default.0.into()]).add(cases))
            }
            Op::Unreachable => (code::UNREACHABLE, self),
            Op::Negate(value) => (code::UNARY, self.typed(value).add([0]).add(fast_math(inst.flags))),
            Op::Binary { op, left, right } => {
                (code::BINARY, self.typed(left).value(right).add([op.record_code()]).add(binary_flags(op, inst.flags)))
            }
            Op::Cast { op, value } => (code::CAST, self.typed(value).ty(inst.ty).add([op.code()])),
            Op::CompareInts { predicate, left, right } => {
                (code::COMPARE, self.typed(left).value(right).add([predicate.code()]))
            }
            Op::CompareFloats { predicate, left, right } => {
                (code::COMPARE, self.typed(left).value(right).add([predicate.code()]).add(fast_math(inst.flags)))
            }
            Op::Select { condition, then, otherwise } => {
                (code::SELECT, self.typed(then).value(otherwise).typed(condition))
            }
            Op::Phi(ref incoming) => {
                self.ty(inst.ty);
                for &(value, block) in incoming {
                    self.add([signed(i64::from(self.here) - i64::from(self.number(value))), block.0.into()]);
                }
                (code::PHI, self)
            }
            Op::ExtractElement { vector, index } => (code::EXTRACT_ELEMENT, self.typed(vector).typed(index)),
            Op::InsertElement { vector, element, index } => {
                (code::INSERT_ELEMENT, self.typed(vector).value(element).typed(index))
            }
            Op::ShuffleVector { left, right, mask } => (code::SHUFFLE, self.typed(left).value(right).typed(mask)),
            Op::ExtractValue { aggregate, ref indexes } => {
                (code::EXTRACT_VALUE, self.typed(aggregate).add(places(indexes)))
            }
            Op::InsertValue { aggregate, element, ref indexes } => {
                (code::INSERT_VALUE, self.typed(aggregate).typed(element).add(places(indexes)))
            }
            Op::Alloca { count, align, .. } if align.code() < 32 => {
                let number = self.number(count).into();
                (code::ALLOCA, self.ty(inst.ty).type_of(count).add([number, align.code()]))
            }
            Op::Load { pointer, align, atomic: None } => {
                (code::LOAD, self.typed(pointer).add([align.code(), is_volatile]))
            }
            Op::Store { pointer, value, align, atomic: None } => {
                (code::STORE_OLD, self.typed(pointer).value(value).add([align.code(), is_volatile]))
            }
            Op::GetElementPtr { pointer, ref indexes, .. } => {
                let code = if inst.flags.contains(Flags::INBOUNDS) { code::INBOUNDS_GEP_OLD } else { code::GEP_OLD };
                (code, self.typed(pointer).all_typed(indexes))
            }
            Op::Call(ref call) => (code::CALL, self.call(call, inst.flags)?),
            ref op => return refuse(&format!("this `{}`", op.keyword())),
        };
        Ok(code)
    }

    fn call(&mut self, call: &Call, flags: Flags) -> Written<&mut Self> {
        if !call.bundles.is_empty() || call.arguments.iter().any(|argument| matches!(argument, Value::Metadata(_))) {
            return refuse("a call with metadata or bundles");
        }
        let convention = u64::from(call.convention.0) << 1 | u64::from(flags.contains(Flags::TAIL));
        self.add([call.attributes.0.into(), convention]).typed(call.callee);
        let fixed = self.module.types.signature(call.signature).map_or(0, |signature| signature.1.len());
        let (named, extra) = call.arguments.split_at(fixed);
        Ok(named.iter().fold(self, |encoder, &argument| encoder.value(argument)).all_typed(extra))
    }
}

/// A record ends before flags that are all clear.
fn flag_bits(by_bit: &[Flags], flags: Flags) -> Option<u64> {
    Some(by_bit.iter().rev().fold(0, |bits, &flag| bits << 1 | u64::from(flags.contains(flag))))
        .filter(|&bits| bits != 0)
}

fn fast_math(flags: Flags) -> Option<u64> {
    flag_bits(&FAST_MATH_BITS, flags)
}

fn binary_flags(op: BinaryOp, flags: Flags) -> Option<u64> {
    match op {
        BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul | BinaryOp::Shl => flag_bits(&[Flags::NUW, Flags::NSW], flags),
        _ if op.is_float() => fast_math(flags),
        _ => flag_bits(&[Flags::EXACT], flags),
    }
}
