//! Does the work of three AMD extensions with core instructions, by the definitions in their specifications.

use kferry_spirv::Version;
use kferry_spirv::grammar::Class;
use kferry_spirv::spec::{AmdGcnShader, AmdShaderBallot, AmdTrinaryMinMax, GroupOperation, Scope};

use crate::jobs::prelude::*;

const BALLOT: &str = "SPV_AMD_shader_ballot";
const GCN: &str = "SPV_AMD_gcn_shader";
const TRINARY: &str = "SPV_AMD_shader_trinary_minmax";

/// Takes the instruction's number, its result type and its arguments.
type Expand = fn(&mut Code, u32, Id, &[Id]) -> Option<Id>;

pub fn run(module: &mut Module, warnings: &mut Warnings) {
    let mut insertions = Insertions::default();
    let code = all_code(module);
    if module.has_extension(BALLOT) {
        replace_groups(module, &code);
    }
    for (name, expand) in [(BALLOT, ballot as Expand), (GCN, gcn), (TRINARY, trinary)] {
        let is_named = |module: &Module, inst| *module.string_at(inst, 0) == *name.as_bytes();
        let mut is_still_used = false;
        for &inst in &code {
            let (Op::ExtInst, &[set, number, ref arguments @ ..]) = (module.op(inst), module.operands(inst)) else {
                continue;
            };
            if module.definition(set).is_some_and(|import| is_named(module, import)) {
                let (ty, arguments) = (module.result_type(inst), arguments.to_vec());
                let mut code = insertions.before(module, inst);
                match expand(&mut code, number, ty, &arguments) {
                    Some(value) => code.finish(inst, value),
                    None => is_still_used = true,
                }
            }
        }
        if is_still_used {
            warnings.push(Diagnostic::warning("amd-extension", format!("an instruction of {name} is left as it was")));
        } else {
            module.remove_from(Section::Imports, is_named);
            module.remove_extension(name);
        }
    }
    insertions.apply(module);
    if module.has_capability(Capability::GroupNonUniform) {
        raise_version(module, Version::new(1, 3), "subgroup operations", warnings);
    }
}

fn replace_groups(module: &mut Module, code: &[Inst]) {
    for &inst in code {
        let op = match module.op(inst) {
            Op::GroupIAdd | Op::GroupIAddNonUniformAMD => Op::GroupNonUniformIAdd,
            Op::GroupFAdd | Op::GroupFAddNonUniformAMD => Op::GroupNonUniformFAdd,
            Op::GroupFMin | Op::GroupFMinNonUniformAMD => Op::GroupNonUniformFMin,
            Op::GroupUMin | Op::GroupUMinNonUniformAMD => Op::GroupNonUniformUMin,
            Op::GroupSMin | Op::GroupSMinNonUniformAMD => Op::GroupNonUniformSMin,
            Op::GroupFMax | Op::GroupFMaxNonUniformAMD => Op::GroupNonUniformFMax,
            Op::GroupUMax | Op::GroupUMaxNonUniformAMD => Op::GroupNonUniformUMax,
            Op::GroupSMax | Op::GroupSMaxNonUniformAMD => Op::GroupNonUniformSMax,
            _ => continue,
        };
        module.set_op(inst, op);
        module.add_capability(Capability::GroupNonUniformArithmetic);
    }
    let needs_groups = |&inst: &Inst| {
        let entry = module.op(inst).entry().filter(|entry| entry.class() == Some(Class::Group));
        entry.is_some_and(|entry| entry.capabilities().contains(&Capability::Groups))
    };
    if !code.iter().any(needs_groups) {
        module.remove_from(Section::Capabilities, |module, inst| module.operands(inst) == [Capability::Groups.0]);
    }
}

fn trinary(code: &mut Code, number: u32, ty: Id, arguments: &[Id]) -> Option<Id> {
    use {AmdTrinaryMinMax as A, GlslStd450 as G};
    let &[a, b, c] = arguments else { return None };
    let [min, max, clamp] = match A(number) {
        A::FMin3AMD | A::FMax3AMD | A::FMid3AMD => [G::FMin, G::FMax, G::FClamp],
        A::UMin3AMD | A::UMax3AMD | A::UMid3AMD => [G::UMin, G::UMax, G::UClamp],
        A::SMin3AMD | A::SMax3AMD | A::SMid3AMD => [G::SMin, G::SMax, G::SClamp],
        _ => return None,
    };
    if A(number) >= A::FMid3AMD {
        let (low, high) = (code.glsl(min, ty, &[b, c]), code.glsl(max, ty, &[b, c]));
        return Some(code.glsl(clamp, ty, &[a, low, high]));
    }
    let choice = if A(number) >= A::FMax3AMD { max } else { min };
    let first = code.glsl(choice, ty, &[a, b]);
    Some(code.glsl(choice, ty, &[first, c]))
}

fn ballot(code: &mut Code, number: u32, ty: Id, arguments: &[Id]) -> Option<Id> {
    let (uint, bool) = (code.int(32, false), code.bool());
    let mask_type = code.vector(uint, 4);
    code.add_capability(Capability::GroupNonUniformBallot);
    // Counting bits needs no built-in variable, whose decorations would depend on the stage.
    let own_index = |code: &mut Code| {
        let all = code.constant(mask_type, u64::MAX);
        bits_below(code, uint, all)
    };
    match (AmdShaderBallot(number), arguments) {
        (AmdShaderBallot::SwizzleInvocationsAMD, &[data, offsets]) => {
            let (own, three) = (own_index(code), code.u32(3));
            let in_quad = code.value(Op::BitwiseAnd, uint, &[own, three]);
            let quad = code.value(Op::ISub, uint, &[own, in_quad]);
            let offset_type = code.lanes(code.type_of(offsets)).0;
            let offset = code.value(Op::VectorExtractDynamic, offset_type, &[offsets, in_quad]);
            let source = code.value(Op::IAdd, uint, &[quad, offset]);
            Some(read_or_zero(code, data, source))
        }
        (AmdShaderBallot::SwizzleInvocationsMaskedAMD, &[data, masks]) => {
            let [and, or, xor] = [0, 1, 2].map(|lane| code.extract(masks, lane));
            let (own, high_bits) = (own_index(code), code.u32(!31));
            let and = code.value(Op::BitwiseOr, uint, &[and, high_bits]);
            let steps = [(Op::BitwiseAnd, and), (Op::BitwiseOr, or), (Op::BitwiseXor, xor)];
            let source = steps.into_iter().fold(own, |index, (op, mask)| code.value(op, uint, &[index, mask]));
            Some(read_or_zero(code, data, source))
        }
        (AmdShaderBallot::WriteInvocationAMD, &[input, written, index]) => {
            let own = own_index(code);
            let is_chosen = code.value(Op::IEqual, bool, &[own, index]);
            Some(select(code, is_chosen, written, input))
        }
        (AmdShaderBallot::MbcntAMD, &[mask]) => {
            // The specification says 32 bits, and GLSL passes 64.
            let lanes = int_width(code, code.type_of(mask)).div_ceil(32).clamp(1, 2);
            let (low_type, zero) = (code.vector(uint, lanes), code.u32(0));
            let low = if code.type_of(mask) == low_type { mask } else { code.value(Op::Bitcast, low_type, &[mask]) };
            let mask = code.value(Op::CompositeConstruct, mask_type, &[low, zero, zero, zero][..5 - lanes as usize]);
            Some(bits_below(code, ty, mask))
        }
        _ => None,
    }
}

/// How many of a mask's bits stand for lower invocations.
fn bits_below(code: &mut Code, ty: Id, mask: Id) -> Id {
    let (scope, scan) = (code.u32(Scope::Subgroup.0), Operand::Literal(GroupOperation::ExclusiveScan.0));
    code.value_of(Op::GroupNonUniformBallotBitCount, ty, [Operand::Id(scope), scan, Operand::Id(mask)])
}

/// Another invocation's value, or zero if that invocation is not active.
fn read_or_zero(code: &mut Code, data: Id, source: Id) -> Id {
    code.add_capability(Capability::GroupNonUniformShuffle);
    let (ty, uint, bool) = (code.type_of(data), code.int(32, false), code.bool());
    let (mask_type, scope, yes) = (code.vector(uint, 4), code.u32(Scope::Subgroup.0), code.constant(bool, 1));
    let active = code.value(Op::GroupNonUniformBallot, mask_type, &[scope, yes]);
    let is_active = code.value(Op::GroupNonUniformBallotBitExtract, bool, &[scope, active, source]);
    let (read, zero) = (code.value(Op::GroupNonUniformShuffle, ty, &[scope, data, source]), code.null(ty));
    select(code, is_active, read, zero)
}

/// Before SPIR-V 1.4, a choice of vectors needs a vector of conditions.
fn select(code: &mut Code, mut condition: Id, chosen: Id, other: Id) -> Id {
    let (ty, bool) = (code.type_of(chosen), code.bool());
    let lanes = code.lanes(ty).1;
    if lanes > 1 {
        let conditions = code.vector(bool, lanes);
        condition = code.value(Op::CompositeConstruct, conditions, &vec![condition; lanes as usize]);
    }
    code.value(Op::Select, ty, &[condition, chosen, other])
}

fn gcn(code: &mut Code, number: u32, ty: Id, arguments: &[Id]) -> Option<Id> {
    match (AmdGcnShader(number), arguments) {
        (AmdGcnShader::TimeAMD, []) => {
            code.add_capability(Capability::ShaderClockKHR);
            code.add_extension("SPV_KHR_shader_clock");
            let scope = code.u32(Scope::Subgroup.0);
            Some(code.value(Op::ReadClockKHR, ty, &[scope]))
        }
        (AmdGcnShader::CubeFaceIndexAMD, &[direction]) => {
            let cube = Cube::new(code, direction)?;
            let faces = [0.0f32, 1.0, 2.0, 3.0, 4.0, 5.0].map(|face| code.constant(ty, face.to_bits().into()));
            Some(cube.by_face(code, faces))
        }
        (AmdGcnShader::CubeFaceCoordAMD, &[direction]) => {
            let cube = Cube::new(code, direction)?;
            let [x, _, z] = cube.axes;
            let float = code.type_of(x);
            let [minus_x, minus_y, minus_z] = cube.axes.map(|axis| code.value(Op::FNegate, float, &[axis]));
            // Vulkan's table "Cube Map Face and Coordinate Selection".
            let s = cube.by_face(code, [minus_z, z, x, x, x, minus_x]);
            let t = cube.by_face(code, [minus_y, minus_y, z, minus_z, minus_y, minus_y]);
            let on_face = code.value(Op::CompositeConstruct, ty, &[s, t]);
            let major = code.value(Op::CompositeConstruct, ty, &[cube.major; 2]);
            let half = code.constant(ty, 0.5f32.to_bits().into());
            let ratio = code.value(Op::FDiv, ty, &[on_face, major]);
            Some(code.glsl(GlslStd450::Fma, ty, &[ratio, half, half]))
        }
        _ => None,
    }
}

/// Which face of a cube a direction points to. In a tie, z wins over y, and y over x.
struct Cube {
    axes: [Id; 3],
    major: Id,
    is_negative: [Id; 3],
    is_y: Id,
    is_z: Id,
}

impl Cube {
    fn new(code: &mut Code, direction: Id) -> Option<Self> {
        let (float, 3) = code.lanes(code.type_of(direction)) else { return None };
        let (bool, zero) = (code.bool(), code.constant(float, 0));
        let axes = [0, 1, 2].map(|lane| code.extract(direction, lane));
        let [x, y, z] = axes.map(|axis| code.glsl(GlslStd450::FAbs, float, &[axis]));
        let x_or_y = code.glsl(GlslStd450::FMax, float, &[x, y]);
        Some(Self {
            axes,
            major: code.glsl(GlslStd450::FMax, float, &[x_or_y, z]),
            is_negative: axes.map(|axis| code.value(Op::FOrdLessThan, bool, &[axis, zero])),
            is_y: code.value(Op::FOrdGreaterThanEqual, bool, &[y, x]),
            is_z: code.value(Op::FOrdGreaterThanEqual, bool, &[z, x_or_y]),
        })
    }

    /// The faces are +x, -x, +y, -y, +z and -z.
    fn by_face(&self, code: &mut Code, values: [Id; 6]) -> Id {
        let [x, y, z] = [0, 1, 2].map(|axis| match (values[2 * axis], values[2 * axis + 1]) {
            (positive, negative) if positive == negative => positive,
            (positive, negative) => select(code, self.is_negative[axis], negative, positive),
        });
        let x_or_y = select(code, self.is_y, y, x);
        select(code, self.is_z, z, x_or_y)
    }
}
