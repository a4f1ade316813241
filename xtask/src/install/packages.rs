//! The files by which pkg-config and CMake find the libraries.

use std::path::Path;

use anyhow::Result;

use super::libraries::{PARTS, SHARED_LIBRARY, SONAME};
use super::{Mode, write};

pub fn install(lib: &Path, system_libraries: &[String]) -> Result<()> {
    let pkg_config = |name: &str, libraries: &str| {
        let text = include_str!("templates/SPIRV-Tools.pc").replace("@LIBRARIES@", libraries);
        write(&lib.join(format!("pkgconfig/{name}.pc")), text.as_bytes(), Mode::Plain)
    };
    pkg_config("SPIRV-Tools", &format!("-lSPIRV-Tools {}", system_libraries.join(" ")))?;
    pkg_config("SPIRV-Tools-shared", "-lSPIRV-Tools-shared")?;

    let cmake = |name: &str, text: &str| {
        write(&lib.join(format!("cmake/{name}/{name}Config.cmake")), text.as_bytes(), Mode::Plain)
    };
    let whole = include_str!("templates/whole.cmake").replace("@SYSTEM_LIBRARIES@", &system_libraries.join(";"));
    cmake("SPIRV-Tools", &whole.replace("@SHARED_LIBRARY@", SHARED_LIBRARY).replace("@SONAME@", SONAME))?;
    cmake("SPIRV-Tools-tools", include_str!("templates/tools.cmake"))?;
    PARTS.iter().try_for_each(|part| cmake(part, &include_str!("templates/part.cmake").replace("@NAME@", part)))
}
