define spir_kernel void @twice(ptr addrspace(1) %p) {
  %slot = alloca i32
  %v = load i32, ptr addrspace(1) %p
  store i32 %v, ptr %slot
  %w = load i32, ptr %slot
  %sum = add nsw i32 %v, %w
  store i32 %sum, ptr addrspace(1) %p
  ret void
}
