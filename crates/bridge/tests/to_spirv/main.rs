//! Each `.cases` file here holds modules of LLVM IR, each after a line `=== NAME`. Every module that is translated
//! must be valid. Its comments say what else must hold:
//!
//! | Line | Meaning |
//! |---|---|
//! | `;+ TEXT`, `;- TEXT` | The listing has, or lacks, the text |
//! | `;! TEXT` | A message has the text. Without such a line there is no message |
//! | `;version 1.N`, `;triple TRIPLE`, `;ext +NAME` | Options |

use kferry_bridge::{ToSpirv, Translated, to_spirv};
use kferry_spirv::{DisassembleOptions, Version, disassemble};

const FILES: [&str; 3] = [include_str!("code.cases"), include_str!("handles.cases"), include_str!("modules.cases")];

fn cases() -> impl Iterator<Item = (&'static str, &'static str)> {
    FILES
        .iter()
        .flat_map(|file| file.split("=== ").skip(1))
        .map(|case| case.split_once('\n').expect("a name and a text"))
}

fn lines<'a>(text: &'a str, mark: &'a str) -> impl Iterator<Item = &'a str> {
    text.lines().filter_map(move |line| line.strip_prefix(mark))
}

fn options(text: &str) -> ToSpirv {
    let mut options = ToSpirv::default();
    options.triple = lines(text, ";triple ").next().map(str::to_owned);
    options.extensions = lines(text, ";ext ").map(|rule| (rule.starts_with('+'), rule[1..].to_owned())).collect();
    let minor = lines(text, ";version 1.").find_map(|minor| minor.parse().ok());
    options.max_version = minor.map_or(Version::LATEST, |minor| Version::new(1, minor));
    options
}

/// The listing, or the first reason why it is not valid. It is empty if there is no module.
fn valid_listing(translated: &Translated) -> Result<String, String> {
    let Some(module) = &translated.module else { return Ok(String::new()) };
    let (words, mut listing) = (module.to_words().expect("no instruction is too long"), Vec::new());
    if let Some(error) = kferry_validate::validate(&words, &kferry_validate::Options::default()).errors().next() {
        return Err(format!("{} in {:?}", error.diagnostic, error.place.as_ref().map(|place| &place.text)));
    }
    let view = kferry_spirv::Module::parse(&words).expect("it is valid");
    disassemble(&view, &DisassembleOptions::default(), &mut listing).expect("memory takes it");
    Ok(String::from_utf8_lossy(&listing).into_owned())
}

fn check(text: &str) -> Result<(), String> {
    let translated = to_spirv(&kferry_llvm::read(text.as_bytes()).map_err(|error| error.to_string())?, &options(text));
    let listing = valid_listing(&translated)?;
    let messages: String = translated.diagnostics.iter().map(|diagnostic| format!("{diagnostic}\n")).collect();
    let fault = lines(text, ";+ ").find(|wanted| !listing.contains(wanted));
    let fault = fault.or(lines(text, ";- ").find(|unwanted| listing.contains(unwanted)));
    let fault = fault.or(lines(text, ";! ").find(|wanted| !messages.contains(wanted)));
    let fault =
        fault.or((!messages.is_empty() && !text.contains("\n;! ") && !text.starts_with(";! ")).then_some("no message"));
    fault.map_or(Ok(()), |fault| Err(format!("`{fault}` does not hold:\n{messages}{listing}")))
}

#[test]
fn each_case_holds() {
    let faults: Vec<_> = cases().filter_map(|(name, text)| Some(format!("{name}: {}", check(text).err()?))).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

/// One word of a case takes the place of another, once or throughout. What LLVM's rules still allow is translated.
#[test]
fn a_changed_case_is_refused_or_gives_a_valid_module() {
    let texts: Vec<String> = cases()
        .map(|case| case.1.lines().filter(|line| !line.starts_with(';')).collect::<Vec<_>>().join("\n"))
        .collect();
    let types = [
        "i1",
        "i7",
        "i8",
        "i32",
        "i64",
        "i65",
        "half",
        "double",
        "ptr",
        "<1 x i1>",
        "<3 x i16>",
        "<5 x float>",
        "{}",
        "[0 x i8]",
        "<2 x ptr>",
        "{i1, ptr}",
    ];
    let (mut random, mut translated_count) = (fastrand::Rng::with_seed(1), 0);
    let rounds = std::env::var("KFERRY_ROUNDS").map_or(1500, |rounds| rounds.parse().expect("a number"));
    let mut faults = Vec::new();
    for _ in 0..rounds {
        let text = &texts[random.usize(..texts.len())];
        let words: Vec<&str> = text.split([' ', ',', '\n', '(', ')']).filter(|word| !word.is_empty()).collect();
        let old = words[random.usize(..words.len())];
        let is_type = types.contains(&old) || old == "float";
        let new = if is_type { types[random.usize(..types.len())] } else { words[random.usize(..words.len())] };
        let changed = text.replacen(old, new, if is_type && random.u8(..4) > 0 { usize::MAX } else { 1 });
        let Ok(module) = kferry_llvm::read(changed.as_bytes()) else { continue };
        let translated = to_spirv(&module, &ToSpirv::default());
        translated_count += translated.module.iter().count();
        if let Err(fault) = valid_listing(&translated)
            && !translated.has_verbatim_parts
        {
            faults.push(format!(
                "{fault}, after `{old}` became `{new}` in {:?}",
                text.lines().find(|line| line.starts_with("define"))
            ));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    assert!(translated_count > rounds / 20, "only {translated_count} were translated");
}
