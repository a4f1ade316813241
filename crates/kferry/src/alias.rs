//! The names of other tools that kferry answers to.

use std::ffi::{OsStr, OsString};
use std::path::Path;
use std::process::ExitCode;

pub struct Alias {
    pub name: &'static str,
    /// Takes the whole command line, with the program's name first.
    pub run: fn(Vec<OsString>) -> anyhow::Result<ExitCode>,
}

pub const ALIASES: &[Alias] = &[
    Alias { name: "hipify-clang", run: crate::commands::hipify_clang::run },
    Alias { name: "hipify-perl", run: crate::commands::hipify_perl::run },
    Alias { name: "hipconvertinplace.sh", run: crate::commands::hipify_tree::convert },
    Alias { name: "hipconvertinplace-perl.sh", run: crate::commands::hipify_tree::convert_perl },
    Alias { name: "hipexamine.sh", run: crate::commands::hipify_tree::examine },
    Alias { name: "hipexamine-perl.sh", run: crate::commands::hipify_tree::examine_perl },
    Alias { name: "spirv-as", run: crate::commands::spirv_tools::spirv_as },
    Alias { name: "spirv-dis", run: crate::commands::spirv_tools::spirv_dis },
    Alias { name: "spirv-val", run: crate::commands::spirv_tools::spirv_val },
    Alias { name: "spirv-opt", run: crate::commands::spirv_tools::spirv_opt },
    Alias { name: "spirv-link", run: crate::commands::link::spirv_link },
    Alias { name: "spirv-cfg", run: crate::commands::cfg::spirv_cfg },
    Alias { name: "spirv-diff", run: crate::commands::diff::spirv_diff },
    Alias { name: "spirv-lint", run: crate::commands::lint::spirv_lint },
    Alias { name: "spirv-objdump", run: crate::commands::objdump::spirv_objdump },
    Alias { name: "spirv-reduce", run: crate::commands::reduce::spirv_reduce },
    Alias { name: "spirv-lesspipe.sh", run: crate::commands::spirv_tools::spirv_lesspipe },
    Alias { name: "llvm-spirv", run: crate::commands::llvm::llvm_spirv },
];

/// It is made only when asked for, since it would hide LLVM's own.
pub const LLC: Alias = Alias { name: "llc", run: crate::commands::llvm::llc };

pub fn find(program: &OsStr) -> Option<&'static Alias> {
    let name = Path::new(program).file_name()?.to_str()?;
    // Windows ignores case, and its searches of PATH give `.EXE`.
    #[cfg(windows)]
    let name = name.to_ascii_lowercase();
    let name = name.strip_suffix(std::env::consts::EXE_SUFFIX).unwrap_or(name.as_ref());
    ALIASES.iter().chain([&LLC]).find(|alias| alias.name == name)
}
