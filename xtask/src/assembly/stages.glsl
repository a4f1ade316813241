// One shader for every stage; the check defines the stage's name, in capitals, to choose it.
#version 460
#if defined(TASK) || defined(MESH)
#extension GL_EXT_mesh_shader : enable
#endif
#extension GL_EXT_ray_tracing : enable
#extension GL_EXT_shader_explicit_arithmetic_types : enable
#extension GL_EXT_debug_printf : enable

layout(constant_id = 0) const int STEPS = 4;
layout(binding = 0) uniform Scene { layout(row_major) mat4 view; vec4 weights[3]; int mode; } scene;
layout(binding = 1) buffer Counts { uint total; float16_t halves[]; } counts;
layout(binding = 2) uniform sampler2D picture;

vec4 shade(vec4 value) {
    for (int step = 0; step < STEPS * 2; step++) {
        switch (scene.mode + step) {
        case -1: value *= 0.1;
        case 0: value += scene.weights[step % 3]; break;
        case 7: continue;
        default: if (value.x > 1e10 || value.y < -2.5e-7) return value;
        }
        do { value = normalize(value) * float(counts.halves[step] + 0.3hf); } while (double(value.w) > 0.7lf);
    }
    debugPrintfEXT("total \"%u\"", atomicAdd(counts.total, uint(5000000000ul >> scene.mode)));
    return scene.view * textureLodOffset(picture, value.xy, 1.0, ivec2(1, -1));
}

#if defined(VERT)
layout(location = 0) in vec4 position;
void main() { gl_Position = shade(position) + gl_VertexIndex + gl_InstanceIndex + gl_BaseInstance; gl_ClipDistance[0] = 1; }
#elif defined(TESC)
layout(vertices = 3) out;
void main() { gl_out[gl_InvocationID].gl_Position = shade(gl_in[0].gl_Position); barrier(); gl_TessLevelOuter[0] = gl_PatchVerticesIn; }
#elif defined(TESE)
layout(triangles, fractional_odd_spacing, cw) in;
void main() { gl_Position = shade(gl_TessCoord.xyzz) + gl_PrimitiveID; }
#elif defined(GEOM)
layout(points, invocations = 2) in;
layout(line_strip, max_vertices = 2) out;
void main() { gl_Position = shade(gl_in[0].gl_Position); gl_Layer = 1; EmitVertex(); EndPrimitive(); }
#elif defined(FRAG)
layout(location = 0) noperspective centroid in vec4 tint;
layout(location = 0) out mediump vec4 color;
void main() { if (!gl_FrontFacing) discard; color = shade(gl_FragCoord) * fwidth(tint); gl_FragDepth = gl_SampleID; }
#elif defined(COMP)
layout(local_size_x_id = 1) in;
layout(binding = 3, rgba8) uniform writeonly image2D result;
void main() { imageStore(result, ivec2(gl_GlobalInvocationID), shade(gl_WorkGroupID.xyzz)); }
#elif defined(TASK)
taskPayloadSharedEXT vec4 load;
void main() { load = shade(vec4(1)); EmitMeshTasksEXT(1, 2, 3); }
#elif defined(MESH)
layout(triangles, max_vertices = 3, max_primitives = 1) out;
void main() { SetMeshOutputsEXT(3, 1); gl_MeshVerticesEXT[0].gl_Position = shade(vec4(2)); gl_PrimitiveTriangleIndicesEXT[0] = uvec3(0, 1, 2); }
#elif defined(RGEN)
layout(binding = 3) uniform accelerationStructureEXT world;
layout(location = 0) rayPayloadEXT vec4 load;
void main() { traceRayEXT(world, gl_RayFlagsOpaqueEXT, 255, 0, 0, 0, shade(gl_LaunchIDEXT.xyzz).xyz, 0.0, vec3(1), 9.0, 0); }
#elif defined(RINT)
hitAttributeEXT vec2 place;
void main() { place = shade(gl_ObjectRayOriginEXT.xyzz).xy; reportIntersectionEXT(1.0, 0); }
#elif defined(RAHIT)
void main() { if (shade(vec4(gl_HitTEXT)).x > 0) ignoreIntersectionEXT; terminateRayEXT; }
#elif defined(RCHIT) || defined(RMISS)
layout(location = 0) rayPayloadInEXT vec4 load;
void main() { load = shade(gl_WorldRayDirectionEXT.xyzz); }
#elif defined(RCALL)
layout(location = 0) callableDataInEXT vec4 load;
void main() { load = shade(load); }
#endif
