//! Builds the C library, and gives it the names of SPIRV-Tools' libraries.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result};
use regex::Regex;

use super::{Mode, copy, include};
use crate::peers;

const IS_APPLE: bool = cfg!(target_vendor = "apple");

pub const SHARED_LIBRARY: &str = if IS_APPLE { "libSPIRV-Tools-shared.dylib" } else { "libSPIRV-Tools-shared.so" };
/// What a program that was linked with the shared library asks the loader for.
pub const SONAME: &str = if IS_APPLE { "@rpath/libSPIRV-Tools-shared.dylib" } else { SHARED_LIBRARY };

/// SPIRV-Tools' other libraries. Here each is another name of `libSPIRV-Tools.a`.
pub const PARTS: [&str; 5] =
    ["SPIRV-Tools-diff", "SPIRV-Tools-link", "SPIRV-Tools-lint", "SPIRV-Tools-opt", "SPIRV-Tools-reduce"];

pub struct Built {
    folder: PathBuf,
    /// The flags that link what the static library needs.
    pub system_libraries: Vec<String>,
}

pub fn build(debug: bool) -> Result<Built> {
    let (profile, folder) = if debug { ("dev", "debug") } else { ("library", "library") };
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["rustc", "--locked", "--color=never", "--package=kferry-capi", "--lib", "--profile", profile]);
    cargo.args(["--crate-type=staticlib,cdylib", "--", "--print=native-static-libs"]);
    cargo.arg(format!("-Clink-arg=-Wl,{},{SONAME}", if IS_APPLE { "-install_name" } else { "-soname" }));
    let notes = String::from_utf8(peers::run(cargo.current_dir(peers::workspace()))?.stderr)?;
    let flags = notes.lines().find_map(|line| line.strip_prefix("note: native-static-libs:"));
    let flags = flags.context("rustc did not name the system's libraries")?.split_whitespace();
    // A compiler adds these itself, in the form that suits the link: `-static` has no libgcc_s.
    let system_libraries = flags.filter(|flag| !matches!(*flag, "-lc" | "-lgcc_s")).map(str::to_owned).collect();
    Ok(Built { folder: peers::target().join(folder), system_libraries })
}

impl Built {
    pub fn install(&self, lib: &Path) -> Result<()> {
        let shared = self.folder.join(format!("libkferry_capi{}", env::consts::DLL_SUFFIX));
        copy(&shared, &lib.join(SHARED_LIBRARY), Mode::Executable)?;

        let (work, mut archive) = (tempfile::tempdir()?, self.folder.join("libkferry_capi.a"));
        if cfg!(target_os = "linux") {
            archive = seal(&archive, work.path())?;
        }
        let whole = lib.join("libSPIRV-Tools.a");
        copy(&archive, &whole, Mode::Plain)?;
        for part in PARTS {
            let name = lib.join(format!("lib{part}.a"));
            // If an old file stays, making the link tells of it.
            let _ = fs::remove_file(&name);
            fs::hard_link(&whole, &name).with_context(|| format!("cannot write {}", name.display()))?;
        }
        Ok(())
    }
}

/// Makes an archive that defines only what the headers declare. Rust's runtime would clash with a client's own copy.
fn seal(archive: &Path, work: &Path) -> Result<PathBuf> {
    let (functions, object, sealed) = (declared_functions()?, work.join("kferry.o"), work.join("sealed.a"));
    let mut link = Command::new("ld");
    link.args(["--relocatable", "--gc-sections", "--force-group-allocation", "-o"]).arg(&object);
    peers::run(link.args(functions.iter().map(|name| format!("--require-defined={name}"))).arg(archive))?;
    let mut hide = Command::new("objcopy");
    hide.args(["--strip-unneeded", "--remove-section=.llvmbc", "--remove-section=.llvmcmd"]);
    peers::run(hide.args(functions.iter().map(|name| format!("--keep-global-symbol={name}"))).arg(&object))?;
    peers::run(Command::new("ar").arg("rcsD").arg(&sealed).arg(&object))?;
    Ok(sealed)
}

fn declared_functions() -> Result<Vec<String>> {
    let (declaration, mut names) = (Regex::new(r"(?m)^SPIRV_TOOLS_EXPORT [^(]*?(\w+)\(")?, Vec::new());
    for header in peers::files_with_extension(&include(), "h")? {
        names.extend(declaration.captures_iter(&fs::read_to_string(header)?).map(|found| found[1].to_owned()));
    }
    Ok(names)
}
