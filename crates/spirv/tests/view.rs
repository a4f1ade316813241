//! What other tools read from a module and from the grammar.

use kferry_spirv::grammar::{Entries, InstructionSet, OperandKind as Kind};
use kferry_spirv::spec::{Capability, GlslStd450, Op};
use kferry_spirv::{AssembleOptions, Module, Names, Version, assemble, limits, read_words};

fn words_of(text: &str) -> Vec<u32> {
    let mut options = AssembleOptions::default();
    options.preserve_numeric_ids = true;
    assemble(text.as_bytes(), &options).unwrap()
}

#[test]
fn operands_have_kinds_and_places() {
    let words = words_of("%1 = OpTypeInt 64 0 %2 = OpLoad %1 %9 Aligned 8 OpSwitch %2 %7 5 %8 OpName %2 \"four\"");
    let module = Module::parse(&words).unwrap();
    let shape = |index| {
        Vec::from_iter(module.instruction(index).operands().map(|operand| (operand.position(), operand.kind())))
    };
    assert_eq!(
        shape(1),
        [
            (1, Kind::IdResultType),
            (2, Kind::IdResult),
            (3, Kind::IdRef),
            (4, Kind::MemoryAccess),
            (5, Kind::LiteralInteger)
        ]
    );
    assert_eq!(
        shape(2),
        [(1, Kind::IdRef), (2, Kind::IdRef), (3, Kind::LiteralContextDependentNumber), (5, Kind::IdRef)]
    );
    assert_eq!(*module.instruction(3).operands().find_map(|operand| operand.string()).unwrap(), *b"four");
    let load = module.definition(2).unwrap();
    assert_eq!((load.result_type(), load.byte_offset()), (Some(1), 36));
    assert_eq!(Names::friendly(&module).instruction_text(load), "%2 = OpLoad %ulong %9 Aligned 8");
}

#[test]
fn entries_say_what_enables_them() {
    let entry = Op::TerminateInvocation.entry().unwrap();
    assert_eq!((entry.first_version(), entry.capabilities()), (Some(Version::new(1, 6)), &[Capability::Shader][..]));
    assert_eq!(Vec::from_iter(entry.extensions()), ["SPV_KHR_terminate_invocation"]);
    assert_eq!(Kind::Decoration.enumerants().named("BufferBlock").unwrap().last_version(), Some(Version::new(1, 3)));
    assert_eq!(Entries::CORE.named("OpDecorateStringGOOGLE").unwrap().name(), "OpDecorateString");
    assert_eq!(InstructionSet::GlslStd450.instructions().named("Sqrt").unwrap().number(), GlslStd450::Sqrt.0);
    assert!(Kind::IdRef.enumerants().named("None").is_none());
}

#[test]
fn both_byte_orders_give_the_same_words() {
    let words = words_of("OpName %1 \"abcde\"");
    for order in [u32::to_le_bytes, u32::to_be_bytes] {
        let unaligned = Vec::from_iter([0].into_iter().chain(words.iter().copied().flat_map(order)));
        assert_eq!(read_words(&unaligned[1..]).unwrap(), words);
    }
}

#[test]
fn names_that_would_double_for_ever_become_numbers() {
    let arrays: String = (1..200).map(|id| format!("%{} = OpTypeArray %{id} %{id}\n", id + 1)).collect();
    let words = words_of(&arrays);
    let names = Names::friendly(&Module::parse(&words).unwrap());
    assert_eq!(names.of(3), "_arr__arr_1_1__arr_1_1");
    assert!((1..200).all(|id| names.of(id).len() <= limits::NAME_BYTES));
}

#[test]
fn a_name_over_the_limit_leaves_the_number() {
    let [longest, too_long] = [0, 1].map(|more| "n".repeat(limits::NAME_BYTES + more));
    let words = words_of(&format!(
        "OpName %1 {longest:?} OpName %2 {too_long:?} %1 = OpTypeVoid %2 = OpTypeBool
         %3 = OpTypePointer Function %1 %4 = OpTypePointer Function %2"
    ));
    let names = Names::friendly(&Module::parse(&words).unwrap());
    assert_eq!([1, 2, 3, 4].map(|id| names.of(id)), [&longest, "2", "3", "_ptr_Function_2"]);
}

#[test]
fn an_instruction_may_fill_its_length_field_and_no_more() {
    let with_members =
        |count| assemble(format!("%s = OpTypeStruct{}", " %m".repeat(count)).as_bytes(), &AssembleOptions::default());
    assert_eq!(with_members(limits::INSTRUCTION_WORDS - 2).unwrap()[5] >> 16, 0xFFFF);
    assert_eq!(with_members(limits::INSTRUCTION_WORDS - 1).unwrap_err()[0].code, "too-long");
}

#[test]
fn errors_stop_at_the_limit() {
    let errors =
        assemble("OpCapability\n".repeat(2 * limits::ERRORS).as_bytes(), &AssembleOptions::default()).unwrap_err();
    assert_eq!((errors.len(), errors[limits::ERRORS].code), (limits::ERRORS + 1, "too-many-errors"));
}
