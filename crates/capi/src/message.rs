//! What the library has to say, and the callbacks that it says it to.

use std::ffi::{CString, c_char, c_void};

use kferry_base::Diagnostic;
use kferry_validate::Finding;

use crate::status::Status;

/// `spv_position_t`. In text all three count from 0. In a module only `index` is used, and counts instructions from 1.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct Position {
    pub line: usize,
    pub column: usize,
    pub index: usize,
}

/// The part of `spv_message_level_t` that is used.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub enum Level {
    InternalError = 1,
    Error = 2,
    Warning = 3,
}

#[derive(Debug)]
pub struct Message {
    pub level: Level,
    pub position: Position,
    pub text: CString,
}

impl Message {
    pub fn of(finding: impl Into<Finding>, level: Level) -> Self {
        let Finding { diagnostic: Diagnostic { code, message, advice, .. }, vuid, place, .. } = finding.into();
        let mut text = vuid.map_or(String::new(), |vuid| format!("[{vuid}] ")) + &format!("{message} [{code}]");
        text.extend(advice.map(|advice| format!("\n  {advice}")));
        text.extend(place.as_ref().map(|place| format!("\n  {}\n", place.text)));
        let position = Position { index: place.map_or(0, |place| place.index + 1), ..Position::default() };
        Self { level, position, text: c_string(&text) }
    }
}

/// Why a function has no result.
#[derive(Debug)]
pub struct Failure {
    pub status: Status,
    pub message: Message,
}

impl Failure {
    pub fn new(status: Status, text: impl AsRef<str>) -> Self {
        let message = Message { level: level_of(status), position: Position::default(), text: c_string(text.as_ref()) };
        Self { status, message }
    }

    pub fn of(status: Status, finding: impl Into<Finding>) -> Self {
        Self { status, message: Message::of(finding, level_of(status)) }
    }

    pub fn at(mut self, position: Position) -> Self {
        self.message.position = position;
        self
    }
}

fn level_of(status: Status) -> Level {
    if status == Status::INTERNAL { Level::InternalError } else { Level::Error }
}

pub fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "\\0")).unwrap_or_default()
}

/// `spv_message_consumer`.
pub type PlainConsumer = extern "C-unwind" fn(Level, *const c_char, &Position, *const c_char);
/// `kferry_message_fn`.
pub type ConsumerWithData = extern "C-unwind" fn(*mut c_void, Level, *const c_char, &Position, *const c_char);

#[derive(Clone, Copy, Default)]
pub enum Consumer {
    #[default]
    None,
    Plain(PlainConsumer),
    WithData(ConsumerWithData, *mut c_void),
}

impl Consumer {
    pub fn with_data(function: Option<ConsumerWithData>, data: *mut c_void) -> Self {
        function.map_or(Self::None, |function| Self::WithData(function, data))
    }

    pub fn tell(self, message: &Message) {
        let (source, text) = (c"input".as_ptr(), message.text.as_ptr());
        match self {
            Self::None => {}
            Self::Plain(function) => function(message.level, source, &message.position, text),
            Self::WithData(function, data) => function(data, message.level, source, &message.position, text),
        }
    }
}
