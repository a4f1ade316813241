//! `__attribute__((...))`.

use kferry_builtins::Space;
use kferry_lex::Kind;

use crate::front::{Checked, Front};
use crate::limits;
use crate::tree::Unroll;
use crate::types::{LANE_COUNTS, Type};
use crate::words::Word;

#[derive(Clone, Copy, Default)]
pub struct Attributes {
    pub is_packed: bool,
    pub alignment: Option<u64>,
    pub is_overloadable: bool,
    /// Always, or never.
    pub inlines: Option<bool>,
    pub never_returns: bool,
    pub group_size: Option<[u32; 3]>,
    pub group_size_hint: Option<[u32; 3]>,
    pub subgroup_size: Option<u32>,
    pub vector_hint: Option<Type>,
    pub unroll: Option<Unroll>,
    pub lanes: Option<u8>,
    pub vector_bytes: Option<u64>,
    pub space: Option<Space>,
}

type Reader = fn(&mut Front, &mut Attributes) -> Checked<()>;

const READERS: &[(&str, Reader)] = &[
    ("address_space", |front, found| {
        let spaces = [Space::Private, Space::Global, Space::Constant, Space::Local, Space::Generic];
        set(&mut found.space, spaces[front.attribute_integers::<1>(0..=4)?[0] as usize])
    }),
    ("aligned", |front, found| {
        let bytes = if front.kind() == Kind::OpenParen { front.in_parentheses(Front::alignment_argument)? } else { 16 };
        set_largest(&mut found.alignment, bytes)
    }),
    ("always_inline", |_, found| set(&mut found.inlines, true)),
    ("ext_vector_type", |front, found| set(&mut found.lanes, front.attribute_integers::<1>(1..=16)?[0] as u8)),
    ("intel_reqd_sub_group_size", |front, found| {
        set(&mut found.subgroup_size, front.attribute_integers::<1>(SIZES)?[0])
    }),
    ("noinline", |_, found| set(&mut found.inlines, false)),
    ("noreturn", |_, found| raise(&mut found.never_returns)),
    ("opencl_constant", |_, found| set(&mut found.space, Space::Constant)),
    ("opencl_generic", |_, found| set(&mut found.space, Space::Generic)),
    ("opencl_global", |_, found| set(&mut found.space, Space::Global)),
    ("opencl_local", |_, found| set(&mut found.space, Space::Local)),
    ("opencl_private", |_, found| set(&mut found.space, Space::Private)),
    ("opencl_unroll_hint", |front, found| {
        let has_count = front.kind() == Kind::OpenParen;
        set(&mut found.unroll, if has_count { front.in_parentheses(Front::unroll_count)? } else { Unroll::Fully })
    }),
    ("overloadable", |_, found| raise(&mut found.is_overloadable)),
    ("packed", |_, found| raise(&mut found.is_packed)),
    ("reqd_work_group_size", |front, found| set(&mut found.group_size, front.attribute_integers(SIZES)?)),
    ("vec_type_hint", |front, found| {
        let place = front.place();
        match front.in_parentheses(Front::type_name)? {
            ty if ty.as_number().is_some() && !ty.is(Type::BOOL) => set(&mut found.vector_hint, ty),
            _ => front.fail(place, "attribute", "`vec_type_hint` takes a scalar or vector type"),
        }
    }),
    ("vector_size", |front, found| set(&mut found.vector_bytes, front.attribute_integers::<1>(SIZES)?[0].into())),
    ("work_group_size_hint", |front, found| set(&mut found.group_size_hint, front.attribute_integers(SIZES)?)),
];

const SIZES: std::ops::RangeInclusive<u64> = 1..=u32::MAX as u64;

/// A program means the same without these.
const HINTS: &str = "align_value annotate artificial cold const convergent deprecated fallthrough flatten format hot leaf \
    may_alias minsize nodebug noduplicate noescape nonnull nosvm nothrow optnone pure unused used visibility warn_unused_result";

/// A program would mean something else without these.
const UNIMPLEMENTED: &str = "alias cleanup constructor destructor enable_if mode transparent_union weak weakref";

pub fn is_known(name: &[u8]) -> bool {
    READERS.iter().map(|row| row.0).chain(HINTS.split(' ')).any(|known| known.as_bytes() == name)
}

fn set<T>(slot: &mut Option<T>, value: T) -> Checked<()> {
    *slot = Some(value);
    Ok(())
}

pub fn set_largest(slot: &mut Option<u64>, value: u64) -> Checked<()> {
    set(slot, slot.unwrap_or(0).max(value))
}

fn raise(flag: &mut bool) -> Checked<()> {
    *flag = true;
    Ok(())
}

impl Attributes {
    /// Adds what an earlier declaration of the function said.
    pub fn inherit(&mut self, earlier: &Self) {
        self.is_overloadable |= earlier.is_overloadable;
        self.never_returns |= earlier.never_returns;
        self.inlines = self.inlines.or(earlier.inlines);
        self.group_size = self.group_size.or(earlier.group_size);
        self.group_size_hint = self.group_size_hint.or(earlier.group_size_hint);
        self.subgroup_size = self.subgroup_size.or(earlier.subgroup_size);
        self.vector_hint = self.vector_hint.or(earlier.vector_hint);
    }

    pub fn are_for_a_kernel(&self) -> bool {
        self.group_size.or(self.group_size_hint).is_some() || self.subgroup_size.is_some() || self.vector_hint.is_some()
    }
}

impl Front<'_> {
    pub(super) fn attributes(&mut self, found: &mut Attributes) -> Checked<()> {
        while self.eat_word(Word::Attribute) {
            self.in_parentheses(|front| {
                front.in_parentheses(|front| {
                    while front.kind() != Kind::CloseParen {
                        if !front.eat(Kind::Comma) {
                            front.attribute(found)?;
                        }
                    }
                    Ok(())
                })
            })?;
        }
        Ok(())
    }

    fn attribute(&mut self, found: &mut Attributes) -> Checked<()> {
        if self.kind() != Kind::Identifier {
            return self.unexpected("an attribute");
        }
        let token = self.next();
        let written = self.unit.text(token.symbol).into_owned();
        let name = written.strip_prefix("__").and_then(|name| name.strip_suffix("__")).unwrap_or(&written);
        if let Some((_, read)) = READERS.iter().find(|row| row.0 == name) {
            return read(self, found);
        }
        if UNIMPLEMENTED.split(' ').any(|known| known == name) {
            return self.fail(token.place, "not-implemented", format!("the attribute `{name}` is not implemented"));
        }
        if !is_known(name.as_bytes()) {
            self.warn(token.place, "unknown-attribute", format!("the unknown attribute `{name}` does nothing"));
        }
        if self.kind() == Kind::OpenParen {
            self.skip_group();
        }
        Ok(())
    }

    pub(super) fn in_parentheses<T>(&mut self, work: impl FnOnce(&mut Self) -> Checked<T>) -> Checked<T> {
        self.expect(Kind::OpenParen)?;
        let value = self.nested(work)?;
        self.expect(Kind::CloseParen).map(|()| value)
    }

    fn attribute_integers<const N: usize>(&mut self, range: std::ops::RangeInclusive<u64>) -> Checked<[u32; N]> {
        self.in_parentheses(|front| {
            let mut values = [0; N];
            for (index, value) in values.iter_mut().enumerate() {
                if index > 0 {
                    front.expect(Kind::Comma)?;
                }
                *value = front.integer_within(range.clone(), "this argument")? as u32;
            }
            Ok(values)
        })
    }

    pub(super) fn alignment_argument(&mut self) -> Checked<u64> {
        let place = self.place();
        match self.integer_within(1..=limits::ALIGNMENT, "an alignment")? {
            bytes if bytes.is_power_of_two() => Ok(bytes),
            bytes => self.fail(place, "attribute", format!("the alignment {bytes} is not a power of two")),
        }
    }

    /// Takes from the attributes those that change the type that a declaration starts with.
    pub(super) fn with_type_attributes(&mut self, mut ty: Type, attributes: &mut Attributes) -> Checked<Type> {
        let of_bytes = attributes.vector_bytes.take().map(|bytes| bytes / self.unit.types.size(ty).unwrap_or(1).max(1));
        if let Some(lanes) = attributes.lanes.take().map(u64::from).or(of_bytes) {
            let lanes = LANE_COUNTS[1..].iter().find(|&&count| u64::from(count) == lanes);
            let Some((scalar, &lanes)) = ty.as_scalar().filter(|_| !ty.is(Type::BOOL)).zip(lanes) else {
                return self.fail(self.tokens[self.at - 1].place, "attribute", "a vector is 2, 3, 4, 8 or 16 numbers");
            };
            ty = ty.carried_to(Type::number(scalar, lanes));
        }
        Ok(attributes.space.take().map_or(ty, |space| ty.in_space(space)))
    }
}
