//! Checks for instructions whose operands have fixed types, or types that follow from the result's.

use crate::prelude::*;

/// What one operand must be.
#[derive(Clone, Copy)]
pub enum Want {
    Any,
    Is(Shape),
    Constant(Shape),
    /// Of the Result Type.
    Same,
    /// Of a type that this opcode declares.
    Declared(Op),
    /// Any other rule, under the signature's code.
    Rule(fn(Arg, &'static str) -> Check),
}

/// `wants` has the Result Type first, if there is one, and then the operands. Absent operands pass.
#[inline]
pub fn signature(i: Inst, code: &'static str, wants: &[Want]) -> Check {
    let first = if !i.has_result_type() {
        1
    } else if i.extended().is_some() {
        5
    } else {
        3
    };
    let args = i.has_result_type().then(|| i.result()).into_iter().chain(i.args_from(first));
    for (arg, want) in args.zip(wants) {
        match *want {
            Want::Any => {}
            Want::Is(shape) => _ = arg.must_be(code, shape)?,
            Want::Constant(shape) => _ = arg.must_be_constant(code, shape)?,
            Want::Same => arg.must_have_type(code, i.ty())?,
            Want::Declared(op) => _ = declared_by(arg, code, op)?,
            Want::Rule(rule) => rule(arg, code)?,
        }
    }
    Ok(())
}

/// For what the specification forbids and `spirv-val` accepts: the fault is only a warning.
#[inline]
pub fn advise<T>(i: Inst, check: Check<T>) -> Check {
    if let Err(fault) = check {
        i.cx.warn(fault);
    }
    Ok(())
}

/// As [`advise`] where `is_lax`, and else an error.
#[inline]
pub fn advise_if(is_lax: bool, i: Inst, check: Check) -> Check {
    if is_lax { advise(i, check) } else { check }
}

/// Gives its type if `op` declares that.
#[inline]
pub fn declared_by<'c>(arg: Arg<'c>, code: &'static str, op: Op) -> Check<Ty<'c>> {
    expect!(arg, arg.ty().op() == op, code, "an {}", op.name());
    Ok(arg.ty())
}

/// Gives the type pointed to, which does not exist if the pointer is untyped.
pub fn pointer_into<'c>(arg: Arg<'c>, code: &'static str, classes: &[StorageClass]) -> Check<Ty<'c>> {
    let is_allowed = arg.ty().storage_class().is_some_and(|class| classes.contains(&class));
    expect!(arg, is_allowed, code, "a pointer into {}", one_of(classes.iter().map(|class| class.name())));
    Ok(arg.ty().pointee())
}

pub fn pointer_to(arg: Arg, code: &'static str, op: Op) -> Check {
    expect!(arg, arg.ty().pointee().op() == op, code, "a pointer to an {}", op.name());
    Ok(())
}

/// Every operand from this word on has the Result Type.
#[inline]
pub fn all_of_result_type(i: Inst, code: &'static str, first: usize) -> Check {
    let ty = i.ty();
    i.args_from(first).try_for_each(|arg| arg.must_have_type(code, ty))
}

/// A count that a specialization constant gives is 0, and may turn out to be any.
#[inline]
pub fn counts_agree(a: u32, b: u32) -> bool {
    a == b || a == 0 || b == 0
}

#[inline]
pub fn same_count(arg: Arg, code: &'static str, other: Ty) -> Check {
    expect!(arg, arg.ty().count() == other.count(), code, "as many components as {other} has");
    Ok(())
}

/// Both count their components by id, and specialization may yet make the counts equal.
pub fn same_count_by_id(arg: Arg, code: &'static str, other: Ty) -> Check {
    let agree = arg.ty().op() == other.op() && counts_agree(arg.ty().count(), other.count());
    expect!(arg, agree, code, "the kind of vector that {other} is, and as many components");
    Ok(())
}

#[inline]
pub fn same_width(arg: Arg, code: &'static str, other: Ty) -> Check {
    expect!(arg, arg.ty().width() == other.width(), code, "{}-bit components, as {other} has", other.width());
    Ok(())
}

#[inline]
pub fn same_scalar(arg: Arg, code: &'static str, other: Ty) -> Check {
    expect!(arg, arg.ty().scalar() == other.scalar(), code, "components of type {}", other.scalar());
    Ok(())
}

/// Integers that differ from `ty` in signedness at most.
#[inline]
pub fn integers_like(arg: Arg, code: &'static str, ty: Ty) -> Check {
    if arg.ty() == ty {
        return Ok(());
    }
    arg.must_be(code, INT.or_vector())?;
    same_count(arg, code, ty)?;
    same_width(arg, code, ty)
}

/// OpenCL's `size_t`: an integer as wide as a pointer.
pub fn size_type(arg: Arg, code: &'static str) -> Check {
    let bits = match arg.inst.cx.addressing_model {
        AddressingModel::Physical32 => 32,
        AddressingModel::Physical64 | AddressingModel::PhysicalStorageBuffer64 => 64,
        _ => return Err(arg.fault(code, "a size has no width under logical addressing")),
    };
    arg.must_be(code, INT.bits(bits)).map(drop)
}
