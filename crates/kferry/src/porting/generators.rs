//! HIPIFY's generators of support tables and scripts, for `kferry port` and for `hipify-clang`.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use kferry_port::{Document, Options, RocTables, TableFormat, TableRows, perl_script, python_map, support_tables};

use crate::output;

#[derive(clap::Args)]
#[command(group(clap::ArgGroup::new("tables").multiple(true)), group(clap::ArgGroup::new("generates").multiple(true)))]
pub struct Generators {
    /// Write the tables of supported names in Markdown, into the directory that -o names
    #[arg(long, groups = ["tables", "generates"])]
    md: bool,
    /// Write them in CSV
    #[arg(long, groups = ["tables", "generates"])]
    csv: bool,
    /// Which rows the tables get [default: full]
    #[arg(long, value_name = "ROWS", requires = "tables")]
    doc_format: Option<Rows>,
    /// Where the tables put the roc* libraries [default: skip]
    #[arg(long, value_name = "WHERE", requires = "tables")]
    doc_roc: Option<Roc>,
    /// Write the name map as cuda_to_hip_mappings.py
    #[arg(long, group = "generates")]
    python: bool,
    /// Write it into this directory
    #[arg(long, value_name = "DIR", requires = "python")]
    o_python_map_dir: Option<PathBuf>,
    /// Write a stand-alone renaming script, hipify-perl
    #[arg(long, group = "generates")]
    perl: bool,
    /// Write it into this directory
    #[arg(long, value_name = "DIR", requires = "perl")]
    o_hipify_perl_dir: Option<PathBuf>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Rows {
    Full,
    Strict,
    Compact,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Roc {
    Skip,
    Separate,
    Joint,
}

impl Generators {
    pub fn are_wanted(&self) -> bool {
        self.md || self.csv || self.python || self.perl
    }

    /// `directory` is for what has none of its own.
    pub fn run(&self, directory: Option<&Path>, options: &Options) -> Result<()> {
        let rows = match self.doc_format {
            None | Some(Rows::Full) => TableRows::Full,
            Some(Rows::Strict) => TableRows::Strict,
            Some(Rows::Compact) => TableRows::Compact,
        };
        let roc = match self.doc_roc {
            None | Some(Roc::Skip) => RocTables::Skip,
            Some(Roc::Separate) => RocTables::Separate,
            Some(Roc::Joint) => RocTables::Joint,
        };
        let formats = [self.md.then_some(TableFormat::Markdown), self.csv.then_some(TableFormat::Csv)];
        for table in formats.into_iter().flatten().flat_map(|format| support_tables(format, rows, roc, options)) {
            write(directory, &table)?;
        }
        if self.python {
            write(self.o_python_map_dir.as_deref().or(directory), &python_map(options))?;
        }
        if self.perl {
            let path = write(self.o_hipify_perl_dir.as_deref().or(directory), &perl_script(options))?;
            make_executable(&path).with_context(|| format!("cannot set the mode of {}", path.display()))?;
        }
        Ok(())
    }
}

/// A link is replaced, not followed: `hipify-perl` may be one to kferry itself.
fn write(directory: Option<&Path>, document: &Document) -> Result<PathBuf> {
    directory.map(output::create_directory).transpose()?;
    let path = directory.unwrap_or(Path::new("")).join(&document.name);
    output::replace(&path, None, |file| std::io::Write::write_all(file, document.text.as_bytes()))
        .with_context(|| format!("cannot write {}", path.display()))?;
    Ok(path)
}

/// For all who may read it.
fn make_executable(path: &Path) -> std::io::Result<()> {
    let permissions = fs::metadata(path)?.permissions();
    #[cfg(unix)]
    let permissions = {
        use std::os::unix::fs::PermissionsExt;
        PermissionsExt::from_mode(permissions.mode() | (permissions.mode() & 0o444) >> 2)
    };
    fs::set_permissions(path, permissions)
}
