//! Calls that CUDA's overloads take and HIP's do not.

use kferry_lex::Kind;

use super::Mender;
use crate::limits::LOOKAROUND;
use crate::mentions::Mention;

impl Mender<'_, '_> {
    /// Casts an argument, unless it is a constant or starts with a cast already.
    pub(super) fn cast_argument(&mut self, call: usize, index: usize, to: &str) {
        let source = self.job.source;
        let is_call = !source.introduces(call);
        let Some(tokens) = source.arguments(call + 1).filter(|_| is_call).and_then(|list| list.get(index).cloned())
        else {
            return;
        };
        if !tokens.is_empty()
            && !source.is_any(tokens.start, &["(", "reinterpret_cast", "const_cast", "NULL", "nullptr", "0"])
        {
            let span = source.span_of(&tokens);
            self.findings.edits.prefix(span.start, format!("({to})(").into_bytes());
            self.findings.edits.suffix(span.end, b")");
        }
    }

    /// `*(CUdeviceptr *)slot = size;` packs a kernel's arguments, and counts on the type's being an integer.
    pub(super) fn stored_number(&mut self, at: usize) {
        let source = self.job.source;
        let is_cast =
            source.is(at + 1, "*") && source.is_any(at + 2, &[">", ")"]) && source.is_any(at - 1, &["<", "("]);
        let rest =
            (at..source.end()).take(LOOKAROUND).take_while(|&at| is_cast && !source.is_any(at, &[";", "{", ","]));
        let Some(value) = rest.last().filter(|&last| source.is(last - 1, "=") && source.is(last + 1, ";")) else {
            return;
        };
        let is_stored = (1..at)
            .rev()
            .take(LOOKAROUND)
            .take_while(|&at| !source.is_any(at, &[";", "{", "}"]))
            .last()
            .is_some_and(|first| source.is(first, "*"));
        if is_stored && self.is_declared_as(value, &["size_t", "int", "long", "unsigned"]) {
            self.findings.edits.prefix(source.span(value).start, b"(hipDeviceptr_t)(size_t)");
        }
    }

    /// HIP's `sincos` and `sincospi` write only to a `double`.
    pub(super) fn float_overload(&mut self, at: usize) {
        let source = self.job.source;
        let is_call = !source.introduces(at) && !source.is(at - 1, "::");
        let Some([_, sine, _]) = source.arguments(at + 1).and_then(|list| <[_; 3]>::try_from(list).ok()) else {
            return;
        };
        let name = if source.is(sine.start, "&") { sine.start + 1 } else { sine.start };
        if is_call && self.is_declared_as(name, &["float", "float2", "float3", "float4"]) {
            self.replace(at, format!("{}f", source.shown(at)));
        }
    }

    /// Whether the nearest declaration before a name has one of these types.
    fn is_declared_as(&self, name: usize, types: &[&str]) -> bool {
        let source = self.job.source;
        let mut namesakes = (1..name).rev().take(LOOKAROUND).filter(|&other| source.text(other) == source.text(name));
        namesakes
            .find_map(|other| source.declaration_at(other, false))
            .is_some_and(|found| source.is_any(found.type_name, types))
    }

    /// `umin` and its kin become `min` and `max` of one type.
    pub(super) fn typed_extreme(&mut self, Mention { at, entry }: Mention) {
        let (job, source) = (self.job, self.job.source);
        let Some(arguments) =
            source.arguments(at + 1).filter(|list| list.len() == 2 && list.iter().all(|tokens| !tokens.is_empty()))
        else {
            return;
        };
        let is_defined = |other: &Mention| other.entry.name() == entry.name() && source.introduces(other.at);
        let is_own =
            *self.own_extremes.entry(entry.name()).or_insert_with(|| job.mentions.names.iter().any(is_defined));
        if is_own || source.kind(at - 1) == Kind::ColonColon || !job.is_device_only(at) {
            return;
        }
        let (kind, function) = entry.name().split_at(entry.name().len() - "min".len());
        let cast = match kind {
            "u" => "(unsigned)(",
            "ll" => "(long long)(",
            _ => "(unsigned long long)(",
        };
        self.replace(at, function);
        arguments.iter().for_each(|tokens| self.findings.edits.wrap(source.span_of(tokens), cast, ")"));
    }

    /// CUDA 13's `cuCtxCreate` takes parameters, which most callers leave empty. HIP's has the older form.
    pub(super) fn context_parameters(&mut self, at: usize) {
        let source = self.job.source;
        let lengths = [&["=", "{", "}", ";"][..], &["{", "}", ";"], &["=", "{", "0", "}", ";"]];
        let Some(empty) = lengths.into_iter().find(|tokens| source.reads(at + 2, tokens)) else { return };
        let end = at + 2 + empty.len();
        let scope = end..source.scope_end(source.parent(at)).min(source.end());
        let uses: Vec<_> = scope.filter(|&other| source.text(other) == source.text(at + 1)).collect();
        let is_passed = |&name: &usize| {
            let call = source.parent(name) - 1;
            source.is(name - 1, "&")
                && source.is(call, "cuCtxCreate")
                && source.arguments(call + 1).is_some_and(|list| list.len() == 4)
        };
        if source.is_any(at - 1, &[";", "{", "}"]) && source.parent(at) > 0 && uses.iter().all(is_passed) {
            self.findings.edits.wrap(source.span_of(&(at..end)), "/* ", " */");
            self.mended.insert(at);
            self.mended.extend(uses.iter().map(|name| name - 1));
        }
    }
}
