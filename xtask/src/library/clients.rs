//! Builds our client programs on both installs, in each usual way, and compares what they print.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;

use super::{Sides, ensure_same, output_on, programs, stdout};
use crate::install::SHARED_LIBRARY;
use crate::peers;

/// Each with the package that it needs. The peer's shared library has no optimizer.
const CLIENTS: [(&str, &str); 5] = [
    ("classes.cpp", "SPIRV-Tools"),
    ("passes.cpp", "SPIRV-Tools"),
    ("optimizer.c", "SPIRV-Tools"),
    ("threads.c", "SPIRV-Tools"),
    ("tools.c", "SPIRV-Tools-shared"),
];

pub fn compare(sides: &Sides) -> Result<()> {
    let (peer, ours) = rayon::join(|| build_with_cmake(sides, &sides.peer), || build_with_cmake(sides, &sides.ours));
    let cmake_builds = [(&sides.peer, peer?), (&sides.ours, ours?)];
    CLIENTS.par_iter().try_for_each(|&(source, package)| {
        let on_peer = build_with_pkg_config(sides, &sides.peer, source, package)?;
        let expected = output_on(&sides.peer, &mut Command::new(&on_peer))?;
        let check = |how: &str, found: String| ensure_same(&format!("{source}, {how}"), &expected, &found);

        let on_ours = build_with_pkg_config(sides, &sides.ours, source, package)?;
        check("pkg-config", output_on(&sides.ours, &mut under_valgrind(&on_ours))?)?;
        // Valgrind runs one thread at a time.
        check("pkg-config, without valgrind", output_on(&sides.ours, &mut Command::new(&on_ours))?)?;
        for (prefix, folder) in &cmake_builds {
            check("CMake", output_on(prefix, &mut Command::new(folder.join(source).with_extension("")))?)?;
        }
        if source.ends_with(".c") {
            let mixed = if package == "SPIRV-Tools-shared" { on_peer } else { build_on_both(sides, source)? };
            ensure_loads_ours(sides, &mixed)?;
            check("the peer's header on our library", output_on(&sides.ours, &mut Command::new(mixed))?)?;
        }
        println!("{source}: the same {} lines on both, and no leak", expected.lines().count());
        Ok(())
    })
}

/// Gives the folder of the programs.
fn build_with_cmake(sides: &Sides, prefix: &Path) -> Result<PathBuf> {
    let folder = place(sides, prefix, "cmake")?;
    let mut configure = Command::new("cmake");
    peers::run(configure.env("CMAKE_PREFIX_PATH", prefix).arg("-S").arg(programs()).arg("-B").arg(&folder))?;
    peers::run(Command::new("cmake").arg("--build").arg(&folder))?;
    Ok(folder)
}

pub fn build_with_pkg_config(sides: &Sides, prefix: &Path, source: &str, package: &str) -> Result<PathBuf> {
    let mut ask = Command::new("pkg-config");
    let flags =
        stdout(ask.env("PKG_CONFIG_LIBDIR", prefix.join("lib/pkgconfig")).args(["--cflags", "--libs", package]))?;
    let program = place(sides, prefix, source)?;
    let mut compile = compiler(source, &program);
    // The peer's libraries need the C++ library that was installed with them.
    compile.arg("-Xlinker").arg("-rpath-link").arg("-Xlinker").arg(prefix.join("lib"));
    peers::run(compile.args(shlex::split(&flags).context("pkg-config left a quote open")?))?;
    Ok(program)
}

/// With the peer's header and our shared library.
fn build_on_both(sides: &Sides, source: &str) -> Result<PathBuf> {
    let program = sides.work.join(format!("mixed-{source}"));
    let mut compile = compiler(source, &program);
    peers::run(compile.arg("-I").arg(sides.peer.join("include")).arg(sides.ours.join("lib").join(SHARED_LIBRARY)))?;
    Ok(program)
}

fn compiler(source: &str, program: &Path) -> Command {
    let mut compiler = Command::new(if source.ends_with(".c") { "cc" } else { "c++" });
    compiler.arg("-pthread").arg(programs().join(source)).arg("-o").arg(program);
    compiler
}

fn place(sides: &Sides, prefix: &Path, name: &str) -> Result<PathBuf> {
    Ok(sides.work.join(format!("{}-{name}", prefix.file_name().context("the prefix has no name")?.display())))
}

/// A program that still found the peer's library would pass whatever ours does.
fn ensure_loads_ours(sides: &Sides, program: &Path) -> Result<()> {
    let loaded = output_on(&sides.ours, Command::new("ldd").arg(program))?;
    let ours = format!("\t{SHARED_LIBRARY} => {}", sides.ours.display());
    ensure!(loaded.contains(&ours), "{} does not load our library:\n{loaded}", program.display());
    Ok(())
}

fn under_valgrind(program: &Path) -> Command {
    let mut valgrind = Command::new("valgrind");
    valgrind.args(["--quiet", "--error-exitcode=1", "--leak-check=full", "--show-leak-kinds=all"]);
    // A larger move of the stack pointer is the library's change to a stack of its own.
    valgrind.args(["--errors-for-leak-kinds=all", "--max-stackframe=65536"]).arg(program);
    valgrind
}
