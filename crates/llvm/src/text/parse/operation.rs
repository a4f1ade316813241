//! The operations that are both instructions and constant expressions. A constant has its operands in parentheses.

use super::Parser;
use super::lexer::Kind;
use crate::fault::{OrFault, Result};
use crate::{BinaryOp, CastOp, ConstantKind, Expression, Flags, FloatPredicate, Inst, IntPredicate, Op, TypeId, Value};

#[derive(Clone, Copy)]
enum Operator {
    Negate,
    Binary(BinaryOp),
    Cast(CastOp),
    CompareInts(IntPredicate),
    CompareFloats(FloatPredicate),
    Select,
    ExtractElement,
    InsertElement,
    ShuffleVector,
    ExtractValue,
    InsertValue,
    GetElementPtr,
}

impl Parser<'_> {
    pub(super) fn flags(&mut self) -> Flags {
        let flags = std::iter::from_fn(|| self.keyword(Flags::from_keyword)).fold(Flags::NONE, Flags::union);
        flags.without(Flags::NUSW.when(flags.contains(Flags::INBOUNDS)))
    }

    /// The operation's word, flags and predicate, if one is next.
    fn operator(&mut self) -> Result<Option<(Operator, Flags)>> {
        let start = self.next;
        let word = self.word();
        self.next += 1;
        let flags = self.flags();
        let operator = match word {
            "fneg" => Operator::Negate,
            "icmp" => Operator::CompareInts(self.required(IntPredicate::from_keyword, "a predicate")?),
            "fcmp" => Operator::CompareFloats(self.required(FloatPredicate::from_keyword, "a predicate")?),
            "select" => Operator::Select,
            "extractelement" => Operator::ExtractElement,
            "insertelement" => Operator::InsertElement,
            "shufflevector" => Operator::ShuffleVector,
            "extractvalue" => Operator::ExtractValue,
            "insertvalue" => Operator::InsertValue,
            "getelementptr" => Operator::GetElementPtr,
            _ => match BinaryOp::from_keyword(word)
                .map(Operator::Binary)
                .or(CastOp::from_keyword(word).map(Operator::Cast))
            {
                Some(operator) => operator,
                None => {
                    self.next = start;
                    return Ok(None);
                }
            },
        };
        Ok(Some((operator, flags)))
    }

    pub(super) fn expression(&mut self) -> Result<(Value, TypeId)> {
        let (operator, flags) = self.operator()?.ok_or_else(|| self.expected("a value"))?;
        let in_range = self.eat("inrange").then(|| self.pair()).transpose()?;
        let (ty, op) = self.parenthesized(|parser| parser.operands(operator, true))?;
        Ok((self.module.constant(ty, ConstantKind::Expression(Box::new(Expression { op, flags, in_range }))), ty))
    }

    pub(super) fn operation(&mut self) -> Result<Inst> {
        let (operator, flags) = self.operator()?.ok_or_else(|| self.expected("an instruction"))?;
        self.operands(operator, false).map(|(ty, op)| Inst::new(ty, op).with_flags(flags))
    }

    fn operands(&mut self, operator: Operator, constant: bool) -> Result<(TypeId, Op)> {
        if let Operator::GetElementPtr = operator {
            return self.get_element_ptr();
        }
        let (first, ty) = self.typed()?;
        let second = |parser: &mut Self| {
            parser.expect(",").and_then(|()| if constant { parser.operand() } else { parser.value(ty) })
        };
        Ok(match operator {
            Operator::Binary(op) => (ty, Op::Binary { op, left: first, right: second(self)? }),
            Operator::Cast(op) => {
                self.expect("to")?;
                let to = self.ty()?;
                (to, Op::Cast { op: self.module.current_cast(op, ty, to), value: first })
            }
            Operator::CompareInts(predicate) => {
                (self.truth(ty), Op::CompareInts { predicate, left: first, right: second(self)? })
            }
            Operator::CompareFloats(predicate) => {
                (self.truth(ty), Op::CompareFloats { predicate, left: first, right: second(self)? })
            }
            Operator::Select => {
                let ((then, ty), otherwise) = (self.next_typed()?, self.next_typed()?.0);
                (ty, Op::Select { condition: first, then, otherwise })
            }
            Operator::ExtractElement => {
                (self.module.element_type(ty)?, Op::ExtractElement { vector: first, index: self.next_typed()?.0 })
            }
            Operator::InsertElement => {
                (ty, Op::InsertElement { vector: first, element: self.next_typed()?.0, index: self.next_typed()?.0 })
            }
            Operator::ShuffleVector => {
                let (right, (mask, shape)) = (self.next_typed()?.0, self.next_typed()?);
                (self.module.shuffled_type(ty, shape)?, Op::ShuffleVector { left: first, right, mask })
            }
            Operator::ExtractValue => {
                let indexes = self.member_indexes()?;
                let ty = self.module.member_type(ty, &indexes).or_fault("an index does not fit its aggregate")?;
                (ty, Op::ExtractValue { aggregate: first, indexes })
            }
            Operator::InsertValue => (
                ty,
                Op::InsertValue { aggregate: first, element: self.next_typed()?.0, indexes: self.member_indexes()? },
            ),
            Operator::Negate | Operator::GetElementPtr => (ty, Op::Negate(first)),
        })
    }

    fn truth(&mut self, compared: TypeId) -> TypeId {
        self.module.types.shaped_like(compared, TypeId::I1)
    }

    /// Takes a comma, unless it starts an attachment.
    pub(super) fn continues(&mut self) -> bool {
        self.token(self.next + 1).kind != Kind::Metadata && self.eat(",")
    }

    fn member_indexes(&mut self) -> Result<Box<[u32]>> {
        std::iter::from_fn(|| self.continues().then(|| self.number())).collect()
    }

    /// `T, ptr %p`, or `T* %p` before LLVM 3.7. Gives `T`, and the pointer with its type.
    pub(super) fn type_and_pointer(&mut self) -> Result<(TypeId, (Value, TypeId))> {
        let ty = self.ty()?;
        if self.is(",") {
            return Ok((ty, self.next_typed()?));
        }
        let pointee = self.module.types.pointee(ty).ok_or_else(|| self.expected("`,`"))?;
        Ok((pointee, (self.value(ty)?, ty)))
    }

    fn get_element_ptr(&mut self) -> Result<(TypeId, Op)> {
        let ((source, (pointer, pointer_type)), mut indexes, mut vector_index) =
            (self.type_and_pointer()?, Vec::new(), None);
        while self.continues() {
            self.eat("inrange");
            let (index, ty) = self.typed()?;
            vector_index = self.module.types.lanes(ty).map(|_| ty).or(vector_index);
            indexes.push(index);
        }
        let ty = self.module.address_type(source, pointer_type, &indexes, vector_index)?;
        Ok((ty, Op::GetElementPtr { source, pointer, indexes: indexes.into() }))
    }
}
