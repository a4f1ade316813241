target triple = "spir64"

@g = global i32 0, align 4, !dbg !0

define void @f(ptr %p, i32 %x) !dbg !1 {
  %a = alloca i32, align 4, addrspace(5), !DIAssignID !2
    #dbg_value(i32 %x, !3, !DIExpression(), !4)
    #dbg_declare(ptr %p, !3, !DIExpression(DW_OP_deref), !4)
    #dbg_declare_value(ptr %p, !3, !DIExpression(DW_OP_deref), !4)
    #dbg_value(!DIArgList(i32 %x, i32 7), !3, !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_plus), !4)
    #dbg_label(!5, !4)
    #dbg_assign(i32 %x, !3, !DIExpression(), !2, ptr %p, !DIExpression(), !4)
  ret void, !dbg !6
}

!llvm.dbg.cu = !{!7}
!llvm.module.flags = !{!8}
!all = !{!9, !10, !11, !12, !13, !14, !15, !16, !17, !18, !19, !20, !21, !22, !23, !24, !25, !26, !27, !28, !29, !30, !31, !32, !33, !34}

!0 = !DIGlobalVariableExpression(var: !35, expr: !DIExpression())
!1 = distinct !DISubprogram(scope: !36, name: "n", linkageName: "a", file: !36, line: 71, type: !14, scopeLine: 72, containingType: !9, spFlags: DISPFlagDefinition, virtualIndex: 73, flags: DIFlagPrototyped, unit: !7, templateParams: !37, retainedNodes: !37, thisAdjustment: -74, thrownTypes: !37, annotations: !37, targetFuncName: "b", keyInstructions: true)
!2 = distinct !DIAssignID()
!3 = !DILocalVariable(scope: !1, name: "n", file: !36, line: 71, type: !9, arg: 2, flags: DIFlagArtificial, align: 72, annotations: !37)
!4 = !DILocation(line: 71, column: 72, scope: !1)
!5 = !DILabel(scope: !1, name: "n", file: !36, line: 71, column: 72, coroSuspendIdx: 73, isArtificial: true)
!6 = !DILocation(line: 71, column: 72, scope: !1, atomGroup: 73, atomRank: 2)
!7 = distinct !DICompileUnit(file: !36, producer: "p", isOptimized: true, flags: "f", runtimeVersion: 71, splitDebugFilename: "sd", emissionKind: FullDebug, enums: !37, retainedTypes: !37, globals: !38, imports: !37, dwoId: 72, macros: !37, splitDebugInlining: false, debugInfoForProfiling: true, nameTableKind: None, rangesBaseAddress: true, sysroot: "sr", sdk: "sdk", sourceLanguageVersion: 77, sourceLanguageName: DW_LNAME_C)
!8 = !{i32 2, !"Debug Info Version", i32 3}
!9 = !DIBasicType(name: "int", size: 71, align: 72, encoding: DW_ATE_signed, flags: DIFlagBigEndian, num_extra_inhabitants: 73, dataSize: 74)
!10 = !DIDerivedType(tag: DW_TAG_pointer_type, name: "n", file: !36, line: 71, scope: !36, baseType: !9, size: 72, align: 73, offset: 74, flags: DIFlagPublic, extraData: i32 5, dwarfAddressSpace: 75, annotations: !37)
!11 = !DICompositeType(tag: DW_TAG_array_type, name: "n", file: !36, line: 71, scope: !36, baseType: !9, size: 72, align: 73, offset: 74, flags: DIFlagPublic, elements: !37, runtimeLang: DW_LANG_C99, vtableHolder: !9, templateParams: !37, identifier: "id", dataLocation: !DIExpression(), associated: !DIExpression(), allocated: !DIExpression(), rank: 3, annotations: !37, num_extra_inhabitants: 76, specification: !9, enumKind: 1, bitStride: i32 5)
!12 = !DISubrange(count: 71, lowerBound: -72, stride: 73)
!13 = !DIEnumerator(name: "e", value: -71)
!14 = !DISubroutineType(flags: DIFlagPublic, types: !37, cc: DW_CC_LLVM_SpirFunction)
!15 = distinct !DILexicalBlock(scope: !1, file: !36, line: 71, column: 72)
!16 = !DILexicalBlockFile(scope: !1, file: !36, discriminator: 71)
!17 = !DINamespace(scope: !36, name: "n", exportSymbols: true)
!18 = !DITemplateTypeParameter(name: "n", type: !9, defaulted: true)
!19 = !DITemplateValueParameter(name: "n", type: !9, defaulted: true, value: i32 5)
!20 = !DIObjCProperty(name: "n", file: !36, line: 71, setter: "a", getter: "b", attributes: 72, type: !9)
!21 = !DIImportedEntity(tag: DW_TAG_imported_module, scope: !36, entity: !9, line: 71, name: "n", file: !36, elements: !37)
!22 = !DIModule(file: !36, scope: !36, name: "n", configMacros: "a", includePath: "b", apinotes: "p", line: 71, isDecl: true)
!23 = !DIMacro(type: DW_MACINFO_define, line: 71, name: "n", value: "a")
!24 = !DIMacroFile(line: 71, file: !36, nodes: !37)
!25 = !DIStringType(name: "n", stringLength: !3, stringLengthExpression: !DIExpression(), stringLocationExpression: !DIExpression(DW_OP_deref), size: 71, align: 72, encoding: DW_ATE_signed)
!26 = !DICommonBlock(scope: !1, declaration: !35, name: "n", file: !36, line: 71)
!27 = !DIGenericSubrange(count: !DIExpression(DW_OP_consts, 3), lowerBound: !3, stride: !3)
!28 = !GenericDINode(tag: DW_TAG_entry_point, header: "n", operands: {!36, null, !9})
!29 = !DISubrangeType(name: "n", file: !36, line: 71, scope: !36, size: 72, align: 73, flags: DIFlagPublic, baseType: !9, lowerBound: i64 1, upperBound: i64 2, stride: i64 3, bias: i64 4)
!30 = !DIFixedPointType(name: "n", size: 71, align: 72, encoding: DW_ATE_signed_fixed, flags: DIFlagPublic, kind: Rational, numerator: -7, denominator: -75)
!31 = !DIDerivedType(tag: DW_TAG_LLVM_ptrauth_type, baseType: !9, ptrAuthKey: 2, ptrAuthIsAddressDiscriminated: true, ptrAuthExtraDiscriminator: 1234, ptrAuthIsaPointer: true)
!32 = !DIEnumerator(name: "e", isUnsigned: true, value: 18446744073709551615)
!33 = !DILabel(scope: !1, name: "n", file: !36, line: 71)
!34 = distinct !DILocation(line: 71, column: 72, scope: !1, inlinedAt: !4, isImplicitCode: true, atomGroup: 73, atomRank: 2)
!35 = distinct !DIGlobalVariable(scope: !7, name: "n", linkageName: "a", file: !36, line: 71, type: !9, templateParams: !37, align: 72, annotations: !37)
!36 = !DIFile(filename: "a", directory: "b", checksumkind: CSK_MD5, checksum: "00000000000000000000000000000000", source: "src")
!37 = !{}
!38 = !{!0}
