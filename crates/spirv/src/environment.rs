use crate::Version;

/// The API whose rules a module follows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Api {
    /// SPIR-V's own rules alone.
    Universal,
    /// Vulkan.
    Vulkan,
    /// OpenCL's full profile.
    OpenCl,
    /// OpenCL's embedded profile.
    OpenClEmbedded,
    /// OpenGL.
    OpenGl,
}

/// What `--target-env` names: an API, its version, and the newest SPIR-V that it takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TargetEnv {
    name: &'static str,
    api: Api,
    api_version: Version,
    spirv_version: Version,
}

const fn env(name: &'static str, api: Api, (major, minor): (u8, u8), spirv_minor: u8) -> TargetEnv {
    TargetEnv { name, api, api_version: Version::new(major, minor), spirv_version: Version::new(1, spirv_minor) }
}

impl TargetEnv {
    /// Every environment.
    pub const ALL: &[Self] = &[
        env("spv1.0", Api::Universal, (1, 0), 0),
        env("spv1.1", Api::Universal, (1, 1), 1),
        env("spv1.2", Api::Universal, (1, 2), 2),
        env("spv1.3", Api::Universal, (1, 3), 3),
        env("spv1.4", Api::Universal, (1, 4), 4),
        env("spv1.5", Api::Universal, (1, 5), 5),
        env("spv1.6", Api::Universal, (1, 6), 6),
        env("vulkan1.0", Api::Vulkan, (1, 0), 0),
        env("vulkan1.1", Api::Vulkan, (1, 1), 3),
        env("vulkan1.1spv1.4", Api::Vulkan, (1, 1), 4),
        env("vulkan1.2", Api::Vulkan, (1, 2), 5),
        env("vulkan1.3", Api::Vulkan, (1, 3), 6),
        env("vulkan1.4", Api::Vulkan, (1, 4), 6),
        env("opencl1.2", Api::OpenCl, (1, 2), 0),
        env("opencl2.0", Api::OpenCl, (2, 0), 0),
        env("opencl2.1", Api::OpenCl, (2, 1), 0),
        env("opencl2.2", Api::OpenCl, (2, 2), 2),
        env("opencl1.2embedded", Api::OpenClEmbedded, (1, 2), 0),
        env("opencl2.0embedded", Api::OpenClEmbedded, (2, 0), 0),
        env("opencl2.1embedded", Api::OpenClEmbedded, (2, 1), 0),
        env("opencl2.2embedded", Api::OpenClEmbedded, (2, 2), 2),
        env("opengl4.0", Api::OpenGl, (4, 0), 0),
        env("opengl4.1", Api::OpenGl, (4, 1), 0),
        env("opengl4.2", Api::OpenGl, (4, 2), 0),
        env("opengl4.3", Api::OpenGl, (4, 3), 0),
        env("opengl4.5", Api::OpenGl, (4, 5), 0),
    ];

    /// The one with a name such as `vulkan1.3`.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|env| env.name == name)
    }

    /// Its name after `--target-env`.
    pub fn name(self) -> &'static str {
        self.name
    }

    /// Whose rules apply.
    pub fn api(self) -> Api {
        self.api
    }

    /// For [`Api::Universal`], that of SPIR-V.
    pub fn api_version(self) -> Version {
        self.api_version
    }

    /// The newest SPIR-V that it takes.
    pub fn spirv_version(self) -> Version {
        self.spirv_version
    }
}
