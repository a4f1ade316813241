//! The preprocessor's state, and its reading of tokens.
//!
//! Tokens come from `pending`, a stack whose top is the next token, or from the open file when that is empty.
//! Expanding a macro pushes a marker and then the replacement, reversed. The macro is off until its marker is
//! popped, and a name that is read while its macro is off is painted for good: so there are no hide sets. To expand
//! an argument, it is pushed over a `DirectiveEnd`, which reading does not get past.

use std::ops::Range;
use std::path::{Path, PathBuf};

use kferry_base::{Diagnostic, Severity};
use rustc_hash::FxHashMap;

use super::define::{MacroId, Macros};
use super::directive::Conditional;
use super::expand::Argument;
use super::lexeme::{LINE_START, PAINTED};
use super::limits::{MAX_ERRORS, MAX_MADE_BYTES, MAX_TOKENS, MAX_WARNINGS};
use super::scanner::{ESCAPED, Scanner, unescaped};
use super::sources::Header;
use super::{Definition, Files, Lexeme, Message, Options, Place, Preprocessed, Sources, Symbol, Symbols};
use crate::Kind;
use crate::lexer::nul_byte;

/// The kind of the marker under a macro's replacement. Its symbol's index is the macro's id.
pub const MACRO_END: Kind = Kind::DirectiveStart;

const FIXED_TIME: &str = "#define __DATE__ \"Jan  1 1970\"\n#define __TIME__ \"00:00:00\"\n\
                          #define __TIMESTAMP__ \"Thu Jan  1 00:00:00 1970\"\n";

/// The run cannot go on, and a message says why.
pub struct Stopped;

pub type Flow<T = ()> = Result<T, Stopped>;

/// An open file.
#[derive(Default)]
pub struct Input {
    pub scanner: Scanner,
    pub file: usize,
    pub inclusion: usize,
    /// The offset of the text's first byte.
    pub base: u32,
    /// Where its first token starts.
    pub first_token: usize,
    pub next_trigraph: usize,
    /// The index of the search folder that it was found in.
    pub folder: Option<usize>,
    pub conditionals: Vec<Conditional>,
}

/// The words that the preprocessor looks for among other tokens.
pub struct Words {
    pub empty: Symbol,
    pub defined: Symbol,
    pub va_args: Symbol,
    pub va_opt: Symbol,
    pub pragma: Symbol,
    pub zero: Symbol,
    pub one: Symbol,
}

/// What has been spent of each limit.
#[derive(Default)]
pub struct Spent {
    pub expanded_tokens: usize,
    /// What `expanded_tokens` was when the outermost macro began.
    pub before_use: usize,
    pub made_bytes: usize,
    pub read_bytes: usize,
    pub nesting: usize,
    errors: usize,
    warnings: usize,
}

pub struct Engine<'a> {
    pub options: &'a Options,
    pub files: &'a dyn Files,
    pub symbols: &'a mut Symbols,
    pub words: Words,
    pub sources: Sources,
    pub output: Vec<Lexeme>,
    messages: Vec<Message>,
    pub spent: Spent,

    pub input: Input,
    pub includers: Vec<Input>,
    /// One for each of the sources' files.
    pub headers: Vec<Header>,
    /// Every path that was tried, and the file there.
    pub paths: FxHashMap<PathBuf, Option<usize>>,
    pub identities: FxHashMap<PathBuf, usize>,

    pub macros: Macros,
    pub pushed_macros: FxHashMap<Symbol, Vec<Option<MacroId>>>,
    pub counter: u32,
    pub is_predefining: bool,

    pub pending: Vec<Lexeme>,
    /// The spacing of macros that came to nothing, which goes to the next token.
    pub carried_spacing: u8,
    /// The arguments of the calls under way, the innermost last, and their tokens.
    pub arguments: Vec<Argument>,
    pub argument_tokens: Vec<Lexeme>,
    pub is_in_arguments: bool,
    pub buffer: Vec<u8>,
}

impl<'a> Engine<'a> {
    pub fn new(options: &'a Options, files: &'a dyn Files, symbols: &'a mut Symbols) -> Self {
        let [empty, defined, va_args, va_opt, pragma, zero, one] =
            ["", "defined", "__VA_ARGS__", "__VA_OPT__", "_Pragma", "0", "1"]
                .map(|word| symbols.intern(word.as_bytes()));
        Self {
            options,
            files,
            macros: Macros::new(symbols),
            symbols,
            words: Words { empty, defined, va_args, va_opt, pragma, zero, one },
            sources: Sources::default(),
            // Memory costs nothing until it is touched, and growing would touch it twice.
            output: Vec::with_capacity(1 << 15),
            messages: Vec::new(),
            spent: Spent::default(),
            input: Input::default(),
            includers: Vec::new(),
            headers: Vec::new(),
            paths: FxHashMap::default(),
            identities: FxHashMap::default(),
            pushed_macros: FxHashMap::default(),
            counter: 0,
            is_predefining: false,
            pending: Vec::new(),
            carried_spacing: 0,
            arguments: Vec::new(),
            argument_tokens: Vec::new(),
            is_in_arguments: false,
            buffer: Vec::new(),
        }
    }

    pub fn run(mut self, path: &Path, source: Vec<u8>) -> Preprocessed {
        let refusal = crate::lexer::text_start(&source).err();
        let main = self.add_file(path, if refusal.is_none() { source } else { Vec::new() });
        let input = self.open(main, None);
        let end = self.lexeme(Kind::End, Place { offset: input.scanner.text.len() as u32, expansion: 0 });
        match refusal {
            Some(diagnostic) => self.messages.push(Message { diagnostic, place: None, notes: Vec::new() }),
            None => _ = self.read_preamble().and_then(|()| self.read(input)),
        }
        self.output.push(end);
        Preprocessed { lexemes: self.output, sources: self.sources, messages: self.messages }
    }

    fn read_preamble(&mut self) -> Flow {
        let options = self.options;
        self.is_predefining = true;
        self.read_text("<built-in>", [FIXED_TIME, &options.predefined].concat())?;
        self.is_predefining = false;
        for definition in &options.definitions {
            let directive = match definition {
                Definition::Define(text) => {
                    let (name, value) = text.split_once('=').unwrap_or((text, "1"));
                    format!("#define {name} {value}")
                }
                Definition::Undefine(name) => format!("#undef {name}"),
            };
            let line = directive.split(['\n', '\r']).next().unwrap_or_default();
            self.read_text("<command line>", line.to_owned())?;
            if line.len() < directive.trim_end().len() {
                let place = Place { offset: self.input.base, expansion: 0 };
                self.warn(place, "line-break-in-option", "this definition ends at its first line break");
            }
        }
        for path in &options.forced_includes {
            if let Some(input) = self.open_forced(path)? {
                self.read(input)?;
            }
        }
        Ok(())
    }

    fn read_text(&mut self, name: &str, text: String) -> Flow {
        let file = self.add_text(name.into(), text.into_bytes());
        let input = self.open(file, None);
        self.read(input)
    }

    /// Reads a file and all that it includes into the output.
    fn read(&mut self, input: Input) -> Flow {
        self.input = input;
        loop {
            if self.pending.is_empty() && self.carried_spacing == 0 {
                self.copy_plain_text();
            }
            let lexeme = self.next_expanded()?;
            if lexeme.kind == Kind::End {
                self.close_conditionals()?;
                let Some(includer) = self.includers.pop() else { return Ok(()) };
                self.input = includer;
            } else if lexeme.symbol == self.words.pragma {
                self.pragma_operator(lexeme)?;
            } else {
                self.emit(lexeme)?;
            }
        }
    }

    #[inline]
    pub fn emit(&mut self, lexeme: Lexeme) -> Flow {
        if self.output.len() >= MAX_TOKENS {
            return Err(self.too_many(lexeme.place, MAX_TOKENS, "tokens after preprocessing"));
        }
        self.output.push(lexeme);
        Ok(())
    }

    /// The next token, not expanded. Directives on the way are carried out.
    #[inline(always)]
    pub fn next(&mut self) -> Flow<Lexeme> {
        loop {
            let mut lexeme = match self.pending.last() {
                Some(&lexeme) if lexeme.kind == Kind::DirectiveEnd => return Ok(lexeme),
                Some(&lexeme) => {
                    self.pending.pop();
                    if lexeme.kind == MACRO_END {
                        self.macros[MacroId(lexeme.symbol.index() as u32)].is_expanding = false;
                        self.carried_spacing |= lexeme.flags;
                        continue;
                    }
                    lexeme
                }
                None => {
                    let lexeme = self.scan()?;
                    if lexeme.kind == Kind::Hash && lexeme.flags & LINE_START != 0 {
                        self.directive(lexeme)?;
                        continue;
                    }
                    lexeme
                }
            };
            lexeme.flags |= std::mem::take(&mut self.carried_spacing);
            return Ok(lexeme);
        }
    }

    /// Paints the name of a macro that is being expanded; gives any other macro that the token names.
    #[inline(always)]
    pub fn paint(&self, lexeme: &mut Lexeme) -> Option<MacroId> {
        let id = self.macros.named(lexeme.symbol)?;
        if self.macros[id].is_expanding {
            lexeme.flags |= PAINTED;
        }
        (lexeme.flags & PAINTED == 0).then_some(id)
    }

    /// The next token of the open file.
    #[inline(always)]
    pub fn scan(&mut self) -> Flow<Lexeme> {
        let (kind, flags, span) = self.input.scanner.next();
        let place = self.place_at(span.start);
        if kind == Kind::Other || span.end > self.input.next_trigraph {
            self.check_odd_token(kind, span.clone())?;
        }
        Ok(spelt(self.symbols, self.words.empty, (kind, flags), &self.input.scanner.text[span], place))
    }

    #[cold]
    fn check_odd_token(&mut self, kind: Kind, span: Range<usize>) -> Flow {
        let place = self.place_at(span.start);
        let edits = &self.sources.files[self.input.file].edits;
        let trigraph = edits.trigraph_from(span.start);
        self.input.next_trigraph = edits.trigraph_from(span.end);
        if trigraph < span.end {
            let message = format!("this trigraph stands for `{}`", char::from(self.input.scanner.text[trigraph]));
            self.warn(self.place_at(trigraph), "trigraph", message);
        }
        match self.input.scanner.text[span] {
            _ if kind != Kind::Other => {}
            [0] => return Err(self.stop(Some(place), nul_byte())),
            [b'/', ..] => {
                return Err(self.stop(Some(place), Diagnostic::error("unterminated", "this comment has no end")));
            }
            [b'"' | b'\'' | b'L', ..] => self.warn(place, "unterminated", "this quote is not closed on its line"),
            _ => {}
        }
        Ok(())
    }

    #[inline]
    pub fn place_at(&self, at: usize) -> Place {
        Place { offset: self.input.base + at as u32, expansion: 0 }
    }

    pub fn lexeme(&self, kind: Kind, place: Place) -> Lexeme {
        Lexeme { kind, symbol: self.words.empty, place, flags: 0 }
    }

    /// A token's text, for a message.
    pub fn shown(&self, lexeme: Lexeme) -> String {
        let spelling = lexeme.spelling(self.symbols);
        String::from_utf8_lossy(&spelling[..spelling.len().min(200)]).into_owned()
    }

    pub fn spend_bytes(&mut self, count: usize, place: Place) -> Flow {
        self.spent.made_bytes += count;
        if self.spent.made_bytes > MAX_MADE_BYTES {
            return Err(self.too_many(place, MAX_MADE_BYTES, "bytes of text made by macros"));
        }
        Ok(())
    }

    #[cold]
    pub fn error(&mut self, place: Place, code: &'static str, message: impl Into<String>) -> Flow {
        self.report_at(place, Diagnostic::error(code, message))
    }

    #[cold]
    pub fn warn(&mut self, place: Place, code: &'static str, message: impl Into<String>) {
        let _ = self.report_at(place, Diagnostic::warning(code, message));
    }

    #[cold]
    pub fn report_at(&mut self, place: Place, diagnostic: Diagnostic) -> Flow {
        self.report(Message { diagnostic, place: Some(place), notes: Vec::new() })
    }

    /// Reports a diagnostic with a note that points at another place.
    #[cold]
    pub fn report_with_note(&mut self, place: Place, diagnostic: Diagnostic, note: &str, other: Place) -> Flow {
        self.report(Message { diagnostic, place: Some(place), notes: vec![(note.to_owned(), Some(other))] })
    }

    fn report(&mut self, message: Message) -> Flow {
        if message.diagnostic.severity == Severity::Error {
            self.spent.errors += 1;
            if self.spent.errors > MAX_ERRORS {
                let error = Diagnostic::error("too-many-errors", format!("stopped after {MAX_ERRORS} errors"));
                return Err(self.stop(None, error));
            }
            self.messages.push(message);
        } else {
            self.spent.warnings += 1;
            if self.spent.warnings <= MAX_WARNINGS {
                self.messages.push(message);
            } else if self.spent.warnings == MAX_WARNINGS + 1 {
                let diagnostic = Diagnostic::warning("too-many-warnings", "further warnings are not shown");
                self.messages.push(Message { diagnostic, place: None, notes: Vec::new() });
            }
        }
        Ok(())
    }

    #[cold]
    pub fn stop(&mut self, place: Option<Place>, diagnostic: Diagnostic) -> Stopped {
        self.messages.push(Message { diagnostic, place, notes: Vec::new() });
        Stopped
    }

    #[cold]
    pub fn too_many(&mut self, place: Place, limit: usize, what: &str) -> Stopped {
        self.stop(Some(place), Diagnostic::error("too-large", format!("over the limit of {limit} {what}")))
    }

    #[cold]
    pub fn too_deep(&mut self, place: Place, limit: usize, what: &str) -> Stopped {
        self.stop(Some(place), Diagnostic::error("too-deep", format!("{what} nest more than {limit} deep")))
    }
}

/// Makes a lexeme of a scanned token.
#[inline(always)]
pub fn spelt(symbols: &mut Symbols, empty: Symbol, (kind, flags): (Kind, u8), text: &[u8], place: Place) -> Lexeme {
    let symbol = match kind {
        Kind::Identifier if flags & ESCAPED != 0 => symbols.intern(&unescaped(text)),
        Kind::Identifier | Kind::Number | Kind::String | Kind::Character | Kind::CompoundAssign | Kind::Other => {
            symbols.intern(text)
        }
        _ => empty,
    };
    Lexeme { kind, symbol, place, flags: flags & !ESCAPED }
}
