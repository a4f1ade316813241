//! Our overloads beside those that clang's `opencl-c.h` declares: their symbols and their results.

use std::collections::BTreeMap;

use anyhow::Result;
use kferry_builtins::{Base, Builtin, Special, Standard, Target, Type, mangle};
use regex::Regex;
use serde::Deserialize;

use super::{callers, clang, expect_none};
use crate::peers;

/// By symbol, a function's name and the spelling of its result.
type Declarations = BTreeMap<String, (String, String)>;

pub fn check() -> Result<()> {
    let older = [Standard::Cl1_0, Standard::Cl1_1, Standard::Cl1_2, Standard::Cl2_0].map(|standard| {
        let mut target = Target::default();
        target.standard = standard;
        target
    });
    let [only_ours, only_clangs] = ['+', '-'].map(exceptions);
    let (only_ours, only_clangs) = (only_ours?, only_clangs?);
    let mut faults = Vec::new();
    for target in older.into_iter().chain(callers::targets()) {
        let (ours, clangs) = (ours(&target), clangs(&target)?);
        let (label, mut shared) = (format!("{}/{}", target.standard, target.address_bits), 0);
        for (symbol, (name, result)) in &ours {
            let line = format!("{label} {name} {symbol}");
            match clangs.get(symbol) {
                Some((_, expected)) if expected == result => shared += 1,
                Some((_, expected)) => faults.push(format!("{line} gives {result}, and clang's {expected}")),
                None if only_ours.is_match(&line) => {}
                None => faults.push(format!("+ {line}")),
            }
        }
        let missing = clangs.iter().filter(|(symbol, _)| !ours.contains_key(*symbol));
        let missing = missing.map(|(symbol, (name, _))| format!("{label} {name} {symbol}"));
        faults.extend(missing.filter(|line| !only_clangs.is_match(line)).map(|line| format!("- {line}")));
        let (standard, bits, all) = (target.standard, target.address_bits, ours.len());
        println!(
            "OpenCL C {standard}, {bits} bits: {shared} of our {all} overloads are among clang's {}",
            clangs.len()
        );
    }
    expect_none(&faults, "overloads differ from clang's")
}

fn exceptions(sign: char) -> Result<Regex> {
    let patterns: Vec<_> = include_str!("differences.txt").lines().filter_map(|line| line.strip_prefix(sign)).collect();
    Ok(Regex::new(&patterns.iter().map(|pattern| pattern.trim()).collect::<Vec<_>>().join("|"))?)
}

fn ours(target: &Target) -> Declarations {
    let mut declarations = Declarations::new();
    for name in Builtin::names() {
        let overloads = Builtin::named(name.as_bytes()).into_iter().flat_map(|builtin| builtin.overloads(target));
        // clang itself knows the others, and gives them no mangled names.
        for overload in overloads.filter(|overload| overload.special == Special::None) {
            declarations.insert(mangle(&name, &overload.parameters), (name.clone(), spelling(overload.result)));
        }
    }
    declarations
}

pub fn spelling(ty: Type) -> String {
    match ty.base {
        Base::Number(scalar, 1) => scalar.name().to_owned(),
        Base::Number(scalar, lanes) => format!("{}{lanes}", scalar.name()),
        Base::Atomic(scalar) => format!("atomic_{}", scalar.name()),
        Base::MemoryOrder => "memory_order".to_owned(),
        Base::MemoryScope => "memory_scope".to_owned(),
        Base::Event => "event_t".to_owned(),
        _ => "void".to_owned(),
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Unit {
    inner: Vec<Declaration>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Declaration {
    name: String,
    mangled_name: String,
    r#type: Spelling,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Spelling {
    qual_type: String,
}

fn clangs(target: &Target) -> Result<Declarations> {
    let flags = ["-cl-no-stdinc", "-include", "opencl-c.h", "-fsyntax-only", "-Xclang", "-ast-dump=json", "-"];
    let unit: Unit = serde_json::from_slice(&peers::run(clang(target).args(flags))?.stdout)?;
    let functions = unit.inner.into_iter().filter(|declaration| declaration.mangled_name.starts_with("_Z"));
    let declarations = functions.map(|function| {
        let result = match function.r#type.qual_type.split(" (").next().unwrap_or_default() {
            "size_t" if target.address_bits == 64 => "ulong",
            "size_t" | "unsigned int" | "cl_mem_fence_flags" => "uint",
            "unsigned long" => "ulong",
            other => other,
        };
        (function.mangled_name, (function.name, result.to_owned()))
    });
    Ok(declarations.collect())
}
