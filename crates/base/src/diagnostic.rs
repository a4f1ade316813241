use std::ops::Range;

/// Whether a diagnostic stops the job.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Severity {
    /// The job is done, but the input deserves a look.
    Warning,
    /// The job failed.
    Error,
}

/// Something to tell the user about their input.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostic {
    /// Whether it stops the job.
    pub severity: Severity,
    /// A stable name for this kind of finding, such as `inline-ptx`.
    pub code: &'static str,
    /// What was found, as one line.
    pub message: String,
    /// What to do next.
    pub advice: Option<String>,
    /// The bytes of the source text that it is about.
    pub span: Option<Range<usize>>,
}

impl Diagnostic {
    /// An error with no place and no advice.
    pub fn error(code: &'static str, message: impl Into<String>) -> Self {
        Self { severity: Severity::Error, code, message: message.into(), advice: None, span: None }
    }

    /// A warning with no place and no advice.
    pub fn warning(code: &'static str, message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(code, message) }
    }

    /// Gives it a place.
    #[must_use]
    pub fn at(self, span: Range<usize>) -> Self {
        Self { span: Some(span), ..self }
    }

    /// Says what to do next.
    #[must_use]
    pub fn with_advice(self, advice: impl Into<String>) -> Self {
        Self { advice: Some(advice.into()), ..self }
    }
}

impl std::fmt::Display for Diagnostic {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let severity = match self.severity {
            Severity::Warning => "warning",
            Severity::Error => "error",
        };
        write!(formatter, "{severity}: {} [{}]", self.message, self.code)
    }
}

impl std::error::Error for Diagnostic {}
