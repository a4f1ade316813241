//! Runs every `tests/**/*.test` script against the built program. `docs/contributing.md` has the
//! format, and `KFERRY_BLESS=1` records what the program prints now.

mod sandbox;
mod script;

use std::fs;
use std::path::Path;
use std::process::ExitCode;

use libtest_mimic::{Arguments, Failed, Trial};
use walkdir::WalkDir;

use sandbox::Sandbox;

fn main() -> ExitCode {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests");
    let aliases = sandbox::make_aliases();
    let trials: Vec<Trial> = WalkDir::new(&root)
        .sort_by_file_name()
        .into_iter()
        .map(|entry| entry.expect("the tests folder is readable").into_path())
        .filter(|path| path.extension().is_some_and(|extension| extension == "test"))
        .map(|path| {
            let name = path.strip_prefix(&root).unwrap().with_extension("").display().to_string();
            let aliases = aliases.path().to_owned();
            // The scripts record Unix's paths, and its words for what a file system refuses.
            Trial::test(name, move || run_script(&path, &aliases)).with_ignored_flag(!cfg!(unix))
        })
        .collect();
    assert!(!trials.is_empty(), "no scripts under {}", root.display());
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

fn run_script(path: &Path, aliases: &Path) -> Result<(), Failed> {
    let expected = fs::read_to_string(path)?;
    let sandbox = Sandbox::new(path, aliases)?;
    let mut actual = String::new();
    for step in script::parse(&expected)? {
        let outcome = sandbox.run(step.command, &step.stdin())?;
        step.check(&outcome)?;
        actual += &step.record(&outcome)?;
    }
    if actual == expected {
        return Ok(());
    }
    if std::env::var_os("KFERRY_BLESS").is_some_and(|value| value == "1") {
        return Ok(fs::write(path, actual)?);
    }
    let same = expected.lines().zip(actual.lines()).take_while(|(left, right)| left == right).count();
    let rest = |text: &str| text.lines().skip(same).take(12).collect::<Vec<_>>().join("\n");
    Err(format!(
        "differs from line {}; if this is right, run again with KFERRY_BLESS=1\nexpected:\n{}\nfound:\n{}",
        same + 1,
        rest(&expected),
        rest(&actual)
    )
    .into())
}
