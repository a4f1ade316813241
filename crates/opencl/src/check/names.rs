//! What a name means, and what the user may have meant by one that means nothing.

use kferry_base::Diagnostic;
use kferry_builtins::{Builtin, Scalar, Standard};
use kferry_lex::preprocess::{Place, Symbol};

use super::intrinsics::{Intrinsic, Operation};
use crate::front::{Checked, Failed, Front};
use crate::scope::Entity;
use crate::types::{EnumName, LANE_COUNTS, Type};
use crate::words::{SPELLINGS, WORDS};

/// Those of OpenCL C 2.0.
const ENUMERATORS: &[(&str, u64)] = &[
    ("memory_order_relaxed", 0),
    ("memory_order_acquire", 2),
    ("memory_order_release", 3),
    ("memory_order_acq_rel", 4),
    ("memory_order_seq_cst", 5),
    ("memory_scope_work_item", 0),
    ("memory_scope_work_group", 1),
    ("memory_scope_device", 2),
    ("memory_scope_all_svm_devices", 3),
    ("memory_scope_all_devices", 3),
    ("memory_scope_sub_group", 4),
];

const DEVICE_SIDE_ENQUEUE: &str = "capture_event_profiling_info clk_event_t create_user_event enqueue_kernel enqueue_marker \
    get_default_queue get_kernel_preferred_work_group_size_multiple get_kernel_work_group_size is_valid_event \
    kernel_enqueue_flags_t ndrange_1D ndrange_2D ndrange_3D ndrange_t queue_t release_event retain_event set_user_event_status";

impl Front<'_> {
    /// The language's own names are declared when they are first met.
    #[inline]
    pub fn meaning(&mut self, name: Symbol) -> Option<Entity> {
        self.names.get(name).or_else(|| self.predefined(name).inspect(|&entity| self.names.predeclare(name, entity)))
    }

    fn predefined(&mut self, name: Symbol) -> Option<Entity> {
        let text = str::from_utf8(self.unit.symbols.text(name)).ok()?;
        let types = &mut self.unit.types;
        let enumerator = || ENUMERATORS.iter().find(|row| row.0 == text && self.target.standard >= Standard::Cl2_0);
        let reinterpreted = text.strip_prefix("as_").and_then(|rest| types.number_named(rest));
        let enum_name = matches!(text, "memory_order" | "memory_scope").then_some(EnumName::Typedef(name));
        (reinterpreted.map(|ty| Entity::Intrinsic(Intrinsic::OfValues(Operation::Reinterpret(ty.plain())))))
            .or_else(|| types.named(text, &self.target).map(|ty| Entity::Typedef(ty, enum_name)))
            .or_else(|| Builtin::named(text.as_bytes()).map(|_| Entity::Functions))
            .or_else(|| enumerator().map(|row| Entity::Enumerator(Type::INT, row.1)))
            .or_else(|| Intrinsic::named(text.as_bytes()).map(Entity::Intrinsic))
    }

    pub fn declare(&mut self, name: Symbol, entity: Entity, place: Place) -> Checked<()> {
        let message = |front: &Self| format!("`{}` is declared twice in this scope", front.unit.text(name));
        match self.names.get_innermost(name) {
            Some(Entity::Variable(earlier)) => {
                self.fail_against(place, self.unit[earlier].place, "redefinition", message(self))
            }
            None | Some(Entity::Broken) => {
                self.names.declare(name, entity);
                Ok(())
            }
            Some(_) => self.fail(place, "redefinition", message(self)),
        }
    }

    /// It is reported once in a scope.
    pub fn report_unknown(&mut self, name: Symbol, place: Place, is_type: bool) -> Failed {
        let text = self.unit.text(name).into_owned();
        let mut diagnostic = match self.names.get(name) {
            Some(_) => Diagnostic::error("undeclared", format!("`{text}` is not a type")),
            None if DEVICE_SIDE_ENQUEUE.split(' ').any(|known| known == text) => Diagnostic::error(
                "not-implemented",
                format!("`{text}` belongs to device-side enqueue, which is not implemented"),
            ),
            None if text == "asm" => Diagnostic::error("not-implemented", "SPIR-V has no inline assembly"),
            None if is_type => Diagnostic::error("undeclared", format!("there is no type `{text}`")),
            None => Diagnostic::error("undeclared", format!("`{text}` is not declared")),
        };
        if self.names.get(name).is_none() {
            diagnostic.advice = self.advice_on(&text, is_type).filter(|_| diagnostic.code == "undeclared");
            self.names.declare(name, Entity::Broken);
        }
        self.report(diagnostic, place, Vec::new())
    }

    fn advice_on(&mut self, text: &str, is_type: bool) -> Option<String> {
        let mut newest = self.target;
        newest.standard = Standard::Cl2_0;
        let is_newer = ["generic", "pipe"].contains(&text) || ENUMERATORS.iter().any(|row| row.0 == text);
        if is_newer || self.unit.types.named(text, &newest).is_some() {
            return Some("It needs -cl-std=CL2.0, or -cl-std=CL3.0 with the feature.".to_owned());
        }
        let fits =
            |entity: &Entity| !matches!(entity, Entity::Broken) && matches!(entity, Entity::Typedef(..)) == is_type;
        let own =
            self.names.declared().filter(|found| fits(&found.1)).map(|found| self.unit.text(found.0).into_owned());
        let keywords = SPELLINGS
            .iter()
            .zip(WORDS)
            .filter(|word| word.1.starts_specifiers() == is_type)
            .map(|word| (*word.0).to_owned());
        let numbers =
            Scalar::ALL[1..].iter().flat_map(|&scalar| LANE_COUNTS.map(|lanes| self.show(Type::number(scalar, lanes))));
        let others = ["size_t", "sampler_t", "event_t", "image2d_t", "image3d_t"].map(str::to_owned);
        let predefined: Vec<String> =
            if is_type { numbers.chain(others).collect() } else { Builtin::names().collect() };
        suggestion(text, own.chain(predefined).chain(keywords))
    }
}

/// Of equally near names, the first.
pub fn suggestion(written: &str, names: impl Iterator<Item = String>) -> Option<String> {
    let allowed = ((written.len() + 1) / 3).min(4);
    let near = names.filter(|name| name.len().abs_diff(written.len()) <= allowed && name.len() < 256);
    let (distance, name) = near.map(|name| (strsim::osa_distance(written, &name), name)).min_by_key(|found| found.0)?;
    (distance <= allowed && distance + 1 < written.len()).then(|| format!("Did you mean `{name}`?"))
}
