//! What a program is compiled for: the language's version, the width of pointers, and optional features.

use std::fmt;

use crate::Type;

/// A version of OpenCL C. Its number is that of `__OPENCL_C_VERSION__`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Standard {
    /// OpenCL C 1.0.
    Cl1_0 = 100,
    /// OpenCL C 1.1.
    Cl1_1 = 110,
    /// OpenCL C 1.2.
    Cl1_2 = 120,
    /// OpenCL C 2.0.
    Cl2_0 = 200,
    /// OpenCL C 3.0.
    Cl3_0 = 300,
}

impl fmt::Display for Standard {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}.{}", *self as u32 / 100, *self as u32 / 10 % 10)
    }
}

macro_rules! features {
    ($($feature:ident $name:literal $since:ident,)*) => {
        /// An extension, or an optional feature of OpenCL C 3.0.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum Feature {
            $(#[doc = concat!("`", $name, "`")] $feature,)*
        }

        const FEATURES: &[(Feature, &str, Standard)] = &[$((Feature::$feature, $name, Standard::$since),)*];
    };
}

features! {
    ByteAddressableStore "cl_khr_byte_addressable_store" Cl1_0,
    GlobalInt32BaseAtomics "cl_khr_global_int32_base_atomics" Cl1_0,
    GlobalInt32ExtendedAtomics "cl_khr_global_int32_extended_atomics" Cl1_0,
    LocalInt32BaseAtomics "cl_khr_local_int32_base_atomics" Cl1_0,
    LocalInt32ExtendedAtomics "cl_khr_local_int32_extended_atomics" Cl1_0,
    Int64BaseAtomics "cl_khr_int64_base_atomics" Cl1_0,
    Int64ExtendedAtomics "cl_khr_int64_extended_atomics" Cl1_0,
    Fp16 "cl_khr_fp16" Cl1_0,
    Fp64 "cl_khr_fp64" Cl1_0,
    ImageWrites3d "cl_khr_3d_image_writes" Cl1_0,
    ExtendedBitOps "cl_khr_extended_bit_ops" Cl1_0,
    DepthImages "cl_khr_depth_images" Cl1_2,
    MsaaSharing "cl_khr_gl_msaa_sharing" Cl1_2,
    IntegerDotProduct "cl_khr_integer_dot_product" Cl1_2,
    IntelSubgroups "cl_intel_subgroups" Cl1_2,
    IntelSubgroupsChar "cl_intel_subgroups_char" Cl1_2,
    IntelSubgroupsShort "cl_intel_subgroups_short" Cl1_2,
    IntelSubgroupsLong "cl_intel_subgroups_long" Cl1_2,
    IntelRequiredSubgroupSize "cl_intel_required_subgroup_size" Cl1_2,
    MipmapImage "cl_khr_mipmap_image" Cl2_0,
    MipmapImageWrites "cl_khr_mipmap_image_writes" Cl2_0,
    SrgbImageWrites "cl_khr_srgb_image_writes" Cl2_0,
    KhrSubgroups "cl_khr_subgroups" Cl2_0,
    SubgroupExtendedTypes "cl_khr_subgroup_extended_types" Cl2_0,
    SubgroupNonUniformVote "cl_khr_subgroup_non_uniform_vote" Cl2_0,
    SubgroupBallot "cl_khr_subgroup_ballot" Cl2_0,
    SubgroupNonUniformArithmetic "cl_khr_subgroup_non_uniform_arithmetic" Cl2_0,
    SubgroupShuffle "cl_khr_subgroup_shuffle" Cl2_0,
    SubgroupShuffleRelative "cl_khr_subgroup_shuffle_relative" Cl2_0,
    SubgroupClusteredReduce "cl_khr_subgroup_clustered_reduce" Cl2_0,
    SubgroupRotate "cl_khr_subgroup_rotate" Cl2_0,
    Images "__opencl_c_images" Cl1_0,
    Int64 "__opencl_c_int64" Cl1_0,
    GenericAddressSpace "__opencl_c_generic_address_space" Cl2_0,
    ProgramScopeGlobals "__opencl_c_program_scope_global_variables" Cl2_0,
    Pipes "__opencl_c_pipes" Cl2_0,
    ReadWriteImages "__opencl_c_read_write_images" Cl2_0,
    AtomicOrderAcqRel "__opencl_c_atomic_order_acq_rel" Cl2_0,
    AtomicOrderSeqCst "__opencl_c_atomic_order_seq_cst" Cl2_0,
    AtomicScopeDevice "__opencl_c_atomic_scope_device" Cl2_0,
    AtomicScopeAllDevices "__opencl_c_atomic_scope_all_devices" Cl2_0,
    WorkGroupCollectives "__opencl_c_work_group_collective_functions" Cl2_0,
    Subgroups "__opencl_c_subgroups" Cl3_0,
}

/// Second names of features: 3.0's for extensions, and the parts of one.
const SYNONYMS: &[(Feature, &str, Standard)] = &[
    (Feature::Fp64, "__opencl_c_fp64", Standard::Cl3_0),
    (Feature::ImageWrites3d, "__opencl_c_3d_image_writes", Standard::Cl3_0),
    (Feature::IntegerDotProduct, "__opencl_c_integer_dot_product_input_4x8bit", Standard::Cl1_2),
    (Feature::IntegerDotProduct, "__opencl_c_integer_dot_product_input_4x8bit_packed", Standard::Cl1_2),
];

impl Feature {
    /// The one that a macro such as `cl_khr_fp16` stands for.
    pub fn named(name: &[u8]) -> Option<Self> {
        FEATURES.iter().chain(SYNONYMS).find(|row| row.1.as_bytes() == name).map(|row| row.0)
    }

    /// The name of its macro.
    pub fn name(self) -> &'static str {
        FEATURES[self as usize].1
    }

    pub(crate) fn since(self) -> Standard {
        FEATURES[self as usize].2
    }
}

/// A set of features.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Features(u128);

impl Features {
    /// No feature.
    pub const NONE: Self = Self(0);
    /// Every feature.
    pub const ALL: Self = Self(u128::MAX);

    /// What SPIR 1.2 has a name for.
    pub const SPIR: Self = {
        let early = (1 << (Feature::ImageWrites3d as u32 + 1)) - 1;
        Self(early | 1 << Feature::DepthImages as u32 | 1 << Feature::MsaaSharing as u32)
    };

    /// Adds the feature, or takes it away.
    pub fn set(&mut self, feature: Feature, is_on: bool) {
        self.0 = self.0 & !(1 << feature as u32) | u128::from(is_on) << feature as u32;
    }

    /// Whether it is in the set.
    pub fn contains(self, feature: Feature) -> bool {
        self.0 >> feature as u32 & 1 == 1
    }
}

/// What a program is compiled for. The default is OpenCL C 1.2 with 64-bit pointers and every feature.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Target {
    /// The version of the language.
    pub standard: Standard,
    /// 32 or 64.
    pub address_bits: u32,
    /// What the device has. The standard may still lack some of it: ask [`Self::has`].
    pub features: Features,
}

impl Default for Target {
    fn default() -> Self {
        Self { standard: Standard::Cl1_2, address_bits: 64, features: Features::ALL }
    }
}

impl Target {
    /// Whether a program may use it.
    pub fn has(&self, feature: Feature) -> bool {
        let (_, name, since) = FEATURES[feature as usize];
        // What 3.0 made optional, earlier versions always have.
        let is_required = self.standard < Standard::Cl3_0 && name.starts_with("__opencl_c");
        self.standard >= since && (is_required || self.features.contains(feature))
    }

    pub(crate) fn has_type(&self, ty: Type) -> bool {
        ty.features().all(|feature| self.has(feature))
    }

    /// The macros that tell a program what it may use.
    pub fn feature_macros(&self) -> impl Iterator<Item = &'static str> {
        let is_defined = |&&(feature, name, since): &&(Feature, &str, Standard)| {
            let is_from_3_0 = name.starts_with("__opencl_c") && feature != Feature::IntegerDotProduct;
            self.has(feature) && self.standard >= since && (self.standard >= Standard::Cl2_0 || !is_from_3_0)
        };
        FEATURES.iter().chain(SYNONYMS).filter(is_defined).map(|row| row.1)
    }
}
