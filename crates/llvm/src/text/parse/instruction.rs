//! The instructions that cannot be constants.

use super::Parser;
use crate::fault::{Result, require};
use crate::{Align, Atomic, AtomicOp, BlockId, Flags, Inst, Name, Op, Ordering, TypeId, Value};

fn void(op: Op) -> Inst {
    Inst::new(TypeId::VOID, op)
}

impl Parser<'_> {
    pub(super) fn instruction(&mut self) -> Result<Inst> {
        let (start, word) = (self.next, self.word());
        self.next += 1;
        Ok(match word {
            "ret" if self.is("void") && !self.is_at(self.next + 1, "(") => {
                self.next += 1;
                void(Op::Return(None))
            }
            "ret" => void(Op::Return(Some(self.operand()?))),
            "br" if self.is("label") => void(Op::Branch(self.label()?)),
            "br" => void(Op::BranchIf {
                condition: self.operand()?,
                then: self.next_label()?,
                otherwise: self.next_label()?,
            }),
            "switch" => {
                let (value, default, mut cases) = (self.operand()?, self.next_label()?, Vec::new());
                self.expect("[")?;
                while !self.eat("]") {
                    cases.push((self.operand()?, self.next_label()?));
                }
                void(Op::Switch { value, default, cases: cases.into() })
            }
            "indirectbr" => {
                let address = self.operand()?;
                self.expect(",")?;
                void(Op::IndirectBranch { address, targets: self.labels()? })
            }
            "unreachable" => void(Op::Unreachable),
            "freeze" => self.typed().map(|(value, ty)| Inst::new(ty, Op::Freeze(value)))?,
            "phi" => self.phi()?,
            "va_arg" => {
                let list = self.operand()?;
                self.expect(",")?;
                Inst::new(self.ty()?, Op::VaArg(list))
            }
            "alloca" => self.alloca()?,
            "load" | "store" => self.load_or_store(word == "load")?,
            "fence" => void(Op::Fence(self.atomic()?)),
            "cmpxchg" => self.compare_exchange(start)?,
            "atomicrmw" => {
                let (flags, op) = (self.flags(), self.required(AtomicOp::from_keyword, "an atomic operation")?);
                let (pointer, (value, ty), atomic) = (self.operand()?, self.next_typed()?, self.atomic()?);
                Inst::new(ty, Op::AtomicRmw { op, pointer, value, align: self.stated_alignment()?, atomic })
                    .with_flags(flags)
            }
            "call" | "tail" | "musttail" | "notail" => {
                let tail =
                    Flags::from_keyword(word).map_or(Ok(Flags::NONE), |tail| self.expect("call").map(|()| tail))?;
                let (flags, (ty, call)) = (self.flags(), self.call()?);
                Inst::new(ty, Op::Call(call)).with_flags(tail | flags)
            }
            "invoke" | "callbr" => {
                let (ty, call) = self.call()?;
                self.expect("to")?;
                let normal = self.label()?;
                Inst::new(
                    ty,
                    match word {
                        "invoke" => {
                            Op::Invoke { call, normal, unwind: self.expect("unwind").and_then(|()| self.label())? }
                        }
                        _ => Op::CallBranch { call, default: normal, targets: self.labels()? },
                    },
                )
            }
            "resume" => void(Op::Resume(self.operand()?)),
            "landingpad" => self.landing_pad()?,
            "catchswitch" => {
                let (parent, handlers) = (self.pad("within")?, self.labels()?);
                Inst::new(TypeId::TOKEN, Op::CatchSwitch { parent, handlers, unwind: self.unwind()? })
            }
            "catchpad" | "cleanuppad" => {
                let (parent, arguments) = (self.pad("within")?, self.list("[]", Self::operand)?.into());
                let op = if word == "catchpad" {
                    Op::CatchPad { parent, arguments }
                } else {
                    Op::CleanupPad { parent, arguments }
                };
                Inst::new(TypeId::TOKEN, op)
            }
            "catchret" => {
                void(Op::CatchReturn { pad: self.pad("from")?, target: self.expect("to").and_then(|()| self.label())? })
            }
            "cleanupret" => void(Op::CleanupReturn { pad: self.pad("from")?, unwind: self.unwind()? }),
            _ => {
                self.next = start;
                self.operation()?
            }
        })
    }

    fn next_label(&mut self) -> Result<BlockId> {
        self.expect(",")?;
        self.label()
    }

    fn labels(&mut self) -> Result<Box<[BlockId]>> {
        self.list("[]", Self::label).map(Vec::into)
    }

    fn phi(&mut self) -> Result<Inst> {
        let (flags, ty, mut incoming) = (self.flags(), self.ty()?, Vec::new());
        while if incoming.is_empty() { self.is("[") } else { self.continues() } {
            self.expect("[")?;
            let value = self.value(ty)?;
            self.expect(",")?;
            incoming.push((value, self.block_name()?));
            self.expect("]")?;
        }
        Ok(Inst::new(ty, Op::Phi(incoming.into())).with_flags(flags))
    }

    fn stated_alignment(&mut self) -> Result<Align> {
        if self.eat_option("align") { self.alignment() } else { Ok(Align::UNSTATED) }
    }

    fn alloca(&mut self) -> Result<Inst> {
        let (flags, allocated) = (self.flags(), self.ty()?);
        let (mut count, mut align, mut space) = (None, Align::UNSTATED, 0);
        while self.continues() {
            if self.eat("align") {
                align = self.alignment()?;
            } else if let Some(stated) = self.address_space()? {
                space = stated;
            } else {
                require(count.replace(self.operand()?).is_none(), "an alloca has only one count")?;
            }
        }
        let count = count.unwrap_or_else(|| self.module.int(TypeId::I32, 1));
        Ok(Inst::new(self.pointer(allocated, space)?, Op::Alloca { allocated, count, align }).with_flags(flags))
    }

    fn load_or_store(&mut self, load: bool) -> Result<Inst> {
        let (is_atomic, flags) = (self.eat("atomic"), self.flags());
        let rest = |parser: &mut Self| -> Result<_> {
            Ok((is_atomic.then(|| parser.atomic()).transpose()?, parser.stated_alignment()?))
        };
        let inst = if load {
            let ((ty, (pointer, _)), (atomic, align)) = (self.type_and_pointer()?, rest(self)?);
            Inst::new(ty, Op::Load { pointer, align, atomic })
        } else {
            let (value, pointer, (atomic, align)) = (self.operand()?, self.next_typed()?.0, rest(self)?);
            void(Op::Store { pointer, value, align, atomic })
        };
        Ok(inst.with_flags(flags))
    }

    fn atomic(&mut self) -> Result<Atomic> {
        let scope = if self.eat("syncscope") {
            self.parenthesized(Self::string)?
        } else if self.eat("singlethread") {
            self.module.names.intern("singlethread")
        } else {
            Name::EMPTY
        };
        Ok(Atomic { ordering: self.required(Ordering::from_keyword, "an atomic ordering")?, scope })
    }

    fn compare_exchange(&mut self, start: usize) -> Result<Inst> {
        let (flags, pointer, (expected, ty), new) =
            (self.flags(), self.operand()?, self.next_typed()?, self.next_typed()?.0);
        let (atomic, stated, align) = (self.atomic()?, self.keyword(Ordering::from_keyword), self.stated_alignment()?);
        let failure = stated.unwrap_or(atomic.ordering.on_failure());
        let pair = self.module.types.literal_struct(&[ty, TypeId::I1]);
        let inst =
            Inst::new(pair, Op::CompareExchange { pointer, expected, new, align, atomic, failure }).with_flags(flags);
        if stated.is_some() {
            return Ok(inst);
        }
        // Before LLVM 3.5 it had one ordering, and gave only the old value.
        Ok(Inst::new(ty, Op::ExtractValue { aggregate: Value::Inst(self.append(inst, start)), indexes: [0].into() }))
    }

    fn landing_pad(&mut self) -> Result<Inst> {
        let (ty, mut clauses) = (self.ty()?, Vec::new());
        if let Some(function) = self.eat("personality").then_some(self.scope.function).flatten() {
            self.module[function].personality = Some(self.operand()?);
        }
        let cleanup = self.eat("cleanup");
        while self.eat("catch") || self.eat("filter") {
            clauses.push(self.operand()?);
        }
        Ok(Inst::new(ty, Op::LandingPad { cleanup, clauses: clauses.into() }))
    }

    fn pad(&mut self, word: &str) -> Result<Value> {
        self.expect(word)?;
        self.value(TypeId::TOKEN)
    }

    fn unwind(&mut self) -> Result<Option<BlockId>> {
        self.expect("unwind")?;
        if self.eat("to") { self.expect("caller").map(|()| None) } else { self.label().map(Some) }
    }
}
