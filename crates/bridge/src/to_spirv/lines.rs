//! Source lines, for the module and for messages.

use kferry_llvm::{self as llvm, Inst, MetadataId};

use super::Translator;
use super::decorations::as_string;

fn source_path(module: &llvm::Module, scope: MetadataId) -> Option<String> {
    let (directory, name) = module.source_file(scope)?;
    let is_whole = directory.is_empty() || name.starts_with(b"/") || name.get(1) == Some(&b':');
    Some(if is_whole { as_string(name).into_owned() } else { format!("{}/{}", as_string(directory), as_string(name)) })
}

impl Translator<'_> {
    #[inline(always)]
    pub(super) fn set_line(&mut self, inst: &Inst) {
        if let Some(location) = inst.location {
            self.locate(location);
        }
    }

    #[inline(never)]
    fn locate(&mut self, id: MetadataId) {
        let Some(location) = self.module.location(id).filter(|location| location.line != 0) else { return };
        self.body.location = Some(id);
        let file =
            *self.body.files.entry(location.scope).or_insert_with(|| {
                source_path(self.module, location.scope).map(|path| self.code.string(path.as_bytes()))
            });
        file.inspect(|&file| self.code.set_line(file, location.line, location.column));
    }

    /// For a message: where the last instruction came from, if that is known.
    pub(super) fn source_line(&self) -> String {
        let location = self.body.location.and_then(|id| self.module.location(id));
        let line = location.and_then(|location| Some((source_path(self.module, location.scope)?, location.line)));
        line.map(|(path, line)| format!(", at {path}:{line}")).unwrap_or_default()
    }
}
