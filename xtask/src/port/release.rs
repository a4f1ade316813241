//! What `--rocm 5.2` writes must be in that release's headers.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};

use crate::peers;

/// The parts of the name table that HIP's own headers declare.
const LIBRARIES: [&str; 5] = ["runtime", "driver", "device", "complex", "rtc"];

pub fn names_are_declared() -> Result<()> {
    let mut headers = peers::files_under(Path::new("/usr/include/hip"))?;
    headers.retain(|path| !path.to_string_lossy().contains("nvidia_") && !path.ends_with("hip_prof_str.h"));
    let of_clang = peers::files_under(Path::new("/usr/lib/llvm-15/lib/clang"))?;
    headers.extend(of_clang.into_iter().filter(|path| path.to_string_lossy().contains("__clang_hip")));
    let text = headers
        .iter()
        .map(|path| Ok(String::from_utf8_lossy(&fs::read(path)?).into_owned()))
        .collect::<Result<String>>()?;
    let declared: BTreeSet<_> = text.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_').collect();

    let (mut count, mut missing) = (0, Vec::new());
    for library in LIBRARIES {
        for row in fs::read_to_string(peers::workspace().join(format!("crates/port/data/names/{library}.txt")))?.lines()
        {
            let words: Vec<_> = row.split(" | ").next().unwrap_or(row).split(' ').collect();
            let &[name, target, ..] = &words[..] else { continue };
            let is_later =
                words.iter().any(|word| word.strip_prefix("since=").is_some_and(|since| since > super::builds::ROCM));
            let target = if target == "=" { name } else { target };
            if name == "#" || is_later || ["-", "drop"].contains(&target) {
                continue;
            }
            count += 1;
            let last = target.rsplit("::").next().unwrap_or(target);
            if !(declared.contains(last)
                || Path::new("/usr/include").join(target).is_file()
                || is_made_by_macro(target))
            {
                missing.push(format!("{name} {target}"));
            }
        }
    }
    ensure!(missing.is_empty(), "ROCm 5.2 lacks these, so their rows need a `since=`:\n{}", missing.join("\n"));
    println!("ROCm 5.2's headers have the {count} names that the table gives it");
    Ok(())
}

/// The headers paste these names together.
fn is_made_by_macro(name: &str) -> bool {
    name.starts_with("make_") && name.ends_with(|last: char| last.is_ascii_digit())
}
