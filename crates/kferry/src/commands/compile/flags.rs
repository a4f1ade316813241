//! The flags that say what a source means and what it is compiled for.

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use clap::{Arg, ArgAction, ArgMatches, Command};
use kferry_base::Severity;
use kferry_opencl::{Definition, Feature, Features, Options, Standard, Warnings};
use kferry_spirv::{TargetEnv, Version};

use crate::commands::optimize::Level;
use crate::output;

#[derive(clap::Args)]
#[command(next_help_heading = "Source")]
pub struct Flags {
    #[command(flatten)]
    definitions: Definitions,
    /// Look for headers here
    #[arg(short = 'I', long = "isystem", value_name = "DIR")]
    include_dirs: Vec<PathBuf>,
    /// Look here first, for headers in quotes
    #[arg(long, value_name = "DIR")]
    iquote: Vec<PathBuf>,
    /// Read this file before the source
    #[arg(long, value_name = "FILE")]
    include: Vec<PathBuf>,
    /// CL1.0, CL1.1, CL1.2, CL2.0 or CL3.0
    #[arg(long, alias = "std", value_name = "VERSION", default_value = "CL1.2", value_parser = standard)]
    cl_std: Standard,
    /// Turn features on and off, as in -all,+cl_khr_fp64 [default: all on]
    #[arg(long, value_name = "LIST", value_delimiter = ',', allow_hyphen_values = true)]
    cl_ext: Vec<String>,
    /// Show no warnings
    #[arg(short = 'w')]
    hides_warnings: bool,
    /// error makes warnings errors; error=CODE, no-error=CODE and no-CODE are for one kind
    #[arg(short = 'W', value_name = "WHAT")]
    warnings: Vec<String>,

    /// spirv64 or spir64, or for 32-bit pointers spirv32 or spir; it may end in a version, as spirv64v1.2 does
    #[arg(long, visible_alias = "triple", value_name = "TRIPLE", value_parser = triple, help_heading = "Output")]
    target: Option<(u32, Option<Version>)>,
    /// 32-bit pointers
    #[arg(long, overrides_with = "m64", help_heading = "Output")]
    m32: bool,
    /// 64-bit pointers, which is the default
    #[arg(long, help_heading = "Output")]
    m64: bool,
    /// 1.0 to 1.6, or an environment such as opencl2.2 [default: the lowest that serves]
    #[arg(long, aliases = ["target-env", "spirv-max-version"], value_name = "VERSION", value_parser = version, help_heading = "Output")]
    spirv_version: Option<Version>,
    /// Keep source lines and the names of variables
    #[arg(short = 'g', long = "gline-tables-only", help_heading = "Output")]
    source_lines: bool,
    /// 1, 2 and 3 optimize alike, for speed; s and z for size
    #[arg(short = 'O', value_name = "LEVEL", default_value = "0", help_heading = "Output")]
    optimization: Level,
    /// Record this text in the module as its options [default: the -cl-* flags that a driver acts on]
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, help_heading = "Output")]
    cl_spir_compile_options: Option<String>,
    /// Keep the types and qualifiers of kernels' parameters
    #[arg(long, help_heading = "Output")]
    cl_kernel_arg_info: bool,
    #[command(flatten)]
    math: MathFlags,
    #[command(flatten)]
    _spellings: Spellings,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Arithmetic and the driver")]
struct MathFlags {
    /// A literal such as 1.0 is a float
    #[arg(long)]
    cl_single_precision_constant: bool,
    /// The driver may fuse any multiplication with an addition
    #[arg(long)]
    cl_mad_enable: bool,
    /// The sign of a zero does not matter
    #[arg(long)]
    cl_no_signed_zeros: bool,
    /// No value is infinite or NaN
    #[arg(long)]
    cl_finite_math_only: bool,
    /// -cl-mad-enable, -cl-no-signed-zeros, and division by reciprocals
    #[arg(long)]
    cl_unsafe_math_optimizations: bool,
    /// The two above, and __FAST_RELAXED_MATH__
    #[arg(long, alias = "ffast-math")]
    cl_fast_relaxed_math: bool,
    /// Where a multiplication may be fused with an addition: nowhere, within an expression, or anywhere
    #[arg(long, value_name = "WHERE", value_parser = ["off", "on", "fast"], default_value = "on")]
    ffp_contract: String,
    /// Recorded, like the five below; give it to clBuildProgram too
    #[arg(long)]
    cl_denorms_are_zero: bool,
    #[arg(long)]
    cl_fp32_correctly_rounded_divide_sqrt: bool,
    #[arg(long)]
    cl_opt_disable: bool,
    #[arg(long)]
    cl_strict_aliasing: bool,
    #[arg(long)]
    cl_uniform_work_group_size: bool,
    #[arg(long)]
    cl_no_subgroup_ifp: bool,
}

/// What clang must be told and kferry does anyway.
#[derive(clap::Args)]
struct Spellings {
    #[arg(long = "cc1", aliases = ["emit-spirv", "finclude-default-header", "fdeclare-opencl-builtins", "Xclang"], hide = true)]
    _is_usual: bool,
    #[arg(short = 'x', value_parser = ["cl"], hide = true)]
    _language: Option<String>,
}

/// `-D` and `-U`, whose order matters.
struct Definitions(Vec<Definition>);

impl clap::FromArgMatches for Definitions {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let of = |id: &str, make: fn(String) -> Definition| {
            matches
                .indices_of(id)
                .into_iter()
                .flatten()
                .zip(matches.get_many(id).into_iter().flatten().cloned().map(make))
        };
        let mut all: Vec<_> = of("define", Definition::Define).chain(of("undefine", Definition::Undefine)).collect();
        all.sort_by_key(|found| found.0);
        Ok(Self(all.into_iter().map(|found| found.1).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|new| *self = new)
    }
}

impl clap::Args for Definitions {
    fn augment_args(command: Command) -> Command {
        command
            .arg(
                Arg::new("define")
                    .short('D')
                    .value_name("NAME[=VALUE]")
                    .action(ArgAction::Append)
                    .help("Define a macro"),
            )
            .arg(Arg::new("undefine").short('U').value_name("NAME").action(ArgAction::Append).help("Undefine a macro"))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

fn standard(text: &str) -> Result<Standard> {
    Ok(match &*text.to_ascii_uppercase() {
        "CL" | "CL1.0" => Standard::Cl1_0,
        "CL1.1" => Standard::Cl1_1,
        "CL1.2" => Standard::Cl1_2,
        "CL2.0" => Standard::Cl2_0,
        "CL3.0" => Standard::Cl3_0,
        other if other.starts_with("CLC++") => bail!("C++ for OpenCL is not implemented"),
        _ => bail!("it is CL1.0, CL1.1, CL1.2, CL2.0 or CL3.0"),
    })
}

fn version(text: &str) -> Result<Version> {
    match TargetEnv::named(&format!("spv{text}")).or(TargetEnv::named(text)) {
        Some(_)
            if !text.starts_with(|first: char| first.is_ascii_digit())
                && !text.starts_with("spv")
                && !text.starts_with("opencl") =>
        {
            bail!("the output is for OpenCL drivers; Vulkan and OpenGL are not implemented")
        }
        Some(environment) => Ok(environment.spirv_version()),
        None => bail!("it is 1.0 to 1.6, or an OpenCL environment"),
    }
}

fn triple(text: &str) -> Result<(u32, Option<Version>)> {
    ensure!(!text.contains("vulkan"), "the output is for OpenCL drivers; Vulkan is not implemented");
    let architecture = text.split('-').next().unwrap_or_default();
    let names = [("spirv64", 64), ("spirv32", 32), ("spir64", 64), ("spir", 32)];
    match names.iter().find_map(|&(name, bits)| Some((bits, architecture.strip_prefix(name)?))) {
        Some((bits, "")) => Ok((bits, None)),
        Some((bits, rest)) if rest.starts_with("v1") => Ok((bits, Some(version(&rest[1..])?))),
        _ => bail!("it is spirv64, spirv32, spir64 or spir"),
    }
}

impl Flags {
    pub fn level(&self) -> Level {
        if self.math.cl_opt_disable { Level::default() } else { self.optimization }
    }

    pub fn settings(&self, for_spir: bool) -> Result<Options> {
        let mut options = Options::default();
        options.target.standard = self.cl_std;
        options.target.address_bits =
            if self.m32 { 32 } else { self.target.filter(|_| !self.m64).map_or(64, |target| target.0) };
        options.target.features = self.features(if for_spir { Features::SPIR } else { Features::ALL });
        options.spirv_version = self.spirv_version.or(self.target.and_then(|target| target.1));
        options.definitions = self.definitions.0.clone();
        options.forced_includes = self.include.clone();
        options.quote_dirs = self.iquote.clone();
        options.include_dirs = self.include_dirs.clone();
        options.warnings = self.warnings();
        options.source_lines = self.source_lines;
        options.kernel_argument_info = self.cl_kernel_arg_info;
        options.recorded = self.cl_spir_compile_options.clone().or_else(|| self.math.recorded());
        self.math.apply(&mut options);
        if for_spir {
            self.adapt_to_spir(&mut options)?;
        }
        Ok(options)
    }

    pub fn is_newer_than_spir(&self) -> bool {
        self.cl_std > Standard::Cl1_2
    }

    fn adapt_to_spir(&self, options: &mut Options) -> Result<()> {
        ensure!(options.spirv_version.is_none(), "a version of SPIR-V is given, and the output is SPIR 1.2");
        if self.source_lines && !self.hides_warnings {
            output::report("warning: SPIR 1.2 has no source lines, so -g keeps only the names of variables\n");
        }
        if self.is_newer_than_spir() && !self.hides_warnings {
            output::report(
                "warning: SPIR 1.2 holds OpenCL C 1.2, so a source that is valid as that is compiled as that\n",
            );
        }
        (options.for_spir, options.target.standard) = (true, self.cl_std.min(Standard::Cl1_2));
        let flags = [
            (self.math.cl_single_precision_constant, "-cl-single-precision-constant"),
            (self.hides_warnings, "-w"),
            (options.warnings.are_errors, "-Werror"),
            (self.cl_kernel_arg_info, "-cl-kernel-arg-info"),
        ];
        if self.cl_spir_compile_options.is_none() {
            let given = flags.into_iter().filter(|flag| flag.0).map(|flag| flag.1);
            options.recorded = Some(options.recorded.as_deref().into_iter().chain(given).collect::<Vec<_>>().join(" "));
        }
        Ok(())
    }

    /// A device's whole list can be given: most of what kferry does not know is not about the language.
    fn features(&self, mut features: Features) -> Features {
        for item in &self.cl_ext {
            let (name, is_on) = (item.trim_start_matches(['+', '-']), !item.starts_with('-'));
            match Feature::named(name.as_bytes()) {
                Some(feature) => features.set(feature, is_on),
                None if name == "all" => features = if is_on { Features::ALL } else { Features::NONE },
                None if is_on && !self.hides_warnings => {
                    output::report(&format!("warning: -cl-ext: {name:?} is not implemented\n"))
                }
                None => {}
            }
        }
        features
    }

    /// Every warning is on unless it is turned off, so `-Wall` has nothing to add.
    fn warnings(&self) -> Warnings {
        let mut warnings = Warnings::default();
        warnings.are_hidden = self.hides_warnings;
        for flag in &self.warnings {
            let (code, severity) = match flag.split_once('=') {
                Some(("error", code)) => (code, Some(Severity::Error)),
                Some(("no-error", code)) => (code, Some(Severity::Warning)),
                _ if flag == "error" || flag == "no-error" => {
                    warnings.are_errors = flag == "error";
                    continue;
                }
                _ if flag.starts_with("no-") => (&flag[3..], None),
                _ => {
                    warnings.overrides.retain(|(code, severity)| code != flag || severity.is_some());
                    continue;
                }
            };
            warnings.overrides.push((code.to_owned(), severity));
        }
        warnings
    }
}

impl MathFlags {
    fn apply(&self, options: &mut Options) {
        let math = &mut options.math;
        math.single_precision_constants = self.cl_single_precision_constant;
        math.is_relaxed = self.cl_fast_relaxed_math;
        math.finite_only = self.cl_finite_math_only || math.is_relaxed;
        math.is_unsafe = self.cl_unsafe_math_optimizations || math.is_relaxed;
        math.no_signed_zeros = self.cl_no_signed_zeros || math.is_unsafe;
        math.fuses_freely = self.cl_mad_enable || math.is_unsafe || self.ffp_contract == "fast";
        math.never_contracts = self.ffp_contract == "off";
    }

    fn recorded(&self) -> Option<String> {
        let flags = [
            (self.cl_denorms_are_zero, "-cl-denorms-are-zero"),
            (self.cl_fast_relaxed_math, "-cl-fast-relaxed-math"),
            (self.cl_finite_math_only, "-cl-finite-math-only"),
            (self.cl_fp32_correctly_rounded_divide_sqrt, "-cl-fp32-correctly-rounded-divide-sqrt"),
            (self.cl_mad_enable, "-cl-mad-enable"),
            (self.cl_no_signed_zeros, "-cl-no-signed-zeros"),
            (self.cl_no_subgroup_ifp, "-cl-no-subgroup-ifp"),
            (self.cl_opt_disable, "-cl-opt-disable"),
            (self.cl_strict_aliasing, "-cl-strict-aliasing"),
            (self.cl_uniform_work_group_size, "-cl-uniform-work-group-size"),
            (self.cl_unsafe_math_optimizations, "-cl-unsafe-math-optimizations"),
        ];
        let given: Vec<_> = flags.iter().filter(|flag| flag.0).map(|flag| flag.1).collect();
        (!given.is_empty()).then(|| given.join(" "))
    }
}
