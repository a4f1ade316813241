OpCapability Addresses  OpCapability Linkage  OpCapability Kernel
OpMemoryModel Physical64 OpenCL
OpDecorate %walk LinkageAttributes "walk" Export
OpDecorate %far LinkageAttributes "far" Export
OpDecorate %group CPacked
%group = OpDecorationGroup
OpGroupDecorate %group %packed
OpTypeForwardPointer %to_item CrossWorkgroup
OpTypeForwardPointer %to_ring CrossWorkgroup
%void = OpTypeVoid
%int = OpTypeInt 32 0
%packed = OpTypeStruct %int
%plain = OpTypeStruct %int
%list = OpTypeStruct %to_item
%to_list = OpTypePointer CrossWorkgroup %list
%item = OpTypeStruct %int %to_list
%to_item = OpTypePointer CrossWorkgroup %item
%ring = OpTypeStruct %int %to_ring
%to_ring = OpTypePointer CrossWorkgroup %ring
%to_int = OpTypePointer CrossWorkgroup %int
%seven = OpConstant %int 7
%far = OpVariable %to_int CrossWorkgroup %seven
%signature = OpTypeFunction %void %to_list
%walk = OpFunction %void None %signature
%head = OpFunctionParameter %to_list
%entry = OpLabel
OpReturn
OpFunctionEnd
