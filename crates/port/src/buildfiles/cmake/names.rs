//! CMake's names for CUDA's variables and properties, and those for HIP's.

use crate::buildfiles::toolkit::Place;

/// Properties, which are also variables after `CMAKE_`.
const PROPERTIES: &[&str] = &[
    "STANDARD",
    "STANDARD_REQUIRED",
    "EXTENSIONS",
    "ARCHITECTURES",
    "SEPARABLE_COMPILATION",
    "COMPILER_LAUNCHER",
    "VISIBILITY_PRESET",
];

pub fn property(name: &str) -> Option<String> {
    name.strip_prefix("CUDA_").filter(|rest| PROPERTIES.contains(rest)).map(|rest| format!("HIP_{rest}"))
}

pub fn variable(name: &str) -> Option<String> {
    if let Some(place) = place(name) {
        let folder = match place {
            Place::Bin => "ROCM_BIN",
            Place::Include => "ROCM_INCLUDE",
            Place::Lib => "ROCM_LIB",
            _ => "ROCM_PATH",
        };
        return Some(folder.into());
    }
    let versions =
        ["CUDAToolkit_VERSION", "CMAKE_CUDA_COMPILER_VERSION", "CMAKE_CUDA_COMPILER_TOOLKIT_VERSION", "CUDA_VERSION"];
    if let Some(part) = versions.iter().find_map(|version| name.strip_prefix(version)) {
        let part = if part == "_STRING" { "" } else { part };
        return ["", "_MAJOR", "_MINOR", "_PATCH"].contains(&part).then(|| format!("KFERRY_CUDA_VERSION{part}"));
    }
    Some(match name {
        "CUDA_FOUND" | "CUDAToolkit_FOUND" | "CUDATOOLKIT_FOUND" => "hip_FOUND".into(),
        "CUDA_LIBRARIES" => "HIP_HOST_LIBRARIES".into(),
        "CUDA_NVCC_EXECUTABLE" | "CUDAToolkit_NVCC_EXECUTABLE" => "HIP_HIPCC_EXECUTABLE".into(),
        "CUDA_PROPAGATE_HOST_FLAGS" | "CUDA_SEPARABLE_COMPILATION" => name.replacen("CUDA", "HIP", 1),
        // Kept apart from the one that chooses AMD's GPUs, since the project may copy it there.
        "CMAKE_CUDA_ARCHITECTURES_NATIVE" | "CMAKE_CUDA_ARCHITECTURES_ALL" | "CMAKE_CUDA_ARCHITECTURES_ALL_MAJOR" => {
            "CMAKE_HIP_ARCHITECTURES".into()
        }
        _ if name.starts_with("CUDA_NVCC_FLAGS") => name.replacen("CUDA_NVCC", "HIP_HIPCC", 1),
        _ => format!("CMAKE_HIP_{}", name.strip_prefix("CMAKE_CUDA_")?),
    })
}

/// The place in the toolkit that one of CMake's own variables holds.
pub fn place(name: &str) -> Option<Place> {
    Some(match name {
        "CUDA_TOOLKIT_ROOT_DIR"
        | "CUDA_TOOLKIT_TARGET_DIR"
        | "CUDAToolkit_ROOT"
        | "CUDAToolkit_ROOT_DIR"
        | "CUDAToolkit_LIBRARY_ROOT"
        | "CUDAToolkit_TARGET_DIR"
        | "CMAKE_CUDA_COMPILER_TOOLKIT_ROOT" => Place::Root,
        "CUDA_INCLUDE_DIRS"
        | "CUDA_TOOLKIT_INCLUDE"
        | "CUDAToolkit_INCLUDE_DIRS"
        | "CUDAToolkit_INCLUDE_DIR"
        | "CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES" => Place::Include,
        "CUDAToolkit_LIBRARY_DIR" | "CMAKE_CUDA_IMPLICIT_LINK_DIRECTORIES" => Place::Lib,
        "CUDAToolkit_BIN_DIR" => Place::Bin,
        _ => return None,
    })
}

/// The library in a name such as `CUDA_curand_LIBRARY` or `CUDA_CUBLAS_LIBRARIES`.
pub fn library(name: &str) -> Option<&str> {
    let rest = name.strip_prefix("CUDA_")?;
    rest.strip_suffix("_LIBRARY").or(rest.strip_suffix("_LIBRARIES"))
}

/// Why a command that sets this variable must not run for HIP.
pub fn reason_not_to_set(name: &str) -> Option<&'static str> {
    match name {
        "CMAKE_CUDA_ARCHITECTURES" | "CMAKE_CUDA_ARCHITECTURES_NATIVE" => {
            Some("choose AMD's GPUs with -DCMAKE_HIP_ARCHITECTURES")
        }
        "CMAKE_CUDA_COMPILER" | "CUDA_NVCC_EXECUTABLE" | "CMAKE_CUDA_HOST_COMPILER" | "CUDA_HOST_COMPILER" => {
            Some("CMake finds ROCm's clang, or $HIPCXX")
        }
        "CMAKE_CUDA_RUNTIME_LIBRARY" => Some("HIP's runtime is a shared library"),
        _ if place(name).is_some_and(|place| place != Place::Include) => Some("give -DROCM_PATH if ROCm is not found"),
        _ => None,
    }
}
