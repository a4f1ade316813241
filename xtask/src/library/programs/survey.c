/* Reads lines of "FILE ENVIRONMENT FLAG...", with spirv-val's flags. For each it prints the validator's status, and the
 * statuses and digests of the parse and of the text. */
#include <spirv-tools/libspirv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COUNT(array) (sizeof array / sizeof *array)

static const struct {
  const char* flag;
  void (*set)(spv_validator_options, bool);
} kSwitches[] = {
    {"--allow-localsizeid", spvValidatorOptionsSetAllowLocalSizeId},
    {"--allow-offset-texture-operand", spvValidatorOptionsSetAllowOffsetTextureOperand},
    {"--allow-vulkan-32-bit-bitwise", spvValidatorOptionsSetAllowVulkan32BitBitwise},
    {"--before-hlsl-legalization", spvValidatorOptionsSetBeforeHlslLegalization},
    {"--relax-block-layout", spvValidatorOptionsSetRelaxBlockLayout},
    {"--relax-logical-pointer", spvValidatorOptionsSetRelaxLogicalPointer},
    {"--relax-struct-store", spvValidatorOptionsSetRelaxStoreStruct},
    {"--scalar-block-layout", spvValidatorOptionsSetScalarBlockLayout},
    {"--skip-block-layout", spvValidatorOptionsSetSkipBlockLayout},
    {"--uniform-buffer-standard-layout", spvValidatorOptionsSetUniformBufferStandardLayout},
    {"--workgroup-scalar-block-layout", spvValidatorOptionsSetWorkgroupScalarBlockLayout},
};

static const struct {
  const char* format;
  void (*set)(spv_validator_options, uint32_t, uint32_t);
} kLayouts[] = {
    {"--buffer-descriptor-layout=%u:%u", spvValidatorOptionsSetBufferDescriptorLayout},
    {"--image-descriptor-layout=%u:%u", spvValidatorOptionsSetImageDescriptorLayout},
    {"--sampler-descriptor-layout=%u:%u", spvValidatorOptionsSetSamplerDescriptorLayout},
    {"--tensor-descriptor-layout=%u:%u", spvValidatorOptionsSetTensorDescriptorLayout},
};

/* By spv_validator_limit. */
static const char* const kLimits[] = {
    "--max-struct-members=%u",
    "--max-struct-depth=%u",
    "--max-local-variables=%u",
    "--max-global-variables=%u",
    "--max-switch-branches=%u",
    "--max-function-args=%u",
    "--max-control-flow-nesting-depth=%u",
    "--max-access-chain-indexes=%u",
    "--max-id-bound=%u",
};

static void apply(const char* flag, spv_validator_options options) {
  uint32_t first, second;
  for (size_t index = 0; index < COUNT(kSwitches); ++index) {
    if (strcmp(flag, kSwitches[index].flag) == 0) kSwitches[index].set(options, true);
  }
  for (size_t index = 0; index < COUNT(kLayouts); ++index) {
    if (sscanf(flag, kLayouts[index].format, &first, &second) == 2) kLayouts[index].set(options, first, second);
  }
  for (size_t index = 0; index < COUNT(kLimits); ++index) {
    if (sscanf(flag, kLimits[index], &first) == 1) {
      spvValidatorOptionsSetUniversalLimit(options, (spv_validator_limit)index, first);
    }
  }
}

static void mix(uint32_t* digest, const uint32_t* values, size_t count) {
  for (size_t index = 0; index < count; ++index) *digest = (*digest ^ values[index]) * 16777619;
}

static spv_result_t on_instruction(void* digest, const spv_parsed_instruction_t* instruction) {
  const uint32_t fields[] = {instruction->opcode, instruction->ext_inst_type, instruction->type_id,
                             instruction->result_id};
  mix(digest, fields, COUNT(fields));
  mix(digest, instruction->words, instruction->num_words);
  for (size_t index = 0; index < instruction->num_operands; ++index) {
    const spv_parsed_operand_t* operand = &instruction->operands[index];
    const uint32_t parts[] = {operand->offset,
                              operand->num_words,
                              operand->type,
                              operand->number_kind,
                              operand->number_bit_width,
                              operand->number_kind == SPV_NUMBER_FLOATING ? operand->fp_encoding : 0};
    mix(digest, parts, COUNT(parts));
  }
  return SPV_SUCCESS;
}

static void survey(spv_context context, spv_validator_options options, spv_const_binary module) {
  uint32_t parse_digest = 0, text_digest = 0;
  spv_text text = NULL;
  const spv_result_t validated = spvValidateWithOptions(context, options, module, NULL);
  const spv_result_t parsed =
      spvBinaryParse(context, &parse_digest, module->code, module->wordCount, NULL, on_instruction, NULL);
  const spv_result_t listed = spvBinaryToText(context, module->code, module->wordCount, 0, &text, NULL);
  for (size_t index = 0; text && index < text->length; ++index) {
    const uint32_t letter = (unsigned char)text->str[index];
    mix(&text_digest, &letter, 1);
  }
  printf("%d parse %d %x, text %d %x\n", validated, parsed, parse_digest, listed, text_digest);
  spvTextDestroy(text);
}

int main(void) {
  static uint32_t words[1 << 20];
  char line[1024];
  while (fgets(line, sizeof line, stdin)) {
    FILE* file = fopen(strtok(line, " "), "rb");
    spv_target_env env;
    if (!file || !spvParseTargetEnv(strtok(NULL, " "), &env)) return 1;
    spv_const_binary_t module = {words, fread(words, sizeof *words, COUNT(words), file)};
    spv_context context = spvContextCreate(env);
    spv_validator_options options = spvValidatorOptionsCreate();
    for (const char* flag; (flag = strtok(NULL, " \n"));) apply(flag, options);
    survey(context, options, &module);
    spvValidatorOptionsDestroy(options);
    spvContextDestroy(context);
    fclose(file);
  }
  return 0;
}
