; The debug information of LLVM 3.7.
define void @f() {
  ret void, !dbg !5
}

!llvm.dbg.cu = !{!0}
!0 = !DICompileUnit(language: DW_LANG_C99, file: !1, emissionKind: 1, subprograms: !{!2})
!1 = !DIFile(filename: "f.c", directory: "/src")
!2 = !DISubprogram(name: "f", file: !1, isLocal: true, isDefinition: true, function: void ()* @f, variables: !3)
!3 = !{!4}
!4 = !DILocalVariable(tag: DW_TAG_auto_variable, name: "x", scope: !2)
!5 = !DILocation(line: 2, scope: !2)
