//! The numbers, names and descriptions of target environments.

use std::ffi::{CStr, c_char, c_int};

use kferry_spirv::{Api, TargetEnv};

use crate::boundary::{CText, Out};

/// `spv_target_env`.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Env(c_int);

/// 19 was WebGPU's. Vulkan's environments are in rising order.
const ALL: &[(Env, &str, &CStr)] = &[
    (Env(0), "spv1.0", c"SPIR-V 1.0"),
    (Env(1), "vulkan1.0", c"SPIR-V 1.0 (under Vulkan 1.0 semantics)"),
    (Env(2), "spv1.1", c"SPIR-V 1.1"),
    (Env(3), "opencl2.1", c"SPIR-V 1.0 (under OpenCL 2.1 Full Profile semantics)"),
    (Env(4), "opencl2.2", c"SPIR-V 1.2 (under OpenCL 2.2 Full Profile semantics)"),
    (Env(5), "opengl4.0", c"SPIR-V 1.0 (under OpenGL 4.0 semantics)"),
    (Env(6), "opengl4.1", c"SPIR-V 1.0 (under OpenGL 4.1 semantics)"),
    (Env(7), "opengl4.2", c"SPIR-V 1.0 (under OpenGL 4.2 semantics)"),
    (Env(8), "opengl4.3", c"SPIR-V 1.0 (under OpenGL 4.3 semantics)"),
    (Env(9), "opengl4.5", c"SPIR-V 1.0 (under OpenGL 4.5 semantics)"),
    (Env(10), "spv1.2", c"SPIR-V 1.2"),
    (Env(11), "opencl1.2", c"SPIR-V 1.0 (under OpenCL 1.2 Full Profile semantics)"),
    (Env(12), "opencl1.2embedded", c"SPIR-V 1.0 (under OpenCL 1.2 Embedded Profile semantics)"),
    (Env(13), "opencl2.0", c"SPIR-V 1.0 (under OpenCL 2.0 Full Profile semantics)"),
    (Env(14), "opencl2.0embedded", c"SPIR-V 1.0 (under OpenCL 2.0 Embedded Profile semantics)"),
    (Env(15), "opencl2.1embedded", c"SPIR-V 1.0 (under OpenCL 2.1 Embedded Profile semantics)"),
    (Env(16), "opencl2.2embedded", c"SPIR-V 1.2 (under OpenCL 2.2 Embedded Profile semantics)"),
    (Env(17), "spv1.3", c"SPIR-V 1.3"),
    (Env(18), "vulkan1.1", c"SPIR-V 1.3 (under Vulkan 1.1 semantics)"),
    (Env(20), "spv1.4", c"SPIR-V 1.4"),
    (Env(21), "vulkan1.1spv1.4", c"SPIR-V 1.4 (under Vulkan 1.1 semantics)"),
    (Env(22), "spv1.5", c"SPIR-V 1.5"),
    (Env(23), "vulkan1.2", c"SPIR-V 1.5 (under Vulkan 1.2 semantics)"),
    (Env(24), "spv1.6", c"SPIR-V 1.6"),
    (Env(25), "vulkan1.3", c"SPIR-V 1.6 (under Vulkan 1.3 semantics)"),
    (Env(26), "vulkan1.4", c"SPIR-V 1.6 (under Vulkan 1.4 semantics)"),
];

impl Env {
    pub fn target(self) -> Option<TargetEnv> {
        TargetEnv::named(ALL.iter().find(|row| row.0 == self)?.1)
    }
}

#[unsafe(no_mangle)]
extern "C" fn spvTargetEnvDescription(env: Env) -> *const c_char {
    ALL.iter().find(|row| row.0 == env).map_or(c"", |row| row.2).as_ptr()
}

/// As in SPIRV-Tools, anything may follow the name.
#[unsafe(no_mangle)]
extern "C" fn spvParseTargetEnv(name: CText, env: Out<Env>) -> bool {
    let starts = ALL.iter().filter(|row| name.get().to_bytes().starts_with(row.1.as_bytes()));
    let found = starts.max_by_key(|row| row.1.len());
    if let Some(env) = env {
        env.write(found.unwrap_or(&ALL[0]).0);
    }
    found.is_some()
}

#[unsafe(no_mangle)]
extern "C" fn spvParseVulkanEnv(vulkan_version: u32, spirv_version: u32, env: Out<Env>) -> bool {
    let suffices = |target: TargetEnv| {
        let (major, minor) = (u32::from(target.api_version().major()), u32::from(target.api_version().minor()));
        target.api() == Api::Vulkan
            && (major << 22 | minor << 12) >= vulkan_version
            && target.spirv_version().word() >= spirv_version
    };
    let found = ALL.iter().map(|row| row.0).find(|env| env.target().is_some_and(suffices));
    if let Some((env, found)) = env.zip(found) {
        env.write(found);
    }
    found.is_some()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_description_has_its_environments_version() {
        for &(env, _, description) in ALL {
            let start = format!("SPIR-V {}", env.target().unwrap().spirv_version());
            assert!(description.to_bytes().starts_with(start.as_bytes()), "{description:?}");
        }
    }
}
