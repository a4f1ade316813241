//! From spirv-opt's flags to passes. A flag has a line in `flags.txt` and an arm in [`passes`].

use std::str::FromStr;

use kferry_base::Diagnostic;

use crate::{Binding, Job, Optimization, Pass};

/// Every flag that names a pass or a recipe, with what it does.
pub const FLAG_HELP: &str = include_str!("flags.txt");

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FlagArgument {
    None,
    Optional,
    Required,
}

/// What a flag, such as `--ccp`, takes after `=`. `None` if it names no pass or recipe.
pub fn flag_argument(name: &str) -> Option<FlagArgument> {
    usage(name).map(|usage| match usage[name.len()..].chars().next() {
        Some('=') => FlagArgument::Required,
        Some(_) => FlagArgument::Optional,
        None => FlagArgument::None,
    })
}

/// How the help writes a flag.
fn usage(name: &str) -> Option<&'static str> {
    let start = format!("\n  -{}", name.strip_prefix('-')?);
    let lines = FLAG_HELP.match_indices(&start).filter_map(|(at, _)| FLAG_HELP[at..].trim_start().lines().next());
    let mut usages = lines.map(|line| if line.ends_with('"') { line } else { line.split(' ').next().unwrap_or(line) });
    usages.find(|usage| usage.split(['=', '[']).next() == Some(name))
}

/// The passes of one flag, such as `-O` or `--scalar-replacement=20`.
pub fn parse_flag(flag: &str) -> Result<Vec<Pass>, Diagnostic> {
    let (name, argument) = flag.split_once('=').map_or((flag, None), |(name, argument)| (name, Some(argument)));
    let usage = usage(name).ok_or_else(|| Diagnostic::error("unknown-flag", format!("{name:?} names no pass")))?;
    let found = match (flag_argument(name), argument) {
        (Some(FlagArgument::None), Some(_)) | (Some(FlagArgument::Required), None) => Err(Refusal::BadArgument),
        _ => passes(name, argument),
    };
    found.map_err(|refusal| match refusal {
        Refusal::BadArgument => Diagnostic::error("flag-argument", format!("{flag:?} is not of the form {usage}")),
        Refusal::NotImplemented => Diagnostic::error("not-implemented", format!("{name} is not implemented")),
    })
}

enum Refusal {
    BadArgument,
    NotImplemented,
}

fn passes(name: &str, argument: Option<&str>) -> Result<Vec<Pass>, Refusal> {
    use Optimization::*;
    use Pass::General;
    Ok(match name {
        "-O" => vec![General(Performance)],
        "-Os" => vec![General(Size), Pass::Job(Job::DeadMembers), General(DeadCode)],
        "--legalize-hlsl" => vec![
            General(Inline),
            General(DeadFunctions),
            General(PrivateToLocal),
            Pass::Job(Job::FixStorageClass),
            General(Legalize),
            Pass::Job(Job::FixStorageClass),
            General(CombineAccessChains),
            Pass::Job(Job::FlattenDescriptorArrays),
            General(Legalize),
            Pass::Job(Job::RemoveUnusedInterface),
            Pass::Job(Job::FixInterpolants),
            Pass::Job(Job::PlaceInterlocks),
            Pass::Job(Job::FixForwardReferences),
        ],
        _ => vec![pass(name.trim_start_matches('-'), argument)?],
    })
}

fn pass(name: &str, argument: Option<&str>) -> Result<Pass, Refusal> {
    let text = argument.unwrap_or_default();
    Ok(match name {
        "canonicalize-ids" => Pass::CanonicalizeIds,
        "compact-ids" => Pass::CompactIds,
        "fold-spec-const-op-composite" => Pass::FoldSpecConstants,
        "freeze-spec-const" => {
            Pass::FreezeSpecConstants(argument.map(|list| list.split([',', ' ']).map(parse).collect()).transpose()?)
        }
        "set-spec-const-default-value" => Pass::SetSpecDefaults(spec_values(text)?),
        "strip-debug" => Pass::StripDebug,
        "strip-nonsemantic" | "strip-reflect" => Pass::StripNonSemantic,
        _ => match job(name, argument) {
            Err(Refusal::NotImplemented) => Pass::General(optimization(name, argument)?),
            job => Pass::Job(job?),
        },
    })
}

fn job(name: &str, argument: Option<&str>) -> Result<Job, Refusal> {
    use Job::*;
    let text = argument.unwrap_or_default();
    Ok(match name {
        "amd-ext-to-khr" => AmdToKhr,
        "analyze-live-input" => ReportLiveInputs,
        "convert-relaxed-to-half" => RelaxedToHalf,
        "convert-to-sampled-image" => {
            CombineImageSamplers(text.split_whitespace().map(parse).collect::<Result<_, _>>()?)
        }
        "descriptor-array-scalar-replacement" => SplitDescriptors { arrays: true, structures: false },
        "descriptor-composite-scalar-replacement" => SplitDescriptors { arrays: false, structures: true },
        "descriptor-scalar-replacement" => SplitDescriptors { arrays: true, structures: true },
        "eliminate-dead-input-components" if matches!(argument, None | Some("all")) => {
            DeadInputComponents { in_any_stage: argument.is_some() }
        }
        "eliminate-dead-members" => DeadMembers,
        "eliminate-dead-output-components" => DeadOutputComponents,
        "eliminate-dead-output-stores" => DeadOutputStores(parse(text)?),
        "fix-func-call-param" => FixCallArguments,
        "fix-opextinst-opcodes" => FixForwardReferences,
        "fix-storage-class" => FixStorageClass,
        "flatten-decorations" => FlattenDecorations,
        "graphics-robust-access" => RobustAccess,
        "interface-variable-scalar-replacement" => SplitInterfaceVariables,
        "interpolate-fixup" => FixInterpolants,
        "invocation-interlock-placement" => PlaceInterlocks,
        "legalize-multidim-array" => FlattenDescriptorArrays,
        "modify-maximal-reconvergence" if matches!(text, "add" | "remove") => MaximalReconvergence(text == "add"),
        "relax-float-ops" => RelaxFloats,
        "remove-dont-inline" => RemoveDontInline,
        "remove-unused-interface-variables" => RemoveUnusedInterface,
        "replace-desc-array-access-using-var-index" => SwitchOnDescriptorIndexes,
        "replace-invalid-opcode" => ReplaceInvalidOpcodes,
        "resolve-binding-conflicts" => ResolveBindingConflicts,
        "split-combined-image-sampler" => SplitImageSamplers,
        "spread-volatile-semantics" => SpreadVolatile,
        "struct-packing" => {
            let (name, rule) = text.rsplit_once(':').ok_or(Refusal::BadArgument)?;
            PackStruct { name: name.to_owned(), packing: parse(rule)? }
        }
        "switch-descriptorset" => {
            parse(text).map(|Binding { set, number }| SwitchDescriptorSet { from: set, to: number })?
        }
        "trim-capabilities" => TrimCapabilities,
        "upgrade-memory-model" => UpgradeMemoryModel,
        "workaround-1209" => ReplaceUnreachableInLoops,
        "eliminate-dead-input-components" | "modify-maximal-reconvergence" => return Err(Refusal::BadArgument),
        _ => return Err(Refusal::NotImplemented),
    })
}

fn optimization(name: &str, argument: Option<&str>) -> Result<Optimization, Refusal> {
    use Optimization::*;
    Ok(match name {
        "ccp" | "eliminate-insert-extract" | "simplify-instructions" => Simplify,
        "cfg-cleanup" | "eliminate-dead-branches" => DeadBranches,
        "code-sink" => Sink,
        "combine-access-chains" => CombineAccessChains,
        "convert-local-access-chains" => ConvertAccessChains,
        "copy-propagate-arrays" => CopyPropagateArrays,
        "eliminate-dead-code-aggressive" => match argument {
            None => DeadCode,
            Some("outputs") => DeadCodeAndOutputs,
            Some(_) => return Err(Refusal::BadArgument),
        },
        "eliminate-dead-const" => DeadConstants,
        "eliminate-dead-functions" => DeadFunctions,
        "eliminate-dead-inserts" | "vector-dce" => DeadLanes,
        "eliminate-dead-variables" => DeadVariables,
        "eliminate-local-multi-store" | "eliminate-local-single-block" | "eliminate-local-single-store" => Promote,
        "if-conversion" => IfConversion,
        "inline-entry-points-exhaustive" => Inline,
        "inline-entry-points-opaque" => InlineOpaque,
        "local-redundancy-elimination" => LocalRedundancy,
        "loop-invariant-code-motion" => HoistInvariants,
        "loop-peeling" => Peel,
        "loop-unroll" => Unroll,
        "loop-unswitch" => Unswitch,
        "loop-unroll-partial" => UnrollPartially(parse::<std::num::NonZero<u32>>(argument.unwrap_or_default())?.get()),
        "merge-blocks" => MergeBlocks,
        "merge-return" => MergeReturn,
        "private-to-local" => PrivateToLocal,
        "reduce-load-size" => ReduceLoadSize(argument.map_or(Ok(0.9), parse)?),
        "redundancy-elimination" => Redundancy,
        "remove-duplicates" => RemoveDuplicates,
        "scalar-replacement" => ScalarReplacement(argument.map_or(Ok(100), parse)?),
        "ssa-rewrite" => Promote,
        "strength-reduction" => StrengthReduction,
        "unify-const" => UnifyConstants,
        "wrap-opkill" => WrapKill,
        _ => return Err(Refusal::NotImplemented),
    })
}

fn parse<T: FromStr>(text: &str) -> Result<T, Refusal> {
    text.parse().or(Err(Refusal::BadArgument))
}

/// Pairs such as `1:100 2:true`, with no id twice.
fn spec_values(text: &str) -> Result<Vec<(u32, String)>, Refusal> {
    let pair = |pair: &str| match pair.split_once(':') {
        Some((id, value)) if !value.is_empty() => {
            let hexadecimal = id.strip_prefix("0x").and_then(|digits| u32::from_str_radix(digits, 16).ok());
            Ok((hexadecimal.map_or_else(|| parse(id), Ok)?, value.to_owned()))
        }
        _ => Err(Refusal::BadArgument),
    };
    let mut values: Vec<(u32, String)> = text.split_whitespace().map(pair).collect::<Result<_, _>>()?;
    values.sort();
    if values.is_empty() || values.windows(2).any(|two| two[0].0 == two[1].0) {
        return Err(Refusal::BadArgument);
    }
    Ok(values)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_help_tells_which_flags_are_implemented() {
        let (working, missing) = FLAG_HELP.split_once("Not implemented:").unwrap();
        let verdicts = |part: &str| -> Vec<bool> {
            let names = part.lines().filter(|line| line.starts_with("  -"));
            let names = names.filter_map(|line| line.trim().split([' ', '=', '[']).next());
            names.map(|name| !matches!(passes(name, None), Err(Refusal::NotImplemented))).collect()
        };
        let (working, missing) = (verdicts(working), verdicts(missing));
        assert!(working.len() > 70 && !working.contains(&false));
        assert!(!missing.contains(&true));
    }
}
