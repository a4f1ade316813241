//! Links the unwinder into the program. Loading it as `libgcc_s.so` takes a tenth of a short run.

use std::env;

fn main() {
    let is_static = env::var("CARGO_CFG_TARGET_FEATURE").is_ok_and(|features| features.contains("crt-static"));
    if env::var("TARGET").is_ok_and(|target| target.ends_with("-linux-gnu")) && !is_static {
        println!("cargo::rustc-link-lib=static:+whole-archive,-bundle=gcc_eh");
    }
    println!("cargo::rerun-if-changed=build.rs");
}
