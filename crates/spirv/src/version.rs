use std::fmt;

/// A version of SPIR-V, or of a client API.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Version {
    major: u8,
    minor: u8,
}

impl Version {
    /// The newest SPIR-V that the grammar describes.
    pub const LATEST: Self = Self::new(1, 6);

    /// `major.minor`, whether or not there is such a version.
    pub const fn new(major: u8, minor: u8) -> Self {
        Self { major, minor }
    }

    /// The number before the point.
    pub const fn major(self) -> u8 {
        self.major
    }

    /// The number after the point.
    pub const fn minor(self) -> u8 {
        self.minor
    }

    /// The version as it stands in a module's header.
    pub const fn word(self) -> u32 {
        u32::from_be_bytes([0, self.major, self.minor, 0])
    }

    pub(crate) const fn from_word(word: u32) -> Self {
        let [_, major, minor, _] = word.to_be_bytes();
        Self { major, minor }
    }

    pub(crate) fn is_released(self) -> bool {
        (Self::new(1, 0)..=Self::LATEST).contains(&self)
    }
}

impl fmt::Display for Version {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}.{}", self.major, self.minor)
    }
}
