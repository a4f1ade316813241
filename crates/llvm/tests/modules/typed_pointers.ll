target triple = "spir64"

%node = type { %node addrspace(1)*, i32 }
%opencl.image2d_t = type opaque

@table = addrspace(2) constant [2 x i32] [i32 1, i32 2]
@second = global i8 addrspace(2)* bitcast (i32 addrspace(2)* getelementptr inbounds ([2 x i32], [2 x i32] addrspace(2)* @table, i64 0, i64 1) to i8 addrspace(2)*)

declare void ()* @callback(%node* byval(%node))

declare void @llvm.dbg.value(metadata, metadata, metadata) #0

define spir_kernel void @walk(%node addrspace(1)* nocapture %p, %opencl.image2d_t addrspace(1)* %image) !dbg !0 {
  call void @llvm.dbg.value(metadata %node addrspace(1)* %next, metadata !1, metadata !DIExpression()), !dbg !2
  %field = getelementptr %node, %node addrspace(1)* %p, i64 0, i32 0
  %next = load %node addrspace(1)*, %node addrspace(1)* addrspace(1)* %field, align 8, !dbg !2
  %copy = alloca %node, align 8
  %f = call void ()* @callback(%node* byval(%node) %copy)
  call void %f()
  ret void
}

attributes #0 = { nounwind readnone speculatable willreturn nofree nosync }

!llvm.dbg.cu = !{!3}
!llvm.module.flags = !{!4}

!0 = distinct !DISubprogram(name: "walk", file: !5, spFlags: DISPFlagDefinition, unit: !3)
!1 = !DILocalVariable(scope: !0, name: "next")
!2 = !DILocation(line: 7, column: 3, scope: !0)
!3 = distinct !DICompileUnit(language: DW_LANG_OpenCL, file: !5, emissionKind: FullDebug)
!4 = !{i32 2, !"Debug Info Version", i32 3}
!5 = !DIFile(filename: "walk.cl", directory: "/src")
