declare i32 @print(ptr, ...)

declare i32 @personality(...)

declare void @throws()

define spir_kernel void @arithmetic(i32 %x, <2 x float> %v, <vscale x 2 x i8> %s) {
entry:
  br label %"the loop"

done:
  %back = freeze i32 %late
  ret void

"the loop":
  %i = phi i32 [ 0, %entry ], [ %late, %"the loop" ], [ %late, %"the loop" ]
  %w = phi nnan <2 x float> [ %v, %entry ], [ %neg, %"the loop" ], [ %neg, %"the loop" ]
  %late = add nuw nsw i32 %i, 1
  %0 = sdiv exact i32 %x, 3
  %1 = or disjoint i32 %0, 1
  %2 = frem fast <2 x float> %w, %v
  %neg = fneg reassoc nsz arcp contract afn <2 x float> %2
  %3 = trunc nuw i32 %x to i3
  %4 = uitofp nneg i3 %3 to float
  %5 = fpext ninf float %4 to double
  %6 = icmp samesign ult i32 %x, 3
  %7 = fcmp nnan une <2 x float> %v, %w
  %8 = select nsz <2 x i1> %7, <2 x float> %v, <2 x float> zeroinitializer
  %9 = extractelement <2 x float> %8, i64 1
  %10 = insertelement <2 x float> poison, float %9, i8 0
  %11 = shufflevector <2 x float> %10, <2 x float> %v, <3 x i32> <i32 3, i32 poison, i32 0>
  %12 = insertvalue { i8, [2 x float] } undef, float %9, 1, 1, !note !0
  %13 = extractvalue { i8, [2 x float] } %12, 1
  %14 = mul <vscale x 2 x i8> %s, zeroinitializer
  switch i32 %late, label %"the loop" [
    i32 -1, label %done
    i32 2, label %"the loop"
  ]
}

define i32 @memory(ptr addrspace(1) %p, <2 x i64> %lanes, i32 %n, ...) {
  %one = alloca { i8, i32 }, align 4
  %many = alloca i8, i32 %n, align 4294967296, addrspace(5)
  %field = getelementptr inbounds nuw { i8, i32 }, ptr %one, i32 0, i32 1
  %spread = getelementptr nusw float, ptr addrspace(1) %p, <2 x i64> %lanes
  %a = load atomic volatile i32, ptr %field syncscope("workgroup") acquire, align 4
  store atomic i32 %a, ptr addrspace(1) %p syncscope("singlethread") release, align 4
  store volatile i32 %a, ptr %field, align 1
  fence seq_cst
  %b = cmpxchg weak volatile ptr %field, i32 %a, i32 1 acq_rel monotonic, align 8
  %c = atomicrmw volatile fmaximum ptr %field, float 1.000000e+00 monotonic, align 4
  %generic = addrspacecast ptr addrspace(1) %p to ptr addrspace(4)
  %d = va_arg ptr %one, i64
  %e = notail call i32 (ptr, ...) @print(ptr nonnull %one, double 2.000000e+00) #0 [ "tag"(i32 %a), "empty"() ]
  %f = tail call nnan spir_func noundef addrspace(1) float %p()
  call void asm sideeffect alignstack inteldialect "nop", ""()
  callbr void asm "", "!i"()
          to label %next [label %never]

never:
  unreachable

next:
  %g = musttail call i32 (ptr addrspace(1), <2 x i64>, i32, ...) @memory(ptr addrspace(1) %p, <2 x i64> %lanes, i32 %n, ...)
  ret i32 %g
}

define void @landing() personality ptr @personality {
  invoke coldcc void @throws()
          to label %fine unwind label %pad

fine:
  ret void

pad:
  %caught = landingpad { ptr, i32 }
          cleanup
          catch ptr null
          filter [1 x ptr] [ptr @throws]
  resume { ptr, i32 } %caught
}

define void @funclets() personality ptr @personality {
  invoke void @throws()
          to label %fine unwind label %dispatch

dispatch:
  %switch = catchswitch within none [label %handler] unwind label %cleanup

handler:
  %catch = catchpad within %switch [ptr null, i32 64]
  catchret from %catch to label %fine

cleanup:
  %clean = cleanuppad within none []
  cleanupret from %clean unwind to caller

fine:
  ret void
}

attributes #0 = { nounwind }

!0 = !{i32 1}
