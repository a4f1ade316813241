//! The width of pointers, the layout of memory and the highest version, from triples and the data layout.

use kferry_base::Diagnostic;
use kferry_llvm::{Layout, Module};
use kferry_spirv::Version;

use super::ToSpirv;

pub struct Target {
    pub address_bits: u32,
    pub layout: Layout,
    pub max_version: Version,
}

/// The width and the version that a triple such as `spirv64v1.2-unknown-unknown` states.
fn parse(triple: &str) -> Result<(Option<u32>, Option<Version>), Diagnostic> {
    if triple.contains("vulkan") || triple.contains("shadermodel") {
        return Err(shader(&format!("the triple {triple} is for shaders")));
    }
    let architecture = triple.split('-').next().unwrap_or_default();
    let versioned = architecture.split_once("1.").and_then(|(name, minor)| Some((name, minor.parse().ok()?)));
    let (name, version) = versioned.map_or((architecture, None), |(name, minor)| (name, Some(Version::new(1, minor))));
    match name {
        "spir" | "spirv32" | "spirv32v" => Ok((Some(32), version)),
        "spir64" | "spirv64" | "spirv64v" => Ok((Some(64), version)),
        "spirv" | "spirvv" | "" => Ok((None, version)),
        _ => Err(Diagnostic::error("llvm-target", format!("the triple {triple} is not one of SPIR or SPIR-V"))
            .with_advice(
                "Compile for spir64 or spirv64. If the code does not depend on its target, give -march=spirv.",
            )),
    }
}

fn shader(reason: &str) -> Diagnostic {
    Diagnostic::error("llvm-shader", format!("{reason}, and only kernels are translated"))
}

impl Target {
    pub fn of(module: &Module, options: &ToSpirv) -> Result<Self, Diagnostic> {
        if module.names.find("hlsl.shader").is_some() {
            return Err(shader("the module holds an HLSL shader"));
        }
        let (asked_bits, asked_version) = parse(options.triple.as_deref().unwrap_or_default())?;
        let (own_bits, own_version) = match parse(&module.names.text(module.triple)) {
            Err(foreign) if foreign.code == "llvm-target" && options.triple.is_some() => (None, None),
            own => own?,
        };
        let stated = (!module.data_layout.is_empty()).then(|| Layout::of(module)).transpose()?;
        let stated_bits = stated.as_ref().map(|layout| layout.pointer_bits(0));
        let address_bits = asked_bits.or(own_bits).or(stated_bits.filter(|&bits| bits == 32)).unwrap_or(64);
        if stated.as_ref().is_some_and(|layout| layout.big_endian) {
            return Err(Diagnostic::error("llvm-target", "the data layout is big-endian"));
        }
        // As in llc, the target's layout stands in for one that does not fit it.
        let layout = match stated.filter(|layout| (0..5).all(|space| layout.pointer_bits(space) == address_bits)) {
            Some(layout) => layout,
            None => Layout::new(&format!("e-p:{address_bits}:{address_bits}-i64:64"), &module.types)?,
        };
        let max_version =
            asked_version.or(own_version).map_or(options.max_version, |named| named.min(options.max_version));
        Ok(Self { address_bits, layout, max_version })
    }
}
