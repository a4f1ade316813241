//! A compiler's `-O`.

use anyhow::{Result, bail};
use kferry_ir::Module;
use kferry_opt::{Options, parse_flag};

/// The flag of its recipe, if it optimizes.
#[derive(Clone, Copy, Default)]
pub struct Level(Option<&'static str>);

impl std::str::FromStr for Level {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        Ok(Self(match text {
            "0" => None,
            "1" | "2" | "3" => Some("-O"),
            "s" | "z" => Some("-Os"),
            _ => bail!("it is 0, 1, 2, 3, s or z"),
        }))
    }
}

impl Level {
    pub fn optimizes(self) -> bool {
        self.0.is_some()
    }

    pub fn apply(self, module: &mut Module) -> Result<()> {
        for pass in self.0.map(parse_flag).transpose()?.unwrap_or_default() {
            pass.run(module, &Options::default())?;
        }
        Ok(())
    }
}
