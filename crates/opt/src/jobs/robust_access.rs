//! Clamps the indexes of access chains, of dynamic vector lanes and of texel pointers. An index counts as signed,
//! so a negative one becomes 0. An access that cannot be clamped is an error.

use kferry_spirv::spec::Dim;

use super::prelude::*;

pub fn run(module: &mut Module) -> Outcome {
    if !module.has_capability(Capability::Shader) {
        return Err(Diagnostic::error("robust-access", "only a shader's accesses can be clamped"));
    }
    let mut insertions = Insertions::default();
    for inst in all_code(module) {
        let clamp_operands = match module.op(inst) {
            Op::AccessChain | Op::InBoundsAccessChain => chain,
            Op::VectorExtractDynamic | Op::VectorInsertDynamic => lane,
            Op::ImageTexelPointer => texel,
            Op::PtrAccessChain
            | Op::InBoundsPtrAccessChain
            | Op::RawAccessChainNV
            | Op::UntypedAccessChainKHR
            | Op::UntypedInBoundsAccessChainKHR
            | Op::UntypedPtrAccessChainKHR
            | Op::UntypedInBoundsPtrAccessChainKHR => |_: &mut Code, _| None,
            _ => continue,
        };
        if clamp_operands(&mut insertions.before(module, inst), inst).is_none() {
            let (name, id) = (op_name(module, inst), module.result(inst));
            let message = format!("the {name} %{id} cannot be clamped: the size of what it indexes is not known");
            return Err(Diagnostic::error("robust-access", message));
        }
    }
    insertions.apply(module);
    Ok(())
}

#[derive(Clone, Copy)]
enum Count {
    Fixed(u64),
    Value(Id),
}

fn chain(code: &mut Code, inst: Inst) -> Option<()> {
    indexed_type(code, inst)?;
    for step in steps(code, inst) {
        let count = match code.made_by(step.whole).0 {
            Op::TypeStruct => continue,
            Op::TypeRuntimeArray => Count::Value(array_length(code, inst, step.operand)?),
            _ => count_of(code, step.whole)?,
        };
        clamp_operand(code, inst, step.operand, count);
    }
    Some(())
}

fn lane(code: &mut Code, inst: Inst) -> Option<()> {
    let count = count_of(code, code.type_of(code.operands(inst)[0]))?;
    clamp_operand(code, inst, code.operands(inst).len() - 1, count);
    Some(())
}

fn count_of(code: &mut Code, ty: Id) -> Option<Count> {
    let query = match code.made_by(ty) {
        (Op::TypeVector | Op::TypeMatrix, &[_, count]) => return Some(Count::Fixed(count.into())),
        (Op::TypeArray | Op::TypeVectorIdEXT, &[_, length]) => {
            return Some(code.constant_bits(length).map_or(Count::Value(length), Count::Fixed));
        }
        (Op::TypeCooperativeMatrixKHR, _) => Op::CooperativeMatrixLengthKHR,
        (Op::TypeCooperativeMatrixNV, _) => Op::CooperativeMatrixLengthNV,
        _ => return None,
    };
    let uint = code.int(32, false);
    Some(Count::Value(code.value(query, uint, &[ty])))
}

/// The length of the runtime array that a chain's operands before `end` lead to.
fn array_length(code: &mut Code, mut chain: Inst, mut end: usize) -> Option<Id> {
    // The member may have been selected by an earlier chain, whose indexes are clamped by now.
    while end == 1 {
        chain = code.definition(code.operands(chain)[0])?;
        end = code.operands(chain).len();
        if !is_chain(code.op(chain)) && code.op(chain) != Op::CopyObject {
            return None;
        }
    }
    let member = *steps(code, chain).get(end - 2).filter(|step| is_structure(code, step.whole))?;
    let prefix = code.operands(chain)[..end - 1].to_vec();
    let (class, _) = code.target(prefix[0]).filter(|target| target.0 != StorageClass::PhysicalStorageBuffer)?;
    let mut structure = prefix[0];
    if class == StorageClass::StorageBuffer && may_vary(code, structure) {
        return None;
    }
    if prefix.len() > 1 {
        let pointer = code.pointer(class, member.whole);
        structure = code.value(Op::AccessChain, pointer, &prefix);
        let result = code.result(chain);
        keep_non_uniform(code, result, structure);
    }
    let (uint, member) = (code.int(32, false), constant_index(code, member.index)?);
    Some(code.value_of(Op::ArrayLength, uint, [Operand::Id(structure), Operand::Literal(member)]))
}

/// `OpArrayLength` takes no variable pointer, and a caller may pass one.
fn may_vary(module: &Module, mut pointer: Id) -> bool {
    while let (Op::AccessChain | Op::InBoundsAccessChain | Op::CopyObject, &[base, ..]) = module.made_by(pointer) {
        pointer = base;
    }
    let capabilities = [Capability::VariablePointers, Capability::VariablePointersStorageBuffer];
    module.made_by(pointer).0 != Op::Variable && capabilities.into_iter().any(|one| module.has_capability(one))
}

fn texel(code: &mut Code, inst: Inst) -> Option<()> {
    let &[pointer, coordinate, _] = code.operands(inst) else { return None };
    let image_type = code.target(pointer)?.1;
    let &[_, dim, _, is_arrayed, is_multisampled, ..] = code.made_by(image_type).1 else { return None };
    let (component, lanes) = code.lanes(code.type_of(coordinate));
    let is_cube = Dim(dim) == Dim::Cube;
    code.add_capability(Capability::ImageQuery);
    let image = code.value(Op::Load, image_type, &[pointer]);
    keep_non_uniform(code, pointer, image);
    let uint = code.int(32, false);
    let size_type = code.vector(uint, if is_cube { 2 + is_arrayed } else { lanes });
    let size = code.value(Op::ImageQuerySize, size_type, &[image]);
    let mut clamped = Vec::new();
    for lane in 0..lanes {
        let count = match lane {
            _ if lanes == 1 => Count::Value(size),
            // A cube's third coordinate counts faces, through all its layers.
            2 if is_cube && is_arrayed == 0 => Count::Fixed(6),
            2 if is_cube => {
                let factors = [code.extract(size, 2), code.u32(6)];
                Count::Value(code.value(Op::IMul, uint, &factors))
            }
            _ => Count::Value(code.extract(size, lane)),
        };
        let index = if lanes == 1 { coordinate } else { code.extract(coordinate, lane) };
        let index = clamp(code, index, count);
        let is_same_type = code.type_of(index) == component;
        clamped.push(if is_same_type { index } else { code.value(Op::SConvert, component, &[index]) });
    }
    let ty = code.type_of(coordinate);
    let coordinate = if lanes == 1 { clamped[0] } else { code.value(Op::CompositeConstruct, ty, &clamped) };
    code.set_operand(inst, 1, coordinate);
    if is_multisampled == 1 {
        let samples = code.value(Op::ImageQuerySamples, uint, &[image]);
        clamp_operand(code, inst, 2, Count::Value(samples));
    }
    Some(())
}

fn clamp_operand(code: &mut Code, inst: Inst, operand: usize, count: Count) {
    let index = code.operands(inst)[operand];
    let clamped = clamp(code, index, count);
    if code.constant_bits(clamped).is_none() {
        keep_non_uniform(code, index, clamped);
    }
    code.set_operand(inst, operand, clamped);
}

fn clamp(code: &mut Code, index: Id, count: Count) -> Id {
    let greatest = |code: &Code, ty| (1u64 << (int_width(code, ty).clamp(1, 64) - 1)) - 1;
    let ty = code.type_of(index);
    let (index, last) = match (code.constant_bits(index), count) {
        (Some(0), _) => return index,
        (Some(bits), _) if bits > greatest(code, ty) => return code.constant(ty, 0),
        (Some(bits), Count::Fixed(count)) if bits < count => return index,
        (Some(_), Count::Fixed(count)) => return code.constant(ty, count.saturating_sub(1)),
        (None, Count::Fixed(count)) => {
            let last = count.saturating_sub(1).min(greatest(code, ty));
            (index, code.constant(ty, last))
        }
        (_, Count::Value(count)) => {
            let count_type = code.type_of(count);
            let wider = if int_width(code, count_type) > int_width(code, ty) { count_type } else { ty };
            let (index, count) = (code.resize(index, wider, true), code.resize(count, wider, false));
            let ty = code.type_of(index);
            // An empty array gives index 0, and the bound must not look negative.
            let most = greatest(code, ty) + 1;
            let (one, most) = (code.constant(ty, 1), code.constant(ty, most));
            let count = code.glsl(GlslStd450::UClamp, ty, &[count, one, most]);
            (index, code.value(Op::ISub, ty, &[count, one]))
        }
    };
    let ty = code.type_of(index);
    let zero = code.constant(ty, 0);
    code.glsl(GlslStd450::SClamp, ty, &[index, zero, last])
}
