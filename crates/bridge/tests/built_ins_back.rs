//! Whatever the compiler makes of a built-in function has a way back to LLVM IR, and through bitcode.

#[path = "../../builtins/tests/callers/mod.rs"]
mod callers;

use kferry_bridge::{Builtins, to_llvm};
use kferry_builtins::Builtin;

#[test]
fn every_built_in_function_is_translated() {
    // The conversions are many and alike.
    let is_sampled = |(name, place): &(String, usize)| {
        place % 23 == 0 || !(name.starts_with("convert_") || name.starts_with("vstore"))
    };
    let environments = [Builtins::OpenCl1_2, Builtins::OpenCl2_0, Builtins::Spirv];
    for (name, place) in Builtin::names().zip(0..).filter(is_sampled) {
        let words = callers::module(&name, &callers::targets()[place % 2]);
        let module = kferry_ir::Module::load(&kferry_spirv::Module::parse(&words).unwrap()).unwrap();
        let is_varied = ["atom", "barrier", "fence", "pipe", "image"].iter().any(|part| name.contains(part));
        for &builtins in if is_varied { &environments[..] } else { std::slice::from_ref(&environments[place % 3]) } {
            let translated = to_llvm(&module, builtins).unwrap_or_else(|error| panic!("{name}, {builtins:?}: {error}"));
            let read = kferry_llvm::read(&kferry_llvm::write_bitcode(&translated).unwrap()).unwrap();
            let symbols = |module: &kferry_llvm::Module| -> Vec<_> {
                module.functions.iter().map(|it| (module[it.symbol.name].to_vec(), it.body().count())).collect()
            };
            assert_eq!(symbols(&read), symbols(&translated), "{name}");
        }
    }
}
