use std::fmt;
use std::str::FromStr;

/// A release of ROCm. Its patch releases add no names, so they count as one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rocm {
    major: u8,
    minor: u8,
}

impl Rocm {
    /// The name table does not tell earlier releases apart.
    pub const OLDEST: Self = Self::new(5, 0);
    /// The last release that the name table mentions.
    pub const NEWEST: Self = crate::table::NEWEST;

    /// The release `major.minor`.
    pub const fn new(major: u8, minor: u8) -> Self {
        Self { major, minor }
    }
}

impl Default for Rocm {
    fn default() -> Self {
        Self::NEWEST
    }
}

impl fmt::Display for Rocm {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}.{}", self.major, self.minor)
    }
}

/// Reads `6`, `6.2` or `6.2.4`.
impl FromStr for Rocm {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let release = match text.split('.').map(str::parse).collect::<Result<Vec<u8>, _>>().as_deref() {
            Ok(&[major]) => Self::new(major, 0),
            Ok(&[major, minor] | &[major, minor, _]) => Self::new(major, minor),
            _ => return Err(format!("expected a release such as 6.2 or {}", Self::NEWEST)),
        };
        if release < Self::OLDEST {
            return Err(format!("the oldest release that kferry knows is {}", Self::OLDEST));
        }
        Ok(release)
    }
}
