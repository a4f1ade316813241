//! CUDA's vector types have no operators, so programs define them. HIP's have, and some of the two are ambiguous.

use std::ops::Range;

use kferry_lex::Kind;

use super::Mender;
use crate::mentions::Mention;
use crate::source::Source;
use crate::table::Library;

impl Mender<'_, '_> {
    /// Leaves to CUDA the definition whose first parameter has this type, if HIP's does the same.
    pub(super) fn operator(&mut self, Mention { at, entry }: Mention) {
        let source = self.job.source;
        let open = if source.is(at - 1, "const") { at - 2 } else { at - 1 };
        if entry.library != Library::Language
            || source.kind(open) != Kind::OpenParen
            || !source.is(open.saturating_sub(2), "operator")
        {
            return;
        }
        let Some(width) = entry
            .name()
            .bytes()
            .last()
            .filter(|last| (b'2'..=b'4').contains(last) && !["dim3", "half2"].contains(&entry.name()))
        else {
            return;
        };
        let Some((names, body)) = definition(source, open, entry.name()) else { return };
        let symbol = source.shown(open - 1);
        let expected = |component: char| match (&*symbol, &names[..]) {
            ("+=" | "-=" | "*=" | "/=", [left, right]) => {
                Some(format!("{left}.{component}{symbol}{right}.{component}"))
            }
            ("*" | "/", [left, right]) => Some(format!("{left}.{component}{symbol}{right}.{component}")),
            ("-", [value]) => Some(format!("-{value}.{component}")),
            _ => None,
        };
        let Some(parts) = "xyzw".chars().take(usize::from(width - b'0')).map(expected).collect::<Option<Vec<_>>>()
        else {
            return;
        };
        let written: String = body.clone().map(|at| source.shown(at)).collect();
        let forms = if symbol.ends_with('=') {
            let through_operator = format!("{0}={0}{1}{2};", names[0], &symbol[..1], names[1]);
            let ending = format!("return{};", names[0]);
            vec![parts.join(";") + ";", parts.join(";") + ";" + &ending, parts.join(",") + ";"]
                .into_iter()
                .chain(
                    symbol
                        .starts_with(['+', '-'])
                        .then_some([through_operator.clone() + &ending, through_operator])
                        .into_iter()
                        .flatten(),
                )
                .collect()
        } else {
            vec![
                format!("returnmake_{}({});", entry.name(), parts.join(",")),
                format!("return{{{}}};", parts.join(",")),
            ]
        };
        if forms.contains(&written) && source.directive_of(open).is_none() {
            self.leave_to_cuda(open, body.end);
        } else {
            self.findings.warn(
                "type-collision",
                source.span(open - 2).start..source.span(open - 1).end,
                format!("HIP's `{}` has its own `operator{symbol}`, so a use of this one is ambiguous", entry.name()),
                "If it works on each component, put it under `#ifndef __HIP_PLATFORM_AMD__`. If not, make it a function.",
            );
        }
    }
}

/// The parameters' names and the body's tokens, if every parameter is of the type.
fn definition(source: &Source, open: usize, type_name: &str) -> Option<(Vec<String>, Range<usize>)> {
    let name = |tokens: Range<usize>| {
        let mut words = tokens.filter(|&at| !source.is_any(at, &["const", "&"]));
        let (kind, name) = (words.next()?, words.next()?);
        (source.is(kind, type_name) && words.next().is_none()).then(|| source.shown(name).into_owned())
    };
    let names = source.arguments(open)?.into_iter().map(name).collect::<Option<_>>()?;
    let brace = source.body_after(open).filter(|&at| source.kind(at) == Kind::OpenBrace)?;
    let is_member = source.body(source.parent(open)) == crate::source::Body::Class;
    (!is_member).then_some((names, brace + 1..source.mate(brace)?))
}
