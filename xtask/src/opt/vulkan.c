/* Runs compute shaders on the first Vulkan device: `vulkan [--specialize] MODULE...`.
 *
 * Each gets one workgroup and three buffers: inputs, results and scratch. Its results are printed as one line.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <vulkan/vulkan.h>

enum { INPUTS, RESULTS, SCRATCH, BUFFERS, BUFFER_BYTES = 8192, RESULT_WORDS = 41, SECONDS_A_MODULE = 120 };

static VkDevice device;
static VkQueue queue;
static VkPipelineLayout layout;
static VkDescriptorSet set;
static VkCommandPool pool;
static uint32_t *contents[BUFFERS];

#define CHECK(call) expect((call) == VK_SUCCESS, #call)
#define INFO(type, name, ...) &(type){.sType = VK_STRUCTURE_TYPE_##name, __VA_ARGS__}

static void expect(int holds, const char *what) {
    if (holds) return;
    fprintf(stderr, "failed: %s\n", what);
    exit(1);
}

/* With every feature that it has. */
static void open_device(void) {
    VkInstance instance;
    VkPhysicalDevice physical;
    uint32_t count = 1;
    VkApplicationInfo *application = INFO(VkApplicationInfo, APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_3);
    CHECK(vkCreateInstance(INFO(VkInstanceCreateInfo, INSTANCE_CREATE_INFO, .pApplicationInfo = application), 0,
                           &instance));
    expect(vkEnumeratePhysicalDevices(instance, &count, &physical) >= 0 && count == 1, "finding a device");
    void *newest = INFO(VkPhysicalDeviceVulkan13Features, PHYSICAL_DEVICE_VULKAN_1_3_FEATURES);
    void *newer = INFO(VkPhysicalDeviceVulkan12Features, PHYSICAL_DEVICE_VULKAN_1_2_FEATURES, .pNext = newest);
    void *features = INFO(VkPhysicalDeviceFeatures2, PHYSICAL_DEVICE_FEATURES_2, .pNext = newer);
    vkGetPhysicalDeviceFeatures2(physical, features);
    void *queues =
        INFO(VkDeviceQueueCreateInfo, DEVICE_QUEUE_CREATE_INFO, .queueCount = 1, .pQueuePriorities = &(float){1});
    CHECK(vkCreateDevice(physical,
                         INFO(VkDeviceCreateInfo, DEVICE_CREATE_INFO, .pNext = features, .queueCreateInfoCount = 1,
                              .pQueueCreateInfos = queues),
                         0, &device));
    vkGetDeviceQueue(device, 0, 0, &queue);
    CHECK(vkCreateCommandPool(device, INFO(VkCommandPoolCreateInfo, COMMAND_POOL_CREATE_INFO), 0, &pool));
}

static void make_set(void) {
    VkDescriptorType type = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
    VkDescriptorSetLayoutBinding bindings[BUFFERS];
    VkDescriptorSetLayout shape;
    VkDescriptorPool sets;
    for (int binding = 0; binding < BUFFERS; binding++)
        bindings[binding] = (VkDescriptorSetLayoutBinding){binding, type, 1, VK_SHADER_STAGE_COMPUTE_BIT, 0};
    CHECK(vkCreateDescriptorSetLayout(device,
                                      INFO(VkDescriptorSetLayoutCreateInfo, DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                           .bindingCount = BUFFERS, .pBindings = bindings),
                                      0, &shape));
    CHECK(vkCreatePipelineLayout(
        device, INFO(VkPipelineLayoutCreateInfo, PIPELINE_LAYOUT_CREATE_INFO, .setLayoutCount = 1, .pSetLayouts = &shape),
        0, &layout));
    CHECK(vkCreateDescriptorPool(device,
                                 INFO(VkDescriptorPoolCreateInfo, DESCRIPTOR_POOL_CREATE_INFO, .maxSets = 1,
                                      .poolSizeCount = 1, .pPoolSizes = &(VkDescriptorPoolSize){type, BUFFERS}),
                                 0, &sets));
    CHECK(vkAllocateDescriptorSets(device,
                                   INFO(VkDescriptorSetAllocateInfo, DESCRIPTOR_SET_ALLOCATE_INFO,
                                        .descriptorPool = sets, .descriptorSetCount = 1, .pSetLayouts = &shape),
                                   &set));
}

/* Lavapipe has one type of memory, which the host sees. */
static void make_buffer(int binding) {
    VkBuffer buffer;
    VkDeviceMemory memory;
    CHECK(vkCreateBuffer(device,
                         INFO(VkBufferCreateInfo, BUFFER_CREATE_INFO, .size = BUFFER_BYTES,
                              .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT),
                         0, &buffer));
    CHECK(vkAllocateMemory(device, INFO(VkMemoryAllocateInfo, MEMORY_ALLOCATE_INFO, .allocationSize = BUFFER_BYTES), 0,
                           &memory));
    CHECK(vkBindBufferMemory(device, buffer, memory, 0));
    CHECK(vkMapMemory(device, memory, 0, BUFFER_BYTES, 0, (void **)&contents[binding]));
    vkUpdateDescriptorSets(device, 1,
                           INFO(VkWriteDescriptorSet, WRITE_DESCRIPTOR_SET, .dstSet = set, .dstBinding = binding,
                                .descriptorCount = 1, .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                                .pBufferInfo = &(VkDescriptorBufferInfo){buffer, 0, BUFFER_BYTES}),
                           0, 0);
}

/* Numbers of every size and both signs. */
static void fill_inputs(void) {
    uint64_t state = 1;
    for (int word = 0; word < BUFFER_BYTES / 4; word++) {
        state = state * 6364136223846793005u + 1442695040888963407u;
        contents[INPUTS][word] = (int32_t)(state >> 32) >> (state >> 26 & 1 ? 28 : state >> 27 & 31);
    }
}

static VkPipeline compile(const char *path, int specializes) {
    static uint32_t words[1 << 22];
    FILE *file = fopen(path, "rb");
    expect(file != 0, path);
    size_t size = fread(words, 1, sizeof words, file);
    expect(feof(file) && fclose(file) == 0, path);
    VkShaderModule module;
    CHECK(vkCreateShaderModule(
        device, INFO(VkShaderModuleCreateInfo, SHADER_MODULE_CREATE_INFO, .codeSize = size, .pCode = words), 0, &module));
    VkSpecializationInfo values = {2, (VkSpecializationMapEntry[]){{0, 0, 4}, {1, 4, 4}}, 8, (uint32_t[]){5, VK_TRUE}};
    VkPipelineShaderStageCreateInfo *stage =
        INFO(VkPipelineShaderStageCreateInfo, PIPELINE_SHADER_STAGE_CREATE_INFO, .stage = VK_SHADER_STAGE_COMPUTE_BIT,
             .module = module, .pName = "main", .pSpecializationInfo = specializes ? &values : 0);
    VkPipeline pipeline;
    CHECK(vkCreateComputePipelines(
        device, 0, 1, INFO(VkComputePipelineCreateInfo, COMPUTE_PIPELINE_CREATE_INFO, .stage = *stage, .layout = layout),
        0, &pipeline));
    vkDestroyShaderModule(device, module, 0);
    return pipeline;
}

static void dispatch(VkPipeline pipeline) {
    VkCommandBuffer commands;
    CHECK(vkAllocateCommandBuffers(
        device,
        INFO(VkCommandBufferAllocateInfo, COMMAND_BUFFER_ALLOCATE_INFO, .commandPool = pool, .commandBufferCount = 1),
        &commands));
    CHECK(vkBeginCommandBuffer(commands, INFO(VkCommandBufferBeginInfo, COMMAND_BUFFER_BEGIN_INFO)));
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout, 0, 1, &set, 0, 0);
    vkCmdDispatch(commands, 1, 1, 1);
    CHECK(vkEndCommandBuffer(commands));
    CHECK(vkQueueSubmit(queue, 1, INFO(VkSubmitInfo, SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands),
                        0));
    CHECK(vkQueueWaitIdle(queue));
    vkFreeCommandBuffers(device, pool, 1, &commands);
}

int main(int count, char **arguments) {
    int specializes = count > 1 && strcmp(arguments[1], "--specialize") == 0;
    open_device();
    make_set();
    for (int binding = 0; binding < BUFFERS; binding++) make_buffer(binding);
    fill_inputs();
    for (int next = 1 + specializes; next < count; next++) {
        alarm(SECONDS_A_MODULE);
        memset(contents[RESULTS], 0, BUFFER_BYTES);
        memset(contents[SCRATCH], 0, BUFFER_BYTES);
        VkPipeline pipeline = compile(arguments[next], specializes);
        dispatch(pipeline);
        vkDestroyPipeline(device, pipeline, 0);
        for (int word = 0; word < RESULT_WORDS; word++) printf("%x ", contents[RESULTS][word]);
        puts("");
        fflush(stdout);
    }
}
