//! Reads the grammars, and brings instructions and enumerants into one shape.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use regex::Regex;
use serde::Deserialize;

/// Each extended instruction set: its grammar file, its name in Rust, and the name that imports it.
/// An import name that ends in a dot takes any version after it.
const SETS: &[(&str, &str, &str)] = &[
    ("glsl.std.450", "GlslStd450", "GLSL.std.450"),
    ("opencl.std.100", "OpenClStd", "OpenCL.std"),
    ("debuginfo", "DebugInfo", "DebugInfo"),
    ("opencl.debuginfo.100", "OpenClDebugInfo", "OpenCL.DebugInfo.100"),
    ("nonsemantic.shader.debuginfo", "ShaderDebugInfo", "NonSemantic.Shader.DebugInfo."),
    ("nonsemantic.clspvreflection", "ClspvReflection", "NonSemantic.ClspvReflection."),
    ("nonsemantic.vkspreflection", "VkspReflection", "NonSemantic.VkspReflection."),
    ("nonsemantic.debugbreak", "DebugBreak", "NonSemantic.DebugBreak"),
    ("nonsemantic.debugprintf", "DebugPrintf", "NonSemantic.DebugPrintf"),
    ("spv-amd-gcn-shader", "AmdGcnShader", "SPV_AMD_gcn_shader"),
    ("spv-amd-shader-ballot", "AmdShaderBallot", "SPV_AMD_shader_ballot"),
    (
        "spv-amd-shader-explicit-vertex-parameter",
        "AmdExplicitVertexParameter",
        "SPV_AMD_shader_explicit_vertex_parameter",
    ),
    ("spv-amd-shader-trinary-minmax", "AmdTrinaryMinMax", "SPV_AMD_shader_trinary_minmax"),
    ("tosa.001000.1", "Tosa", "TOSA.001000.1"),
    ("arm.motion-engine.100", "ArmMotionEngine", "Arm.MotionEngine.100"),
    ("arm.experimental-ml-operations", "ArmExperimentalMl", "Arm.ExperimentalMLOperations."),
    ("nonsemantic.graph.debuginfo", "GraphDebugInfo", "NonSemantic.Graph.DebugInfo."),
];

/// A grammar that a later version of the same set contains.
const SUPERSEDED: &str = "nonsemantic.shader.debuginfo.100";

pub struct Grammar {
    pub copyright: Vec<String>,
    pub instructions: Vec<Entry>,
    pub kinds: Vec<Kind>,
    pub sets: Vec<Set>,
    /// Registered tools by the number in a module's header.
    pub generators: BTreeMap<u16, String>,
}

pub struct Set {
    pub rust_name: &'static str,
    pub import_name: &'static str,
    pub instructions: Vec<Entry>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct File {
    copyright: Vec<String>,
    instructions: Vec<Entry>,
    operand_kinds: Vec<Kind>,
}

#[derive(Deserialize)]
struct Additions {
    core: File,
    sets: BTreeMap<String, File>,
    generators: BTreeMap<u16, String>,
}

#[derive(Deserialize)]
pub struct Kind {
    pub category: String,
    #[serde(rename = "kind")]
    pub name: String,
    #[serde(default)]
    pub enumerants: Vec<Entry>,
}

/// An instruction or an enumerant.
#[derive(Deserialize)]
pub struct Entry {
    #[serde(alias = "opname", alias = "enumerant")]
    pub name: String,
    #[serde(alias = "opcode", alias = "value", deserialize_with = "number")]
    pub number: u32,
    #[serde(default)]
    pub aliases: Vec<String>,
    #[serde(default, alias = "parameters")]
    pub operands: Vec<Operand>,
    #[serde(default)]
    pub capabilities: Vec<String>,
    #[serde(default)]
    pub extensions: Vec<String>,
    pub version: Option<String>,
    #[serde(rename = "lastVersion")]
    pub last_version: Option<String>,
    pub class: Option<String>,
}

#[derive(Deserialize)]
pub struct Operand {
    pub kind: String,
    pub quantifier: Option<char>,
    #[serde(default)]
    pub name: String,
}

impl Entry {
    pub fn spellings(&self) -> impl Iterator<Item = &String> {
        std::iter::once(&self.name).chain(&self.aliases)
    }
}

fn number<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<u32, D::Error> {
    let text = serde_json::Value::deserialize(deserializer)?.to_string().replace('"', "");
    text.strip_prefix("0x")
        .map_or_else(|| text.parse(), |hex| u32::from_str_radix(hex, 16))
        .map_err(serde::de::Error::custom)
}

impl Grammar {
    pub fn load(headers: &Path, additions: &Path) -> Result<Self> {
        let folder = headers.join("unified1");
        require_every_set_listed(&folder)?;
        let mut additions: Additions = read_json(additions)?;
        let mut core: File = read_json(&folder.join("spirv.core.grammar.json"))?;
        core.add(additions.core);
        let mut sets = Vec::new();
        for &(stem, rust_name, import_name) in SETS {
            let path = folder.join(format!("extinst.{stem}.grammar.json"));
            let added = additions.sets.remove(stem);
            let mut file = if added.is_some() && !path.exists() { File::default() } else { read_json(&path)? };
            file.add(added.unwrap_or_default());
            file.qualify_kinds(rust_name);
            core.operand_kinds.append(&mut file.operand_kinds);
            sets.push(Set { rust_name, import_name, instructions: file.instructions });
        }
        // With ids first, one comparison tells them from the rest.
        core.operand_kinds.sort_by_key(|kind| kind.category != "Id");
        let mut generators = additions.generators;
        generators.append(&mut read_generators(&headers.join("spir-v.xml"))?);
        Ok(Self {
            copyright: core.copyright,
            instructions: core.instructions,
            kinds: core.operand_kinds,
            sets,
            generators,
        })
    }
}

impl File {
    fn add(&mut self, additions: File) {
        merge(&mut self.instructions, additions.instructions);
        for added in additions.operand_kinds {
            match self.operand_kinds.iter_mut().find(|kind| kind.name == added.name) {
                Some(kind) => merge(&mut kind.enumerants, added.enumerants),
                None => self.operand_kinds.push(added),
            }
        }
        for kind in &mut self.operand_kinds {
            kind.enumerants.sort_by_key(|entry| entry.number);
        }
    }

    /// Several sets define a `DebugOperation` of their own, so each set's kinds take its name.
    fn qualify_kinds(&mut self, set: &str) {
        for kind in &mut self.operand_kinds {
            let own_part = kind.name.trim_start_matches("DebugInfo").trim_start_matches("Debug");
            let qualified = format!("{set}{own_part}");
            let operands = self.instructions.iter_mut().flat_map(|entry| &mut entry.operands);
            operands.filter(|operand| operand.kind == kind.name).for_each(|operand| operand.kind = qualified.clone());
            kind.name = qualified;
        }
    }
}

/// An added entry replaces the one with its number, whose names live on as aliases.
fn merge(entries: &mut Vec<Entry>, additions: Vec<Entry>) {
    for mut added in additions {
        if let Some(at) = entries.iter().position(|entry| entry.number == added.number) {
            let old = entries.remove(at);
            let lost: Vec<_> =
                old.spellings().filter(|name| added.spellings().all(|new| new != *name)).cloned().collect();
            added.aliases.extend(lost);
        }
        entries.push(added);
    }
    entries.sort_by_key(|entry| entry.number);
}

fn require_every_set_listed(folder: &Path) -> Result<()> {
    for file in fs::read_dir(folder).with_context(|| format!("cannot read {}", folder.display()))? {
        let name = file?.file_name().to_string_lossy().into_owned();
        if let Some(stem) = name.strip_prefix("extinst.").and_then(|rest| rest.strip_suffix(".grammar.json")) {
            let listed = stem == SUPERSEDED || SETS.iter().any(|set| set.0 == stem);
            ensure!(listed, "{name} is a new instruction set; give its import name in SETS in {}", file!());
        }
    }
    Ok(())
}

fn read_json<T: serde::de::DeserializeOwned>(path: &Path) -> Result<T> {
    let read = || anyhow::Ok(serde_json::from_slice(&fs::read(path)?)?);
    read().with_context(|| format!("cannot read {}", path.display()))
}

fn read_generators(registry: &Path) -> Result<BTreeMap<u16, String>> {
    let text = fs::read_to_string(registry).with_context(|| format!("cannot read {}", registry.display()))?;
    let row = Regex::new(r#"<id\s+value="(\d+)"\s+vendor="([^"]*)"(?:\s+tool="([^"]*)")?"#)?;
    row.captures_iter(&text)
        .map(|found| {
            let tool = found.get(3).map_or(String::new(), |tool| format!(" {}", tool.as_str()));
            Ok((found[1].parse()?, format!("{}{tool}", &found[2])))
        })
        .collect()
}
