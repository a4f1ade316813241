; The syntax of LLVM 3.2.
deplibs = [ "m" ]
%pair = type { i32, float }
%word = type i32

@format = linker_private addrspace(2) unnamed_addr constant [3 x i8] c"%d\00"
@count = global %word 0
@other = alias internal i32* @count

declare cc75 i32 @printf(i8 addrspace(2)*, ...)
declare void @llvm.dbg.declare(metadata, metadata) nounwind readnone

define cc76 void @k(%pair* byval nocapture %p, i32 addrspace(1)* nocapture) nounwind address_safety {
  %2 = getelementptr inbounds %pair* %p, i32 0, i32 0
  call void @llvm.dbg.declare(metadata !{i32* %2}, metadata !1)
  %3 = load volatile i32* %2, align 4, !dbg !3
  %old = cmpxchg i32 addrspace(1)* %0, i32 %3, i32 1 singlethread acq_rel
  br label %4

; <label>:4
  call cc75 i32 (i8 addrspace(2)*, ...)* @printf(i8 addrspace(2)* getelementptr inbounds ([3 x i8] addrspace(2)* @format, i32 0, i32 0), i32 %old) nounwind
  %6 = bitcast i32 addrspace(1)* %0 to i8*
  ret void
}

!opencl.kernels = !{!0}
!0 = metadata !{void (%pair*, i32 addrspace(1)*)* @k, metadata !1}
!1 = metadata !{i32 786478, metadata !2, metadata !"k", null}
!2 = metadata !{i32 786473, metadata !"k.cl", metadata !"/src", null}
!3 = metadata !{i32 7, i32 3, metadata !1, null}
