//! The same generated LLVM IR runs through `lli` on this machine, and through `kferry llvm` on Intel's driver.

use std::fmt::Write;
use std::fs;
use std::ops::Range;
use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};
use fastrand::Rng;
use rayon::prelude::*;
use tempfile::TempDir;

use super::cases::{SLOT_BYTES, case};
use crate::driver::{Driver, Launch, Memory, Program, Vendor};
use crate::peers;

const CASES: usize = 50;
const WORK_ITEMS: usize = 24;
const INPUT_BYTES: usize = 4 * SLOT_BYTES;
const OUTPUT_BYTES: usize = CASES * SLOT_BYTES;

pub fn run(seeds: Range<u64>) -> Result<()> {
    let (kferry, validator) = (peers::kferry()?, peers::installed("khronos", "khronos/bin/spirv-val")?);
    let (driver, count) = (Driver::new(Vendor::Intel)?.without_vectorizer(), seeds.end - seeds.start);
    let fails = |&seed: &u64| {
        compare(&driver, [&kferry, &validator], seed).inspect_err(|error| println!("seed {seed}: {error:#}")).is_err()
    };
    let faults = seeds.into_par_iter().filter(fails).count();
    println!("{count} programs of {CASES} operations, each on {WORK_ITEMS} inputs; {faults} differ");
    ensure!(faults == 0, "a program differs");
    Ok(())
}

/// Runs of equal bytes reach the ends of every width's range.
fn inputs(random: &mut Rng) -> Vec<u8> {
    let mut bytes = Vec::new();
    while bytes.len() < WORK_ITEMS * INPUT_BYTES {
        let (kind, length) = (random.usize(..12), 1 << random.u32(..5));
        let edge = [0, 0, 0xFF, 0xFF, 0x80, 0x7F, 1, 0x43].get(kind).copied();
        bytes
            .extend((0..if kind < 4 { length } else { length / 4 + 1 }).map(|_| edge.unwrap_or_else(|| random.u8(..))));
    }
    bytes.truncate(WORK_ITEMS * INPUT_BYTES);
    bytes
}

fn compare(driver: &Driver, [kferry, validator]: [&Path; 2], seed: u64) -> Result<()> {
    let (mut random, work) = (Rng::with_seed(seed), TempDir::new()?);
    let written = include_str!("written.ll").split("\n\n").filter(|_| seed == 0);
    let mut cases: Vec<_> =
        written.zip(0..).map(|(text, index)| text.replace("@case", &format!("@case{index}")) + "\n").collect();
    cases.extend((cases.len()..CASES).map(|index| case(&mut random, index)));
    let input = inputs(&mut random);
    let mut shared = cases.concat();
    writeln!(shared, "define internal void @item(ptr addrspace(1) %all, ptr addrspace(1) %results, i64 %id) {{")?;
    writeln!(shared, "%in = getelementptr [{INPUT_BYTES} x i8], ptr addrspace(1) %all, i64 %id")?;
    for index in 0..CASES {
        let ty = format!("[{CASES} x [{SLOT_BYTES} x i8]]");
        writeln!(shared, "%out{index} = getelementptr {ty}, ptr addrspace(1) %results, i64 %id, i64 {index}")?;
        writeln!(shared, "call void @case{index}(ptr addrspace(1) %in, ptr addrspace(1) %out{index})")?;
    }
    shared += "ret void\n}\n";
    let [host, device, bitcode, module] =
        ["host.ll", "device.ll", "device.bc", "device.spv"].map(|name| work.path().join(name));
    fs::write(&host, shared.clone() + &host_program(&input))?;
    fs::write(&device, KERNEL.to_owned() + &shared)?;
    // The code generator gives up on some vectors of wide integers.
    peers::run(Command::new("opt-22").arg("-passes=scalarizer").arg(&host).arg("-o").arg(&bitcode))?;
    let expected = peers::run(Command::new("lli-22").args(["-O0", "--fast-isel=0"]).arg(&bitcode))?.stdout;
    peers::run(Command::new("llvm-as-22").arg(&device).arg("-o").arg(&bitcode))?;
    peers::run(Command::new(kferry).arg("llvm").arg(&bitcode))?;
    peers::run(Command::new(validator).arg(&module))?;
    let launch =
        Launch { kernel: "run".to_owned(), arguments: vec![0, 1], global: [WORK_ITEMS as u64, 1, 1], local: [1; 3] };
    let memories = [Memory::Buffer(input), Memory::Buffer(vec![0; WORK_ITEMS * OUTPUT_BYTES])];
    let found = driver.run(&Program::Spirv(&fs::read(module)?), &memories, &[launch])?.contents.remove(1);
    ensure!(expected.len() == found.len(), "lli wrote {} bytes", expected.len());
    let pairs = expected.chunks(SLOT_BYTES).zip(found.chunks(SLOT_BYTES));
    let Some((place, (expected, found))) = pairs.enumerate().find(|(_, pair)| pair.0 != pair.1) else { return Ok(()) };
    let first = expected.iter().zip(found).take_while(|pair| pair.0 == pair.1).count() & !7;
    let [expected, found] = [expected, found].map(|bytes| &bytes[first..first + 8]);
    anyhow::bail!(
        "from byte {first} on, lli gives {expected:02x?} and the driver {found:02x?} in\n{}",
        cases[place % CASES]
    )
}

const KERNEL: &str = r#"target triple = "spir64"
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
declare i64 @_Z13get_global_idj(i32)
define spir_kernel void @run(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %id = call i64 @_Z13get_global_idj(i32 0)
  call void @item(ptr addrspace(1) %in, ptr addrspace(1) %out, i64 %id)
  ret void
}
"#;

fn host_program(input: &[u8]) -> String {
    let (bytes, size) =
        (input.iter().map(|byte| format!("\\{byte:02X}")).collect::<String>(), WORK_ITEMS * OUTPUT_BYTES);
    let calls =
        (0..WORK_ITEMS).map(|id| format!("call void @item(ptr addrspace(1) @in, ptr addrspace(1) @out, i64 {id})\n"));
    format!(
        "@in = addrspace(1) constant [{} x i8] c\"{bytes}\", align 64
        @out = addrspace(1) global [{size} x i8] zeroinitializer, align 64
        declare i64 @write(i32, ptr addrspace(1), i64)
        define i32 @main() {{\n{}call i64 @write(i32 1, ptr addrspace(1) @out, i64 {size})\nret i32 0\n}}",
        input.len(),
        calls.collect::<String>(),
    )
}
