//! `cargo xtask piglit`: piglit's OpenCL C tests, which carry their own expected values, on a real driver.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use rayon::prelude::*;
use regex::Regex;
use tempfile::TempDir;

use crate::driver::{self, Driver, Vendor};
use crate::peers;

const SPIRV_PEER: &str = "clang-22 --target=spirv64 -O0 -c $OPTS $IN -o $OUT";
const SPIR_PEER: &str =
    "clang-15 -target spir64 -cl-std=CL1.2 -O0 -Xclang -no-opaque-pointers -c -emit-llvm $OPTS $IN -o $OUT";

/// Run piglit's OpenCL C tests through an offline compiler.
///
/// It fails if a test fails that passes both with the driver's own compiler and through the peer.
#[derive(clap::Args)]
pub struct Options {
    /// A shell command in place of `kferry cc`: $IN is the source, $OUT the result, $OPTS the options.
    #[arg(long, value_name = "COMMAND")]
    compile: Option<String>,
    /// The peer's command. For SPIR the default is clang 15's bitcode.
    #[arg(long, value_name = "COMMAND", default_value = SPIRV_PEER, default_value_if("format", "spir", SPIR_PEER))]
    peer: String,
    /// What both commands write.
    #[arg(long, default_value = "spirv", value_parser = ["spirv", "spir"])]
    format: String,
    #[arg(long, default_value = "intel")]
    driver: Vendor,
    /// Take every Nth test.
    #[arg(long, value_name = "N", default_value = "1")]
    every: std::num::NonZeroUsize,
    /// Take the tests whose paths match.
    #[arg(long = "match", value_name = "REGEX", default_value = "")]
    pattern: Regex,
    /// Show what each failing test printed.
    #[arg(long)]
    verbose: bool,
}

impl Options {
    /// For two commands that write SPIR-V for Intel's driver.
    pub fn comparing(compile: String, peer: String, every: std::num::NonZeroUsize) -> Self {
        let (format, pattern) = ("spirv".to_owned(), Regex::new("").expect("it is a pattern"));
        Self { compile: Some(compile), peer, format, driver: Vendor::Intel, every, pattern, verbose: false }
    }

    /// The commands write LLVM's bitcode instead.
    pub fn with_bitcode(self) -> Self {
        Self { format: "spir".to_owned(), ..self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Verdict {
    Passes,
    /// The driver skips or fails it even from source.
    DoesNotCount,
    FailsLikeThePeer,
    Fails,
}

struct Suite<'a> {
    options: &'a Options,
    root: PathBuf,
    driver: Driver,
    compile: String,
}

pub fn run(options: &Options) -> Result<()> {
    let root = peers::installed("sources", "corpus/piglit/usr/lib/x86_64-linux-gnu/piglit")?;
    let mut tests = peers::files_with_extension(&root, "cl")?;
    tests.retain(|test| options.pattern.is_match(&test.to_string_lossy()));
    let tests: Vec<_> = tests.iter().step_by(options.every.get()).collect();
    let (driver, mut compile) = (Driver::new(options.driver)?, driver::compiler(options.compile.as_deref())?);
    if options.compile.is_none() {
        compile += &format!(" --emit {}", options.format);
    }
    let suite = Suite { options, root, driver, compile };
    let verdicts: Vec<_> = tests.par_iter().map(|test| suite.judge(test)).collect::<Result<_>>()?;
    let count = |wanted| verdicts.iter().filter(|&&verdict| verdict == wanted).count();
    let [passes, shared, fails] = [Verdict::Passes, Verdict::FailsLikeThePeer, Verdict::Fails].map(count);
    println!(
        "piglit, {} on {}: {passes} of {} pass; the peer fails {shared} of the others too; {} more do not count",
        options.format,
        driver::name(options.driver),
        passes + shared + fails,
        count(Verdict::DoesNotCount),
    );
    ensure!(passes > 0, "no test passed");
    ensure!(fails == 0, "{fails} tests fail that pass through the peer");
    Ok(())
}

impl Suite<'_> {
    fn judge(&self, test: &Path) -> Result<Verdict> {
        let (passes, log) = self.try_offline(test, &self.compile)?;
        let verdict = if passes {
            return Ok(Verdict::Passes);
        } else if !self.try_with(self.driver.command(&self.tester()), test)?.0 {
            Verdict::DoesNotCount
        } else if self.passes_through_the_peer(test)? {
            Verdict::Fails
        } else {
            Verdict::FailsLikeThePeer
        };
        let log = if self.options.verbose && verdict != Verdict::DoesNotCount { &log } else { "" };
        println!("{log}{verdict:?}: {}", test.strip_prefix(&self.root)?.display());
        Ok(verdict)
    }

    /// A driver that corrupts memory passes some runs by luck, so one pass is not enough.
    fn passes_through_the_peer(&self, test: &Path) -> Result<bool> {
        for _ in 0..8 {
            if !self.try_offline(test, &self.options.peer)?.0 {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn try_offline(&self, test: &Path, compile: &str) -> Result<(bool, String)> {
        let work = TempDir::new()?;
        let status = work.path().join("status");
        let recording = format!("({compile}); code=$?; echo $code >\"$STATUS\"; exit $code");
        let mut tester = self.driver.command_compiling_with(&self.tester(), &recording);
        tester.env("CLSWAP_FORMAT", &self.options.format).env("STATUS", &status);
        let (passes, log) = self.try_with(tester, test)?;
        // A missing compiler must not pass the tests that expect a refusal, nor excuse our failures as the peer's.
        let status = std::fs::read_to_string(status).unwrap_or_default();
        ensure!(status.trim() != "127", "cannot start `{compile}`; see `scripts/setup`");
        ensure!(!passes || !status.is_empty(), "{} passed without the offline compiler", test.display());
        Ok((passes, log))
    }

    fn try_with(&self, mut tester: Command, test: &Path) -> Result<(bool, String)> {
        let output = tester.arg(test).env("LD_LIBRARY_PATH", self.root.join("lib")).output()?;
        let log = String::from_utf8_lossy(&[output.stderr, output.stdout].concat()).into_owned();
        Ok((log.contains(r#"PIGLIT: {"result": "pass""#), log))
    }

    fn tester(&self) -> PathBuf {
        self.root.join("bin/cl-program-tester")
    }
}
