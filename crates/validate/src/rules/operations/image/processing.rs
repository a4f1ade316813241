//! SPV_QCOM_image_processing and its sequel: decorated textures, which are for their instructions alone.

use rustc_hash::FxHashSet;

use crate::prelude::*;

/// The variable that a value was loaded from has the decoration.
fn loaded_from(arg: Arg, value: Inst, decoration: Decoration) -> Check {
    let is_right = value.op() == Op::Load && value.arg(3).def().is_decorated(decoration);
    expect!(arg, is_right, "texture-decoration", "what is loaded from a variable decorated {}", decoration.name());
    Ok(())
}

pub fn decorated(arg: Arg, decoration: Decoration) -> Check {
    let value = arg.def();
    let part = if decoration == Decoration::BlockMatchSamplerQCOM { 4 } else { 3 };
    loaded_from(arg, if value.op() == Op::SampledImage { value.arg(part).def() } else { value }, decoration)
}

pub fn block_match(i: Inst) -> Check {
    [3, 5].into_iter().try_for_each(|position| decorated(i.arg(position), Decoration::BlockMatchTextureQCOM))
}

pub fn window_match(i: Inst) -> Check {
    block_match(i)?;
    [3, 5].into_iter().try_for_each(|position| decorated(i.arg(position), Decoration::BlockMatchSamplerQCOM))
}

fn is_reserved(load: Inst) -> bool {
    let kinds = [Decoration::WeightTextureQCOM, Decoration::BlockMatchTextureQCOM, Decoration::BlockMatchSamplerQCOM];
    load.op() == Op::Load && kinds.iter().any(|&kind| load.arg(3).def().is_decorated(kind))
}

fn is_ordinary_access(i: Inst) -> bool {
    i.op() == Op::ImageGatherQCOM || i.name().starts_with("OpImage") && !i.name().ends_with("QCOM")
}

pub fn check_textures(cx: &Context) {
    let capabilities =
        [Capability::TextureSampleWeightedQCOM, Capability::TextureBlockMatchQCOM, Capability::TextureBlockMatch2QCOM];
    if !cx.has_any(&capabilities) {
        return;
    }
    let mut reserved = FxHashSet::default();
    for i in cx.instructions() {
        let used = i.id_args().find(|arg| reserved.contains(&arg.word()));
        if is_reserved(i) || i.op() == Op::SampledImage && reserved.contains(&i.word(3)) {
            reserved.insert(i.id());
        } else if let Some(arg) = used.filter(|_| is_ordinary_access(i)) {
            cx.report(Err(arg.fault("texture-use", "its decoration reserves it for QCOM's image processing")));
        }
    }
}
