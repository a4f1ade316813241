/* What kferry adds to libspirv.h: the things that SPIRV-Tools offers only to C++. */
#ifndef KFERRY_SPIRV_TOOLS_KFERRY_H_
#define KFERRY_SPIRV_TOOLS_KFERRY_H_

#include "libspirv.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A spv_message_consumer with data of its own. It runs on the thread that called the library. */
typedef void (*kferry_message_fn)(void* user_data, spv_message_level_t level, const char* source,
                                  const spv_position_t* position, const char* message);

/* Each replaces the object's consumer. NULL is none. */
SPIRV_TOOLS_EXPORT void kferryContextSetMessageConsumer(spv_context context, kferry_message_fn consumer,
                                                        void* user_data);
SPIRV_TOOLS_EXPORT void kferryOptimizerSetMessageConsumer(spv_optimizer_t* optimizer, kferry_message_fn consumer,
                                                          void* user_data);

typedef enum kferry_report_t {
  /* The module as text, before each pass and after the last. */
  KFERRY_REPORT_LISTINGS = 0,
  /* A line for each pass. */
  KFERRY_REPORT_TIMES = 1,
  /* What each --analyze-live-input finds, such as "0-2 5 PointSize": the argument of --eliminate-dead-output-stores. */
  KFERRY_REPORT_LIVE_INPUTS = 2,
  SPV_FORCE_32_BIT_ENUM(kferry_report_t)
} kferry_report_t;

typedef void (*kferry_report_fn)(void* user_data, const char* text);

/* Asks for one kind of report, or with NULL no longer. Reports come at the end of spvOptimizerRun. Gives false for a
 * kind that the library does not know. */
SPIRV_TOOLS_EXPORT bool kferryOptimizerSetReporter(spv_optimizer_t* optimizer, kferry_report_t kind,
                                                   kferry_report_fn reporter, void* user_data);

/* Whether a run fails at the first pass whose result is not valid. */
SPIRV_TOOLS_EXPORT void kferryOptimizerSetValidateAfterAll(spv_optimizer_t* optimizer, bool on);

/* Each is a flag of spirv-link. */
typedef enum kferry_link_options_t {
  KFERRY_LINK_CREATE_LIBRARY = SPV_BIT(0),
  KFERRY_LINK_VERIFY_IDS = SPV_BIT(1),
  KFERRY_LINK_ALLOW_PARTIAL_LINKAGE = SPV_BIT(2),
  KFERRY_LINK_USE_HIGHEST_VERSION = SPV_BIT(3),
  KFERRY_LINK_ALLOW_POINTER_MISMATCH = SPV_BIT(4),
  SPV_FORCE_32_BIT_ENUM(kferry_link_options_t)
} kferry_link_options_t;

/* Links module_count modules into one. A bit of options that the library does not know is an error. */
SPIRV_TOOLS_EXPORT spv_result_t kferryLink(spv_const_context context, const uint32_t* const* modules,
                                           const size_t* word_counts, size_t module_count, uint32_t options,
                                           spv_binary* linked, spv_diagnostic* diagnostic);

#ifdef __cplusplus
}
#endif

#endif
