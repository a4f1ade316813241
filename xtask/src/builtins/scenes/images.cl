constant sampler_t nearest = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
constant sampler_t linear = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_MIRRORED_REPEAT | CLK_FILTER_LINEAR;

#define AT ((int4)(get_global_id(0), get_global_id(1), get_global_id(2), 0))
#define MINE(buffer) (buffer + 8 * get_global_linear_id())

kernel void sample(read_only image1d_t line, read_only image1d_array_t lines, read_only image2d_t plane,
                   read_only image2d_array_t planes, read_only image3d_t solid, global float4 *texels) {
    float4 between = convert_float4(AT) * 0.125f;
    global float4 *out = MINE(texels);
    out[0] = read_imagef(line, nearest, AT.x - 1);
    out[1] = read_imagef(line, linear, between.x);
    out[2] = read_imagef(lines, nearest, AT.xy);
    out[3] = read_imagef(plane, linear, between.xy);
    out[4] = read_imagef(plane, AT.xy);
    out[5] = read_imagef(planes, nearest, AT);
    out[6] = read_imagef(solid, linear, between);
    out[7] = read_imagef(solid, AT);
}

kernel void measure(read_only image1d_t line, read_only image1d_array_t lines, write_only image2d_t plane,
                    read_only image2d_array_t planes, read_only image3d_t solid, global int4 *sizes) {
    global int4 *out = MINE(sizes);
    out[0] = (int4)(get_image_width(line), get_image_width(lines), get_image_array_size(lines), 0);
    out[1] = (int4)(get_image_width(plane), get_image_height(plane), get_image_dim(plane));
    out[2] = (int4)(get_image_height(planes), get_image_array_size(planes), get_image_dim(planes));
    out[3] = get_image_dim(solid);
    out[4] = (int4)(get_image_depth(solid), get_image_channel_order(solid), get_image_channel_data_type(solid), 0);
}

kernel void read_integers(read_only image2d_t signed_plane, read_only image2d_t unsigned_plane, global int4 *integers) {
    global int4 *out = MINE(integers);
    out[0] = read_imagei(signed_plane, nearest, AT.xy);
    out[1] = read_imagei(signed_plane, AT.xy);
    out[2] = as_int4(read_imageui(unsigned_plane, nearest, AT.xy));
    out[3] = as_int4(read_imageui(unsigned_plane, AT.xy));
    out[4] = as_int4(read_imageui(unsigned_plane, nearest, convert_float2(AT.xy) + 1.5f));
}

// Each value is past the range of some channel type, so the sign decides how it saturates.
kernel void write_integers(write_only image3d_t signed_solid, write_only image2d_array_t unsigned_planes) {
    int4 values = (int4)(AT.x, 200, 300, -300);
    write_imagei(signed_solid, AT, values);
    write_imageui(unsigned_planes, AT, as_uint4(values));
}

kernel void update(read_write image3d_t changed) {
    write_imagef(changed, AT, 1.0f - read_imagef(changed, AT).wzyx);
}
