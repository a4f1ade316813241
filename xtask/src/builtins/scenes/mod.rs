//! Programs for the built-ins that need more than values: images, pipes, copies and `printf`.
//!
//! Every kernel runs once, in turn. An argument is known by its name, and kernels share those of one name.

use regex::Regex;

use super::results::Bench;
use crate::driver::{Launch, Memory};

pub struct Scene {
    pub name: &'static str,
    text: &'static str,
}

pub const ALL: &[Scene] = &[
    Scene { name: "copies", text: include_str!("copies.cl") },
    Scene { name: "generic", text: include_str!("generic.cl") },
    Scene { name: "images", text: include_str!("images.cl") },
    Scene { name: "pipes", text: include_str!("pipes.cl") },
    Scene { name: "printf", text: include_str!("printf.cl") },
];

const GLOBAL: [u64; 3] = [16, 4, 2];
const LOCAL: [u64; 3] = [8, 2, 2];

impl Scene {
    pub fn differences(&self, bench: &Bench) -> Vec<String> {
        let (mut names, mut memories, mut launches) = (Vec::new(), Vec::new(), Vec::new());
        let heads = Regex::new(r"kernel void (\w+)\(([^)]*)\)").expect("a valid regex");
        for (_, [kernel, parameters]) in heads.captures_iter(self.text).map(|head| head.extract()) {
            let place = |parameter: &'static str| {
                let name = parameter.rsplit([' ', '*']).next().unwrap_or_default();
                names.iter().position(|&known| known == name).unwrap_or_else(|| {
                    names.push(name);
                    memories.push(memory(parameter, name));
                    names.len() - 1
                })
            };
            let arguments = parameters.split(',').map(place).collect();
            launches.push(Launch { kernel: kernel.to_owned(), arguments, global: GLOBAL, local: LOCAL });
        }
        let [expected, found] = match bench.run_both(self.text, &memories, &launches) {
            Ok(outcomes) => outcomes,
            Err(error) => return vec![format!("{}: {error:#}", self.name)],
        };
        let mut faults = Vec::new();
        for (name, (expected, found)) in names.iter().zip(expected.contents.iter().zip(&found.contents)) {
            let mut words = expected.chunks(4).zip(found.chunks(4)).enumerate();
            if let Some((word, (expected, found))) = words.find(|(_, pair)| pair.0 != pair.1) {
                faults.push(format!("{}: word {word} of `{name}` is {found:x?}, not {expected:x?}", self.name));
            }
        }
        if expected.printed != found.printed {
            faults.push(format!("{} prints\n{}and not\n{}", self.name, found.printed, expected.printed));
        }
        faults
    }
}

/// An image has bytes, of the kind that its name starts with.
fn memory(parameter: &str, name: &str) -> Memory {
    let mut random = fastrand::Rng::with_seed(name.len() as u64);
    let mut bytes = |count: u64| (0..count).map(|_| random.u8(..)).collect();
    let [x, y, z] = GLOBAL;
    let (image_type, extents) = match parameter.split_whitespace().nth(1).unwrap_or_default() {
        "pipe" => return Memory::Pipe { packet_size: 8, packets: 1024 },
        "image2d_t" => (0x10F1, [x, y, 1]),
        "image3d_t" => (0x10F2, [x, y, z]),
        "image2d_array_t" => (0x10F3, [x, y, z]),
        "image1d_t" => (0x10F4, [x, 1, 1]),
        "image1d_array_t" => (0x10F5, [x, y, 1]),
        _ => return Memory::Buffer(bytes(1 << 16)),
    };
    let channel_type = match name.split('_').next() {
        Some("signed") => 0x10D7,
        Some("unsigned") => 0x10DA,
        _ => 0x10D2,
    };
    Memory::Image { channel_type, image_type, extents, texels: bytes(4 * extents.iter().product::<u64>()) }
}
