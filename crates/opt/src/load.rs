use kferry_base::Diagnostic;
use kferry_ir::Module;

/// The module that passes work on. They trust it to be valid: this refuses only what none of them could bear.
pub fn load(words: &[u32]) -> Result<Module, Diagnostic> {
    let parsed = kferry_spirv::Module::parse(words)?;
    if let Some((instruction, unknown)) = parsed.unknowns().next() {
        let message = format!("at byte {:#x}: {unknown}, so its ids cannot be found", instruction.byte_offset());
        return Err(Diagnostic::error("unknown-instruction", message));
    }
    Module::load(&parsed)
}
