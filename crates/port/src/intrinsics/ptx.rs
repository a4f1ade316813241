//! Turns an `asm` statement of one PTX instruction into an assignment or a call.

use std::ops::Range;

use kferry_lex::Kind;

use super::Claims;
use super::instructions::{self, Form};
use super::lanes::{LanePlan, Lanes};
use crate::findings::Findings;
use crate::job::Job;
use crate::options::Rewrites;
use crate::source::Source;

pub struct Statement {
    tokens: Range<usize>,
    result: Option<Range<usize>>,
    form: Form,
    /// What the form's `$0`, `$1` and so on stand for.
    inputs: Vec<Input>,
    lanes: Lanes,
}

enum Input {
    Expression(Range<usize>),
    Literal(String),
}

/// `"=r"(x)`.
struct Operand {
    constraint: String,
    expression: Range<usize>,
}

fn statements(job: &Job) -> impl Iterator<Item = Statement> {
    job.named(|name| matches!(name, "asm" | "__asm" | "__asm__"))
        .filter_map(|mention| Statement::read(job.source, mention.at))
}

/// Each statement that depends on the number of lanes, and whether it gives a mask of them.
pub fn lane_reads(job: &Job) -> impl Iterator<Item = (usize, bool)> {
    let reads = statements(job).filter(|statement| statement.form.text.contains('@'));
    reads.map(|statement| (statement.tokens.start, statement.form.text.contains("mask")))
}

pub fn claim(job: &Job, lanes: &LanePlan, findings: &mut Findings, claims: &mut Claims) {
    for statement in statements(job) {
        let (at, span) = (statement.tokens.start, job.source.span(statement.tokens.start));
        claims.tokens.insert(at);
        if let Some(difference) = statement.form.difference {
            if job.options.rewrites != Rewrites::Unsafe {
                let advice = format!("`--rewrites unsafe` rewrites it, but {difference}.");
                findings.warn("inline-ptx", span, "inline PTX assembly does not build for AMD GPUs", &advice);
                continue;
            }
            findings.warn(
                "unsafe-rewrite",
                span,
                format!("this PTX was rewritten, but {difference}"),
                "Check what uses the value.",
            );
        }
        if statement.form.text.contains('@') || statement.form.text.contains("kferry::") {
            claims.helper_uses.push(at);
        }
        claims.statements.push(Statement { lanes: lanes.at(at), ..statement });
    }
}

impl Statement {
    fn read(source: &Source, at: usize) -> Option<Self> {
        let open = source
            .following(at)
            .find(|&at| !source.is_any(at, &["volatile", "__volatile", "__volatile__", "inline"]))?;
        let close = source
            .mate(open)
            .filter(|_| source.kind(open) == Kind::OpenParen && !source.has_open_count(open + 1..source.after(open)))?;
        let template_end = (open + 1..close).find(|&at| source.kind(at) != Kind::String).unwrap_or(close);
        let template = (open + 1..template_end).map(|at| string(source, at)).collect::<Option<String>>()?;
        let (operands, output_count) = operands(source, template_end..close)?;

        let instruction =
            template.trim().strip_prefix('{').and_then(|rest| rest.strip_suffix('}')).unwrap_or(&template);
        let instruction = instruction.trim().strip_suffix(';').filter(|only| !only.contains(';'))?;
        let (opcode, list) = instruction.split_once(' ').unwrap_or((instruction, ""));
        let mut words: Vec<_> = list.split(',').map(str::trim).filter(|word| !word.is_empty()).collect();
        let form = instructions::find(opcode, &mut words)?;
        let number = |word: &str| word.strip_prefix('%')?.parse::<usize>().ok();
        let operand = |word: &str, kind: char| {
            operands.get(number(word)?).filter(|found| {
                found
                    .constraint
                    .trim_start_matches(['=', '+', '&'])
                    .starts_with([kind, if kind == 'f' { 'f' } else { 'n' }])
            })
        };

        let result = match form.result {
            Some(kind) if output_count == 1 && words.first() == Some(&"%0") => {
                Some(operand(words.remove(0), kind)?.expression.clone())
            }
            None if output_count == 0 => None,
            _ => return None,
        };
        // An expression must still be evaluated once.
        let is_used_once = |index: usize| {
            words.iter().filter(|word| number(word) == Some(index)).count() + usize::from(index < output_count) == 1
        };
        if words.len() != form.inputs.len()
            || !operands.iter().enumerate().all(|(index, found)| is_used_once(index) || found.expression.len() == 1)
        {
            return None;
        }
        let inputs = words.iter().zip(form.inputs.chars()).map(|(word, kind)| match number(word) {
            Some(_) => operand(word, kind).map(|found| Input::Expression(found.expression.clone())),
            None => (kind != 'f' && is_integer(word)).then(|| Input::Literal((*word).to_owned())),
        });
        Some(Self {
            tokens: at..close + 1,
            result,
            inputs: inputs.collect::<Option<_>>()?,
            form,
            lanes: Lanes::ThirtyTwo,
        })
    }

    pub fn replace(&self, job: &Job, findings: &mut Findings) {
        let source = job.source;
        let expression = |tokens: &Range<usize>| {
            let text = findings.edits.edited(source.bytes, source.span_of(tokens));
            let is_loose = source.outline(tokens.clone()).any(|at| source.is_any(at, &[",", "?"]));
            if is_loose { [b"(", &text[..], b")"].concat() } else { text }
        };
        let mut text = self.result.as_ref().map_or(Vec::new(), |result| [&expression(result)[..], b" = "].concat());
        let form = self.form.text.replace('@', self.lanes.scope());
        let mut parts = form.split('$');
        text.extend(parts.next().unwrap_or_default().bytes());
        for part in parts {
            match &self.inputs[usize::from(part.as_bytes()[0] - b'0')] {
                Input::Expression(tokens) => text.extend(expression(tokens)),
                Input::Literal(literal) => text.extend(literal.bytes()),
            }
            text.extend(part[1..].bytes());
        }
        findings.edits.replace(source.span_of(&self.tokens), text);
    }
}

fn string(source: &Source, at: usize) -> Option<String> {
    let text = source.shown(at);
    Some(text.strip_prefix('"')?.strip_suffix('"')?.replace("\\n", " ").replace("\\t", " ").replace('\t', " "))
}

fn is_integer(word: &str) -> bool {
    let digits = word.strip_prefix('-').unwrap_or(word).trim_end_matches('U');
    digits.strip_prefix("0x").map_or(digits.parse::<u64>().is_ok(), |hex| u64::from_str_radix(hex, 16).is_ok())
}

/// The outputs and inputs, and how many of them are outputs. Clobbers only hinder the optimizer, and are left out.
fn operands(source: &Source, tokens: Range<usize>) -> Option<(Vec<Operand>, usize)> {
    let (mut operands, mut output_count, mut section) = (Vec::new(), 0, 0);
    for at in source.outline(tokens) {
        match source.kind(at) {
            Kind::Colon => section += 1,
            Kind::ColonColon => section += 2,
            Kind::String if matches!(section, 1 | 2) => {
                let close = source.mate(at + 1).filter(|&close| close > at + 2)?;
                operands.push(Operand { constraint: string(source, at)?, expression: at + 2..close });
                output_count = if section == 1 { operands.len() } else { output_count };
            }
            Kind::String | Kind::OpenParen | Kind::Comma if section > 0 => {}
            _ => return None,
        }
    }
    Some((operands, output_count))
}
