//! What each diagnostic code means: `data/codes.txt`, which is read only when somebody asks.

/// What a finding means for the ported project, worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Impact {
    /// The file was not ported.
    Failure,
    /// The result may build and be wrong.
    WrongResult,
    /// The result may not build.
    Build,
    /// It is worth a look.
    Review,
}

impl Impact {
    /// Worst first.
    pub const ALL: [Self; 4] = [Self::Failure, Self::WrongResult, Self::Build, Self::Review];

    /// Its stable name, as in JSON.
    pub fn name(self) -> &'static str {
        match self {
            Self::Failure => "failure",
            Self::WrongResult => "wrong-result",
            Self::Build => "build",
            Self::Review => "review",
        }
    }

    /// A heading for people.
    pub fn title(self) -> &'static str {
        match self {
            Self::Failure => "Not ported",
            Self::WrongResult => "May give wrong results",
            Self::Build => "May not build",
            Self::Review => "Worth a look",
        }
    }
}

/// A kind of finding.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Code {
    /// As in [`crate::Diagnostic::code`], such as `inline-ptx`.
    pub name: &'static str,
    /// What each finding of this kind means for the project.
    pub impact: Impact,
    /// One line.
    pub summary: &'static str,
    /// Markdown.
    pub explanation: &'static str,
}

impl Code {
    /// Every code that porting can give.
    pub fn all() -> impl Iterator<Item = Self> {
        let blocks = include_str!("../data/codes.txt").split("\n[").skip(1);
        blocks.map(|block| Self::read(block).expect("the tests have read every block"))
    }

    /// The code of this name.
    pub fn find(name: &str) -> Option<Self> {
        Self::all().find(|code| code.name == name)
    }

    fn read(block: &'static str) -> Option<Self> {
        let (name, rest) = block.split_once("] ")?;
        let (impact, rest) = rest.split_once('\n')?;
        let (summary, explanation) = rest.split_once('\n')?;
        let impact = Impact::ALL.into_iter().find(|known| known.name() == impact.trim_end())?;
        Some(Self { name, impact, summary: summary.trim_end(), explanation: explanation.trim_end() })
    }
}
