//! The two ways in which names are grouped, in the order and with the labels of HIPIFY's statistics.

macro_rules! labelled {
    ($(#[$doc:meta])* $name:ident { $($variant:ident $label:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum $name { $($variant,)* }

        impl $name {
            pub fn label(self) -> &'static str {
                match self { $(Self::$variant => $label,)* }
            }
        }
    };
}

labelled! {
    /// The file of `data/names` that a row is in.
    Library {
        Driver "CUDA Driver API",
        Runtime "CUDA RT API",
        Device "CUDA RT API",
        Language "CUDA RT API",
        Complex "cuComplex API",
        Blas "cuBLAS API",
        Rand "cuRAND API",
        Dnn "cuDNN API",
        Fft "cuFFT API",
        Sparse "cuSPARSE API",
        Solver "cuSOLVER API",
        Cub "CUB API",
        Caffe2 "CAFFE2 API",
        Rtc "RTC API",
        Tensor "TENSOR API",
        Thrust "Thrust API",
        Nccl "NCCL API",
        Nvtx "NVTX API",
        Other "Other API",
    }
}

labelled! {
    /// The section that a row is in.
    Category {
        Error "error",
        Init "init",
        Version "version",
        Device "device",
        Context "context",
        Module "module",
        Memory "memory",
        VirtualMemory "virtual_memory",
        OrderedMemory "ordered_memory",
        Multicast "multicast",
        Unified "unified",
        Stream "stream",
        Event "event",
        ExternalResource "external_resource",
        StreamMemory "stream_memory",
        Execution "execution",
        Graph "graph",
        Occupancy "occupancy",
        Texture "texture",
        Surface "surface",
        Tensor "tensor",
        Peer "peer",
        Graphics "graphics",
        DriverEntryPoint "driver_entry_point",
        Cpp "cpp",
        Coredump "coredump",
        GreenContext "green_context",
        ErrorLog "error_log",
        DriverInteract "driver_interact",
        Profiler "profiler",
        Opengl "openGL",
        D3d9 "D3D9",
        D3d10 "D3D10",
        D3d11 "D3D11",
        Vdpau "VDPAU",
        Egl "EGL",
        Thread "thread",
        Complex "complex",
        Library "library",
        DeviceLibrary "device_library",
        DeviceFunction "device_function",
        DeviceType "device_type",
        Include "include",
        IncludeCudaMainHeader "include_cuda_main_header",
        IncludeCudaMainHeaderV2 "include_cuda_main_header_v2",
        Type "type",
        NumericLiteral "numeric_literal",
        Define "define",
        Namespace "type",
        Keyword "keyword",
        KernelLaunch "kernel_launch",
    }
}
