//! Fragment shaders that put each derivative under each kind of control flow, on each kind of condition.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};
use tempfile::TempDir;

use crate::peers;

/// The peer never ends on some loops.
const PEER_SECONDS: &str = "1";

const HEAD: &str = "#version 450
layout(location = 0) in vec2 uv;
layout(location = 1) flat in int kind;
layout(location = 0) out vec4 color;
layout(binding = 0) uniform sampler2D image;
layout(binding = 1) uniform Settings { int count; int table[8]; };
layout(binding = 2) buffer Counters { int counter; };
layout(push_constant) uniform Push { int pushed; };
int same(int value) { return value; }
int global;
";

/// Each integer, and whether it can differ within a quad.
const VALUES: [(&str, bool); 11] = [
    ("int(uv.x)", true),
    ("int(gl_FragCoord.y)", true),
    ("counter", true),
    ("atomicAdd(counter, 1)", true),
    ("table[int(uv.y)]", true),
    ("same(int(textureLod(image, uv, 0).x))", true),
    ("count", false),
    ("pushed", false),
    ("kind", false),
    ("table[count]", false),
    ("same(count)", false),
];

/// `V` stands for the value and `D` for the derivative. In the last two, control flow has come together again.
const SHAPES: [(&str, bool); 12] = [
    ("void main() { if (V > 1) D; }", true),
    ("void main() { if (V > 1) color = vec4(1); else if (count > 2) D; }", true),
    ("void main() { int n = V; for (int i = 0; i < n; i++) D; }", true),
    ("void main() { for (int i = 0; i < count; i++) { D; if (V > i) break; } }", true),
    ("void main() { switch (V) { case 1: D; break; default: color = vec4(2); } }", true),
    ("void main() { if (V > 1) discard; D; }", true),
    ("void main() { if (V > 1) return; D; }", true),
    ("void main() { int n = 0; if (V > 1) n = pushed; if (n > 3) D; }", true),
    ("void f(int n) { if (n > 1) D; } void main() { f(V); }", true),
    ("void f() { D; } void main() { global = V; if (global > 1) f(); }", true),
    ("void main() { if (V > 1) color = vec4(1); D; }", false),
    ("void main() { for (int i = 0; i < count; i++) { D; if (V > i) continue; color.x += 1; } }", false),
];

const DERIVATIVES: [&str; 5] = [
    "color += texture(image, uv)",
    "color.xy += dFdx(uv)",
    "color.x += fwidthFine(uv.x)",
    "color += textureProj(image, vec3(uv, 2))",
    "color.xy += textureQueryLod(image, uv)",
];

pub fn run(kferry: &Path, every: usize) -> Result<()> {
    let (work, tools) = (TempDir::new()?, peers::installed("khronos", "khronos/bin")?);
    let glslang = peers::installed("khronos", "glsl/bin/glslang")?;
    let run = |program: &Path, line: &str| peers::run(Command::new(program).args(line.split(' ')).current_dir(&work));
    let cases = SHAPES.iter().flat_map(|shape| VALUES.iter().map(move |value| (shape, value)));
    // By whether there is a fault: how many modules, and in how many of them the peer finds one.
    let (mut counts, mut failures) = ([[0; 2]; 2], 0);
    for (((shape, is_exposed), (value, differs)), derivative) in cases.zip(DERIVATIVES.iter().cycle()).step_by(every) {
        let code = shape.replace('V', value).replace("D;", &format!("{derivative};"));
        fs::write(work.path().join("a.frag"), format!("{HEAD}{code}\n"))?;
        run(&glslang, "-V a.frag -o plain.spv")?;
        run(&tools.join("spirv-opt"), "-O plain.spv -o optimized.spv")?;
        let is_faulty = *is_exposed && *differs;
        for module in ["plain.spv", "optimized.spv"] {
            let finds = |output: std::process::Output| {
                String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).contains("derivative with divergent")
            };
            let is_found = finds(run(kferry, &format!("lint {module}"))?);
            ensure!(is_found == is_faulty, "{module}: the finding is {is_found} for {code}");
            let row = &mut counts[if is_faulty { 1 } else { 0 }];
            row[0] += 1;
            let mut peer = Command::new("timeout");
            let output =
                peer.arg(PEER_SECONDS).arg(tools.join("spirv-lint")).arg(module).current_dir(&work).output()?;
            failures += u32::from(!output.status.success());
            row[1] += u32::from(finds(output));
        }
    }
    let [[sound, false_alarms], [faulty, found]] = counts;
    println!("{faulty} modules with a divergent derivative: kferry finds all, and the peer {found}");
    println!("{sound} modules without one: kferry warns of none, and the peer of {false_alarms}");
    println!("The peer failed or ran out of time on {failures}");
    ensure!(found > 0, "the peer found nothing, so its messages may have changed");
    Ok(())
}
