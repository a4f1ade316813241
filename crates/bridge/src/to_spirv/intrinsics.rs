//! LLVM's intrinsic functions.

use kferry_ir::{Id, Operand};
use kferry_llvm::BinaryOp::{self, Add, And, FAdd, FMul, Mul, Or, Shl, Sub, Xor};
use kferry_llvm::IntPredicate::{Sgt, Slt, Ugt, Ult};
use kferry_llvm::{Call, InstId, TypeId, Value};
use kferry_spirv::spec::{Op, OpenClStd};

use super::legal::{Code, Number, Shape};
use super::{Result, Translator, refuse};

/// The name without `llvm.`, and without the types that follow it.
pub fn stem(name: &str) -> &str {
    let name = name.strip_prefix("llvm.experimental.").or(name.strip_prefix("llvm.")).unwrap_or(name);
    let is_type = |rest: &str| {
        matches!(
            rest.as_bytes(),
            [b'i' | b'f' | b'p' | b'v' | b'a', b'0'..=b'9', ..]
                | [b's', b'_', ..]
                | [b's', b'l', b'_', ..]
                | [b'b', b'f', b'1', b'6', ..]
        )
    };
    name.match_indices('.')
        .find(|&(dot, _)| is_type(&name[dot + 1..]) && !name[dot..].starts_with(".v2."))
        .map_or(name, |(dot, _)| &name[..dot])
}

/// Those that `OpenCL.std` has, with every argument of the result's type.
fn math(stem: &str) -> Option<(OpenClStd, usize)> {
    use OpenClStd as Std;
    let unary = |instruction| Some((instruction, 1));
    match stem {
        "sqrt" => unary(Std::sqrt),
        "sin" => unary(Std::sin),
        "cos" => unary(Std::cos),
        "tan" => unary(Std::tan),
        "asin" => unary(Std::asin),
        "acos" => unary(Std::acos),
        "atan" => unary(Std::atan),
        "sinh" => unary(Std::sinh),
        "cosh" => unary(Std::cosh),
        "tanh" => unary(Std::tanh),
        "exp" => unary(Std::exp),
        "exp2" => unary(Std::exp2),
        "exp10" => unary(Std::exp10),
        "log" => unary(Std::log),
        "log2" => unary(Std::log2),
        "log10" => unary(Std::log10),
        "fabs" => unary(Std::fabs),
        "floor" => unary(Std::floor),
        "ceil" => unary(Std::ceil),
        "trunc" => unary(Std::trunc),
        "round" => unary(Std::round),
        "rint" | "nearbyint" | "roundeven" => unary(Std::rint),
        "atan2" => Some((Std::atan2, 2)),
        "pow" => Some((Std::pow, 2)),
        "copysign" => Some((Std::copysign, 2)),
        "fma" => Some((Std::fma, 3)),
        "fmuladd" => Some((Std::mad, 3)),
        _ => None,
    }
}

/// Those on two numbers of the result's type. A reduction takes its step from here too.
fn pairwise(stem: &str) -> Option<fn(&mut Code, [Number; 2]) -> Number> {
    Some(match stem {
        "smax" => |code, [a, b]| code.extreme(Sgt, a, b),
        "smin" => |code, [a, b]| code.extreme(Slt, a, b),
        "umax" => |code, [a, b]| code.extreme(Ugt, a, b),
        "umin" => |code, [a, b]| code.extreme(Ult, a, b),
        "sadd.sat" => |code, pair| code.saturating(Add, true, pair),
        "uadd.sat" => |code, pair| code.saturating(Add, false, pair),
        "ssub.sat" => |code, pair| code.saturating(Sub, true, pair),
        "usub.sat" => |code, pair| code.saturating(Sub, false, pair),
        "sshl.sat" => |code, pair| code.saturating(Shl, true, pair),
        "ushl.sat" => |code, pair| code.saturating(Shl, false, pair),
        "add" => |code, [a, b]| code.binary(Add, a, b),
        "mul" => |code, [a, b]| code.binary(Mul, a, b),
        "and" => |code, [a, b]| code.binary(And, a, b),
        "or" => |code, [a, b]| code.binary(Or, a, b),
        "xor" => |code, [a, b]| code.binary(Xor, a, b),
        "fadd" => |code, [a, b]| code.binary(FAdd, a, b),
        "fmul" => |code, [a, b]| code.binary(FMul, a, b),
        "maxnum" | "fmax" => |code, pair| code.extended(OpenClStd::fmax, pair),
        "minnum" | "fmin" => |code, pair| code.extended(OpenClStd::fmin, pair),
        "maximum" | "fmaximum" => |code, pair| code.float_extreme(true, true, pair),
        "minimum" | "fminimum" => |code, pair| code.float_extreme(false, true, pair),
        "maximumnum" => |code, pair| code.float_extreme(true, false, pair),
        "minimumnum" => |code, pair| code.float_extreme(false, false, pair),
        _ => return None,
    })
}

fn is_on_floats(pairwise: &str) -> bool {
    pairwise.starts_with('f') || pairwise.ends_with("num") || pairwise.ends_with("mum")
}

/// Those that tell an optimizer or a debugger something, and do nothing.
fn is_remark(stem: &str) -> bool {
    ["dbg.", "lifetime.", "instrprof."].iter().any(|family| stem.starts_with(family))
        || matches!(
            stem,
            "assume"
                | "invariant.end"
                | "noalias.scope.decl"
                | "sideeffect"
                | "donothing"
                | "prefetch"
                | "var.annotation"
                | "fake.use"
                | "pseudoprobe"
                | "stackrestore"
                | "codeview.annotation"
        )
}

impl Translator<'_> {
    pub(super) fn intrinsic(&mut self, stem: &str, call: &Call, inst: InstId) -> Result<Id> {
        let (ty, arguments) = (self.module[self.body.function][inst].ty, &*call.arguments);
        match (stem, arguments) {
            _ if is_remark(stem) => Ok(0),
            _ if stem.starts_with("constrained.") => self.constrained(&stem["constrained.".len()..], call, inst),
            _ if stem.starts_with("masked.") => self.masked(&stem["masked.".len()..], call, ty),
            ("memcpy" | "memcpy.inline" | "memmove" | "memset" | "memset.inline", _) => {
                self.memory_intrinsic(stem, call).map(|()| 0)
            }
            ("trap" | "debugtrap" | "ubsantrap", _) => {
                self.warn(format!("SPIR-V cannot stop a kernel, so `llvm.{stem}` is left out"));
                Ok(0)
            }
            // Only the partners of these use their results.
            ("stacksave" | "invariant.start", _) => self.value_type(ty).map(|ty| self.code.null(ty)),
            (
                "expect"
                | "expect.with.probability"
                | "ssa.copy"
                | "annotation"
                | "ptr.annotation"
                | "arithmetic.fence"
                | "launder.invariant.group"
                | "strip.invariant.group"
                | "invariant.group.barrier",
                &[value, ..],
            ) if self.type_of(value) == ty => self.value(value),
            ("ptrmask", &[pointer, mask]) if self.module.types.lanes(ty).is_none() => {
                let (address, mask) = (self.number_or_address(pointer)?, self.like(mask, self.code.address_shape())?);
                let masked = self.code.binary(And, address, mask);
                self.pointer_from(masked, ty, Some(inst))
            }
            _ if self.module.types.member_count(ty) == Some(2) && self.module.types.lanes(ty).is_none() => {
                let (whole, parts) = (self.value_type(ty)?, self.pair_intrinsic(stem, arguments, ty)?);
                let is_as_declared = (0..2).all(|index| {
                    self.code.part_type(whole, index) == Some(self.code.type_of(parts[index as usize].id))
                });
                if is_as_declared { Ok(self.code.assemble(whole, &parts.map(|part| part.id))) } else { wrong_types() }
            }
            _ => self.number_intrinsic(stem, arguments, ty),
        }
    }

    /// Those that give one number.
    pub(super) fn number_intrinsic(&mut self, stem: &str, arguments: &[Value], ty: TypeId) -> Result<Id> {
        let is_bfloat = self.is_bfloat(ty);
        if self.module.types.int_bits(ty).is_none() && self.module.types.float_kind(ty).is_none() {
            return unknown();
        } else if is_bfloat && stem == "fma" {
            return refuse("a `bfloat` that is rounded only once");
        }
        let shape = self.shape(ty)?;
        let computed = if is_bfloat { shape.floats() } else { shape };
        match self.compute(stem, arguments, computed)? {
            result if result.shape != computed => wrong_types(),
            result if is_bfloat => Ok(self.code.float_as(result, shape).id),
            result => Ok(result.id),
        }
    }

    /// A number that must have this shape. The verifier does not know the intrinsics' signatures.
    pub(super) fn like(&mut self, value: Value, shape: Shape) -> Result<Number> {
        self.number(value).and_then(|number| if number.shape == shape { Ok(number) } else { wrong_types() })
    }

    /// The first arguments, which must all have one shape.
    pub(super) fn alike<const N: usize>(&mut self, arguments: &[Value], is_float: bool) -> Result<[Number; N]> {
        let mut numbers = self.numbers::<N>(arguments)?;
        for (number, &argument) in numbers.iter_mut().zip(arguments).filter(|_| is_float) {
            if !number.shape.is_float && self.is_bfloat(self.type_of(argument)) {
                *number = self.code.as_float(*number);
            }
        }
        if numbers.iter().all(|number| number.shape == Shape { is_float, ..numbers[0].shape }) {
            Ok(numbers)
        } else {
            wrong_types()
        }
    }

    fn compute(&mut self, stem: &str, arguments: &[Value], shape: Shape) -> Result<Number> {
        if let Some((instruction, count)) = math(stem) {
            return match count {
                1 => self.alike::<1>(arguments, true).map(|operands| self.code.extended(instruction, operands)),
                2 => self.alike::<2>(arguments, true).map(|operands| self.code.extended(instruction, operands)),
                _ => self.alike::<3>(arguments, true).map(|operands| self.code.extended(instruction, operands)),
            };
        } else if let Some(step) = pairwise(stem) {
            return self.alike(arguments, is_on_floats(stem)).map(|operands| step(&mut self.code, operands));
        } else if let Some(step) = stem.strip_prefix("vector.reduce.") {
            return self.reduce(step.trim_start_matches("v2."), arguments);
        }
        let flag =
            |place: usize| arguments.get(place).and_then(|&flag| self.module.as_unsigned(flag)).unwrap_or_default();
        Ok(match stem {
            "is.constant" | "allow.runtime.check" | "allow.ubsan.check" => {
                self.code.number(shape, (stem != "is.constant").into())
            }
            "objectsize" => self.code.number(shape, if flag(1) == 0 { u64::MAX } else { 0 }),
            "fshl" | "fshr" => {
                self.alike(arguments, false).map(|operands| self.code.funnel_shift(stem == "fshl", operands))?
            }
            "scmp" | "ucmp" => {
                self.alike(arguments, false).map(|pair| self.code.three_way(stem == "scmp", pair, shape.bits))?
            }
            "ctpop" | "ctlz" | "cttz" | "bswap" | "bitreverse" | "abs" => {
                let [number] = self.alike(arguments, false)?;
                match stem {
                    "ctpop" => self.code.count_ones(number),
                    "ctlz" => self.code.leading_zeros(number),
                    "cttz" => self.code.trailing_zeros(number),
                    "abs" => self.code.magnitude(number),
                    _ => self.code.reverse(number, if stem == "bswap" { 8 } else { 1 }),
                }
            }
            "convert.from.fp16" if shape.is_float && shape.bits > 16 => {
                let [bits] = self.alike(arguments, false)?;
                let half = Shape { bits: 16, ..shape };
                let half = if bits.shape == half.ints(16) { self.code.reinterpret(bits, half) } else { wrong_types()? };
                self.code.apply(Op::FConvert, shape, [half])
            }
            "is.fpclass" => {
                let (classes, [number]) = (flag(1), self.alike(arguments, true)?);
                self.code.is_in_classes(number, classes)
            }
            _ => self.float_intrinsic(stem, arguments, shape)?,
        })
    }

    fn float_intrinsic(&mut self, stem: &str, arguments: &[Value], shape: Shape) -> Result<Number> {
        let known = [
            "powi",
            "ldexp",
            "canonicalize",
            "fptosi.sat",
            "fptoui.sat",
            "lround",
            "llround",
            "lrint",
            "llrint",
            "convert.to.fp16",
        ];
        if !known.contains(&stem) {
            return unknown();
        }
        let ([number], integers) = (self.alike(arguments, true)?, shape.ints(shape.bits));
        if number.shape.lanes != shape.lanes {
            return wrong_types();
        }
        Ok(match stem {
            "powi" | "ldexp" => {
                let [exponent] = self.alike(&arguments[1..], false)?;
                let exponent = self.exponent(exponent, shape.lanes)?;
                self.code.extended(if stem == "powi" { OpenClStd::pown } else { OpenClStd::ldexp }, [number, exponent])
            }
            "canonicalize" => {
                let one = self.code.power_of_two(number.shape, 0);
                self.code.binary(FMul, number, one)
            }
            "fptosi.sat" | "fptoui.sat" => self.code.float_to_int_saturating(number, integers, stem == "fptosi.sat"),
            "convert.to.fp16" => {
                let half = self.code.apply(Op::FConvert, Shape { bits: 16, ..number.shape }, [number]);
                self.code.bits_of(half)
            }
            _ => {
                let whole = self
                    .code
                    .extended(if stem.ends_with("round") { OpenClStd::round } else { OpenClStd::rint }, [number]);
                self.code.float_to_int(whole, integers, true)
            }
        })
    }

    /// OpenCL's exponents have 32 bits, and one lane for each of the base's.
    fn exponent(&mut self, mut exponent: Number, lanes: u32) -> Result<Number> {
        if exponent.shape.lanes != 1 && exponent.shape.lanes != lanes {
            return wrong_types();
        } else if exponent.shape.bits > 32 {
            let bounds = self.code.bounds(exponent.shape.ints(32), true);
            for (predicate, bound) in [Sgt, Slt].into_iter().zip(bounds) {
                let bound = self.code.resize(bound, exponent.shape.bits, true);
                exponent = self.code.extreme(predicate, exponent, bound);
            }
        }
        let exponent = self.code.resize(exponent, 32, true);
        Ok(self.code.spread(exponent, lanes))
    }

    /// Lane by lane in order, after the starting value if there is one.
    fn reduce(&mut self, name: &str, arguments: &[Value]) -> Result<Number> {
        let (Some(step), Some((&vector, start))) = (pairwise(name), arguments.split_last()) else { return unknown() };
        let [vector] = self.alike(&[vector], is_on_floats(name))?;
        let start = start.first().map(|&start| self.like(start, vector.shape.scalar())).transpose()?;
        let lanes = start.into_iter().chain(self.code.each_lane(vector));
        Ok(lanes.reduce(|earlier, lane| step(&mut self.code, [earlier, lane])).unwrap_or(vector))
    }

    /// Those that give a structure of two numbers.
    fn pair_intrinsic(&mut self, stem: &str, arguments: &[Value], ty: TypeId) -> Result<[Number; 2]> {
        let op: BinaryOp = match stem {
            "sadd.with.overflow" | "uadd.with.overflow" => Add,
            "ssub.with.overflow" | "usub.with.overflow" => Sub,
            "smul.with.overflow" | "umul.with.overflow" => Mul,
            "sincos" | "sincospi" | "modf" | "frexp" => {
                let [number] = self.alike(arguments, true)?;
                let second = self.shape(self.module.types.member(ty, 1).unwrap_or(ty))?;
                let [first, other] = split_float(&mut self.code, stem, number);
                return Ok([
                    first,
                    if other.shape.is_float { other } else { self.code.resize(other, second.bits, true) },
                ]);
            }
            _ => return unknown(),
        };
        self.alike(arguments, false).map(|operands| self.code.overflowing(op, stem.starts_with('s'), operands))
    }
}

/// Both results of `sincos`, `sincospi`, `modf` or `frexp`.
fn split_float(code: &mut Code, stem: &str, number: Number) -> [Number; 2] {
    let second = if stem == "frexp" { number.shape.ints(32) } else { number.shape };
    let instruction = match stem {
        "sincos" => return [OpenClStd::sin, OpenClStd::cos].map(|instruction| code.extended(instruction, [number])),
        "sincospi" => {
            return [OpenClStd::sinpi, OpenClStd::cospi].map(|instruction| code.extended(instruction, [number]));
        }
        _ if number.shape.is_spread() => {
            let pairs: Vec<_> = code.each_lane(number).into_iter().map(|lane| split_float(code, stem, lane)).collect();
            return [(0, number.shape), (1, second)]
                .map(|(half, shape)| code.make_lanes(shape, |_, lane| pairs[lane as usize][half]));
        }
        "modf" => OpenClStd::modf,
        _ => OpenClStd::frexp,
    };
    let (first_type, second_type) = (code.type_for(number.shape), code.type_for(second));
    let slot = code.variable(second_type);
    let first = code.opencl(instruction, first_type, Operand::ids(&[number.id, slot]));
    [number.shape.of(first), second.of(code.value(Op::Load, second_type, &[slot]))]
}

pub fn unknown<T>() -> Result<T> {
    refuse("an intrinsic that has no counterpart")
}

pub fn wrong_types<T>() -> Result<T> {
    refuse("other types than the intrinsic has")
}
