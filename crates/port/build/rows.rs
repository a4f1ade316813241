//! Reads the rows of `data/`, whose format is in `docs/name-table.md`.

pub type Release = (u8, u8);

pub struct NameRow<'a> {
    pub kind: &'a str,
    pub name: &'a str,
    /// A name, `=`, `-` or `drop`.
    pub target: &'a str,
    pub roc: Option<&'a str>,
    /// The releases that added `target` and `roc`.
    pub since: [Release; 2],
    /// The attributes that take no value, such as `experimental`.
    pub marks: Vec<&'a str>,
    pub advice: &'a str,
}

pub struct CallRow<'a> {
    pub name: &'a str,
    pub is_roc: bool,
    pub counts: std::ops::RangeInclusive<u8>,
    pub target: &'a str,
    /// The text between the parentheses.
    pub items: &'a str,
    pub warning: &'a str,
}

const MARKS: [&str; 6] = ["member", "experimental", "v2-only", "version", "guard", "caution"];

/// Each line that holds something, with its number, split at the `|` before its advice.
fn lines(text: &str) -> impl Iterator<Item = (usize, &str, &str)> {
    (1..).zip(text.lines()).filter(|(_, line)| !line.is_empty() && !line.starts_with('#')).map(|(number, line)| {
        let (row, advice) = line.split_once(" | ").unwrap_or((line, ""));
        (number, row, advice)
    })
}

pub fn names(text: &str) -> Result<Vec<NameRow<'_>>, String> {
    let mut rows = Vec::new();
    let mut section = None;
    for (number, line, advice) in lines(text) {
        if let Some(kind) = line.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
            section = Some(kind);
            continue;
        }
        let mut words = line.split(' ');
        let (Some(kind), Some(name), Some(target)) = (section, words.next(), words.next()) else {
            return Err(format!("line {number}: expected `NAME TARGET` under a `[KIND]`"));
        };
        let mut row = NameRow { kind, name, target, roc: None, since: [(5, 0); 2], marks: Vec::new(), advice };
        for word in words {
            match word.split_once('=') {
                Some(("roc", roc)) => row.roc = Some(roc),
                Some((key @ ("since" | "roc-since"), text)) => {
                    let found = release(text).ok_or_else(|| format!("line {number}: `{text}` is not a release"))?;
                    row.since[usize::from(key == "roc-since")] = found;
                }
                None if MARKS.contains(&word) => row.marks.push(word),
                _ => return Err(format!("line {number}: unknown attribute `{word}`")),
            }
        }
        rows.push(row);
    }
    Ok(rows)
}

fn release(text: &str) -> Option<Release> {
    let (major, minor) = text.split_once('.')?;
    Some((major.parse().ok()?, minor.parse().ok()?))
}

pub fn calls(text: &str) -> Result<Vec<CallRow<'_>>, String> {
    lines(text)
        .map(|(number, line, warning)| {
            call(line, warning).ok_or_else(|| format!("line {number}: expected `NAME hip|roc COUNT target(items)`"))
        })
        .collect()
}

fn call<'a>(line: &'a str, warning: &'a str) -> Option<CallRow<'a>> {
    let (head, items) = line.strip_suffix(')')?.split_once('(')?;
    let [name, family @ ("hip" | "roc"), counts, target] = head.split(' ').collect::<Vec<_>>()[..] else { return None };
    let (least, most) = counts.split_once('-').unwrap_or((counts, counts));
    let counts = least.parse().ok()?..=most.parse().ok()?;
    Some(CallRow { name, is_roc: family == "roc", counts, target, items, warning })
}
