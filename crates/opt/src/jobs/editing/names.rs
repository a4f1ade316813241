use crate::jobs::prelude::*;

/// The names of ids and of members.
pub struct Names(FxHashMap<(Id, Option<u32>), Vec<u8>>);

impl Names {
    pub fn new(module: &Module) -> Self {
        let name = |&inst: &Inst| match (module.op(inst), module.operands(inst)) {
            (Op::Name, &[id, ..]) => Some(((id, None), module.string_at(inst, 1).into_owned())),
            (Op::MemberName, &[id, member, ..]) => Some(((id, Some(member)), module.string_at(inst, 2).into_owned())),
            _ => None,
        };
        Self(module.section(Section::Names).iter().filter_map(name).collect())
    }

    pub fn get(&self, id: Id, member: Option<u32>) -> Option<&[u8]> {
        self.0.get(&(id, member)).map(Vec::as_slice)
    }

    /// Names `part` after `whole`, if that has a name.
    pub fn derive(&mut self, module: &mut Module, whole: Id, part: Id, suffix: &[u8]) {
        if let Some(name) = self.get(whole, None).map(|name| [name, suffix].concat()) {
            module.name(part, &name);
            self.0.insert((part, None), name);
        }
    }

    /// How a message calls an id.
    pub fn show(&self, id: Id) -> String {
        match self.get(id, None) {
            None | Some([]) => format!("%{id}"),
            Some(name) => format!("%{id} ({})", String::from_utf8_lossy(name).escape_debug()),
        }
    }
}

pub fn op_name(module: &Module, inst: Inst) -> &'static str {
    module.op(inst).entry().map_or("an unknown instruction", |entry| entry.name())
}
