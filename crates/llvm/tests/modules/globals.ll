target datalayout = "e-p3:32:32-i64:64"
target triple = "x86_64-unknown-linux-gnu"

module asm "first"
module asm "second"

%"a b" = type opaque
%pair = type <{ i8, %0 }>
%0 = type { ptr, [2 x half] }

$group = comdat largest
$own = comdat any

@g = dso_local global i32 0, align 4, !note !0
@0 = private unnamed_addr constant [4 x i8] c"a\22\FF\00"
@"1 \E4" = external global %"a b"
@h = internal thread_local(initialexec) unnamed_addr addrspace(1) externally_initialized constant ptr getelementptr inbounds inrange(-4, 8) (i8, ptr @g, i64 4), section "s", partition "p", comdat($group), align 8, code_model "large", no_sanitize_address #0
@own = linkonce_odr protected global %pair <{ i8 -1, %0 { ptr @later, [2 x half] [half 0xH3C00, half 0xH8001] } }>, comdat
@later = weak dllexport thread_local global i64 sub nsw (i64 ptrtoint (ptr @g to i64), i64 ptrtoaddr (ptr @own to i64))
@floats = global { float, float, double, bfloat, x86_fp80, fp128, ppc_fp128 } { float 0x3FB99999A0000000, float 0x7FF0000020000000, double -0.000000e+00, bfloat 0xR3F80, x86_fp80 0xK4000C000000000000001, fp128 0xL00000000000000014000000000000002, ppc_fp128 0xM3FF00000000000000000000000000001 }
@integers = global { i1, i7, i64, i65, i128, i200 } { i1 true, i7 -1, i64 -9223372036854775808, i65 -1, i128 18446744073709551616, i200 -100000000000000000000000000000000000000001 }
@vectors = global { <3 x i16>, <2 x float>, <2 x i1>, <2 x ptr>, [2 x i8] } { <3 x i16> <i16 7, i16 7, i16 7>, <2 x float> <float undef, float 1.500000e+00>, <2 x i1> poison, <2 x ptr> <ptr null, ptr getelementptr nuw (i8, ptr @g, i64 4)>, [2 x i8] zeroinitializer }
@addresses = global [3 x ptr] [ptr blockaddress(@jump, %2), ptr dso_local_equivalent @jump, ptr no_cfi @jump]
@cast = common global ptr addrspace(4) null
@missing = extern_weak global i8
@alias = hidden alias i32, ptr @g
@inside = internal alias i8, getelementptr (i8, ptr @alias, i64 1)
@chosen = ifunc void (), ptr @choose

declare !note !0 void @attributes(i32 range(i32 -1, 5), ptr captures(address_is_null, ret: address, provenance) initializes((0, 4), (8, 12)), i128 range(i128 -1, 5), float nofpclass(nan pinf)) #1

declare cc 200 void @typed(ptr sret(%pair) align 16, ptr byval(i8) captures(none), ptr byref(i8) dereferenceable(3), i8 signext "key", target("spirv.Image", void, 1, 0), ...) #2

define internal fastcc noundef ptr @choose() unnamed_addr section "code" align 16 gc "shadow-stack" prefix i32 1 prologue { i8 } { i8 2 } {
  ret ptr null
}

define void @jump(ptr %0) {
  indirectbr ptr %0, [label %2]

2:
  ret void
}

attributes #0 = { "a"="b" }
attributes #1 = { uwtable(sync) allocsize(0,2) vscale_range(2,4) allockind("alloc,zeroed") memory(read, argmem: write, errnomem: none, target_mem1: readwrite) }
attributes #2 = { uwtable alignstack=8 memory(argmem: read) }

!name\20d = !{!0, !1}

!0 = !{}
!1 = distinct !{!1, null, !"text", ptr @g, !0}
