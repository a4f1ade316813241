//! `kferry dis` on damaged modules with its memory capped, and on pipes and redirected streams.
#![cfg(target_os = "linux")]

#[path = "../../spirv/tests/generate/mod.rs"]
mod generate;

use std::fs;
use std::process::{Command, Stdio};

use fastrand::Rng;
use kferry_spirv::Module;
use tempfile::TempDir;

const KFERRY: &str = env!("CARGO_BIN_EXE_kferry");

fn sound_module() -> Vec<u32> {
    generate::module(1, generate::Avoid { peer_faults: false })
}

/// Gives the error lines of one run over all the modules, in 1 GiB of address space.
fn errors_under_cap(modules: &[Vec<u32>]) -> Vec<String> {
    let folder = TempDir::new().unwrap();
    for (number, words) in modules.iter().enumerate() {
        fs::write(folder.path().join(format!("{number}.spv")), bytemuck::cast_slice(words)).unwrap();
    }
    let script = "ulimit -v 1048576 && exec \"$0\" dis --comment --nested-indent --reorder-blocks *.spv >/dev/null";
    let output = Command::new("sh").args(["-c", script, KFERRY]).current_dir(&folder).output().unwrap();
    let stderr = String::from_utf8_lossy(&output.stderr);
    assert_eq!(output.status.code(), Some(1), "{stderr}");
    stderr.lines().filter(|line| line.contains(": error: ")).map(str::to_owned).collect()
}

#[test]
fn every_truncation_within_an_instruction_is_an_error() {
    let words = sound_module();
    let starts = Vec::from_iter(Module::parse(&words).unwrap().instructions().map(|found| found.byte_offset() / 4));
    let cuts = Vec::from_iter((0..200).filter(|cut| !starts.contains(cut)).map(|cut| words[..cut].to_vec()));
    assert_eq!(errors_under_cap(&cuts).len(), cuts.len());
}

#[test]
fn mutants_are_listed_or_refused() {
    let (words, mut random) = (sound_module(), Rng::with_seed(1));
    let module = Module::parse(&words).unwrap();
    let any_instruction = |random: &mut Rng| module.instruction(random.usize(..module.instructions().len())).words();
    let mutants = Vec::from_iter((0..2000).map(|_| {
        let mut mutant = words[..module.instruction(3).byte_offset() / 4].to_vec();
        (0..8).for_each(|_| mutant.extend(any_instruction(&mut random)));
        let at = random.usize(1..mutant.len());
        mutant[at] = [0, 1, u32::MAX, random.u32(..), mutant[at] ^ 1 << random.u32(0..32)][random.usize(0..5)];
        mutant
    }));
    let errors = errors_under_cap(&mutants);
    assert!((500..2000).contains(&errors.len()), "{}", errors.len());
    assert!(errors.iter().all(|error| error.contains("error: at byte 0x")));
}

#[test]
fn a_huge_bound_is_an_error_unless_such_ids_are_used() {
    let with_void_as = |id| vec![0x0723_0203, 0x0001_0000, 0, u32::MAX, 0, 0x0002_0013, id];
    assert_eq!(
        errors_under_cap(&[with_void_as(1), with_void_as(u32::MAX - 1)]),
        ["0.spv: error: at byte 0xc: the id bound is 4294967295, but the highest id is 1 [huge-bound]"]
    );
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, bytemuck::cast_slice(&sound_module())).unwrap();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output =
        Command::new(KFERRY).arg("dis").arg(file.path()).stdout(writer).stderr(Stdio::piped()).output().unwrap();
    assert_eq!((output.status.code(), &output.stderr[..]), (Some(0), &b""[..]));
}

#[test]
fn a_redirected_stream_keeps_what_it_holds() {
    let folder = TempDir::new().unwrap();
    let script =
        "echo OpNop | \"$0\" as && { echo first; \"$0\" dis --no-header --no-indent out.spv -o /dev/stdout; } >log";
    assert!(Command::new("sh").args(["-c", script, KFERRY]).current_dir(&folder).status().unwrap().success());
    assert_eq!(fs::read_to_string(folder.path().join("log")).unwrap(), "first\nOpNop\n");
}
