//! The optimizer, and how its time grows.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use super::timing::{measure, one_process_each};
use super::{Bench, Page, compile, modules, spirv_tools_release};
use crate::peers;

/// What a shader has many of, how many at first, and what follows [`PRELUDE`] in it.
type Shape = (&'static str, usize, fn(usize) -> String);

const PRELUDE: &str = "#version 450
#extension GL_EXT_control_flow_attributes : require
layout(binding = 0) buffer Data { float v[]; };
";

const SHAPES: [Shape; 10] = [
    ("rounds of an unrolled loop", 1024, |count| {
        main(&format!("[[unroll]] for (int i = 0; i < {count}; i++) if (v[i] > s) s += v[i + 1];"))
    }),
    ("statements in one block", 2000, |count| main(&each(count, |i| format!("s = s * v[{i}] + 1; v[{}] = s;", i / 2)))),
    ("branches, each with a variable", 1000, |count| {
        let branch = |i| format!("float x{i} = 1; if (v[{i}] > s) {{ x{i} = s; s++; }}");
        main(&(each(count, branch) + &each(count, |i| format!("s *= x{i};"))))
    }),
    ("early returns", 1000, |count| {
        format!("float f(float s) {{ {} return s; }}", each(count, |i| format!("if (v[{i}] > s++) return s;")))
            + &main("s = f(s);")
    }),
    ("loops", 500, |count| main(&each(count, |i| format!("for (int i = 0; i < v[{i}]; i++) s += v[i] * v[0];")))),
    ("levels of nesting", 90, |count| {
        main(&(each(count, |i| format!("if (v[{i}] > s) {{ s += v[1];")) + &"s *= 3; }".repeat(count)))
    }),
    ("cases of a switch", 1000, |count| {
        main(&format!("switch (int(s)) {{ {} }}", each(count, |i| format!("case {i}: s *= v[{i}]; break;"))))
    }),
    ("elements of a local array", 1000, |count| {
        let (fill, sum) = (each(count, |i| format!("a[{i}] = s++;")), each(count, |i| format!("s *= a[{i}];")));
        main(&format!("float a[{count}]; {fill} {sum}"))
    }),
    ("functions that main calls", 300, |count| {
        each(count, |i| format!("float f{i}(float s) {{ if (s > v[{i}]) return 1; return s * 3; }}"))
            + &main(&each(count, |i| format!("s = f{i}(s);")))
    }),
    ("functions that each call the last", 200, |count| {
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

pub fn run(bench: &Bench, page: &mut Page) -> Result<()> {
    let ([peer, ours], output) = (bench.spirv_tool("spirv-opt")?, bench.file("out.spv"));
    let optimize = |program: &Path, inputs: &[PathBuf]| one_process_each(&[&program, &"-O"], inputs, &[&"-o", &output]);
    let both = |inputs: &[PathBuf], rounds| measure([&optimize(&peer, inputs), &optimize(&ours, inputs)], rounds);
    let grown = |modules: [Result<PathBuf>; 2]| {
        let [small, large] = modules;
        measure([&optimize(&ours, &[small?]), &optimize(&ours, &[large?])], 3)
    };
    page.section(
        "Optimizing",
        "Both sides validate their input. [Optimizing](optimizing.md#size) compares the results' sizes.",
    );
    page.beside(&spirv_tools_release()?);
    page.headline("`opt -O`, libclc", &both(&modules("large")?, 1)?);
    page.headline("`opt -O`, shaders", &both(&modules("vulkan")?, 3)?);
    page.compare("`opt -O`, a loop unrolled 1,024 times", &both(&[shader(bench, &SHAPES[0], 1)?], 1)?);

    page.growth();
    for shape @ (name, count, _) in &SHAPES {
        page.grow(&format!("{count} {name}"), grown([1, 10].map(|times| shader(bench, shape, times)))?);
    }
    page.grow("20 generated kernels", grown([20, 200].map(|count| kernels(bench, count)))?);
    Ok(())
}

fn shader(bench: &Bench, (name, count, text): &Shape, times: usize) -> Result<PathBuf> {
    let (source, module) = (bench.file("shape.comp"), bench.file(&format!("{name} {times}.spv")));
    fs::write(&source, PRELUDE.to_owned() + &text(count * times))?;
    peers::run(Command::new(peers::installed("khronos", "glsl/bin/glslc")?).arg(source).arg("-o").arg(&module))?;
    Ok(module)
}

fn kernels(bench: &Bench, count: u64) -> Result<PathBuf> {
    let source = compile::generated(bench, count)?;
    let module = source.with_extension("spv");
    peers::run(Command::new(&bench.kferry).args(["cc", "-w"]).arg(source).arg("-o").arg(&module))?;
    Ok(module)
}
