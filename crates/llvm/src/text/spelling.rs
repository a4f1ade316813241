//! The words that text has for numbers. A table is one string, which costs no relocations when the program loads.

use crate::debug_schema::Family;

/// A prefix, and entries of the form `name=number`.
#[derive(Clone, Copy)]
pub struct Spelling {
    pub prefix: &'static str,
    entries: &'static str,
}

impl Spelling {
    const fn new(prefix: &'static str, entries: &'static str) -> Self {
        Self { prefix, entries }
    }

    /// The names lack the prefix.
    pub fn entries(self) -> impl Iterator<Item = (&'static str, u64)> {
        let entries = self.entries.split(' ').filter_map(|entry| entry.split_once('='));
        entries.filter_map(|(name, number)| Some((name, number.parse().ok()?)))
    }

    pub fn number(self, word: &str) -> Option<u64> {
        let wanted = word.strip_prefix(self.prefix)?;
        self.entries().find(|entry| entry.0 == wanted).map(|entry| entry.1)
    }

    pub fn name(self, number: u64) -> Option<&'static str> {
        self.entries().find(|entry| entry.1 == number).map(|entry| entry.0)
    }

    /// The names that make up a set of bits, and the bits that have none. A name for several bits comes before theirs.
    pub fn split(self, mut bits: u64) -> (Vec<&'static str>, u64) {
        let mut names = Vec::new();
        for (name, mask) in self.entries() {
            if mask != 0 && bits & mask == mask {
                names.push(name);
                bits &= !mask;
            }
        }
        (names, bits)
    }
}

impl Family {
    pub fn spelling(self) -> Spelling {
        match self {
            Self::Tag => Spelling::new("DW_TAG_", TAGS),
            Self::Encoding => Spelling::new("DW_ATE_", ENCODINGS),
            Self::Language => Spelling::new("DW_LANG_", LANGUAGES),
            Self::LanguageName => Spelling::new("DW_LNAME_", LANGUAGE_NAMES),
            Self::Convention => Spelling::new("DW_CC_", DWARF_CONVENTIONS),
            Self::Flags => Spelling::new("DIFlag", FLAGS),
            Self::SubprogramFlags => Spelling::new("DISPFlag", SUBPROGRAM_FLAGS),
            Self::EmissionKind => Spelling::new("", "NoDebug=0 FullDebug=1 LineTablesOnly=2 DebugDirectivesOnly=3"),
            Self::NameTableKind => Spelling::new("", "Default=0 GNU=1 None=2 Apple=3"),
            Self::ChecksumKind => Spelling::new("CSK_", "MD5=1 SHA1=2 SHA256=3"),
            Self::FixedPointKind => Spelling::new("", "Binary=0 Decimal=1 Rational=2"),
            Self::MacroKind => Spelling::new("DW_MACINFO_", "define=1 undef=2 start_file=3 end_file=4 vendor_ext=255"),
        }
    }
}

pub const VIRTUALITIES: Spelling = Spelling::new("DW_VIRTUALITY_", "none=0 virtual=1 pure_virtual=2");
pub const ENUM_KINDS: Spelling = Spelling::new("DW_APPLE_ENUM_KIND_", "Closed=0 Open=1");

/// In `memory(...)`. A location's number is the place of its two bits.
pub const ACCESSES: Spelling = Spelling::new("", "none=0 read=1 write=2 readwrite=3");
pub const MEMORY_LOCATIONS: Spelling =
    Spelling::new("", "argmem=0 inaccessiblemem=2 errnomem=4 target_mem0=8 target_mem1=10");
pub const OTHER_MEMORY: u64 = 6;

pub const CAPTURES: Spelling = Spelling::new("", "none=0 address=3 address_is_null=1 provenance=12 read_provenance=4");
pub const ALLOCATION_KINDS: Spelling =
    Spelling::new("", "alloc=1 realloc=2 free=4 uninitialized=8 zeroed=16 aligned=32");
pub const FLOAT_CLASSES: Spelling = Spelling::new(
    "",
    "\
    all=1023 nan=3 snan=1 qnan=2 inf=516 ninf=4 pinf=512 zero=96 nzero=32 pzero=64 sub=144 nsub=16 psub=128 norm=264 \
    nnorm=8 pnorm=256",
);

pub const CONVENTIONS: Spelling = Spelling::new(
    "",
    "\
    ccc=0 spir_func=75 spir_kernel=76 fastcc=8 coldcc=9 ghccc=10 anyregcc=13 preserve_mostcc=14 preserve_allcc=15 \
    swiftcc=16 cxx_fast_tlscc=17 tailcc=18 cfguard_checkcc=19 swifttailcc=20 preserve_nonecc=21 x86_stdcallcc=64 \
    x86_fastcallcc=65 arm_apcscc=66 arm_aapcscc=67 arm_aapcs_vfpcc=68 msp430_intrcc=69 x86_thiscallcc=70 \
    ptx_kernel=71 ptx_device=72 intel_ocl_bicc=77 x86_64_sysvcc=78 win64cc=79 x86_vectorcallcc=80 hhvmcc=81 \
    hhvm_ccc=82 x86_intrcc=83 avr_intrcc=84 avr_signalcc=85 amdgpu_vs=87 amdgpu_gs=88 amdgpu_ps=89 amdgpu_cs=90 \
    amdgpu_kernel=91 x86_regcallcc=92 amdgpu_hs=93 amdgpu_ls=95 amdgpu_es=96 aarch64_vector_pcs=97 \
    aarch64_sve_vector_pcs=98 amdgpu_gfx=100 aarch64_sme_preservemost_from_x0=102 \
    aarch64_sme_preservemost_from_x2=103 amdgpu_cs_chain=104 amdgpu_cs_chain_preserve=105 m68k_rtdcc=106 graalcc=107 \
    riscv_vector_cc=110 aarch64_sme_preservemost_from_x1=111 amdgpu_gfx_whole_wave=124 cheriot_compartmentcallcc=125 \
    cheriot_compartmentcalleecc=126 cheriot_librarycallcc=127",
);

/// Without the numbered runs, which are [`NUMBERED_OPERATIONS`].
pub const OPERATIONS: Spelling = Spelling::new(
    "DW_OP_",
    "\
    addr=3 deref=6 const1u=8 const1s=9 const2u=10 const2s=11 const4u=12 const4s=13 const8u=14 const8s=15 constu=16 \
    consts=17 dup=18 drop=19 over=20 pick=21 swap=22 rot=23 xderef=24 abs=25 and=26 div=27 minus=28 mod=29 mul=30 \
    neg=31 not=32 or=33 plus=34 plus_uconst=35 shl=36 shr=37 shra=38 xor=39 bra=40 eq=41 ge=42 gt=43 le=44 lt=45 \
    ne=46 skip=47 regx=144 fbreg=145 bregx=146 piece=147 deref_size=148 xderef_size=149 nop=150 \
    push_object_address=151 bit_piece=157 stack_value=159 LLVM_fragment=4096 LLVM_convert=4097 LLVM_tag_offset=4098 \
    LLVM_entry_value=4099 LLVM_implicit_pointer=4100 LLVM_arg=4101 LLVM_extract_bits_sext=4102 \
    LLVM_extract_bits_zext=4103",
);
/// The first of each run of 32, such as `DW_OP_lit0`.
pub const NUMBERED_OPERATIONS: Spelling = Spelling::new("DW_OP_", "lit=48 reg=80 breg=112");

/// How many arguments follow an operation in a `!DIExpression`.
pub fn operation_arguments(name: &str) -> usize {
    match name {
        "LLVM_fragment" | "LLVM_convert" | "LLVM_extract_bits_sext" | "LLVM_extract_bits_zext" | "bregx" => 2,
        "constu" | "consts" | "plus_uconst" | "deref_size" | "xderef_size" | "regx" => 1,
        "LLVM_tag_offset" | "LLVM_entry_value" | "LLVM_arg" => 1,
        _ => 0,
    }
}

const TAGS: &str = "\
    array_type=1 class_type=2 entry_point=3 enumeration_type=4 formal_parameter=5 imported_declaration=8 label=10 \
    lexical_block=11 member=13 pointer_type=15 reference_type=16 compile_unit=17 string_type=18 structure_type=19 \
    subroutine_type=21 typedef=22 union_type=23 unspecified_parameters=24 variant=25 common_block=26 \
    common_inclusion=27 inheritance=28 inlined_subroutine=29 module=30 ptr_to_member_type=31 set_type=32 \
    subrange_type=33 with_stmt=34 access_declaration=35 base_type=36 catch_block=37 const_type=38 constant=39 \
    enumerator=40 file_type=41 friend=42 namelist=43 namelist_item=44 packed_type=45 subprogram=46 \
    template_type_parameter=47 template_value_parameter=48 thrown_type=49 try_block=50 variant_part=51 variable=52 \
    volatile_type=53 dwarf_procedure=54 restrict_type=55 interface_type=56 namespace=57 imported_module=58 \
    unspecified_type=59 partial_unit=60 imported_unit=61 condition=63 shared_type=64 type_unit=65 \
    rvalue_reference_type=66 template_alias=67 coarray_type=68 generic_subrange=69 dynamic_type=70 atomic_type=71 \
    call_site=72 call_site_parameter=73 skeleton_unit=74 immutable_type=75 MIPS_loop=16513 format_label=16641 \
    function_template=16642 class_template=16643 GNU_BINCL=16644 GNU_EINCL=16645 GNU_template_template_param=16646 \
    GNU_template_parameter_pack=16647 GNU_formal_parameter_pack=16648 GNU_call_site=16649 \
    GNU_call_site_parameter=16650 APPLE_property=16896 LLVM_ptrauth_type=17152 LLVM_annotation=24576";
const ENCODINGS: &str = "\
    address=1 boolean=2 complex_float=3 float=4 signed=5 signed_char=6 unsigned=7 unsigned_char=8 imaginary_float=9 \
    packed_decimal=10 numeric_string=11 edited=12 signed_fixed=13 unsigned_fixed=14 decimal_float=15 UTF=16 UCS=17 \
    ASCII=18 HP_complex_float=129 HP_float128=130 HP_complex_float128=131 HP_floathpintel=132 \
    HP_imaginary_float90=133 HP_imaginary_float128=134";
const LANGUAGES: &str = "\
    C89=1 C=2 Ada83=3 C_plus_plus=4 Cobol74=5 Cobol85=6 Fortran77=7 Fortran90=8 Pascal83=9 Modula2=10 Java=11 C99=12 \
    Ada95=13 Fortran95=14 PLI=15 ObjC=16 ObjC_plus_plus=17 UPC=18 D=19 Python=20 OpenCL=21 Go=22 Modula3=23 \
    Haskell=24 C_plus_plus_03=25 C_plus_plus_11=26 OCaml=27 Rust=28 C11=29 Swift=30 Julia=31 Dylan=32 \
    C_plus_plus_14=33 Fortran03=34 Fortran08=35 RenderScript=36 BLISS=37 Kotlin=38 Zig=39 Crystal=40 \
    C_plus_plus_17=42 C_plus_plus_20=43 C17=44 Fortran18=45 Ada2005=46 Ada2012=47 HIP=48 Assembly=49 C_sharp=50 \
    Mojo=51 GLSL=52 GLSL_ES=53 HLSL=54 OpenCL_CPP=55 CPP_for_OpenCL=56 SYCL=57 Metal=61 Ruby=64 Move=65 Hylo=66 \
    Mips_Assembler=32769 GOOGLE_RenderScript=36439 BORLAND_Delphi=45056";
const LANGUAGE_NAMES: &str = "\
    Ada=1 BLISS=2 C=3 C_plus_plus=4 Cobol=5 Crystal=6 D=7 Dylan=8 Fortran=9 Go=10 Haskell=11 Java=12 Julia=13 \
    Kotlin=14 Modula2=15 Modula3=16 ObjC=17 ObjC_plus_plus=18 OCaml=19 OpenCL_C=20 Pascal=21 PLI=22 Python=23 \
    RenderScript=24 Rust=25 Swift=26 UPC=27 Zig=28 Assembly=29 C_sharp=30 Mojo=31 GLSL=32 GLSL_ES=33 HLSL=34 \
    OpenCL_CPP=35 CPP_for_OpenCL=36 SYCL=37 Ruby=38 Move=39 Hylo=40 Metal=44";
const DWARF_CONVENTIONS: &str = "\
    normal=1 program=2 nocall=3 pass_by_reference=4 pass_by_value=5 GNU_renesas_sh=64 GNU_borland_fastcall_i386=65 \
    BORLAND_safecall=176 BORLAND_stdcall=177 BORLAND_pascal=178 BORLAND_msfastcall=179 BORLAND_msreturn=180 \
    BORLAND_thiscall=181 BORLAND_fastcall=182 LLVM_vectorcall=192 LLVM_Win64=193 LLVM_X86_64SysV=194 LLVM_AAPCS=195 \
    LLVM_AAPCS_VFP=196 LLVM_IntelOclBicc=197 LLVM_SpirFunction=198 LLVM_DeviceKernel=199 LLVM_Swift=200 \
    LLVM_PreserveMost=201 LLVM_PreserveAll=202 LLVM_X86RegCall=203 LLVM_M68kRTD=204 LLVM_PreserveNone=205 \
    LLVM_RISCVVectorCall=206 LLVM_SwiftTail=207 LLVM_RISCVVLSCall=208 GDB_IBM_OpenCL=255 LLVM_OpenCLKernel=199";
/// Those after `Zero` are from older LLVMs.
const FLAGS: &str = "\
    Public=3 VirtualInheritance=196608 IndirectVirtualBase=36 Private=1 Protected=2 FwdDecl=4 AppleBlock=8 \
    ReservedBit4=16 Virtual=32 Artificial=64 Explicit=128 Prototyped=256 ObjcClassComplete=512 ObjectPointer=1024 \
    Vector=2048 StaticMember=4096 LValueReference=8192 RValueReference=16384 ExportSymbols=32768 \
    SingleInheritance=65536 MultipleInheritance=131072 IntroducedVirtual=262144 BitField=524288 NoReturn=1048576 \
    TypePassByValue=4194304 TypePassByReference=8388608 EnumClass=16777216 Thunk=33554432 NonTrivial=67108864 \
    BigEndian=134217728 LittleEndian=268435456 AllCallsDescribed=536870912 NameIsSimplified=1073741824 Zero=0 \
    BlockByrefStruct=16 Trivial=0 FixedEnum=16777216 ArgumentNotModified=0 MainSubprogram=0";
const SUBPROGRAM_FLAGS: &str = "\
    Virtual=1 PureVirtual=2 LocalToUnit=4 Definition=8 Optimized=16 Pure=32 Elemental=64 Recursive=128 \
    MainSubprogram=256 Deleted=512 ObjCDirect=2048 Zero=0";
