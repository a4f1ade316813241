//! Compiles `data/` into arrays of plain numbers, which need no work when the program starts.

#[path = "../src/table/c_functions.rs"]
mod c_functions;
#[path = "../src/table/hash.rs"]
mod hash;
mod rows;

use std::collections::{BTreeMap, HashMap};
use std::error::Error;
use std::fmt::Write;
use std::fs;
use std::path::Path;

use rows::{CallRow, NameRow};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// The rows by name, each with its library.
type Names<'a> = BTreeMap<&'a str, (&'a str, NameRow<'a>)>;

/// All text, in one string.
#[derive(Default)]
struct Pool<'a> {
    text: String,
    starts: HashMap<&'a str, usize>,
}

impl<'a> Pool<'a> {
    fn add(&mut self, text: &'a str) -> String {
        let start = *self.starts.entry(text).or_insert_with(|| {
            self.text += text;
            self.text.len() - text.len()
        });
        format!("Text({start},{})", text.len())
    }
}

fn main() -> Result<()> {
    println!("cargo::rerun-if-changed=data");
    let mut files = BTreeMap::new();
    for entry in fs::read_dir("data/names")? {
        let path = entry?.path();
        files.insert(path.file_stem().unwrap_or_default().display().to_string(), fs::read_to_string(&path)?);
    }
    let mut names = Names::new();
    for (library, text) in &files {
        for row in rows::names(text).map_err(|error| format!("{library}.txt: {error}"))? {
            if let Some((other, row)) = names.insert(row.name, (library, row)) {
                return Err(format!("{} stands in {other}.txt and again in {library}.txt", row.name).into());
            }
        }
    }
    let calls_text = fs::read_to_string("data/calls.txt")?;
    let mut calls = rows::calls(&calls_text).map_err(|error| format!("calls.txt: {error}"))?;
    calls.sort_by_key(|call| call.name);
    if let Some(call) = calls.iter().find(|call| !names.contains_key(call.name)) {
        return Err(format!("calls.txt: {} has no name row", call.name).into());
    }

    let mut pool = Pool::default();
    let code = entries(&names, &calls, &mut pool)? + &call_forms(&calls, &mut pool)? + &slots(&names) + &sieve(&names);
    let out = std::env::var("OUT_DIR")?;
    Ok(fs::write(Path::new(&out).join("table.rs"), format!("{code}static POOL: &str = {:?};\n", pool.text))?)
}

fn entries<'a>(names: &Names<'a>, calls: &[CallRow], pool: &mut Pool<'a>) -> Result<String> {
    let mut users_of_target = HashMap::<&str, usize>::new();
    for target in names.values().flat_map(|(_, row)| [Some(row.target), row.roc]).flatten() {
        *users_of_target.entry(target).or_default() += 1;
    }
    let newest = names.values().flat_map(|(_, row)| row.since).max().unwrap_or_default();
    let mut code = format!("pub const NEWEST: Rocm = Rocm::new{newest:?};\n");
    code += &format!("static ENTRIES: [Entry; {}] = [\n", names.len());
    for (library, row) in names.values() {
        let hip = match row.target {
            "=" => row.name,
            "-" | "drop" => "",
            name => name,
        };
        let is_shared = [Some(hip), row.roc].iter().flatten().any(|target| users_of_target.get(target) > Some(&1));
        let derived = [(row.target == "drop").then_some("drop"), is_shared.then_some("shared-target")];
        let marks = row.marks.iter().chain(derived.iter().flatten());
        let marks: Vec<_> = marks.map(|mark| format!("Mark::{} as u8", camel_case(mark))).collect();
        let forms =
            calls.partition_point(|call| call.name < row.name)..calls.partition_point(|call| call.name <= row.name);
        let [name, hip, roc, advice] = [row.name, hip, row.roc.unwrap_or(""), row.advice].map(|text| pool.add(text));
        let since = row.since.map(|release| format!("Rocm::new{release:?}")).join(",");
        writeln!(
            code,
            "Entry{{name:{name},hip:{hip},roc:{roc},advice:{advice},since:[{since}],category:Category::{},library:Library::{},marks:{},forms:{forms:?}}},",
            camel_case(row.kind),
            camel_case(library),
            if marks.is_empty() { "0".to_owned() } else { marks.join("|") },
        )?;
    }
    Ok(code + "];\n")
}

fn call_forms<'a>(calls: &[CallRow<'a>], pool: &mut Pool<'a>) -> Result<String> {
    let mut code = format!("static CALL_FORMS: [CallForm; {}] = [\n", calls.len());
    for CallRow { is_roc, counts, target, items, warning, .. } in calls {
        let [target, items, warning] = [target, items, warning].map(|text| pool.add(text));
        writeln!(
            code,
            "CallForm{{is_roc:{is_roc},counts:{counts:?},target:{target},items:{items},warning:{warning}}},"
        )?;
    }
    Ok(code + "];\n")
}

/// An open-addressed hash table. A slot holds a check value and an entry's index plus one.
fn slots(names: &Names) -> String {
    assert!(names.len() < hash::SLOT_COUNT * 3 / 4, "raise SLOT_COUNT");
    let mut slots = vec![(0, 0); hash::SLOT_COUNT];
    for (number, name) in (1u16..).zip(names.keys()) {
        let (mut slot, check) = hash::place(name.as_bytes());
        while slots[slot].1 != 0 {
            slot = (slot + 1) % hash::SLOT_COUNT;
        }
        slots[slot] = (check, number);
    }
    format!("static SLOTS: [(u16, u16); hash::SLOT_COUNT] = {slots:?};\n")
}

/// It lets through the table's names, and the other words that `Mentions` collects.
fn sieve(names: &Names) -> String {
    let mut words = [0; hash::SIEVE_WORDS];
    let others = [c_functions::OF_STRING, c_functions::OF_UNISTD, "32 32u 32ul 32ull"].map(|list| list.split(' '));
    for name in names.keys().copied().chain(others.into_iter().flatten()).map(str::as_bytes) {
        let (word, bit) = hash::sieve_bit([name[0], name[1]], name.len());
        words[word] |= bit;
    }
    format!("static SIEVE: [u64; hash::SIEVE_WORDS] = {words:?};\n")
}

fn camel_case(name: &str) -> String {
    name.split(['_', '-']).map(|word| word[..1].to_uppercase() + &word[1..].to_lowercase()).collect()
}
