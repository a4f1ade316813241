//! Paths into the CUDA toolkit.

/// What a path names, below the toolkit's root.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Place {
    Root,
    Bin,
    Include,
    Lib,
    /// The samples, whose headers many programs borrow.
    Samples,
    Other,
}

/// Programs that only NVIDIA has.
pub const TOOLS: &[&str] = &[
    "nvprof",
    "ncu",
    "nsys",
    "cuobjdump",
    "nvdisasm",
    "ptxas",
    "fatbinary",
    "nvlink",
    "nvprune",
    "bin2c",
    "nvidia-smi",
    "cuda-gdb",
    "cuda-memcheck",
    "compute-sanitizer",
];

/// The length of the toolkit's root that `path` starts with, such as `/usr/local/cuda-12.4` or `/apps/cuda/11.8`.
pub fn root_length(path: &str) -> Option<usize> {
    let is_version = |text: &str| text.starts_with(|first: char| first.is_ascii_digit() || first == '$');
    let mut length = 0;
    let mut parts = path.strip_prefix('/')?.split('/').peekable();
    while let Some(part) = parts.next() {
        length += 1 + part.len();
        let lower = part.to_ascii_lowercase();
        let rest = ["nvidia-cuda-toolkit", "cuda-toolkit", "cudatoolkit", "cuda"]
            .iter()
            .find_map(|name| lower.strip_prefix(name));
        if rest.is_some_and(|rest| rest.is_empty() || is_version(rest.trim_start_matches(['-', '_']))) {
            let length = length + parts.next_if(|next| is_version(next)).map_or(0, |version| 1 + version.len());
            // A user's own folder may have the name too, but not these contents.
            let is_system =
                ["/usr/", "/opt/"].iter().any(|start| path.starts_with(start)) && !path.starts_with("/usr/include");
            let has_version = path[..length].ends_with(|last: char| last.is_ascii_digit());
            return (is_system || has_version || path[length..].starts_with("/lib64")).then_some(length);
        }
    }
    None
}

/// The place that the path after a root names, and the length of the part that names it.
pub fn place(rest: &str) -> (Place, usize) {
    let mut parts = rest.split('/').skip_while(|part| part.is_empty());
    let (mut length, mut first) = (rest.len() - rest.trim_start_matches('/').len(), parts.next().unwrap_or_default());
    if first == "targets" {
        length += first.len() + 2 + parts.next().map_or(0, str::len);
        first = parts.next().unwrap_or_default();
    }
    let place = match first {
        "" => return (Place::Root, 0),
        _ if !rest.starts_with('/') && !["bin", "include", "lib", "lib64"].contains(&first) => return (Place::Root, 0),
        "bin" => Place::Bin,
        "include" => Place::Include,
        "samples" | "sdk" | "SDK" => Place::Samples,
        _ if first == "lib" || first == "lib64" || first.starts_with("lib$") || first.starts_with("$(LIB") => {
            Place::Lib
        }
        _ => Place::Other,
    };
    let inner = parts.take_while(|part| ["stubs", "x64", "cccl"].contains(part));
    (place, length + first.len() + inner.map(|part| 1 + part.len()).sum::<usize>())
}

/// What a variable such as `CUDA_HOME` or `CUDA_INC_PATH` holds by custom.
pub fn customary_place(variable: &str) -> Option<Place> {
    let name = variable.to_ascii_uppercase().replace('_', "");
    let name = name.strip_prefix("NVIDIA").or(name.strip_prefix("NV")).unwrap_or(&name).strip_prefix("CUDA")?;
    let name = name.strip_prefix("TOOLKIT").unwrap_or(name);
    let (name, is_folder) =
        ["DIR", "PATH"].iter().find_map(|end| name.strip_suffix(end)).map_or((name, false), |name| (name, true));
    match name {
        "HOME" | "ROOT" | "INSTALL" | "PREFIX" | "BASE" => Some(Place::Root),
        "" if is_folder => Some(Place::Root),
        "BIN" if is_folder => Some(Place::Bin),
        "INC" | "INCLUDE" if is_folder => Some(Place::Include),
        "LIB" | "LIB64" if is_folder => Some(Place::Lib),
        _ => None,
    }
}

/// Whether a variable's name says that it holds flags for nvcc.
pub fn names_nvcc_flags(variable: &str) -> bool {
    let name = variable.to_ascii_uppercase();
    let is_gpu = ["NVCC", "CUDA", "GPU", "GENCODE"].iter().any(|word| name.contains(word))
        || name.starts_with("NV")
        || name.starts_with("CU") && !name.starts_with("CUR") && !name.starts_with("CUS");
    is_gpu && ["FLAG", "OPT", "ARCH", "ARG", "GENCODE"].iter().any(|word| name.contains(word))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn roots_are_told_from_the_users_folders() {
        let root = |path: &'static str| root_length(path).map(|length| &path[..length]);
        assert_eq!(root("/usr/local/cuda-12.4/lib64"), Some("/usr/local/cuda-12.4"));
        assert_eq!(root("/apps/CUDA/11.8/include"), Some("/apps/CUDA/11.8"));
        assert_eq!(root("/usr/local/cuda-$(V)"), Some("/usr/local/cuda-$(V)"));
        for path in ["/home/me/cuda/include", "/usr/include/cuda", "/opt/cudagrind", "src/cuda"] {
            assert_eq!(root(path), None);
        }
    }
}
