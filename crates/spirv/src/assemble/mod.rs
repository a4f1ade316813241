//! From assembly text to words, in one pass.

mod errors;
mod ids;
mod lexer;
mod listing;
mod operands;
mod preamble;
mod raw;
mod recovery;

use std::borrow::Cow;

use kferry_base::Diagnostic;

use crate::binary::{HEADER_WORDS, MAGIC, looks_binary};
use crate::grammar::{Entries, Entry, Expected, InstructionSet, OperandKind, Quantifier};
use crate::id_map::IdMap;
use crate::number::NumberType;
use crate::number::float::Format;
use crate::spec::{FPEncoding, Op};
use crate::{Version, limits};
use errors::{Failure, error, expected};
use ids::Ids;
use lexer::{Lexer, Token};
pub use listing::Listing;
use preamble::Preamble;

/// The specification lets a tool with no registered number write zero.
const GENERATOR: u32 = 0;
const UTF8_MARK: &[u8] = b"\xEF\xBB\xBF";

/// How [`assemble`] reads a listing.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct AssembleOptions {
    /// The module's version. Without it, that of a leading `; Version: 1.x` comment, or the latest.
    pub version: Option<Version>,
    /// Stands in for the latest version there.
    pub default_version: Option<Version>,
    /// Whether `%7` is id 7, and not just a name.
    pub preserve_numeric_ids: bool,
    /// Whether an instruction that nothing can bring to the module's version is an error.
    pub refuse_newer_instructions: bool,
}

/// Turns UTF-16 with a byte-order mark, as PowerShell saves it, into UTF-8, and drops UTF-8's mark.
/// Other bytes stay as they are, whatever their encoding.
pub fn decode_text(bytes: &[u8]) -> Cow<'_, [u8]> {
    match encoding_rs::Encoding::for_bom(bytes) {
        Some((encoding, mark)) if encoding == encoding_rs::UTF_8 => bytes[mark..].into(),
        Some((encoding, _)) => encoding.decode(bytes).0.into_owned().into_bytes().into(),
        None => bytes.into(),
    }
}

/// Gives the module's words, or every error in the text.
pub fn assemble(text: &[u8], options: &AssembleOptions) -> Result<Vec<u32>, Vec<Diagnostic>> {
    check_is_text(text).map_err(|diagnostic| vec![diagnostic])?;
    // A listing that was a C string may still have its terminator.
    let text = text.strip_suffix(b"\0").unwrap_or(text);
    let start = if text.starts_with(UTF8_MARK) { UTF8_MARK.len() } else { 0 };
    let lexer = Lexer::new(text, start);
    let preamble = Preamble::read(&text[start..lexer.peek().start]);
    let preserving = options.preserve_numeric_ids || preamble.kept_bound.is_some();
    let version = options.version.or(preamble.version).or(options.default_version).unwrap_or(Version::LATEST);
    let mut assembler = Assembler {
        newest: if options.refuse_newer_instructions { version } else { Version::LATEST },
        ids: Ids::new(text.len() / 4, preserving.then_some(lexer)),
        lexer,
        meanings: IdMap::new(text.len() / 4),
        expected: Expected::default(),
        words: Vec::with_capacity(text.len() / 8),
        start: 0,
        result: None,
    };
    assembler.words.resize(HEADER_WORDS, 0);
    assembler.all_instructions()?;
    let Some(bound) = assembler.ids.bound() else {
        return Err(vec![Diagnostic::error("bad-id", format!("%{} leaves no room for the id bound", u32::MAX))]);
    };
    let header = [MAGIC, version.word(), GENERATOR, bound.max(preamble.kept_bound.unwrap_or(0)), 0];
    assembler.words[..HEADER_WORDS].copy_from_slice(&header);
    Ok(assembler.words)
}

fn check_is_text(text: &[u8]) -> Result<(), Diagnostic> {
    match looks_binary(text) {
        Some(what) => Err(Diagnostic::error("not-text", format!("this is {what}, not assembly text"))),
        None if text.is_empty() => Err(Diagnostic::error("not-text", "the input is empty")),
        None if text.len() > limits::INPUT_BYTES => Err(limits::input_too_large()),
        None => Ok(()),
    }
}

/// What later instructions need to know of an id.
#[derive(Clone, Copy, Default)]
enum Meaning {
    #[default]
    Nothing,
    /// Declared by the instruction at this word.
    Type(u32),
    /// Of the type with this id.
    Value(u32),
    Set(InstructionSet),
    /// Its instruction had an error.
    Failed,
}

struct Assembler<'a> {
    /// The last version whose instructions are taken.
    newest: Version,
    lexer: Lexer<'a>,
    ids: Ids<'a>,
    meanings: IdMap<Meaning>,
    expected: Expected,
    words: Vec<u32>,
    /// The instruction being written: where it starts, and the name of its result.
    start: usize,
    result: Option<Token<'a>>,
}

impl<'a> Assembler<'a> {
    fn all_instructions(&mut self) -> Result<(), Vec<Diagnostic>> {
        let mut diagnostics = Vec::new();
        while !self.lexer.at_end() {
            let Err(failure) = self.instruction() else { continue };
            if diagnostics.len() == limits::ERRORS {
                diagnostics
                    .push(Diagnostic::error("too-many-errors", format!("stopped after {} errors", limits::ERRORS)));
                break;
            }
            diagnostics.extend(failure.map(|diagnostic| *diagnostic));
            self.recover();
        }
        if diagnostics.is_empty() { Ok(()) } else { Err(diagnostics) }
    }

    #[inline]
    fn instruction(&mut self) -> Result<(), Failure> {
        (self.start, self.result) = (self.words.len(), None);
        let mut name = self.lexer.take();
        if name.text[0] == b'!' {
            return self.raw_operands(name, None);
        } else if name.text[0] == b'%' {
            self.result = Some(name);
            if !self.lexer.take_plain_equals() {
                self.equals(name)?;
            }
            name = self.lexer.take();
        }
        let Some(entry) = Entries::CORE.find(&self.lexer.key(name)) else {
            return if name.text == b"OpUnknown" { self.unknown_instruction(name) } else { Err(self.no_opcode(name)) };
        };
        if entry.result_position().is_some() != self.result.is_some() {
            return Err(self.misplaced_result(name));
        } else if let Some(needed) = entry.needs_version_after(self.newest) {
            return Err(errors::too_new(name, needed, self.newest));
        }
        self.words.push(0);
        self.operands(entry, name)?;
        let length = self.words.len() - self.start;
        if length > limits::INSTRUCTION_WORDS {
            let message = format!("this has {length} words, and an instruction may have {}", limits::INSTRUCTION_WORDS);
            return Err(error("too-long", name, message, None));
        }
        self.words[self.start] = (length as u32) << 16 | entry.number();
        self.record_meaning(entry, name)
    }

    #[inline(never)]
    fn equals(&mut self, result: Token<'a>) -> Result<(), Failure> {
        if !self.lexer.at_equals() {
            return Err(self.stray_id(result));
        }
        let (equals, next) = (self.lexer.take(), self.lexer.peek());
        match (equals.text, next.text) {
            (b"=", [b'%', ..]) => Err(expected("an opcode", next)),
            (b"=", _) => Ok(()),
            _ => Err(expected("`=`", equals)),
        }
    }

    #[inline]
    fn operands(&mut self, entry: &Entry, name: Token) -> Result<(), Failure> {
        self.expected.start(entry.operands());
        while let Some(spec) = self.expected.next() {
            let kind = spec.kind();
            let token = match if kind == OperandKind::IdResult { self.result } else { self.lexer.take_operand() } {
                Some(token) => token,
                None if spec.quantifier() != Quantifier::One => break,
                None => return Err(self.missing_operand((entry, name), spec)),
            };
            let pushed = match token.text {
                [b'%', ..] if kind.is_id() => self.push_id(token),
                [b'!', ..] => {
                    return self.raw_operands(token, self.result.filter(|_| kind == OperandKind::IdResultType));
                }
                _ => self.operand(Op(entry.number() as u16), kind, token),
            };
            if let Err(failure) = pushed {
                return self.unfit_operand((entry, name), spec, token, failure);
            }
        }
        Ok(())
    }

    #[inline]
    fn record_meaning(&mut self, entry: &Entry, name: Token) -> Result<(), Failure> {
        match (entry.operands().first().map(|first| first.kind()), &self.words[self.start + 1..]) {
            (Some(OperandKind::IdResultType), &[type_id, id, ..]) => match self.meanings.slot(id) {
                Meaning::Type(_) | Meaning::Set(_) => {}
                meaning => *meaning = Meaning::Value(type_id),
            },
            (Some(OperandKind::IdResult), &[id, ref rest @ ..]) if entry.defines_type() => {
                if entry.number() == u32::from(Op::TypeFloat.0) {
                    check_float_width(rest, name)?;
                }
                self.define_once(id, Meaning::Type(self.start as u32))?;
            }
            _ => {}
        }
        Ok(())
    }

    /// A value may be defined twice, for a validator to find. A type or a set may not, since later
    /// operands are read by it.
    fn define_once(&mut self, id: u32, meaning: Meaning) -> Result<(), Failure> {
        match (std::mem::replace(self.meanings.slot(id), meaning), meaning, self.result) {
            (Meaning::Type(_), Meaning::Type(_), Some(name)) | (Meaning::Set(_), Meaning::Set(_), Some(name)) => {
                Err(error("redefinition", name, format!("{} is defined twice", name.shown()), None))
            }
            _ => Ok(()),
        }
    }

    /// `Ok(None)` if the id is anything but a type of number.
    fn number_type(&self, id: u32) -> Result<Option<NumberType>, Failure> {
        match self.meanings.get(id) {
            Meaning::Type(start) => {
                let words = &self.words[start as usize..];
                Ok(NumberType::declared_by(Op(words[0] as u16), &words[1..(words[0] >> 16) as usize]))
            }
            Meaning::Failed => Err(None),
            _ => Ok(None),
        }
    }

    #[inline(always)]
    fn id(&mut self, token: Token<'a>) -> Result<u32, Failure> {
        let name = token.text.strip_prefix(b"%").ok_or_else(|| expected("an id, which starts with `%`", token))?;
        self.ids
            .get(&self.lexer.rest_from(token)[1..], name.len())
            .ok_or_else(|| expected("a name of letters, digits and `_` after `%`", token))
    }

    #[inline(always)]
    fn push_id(&mut self, token: Token<'a>) -> Result<(), Failure> {
        let id = self.id(token)?;
        self.words.push(id);
        Ok(())
    }
}

fn check_float_width(operands: &[u32], name: Token) -> Result<(), Failure> {
    let &[width, encoding] = operands else { return Ok(()) };
    match Format::encoded(FPEncoding(encoding)) {
        Some((format, right)) if right != width => {
            Err(error("bad-width", name, format!("{} has {right} bits, not {width}", format.name()), None))
        }
        _ => Ok(()),
    }
}
