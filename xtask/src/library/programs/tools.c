/* Prints what the C interface gives for text, binary, parsing and validation. Messages are each library's own. */
#include <spirv-tools/libspirv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "shaders.h"

static void show_outcome(const char* what, spv_result_t result, spv_diagnostic* diagnostic) {
  printf("%s: %d", what, result);
  if (*diagnostic) {
    const spv_position_t at = (*diagnostic)->position;
    printf(" at %zu:%zu:%zu, in text %d, with a message %d", at.line, at.column, at.index, (*diagnostic)->isTextSource,
           (*diagnostic)->error[0] != 0);
  }
  printf("\n");
  spvDiagnosticDestroy(*diagnostic);
  *diagnostic = NULL;
}

static spv_binary assemble(spv_context context, const char* text, uint32_t options) {
  spv_binary binary = NULL;
  spv_diagnostic diagnostic = NULL;
  const spv_result_t result = spvTextToBinaryWithOptions(context, text, strlen(text), options, &binary, &diagnostic);
  show_outcome("assemble", result, &diagnostic);
  return binary;
}

/* Clears the word that names the generator, which is each library's own. */
static void show_words(spv_binary binary) {
  binary->code[2] = 0;
  for (size_t index = 0; index < binary->wordCount; ++index) printf("%x ", binary->code[index]);
  printf("\n");
}

static void environments(void) {
  const char* names[] = {"spv1.3", "vulkan1.1", "vulkan1.1spv1.4", "opencl2.0embedded", "opengl4.5", "vulkan1.2x",
                         "",       "x"};
  for (int number = 0; number < SPV_ENV_MAX; ++number) {
    if (number == SPV_ENV_WEBGPU_0) continue;
    spv_context context = spvContextCreate((spv_target_env)number);
    spv_binary binary = assemble(context, "OpNop", 0);
    printf("%d is %s, and gets version %x\n", number, spvTargetEnvDescription((spv_target_env)number), binary->code[1]);
    spvBinaryDestroy(binary);
    spvContextDestroy(context);
  }
  for (size_t index = 0; index < sizeof names / sizeof *names; ++index) {
    spv_target_env env = SPV_ENV_MAX;
    const bool is_known = spvParseTargetEnv(names[index], &env);
    printf("\"%s\": %d %d\n", names[index], is_known, env);
  }
  for (uint32_t vulkan = 0; vulkan < 6; ++vulkan) {
    for (uint32_t spirv = 0; spirv < 8; ++spirv) {
      spv_target_env env = SPV_ENV_MAX;
      const bool is_known = spvParseVulkanEnv(1 << 22 | vulkan << 12, 1 << 16 | spirv << 8, &env);
      printf("Vulkan 1.%u with SPIR-V 1.%u: %d %d\n", vulkan, spirv, is_known, env);
    }
  }
}

static void text_and_binary(spv_context context, spv_binary module) {
  const char* faulty[] = {"OpNop\n  OpWhat", "OpCapability Nothing", "%1 = OpTypeInt 32 0\n%2 = OpConstant %1 x",
                          "OpName"};
  spv_diagnostic diagnostic = NULL;
  spv_binary numbered = assemble(context, kFragment, SPV_TEXT_TO_BINARY_OPTION_PRESERVE_NUMERIC_IDS);
  show_words(module);
  show_words(numbered);
  spvBinaryDestroy(numbered);
  for (size_t index = 0; index < sizeof faulty / sizeof *faulty; ++index) {
    printf("has a result: %d\n", assemble(context, faulty[index], 0) != NULL);
  }
  for (uint32_t option = 1; option <= SPV_BINARY_TO_TEXT_OPTION_HANDLE_UNKNOWN_OPCODES; option <<= 1) {
    spv_text text = NULL;
    const spv_result_t result = spvBinaryToText(context, module->code, module->wordCount, option, &text, &diagnostic);
    show_outcome("disassemble", result, &diagnostic);
    if (text) printf("%zu bytes:\n%s", text->length, text->str);
    spvTextDestroy(text);
  }
}

static spv_result_t on_header(void* data, spv_endianness_t endianness, uint32_t magic, uint32_t version,
                              uint32_t generator, uint32_t bound, uint32_t reserved) {
  printf("header for %d: %d %x %x %x %u %u\n", *(int*)data, endianness, magic, version, generator, bound, reserved);
  return SPV_SUCCESS;
}

/* Stops after as many as the data says. */
static spv_result_t on_instruction(void* data, const spv_parsed_instruction_t* instruction) {
  printf("%s of %u words from %x, set %d, type %u, result %u:", spvOpcodeString(instruction->opcode),
         instruction->num_words, instruction->words[0], instruction->ext_inst_type, instruction->type_id,
         instruction->result_id);
  for (size_t index = 0; index < instruction->num_operands; ++index) {
    const spv_parsed_operand_t* operand = &instruction->operands[index];
    printf(" (%u %u %d %d %u)", operand->offset, operand->num_words, operand->type, operand->number_kind,
           operand->number_bit_width);
    if (operand->number_kind == SPV_NUMBER_FLOATING) printf(" in encoding %d", operand->fp_encoding);
  }
  printf("\n");
  return --*(int*)data ? SPV_SUCCESS : SPV_REQUESTED_TERMINATION;
}

/* Takes the words through all that reads a module. */
static void read_module(spv_context context, const uint32_t* words, size_t count, int most) {
  spv_diagnostic diagnostic = NULL;
  spv_text text = NULL;
  show_outcome("parse", spvBinaryParse(context, &most, words, count, on_header, on_instruction, &diagnostic),
               &diagnostic);
  show_outcome("parse quietly", spvBinaryParse(context, NULL, words, count, NULL, NULL, NULL), &diagnostic);
  show_outcome("disassemble", spvBinaryToText(context, words, count, 0, &text, &diagnostic), &diagnostic);
  printf("validate: %d\n", spvValidateBinary(context, words, count, NULL));
  spvTextDestroy(text);
}

static void parsing(spv_context context, spv_binary module) {
  uint32_t* words = calloc(module->wordCount, sizeof *words);
  read_module(context, module->code, module->wordCount, -1);
  read_module(context, module->code, module->wordCount, 2);
  read_module(context, module->code, 3, -1);
  read_module(context, module->code, 9, -1);
  read_module(context, NULL, 0, -1);
  read_module(context, words, module->wordCount, -1);
  memcpy(words, module->code, module->wordCount * sizeof *words);
  words[7] |= 0xffff;
  read_module(context, words, module->wordCount, -1);
  /* No string is among these words. */
  for (size_t index = 0; index < 7; ++index) words[index] = __builtin_bswap32(words[index]);
  read_module(context, words, 7, -1);
  free(words);
}

static void numbers(spv_context context) {
  spv_binary module = assemble(
      context,
      "%1 = OpTypeInt 64 1 %2 = OpConstant %1 -1 OpSwitch %2 %3 5 %3 %4 = OpSpecConstantOp %1 IAdd %2 %2 "
      "%5 = OpTypeFloat 16 BFloat16KHR %6 = OpConstant %5 1 %7 = OpTypeFloat 8 Float8E4M3EXT %8 = OpConstant %7 1 "
      "%9 = OpTypeFloat 8 Float8E5M2EXT %10 = OpConstant %9 1 %11 = OpTypeFloat 6 Float6E2M3EXT %12 = OpConstant %11 1 "
      "%13 = OpTypeFloat 6 Float6E3M2EXT %14 = OpConstant %13 1 %15 = OpTypeFloat 4 Float4E2M1EXT "
      "%16 = OpConstant %15 1 %17 = OpTypeFloat 8 Float8UnsignedE8M0EXT %18 = OpConstant %17 1 "
      "%19 = OpTypeFloat 8 MXInt8EXT %20 = OpConstant %19 1 OpDecorate %6 FPMaxErrorDecorationINTEL 2.5",
      0);
  int most = -1;
  spvBinaryParse(context, &most, module->code, module->wordCount, NULL, on_instruction, NULL);
  spvBinaryDestroy(module);
}

static void validation(spv_context context, spv_binary module) {
  spv_diagnostic diagnostic = NULL;
  spv_const_binary_t view = {module->code, module->wordCount};
  spv_validator_options options = spvValidatorOptionsCreate();
  spv_binary invalid = assemble(context, kInvalid, 0);
  show_outcome("valid", spvValidate(context, &view, &diagnostic), &diagnostic);
  show_outcome("valid with options", spvValidateWithOptions(context, options, &view, &diagnostic), &diagnostic);
  spvValidatorOptionsSetUniversalLimit(options, spv_validator_limit_max_global_variables, 1);
  printf("over a limit: %d\n", spvValidateWithOptions(context, options, &view, NULL));
  show_outcome("invalid", spvValidateBinary(context, invalid->code, invalid->wordCount, &diagnostic), &diagnostic);
  spvBinaryDestroy(invalid);
  spvValidatorOptionsDestroy(options);
}

static void small_objects(void) {
  spv_position_t position = {1, 2, 3};
  spv_diagnostic diagnostic = spvDiagnosticCreate(&position, "a message");
  spv_reducer_options options = spvReducerOptionsCreate();
  printf("%s\n", diagnostic->error);
  show_outcome("print", spvDiagnosticPrint(diagnostic), &diagnostic);
  show_outcome("print nothing", spvDiagnosticPrint(NULL), &diagnostic);
  spvReducerOptionsSetStepLimit(options, 1);
  spvReducerOptionsSetFailOnValidationError(options, true);
  spvReducerOptionsSetTargetFunction(options, 1);
  spvReducerOptionsDestroy(options);
  spvBinaryDestroy(NULL);
  spvContextDestroy(NULL);
  printf("versions: %d %d\n", strstr(spvSoftwareVersionString(), "202") != NULL,
         spvSoftwareVersionDetailsString()[0] != 0);
  printf("no environment has a context: %d\n", spvContextCreate((spv_target_env)1000) != NULL);
}

int main(void) {
  spv_context context = spvContextCreate(SPV_ENV_VULKAN_1_1);
  spv_context universal = spvContextCreate(SPV_ENV_UNIVERSAL_1_6);
  spv_binary module = NULL;
  if (spvTextToBinary(context, kFragment, sizeof kFragment, &module, NULL) != SPV_SUCCESS) return 1;
  environments();
  text_and_binary(context, module);
  parsing(context, module);
  numbers(universal);
  validation(universal, module);
  small_objects();
  spvBinaryDestroy(module);
  spvContextDestroy(universal);
  spvContextDestroy(context);
  return 0;
}
