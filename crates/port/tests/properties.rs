//! What must hold for every input: on the file tests' sources, on every row of the table, and on random text.

use std::fs;
use std::path::{Path, PathBuf};

use kferry_port::{File, Options, Ported, Rewrites, port};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

#[path = "../build/rows.rs"]
#[expect(dead_code, reason = "the build script reads the other fields")]
mod rows;

fn run(text: &[u8], options: &Options) -> Ported {
    port(&File::new("a.cu".as_ref(), text), options).unwrap()
}

fn option_sets() -> [Options; 2] {
    let mut other = Options::default();
    (other.roc, other.launch_macro, other.experimental) = (true, true, true);
    other.rewrites = Rewrites::Unsafe;
    [Options::default(), other]
}

fn files_in(folder: &str, extensions: &[&str]) -> Vec<(PathBuf, String)> {
    let entries = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(folder)).unwrap();
    let paths = entries.map(|entry| entry.unwrap().path());
    let chosen = paths
        .filter(|path| extensions.iter().any(|extension| path.extension().is_some_and(|found| found == *extension)));
    let files: Vec<_> = chosen.map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect();
    assert!(!files.is_empty());
    files
}

fn cases() -> Vec<(PathBuf, String)> {
    files_in("../../tests/port", &["cu", "h"])
}

#[test]
fn a_second_run_changes_nothing() {
    for (path, text) in cases() {
        for options in option_sets() {
            let once = port(&File::new(&path, text.as_bytes()), &options).unwrap();
            assert_eq!(port(&File::new(&path, &once.text), &options).unwrap().edits, [], "{}", path.display());
        }
    }
}

#[test]
fn line_ends_marks_and_encodings_are_kept_and_change_nothing_else() {
    type Saver = fn(&[u8]) -> Vec<u8>;
    let savers: [Saver; 4] = [
        |text| text.split(|&byte| byte == b'\n').collect::<Vec<_>>().join(&b"\r\n"[..]),
        |text| text.iter().map(|&byte| if byte == b'\n' { b'\r' } else { byte }).collect(),
        |text| [b"\xEF\xBB\xBF", text].concat(),
        |text| [text, b"/* caf\xE9 */ // \xD6\xD0\xD5\x5C"].concat(),
    ];
    for (path, text) in cases() {
        for (options, save) in option_sets().iter().flat_map(|options| savers.map(|save| (options, save))) {
            let (clean, saved) = (run(text.as_bytes(), options), run(&save(text.as_bytes()), options));
            assert_eq!(
                saved.text.escape_ascii().to_string(),
                save(&clean.text).escape_ascii().to_string(),
                "{}",
                path.display()
            );
            assert_eq!(saved.warnings.len(), clean.warnings.len(), "{}", path.display());
        }
    }
}

#[test]
fn every_row_converts_or_warns() {
    for (path, table) in files_in("data/names", &["txt"]) {
        let rows = rows::names(&table).unwrap();
        let mut options = Options::default();
        (options.hipdnn, options.experimental) = (true, true);
        for row in rows.iter().filter(|row| !matches!(row.target, "=" | "drop") && row.name != "__CUDA_ARCH__") {
            let usage = match row.kind {
                kind if kind.starts_with("include") => format!("#include <{}>\n", row.name),
                "namespace" => format!("using namespace {};", row.name),
                "type" | "device_type" => format!("void f({} *a);", row.name),
                _ => format!("auto a = b ? {} : c;", row.name),
            };
            let ported = run(usage.as_bytes(), &options);
            let text = String::from_utf8(ported.text).unwrap();
            let is_right = if row.target == "-" {
                text.contains(row.name) && !ported.warnings.is_empty()
            } else {
                text.contains(row.target)
            };
            assert!(is_right, "{}: {usage} gave {text}", path.display());
        }
    }
}

#[test]
fn every_call_row_gives_its_arguments() {
    for row in rows::calls(include_str!("../data/calls.txt")).unwrap() {
        let mut options = Options::default();
        (options.roc, options.hipdnn, options.experimental) = (row.is_roc, !row.is_roc, true);
        let arguments: Vec<_> = (0..*row.counts.end()).map(|index| format!("a{index}")).collect();
        let number = |text: &str| text.trim_start_matches('$').parse().unwrap_or(arguments.len() - 1);
        let expected = row.items.split(", ").flat_map(|item| {
            let Some((role, numbers)) = item.split_once('$') else { return vec![item.to_owned()] };
            let (first, last) = numbers.split_once("..").unwrap_or((numbers, numbers));
            let wrapper = match role {
                "" => return arguments[number(first)..=number(last)].to_vec(),
                "symbol:" => "HIP_SYMBOL",
                "kernel:" => "reinterpret_cast<const void*>",
                "size:" => "reinterpret_cast<size_t*>",
                _ => panic!("{}: unknown item {item}", row.name),
            };
            vec![format!("{wrapper}({})", arguments[number(first)])]
        });
        let expected = format!("e = {}({});", row.target, expected.collect::<Vec<_>>().join(", "));
        let ported = run(format!("e = {}({});", row.name, arguments.join(", ")).as_bytes(), &options);
        assert_eq!(String::from_utf8(ported.text).unwrap().lines().last(), Some(&*expected));
    }
}

#[test]
fn nesting_past_the_limit_is_refused_and_up_to_it_works() {
    let nested = |depth: usize| format!("int e = {}0{};", "cudaMallocHost(p, ".repeat(depth), ")".repeat(depth));
    let text = run(nested(1024).as_bytes(), &Options::default()).text;
    assert_eq!(String::from_utf8(text).unwrap().matches(", hipHostMallocDefault)").count(), 1024);
    for text in [nested(1025), "#if 1\n".repeat(100_000)] {
        let error = port(&File::new("a.cu".as_ref(), text.as_bytes()), &Options::default()).err().unwrap();
        assert_eq!(error.code, "too-deep");
    }
}

const WORDS: &str = "( ) ( ) [ ] { } , , ; ; < > << >> <<< >>> :: . -> * & = + ## # ... : ? ! a x y k 0 32 'N' \"cudaFree\" \
    cudaError cudaError_t CUresult CUdeviceptr cudaSuccess cudaFree cudaMallocHost cudaMemcpyToSymbol cudaFuncSetAttribute \
    cudaGraphKernelNodeCopyAttributes cuCtxCreate cublasSgemm cuda cub thrust half2 __global__ __device__ __CUDA_ARCH__ \
    __CUDACC__ __HIP__ __ballot __shfl_sync __syncwarp warpSize else if \"=r\" \"popc.b32\t%0,%1;\" cooperative_groups reduce kferry: off allow \
    __launch_bounds__ threadIdx asm struct enum class typedef using namespace const \
    auto int case operator template defined return <cuda.h> <cublas.h> <device_launch_parameters.h> \
    \n \n \n#if \n#ifdef \n#ifndef \n#elif \n#else \n#endif \n#define \n#include \n#pragma /**/ //";

fn jumble() -> impl Strategy<Value = String> {
    let word = (prop::sample::select(WORDS.split(' ').collect::<Vec<_>>()), prop::sample::select(&[" ", " ", ""][..]));
    prop::collection::vec(word, 0..40).prop_map(|words| words.into_iter().flat_map(<[_; 2]>::from).collect())
}

/// A case with some of its text replaced, as a half-finished edit leaves it.
fn damaged_case() -> impl Strategy<Value = String> {
    let case = prop::sample::select(cases().into_iter().map(|case| case.1).collect::<Vec<_>>());
    (case, any::<prop::sample::Index>(), 0..40usize, jumble()).prop_map(|(text, start, length, filler)| {
        let start = start.index(text.len());
        [&text[..start], &filler[..filler.len() / 4], &text[(start + length).min(text.len())..]].concat()
    })
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 4000, ..Config::default() })]

    #[test]
    fn broken_code_gives_edits_that_make_the_output(text in prop_oneof![jumble(), damaged_case()]) {
        let mut preprocessing = Options::default();
        preprocessing.active_branches_only = Some(Vec::new());
        for options in option_sets().iter().chain([&preprocessing]) {
            let Ok(ported) = port(&File::new("a.cu".as_ref(), text.as_bytes()), options) else { continue };
            let mut rebuilt = text.clone().into_bytes();
            for edit in ported.edits.iter().rev() {
                rebuilt.splice(edit.range.clone(), edit.text.iter().copied());
            }
            prop_assert_eq!(rebuilt, ported.text);
        }
    }
}
