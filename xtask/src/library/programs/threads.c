/* Threads with small stacks share a context, options and a module, and must all get the same results. */
#include <pthread.h>
#include <spirv-tools/libspirv.h>
#include <stdio.h>
#include <string.h>

#include "shaders.h"

enum { kThreads = 8, kRounds = 4, kStackBytes = 128 << 10 };

static spv_context context;
static spv_optimizer_options options;
static spv_binary valid, invalid;
static spv_text expected;

static spv_text optimized_text(void) {
  spv_optimizer_t* optimizer = spvOptimizerCreate(SPV_ENV_VULKAN_1_1);
  spv_binary optimized = NULL;
  spv_text text = NULL;
  spvOptimizerRegisterPerformancePasses(optimizer);
  if (spvOptimizerRun(optimizer, valid->code, valid->wordCount, &optimized, options) == SPV_SUCCESS) {
    spvBinaryToText(context, optimized->code, optimized->wordCount, 0, &text, NULL);
  }
  spvBinaryDestroy(optimized);
  spvOptimizerDestroy(optimizer);
  return text;
}

static void* work(void* good_rounds) {
  for (uint32_t round = 0; round < kRounds; ++round) {
    spv_diagnostic diagnostic = NULL;
    spv_text text = optimized_text();
    const bool is_refused =
        spvValidateBinary(context, invalid->code, invalid->wordCount, &diagnostic) < 0 && diagnostic;
    const bool has_name = strcmp(spvOpcodeString(round), spvOpcodeString(round + 1)) != 0;
    if (is_refused && has_name && text && strcmp(text->str, expected->str) == 0) ++*(int*)good_rounds;
    spvDiagnosticDestroy(diagnostic);
    spvTextDestroy(text);
  }
  return NULL;
}

int main(void) {
  pthread_t threads[kThreads];
  pthread_attr_t attributes;
  int good_rounds[kThreads] = {0};
  context = spvContextCreate(SPV_ENV_VULKAN_1_1);
  options = spvOptimizerOptionsCreate();
  spvTextToBinary(context, kFragment, strlen(kFragment), &valid, NULL);
  spvTextToBinary(context, kInvalid, strlen(kInvalid), &invalid, NULL);
  expected = optimized_text();

  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, kStackBytes);
  for (int index = 0; index < kThreads; ++index) {
    if (pthread_create(&threads[index], &attributes, work, &good_rounds[index]) != 0) return 1;
  }
  for (int index = 0; index < kThreads; ++index) {
    pthread_join(threads[index], NULL);
    printf("thread %d: %d good rounds\n", index, good_rounds[index]);
    if (good_rounds[index] != kRounds) return 1;
  }

  pthread_attr_destroy(&attributes);
  spvTextDestroy(expected);
  spvBinaryDestroy(invalid);
  spvBinaryDestroy(valid);
  spvOptimizerOptionsDestroy(options);
  spvContextDestroy(context);
  return 0;
}
