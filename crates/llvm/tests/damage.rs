//! Damaged input gives an error or a module that prints, never a panic. `KFERRY_ROUNDS` sets how many are tried.

use std::fs;
use std::path::Path;

use fastrand::Rng;
use kferry_llvm::{Layout, print, read};

fn samples(extension: &str) -> Vec<Vec<u8>> {
    let folder = |name| fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests").join(name)).unwrap();
    let mut paths: Vec<_> = folder("modules").chain(folder("old")).map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths.iter().filter(|path| path.extension().unwrap() == extension).map(|path| fs::read(path).unwrap()).collect()
}

fn survives(extension: &str, damage: impl Fn(&mut Rng, &[u8]) -> Vec<u8>) {
    let rounds = std::env::var("KFERRY_ROUNDS").map_or(1000, |rounds| rounds.parse().unwrap());
    let (samples, mut accepted) = (samples(extension), 0);
    for seed in 0..rounds {
        let mut random = Rng::with_seed(seed);
        let sample = &samples[random.usize(..samples.len())];
        let bytes = damage(&mut random, sample);
        let attempt = || match read(&bytes) {
            Ok(module) => Layout::of(&module).and_then(|_| print(&module)).map(|_| 1).unwrap(),
            Err(error) => {
                assert!(error.span.is_none_or(|span| span.end <= bytes.len()));
                0
            }
        };
        accepted += std::panic::catch_unwind(attempt).unwrap_or_else(|_| panic!("with the seed {seed}"));
    }
    assert!(accepted > 0 && accepted < rounds * 3 / 4, "{accepted} of {rounds} were accepted");
}

#[test]
fn bitcode() {
    survives("bc", |random, sample| {
        let mut bytes = sample.to_vec();
        for _ in 0..random.usize(1..4) {
            let place = random.usize(4..sample.len());
            bytes[place] ^= if random.bool() { 1 << random.u32(..8) } else { random.u8(..) };
        }
        bytes.truncate(if random.u8(..20) == 0 { random.usize(..sample.len()) } else { sample.len() });
        bytes
    });
}

#[test]
fn text() {
    survives("ll", |random, sample| {
        let mut words: Vec<&[u8]> = sample.split_inclusive(|byte| b" \n,()".contains(byte)).collect();
        for _ in 0..random.usize(1..3) {
            let (place, other) = (random.usize(..words.len()), random.usize(..words.len()));
            let alike = words[other..].iter().find(|word| word.first() == words[place].first()).copied();
            match random.u8(..8) {
                0 => drop(words.remove(place)),
                1 => words.insert(place, words[other]),
                2 => words[place] = &words[place][random.usize(..=words[place].len())..],
                3 => words.insert(
                    place,
                    random.choice(["0", "-1", "4294967295", "18446744073709551615"]).unwrap().as_bytes(),
                ),
                _ => words[place] = alike.unwrap_or(words[other]),
            }
        }
        words.concat()
    });
}
