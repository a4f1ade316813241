//! The flags that choose what CUDA becomes, for `kferry port` and the aliases alike.

use kferry_port::Options;

#[derive(clap::Args)]
pub struct TargetFlags {
    /// Use rocBLAS, rocSPARSE, rocSOLVER and rocRAND, not the hip* libraries
    #[arg(long)]
    roc: bool,
    /// Take cuDNN to MIOpen, which is the default
    #[arg(long, overrides_with = "hipdnn")]
    miopen: bool,
    /// Take cuDNN to the retired hipDNN
    #[arg(long)]
    hipdnn: bool,
    /// Also convert names whose counterparts AMD calls experimental
    #[arg(long)]
    experimental: bool,
    /// Write launches as hipLaunchKernelGGL
    #[arg(long)]
    hip_kernel_execution_syntax: bool,
    /// Keep launches as <<<>>>, which is the default; the flag above wins
    #[arg(long)]
    cuda_kernel_execution_syntax: bool,
}

impl TargetFlags {
    pub fn options(&self) -> Options {
        let mut options = Options::default();
        options.roc = self.roc;
        options.hipdnn = self.hipdnn;
        options.experimental = self.experimental;
        options.launch_macro = self.hip_kernel_execution_syntax;
        options
    }
}
