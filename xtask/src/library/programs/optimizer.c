/* Prints what is left of a shader after the optimizer's C interface has run in various ways. */
#include <spirv-tools/libspirv.h>
#include <stdio.h>
#include <string.h>

#include "shaders.h"

static spv_context context;
static bool heard_error;

static void on_message(spv_message_level_t level, const char* source, const spv_position_t* position,
                       const char* message) {
  (void)source;
  heard_error |= level == SPV_MSG_ERROR && position && message[0];
}

static spv_optimizer_t* create(void) {
  spv_optimizer_t* optimizer = spvOptimizerCreate(SPV_ENV_VULKAN_1_1);
  spvOptimizerSetMessageConsumer(optimizer, on_message);
  heard_error = false;
  return optimizer;
}

/* Destroys the optimizer. */
static void run(const char* what, spv_optimizer_t* optimizer, const char* source, spv_optimizer_options options) {
  const char* marks[] = {"OpName", "OpFunctionCall", "Location 5", "Binding 1", "SpecId 8", "Sqrt"};
  spv_binary before = NULL, after = NULL;
  spv_text text = NULL;
  spvTextToBinary(context, source, strlen(source), &before, NULL);
  printf("%s: %d", what, spvOptimizerRun(optimizer, before->code, before->wordCount, &after, options));
  spvOptimizerDestroy(optimizer);
  printf(", an error %d", heard_error);
  if (after) {
    printf(", validated %d, has", spvValidateBinary(context, after->code, after->wordCount, NULL));
    spvBinaryToText(context, after->code, after->wordCount, 0, &text, NULL);
    for (size_t index = 0; index < sizeof marks / sizeof *marks; ++index) {
      if (strstr(text->str, marks[index])) printf(" [%s]", marks[index]);
    }
  }
  printf("\n");
  spvTextDestroy(text);
  spvBinaryDestroy(before);
  spvBinaryDestroy(after);
}

static spv_optimizer_t* with_recipe(void (*add)(spv_optimizer_t*)) {
  spv_optimizer_t* optimizer = create();
  add(optimizer);
  return optimizer;
}

static spv_optimizer_t* with_flags(bool (*add)(spv_optimizer_t*, const char**, size_t)) {
  const char* flags[] = {"--strip-debug", "--eliminate-dead-code-aggressive"};
  spv_optimizer_t* optimizer = create();
  printf("registered: %d\n", add(optimizer, flags, 2));
  return optimizer;
}

int main(void) {
  spv_optimizer_options options = spvOptimizerOptionsCreate();
  spv_validator_options rules = spvValidatorOptionsCreate();
  spv_optimizer_t* optimizer = create();
  context = spvContextCreate(SPV_ENV_VULKAN_1_1);

  printf("an unknown flag: %d\n", spvOptimizerRegisterPassFromFlag(optimizer, "--no-such-pass"));
  run("no pass", optimizer, kFragment, options);
  run("speed", with_recipe(spvOptimizerRegisterPerformancePasses), kFragment, options);
  run("size", with_recipe(spvOptimizerRegisterSizePasses), kFragment, options);
  run("legalization", with_recipe(spvOptimizerRegisterLegalizationPasses), kFragment, options);
  run("flags", with_flags(spvOptimizerRegisterPassesFromFlags), kFragment, options);
  run("interface", with_flags(spvOptimizerRegisterPassesFromFlagsWhilePreservingTheInterface), kFragment, options);
  run("invalid", create(), kInvalid, options);

  spvOptimizerOptionsSetPreserveBindings(options, true);
  run("bindings", with_flags(spvOptimizerRegisterPassesFromFlags), kFragment, options);
  spvOptimizerOptionsSetPreserveSpecConstants(options, true);
  run("constants", with_flags(spvOptimizerRegisterPassesFromFlags), kFragment, options);

  spvValidatorOptionsSetUniversalLimit(rules, spv_validator_limit_max_global_variables, 1);
  spvOptimizerOptionsSetValidatorOptions(options, rules);
  spvValidatorOptionsDestroy(rules);
  run("over a limit", create(), kFragment, options);
  spvOptimizerOptionsSetRunValidator(options, false);
  spvOptimizerOptionsSetMaxIdBound(options, kDefaultMaxIdBound);
  run("not validated", create(), kFragment, options);

  spvOptimizerOptionsDestroy(options);
  spvContextDestroy(context);
  return 0;
}
