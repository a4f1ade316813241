//! Execution modes: their operands, the models that have them, and which may stand together.

use kferry_spirv::grammar::Category;
use rustc_hash::{FxHashMap, FxHashSet};

use super::annotations::fast_math_mode;
use super::static_use::entry_points_using;
use crate::prelude::{ExecutionMode as Mode, ExecutionModel as Model, *};
use crate::rules::models::{FRAGMENT, GEOMETRY, MESH, Models, TESSELLATION};

pub const RULES: Rules = &[(&[Op::ExecutionMode, Op::ExecutionModeId], execution_mode)];

/// `None` if any model may have the mode.
#[rustfmt::skip]
fn models_with(mode: Mode) -> Option<Models> {
    Some(match mode {
        Mode::Invocations | Mode::InputPoints | Mode::InputLines | Mode::InputLinesAdjacency
        | Mode::InputTrianglesAdjacency | Mode::OutputLineStrip | Mode::OutputTriangleStrip => GEOMETRY,
        Mode::SpacingEqual | Mode::SpacingFractionalEven | Mode::SpacingFractionalOdd | Mode::VertexOrderCw
        | Mode::VertexOrderCcw | Mode::PointMode | Mode::Quads | Mode::Isolines => TESSELLATION,
        Mode::Triangles => &[Model::Geometry, Model::TessellationControl, Model::TessellationEvaluation],
        Mode::OutputVertices => &[
            Model::Geometry, Model::TessellationControl, Model::TessellationEvaluation, Model::MeshEXT, Model::MeshNV,
        ],
        Mode::OutputPoints => &[Model::Geometry, Model::MeshEXT, Model::MeshNV],
        Mode::OutputLinesEXT | Mode::OutputTrianglesEXT | Mode::OutputPrimitivesEXT => MESH,
        Mode::PixelCenterInteger | Mode::OriginUpperLeft | Mode::OriginLowerLeft | Mode::EarlyFragmentTests
        | Mode::DepthReplacing | Mode::DepthGreater | Mode::DepthLess | Mode::DepthUnchanged | Mode::PostDepthCoverage
        | Mode::NonCoherentColorAttachmentReadEXT | Mode::NonCoherentDepthAttachmentReadEXT
        | Mode::NonCoherentStencilAttachmentReadEXT | Mode::EarlyAndLateFragmentTestsAMD | Mode::StencilRefReplacingEXT
        | Mode::RequireFullQuadsKHR => FRAGMENT,
        _ if [STENCIL_FRONT, STENCIL_BACK, INTERLOCK].iter().any(|modes| modes.contains(&mode)) => FRAGMENT,
        Mode::QuadDerivativesKHR => &[Model::Fragment, Model::GLCompute],
        Mode::LocalSize | Mode::LocalSizeId => {
            &[Model::Kernel, Model::GLCompute, Model::TaskEXT, Model::MeshEXT, Model::TaskNV, Model::MeshNV]
        }
        Mode::LocalSizeHint | Mode::LocalSizeHintId | Mode::VecTypeHint | Mode::ContractionOff => &[Model::Kernel],
        _ => return None,
    })
}

const STENCIL_FRONT: &[Mode] =
    &[Mode::StencilRefUnchangedFrontAMD, Mode::StencilRefGreaterFrontAMD, Mode::StencilRefLessFrontAMD];
const STENCIL_BACK: &[Mode] =
    &[Mode::StencilRefUnchangedBackAMD, Mode::StencilRefGreaterBackAMD, Mode::StencilRefLessBackAMD];
#[rustfmt::skip]
pub const INTERLOCK: &[Mode] = &[
    Mode::PixelInterlockOrderedEXT, Mode::PixelInterlockUnorderedEXT, Mode::SampleInterlockOrderedEXT,
    Mode::SampleInterlockUnorderedEXT, Mode::ShadingRateInterlockOrderedEXT, Mode::ShadingRateInterlockUnorderedEXT,
];

#[derive(Clone, Copy, PartialEq)]
enum Choose {
    One,
    AtMostOne,
}

#[rustfmt::skip]
const CHOICES: &[(Models, Choose, &[Mode])] = &[
    (FRAGMENT, Choose::One, &[Mode::OriginUpperLeft, Mode::OriginLowerLeft]),
    (FRAGMENT, Choose::AtMostOne, &[Mode::DepthGreater, Mode::DepthLess, Mode::DepthUnchanged]),
    (FRAGMENT, Choose::AtMostOne, INTERLOCK),
    (FRAGMENT, Choose::AtMostOne, STENCIL_FRONT),
    (FRAGMENT, Choose::AtMostOne, STENCIL_BACK),
    (TESSELLATION, Choose::AtMostOne, &[Mode::SpacingEqual, Mode::SpacingFractionalEven, Mode::SpacingFractionalOdd]),
    (TESSELLATION, Choose::AtMostOne, &[Mode::Triangles, Mode::Quads, Mode::Isolines]),
    (TESSELLATION, Choose::AtMostOne, &[Mode::VertexOrderCw, Mode::VertexOrderCcw]),
    (GEOMETRY, Choose::One, &[
        Mode::InputPoints, Mode::InputLines, Mode::InputLinesAdjacency, Mode::Triangles, Mode::InputTrianglesAdjacency,
    ]),
    (GEOMETRY, Choose::One, &[Mode::OutputPoints, Mode::OutputLineStrip, Mode::OutputTriangleStrip]),
    (&[Model::MeshEXT], Choose::One, &[Mode::OutputPoints, Mode::OutputLinesEXT, Mode::OutputTrianglesEXT]),
    (&[Model::MeshEXT], Choose::One, &[Mode::OutputVertices]),
    (&[Model::MeshEXT], Choose::One, &[Mode::OutputPrimitivesEXT]),
];

/// These may be given once for each width or type, which is their first operand.
#[rustfmt::skip]
const PER_FLOAT_TYPE: &[Mode] = &[
    Mode::DenormPreserve, Mode::DenormFlushToZero, Mode::SignedZeroInfNanPreserve, Mode::RoundingModeRTE,
    Mode::RoundingModeRTZ, Mode::FPFastMathDefault, Mode::RoundingModeRTPINTEL, Mode::RoundingModeRTNINTEL,
    Mode::FloatingPointModeALTINTEL, Mode::FloatingPointModeIEEEINTEL,
];

fn execution_mode(i: Inst) -> Check {
    let mode = Mode(i.word(2));
    let takes_ids = i.operands().nth(2).is_some_and(|first| first.kind().category() == Category::Id);
    let opcode = if takes_ids { Op::ExecutionModeId } else { Op::ExecutionMode };
    ensure!(i, i.op() == opcode, "mode-opcode", "{} needs {}", mode.name(), opcode.name());
    match mode {
        Mode::FPFastMathDefault => fast_math_default(i),
        Mode::OpacityMicromapIdKHR => i.arg(3).must_be_constant("mode-operand", BOOL).map(drop),
        Mode::MaximumRegistersIdINTEL => Ok(()),
        _ if takes_ids => i.args_from(3).try_for_each(|operand| {
            expect!(operand, operand.def().is_constant(), "mode-operand", "a constant");
            Ok(())
        }),
        _ => Ok(()),
    }
}

fn fast_math_default(i: Inst) -> Check {
    // As in spirv-val, unassigned bits below the highest defined one pass.
    const DEFINED: u64 = 0x7_ffff;
    expect!(i.arg(3), i.arg(3).as_type().is(FLOAT), "mode-operand", "a float scalar type");
    let mask = i.arg(4).int().filter(|_| i.arg(4).ty().is(INT32));
    let Some(mask) = mask else { return Err(i.arg(4).expected("mode-operand", "a 32-bit integer OpConstant")) };
    ensure!(i, mask & !DEFINED == 0, "mode-fast-math-mask", "{mask:#x} is no mask of fast-math modes");
    ensure!(i, mask as u32 & FPFastMathMode::Fast.0 == 0, "mode-fast-math-mask", "the default may not have Fast");
    fast_math_mode(i, mask as u32)
}

pub fn check(cx: &Context) {
    // Modes belong to a function, so one entry point of each model stands for all that share it.
    let mut entries: FxHashMap<u32, Vec<EntryPoint>> = FxHashMap::default();
    for entry in cx.entry_points() {
        let known = entries.entry(entry.function).or_default();
        if known.iter().all(|other| other.model != entry.model) {
            known.push(entry);
            cx.report(choices(entry));
        }
    }
    let (mut seen, mut has_fast_math_default) = (FxHashSet::default(), false);
    for i in cx.globals().filter(|i| matches!(i.op(), Op::ExecutionMode | Op::ExecutionModeId)) {
        cx.report(applies(i, entries.get(&i.word(1)).map_or(&[], Vec::as_slice), &mut seen));
        has_fast_math_default |= Mode(i.word(2)) == Mode::FPFastMathDefault;
    }
    if has_fast_math_default {
        for decor in cx.all_decorations() {
            if cx.at(decor.source as usize).word(1) == decor.target {
                cx.report(agrees_with_fast_math_default(cx.def(decor.target), decor));
            }
        }
    }
}

fn choices(entry: EntryPoint) -> Check {
    for (_, choose, modes) in CHOICES.iter().filter(|(models, ..)| models.contains(&entry.model)) {
        let count = modes.iter().filter(|&&mode| entry.has_mode(mode)).count();
        let names = || one_of(modes.iter().map(|mode| mode.name()));
        ensure!(entry.inst, count <= 1, "mode-conflict", "{entry} may have only one of {}", names());
        ensure!(entry.inst, count == 1 || *choose != Choose::One, "mode-missing", "{entry} needs the mode {}", names());
    }
    if entry.has_mode(Mode::FPFastMathDefault) {
        for older in [Mode::SignedZeroInfNanPreserve, Mode::ContractionOff] {
            let name = older.name();
            ensure!(
                entry.inst,
                !entry.has_mode(older),
                "mode-conflict",
                "{entry} has both FPFastMathDefault and {name}"
            );
        }
    }
    Ok(())
}

fn applies(i: Inst, entries: &[EntryPoint], seen: &mut FxHashSet<[u32; 3]>) -> Check {
    let mode = Mode(i.word(2));
    expect!(i.arg(1), !entries.is_empty(), "mode-entry", "the function of an entry point");
    for &entry in entries {
        if let Some(models) = models_with(mode) {
            only_for(i, entry, "mode-model", models)?;
        }
        if i.cx.is_vulkan() {
            in_vulkan(i, entry)?;
        }
    }
    let key = [i.word(1), mode.0, if PER_FLOAT_TYPE.contains(&mode) { i.word(3) } else { 0 }];
    ensure!(i, seen.insert(key), "mode-repeat", "{} has {} twice", entries[0], mode.name());
    Ok(())
}

fn only_for(i: Inst, entry: EntryPoint, code: &'static str, models: Models) -> Check {
    let (mode, names) = (Mode(i.word(2)), models.iter().map(|model| model.name()));
    ensure!(i, models.contains(&entry.model), code, "{} is only for {}, not {entry}", mode.name(), one_of(names));
    Ok(())
}

fn in_vulkan(i: Inst, entry: EntryPoint) -> Check {
    let mode = Mode(i.word(2));
    let forbid = |code, why| Err(i.fault(code, format_args!("{} {why}", mode.name())));
    let is_empty_mesh = entry.model == Model::MeshEXT && i.word(3) == 0;
    match mode {
        Mode::OriginLowerLeft => forbid("mode-vulkan StandaloneSpirv-OriginLowerLeft-04653", "is not for Vulkan"),
        Mode::PixelCenterInteger => forbid("mode-vulkan StandaloneSpirv-PixelCenterInteger-04654", "is not for Vulkan"),
        Mode::LocalSizeId if i.cx.api_version() < Version::new(1, 3) && !i.cx.options.allow_local_size_id => {
            forbid("mode-vulkan", "needs Vulkan 1.3, or the maintenance4 feature and --allow-localsizeid")
        }
        Mode::OutputVertices if is_empty_mesh => forbid("mode-operand StandaloneSpirv-MeshEXT-07330", "must not be 0"),
        Mode::OutputPrimitivesEXT if is_empty_mesh => {
            forbid("mode-operand StandaloneSpirv-MeshEXT-07331", "must not be 0")
        }
        Mode::NonCoherentTileAttachmentReadQCOM => {
            only_for(i, entry, "mode-model StandaloneSpirv-Execution-10687", FRAGMENT)
        }
        Mode::TileShadingRateQCOM => {
            only_for(i, entry, "mode-model StandaloneSpirv-Execution-10688", &[Model::GLCompute])?;
            if entry.has_mode(Mode::LocalSize) || entry.has_mode(Mode::LocalSizeId) {
                let code = "mode-conflict StandaloneSpirv-TileShadingRateQCOM-10692";
                return forbid(code, "takes the place of LocalSize and LocalSizeId");
            }
            i.args_from(3).take(2).try_for_each(|rate| {
                expect!(rate, rate.word().count_ones() <= 1, "mode-operand", "a power of two");
                Ok(())
            })
        }
        _ => Ok(()),
    }
}

/// SPV_KHR_float_controls2 retires `NoContraction` and `Fast` wherever a default is in force.
fn agrees_with_fast_math_default(i: Inst, decor: &Decor) -> Check {
    let retired = match decor.kind {
        Decoration::NoContraction => "NoContraction",
        Decoration::FPFastMathMode if decor.value() & FPFastMathMode::Fast.0 != 0 => "FPFastMathMode Fast",
        _ => return Ok(()),
    };
    let mut entries = entry_points_using(i).into_iter().filter(|_| i.op() != Op::Function);
    let Some(entry) = entries.find(|entry| entry.has_mode(Mode::FPFastMathDefault)) else { return Ok(()) };
    Err(i.fault("mode-fast-math-decoration", format_args!("{i} has {retired}, but {entry} has FPFastMathDefault")))
}
