//! Kernels that call overloads on awkward and random values, and what counts as the same result.

use std::fmt::Write;

use fastrand::Rng;
use kferry_builtins::{Base, Overload, Pointer, Scalar, Space, Special, Type, mangle};

use super::declarations::spelling;

pub const WORK_ITEMS: usize = 64;
pub const GROUP_SIZE: usize = 32;
/// Room for two of the largest values. A work-item has one slot for the result, and one for each parameter.
const SLOT: usize = 256;

pub const PRELUDE: &str = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#define COPY(to, from) for (int word = 0; word < 32; word++) (to)[word] = (from)[word]
";

pub struct Call {
    pub name: String,
    pub overload: Overload,
}

impl Call {
    pub fn symbol(&self) -> String {
        mangle(&self.name, &self.overload.parameters)
    }

    pub fn uses_groups(&self) -> bool {
        self.name.contains("_group")
    }

    /// The others need images, pipes or the whole group's memory, and have kernels of their own.
    pub fn is_plain(&self) -> bool {
        let is_plain =
            |ty: &Type| matches!(ty.base, Base::Number(..) | Base::Atomic(_) | Base::MemoryOrder | Base::MemoryScope);
        let has_effect = self.overload.result.base != Base::Void || self.types().any(|ty| ty.pointer.is_some());
        let has_a_scene = self.name.contains("_block_") || self.name == "prefetch";
        self.overload.special == Special::None
            && self.overload.parameters.iter().all(is_plain)
            && has_effect
            && !has_a_scene
    }

    /// A block of a kernel, which has `slots`, `fixed` (the same, in constant memory), `shared` and `own`.
    pub fn code(&self, start: usize) -> String {
        let slot = |number: usize| format!("{} + {} * get_global_id(0)", start + number * SLOT, self.stride());
        let (mut before, mut after, mut arguments) = (String::new(), String::new(), Vec::new());
        for (number, parameter) in self.types().enumerate().skip(1) {
            let (slot, ty) = (slot(number), spelling(parameter));
            let copy = match parameter.pointer.map(|pointer| pointer.space) {
                Some(Space::Local) => format!("shared[get_local_id(0)][{number} % 2]"),
                Some(Space::Private) => "own".to_owned(),
                _ => String::new(),
            };
            if !copy.is_empty() {
                write!(before, "COPY({copy}, (global ulong *)(slots + {slot})); ").expect("a string grows");
                write!(after, " COPY((global ulong *)(slots + {slot}), {copy});").expect("a string grows");
            }
            arguments.push(match (parameter.pointer, self.defined_argument(number, parameter)) {
                (Some(Pointer { space: Space::Constant, .. }), _) => format!("(constant {ty} *)(fixed + {slot})"),
                (Some(Pointer { space, .. }), _) if !copy.is_empty() => format!("({} {ty} *){copy}", space.name()),
                (Some(Pointer { space, .. }), _) => format!("({} {ty} *)(slots + {slot})", space.name()),
                (None, Some(value)) => format!("({ty})({value})"),
                (None, None) => self.within_range(format!("*(global {ty} *)(slots + {slot})"), parameter),
            });
        }
        let store = match self.overload.result.base {
            Base::Void => String::new(),
            Base::Number(Scalar::Bool, _) => format!("slots[{}] = ", slot(0)),
            // Any number but 0 stands for true.
            _ if self.name.contains("_logical_") || self.name.starts_with("work_group_a") => {
                format!("slots[{}] = !!", slot(0))
            }
            _ => format!("*(global {} *)(slots + {}) = ", spelling(self.overload.result), slot(0)),
        };
        format!("    {before}{store}{}({});{after}\n", self.name, arguments.join(", "))
    }

    /// An argument that cannot be random, because the result would be undefined.
    fn defined_argument(&self, number: usize, parameter: Type) -> Option<&'static str> {
        let name = self.name.as_str();
        let is_offset = name.starts_with("vload") || name.starts_with("vstore") && number == 2;
        Some(match parameter.base {
            Base::MemoryOrder if number == 5 => "memory_order_relaxed",
            Base::MemoryOrder => "get_global_id(0) % 2 ? memory_order_seq_cst : memory_order_relaxed",
            Base::MemoryScope => "get_global_id(0) % 3 ? memory_scope_device : memory_scope_work_group",
            _ if name.ends_with("_all") => "get_global_id(0) != 3",
            _ if name.ends_with("_any") => "get_global_id(0) == 3",
            _ if is_offset => "get_global_id(0) % 2",
            _ if name.starts_with("get_") => "get_global_id(0) % 5",
            _ if number + 1 >= self.overload.parameters.len() && name.starts_with("bitfield_") => {
                "get_global_id(0) % 4"
            }
            _ if number > 2 && name == "work_group_broadcast" => "0",
            _ if number == 1 && name.contains("_ballot") && parameter.base != Base::Number(Scalar::Int, 1) => {
                "sub_group_ballot(get_global_id(0) % 3)"
            }
            _ if number > 1 && name.contains("_broadcast") => "get_group_id(0) + 1",
            _ if number > 1 && number == self.overload.parameters.len() && name.contains("sub_group_") => "2",
            _ => return None,
        })
    }

    /// A random argument, brought into the range where the result is defined.
    fn within_range(&self, argument: String, parameter: Type) -> String {
        let (to, name) = (shape(self.overload.result).0, self.name.as_str());
        let may_overflow = name.starts_with("convert_") && !name.contains("_sat") && !to.is_float();
        if !shape(parameter).0.is_float() || !(may_overflow || matches!(name, "min" | "max")) {
            return argument;
        }
        let (ty, lowest) = (spelling(parameter), if to.is_signed() || to.is_float() { -128 } else { 0 });
        format!("fmax(fmin({argument}, ({ty})127), ({ty}){lowest})")
    }

    /// The first contents of its slots.
    pub fn inputs(&self, random: &mut Rng) -> Vec<u8> {
        let scalars = (0..WORK_ITEMS).flat_map(|_| self.types()).map(|ty| shape(ty).0);
        let lanes = scalars.flat_map(|scalar| std::iter::repeat_n(scalar, SLOT / size(scalar)));
        let mask = if self.name.starts_with("atomic_flag") || self.name.contains("_logical_") { 1 } else { u64::MAX };
        lanes.flat_map(|scalar| (value(scalar, random) & mask).to_le_bytes().into_iter().take(size(scalar))).collect()
    }

    pub fn size(&self) -> usize {
        WORK_ITEMS * self.stride()
    }

    /// Describes the first work-item whose slots differ. Any NaN is as good as another.
    pub fn difference(&self, expected: &[u8], found: &[u8]) -> Option<String> {
        let items = expected.chunks(self.stride()).zip(found.chunks(self.stride()));
        let mut items = items.map(|(expected, found)| (self.values(expected), self.values(found))).enumerate();
        let is_undefined = |item| match self.name.as_str() {
            "sub_group_shuffle_up" => item % 4 < 2,
            "sub_group_shuffle_down" => item % 4 >= 2,
            _ => false,
        };
        let (item, (expected, found)) = items.find(|(item, values)| values.0 != values.1 && !is_undefined(*item))?;
        Some(format!("work-item {item} has {found:x?}, not {expected:x?}"))
    }

    fn values(&self, slots: &[u8]) -> Vec<Vec<u64>> {
        let lanes = |(ty, slot): (Type, &[u8])| {
            let (scalar, lanes) = shape(ty);
            let count = if ty.pointer.is_some() && self.name.starts_with("vstore") { SLOT } else { lanes };
            let bits =
                slot.chunks(size(scalar)).map(|lane| lane.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte)));
            bits.take(count).map(|bits| if is_nan(scalar, bits) { u64::MAX } else { bits }).collect()
        };
        self.types().zip(slots.chunks(SLOT)).map(lanes).collect()
    }

    fn types(&self) -> impl Iterator<Item = Type> {
        [self.overload.result].into_iter().chain(self.overload.parameters.iter().copied())
    }

    fn stride(&self) -> usize {
        self.types().count() * SLOT
    }
}

fn shape(ty: Type) -> (Scalar, usize) {
    match ty.base {
        Base::Number(scalar, lanes) => (scalar, lanes.into()),
        Base::Atomic(scalar) => (scalar, 1),
        _ => (Scalar::ULong, 0),
    }
}

fn size(scalar: Scalar) -> usize {
    scalar.bits() as usize / 8
}

/// The bits of the sign, of infinity, and of the lowest place of the exponent.
fn landmarks(scalar: Scalar) -> [u64; 3] {
    let fraction = match scalar.bits() {
        16 => 10,
        32 => 23,
        _ => 52,
    };
    let sign = 1u64 << (scalar.bits() - 1);
    [sign, sign.wrapping_sub(1 << fraction), 1 << fraction]
}

fn is_nan(scalar: Scalar, bits: u64) -> bool {
    let [sign, infinity, _] = landmarks(scalar);
    scalar.is_float() && bits & !sign > infinity
}

/// Edges, small numbers and any bits, in equal parts.
fn value(scalar: Scalar, random: &mut Rng) -> u64 {
    let [sign, infinity, unit] = landmarks(scalar);
    let one = infinity >> 1 & infinity;
    let either_sign = random.u64(..) & sign;
    match (random.u8(..3), scalar.is_float()) {
        (0, false) => [0, 1, sign - 1, sign, u64::MAX][random.usize(..5)],
        (1, false) => random.i64(-40..40) as u64,
        (0, true) => either_sign | [0, 1, one, one - unit, infinity - 1, infinity, sign - 1][random.usize(..7)],
        (1, true) => {
            either_sign | (one - 3 * unit + random.u64(..12 * unit)) & !random.u64(..2).wrapping_mul(unit / 8 - 1)
        }
        _ => random.u64(..),
    }
}
