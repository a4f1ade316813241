//! `kferry reduce` with real tests, which are shell commands.
#![cfg(unix)]

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Command, Output, Stdio};

use tempfile::TempDir;

const KFERRY: &str = env!("CARGO_BIN_EXE_kferry");
const SOURCE: &str = "
    static int helper(int a, int b) { return a > b ? a - b : a % 7; }
    kernel void work(global int *out, int n) {
        for (int i = 0; i < n; i++) {
            if (out[i] > 3) barrier(CLK_LOCAL_MEM_FENCE);
            out[i] = helper(out[i] * n, i);
        }
    }";
const HAS_BOTH: &str = r#"case "$("$0" dis "$1")" in *OpControlBarrier*OpSRem*) ;; *) exit 1; esac"#;

/// A directory with `in.spv`, which is also the temporary directory.
fn sandbox() -> TempDir {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("in.cl"), SOURCE).unwrap();
    assert!(kferry(&folder).args(["cc", "in.cl"]).status().unwrap().success());
    folder
}

fn kferry(folder: &TempDir) -> Command {
    let mut command = Command::new(KFERRY);
    command.current_dir(folder).env("TMPDIR", folder.path());
    command
}

fn reducer(folder: &TempDir, flags: &[&str], test: &str) -> Command {
    let mut command = kferry(folder);
    command.args(["reduce", "in.spv", "-o", "out.spv"]).args(flags).args(["--", "sh", "-c", test, KFERRY]);
    command
}

/// Gives the listing of the result, which must be valid and leave no other file behind.
fn result(folder: &TempDir) -> String {
    assert!(kferry(folder).args(["val", "out.spv"]).status().unwrap().success());
    assert_eq!(fs::read_dir(folder).unwrap().count(), 3);
    String::from_utf8(kferry(folder).args(["dis", "--no-header", "out.spv"]).output().unwrap().stdout).unwrap()
}

fn reduce(flags: &[&str], test: &str) -> (String, String) {
    let folder = sandbox();
    let Output { status, stderr, .. } = reducer(&folder, flags, test).output().unwrap();
    let log = String::from_utf8(stderr).unwrap();
    assert!(status.success(), "{log}");
    (result(&folder), log)
}

#[test]
fn the_result_is_small_and_the_same_for_any_number_of_jobs() {
    let (listing, log) = reduce(&["-j1"], HAS_BOTH);
    assert!(listing.contains("OpControlBarrier") && listing.contains("OpSRem"), "{listing}");
    assert!(listing.lines().count() <= 22 && !listing.contains("OpBranch"), "{listing}");
    let (parallel_listing, parallel_log) = reduce(&["-j3"], HAS_BOTH);
    assert_eq!(parallel_listing, listing);
    assert_eq!(parallel_log.split("done").next(), log.split("done").next());
}

#[test]
fn limits_and_targets_are_kept() {
    assert!(reduce(&["--step-limit=2", "-j1"], HAS_BOTH).1.contains("reached the step limit after 3 test runs"));
    let folder = sandbox();
    let original = kferry(&folder).args(["dis", "--raw-id", "in.spv"]).output().unwrap().stdout;
    let original = String::from_utf8(original).unwrap();
    let kernel = original.split("OpEntryPoint Kernel %").nth(1).unwrap().split(' ').next().unwrap();
    let (listing, _) = reduce(&["--target-function", kernel], "true");
    assert!(!listing.contains("OpControlBarrier") && listing.contains("OpSRem"), "{listing}");
}

#[test]
fn the_original_is_tested_first() {
    let folder = sandbox();
    let Output { status, stderr, .. } = reducer(&folder, &[], "echo wrong path; exit 3").output().unwrap();
    let expected =
        "error: in.spv is not interesting to begin with: the test ended with exit status: 3\n    wrong path\n";
    assert_eq!((status.code(), &*String::from_utf8(stderr).unwrap()), (Some(1), expected));
    let late = reducer(&folder, &["--timeout", "0.05"], "sleep 60").output().unwrap();
    assert!(String::from_utf8(late.stderr).unwrap().contains("ran out of time"));
    assert!(!folder.path().join("out.spv").exists());
}

#[test]
fn an_interrupt_leaves_the_best_result() {
    let folder = sandbox();
    let hangs_after_a_success = "cmp -s in.spv out.spv || [ ! -e out.spv ] || sleep 60";
    let mut child = reducer(&folder, &["-j1"], hangs_after_a_success).stderr(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
    assert!(lines.next().unwrap().starts_with("step 1"));
    rustix::process::kill_process(rustix::process::Pid::from_child(&child), rustix::process::Signal::INT).unwrap();
    assert!(lines.last().unwrap().starts_with("interrupted"));
    assert_eq!(child.wait().unwrap().code(), Some(130));
    result(&folder);
    let size = |name| fs::metadata(folder.path().join(name)).unwrap().len();
    assert!(size("out.spv") < size("in.spv"));
}
