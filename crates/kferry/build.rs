//! Links the program so that it starts quickly on Linux: on a small input, the start is most of a run.

use std::env;

fn main() {
    let is_static = env::var("CARGO_CFG_TARGET_FEATURE").is_ok_and(|features| features.contains("crt-static"));
    if env::var("TARGET").is_ok_and(|target| target.ends_with("-linux-gnu")) && !is_static {
        // Loading the unwinder as `libgcc_s.so` takes a tenth of a short run.
        println!("cargo::rustc-link-lib=static:+whole-archive,-bundle=gcc_eh");
        // So does relocating ten thousand pointers. The price is a fixed address for code that is safe Rust.
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
    if env::var("TARGET").is_ok_and(|target| target.ends_with("-windows-msvc")) {
        // The limits on nesting are set for the 8 MiB that other systems give the main thread, not for 1 MiB.
        println!("cargo::rustc-link-arg-bins=/STACK:8388608");
    }
    println!("cargo::rerun-if-changed=build.rs");
}
