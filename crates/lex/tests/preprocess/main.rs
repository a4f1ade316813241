mod harness;
mod limits;
mod properties;

use std::path::Path;
use std::{env, fs};

use harness::cases::{self, Case};

/// Puts what the case gives in place of what is recorded.
fn record(case: &mut Case) {
    let (output, symbols) = case.job().run();
    let (is_marked, is_rendered) = (case.section("marked output").is_some(), case.section("rendered").is_some());
    let text = String::from_utf8_lossy(&output.text(&symbols, is_marked)).into_owned();
    let rendered = output.sources.render(&output.messages);
    let messages = rendered.split_inclusive('\n').filter(|line| is_rendered || !line.starts_with(' ')).collect();
    let results = [
        (if is_marked { "marked output" } else { "output" }.to_owned(), text),
        (if is_rendered { "rendered" } else { "messages" }.to_owned(), messages),
    ];
    case.sections.retain(|section| results.iter().all(|result| result.0 != section.0));
    case.sections.extend(results.into_iter().filter(|result| !result.1.is_empty()));
}

#[test]
fn cases_give_what_is_recorded() {
    for (path, mut cases) in cases::all(Path::new(env!("CARGO_MANIFEST_DIR"))) {
        let recorded: Vec<_> = cases.iter().map(Case::to_string).collect();
        cases.iter_mut().for_each(record);
        let found: Vec<_> = cases.iter().map(Case::to_string).collect();
        if env::var_os("KFERRY_BLESS").is_some() {
            fs::write(&path, found.concat()).unwrap();
        } else if let Some((recorded, found)) = recorded.iter().zip(&found).find(|(recorded, found)| recorded != found)
        {
            panic!("{} has\n{recorded}\nbut the result is\n{found}", path.display());
        }
    }
}
