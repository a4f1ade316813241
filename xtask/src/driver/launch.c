/* Builds a program on the first OpenCL device and runs its kernels: `launch JOB RESULTS`.
 *
 * JOB holds 64-bit numbers, and strings that are a length and that many bytes. `mod.rs` writes it.
 * RESULTS gets the last contents of each buffer and image, in order.
 */
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum format { SOURCE, SPIRV };
enum kind { BUFFER, IMAGE, PIPE };

struct string { char *bytes; size_t size; };
struct argument { enum kind kind; cl_mem memory; struct string data; size_t region[3]; };

static FILE *job, *results;
static cl_device_id device;
static cl_context context;
static cl_command_queue queue;
static cl_int status;

static void expect(int holds, const char *what) {
    if (holds) return;
    fprintf(stderr, "cannot %s: status %d\n", what, status);
    exit(1);
}

static void check(const char *what) { expect(status == CL_SUCCESS, what); }

static uint64_t number(void) {
    uint64_t value;
    expect(fread(&value, sizeof value, 1, job) == 1, "read the job");
    return value;
}

static struct string string(void) {
    size_t size = number();
    char *bytes = calloc(size + 1, 1);
    expect(bytes && fread(bytes, 1, size, job) == size, "read the job");
    return (struct string){bytes, size};
}

static cl_program build(void) {
    enum format format = number();
    struct string code = string(), options = string();
    const void *bytes = code.bytes;
    int is_spir = format == SPIRV && code.bytes[0] == 'B' && code.bytes[1] == 'C';
    cl_program program =
        is_spir ? clCreateProgramWithBinary(context, 1, &device, &code.size, (const unsigned char **)&bytes, NULL, &status)
        : format == SPIRV ? clCreateProgramWithIL(context, bytes, code.size, &status)
                          : clCreateProgramWithSource(context, 1, (const char **)&bytes, &code.size, &status);
    check("load the program");
    status = clBuildProgram(program, 1, &device, is_spir ? "-x spir -spir-std=1.2" : options.bytes, NULL, NULL);
    if (status != CL_SUCCESS) {
        size_t size = 0;
        clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
        char *log = calloc(size + 1, 1);
        clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, size, log, NULL);
        fputs(log, stderr);
    }
    check("build the program");
    return program;
}

static cl_mem create_image(struct argument *argument) {
    cl_image_format format = {CL_RGBA, number()};
    cl_image_desc shape = {.image_type = number()};
    size_t *region = argument->region;
    for (int axis = 0; axis < 3; axis++) region[axis] = number();
    shape.image_width = region[0];
    shape.image_height = region[1];
    shape.image_depth = region[2];
    shape.image_array_size = region[shape.image_type == CL_MEM_OBJECT_IMAGE1D_ARRAY ? 1 : 2];
    return clCreateImage(context, CL_MEM_COPY_HOST_PTR, &format, &shape, argument->data.bytes, &status);
}

static struct argument create_argument(void) {
    struct argument argument = {.kind = number()};
    if (argument.kind == PIPE) {
        cl_uint packet_size = number();
        argument.memory = clCreatePipe(context, 0, packet_size, number(), NULL, &status);
        return argument;
    }
    struct string data = argument.data = string();
    argument.memory = argument.kind == IMAGE
                          ? create_image(&argument)
                          : clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, data.size, data.bytes, &status);
    return argument;
}

static void launch(cl_program program, const struct argument *arguments) {
    cl_kernel kernel = clCreateKernel(program, string().bytes, &status);
    check("find the kernel");
    for (size_t place = 0, count = number(); place < count; place++) {
        status = clSetKernelArg(kernel, place, sizeof(cl_mem), &arguments[number()].memory);
        check("set an argument");
    }
    size_t global[3], local[3];
    for (int axis = 0; axis < 3; axis++) global[axis] = number();
    for (int axis = 0; axis < 3; axis++) local[axis] = number();
    cl_uint dimensions = global[2] > 1 ? 3 : global[1] > 1 ? 2 : 1;
    status = clEnqueueNDRangeKernel(queue, kernel, dimensions, NULL, global, local, 0, NULL, NULL);
    check("start the kernel");
    status = clFinish(queue);
    check("finish the kernel");
}

static void report(struct argument argument) {
    struct string data = argument.data;
    size_t origin[3] = {0};
    if (argument.kind == PIPE) return;
    status = argument.kind == IMAGE
                 ? clEnqueueReadImage(queue, argument.memory, 1, origin, argument.region, 0, 0, data.bytes, 0, 0, 0)
                 : clEnqueueReadBuffer(queue, argument.memory, 1, 0, data.size, data.bytes, 0, 0, 0);
    check("read a result");
    expect(fwrite(data.bytes, 1, data.size, results) == data.size, "write the results");
}

int main(int count, char **paths) {
    expect(count == 3 && (job = fopen(paths[1], "rb")) && (results = fopen(paths[2], "wb")), "open the files");
    cl_platform_id platform;
    status = clGetPlatformIDs(1, &platform, NULL);
    check("find a platform");
    status = clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
    check("find a device");
    context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    check("make a context");
    queue = clCreateCommandQueueWithProperties(context, device, NULL, &status);
    check("make a queue");

    cl_program program = build();
    size_t argument_count = number();
    struct argument *arguments = calloc(argument_count, sizeof *arguments);
    for (size_t place = 0; place < argument_count; place++) {
        arguments[place] = create_argument();
        check("make an argument");
    }
    for (size_t left = number(); left > 0; left--) launch(program, arguments);
    for (size_t place = 0; place < argument_count; place++) report(arguments[place]);
    expect(fclose(results) == 0, "write the results");
}
