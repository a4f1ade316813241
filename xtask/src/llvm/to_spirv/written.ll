; The first cases of seed 0, with an empty line between them. Each reads `%in`, and writes up to 256 bytes to `%out`.
; Moves within one buffer, by any length and in either direction.
define internal void @case(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  call void @llvm.memcpy.p1.p1.i64(ptr addrspace(1) %out, ptr addrspace(1) %in, i64 256, i1 false)
  %bytes = load <4 x i8>, ptr addrspace(1) %in, align 1
  %small = and <4 x i8> %bytes, splat (i8 63)
  %to = extractelement <4 x i8> %small, i32 0
  %size = extractelement <4 x i8> %small, i32 3
  %target = getelementptr i8, ptr addrspace(1) %out, i8 %to
  %source = getelementptr i8, ptr addrspace(1) %out, i64 20
  call void @llvm.memmove.p1.p1.i8(ptr addrspace(1) %target, ptr addrspace(1) %source, i8 %size, i1 false)
  call void @llvm.memmove.p1.p1.i32(ptr addrspace(1) %source, ptr addrspace(1) %target, i32 77, i1 false)
  ret void
}

define internal void @case(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %byte = load i8, ptr addrspace(1) %in
  call void @llvm.memset.p1.i64(ptr addrspace(1) %out, i8 7, i64 256, i1 false)
  call void @llvm.memset.p1.i8(ptr addrspace(1) %out, i8 %byte, i8 %byte, i1 false)
  ret void
}

; Atomic operations that SPIR-V lacks.
define internal void @case(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  call void @llvm.memcpy.p1.p1.i64(ptr addrspace(1) %out, ptr addrspace(1) %in, i64 64, i1 false)
  %at = getelementptr i32, ptr addrspace(1) %in, i64 3
  %value = load i32, ptr addrspace(1) %at
  %p1 = getelementptr i32, ptr addrspace(1) %out, i64 1
  %p2 = getelementptr i32, ptr addrspace(1) %out, i64 2
  %p3 = getelementptr i32, ptr addrspace(1) %out, i64 3
  %p4 = getelementptr i32, ptr addrspace(1) %out, i64 4
  %p5 = getelementptr i32, ptr addrspace(1) %out, i64 5
  %p6 = getelementptr i32, ptr addrspace(1) %out, i64 6
  %p7 = getelementptr i32, ptr addrspace(1) %out, i64 7
  %a = atomicrmw nand ptr addrspace(1) %out, i32 %value seq_cst
  %b = atomicrmw uinc_wrap ptr addrspace(1) %p1, i32 %a monotonic
  %c = atomicrmw udec_wrap ptr addrspace(1) %p2, i32 %b acquire
  %d = atomicrmw usub_cond ptr addrspace(1) %p3, i32 %c release
  %e = atomicrmw usub_sat ptr addrspace(1) %p4, i32 %d acq_rel
  %f = cmpxchg ptr addrspace(1) %p5, i32 %e, i32 99 release acquire
  %ok = extractvalue {i32, i1} %f, 1
  %number = uitofp i1 %ok to float
  store atomic float 2.5, ptr addrspace(1) %p6 seq_cst, align 4
  %g = atomicrmw fadd ptr addrspace(1) %p6, float %number seq_cst
  fence seq_cst
  store float %g, ptr addrspace(1) %p7
  ret void
}

; Tables in private memory, with a layout that SPIR-V cannot describe, and with addresses in them.
@odd = private constant [2 x {i1, i24, <5 x i8>, i65}] [{i1, i24, <5 x i8>, i65} {i1 1, i24 -3, <5 x i8> <i8 1, i8 2, i8 3, i8 4, i8 5>, i65 -9}, {i1, i24, <5 x i8>, i65} {i1 0, i24 77, <5 x i8> splat (i8 9), i65 18446744073709551617}]
@first = private constant [2 x i32] [i32 10, i32 20]
@second = private constant [2 x i32] [i32 30, i32 40]
@words = internal addrspace(2) constant [3 x i16] [i16 5, i16 6, i16 7]
@links = internal addrspace(2) constant {i1, [2 x ptr addrspace(2)]} {i1 1, [2 x ptr addrspace(2)] [ptr addrspace(2) @words, ptr addrspace(2) getelementptr (i8, ptr addrspace(2) @words, i64 4)]}
define internal void @case(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %byte = load i8, ptr addrspace(1) %in
  %which = and i8 %byte, 1
  %row = getelementptr {i1, i24, <5 x i8>, i65}, ptr @odd, i8 %which
  %all = load {i1, i24, <5 x i8>, i65}, ptr %row
  %narrow = extractvalue {i1, i24, <5 x i8>, i65} %all, 1
  %lanes = extractvalue {i1, i24, <5 x i8>, i65} %all, 2
  %wide = extractvalue {i1, i24, <5 x i8>, i65} %all, 3
  %wider = sext i65 %wide to i128
  %is_first = icmp sgt i8 %byte, 0
  %table = select i1 %is_first, ptr @first, ptr @second
  %place = getelementptr i32, ptr %table, i8 %which
  %number = load i32, ptr %place
  %link = getelementptr {i1, [2 x ptr addrspace(2)]}, ptr addrspace(2) @links, i32 0, i32 1, i8 %which
  %address = load ptr addrspace(2), ptr addrspace(2) %link
  %word = load i16, ptr addrspace(2) %address
  %r0 = insertvalue <{i24, <5 x i8>, i128, i32, i16}> zeroinitializer, i24 %narrow, 0
  %r1 = insertvalue <{i24, <5 x i8>, i128, i32, i16}> %r0, <5 x i8> %lanes, 1
  %r2 = insertvalue <{i24, <5 x i8>, i128, i32, i16}> %r1, i128 %wider, 2
  %r3 = insertvalue <{i24, <5 x i8>, i128, i32, i16}> %r2, i32 %number, 3
  %r4 = insertvalue <{i24, <5 x i8>, i128, i32, i16}> %r3, i16 %word, 4
  %r5 = select i1 %is_first, <{i24, <5 x i8>, i128, i32, i16}> %r4, <{i24, <5 x i8>, i128, i32, i16}> %r2
  store <{i24, <5 x i8>, i128, i32, i16}> %r5, ptr addrspace(1) %out, align 1
  ret void
}

; Blocks out of order, a wide switch with two edges to one phi, and phis that swap.
define internal void @case(ptr addrspace(1) %in, ptr addrspace(1) %out) {
entry:
  %wide = load i72, ptr addrspace(1) %in, align 1
  br label %choose
done:
  %result = sub i72 %left, %right
  store i72 %result, ptr addrspace(1) %out, align 1
  ret void
turn:
  %left = phi i72 [ 1, %choose ], [ 1, %choose ], [ %wide, %other ], [ %right, %turn ]
  %right = phi i72 [ 2, %choose ], [ 2, %choose ], [ -5, %other ], [ %third, %turn ]
  %count = phi i3 [ 0, %choose ], [ 0, %choose ], [ -3, %other ], [ %next, %turn ]
  %third = udiv i72 %left, 3
  %next = add i3 %count, 1
  %is_last = icmp eq i3 %next, 0
  br i1 %is_last, label %done, label %turn
other:
  br label %turn
choose:
  switch i72 %wide, label %other [ i72 0, label %turn
                                   i72 -1, label %turn ]
}

; Vectors of pointers, and a structure by value.
define internal i32 @spoil(ptr byval({i32, i32}) %pair) noinline {
  %old = load i32, ptr %pair
  store volatile i32 0, ptr %pair
  ret i32 %old
}
define internal void @case(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %indexes = load <2 x i8>, ptr addrspace(1) %in
  %small = and <2 x i8> %indexes, splat (i8 31)
  %places = getelementptr {i8, i32}, ptr addrspace(1) %in, <2 x i8> %small, i32 1
  %place = extractelement <2 x ptr addrspace(1)> %places, i32 1
  %pair = alloca {i32, i32}
  call void @llvm.memcpy.p0.p1.i64(ptr %pair, ptr addrspace(1) %place, i64 8, i1 false)
  %once = call i32 @spoil(ptr byval({i32, i32}) %pair)
  %again = load i32, ptr %pair
  %sum = add i32 %once, %again
  store i32 %sum, ptr addrspace(1) %out
  ret void
}

; Atomic operations on 8 and 16 bits, at each place in a word.
define internal void @case(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  call void @llvm.memcpy.p1.p1.i64(ptr addrspace(1) %out, ptr addrspace(1) %in, i64 64, i1 false)
  %value = load i16, ptr addrspace(1) %in
  %p1 = getelementptr i8, ptr addrspace(1) %out, i64 1
  %p3 = getelementptr i8, ptr addrspace(1) %out, i64 3
  %p6 = getelementptr i8, ptr addrspace(1) %out, i64 6
  %p8 = getelementptr i8, ptr addrspace(1) %out, i64 8
  %p10 = getelementptr i8, ptr addrspace(1) %out, i64 10
  %p14 = getelementptr i8, ptr addrspace(1) %out, i64 14
  %p17 = getelementptr i8, ptr addrspace(1) %out, i64 17
  %a = atomicrmw add ptr addrspace(1) %p6, i16 %value seq_cst
  %b = atomicrmw min ptr addrspace(1) %p8, i16 %a monotonic
  %byte = load atomic i8, ptr addrspace(1) %p3 acquire, align 1
  %c = atomicrmw umax ptr addrspace(1) %p1, i8 %byte monotonic
  %d = atomicrmw sub ptr addrspace(1) %p3, i8 %c monotonic
  %e = cmpxchg ptr addrspace(1) %p10, i16 %b, i16 -2 seq_cst monotonic
  %found = extractvalue {i16, i1} %e, 0
  store atomic i16 %found, ptr addrspace(1) %p14 release, align 2
  store atomic i8 %d, ptr addrspace(1) %p17 monotonic, align 1
  ret void
}

; Masked lanes.
define internal void @case(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %bytes = load <4 x i8>, ptr addrspace(1) %in, align 1
  %mask = icmp slt <4 x i8> %bytes, zeroinitializer
  %places = and <4 x i8> %bytes, splat (i8 31)
  %sources = getelementptr i32, ptr addrspace(1) %in, <4 x i8> %places
  %targets = getelementptr i32, ptr addrspace(1) %out, <4 x i8> %places
  %row = call <4 x i32> @llvm.masked.load.v4i32.p1(ptr addrspace(1) %in, i32 4, <4 x i1> %mask, <4 x i32> splat (i32 5))
  %other = xor <4 x i1> %mask, <i1 1, i1 0, i1 1, i1 0>
  %picked = call <4 x i32> @llvm.masked.gather.v4i32.v4p1(<4 x ptr addrspace(1)> %sources, i32 4, <4 x i1> %other, <4 x i32> %row)
  call void @llvm.masked.scatter.v4i32.v4p1(<4 x i32> %picked, <4 x ptr addrspace(1)> %targets, i32 4, <4 x i1> %mask)
  %last = getelementptr i8, ptr addrspace(1) %out, i64 128
  call void @llvm.masked.store.v4i32.p1(<4 x i32> %picked, ptr addrspace(1) %last, i32 4, <4 x i1> %other)
  ret void
}

; `bfloat` at ties, just past them, and at the ends of its range. LLVM folds these, as it has no library for them.
define internal void @case(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %floats = fptrunc <4 x float> <float 1.00390625, float 1.01171875, float 0x47EFFFFFE0000000, float 0x7FF8000000000000> to <4 x bfloat>
  %doubles = fptrunc <4 x double> <double 0x3FF0100000000001, double 0xBFF02FFFFFFFFFFF, double 1.0e300, double -0.0> to <4 x bfloat>
  %ints = sitofp <4 x i32> <i32 1077936129, i32 -1086324735, i32 -2147483648, i32 257> to <4 x bfloat>
  %longs = uitofp <4 x i64> <i64 -1, i64 4629700416936869889, i64 0, i64 259> to <4 x bfloat>
  %sums = fadd <4 x bfloat> <bfloat 0xR4380, bfloat 0xR4381, bfloat 0xR7F7F, bfloat 0xRBF80>, <bfloat 0xR3F80, bfloat 0xR3F80, bfloat 0xR7F7F, bfloat 0xR3F80>
  %negated = fneg <4 x bfloat> %sums
  %wide = fpext <4 x bfloat> %ints to <4 x double>
  %less = fcmp olt <4 x bfloat> %ints, %longs
  %chosen = select <4 x i1> %less, <4 x bfloat> %negated, <4 x bfloat> %doubles
  %whole = fptosi <4 x bfloat> <bfloat 0xRC0F0, bfloat 0xR3F00, bfloat 0xR4381, bfloat 0xR8000> to <4 x i16>
  %p0 = getelementptr i64, ptr addrspace(1) %out, i64 5
  store <4 x bfloat> %floats, ptr addrspace(1) %p0
  %p1 = getelementptr i64, ptr addrspace(1) %out, i64 6
  store <4 x bfloat> %doubles, ptr addrspace(1) %p1
  %p2 = getelementptr i64, ptr addrspace(1) %out, i64 7
  store <4 x bfloat> %ints, ptr addrspace(1) %p2
  %p3 = getelementptr i64, ptr addrspace(1) %out, i64 8
  store <4 x bfloat> %longs, ptr addrspace(1) %p3
  %p4 = getelementptr i64, ptr addrspace(1) %out, i64 9
  store <4 x bfloat> %negated, ptr addrspace(1) %p4
  %p5 = getelementptr i64, ptr addrspace(1) %out, i64 10
  store <4 x bfloat> %chosen, ptr addrspace(1) %p5
  %after = getelementptr i64, ptr addrspace(1) %out, i64 4
  store <4 x i16> %whole, ptr addrspace(1) %after
  store <4 x double> %wide, ptr addrspace(1) %out
  ret void
}
