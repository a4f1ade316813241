//! HIPIFY's three layouts of statistics, which scripts read.

use std::collections::BTreeMap;
use std::time::Duration;

use kferry_port::Statistics;

use super::Outcome;

/// One file's numbers, or the sum of all.
struct Sheet<'a> {
    name: &'a str,
    statistics: Statistics,
    elapsed: Duration,
    warnings: usize,
}

/// A sheet for each file that was ported, and a last one for all of them if several were given.
fn sheets(outcomes: &[Outcome]) -> Vec<Sheet<'_>> {
    let mut all = Sheet { name: "GLOBAL", statistics: Statistics::default(), elapsed: Duration::ZERO, warnings: 0 };
    let mut sheets = Vec::new();
    for outcome in outcomes {
        let Some(statistics) = outcome.statistics.clone() else { continue };
        all.statistics.add(&statistics);
        all.elapsed += outcome.elapsed;
        all.warnings += outcome.warning_codes.len();
        sheets.push(Sheet {
            name: &outcome.name,
            statistics,
            elapsed: outcome.elapsed,
            warnings: outcome.warning_codes.len(),
        });
    }
    sheets.extend((outcomes.len() > 1).then_some(all));
    sheets
}

/// A heading, in the text layout and in the CSV one, and the rows under it.
struct Section {
    title: String,
    columns: Option<&'static str>,
    rows: Vec<(&'static str, String)>,
}

fn sections(outcomes: &[Outcome]) -> Vec<Section> {
    let mut sections = Vec::new();
    for sheet in sheets(outcomes) {
        sections.push(Section {
            title: format!("file '{}' statistics:", sheet.name),
            columns: None,
            rows: totals(&sheet),
        });
        for (converted, state) in [(true, "CONVERTED"), (false, "UNCONVERTED")] {
            let groups = [
                ("type", "CUDA ref type", sheet.statistics.by_category(converted)),
                ("API", "CUDA API", sheet.statistics.by_library(converted)),
                ("names", "CUDA ref name", sheet.statistics.by_name(converted)),
            ];
            sections.extend(groups.into_iter().filter(|group| !group.2.is_empty()).map(|(by, columns, counts)| {
                Section {
                    title: format!("{state} refs by {by}:"),
                    columns: Some(columns),
                    rows: counts.into_iter().map(|(label, count)| (label, count.to_string())).collect(),
                }
            }));
        }
    }
    if outcomes.len() > 1 {
        let converted = outcomes.iter().filter(|outcome| outcome.is_changed && !outcome.has_failed()).count();
        let rows = vec![("CONVERTED files", converted.to_string()), ("PROCESSED files", outcomes.len().to_string())];
        sections.push(Section { title: "TOTAL statistics:".to_owned(), columns: None, rows });
    }
    sections
}

fn totals(sheet: &Sheet) -> Vec<(&'static str, String)> {
    let Statistics { replaced_bytes, total_bytes, changed_lines, total_lines, .. } = sheet.statistics;
    let [converted, unconverted] =
        [true, false].map(|state| sheet.statistics.by_name(state).iter().map(|row| row.1).sum::<usize>());
    let percent = |part: usize, whole: usize| format!("{:.1}", 100.0 * part as f64 / whole.max(1) as f64);
    vec![
        ("CONVERTED refs count", converted.to_string()),
        ("UNCONVERTED refs count", unconverted.to_string()),
        ("CONVERSION %", if unconverted == 0 { percent(1, 1) } else { percent(converted, converted + unconverted) }),
        ("REPLACED bytes", replaced_bytes.to_string()),
        ("TOTAL bytes", total_bytes.to_string()),
        ("CHANGED lines of code", changed_lines.to_string()),
        ("TOTAL lines of code", total_lines.to_string()),
        ("CODE CHANGED (in bytes) %", percent(replaced_bytes, total_bytes)),
        ("CODE CHANGED (in lines) %", percent(changed_lines, total_lines)),
        ("TIME ELAPSED s", format!("{:.2}", sheet.elapsed.as_secs_f64())),
    ]
}

pub fn clang_text(outcomes: &[Outcome]) -> String {
    let mut text = String::new();
    for Section { title, columns, rows } in sections(outcomes) {
        text += &format!("{}[HIPIFY] info: {title}\n", if columns.is_none() { "\n" } else { "" });
        text.extend(rows.iter().map(|(label, value)| format!("  {label}: {value}\n")));
    }
    text
}

pub fn clang_csv(outcomes: &[Outcome]) -> csv::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    for Section { title, columns, rows } in sections(outcomes) {
        bytes.push(b'\n');
        let mut writer = csv::WriterBuilder::new().delimiter(b';').flexible(true).from_writer(&mut bytes);
        writer.write_record(columns.map_or(vec![title.as_str()], |columns| vec![columns, "Count"]))?;
        for (label, value) in &rows {
            writer.write_record([*label, value])?;
        }
        writer.flush()?;
    }
    Ok(bytes)
}

/// hipify-perl counts only names that change, and shows only files that have some, or warnings.
pub fn perl_text(outcomes: &[Outcome]) -> String {
    let mut text = String::new();
    for Sheet { name, statistics, warnings, .. } in sheets(outcomes) {
        let renamed = statistics.references().filter_map(|(reference, count)| {
            reference
                .target
                .filter(|&target| target != reference.name)
                .map(|target| (format!("{} => {target}", reference.name), count))
        });
        let renamed: BTreeMap<_, _> = renamed.collect();
        if renamed.is_empty() && warnings == 0 {
            continue;
        }
        let (count, lines) = (renamed.values().sum::<usize>(), statistics.total_lines);
        text += &format!("\n[HIPIFY] info: file '{name}' statistics:\n  CONVERTED refs count: {count}\n");
        text += &format!(
            "  TOTAL lines of code: {lines}\n  WARNINGS: {warnings}\n[HIPIFY] info: CONVERTED refs by names:\n"
        );
        text.extend(renamed.iter().map(|(change, count)| format!("  {change}: {count}\n")));
    }
    text
}
