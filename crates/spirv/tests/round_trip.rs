//! Whatever is disassembled assembles back, and no damage makes either tool panic.

mod generate;

use std::collections::HashSet;

use fastrand::Rng;
use kferry_spirv::grammar::Entries;
use kferry_spirv::{AssembleOptions, DisassembleOptions, Module, assemble, disassemble};

const EVERYTHING: generate::Avoid = generate::Avoid { peer_faults: false };

fn listing(module: &Module, change: impl FnOnce(&mut DisassembleOptions)) -> Vec<u8> {
    let (mut options, mut text) = (DisassembleOptions::default(), Vec::new());
    change(&mut options);
    disassemble(module, &options, &mut text).unwrap();
    text
}

fn words_of(text: &[u8], preserve_numeric_ids: bool) -> Vec<u32> {
    let mut options = AssembleOptions::default();
    options.preserve_numeric_ids = preserve_numeric_ids;
    assemble(text, &options).unwrap_or_else(|errors| panic!("{}", kferry_base::render(&errors, "listing", text)))
}

#[test]
fn every_opcode_comes_back_word_for_word() {
    for seed in 0..20 {
        let words = generate::module(seed, EVERYTHING);
        let module = Module::parse(&words).unwrap();
        let opcodes: HashSet<_> = module.instructions().map(|instruction| instruction.opcode()).collect();
        assert_eq!((opcodes.len(), module.unknowns().len()), (Entries::CORE.all().len(), 0));
        let raw = listing(&module, |options| options.friendly_names = false);
        assert!(words_of(&raw, true) == words, "seed {seed}");
    }
}

#[test]
fn comments_and_layout_change_no_word() {
    for seed in 20..25 {
        let words = generate::module(seed, EVERYTHING);
        let decorated = listing(&Module::parse(&words).unwrap(), |options| {
            (options.friendly_names, options.indent) = (false, false);
            (options.comments, options.offsets, options.nested_indent) = (true, true, true);
        });
        assert!(words_of(&decorated, true) == words, "seed {seed}");
    }
}

#[test]
fn friendly_names_keep_ids_apart() {
    for seed in 25..35 {
        let words = generate::module(seed, EVERYTHING);
        let module = Module::parse(&words).unwrap();
        let renumbered = words_of(&listing(&module, |options| options.friendly_names = false), false);
        assert!(words_of(&listing(&module, |_| {}), false) == renumbered, "seed {seed}");
    }
}

#[test]
fn unknown_opcodes_and_enumerants_come_back_with_no_option() {
    for seed in 35..45 {
        let (original, mut random) = (generate::module(seed, EVERYTHING), Rng::with_seed(seed));
        let mut words = original.clone();
        for instruction in Module::parse(&original).unwrap().instructions().filter(|_| random.u8(..) < 16) {
            let enumerant = instruction.operands().find(|operand| !operand.kind().enumerants().all().is_empty());
            let start = instruction.byte_offset() / 4;
            match enumerant {
                Some(operand) => words[start + operand.position()] |= 1 << 31,
                None => words[start] |= 0xF000,
            }
        }
        let module = Module::parse(&words).unwrap();
        assert!(module.unknowns().len() > 100);
        assert!(words_of(&listing(&module, |_| {}), false) == words, "seed {seed}");
    }
}

#[test]
fn a_truncated_module_keeps_its_whole_instructions() {
    let words = generate::module(45, EVERYTHING);
    let whole = Module::parse(&words).unwrap();
    for cut in whole.instructions().filter(|instruction| instruction.words().len() > 1).step_by(97) {
        let (module, damage) = Module::parse_up_to_damage(&words[..cut.byte_offset() / 4 + 1]).unwrap();
        assert_eq!(module.instructions().len(), cut.index());
        assert!(damage.unwrap().message.starts_with(&format!("at byte {:#x}:", cut.byte_offset())));
    }
}

#[test]
fn each_mutated_listing_gives_a_module_or_errors_within_it() {
    let words = generate::module(46, EVERYTHING);
    let text = listing(&Module::parse(&words).unwrap(), |options| options.indent = false);
    let (lines, mut random) = (Vec::from_iter(text.split_inclusive(|&byte| byte == b'\n')), Rng::with_seed(46));
    let mut rejected = 0;
    for _ in 0..1000 {
        let mut mutant: Vec<u8> = (0..4).flat_map(|_| lines[random.usize(..lines.len())]).copied().collect();
        for _ in 0..3 {
            let at = random.usize(..mutant.len());
            mutant[at] = random.choice(*b" \n\r%=!\"\\;|(),0-.xOp\0\xff").unwrap();
        }
        mutant.truncate(random.usize(1..=mutant.len() * 2));
        if let Err(errors) = assemble(&mutant, &AssembleOptions::default()) {
            assert!(errors.iter().all(|error| error.span.as_ref().is_some_and(|span| span.end <= mutant.len())));
            rejected += 1;
        }
    }
    assert!((500..1000).contains(&rejected), "{rejected}");
}

/// Short tokens between usual blanks are found by one path, and all others by another.
#[test]
fn spacing_and_the_length_of_names_change_no_word() {
    let names = Vec::from_iter((1..70).flat_map(|length| ["a", "b"].map(|last| format!("%{last:_>length$}"))));
    let tokens = names.iter().flat_map(|name| [name, "=", "OpTypeRuntimeArray", name]);
    let ids = 1..=names.len() as u32;
    let expected = Vec::from_iter(ids.flat_map(|id| [3 << 16 | 29, id, id]));
    let indents = (0..20).flat_map(|width| ["\n", "\r\n"].map(|end| end.to_owned() + &" ".repeat(width)));
    for blank in indents.chain([" ", "  ", "\t", "\r", ";\n", " ;é\n", "\n; %x\n"].map(str::to_owned)) {
        let text = Vec::from_iter(tokens.clone()).join(&blank);
        assert_eq!(words_of(text.as_bytes(), false)[5..], expected, "{blank:?}");
    }
}
