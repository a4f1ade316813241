//! Each restriction of SPIR 1.2, broken by one change to a valid module.

use kferry_bridge::validate_spir;

const VALID: &str = r#"
target datalayout = "e-p:32:32:32-i1:8:8-i8:8:8-i16:16:16-i32:32:32-i64:64:64-f32:32:32-f64:64:64-v16:16:16-v24:32:32-v32:32:32-v48:64:64-v64:64:64-v96:128:128-v128:128:128-v192:256:256-v256:256:256-v512:512:512-v1024:1024:1024"
target triple = "spir-unknown-unknown"
@k.shared = internal addrspace(3) global i32 0
; MORE
define spir_kernel void @k(i32 addrspace(1)* %p) nounwind {
  store i32 1, i32 addrspace(3)* @k.shared
  ; CODE
  ret void
}
!opencl.kernels = !{!0}
!opencl.spir.version = !{!7}
!opencl.ocl.version = !{!8}
!opencl.used.extensions = !{!9}
!opencl.used.optional.core.features = !{!10}
!opencl.compiler.options = !{!11}
!0 = !{void (i32 addrspace(1)*)* @k, !1, !2, !3, !4, !5, !6, !12}
!1 = !{!"kernel_arg_addr_space", i32 1}
!2 = !{!"kernel_arg_access_qual", !"none"}
!3 = !{!"kernel_arg_type", !"int*"}
!4 = !{!"kernel_arg_type_qual", !"const volatile"}
!5 = !{!"kernel_arg_base_type", !"int*"}
!6 = !{!"reqd_work_group_size", i32 4, i32 1, i32 1}
!7 = !{i32 1, i32 2}
!8 = !{i32 1, i32 1}
!9 = !{!"cl_khr_gl_sharing"}
!10 = !{}
!11 = !{!"-cl-mad-enable"}
!12 = !{!"vec_type_hint", float undef, i1 1}
"#;

/// The code of the finding, what is replaced, and what takes its place.
const BROKEN: &str = r#"
triple | "spir-unknown-unknown" | "x86_64-unknown-linux"
data-layout | e-p:32:32:32 | e-p:64:64:64
assembly | ; MORE | module asm "nop"
type | ; CODE | %a = add i24 1, 1
type | ; CODE | %a = alloca <5 x i32>
type | ; CODE | %a = alloca <2 x i32*>
type | ; CODE | %a = alloca fp128
address-space | ; CODE | %a = alloca i32 addrspace(4)*
address-space | ; CODE | %a = addrspacecast i32 addrspace(1)* %p to i32*
address-space | ; MORE | @a = addrspace(2) constant i32* addrspacecast (i32 addrspace(3)* @k.shared to i32*)
reserved-name | ; MORE | %opencl.sampler_t = type opaque\ndeclare spir_func void @f(%opencl.sampler_t*)
reserved-name | ; MORE | declare spir_func void @opencl.f()
linkage | internal addrspace | weak addrspace
linkage | internal addrspace | internal thread_local addrspace
visibility | define spir_kernel | define hidden spir_kernel
intrinsic | ; MORE | declare float @llvm.fabs.f32(float)
convention | ; MORE | declare void @f()
convention | ; MORE | declare spir_func void @f()\ndefine spir_func void @g() nounwind {\ncall void @f()\nret void\n}
garbage-collector | nounwind { | nounwind gc "shadow-stack" {
attribute | nounwind { | {
attribute | nounwind { | nounwind convergent {
attribute | nounwind { | nounwind "key"="value" {
attribute | * %p) | * inreg %p)
signature | ; MORE | declare spir_func void @f({ i32 })
signature | ; MORE | declare spir_func void @f(i32, ...)
mangling | ; MORE | declare spir_func <4 x float> @_Z6vload4jPU3AS1Kf(i32, float addrspace(1)*)
instruction | ; CODE | fence seq_cst
instruction | ; CODE | %a = atomicrmw add i32 addrspace(1)* %p, i32 1 seq_cst
instruction | ; CODE | %a = load atomic i32, i32 addrspace(1)* %p seq_cst, align 4
instruction | ; CODE | %a = fneg float 1.0
instruction | ; CODE | %a = zext <2 x i8> zeroinitializer to <2 x i32>
instruction | ; CODE | %a = add i32 poison, 1
instruction | ; CODE | call spir_func void null()
version | !7 = !{i32 1, i32 2} | !7 = !{i32 2, i32 0}
version | !opencl.ocl.version = !{!8} | ;
metadata | !opencl.compiler.options = !{!11} | ;
metadata | -cl-mad-enable | -DX
metadata | cl_khr_gl_sharing | cl_khr_fp64
metadata | !10 = !{} | !10 = !{!"cl_pipes"}
undeclared | ; CODE | %a = fadd double 1.0, 1.0
undeclared | ; CODE | %a = fadd half 1.0, 1.0
undeclared | ; MORE | %opencl.image2d_t = type opaque\ndeclare spir_func void @f(%opencl.image2d_t addrspace(1)*)
undeclared | ; MORE | declare spir_func i64 @_Z8atom_incPVU3AS1l(i64 addrspace(1)*)
kernel | !opencl.kernels = !{!0} | !opencl.kernels = !{}
kernel | !opencl.kernels = !{!0} | !opencl.kernels = !{!0, !1}
kernel | ; MORE | define spir_func void @f() nounwind {\ncall spir_kernel void @k(i32 addrspace(1)* null)\nret void\n}
kernel-metadata | addr_space", i32 1 | addr_space", i32 3
kernel-metadata | "none" | "none", !"none"
kernel-metadata | const volatile | pipe
kernel-metadata | !4, !5, | !4,
kernel-metadata | i32 4, i32 1, i32 1 | i32 4, i32 1
kernel-metadata | float undef | float 1.0
recursion | ; MORE | define spir_func void @f() nounwind {\ncall spir_func void @f()\nret void\n}
"#;

fn codes(file: &[u8]) -> Vec<&'static str> {
    validate_spir(file).iter().map(|finding| finding.code).collect()
}

#[test]
fn each_change_breaks_its_own_rule() {
    assert_eq!(validate_spir(VALID.as_bytes()), []);
    for line in BROKEN.trim().lines() {
        let [code, old, new] = line.split(" | ").collect::<Vec<_>>()[..] else { panic!("{line}") };
        let changed = VALID.replacen(old, &new.replace(r"\n", "\n"), 1);
        assert_eq!(
            codes(changed.as_bytes()),
            [format!("spir-{code}")],
            "{line}: {:?}",
            validate_spir(changed.as_bytes())
        );
    }
}

#[test]
fn a_kernel_takes_no_private_pointer_and_returns_nothing() {
    let private = VALID.replace("i32 addrspace(1)*", "i32*").replace("addr_space\", i32 1", "addr_space\", i32 0");
    assert_eq!(codes(private.as_bytes()), ["spir-kernel"]);
    let returning = VALID.replace("ret void", "ret i32 0").replace("void", "i32");
    assert_eq!(codes(returning.as_bytes()), ["spir-kernel"]);
}

#[test]
fn bitcode_has_only_the_records_of_llvm_3_2() {
    let bitcode = |text: &str| kferry_llvm::write_bitcode(&kferry_llvm::read(text.as_bytes()).unwrap()).unwrap();
    assert_eq!(validate_spir(&bitcode(VALID)), []);
    assert_eq!(codes(&bitcode(&VALID.replace("nounwind {", "nounwind !later !10 {"))), ["spir-encoding"]);
}
