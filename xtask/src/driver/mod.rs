//! Real OpenCL drivers that run on a CPU. Each run is a process, so that a driver's crash is only an error.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use clap::ValueEnum;
use tempfile::TempDir;

use crate::peers;

const SECONDS_A_RUN: &str = "240";

#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum Vendor {
    Intel,
    Pocl,
    /// A simulator, which takes SPIR and no SPIR-V.
    Oclgrind,
}

pub enum Program<'a> {
    /// For the driver's own compiler.
    Source { text: &'a str, options: &'a str },
    /// Or SPIR, which the launcher knows by its first bytes.
    Spirv(&'a [u8]),
}

/// What a kernel's argument can be, with its first contents.
pub enum Memory {
    Buffer(Vec<u8>),
    /// It has four channels. The types are the API's numbers, and an array's layers follow its other extents.
    Image {
        channel_type: u64,
        image_type: u64,
        extents: [u64; 3],
        texels: Vec<u8>,
    },
    Pipe {
        packet_size: u64,
        packets: u64,
    },
}

pub struct Launch {
    pub kernel: String,
    /// Places in the list of memories.
    pub arguments: Vec<usize>,
    pub global: [u64; 3],
    pub local: [u64; 3],
}

pub struct Outcome {
    /// The last contents of each memory. A pipe's are empty.
    pub contents: Vec<Vec<u8>>,
    pub printed: String,
}

pub struct Driver {
    vendors: PathBuf,
    /// Holds `launch` and `clswap.so`.
    tools: TempDir,
    vectorizes: bool,
}

impl Driver {
    pub fn new(vendor: Vendor) -> Result<Self> {
        let vendors = match vendor {
            // The loader takes a library in place of a folder.
            Vendor::Oclgrind => peers::installed("drivers", "/usr/lib/oclgrind/liboclgrind-rt-icd.so")?,
            _ => peers::installed("drivers", &format!("{}/etc/OpenCL/vendors", name(vendor)))?,
        };
        let (tools, sources) = (TempDir::new()?, peers::workspace().join("xtask/src/driver"));
        let build = |source: &str, flags: &[&str]| {
            peers::run(Command::new("cc").arg(sources.join(source)).args(flags).current_dir(&tools))
        };
        build("launch.c", &["-o", "launch", "-lOpenCL"])?;
        build("clswap.c", &["-o", "clswap.so", "-shared", "-fPIC", "-ldl"])?;
        Ok(Self { vendors, tools, vectorizes: true })
    }

    /// Intel's vectorizer is slow, and crashes on some programs, but its sub-groups are made by it.
    pub fn without_vectorizer(self) -> Self {
        Self { vectorizes: false, ..self }
    }

    /// Builds the program, and makes the launches in turn.
    pub fn run(&self, program: &Program, memories: &[Memory], launches: &[Launch]) -> Result<Outcome> {
        let work = TempDir::new()?;
        fs::write(work.path().join("job"), job(program, memories, launches))?;
        let mut launch = self.command(&self.tools.path().join("launch"));
        let output = launch.args(["job", "results"]).current_dir(&work).output()?;
        ensure!(output.status.success(), "{}\n{}", output.status, String::from_utf8_lossy(&output.stderr));
        let results = fs::read(work.path().join("results"))?;
        let mut rest = &results[..];
        let contents =
            memories.iter().map(|memory| rest.split_off(..memory.bytes().len()).unwrap_or_default().to_vec());
        Ok(Outcome { contents: contents.collect(), printed: String::from_utf8_lossy(&output.stdout).into_owned() })
    }

    /// Any OpenCL program, set to use this driver, and stopped if it hangs.
    pub fn command(&self, program: &Path) -> Command {
        let mut command = Command::new("timeout");
        command.args(["--signal=KILL", SECONDS_A_RUN]).arg(program).env("OCL_ICD_VENDORS", &self.vendors);
        command.envs((!self.vectorizes).then_some(("CL_CONFIG_USE_VECTORIZER", "False")));
        command
    }

    /// The same, but its sources go through `compile`: a shell command that uses `$OPTS`, `$IN` and `$OUT`.
    pub fn command_compiling_with(&self, program: &Path, compile: &str) -> Command {
        let mut command = self.command(program);
        command.env("LD_PRELOAD", self.tools.path().join("clswap.so")).env("CLSWAP_COMPILE", compile);
        command
    }
}

pub fn name(vendor: Vendor) -> String {
    format!("{vendor:?}").to_lowercase()
}

/// The shell command that was asked for, or else that of `kferry cc`, freshly built.
pub fn compiler(asked: Option<&str>) -> Result<String> {
    match asked {
        Some(command) => Ok(command.to_owned()),
        None => Ok(format!("'{}' cc $OPTS \"$IN\" -o \"$OUT\"", peers::kferry()?.display())),
    }
}

/// What such a command makes of a source.
pub fn compile(command: &str, source: &str, options: &str) -> Result<Vec<u8>> {
    let work = TempDir::new()?;
    let [input, output] = ["in.cl", "out"].map(|name| work.path().join(name));
    fs::write(&input, source)?;
    peers::run(Command::new("sh").args(["-c", command]).env("IN", input).env("OUT", &output).env("OPTS", options))?;
    Ok(fs::read(output)?)
}

impl Memory {
    fn bytes(&self) -> &[u8] {
        match self {
            Self::Buffer(bytes) | Self::Image { texels: bytes, .. } => bytes,
            Self::Pipe { .. } => &[],
        }
    }
}

/// What `launch.c` reads.
struct Job(Vec<u8>);

impl Job {
    fn numbers(&mut self, numbers: &[u64]) -> &mut Self {
        self.0.extend(bytemuck::cast_slice(numbers));
        self
    }

    fn string(&mut self, bytes: &[u8]) -> &mut Self {
        self.numbers(&[bytes.len() as u64]).0.extend(bytes);
        self
    }
}

fn job(program: &Program, memories: &[Memory], launches: &[Launch]) -> Vec<u8> {
    let mut job = Job(Vec::new());
    match program {
        Program::Source { text, options } => job.numbers(&[0]).string(text.as_bytes()).string(options.as_bytes()),
        Program::Spirv(bytes) => job.numbers(&[1]).string(bytes).string(b""),
    };
    job.numbers(&[memories.len() as u64]);
    for memory in memories {
        match memory {
            Memory::Buffer(bytes) => job.numbers(&[0]).string(bytes),
            Memory::Image { channel_type, image_type, extents, texels } => {
                job.numbers(&[1]).string(texels).numbers(&[*channel_type, *image_type]).numbers(extents)
            }
            Memory::Pipe { packet_size, packets } => job.numbers(&[2, *packet_size, *packets]),
        };
    }
    job.numbers(&[launches.len() as u64]);
    for launch in launches {
        let arguments: Vec<u64> = launch.arguments.iter().map(|&place| place as u64).collect();
        job.string(launch.kernel.as_bytes()).numbers(&[arguments.len() as u64]).numbers(&arguments);
        job.numbers(&launch.global).numbers(&launch.local);
    }
    job.0
}
