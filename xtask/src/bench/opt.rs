//! `cargo xtask bench opt`: the optimizer beside spirv-opt and clang, and how its time grows.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use tempfile::TempDir;

use super::{Workload, compile, measure, print_comparison, print_heading, spirv_tools};
use crate::peers;

#[derive(clap::Args)]
pub struct Options {
    /// Only the table of growth, which runs no peer.
    #[arg(long)]
    growth: bool,
}

/// What a shader has many of, how many at first, and what follows [`PRELUDE`] in it.
type Shape = (&'static str, usize, fn(usize) -> String);

const PRELUDE: &str = "#version 450
#extension GL_EXT_control_flow_attributes : require
layout(binding = 0) buffer Data { float v[]; };
";

const SHAPES: [Shape; 10] = [
    ("Rounds of an unrolled loop", 1024, |count| {
        main(&format!("[[unroll]] for (int i = 0; i < {count}; i++) if (v[i] > s) s += v[i + 1];"))
    }),
    ("Statements in one block", 2000, |count| main(&each(count, |i| format!("s = s * v[{i}] + 1; v[{}] = s;", i / 2)))),
    ("Branches, each with a variable", 1000, |count| {
        let branch = |i| format!("float x{i} = 1; if (v[{i}] > s) {{ x{i} = s; s++; }}");
        main(&(each(count, branch) + &each(count, |i| format!("s *= x{i};"))))
    }),
    ("Early returns", 1000, |count| {
        format!("float f(float s) {{ {} return s; }}", each(count, |i| format!("if (v[{i}] > s++) return s;")))
            + &main("s = f(s);")
    }),
    ("Loops", 500, |count| main(&each(count, |i| format!("for (int i = 0; i < v[{i}]; i++) s += v[i] * v[0];")))),
    ("Levels of nesting", 90, |count| {
        main(&(each(count, |i| format!("if (v[{i}] > s) {{ s += v[1];")) + &"s *= 3; }".repeat(count)))
    }),
    ("Cases of a switch", 1000, |count| {
        main(&format!("switch (int(s)) {{ {} }}", each(count, |i| format!("case {i}: s *= v[{i}]; break;"))))
    }),
    ("Elements of a local array", 1000, |count| {
        let (fill, sum) = (each(count, |i| format!("a[{i}] = s++;")), each(count, |i| format!("s *= a[{i}];")));
        main(&format!("float a[{count}]; {fill} {sum}"))
    }),
    ("Functions that main calls", 300, |count| {
        each(count, |i| format!("float f{i}(float s) {{ if (s > v[{i}]) return 1; return s * 3; }}"))
            + &main(&each(count, |i| format!("s = f{i}(s);")))
    }),
    ("Functions that each call the last", 200, |count| {
        let link = |i| format!("float f{}(float s) {{ return f{i}(s + v[{i}]) * s; }}", i + 1);
        format!("float f0(float s) {{ return s; }} {} {}", each(count, link), main(&format!("s = f{count}(s);")))
    }),
];

fn main(body: &str) -> String {
    format!("void main() {{ float s = v[0]; {body} v[0] = s; }}")
}

fn each(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|index| line(index) + "\n").collect()
}

pub fn run(options: &Options) -> Result<()> {
    let work = TempDir::new()?;
    let (release, folders) = spirv_tools(work.path())?;
    let (programs, kferry) = (folders.map(|folder| folder.join("spirv-opt")), peers::kferry()?);
    let one_process_each = |program: &Path, inputs: &[PathBuf]| -> Workload {
        let line = |input: &PathBuf| {
            [program, "-O".as_ref(), input, "-o".as_ref(), &work.path().join("out.spv")].map(OsString::from).to_vec()
        };
        inputs.iter().map(line).collect()
    };
    if !options.growth {
        let corpus = |name: &str| peers::files_under(&peers::installed("modules", &format!("corpus/spirv/{name}"))?);
        print_heading(&release);
        for (job, inputs, rounds) in [
            ("vulkan, one process a file", corpus("vulkan")?, 3),
            ("large", corpus("large")?, 1),
            ("a loop unrolled 1,024 times", vec![shader(work.path(), &SHAPES[0], 1)?], 1),
        ] {
            let [theirs, ours] = programs.each_ref().map(|program| one_process_each(program, &inputs));
            print_comparison(job, &measure([&theirs, &ours], rounds)?);
        }
        println!();
        compile::beside_clang(&kferry, "-O2", work.path())?;
        println!();
    }

    println!("| Input | Count | Time | With ten times as many | Ratio | Peak memory then |\n|---|--:|--:|--:|--:|--:|");
    let growth = |name: &str, count: usize, modules: [Result<PathBuf>; 2]| -> Result<()> {
        let [small, large] = modules.map(|module| module.map(|module| one_process_each(&programs[1], &[module])));
        let [small, large] = measure([&small?, &large?], 3)?;
        let [first, second] = [small.seconds * 1e3, large.seconds * 1e3];
        println!(
            "| {name} | {count} | {first:.1} ms | {second:.1} ms | {:.1} | {:.0} MiB |",
            second / first,
            large.peak_mebibytes
        );
        Ok(())
    };
    for shape in &SHAPES {
        growth(shape.0, shape.1, [1, 10].map(|times| shader(work.path(), shape, times)))?;
    }
    growth("Generated kernels", 20, [20, 200].map(|count| kernels(&kferry, work.path(), count)))
}

fn shader(work: &Path, (name, count, text): &Shape, times: usize) -> Result<PathBuf> {
    let (source, module) = (work.join("shape.comp"), work.join(format!("{name} {times}.spv")));
    fs::write(&source, PRELUDE.to_owned() + &text(count * times))?;
    peers::run(Command::new(peers::installed("khronos", "glsl/bin/glslc")?).arg(source).arg("-o").arg(&module))?;
    Ok(module)
}

fn kernels(kferry: &Path, work: &Path, count: u64) -> Result<PathBuf> {
    let (source, module) = (work.join("kernels.cl"), work.join(format!("kernels {count}.spv")));
    fs::write(&source, (0..count).map(crate::compile::program).collect::<String>())?;
    peers::run(Command::new(kferry).args(["cc", "-w"]).arg(source).arg("-o").arg(&module))?;
    Ok(module)
}
