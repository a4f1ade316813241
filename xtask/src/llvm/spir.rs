//! `cargo xtask llvm spir`: the SPIR 1.2 of `kferry cc`. `cargo xtask piglit --format spir` runs more of it.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use rayon::prelude::*;
use regex::Regex;
use tempfile::TempDir;

use super::spir_reference;
use super::to_llvm::verify;
use crate::driver::Vendor;
use crate::{compile, peers};

/// Check the SPIR 1.2 that kferry writes.
#[derive(clap::Subcommand)]
pub enum Check {
    /// darktable's kernels, plain and optimized, have only LLVM 3.2's records, and pass `kferry val` and LLVM 22.
    Modules {
        #[arg(long, value_name = "N", default_value = "1")]
        every: NonZeroUsize,
    },
    /// The compiler's self-checking programs and generated kernels run right.
    Kernels {
        #[arg(long, default_value = "intel")]
        driver: Vendor,
        /// So many generated kernels.
        #[arg(long, value_name = "N", default_value_t = 200)]
        programs: u64,
        #[arg(short = 'O', value_name = "LEVEL", default_value = "0")]
        level: String,
    },
    /// Each NAME.cl under a folder gives the signatures, metadata and mangled names of NAME.bc32 and NAME.bc64.
    Reference {
        /// Such as OpenCL-CTS's test_conformance/spir, with its archives unpacked.
        folder: PathBuf,
    },
}

pub fn run(check: &Check) -> Result<()> {
    let kferry = peers::kferry()?;
    match check {
        Check::Modules { every } => modules(&kferry, every.get()),
        Check::Kernels { driver, programs, level } => {
            let ours = format!("'{}' cc --emit spir -O{level} $OPTS \"$IN\" -o \"$OUT\"", kferry.display());
            let checked = compile::programs_where(*driver, &ours, |source| !source.contains("-cl-std=CL2.0"));
            compile::generated(*driver, &ours, 0..*programs).and(checked)
        }
        Check::Reference { folder } => spir_reference::run(&kferry, folder),
    }
}

fn modules(kferry: &Path, every: usize) -> Result<()> {
    let mut sources = peers::files_with_extension(&peers::installed("sources", "corpus/opencl/darktable")?, "cl")?;
    let compiles =
        |source: &PathBuf| peers::run(Command::new(kferry).args(["cc", "-fsyntax-only"]).arg(source)).is_ok();
    sources = sources.into_iter().step_by(every).filter(compiles).collect();
    let check = |source: &Path| -> Result<()> {
        let work = TempDir::new()?;
        let ways =
            [("-emit-llvm-bc", "-O0", "spir"), ("-emit-llvm-bc", "-O2", "spir64"), ("-emit-llvm", "-O0", "spir64")];
        for (form, level, triple) in ways {
            let output = work.path().join("out");
            peers::run(
                Command::new(kferry).args(["cc", form, level, "-triple", triple]).arg(source).arg("-o").arg(&output),
            )?;
            peers::run(Command::new(kferry).arg("val").arg(&output))?;
            verify(&output)?;
            if form == "-emit-llvm-bc" {
                has_only_old_records(&output)?;
            }
        }
        Ok(())
    };
    let fails = |path: &&PathBuf| check(path).inspect_err(|error| println!("{}: {error:#}", path.display())).is_err();
    let faults = sources.par_iter().filter(fails).count();
    println!("{} sources as SPIR, {faults} failed", sources.len());
    ensure!(faults == 0 && !sources.is_empty(), "a source failed, or there is none");
    Ok(())
}

/// The blocks and records of LLVM 3.2 that a kernel can need, as llvm-bcanalyzer 15 names them.
const OLD_RECORDS: &str = "MODULE_BLOCK VERSION TRIPLE DATALAYOUT GLOBALVAR FUNCTION PARAMATTR_BLOCK ENTRY \
    TYPE_BLOCK_ID NUMENTRY VOID UnknownCode10 HALF FLOAT DOUBLE OPAQUE INTEGER POINTER ARRAY VECTOR METADATA STRUCT_ANON \
    STRUCT_NAME STRUCT_NAMED CONSTANTS_BLOCK SETTYPE NULL UNDEF AGGREGATE STRING CE_BINOP CE_CAST CE_GEP CE_INBOUNDS_GEP \
    METADATA_BLOCK STRING_OLD OLD_NODE NAME NAMED_NODE KIND METADATA_ATTACHMENT_BLOCK ATTACHMENT VALUE_SYMTAB BBENTRY \
    FUNCTION_BLOCK DECLAREBLOCKS INST_BINOP INST_CAST INST_GEP_OLD INST_INBOUNDS_GEP_OLD INST_VSELECT INST_EXTRACTELT \
    INST_INSERTELT INST_SHUFFLEVEC INST_CMP2 INST_RET INST_BR INST_SWITCH INST_UNREACHABLE INST_PHI INST_ALLOCA \
    INST_LOAD UnknownCode24 INST_EXTRACTVAL INST_INSERTVAL INST_CALL";

/// A second opinion on what `kferry val` checks too.
fn has_only_old_records(bitcode: &Path) -> Result<()> {
    let dump = peers::run(Command::new("llvm-bcanalyzer-15").arg("-dump").arg(bitcode))?.stdout;
    let (dump, known) = (String::from_utf8_lossy(&dump), OLD_RECORDS.split_whitespace().collect::<Vec<_>>());
    ensure!(dump.contains("<TRIPLE "), "llvm-bcanalyzer shows no records");
    for found in Regex::new(r"(?m)^ *<([A-Za-z_0-9]+)")?.captures_iter(&dump) {
        ensure!(known.contains(&&found[1]), "LLVM 3.2 has no {}", &found[1]);
    }
    Ok(())
}
