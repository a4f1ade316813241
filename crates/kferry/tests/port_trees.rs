//! What scripts cannot show of porting a tree: modes, links, pipes and threads.
#![cfg(unix)]

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;
use std::process::{Command, Output};

use tempfile::TempDir;

const CUDA: &str = "cudaError_t status;\n";

fn port(folder: &TempDir, threads: &str, arguments: &[&str]) -> Output {
    let mut kferry = Command::new(env!("CARGO_BIN_EXE_kferry"));
    kferry.arg("port").args(arguments).current_dir(folder).env("RAYON_NUM_THREADS", threads).output().unwrap()
}

fn write(path: &Path, text: &str, mode: u32) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
    fs::set_permissions(path, Permissions::from_mode(mode)).unwrap();
}

fn mode(path: &Path) -> u32 {
    fs::metadata(path).unwrap().permissions().mode() & 0o777
}

#[test]
fn a_mirror_keeps_modes_and_links() {
    let folder = TempDir::new().unwrap();
    let (source, mirror) = (folder.path().join("src"), folder.path().join("out"));
    let modes = [("a.cu", 0o444), ("shared.cu", 0o666), ("build.sh", 0o755), ("private/b.h", 0o600)];
    modes.iter().for_each(|&(name, mode)| write(&source.join(name), CUDA, mode));
    fs::set_permissions(source.join("private"), Permissions::from_mode(0o700)).unwrap();
    fs::create_dir(source.join("empty")).unwrap();
    let links = [("link.cu", "a.cu"), ("loop", "."), ("dangling", "nowhere")];
    links.iter().for_each(|(link, target)| symlink(target, source.join(link)).unwrap());

    // The first run makes the mirror, and the second finds it there.
    for _ in 0..2 {
        assert!(port(&folder, "2", &["src", "-o-dir", "out"]).status.success());
        modes.iter().for_each(|&(name, wanted)| assert_eq!(mode(&mirror.join(name)), wanted, "{name}"));
        links
            .iter()
            .for_each(|(link, target)| assert_eq!(fs::read_link(mirror.join(link)).unwrap(), Path::new(target)));
        assert_eq!(mode(&mirror.join("private")), 0o700);
        assert!(mirror.join("empty").is_dir());
        assert!(fs::read_to_string(mirror.join("link.cu")).unwrap().contains("hipError_t"));
        assert_eq!(fs::read_to_string(mirror.join("build.sh")).unwrap(), CUDA);
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 2);
    }
}

#[test]
fn links_in_an_old_mirror_do_not_lead_to_the_originals() {
    let folder = TempDir::new().unwrap();
    let at = |name: &str| folder.path().join(name);
    write(&at("src/a.cu"), CUDA, 0o644);
    write(&at("src/sub/b.cu"), CUDA, 0o644);
    fs::create_dir(at("out")).unwrap();
    symlink("../src/a.cu", at("out/a.cu")).unwrap();
    symlink("../src/sub", at("out/sub")).unwrap();
    assert!(!port(&folder, "2", &["src", "-o-dir", "out"]).status.success());
    fs::remove_file(at("out/sub")).unwrap();
    assert!(port(&folder, "2", &["src", "-o-dir", "out"]).status.success());
    for original in ["src/a.cu", "src/sub/b.cu"] {
        assert_eq!(fs::read_to_string(at(original)).unwrap(), CUDA);
    }
}

#[test]
fn editing_in_place_keeps_the_mode_and_the_link() {
    let folder = TempDir::new().unwrap();
    let (real, link) = (folder.path().join("real.cu"), folder.path().join("link.cu"));
    write(&real, CUDA, 0o640);
    symlink("real.cu", &link).unwrap();
    assert!(port(&folder, "1", &["link.cu", "-inplace"]).status.success());
    assert!(link.is_symlink() && mode(&real) == 0o640);
    assert!(fs::read_to_string(real).unwrap().contains("hipError_t"));
}

#[test]
fn a_pipe_in_a_tree_is_reported_and_not_read() {
    let folder = TempDir::new().unwrap();
    write(&folder.path().join("src/a.cu"), CUDA, 0o644);
    assert!(Command::new("mkfifo").arg(folder.path().join("src/pipe.cu")).status().unwrap().success());
    let output = port(&folder, "2", &["src", "-o-dir", "out"]);
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stderr).contains("pipe.cu: it is a pipe"));
    assert!(folder.path().join("out/a.cu").is_file());
}

#[test]
fn the_thread_count_changes_nothing() {
    let folder = TempDir::new().unwrap();
    for number in 0..60 {
        let text = CUDA.repeat(1 + number * 37 % 200) + "void f() { asm(\"mov.u32 %0, %laneid;\"); }\n";
        write(&folder.path().join(format!("src/{}/{number}.cu", number % 7)), &text, 0o644);
    }
    let alone = port(&folder, "1", &["src", "--diff"]);
    assert!(String::from_utf8_lossy(&alone.stderr).contains("60 inline-ptx") && !alone.stdout.is_empty());
    assert_eq!(port(&folder, "8", &["src", "--diff"]), alone);
}
