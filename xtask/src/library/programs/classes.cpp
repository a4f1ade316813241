// Prints what the C++ classes give, used as compilers and drivers use them. Messages are each library's own.
#include <iostream>
#include <spirv-tools/libspirv.hpp>
#include <spirv-tools/linker.hpp>
#include <spirv-tools/optimizer.hpp>
#include <sstream>
#include <stdexcept>

#include "shaders.h"

namespace {

using namespace spvtools;
using Words = std::vector<uint32_t>;

const spv_target_env kEnv = SPV_ENV_UNIVERSAL_1_3;
int errors;

void CountErrors(spv_message_level_t level, const char*, const spv_position_t&, const char* message) {
  if (level <= SPV_MSG_ERROR && *message) ++errors;
}

template <typename Value>
void Show(const char* what, const Value& value) {
  std::cout << what << ": " << value << (errors ? ", with an error" : "") << "\n";
  errors = 0;
}

Words Assemble(const std::string& text, spv_target_env env = kEnv) {
  Words words;
  if (!SpirvTools(env).Assemble(text, &words)) throw std::runtime_error(text);
  return words;
}

bool Has(const Words& words, const char* part) {
  std::string text;
  SpirvTools tools(kEnv);
  if (!tools.Validate(words) || !tools.Disassemble(words, &text)) throw std::runtime_error("a result is not valid");
  return text.find(part) != std::string::npos;
}

void Tools() {
  SpirvTools tools(kEnv);
  Words words = {1};
  std::string text;
  tools.SetMessageConsumer(CountErrors);
  Show("is valid", tools.IsValid());
  Show("assemble nonsense", tools.Assemble("OpWhat", &words));
  Show("words kept", words.size());
  Show("disassemble nonsense", tools.Disassemble(words, &text));
  Show("assemble", tools.Assemble(kFragment, sizeof kFragment - 1, &words));
  Show("disassemble", tools.Disassemble(words, &text));
  Show("text", text);
  Show("validate", tools.Validate(words));
  Show("validate an invalid module", tools.Validate(Assemble(kInvalid)));
  ValidatorOptions options;
  options.SetUniversalLimit(spv_validator_limit_max_function_args, 0);
  Show("validate over a limit", tools.Validate(words.data(), words.size(), options));

  const HeaderParser on_header = [](spv_endianness_t, const spv_parsed_header_t& header) {
    Show("bound", header.bound);
    return SPV_SUCCESS;
  };
  size_t count = 0;
  Show("parse", tools.Parse(words, on_header, [&](const spv_parsed_instruction_t&) { return ++count, SPV_SUCCESS; }));
  Show("instructions", count);
  try {
    tools.Parse(words, on_header,
                [](const spv_parsed_instruction_t&) -> spv_result_t { throw std::range_error("mine"); });
  } catch (const std::range_error& error) {
    Show("caught", error.what());
  }
}

void Contexts() {
  Context first(kEnv);
  first.SetMessageConsumer(CountErrors);
  const Context second(std::move(first));
  const Words invalid = Assemble(kInvalid);
  Show("a moved context", spvValidateBinary(second.CContext(), invalid.data(), invalid.size(), nullptr));
}

void Optimizing() {
  Optimizer optimizer(SPV_ENV_UNIVERSAL_1_0);
  Words words = Assemble(kFragment);
  std::ostringstream listings;
  optimizer.SetMessageConsumer(CountErrors);
  Show("a flag with no dashes", optimizer.FlagHasValidForm("strip-debug"));
  Show("an unknown flag", optimizer.RegisterPassFromFlag("--no-such-pass"));
  Show("a module that is too new", optimizer.Run(words.data(), words.size(), &words));
  optimizer.SetTargetEnv(kEnv);
  optimizer.RegisterPass(CreateStripDebugInfoPass());
  Show("flags", optimizer.RegisterPassesFromFlags({"--compact-ids", "--merge-blocks"}));
  for (const char* name : optimizer.GetPassNames()) Show("pass", name);
  optimizer.RegisterPerformancePasses(true).SetValidateAfterAll(true).SetPrintAll(&listings);
  Show("in place", optimizer.Run(words.data(), words.size(), &words, ValidatorOptions(), false));
  Show("listed", listings.str().find("; IR before pass strip-debug") != std::string::npos);
  for (const char* part : {"OpName", "OpFunctionCall", "Location 5"}) Show(part, Has(words, part));
}

Words After(Words words, Optimizer::PassToken first, Optimizer::PassToken second = CreateNullPass()) {
  Optimizer optimizer(kEnv);
  OptimizerOptions options;
  options.set_run_validator(false);
  optimizer.SetMessageConsumer(CountErrors);
  optimizer.RegisterPass(std::move(first)).RegisterPass(std::move(second));
  Show("run", optimizer.Run(words.data(), words.size(), &words, options));
  return words;
}

void Specializing() {
  const std::unordered_map<uint32_t, std::string> texts = {{7, "2.25"}};
  const std::unordered_map<uint32_t, Words> bits = {{7, {0x40400000}}};
  Show("from text", Has(After(Assemble(kFragment), CreateSetSpecConstantDefaultValuePass(texts)), "%float 2.25"));
  const Words frozen =
      After(Assemble(kFragment), CreateSetSpecConstantDefaultValuePass(bits), CreateFreezeSpecConstantValuePass());
  Show("from bits", Has(frozen, "OpConstant %float 3"));

  // As a driver passes the values of clSetProgramSpecializationConstant. No constant has the last id.
  const Words kernel = Assemble(
      "OpCapability Kernel OpCapability Linkage OpCapability Int16 OpCapability Int64 OpMemoryModel Logical OpenCL "
      "OpDecorate %1 SpecId 1 OpDecorate %2 SpecId 2 OpDecorate %3 SpecId 3 OpDecorate %4 SpecId 4 "
      "%bool = OpTypeBool %short = OpTypeInt 16 0 %long = OpTypeInt 64 0 %1 = OpSpecConstantFalse %bool "
      "%2 = OpSpecConstantTrue %bool %3 = OpSpecConstant %short 0 %4 = OpSpecConstant %long 0");
  const std::unordered_map<uint32_t, Words> given = {{1, {1}}, {2, {0}}, {3, {0xfffffffe}}, {4, {1, 2}}, {9, {1}}};
  std::string text;
  SpirvTools(kEnv).Disassemble(After(kernel, CreateSetSpecConstantDefaultValuePass(given)), &text);
  Show("a kernel's", text);
}

void TrimmingStages() {
  std::unordered_set<uint32_t> locations, built_ins;
  After(Assemble(kFragment), CreateAnalyzeLiveInputPass(&locations, &built_ins));
  for (uint32_t location : locations) Show("live", location);
  Show("built-ins", built_ins.size());
  const Words vertex = After(Assemble(kVertex), CreateEliminateDeadOutputStoresPass(&locations, &built_ins),
                             CreateAggressiveDCEPass(false, true));
  for (const char* part : {"OpStore %shade", "%spare"}) Show(part, Has(vertex, part));
}

void Linking() {
  const std::string start = "OpCapability Linkage OpCapability Kernel OpMemoryModel Logical OpenCL ";
  const std::string function = " %void = OpTypeVoid %action = OpTypeFunction %void %f = OpFunction %void None %action ";
  const std::string exporter =
      start + "OpDecorate %f LinkageAttributes \"f\" Export" + function + "%1 = OpLabel OpReturn OpFunctionEnd";
  const Words exports = Assemble(exporter), older = Assemble(exporter, SPV_ENV_UNIVERSAL_1_0);
  const Words imports =
      Assemble(start + "OpEntryPoint Kernel %main \"main\" OpDecorate %f LinkageAttributes \"f\" Import" + function +
               "OpFunctionEnd %main = OpFunction %void None %action %1 = OpLabel %2 = OpFunctionCall %void %f "
               "OpReturn OpFunctionEnd");
  Context context(kEnv);
  LinkerOptions options;
  Words linked;
  context.SetMessageConsumer(CountErrors);
  Show("link", Link(context, {imports, exports}, &linked));
  Show("exports", Has(linked, "Export"));
  Show("link nothing", Link(context, {}, &linked));
  Show("unresolved", Link(context, {imports}, &linked));
  Show("words left", linked.size());
  Show("defined twice", Link(context, {imports, exports, exports}, &linked));
  Show("two versions", Link(context, {imports, older}, &linked));

  options.SetUseHighestVersion(true);
  options.SetCreateLibrary(true);
  options.SetVerifyIds(true);
  const uint32_t* const starts[] = {imports.data(), older.data()};
  const size_t sizes[] = {imports.size(), older.size()};
  Show("a library", Link(context, starts, sizes, 2, &linked, options));
  Show("exports", Has(linked, "Export"));
  Show("version", linked[1]);
  options.SetAllowPartialLinkage(true);
  Show("partly", Link(context, {imports}, &linked, options));
  Show("imports", Has(linked, "Import"));
}

}  // namespace

int main() {
  Tools();
  Contexts();
  Optimizing();
  Specializing();
  TrimmingStages();
  Linking();
}
