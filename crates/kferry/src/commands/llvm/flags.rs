//! The flags of llvm-spirv and of llc.

use std::ffi::OsString;

use anyhow::{Context, Result, bail, ensure};
use kferry_bridge::ToSpirv;
use kferry_spirv::Version;

use crate::commands::optimize::Level;

#[derive(clap::Args)]
pub struct Flags {
    /// Write SPIR-V assembly text, as an output named NAME.spvasm does too
    #[arg(short = 'S', long)]
    spirv_tools_dis: bool,
    /// Write a binary or assembly text
    #[arg(long, value_parser = ["obj", "asm"], conflicts_with = "spirv_tools_dis")]
    filetype: Option<String>,
    /// The width of pointers; spirv takes the module's, or else 64 bits
    #[arg(long, value_parser = ["spirv", "spirv32", "spirv64"])]
    march: Option<String>,
    /// The target, in place of the module's; spirv64v1.2 also limits the version
    #[arg(long, value_name = "TRIPLE")]
    mtriple: Option<String>,
    /// The highest version of SPIR-V to write
    #[arg(long, value_name = "1.N", value_parser = version)]
    spirv_max_version: Option<Version>,
    /// Extensions to use where they help, and to refuse, such as -all,+SPV_KHR_linkonce_odr
    #[arg(long, value_name = "+NAME,-NAME", value_delimiter = ',', allow_hyphen_values = true, value_parser = rule)]
    spirv_ext: Vec<(bool, String)>,
    /// Keep the types and qualifiers of kernels' parameters
    #[arg(long)]
    preserve_ocl_kernel_arg_type_metadata_through_string: bool,
    /// Where a multiplication may be fused with an addition: where the module allows it, nowhere, or anywhere
    #[arg(long, value_name = "WHERE", value_parser = ["on", "off", "fast"])]
    spirv_fp_contract: Option<String>,
    /// Validate the result, and write nothing if it is not valid
    #[arg(long)]
    pub verify_machineinstrs: bool,
    /// Optimize the SPIR-V: 0, 1, 2, 3, or s for size
    #[arg(short = 'O', value_name = "LEVEL", default_value = "0")]
    pub level: Level,
}

/// The flags of llvm-spirv 15 and llc 22 that are about SPIR-V and are missing here, with what serves instead.
const MISSING: &str = "s spec-const-info spirv-text=-S to-text=-S to-binary spirv-mem2reg=-O1 spirv-debug \
    spirv-allow-extra-diexpressions spirv-debug-info-version spv-emit-nonsemantic-debug-info \
    spirv-allow-unknown-intrinsics spv-allow-unknown-intrinsics spirv-erase-cl-md spirv-expand-step \
    spirv-gen-kernel-arg-name-md spirv-lower-const-expr spirv-replace-fmuladd-with-ocl-mad \
    spirv-verify-regularize-passes=--verify-machineinstrs spirv-emit-op-names spv-dump-deps avoid-spirv-capabilities \
    mattr mcpu";

/// For an alias, whose user must not think that such a flag is misspelt.
pub fn refuse_missing(arguments: &[OsString]) -> Result<()> {
    let words = arguments.iter().filter_map(|argument| argument.to_str()).take_while(|&word| word != "--");
    for flag in words.filter(|word| word.starts_with('-')).filter_map(|word| word.split('=').next()) {
        let mut missing = MISSING.split(' ').map(|entry| entry.split_once('=').unwrap_or((entry, "")));
        match missing.find(|entry| entry.0 == flag.trim_start_matches('-')) {
            Some((_, "")) => bail!("{flag} is not implemented"),
            Some((_, other)) => bail!("{flag} is not implemented; {other} comes nearest"),
            None => {}
        }
    }
    Ok(())
}

fn version(text: &str) -> Result<Version> {
    let mut versions = (0..=Version::LATEST.minor()).map(|minor| Version::new(1, minor));
    versions.find(|version| version.to_string() == text).with_context(|| format!("it is 1.0 to {}", Version::LATEST))
}

fn rule(text: &str) -> Result<(bool, String)> {
    let text = if text == "all" { "+all" } else { text };
    let name = text.strip_prefix(['+', '-']).context("each name has + or - before it")?;
    ensure!(name == "all" || name.starts_with("SPV_"), "a name is `all`, or starts with SPV_");
    Ok((text.starts_with('+'), name.to_owned()))
}

impl Flags {
    pub fn writes_text(&self) -> Option<bool> {
        self.filetype.as_deref().map(|kind| kind == "asm").or(self.spirv_tools_dis.then_some(true))
    }

    pub fn settings(&self) -> ToSpirv {
        let mut settings = ToSpirv::default();
        // As in llc, -march replaces the triple's first part.
        settings.triple = match (&self.march, self.mtriple.as_deref().and_then(|triple| triple.split_once('-'))) {
            (Some(architecture), Some((_, rest))) => Some(format!("{architecture}-{rest}")),
            _ => self.march.clone().or(self.mtriple.clone()),
        };
        settings.max_version = self.spirv_max_version.unwrap_or(settings.max_version);
        settings.extensions.clone_from(&self.spirv_ext);
        settings.keeps_argument_types = self.preserve_ocl_kernel_arg_type_metadata_through_string;
        settings.may_contract =
            self.spirv_fp_contract.as_deref().filter(|&mode| mode != "on").map(|mode| mode == "fast");
        settings
    }
}
