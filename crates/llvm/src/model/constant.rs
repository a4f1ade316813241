//! Values and constants.

use super::{AliasId, BlockId, Flags, FunctionId, InstId, MetadataId, Module, Name, Op, Type, TypeId, VariableId};

ids! {
    /// Constants are interned, and a constant's operands have lower ids than it has.
    ConstantId
}

/// An operand. Arguments and instructions are those of the function that holds the operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Value {
    Constant(ConstantId),
    Variable(VariableId),
    Function(FunctionId),
    Alias(AliasId),
    Argument(u32),
    Inst(InstId),
    /// Only as the argument of a call.
    Metadata(MetadataId),
}

impl Value {
    /// Whether this is a constant or the address of a global: what constants are made of.
    pub fn is_constant(self) -> bool {
        matches!(self, Self::Constant(_) | Self::Variable(_) | Self::Function(_) | Self::Alias(_))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Constant {
    pub ty: TypeId,
    pub kind: ConstantKind,
}

/// [`Module::constant`] gives each value one form, as the variants describe.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ConstantKind {
    Undef,
    Poison,
    /// `null`, `zeroinitializer` or `none`. Never of a scalar integer or float type.
    Null,
    /// An integer of at most 64 bits, zero-extended.
    Int(u64),
    /// The bits of a float of at most 64 bits, in its own format.
    Float(u64),
    /// The bits of a wider integer or float, low word first and without high words of zero.
    Wide(Box<[u64]>),
    /// An array of `i8` whose members are all numbers, and not all zero.
    Bytes(Box<[u8]>),
    /// A struct, an array or a vector, with every member. They are not all zero, all undef or all poison.
    Aggregate(Box<[Value]>),
    /// A scalable vector with this value in each lane. A splat of fixed length is an aggregate.
    Splat(Value),
    Expression(Box<Expression>),
    BlockAddress {
        function: FunctionId,
        block: BlockId,
    },
    DsoLocalEquivalent(Value),
    NoCfi(Value),
    InlineAsm(Box<InlineAsm>),
}

/// An instruction over constants.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Expression {
    pub op: Op,
    pub flags: Flags,
    /// A `getelementptr`'s `inrange(start, end)`.
    pub in_range: Option<(i64, i64)>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct InlineAsm {
    pub text: Name,
    pub constraints: Name,
    pub side_effects: bool,
    pub align_stack: bool,
    pub intel_dialect: bool,
    pub unwinds: bool,
}

impl ConstantKind {
    pub fn for_each_operand(&self, mut visit: impl FnMut(Value)) {
        match self {
            Self::Aggregate(members) => members.iter().copied().for_each(visit),
            Self::Splat(value) | Self::DsoLocalEquivalent(value) | Self::NoCfi(value) => visit(*value),
            Self::Expression(expression) => expression.op.for_each_operand(visit),
            Self::BlockAddress { function, .. } => visit(Value::Function(*function)),
            _ => {}
        }
    }

    pub fn is_zero(&self) -> bool {
        match self {
            Self::Null | Self::Int(0) | Self::Float(0) => true,
            Self::Wide(words) => words.is_empty(),
            _ => false,
        }
    }
}

#[doc(hidden)]
impl Module {
    /// Interns a constant in its one form. A number of any kind is cut or zero-extended to its type.
    pub fn constant(&mut self, ty: TypeId, kind: ConstantKind) -> Value {
        let kind = match kind {
            ConstantKind::Null => self.number(ty, &[]).unwrap_or(kind),
            ConstantKind::Int(bits) | ConstantKind::Float(bits) => self.number(ty, &[bits]).unwrap_or(kind),
            ConstantKind::Wide(ref words) => self.number(ty, words).unwrap_or(kind),
            ConstantKind::Bytes(ref bytes) if self.fills(ty, bytes.len()) && bytes.iter().all(|&byte| byte == 0) => {
                ConstantKind::Null
            }
            ConstantKind::Aggregate(ref members) => self.shorter_form(ty, members).unwrap_or(kind),
            _ => kind,
        };
        Value::Constant(ConstantId(self.constants.intern(Constant { ty, kind })))
    }

    fn number(&self, ty: TypeId, words: &[u64]) -> Option<ConstantKind> {
        let (bits, narrow): (u32, fn(u64) -> ConstantKind) = match self[ty] {
            Type::Int(bits) => (bits, ConstantKind::Int),
            Type::Float(kind) => (kind.bits(), ConstantKind::Float),
            _ => return None,
        };
        let top_mask = u64::MAX >> (bits.wrapping_neg() % 64);
        if bits <= 64 {
            return Some(narrow(words.first().map_or(0, |word| word & top_mask)));
        }
        let count = bits.div_ceil(64) as usize;
        let mut words = words[..words.len().min(count)].to_vec();
        if let Some(top) = words.get_mut(count - 1) {
            *top &= top_mask;
        }
        words.truncate(words.iter().rposition(|&word| word != 0).map_or(0, |last| last + 1));
        Some(ConstantKind::Wide(words.into()))
    }

    fn fills(&self, ty: TypeId, count: usize) -> bool {
        self.types.member_count(ty) == Some(count as u64)
    }

    /// Leaves members that do not fit the type alone, for the verifier to find.
    fn shorter_form(&self, ty: TypeId, members: &[Value]) -> Option<ConstantKind> {
        let kind = |(index, member): (usize, &Value)| match *member {
            Value::Constant(id) if self.types.member(ty, index as u64) == Some(self[id].ty) => Some(&self[id].kind),
            _ => None,
        };
        let kinds = || members.iter().enumerate().map(kind);
        if !self.fills(ty, members.len()) {
            return None;
        }
        if kinds().all(|kind| kind.is_some_and(ConstantKind::is_zero)) {
            return Some(ConstantKind::Null);
        }
        if let Some(first @ (ConstantKind::Undef | ConstantKind::Poison)) = kinds().next()? {
            return kinds().all(|kind| kind == Some(first)).then(|| first.clone());
        }
        let Type::Array { element: TypeId::I8, .. } = self[ty] else { return None };
        let byte = |kind: Option<&ConstantKind>| if let ConstantKind::Int(n) = kind? { Some(*n as u8) } else { None };
        kinds().map(byte).collect::<Option<_>>().map(ConstantKind::Bytes)
    }

    pub fn int(&mut self, ty: TypeId, value: u64) -> Value {
        self.constant(ty, ConstantKind::Int(value))
    }

    pub fn null(&mut self, ty: TypeId) -> Value {
        self.constant(ty, ConstantKind::Null)
    }

    pub fn undef(&mut self, ty: TypeId) -> Value {
        self.constant(ty, ConstantKind::Undef)
    }

    pub fn aggregate(&mut self, ty: TypeId, members: impl Into<Box<[Value]>>) -> Value {
        self.constant(ty, ConstantKind::Aggregate(members.into()))
    }

    /// `scalar` in each lane if `ty` is a vector, or else `scalar`.
    pub fn splat(&mut self, ty: TypeId, scalar: Value) -> Value {
        match self[ty] {
            Type::Vector { count, .. } => self.aggregate(ty, vec![scalar; count as usize]),
            Type::ScalableVector { .. } => self.constant(ty, ConstantKind::Splat(scalar)),
            _ => scalar,
        }
    }

    pub fn expression(&mut self, ty: TypeId, op: Op, flags: Flags) -> Value {
        self.constant(ty, ConstantKind::Expression(Box::new(Expression { op, flags, in_range: None })))
    }

    /// Text may name a block long before its function's blocks are numbered.
    pub(crate) fn set_addressed_block(&mut self, address: ConstantId, id: BlockId) {
        if let ConstantKind::BlockAddress { block, .. } = &mut self.constants.items[address.index()].kind {
            *block = id;
        }
    }

    pub fn constants(&self) -> &[Constant] {
        &self.constants.items
    }

    pub fn constant_kind(&self, value: Value) -> Option<&ConstantKind> {
        if let Value::Constant(id) = value { Some(&self[id].kind) } else { None }
    }

    /// A constant integer of at most 64 bits, zero-extended.
    pub fn as_unsigned(&self, value: Value) -> Option<u64> {
        if let ConstantKind::Int(number) = self.constant_kind(value)? { Some(*number) } else { None }
    }

    /// A constant integer of at most 64 bits, sign-extended.
    pub fn as_signed(&self, value: Value) -> Option<i64> {
        let unused = 64u32.checked_sub(self.types.int_bits(self.constant_type(value)?)?)?;
        Some((self.as_unsigned(value)? as i64) << unused >> unused)
    }

    /// The lanes that a `shufflevector`'s mask picks; `None` for one that is undefined.
    pub fn shuffle_lanes(&self, mask: Value) -> impl Iterator<Item = Option<u32>> {
        let count = self.constant_type(mask).and_then(|ty| self.types.lanes(ty)).unwrap_or(0);
        (0..count as usize).map(move |lane| match self.constant_kind(mask)? {
            ConstantKind::Null => Some(0),
            ConstantKind::Aggregate(members) => self.as_unsigned(*members.get(lane)?).map(|index| index as u32),
            _ => None,
        })
    }
}
