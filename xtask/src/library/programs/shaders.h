/* The modules that the clients work on, as text. */
#ifndef SHADERS_H_
#define SHADERS_H_

/* It has a call, a local variable, a specialization constant, and an input and a resource that are not used. */
static const char kFragment[] =
    "OpCapability Shader\n"
    "%glsl = OpExtInstImport \"GLSL.std.450\"\n"
    "OpMemoryModel Logical GLSL450\n"
    "OpEntryPoint Fragment %main \"main\" %shade %spare %color\n"
    "OpExecutionMode %main OriginUpperLeft\n"
    "OpName %root \"root\" OpName %spare \"spare\" OpName %sampler \"sampler\" OpName %idle \"idle\"\n"
    "OpDecorate %shade Location 2 OpDecorate %spare Location 5 OpDecorate %color Location 0\n"
    "OpDecorate %sampler DescriptorSet 0 OpDecorate %sampler Binding 1\n"
    "OpDecorate %gain SpecId 7 OpDecorate %idle SpecId 8\n"
    "%void = OpTypeVoid %action = OpTypeFunction %void %float = OpTypeFloat 32 %map = OpTypeFunction %float %float\n"
    "%in = OpTypePointer Input %float %out = OpTypePointer Output %float %local = OpTypePointer Function %float\n"
    "%filter = OpTypeSampler %resource = OpTypePointer UniformConstant %filter\n"
    "%gain = OpSpecConstant %float 1.5 %idle = OpSpecConstant %float 4\n"
    "%shade = OpVariable %in Input %spare = OpVariable %in Input %color = OpVariable %out Output\n"
    "%sampler = OpVariable %resource UniformConstant\n"
    "%main = OpFunction %void None %action %1 = OpLabel\n"
    "%held = OpVariable %local Function %2 = OpLoad %float %shade OpStore %held %2 %3 = OpLoad %float %held\n"
    "%4 = OpFunctionCall %float %root %3 %5 = OpFMul %float %4 %gain OpStore %color %5 OpReturn OpFunctionEnd\n"
    "%root = OpFunction %float None %map %6 = OpFunctionParameter %float %7 = OpLabel\n"
    "%8 = OpExtInst %float %glsl Sqrt %6 OpReturnValue %8 OpFunctionEnd\n";

/* The stage before it. The fragment shader reads only %shade. */
static const char kVertex[] =
    "OpCapability Shader OpMemoryModel Logical GLSL450 OpEntryPoint Vertex %main \"main\" %shade %spare\n"
    "OpName %shade \"shade\" OpName %spare \"spare\" OpDecorate %shade Location 2 OpDecorate %spare Location 5\n"
    "%void = OpTypeVoid %action = OpTypeFunction %void %float = OpTypeFloat 32 %out = OpTypePointer Output %float\n"
    "%one = OpConstant %float 1 %shade = OpVariable %out Output %spare = OpVariable %out Output\n"
    "%main = OpFunction %void None %action %1 = OpLabel OpStore %shade %one OpStore %spare %one\n"
    "OpReturn OpFunctionEnd\n";

/* Its fifth instruction names an id that nothing defines. */
static const char kInvalid[] =
    "OpCapability Shader OpCapability Linkage OpMemoryModel Logical GLSL450\n"
    "%float = OpTypeFloat 32 %pair = OpTypeVector %missing 2\n";

#endif
