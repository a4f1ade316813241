//! Finds the CUDA branches of code that already has a HIP branch.
//!
//! A conditional that names a HIP macro is evaluated as a HIP build would see it. Its author chose
//! which branches such a build takes, so the conditions and the other branches stay as they are.

use std::ops::Range;

use super::condition::{self, Macro};
use super::{Branches, Chain};
use crate::source::Source;

/// The words that make a project's switch out of a platform's name, as in `GGML_USE_HIP` or `ROCM_ENABLED`.
const SWITCH_WORDS: &[&[u8]] = &[
    b"USE",
    b"USES",
    b"USING",
    b"WITH",
    b"HAVE",
    b"HAS",
    b"ENABLE",
    b"ENABLED",
    b"BUILD",
    b"BACKEND",
    b"PLATFORM",
    b"TARGET",
    b"AVAILABLE",
    b"FOUND",
    b"SUPPORT",
    b"IS",
];

/// Marks the branches that every HIP build takes, and gives the tokens to leave alone.
pub fn decide(source: &Source, all: &mut Branches) -> Vec<Range<usize>> {
    let mut untouched = Vec::new();
    for chain in &all.chains {
        if !names_in(source, all, chain).any(|name| hip_macro(name).is_some()) && !has_hip_twin(source, all, chain) {
            continue;
        }
        all.tests_for_hip = true;
        let in_hip_build = |name: &[u8]| {
            hip_macro(name).unwrap_or(if is_cuda_macro(name) { Macro::Undefined } else { Macro::Unknown })
        };
        let (mut is_taken, mut may_be_taken) = (false, false);
        for &number in &chain.branches {
            let branch = &mut all.branches[number];
            let holds = match source.guarded_macro(&branch.opener) {
                _ if is_taken => Some(false),
                Some(_) => None,
                None => condition::holds(source, &branch.opener, &in_hip_build),
            };
            if holds == Some(false) {
                untouched.push(branch.opener.hash..branch.body.end);
            } else if branch.opener.operands().any(|at| hip_macro(source.text(at)).is_some()) {
                untouched.push(branch.opener.hash..branch.body.start);
            }
            branch.is_certain = holds == Some(true) && !may_be_taken;
            is_taken |= holds == Some(true);
            may_be_taken |= holds != Some(false);
        }
    }
    untouched
}

fn names_in<'a>(source: &'a Source, all: &'a Branches, chain: &'a Chain) -> impl Iterator<Item = &'a [u8]> {
    chain.branches.iter().flat_map(|&index| all.branches[index].opener.operands()).map(|at| source.text(at))
}

/// Whether this is the first half of `#ifdef USE_CUDA ... #endif #ifdef USE_HIP ... #endif`, or the second.
fn has_hip_twin(source: &Source, all: &Branches, chain: &Chain) -> bool {
    let Some(cuda) = lone_test(source, all, chain).filter(|name| is_cuda_macro(name)) else { return false };
    let starting_at =
        |at| all.chains.binary_search_by_key(&at, |chain| chain.tokens.start).ok().map(|index| &all.chains[index]);
    let ending_before = |at: usize| {
        let endif = source.directive_of(at - 1)?;
        all.around(endif.hash - 1).map(|branch| &all.chains[branch.chain]).find(|chain| chain.tokens.end == at)
    };
    let neighbours = [ending_before(chain.tokens.start), starting_at(chain.tokens.end)];
    neighbours.into_iter().flatten().filter_map(|neighbour| lone_test(source, all, neighbour)).any(|hip| match cuda {
        b"__CUDA_ARCH__" => hip == b"__HIP_DEVICE_COMPILE__",
        _ => hip_macro(hip) == Some(Macro::Defined(Some(1))),
    })
}

/// The macro of a conditional that has one branch, taken when that macro is set.
fn lone_test<'a>(source: &Source<'a>, all: &Branches, chain: &Chain) -> Option<&'a [u8]> {
    let [only] = chain.branches[..] else { return None };
    let opener = &all.branches[only].opener;
    let words: Vec<_> = (opener.hash + 1..opener.end).take(6).map(|at| source.text(at)).collect();
    match words[..] {
        [b"if" | b"ifdef", name] | [b"if", b"defined", name] | [b"if", b"defined", b"(", name, b")"] => Some(name),
        _ => None,
    }
}

/// What a macro that only HIP-aware code tests is in a build for AMD.
fn hip_macro(name: &[u8]) -> Option<Macro> {
    match name {
        b"__HIP__" | b"__HIPCC__" | b"__HIP_PLATFORM_AMD__" | b"__HIP_PLATFORM_HCC__" => Some(Macro::Defined(Some(1))),
        b"__HIP_PLATFORM_NVIDIA__" | b"__HIP_PLATFORM_NVCC__" => Some(Macro::Undefined),
        b"HIP_VERSION" | b"HIP_VERSION_MAJOR" | b"ROCM_VERSION" => Some(Macro::Defined(None)),
        b"__HIP_DEVICE_COMPILE__" | b"__HIPCC_RTC__" | b"__AMDGCN__" | b"__AMDGPU__" => Some(Macro::Unknown),
        _ if name.starts_with(b"__gfx") => Some(Macro::Unknown),
        _ => is_switch(name, &[b"HIP", b"ROCM", b"HIPBLAS"]).then_some(Macro::Defined(Some(1))),
    }
}

fn is_cuda_macro(name: &[u8]) -> bool {
    matches!(
        name,
        b"__CUDACC__"
            | b"__NVCC__"
            | b"__CUDA__"
            | b"__CUDA_ARCH__"
            | b"__CUDACC_RTC__"
            | b"CUDA_VERSION"
            | b"CUDART_VERSION"
    ) || is_switch(name, &[b"CUDA", b"CUBLAS"])
}

fn is_switch(name: &[u8], platforms: &[&[u8]]) -> bool {
    let words = || name.split(|&byte| byte == b'_').filter(|word| !word.is_empty());
    let Some(position) = words().position(|word| platforms.contains(&word)) else { return false };
    words().skip(position + 1).all(|word| SWITCH_WORDS.contains(&word))
        && (position == 0 || words().any(|word| SWITCH_WORDS.contains(&word)))
        && !words().any(|word| matches!(word, b"NO" | b"NOT" | b"DISABLE" | b"WITHOUT" | b"DONT"))
}
