// SPIRV-Tools' C++ classes for text, binary and validation, inline over kferry's C library. They need C++11.
#ifndef INCLUDE_SPIRV_TOOLS_LIBSPIRV_HPP_
#define INCLUDE_SPIRV_TOOLS_LIBSPIRV_HPP_

#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "kferry.h"
#include "libspirv.h"

namespace spvtools {

// Takes the level, the source, the position and the message.
using MessageConsumer = std::function<void(spv_message_level_t, const char*, const spv_position_t&, const char*)>;
using HeaderParser = std::function<spv_result_t(spv_endianness_t, const spv_parsed_header_t&)>;
using InstructionParser = std::function<spv_result_t(const spv_parsed_instruction_t&)>;

// No part of the interface.
namespace kferry_detail {

// A kferry_message_fn whose data is a MessageConsumer.
inline void Relay(void* data, spv_message_level_t level, const char* source, const spv_position_t* position,
                  const char* message) {
  const MessageConsumer& consumer = *static_cast<const MessageConsumer*>(data);
  if (consumer) consumer(level, source, *position, message);
}

inline void Complain(const MessageConsumer& consumer, const std::string& message) {
  if (consumer) consumer(SPV_MSG_ERROR, "input", spv_position_t(), message.c_str());
}

// Frees a result, and tells whether there was one.
inline bool TakeWords(spv_binary binary, std::vector<uint32_t>* words) {
  const std::unique_ptr<spv_binary_t, void (*)(spv_binary)> owner(binary, spvBinaryDestroy);
  if (binary && words) words->assign(binary->code, binary->code + binary->wordCount);
  return binary != nullptr;
}

}  // namespace kferry_detail

// Owns a spv_context. Its consumer hears from the C functions too.
class Context {
 public:
  explicit Context(spv_target_env env) : context_(spvContextCreate(env)) {}
  Context(Context&& other) noexcept : context_(nullptr) { *this = std::move(other); }
  Context& operator=(Context&& other) noexcept {
    std::swap(context_, other.context_);
    consumer_.swap(other.consumer_);
    return *this;
  }
  ~Context() { spvContextDestroy(context_); }

  void SetMessageConsumer(MessageConsumer consumer) {
    consumer_.reset(new MessageConsumer(std::move(consumer)));
    kferryContextSetMessageConsumer(context_, kferry_detail::Relay, consumer_.get());
  }

  spv_context& CContext() { return context_; }
  const spv_context& CContext() const { return context_; }

 private:
  friend class LinkerOptions;

  spv_context context_;
  // On the heap, so that a move leaves it where the C context points.
  std::unique_ptr<MessageConsumer> consumer_;
};

class ValidatorOptions {
 public:
  ValidatorOptions() : owner_(spvValidatorOptionsCreate(), spvValidatorOptionsDestroy) {}
  operator spv_validator_options() const { return owner_.get(); }

  void SetUniversalLimit(spv_validator_limit limit, uint32_t most) {
    spvValidatorOptionsSetUniversalLimit(*this, limit, most);
  }
  void SetRelaxStructStore(bool on) { spvValidatorOptionsSetRelaxStoreStruct(*this, on); }
  void SetRelaxLogicalPointer(bool on) { spvValidatorOptionsSetRelaxLogicalPointer(*this, on); }
  void SetBeforeHlslLegalization(bool on) { spvValidatorOptionsSetBeforeHlslLegalization(*this, on); }
  void SetRelaxBlockLayout(bool on) { spvValidatorOptionsSetRelaxBlockLayout(*this, on); }
  void SetUniformBufferStandardLayout(bool on) { spvValidatorOptionsSetUniformBufferStandardLayout(*this, on); }
  void SetScalarBlockLayout(bool on) { spvValidatorOptionsSetScalarBlockLayout(*this, on); }
  void SetWorkgroupScalarBlockLayout(bool on) { spvValidatorOptionsSetWorkgroupScalarBlockLayout(*this, on); }
  void SetSkipBlockLayout(bool on) { spvValidatorOptionsSetSkipBlockLayout(*this, on); }
  void SetAllowLocalSizeId(bool on) { spvValidatorOptionsSetAllowLocalSizeId(*this, on); }
  void SetAllowOffsetTextureOperand(bool on) { spvValidatorOptionsSetAllowOffsetTextureOperand(*this, on); }
  void SetAllowVulkan32BitBitwise(bool on) { spvValidatorOptionsSetAllowVulkan32BitBitwise(*this, on); }
  void SetFriendlyNames(bool on) { spvValidatorOptionsSetFriendlyNames(*this, on); }
  void SetBufferDescriptorLayout(uint32_t size, uint32_t alignment) {
    spvValidatorOptionsSetBufferDescriptorLayout(*this, size, alignment);
  }
  void SetImageDescriptorLayout(uint32_t size, uint32_t alignment) {
    spvValidatorOptionsSetImageDescriptorLayout(*this, size, alignment);
  }
  void SetSamplerDescriptorLayout(uint32_t size, uint32_t alignment) {
    spvValidatorOptionsSetSamplerDescriptorLayout(*this, size, alignment);
  }
  void SetTensorDescriptorLayout(uint32_t size, uint32_t alignment) {
    spvValidatorOptionsSetTensorDescriptorLayout(*this, size, alignment);
  }

 private:
  // A copy shares the options.
  std::shared_ptr<spv_validator_options_t> owner_;
};

class OptimizerOptions {
 public:
  OptimizerOptions() : owner_(spvOptimizerOptionsCreate(), spvOptimizerOptionsDestroy) {}
  operator spv_optimizer_options() const { return owner_.get(); }

  void set_run_validator(bool on) { spvOptimizerOptionsSetRunValidator(*this, on); }
  void set_validator_options(const ValidatorOptions& rules) { spvOptimizerOptionsSetValidatorOptions(*this, rules); }
  void set_max_id_bound(uint32_t bound) { spvOptimizerOptionsSetMaxIdBound(*this, bound); }
  void set_preserve_bindings(bool on) { spvOptimizerOptionsSetPreserveBindings(*this, on); }
  void set_preserve_spec_constants(bool on) { spvOptimizerOptionsSetPreserveSpecConstants(*this, on); }

 private:
  // A copy shares the options.
  std::shared_ptr<spv_optimizer_options_t> owner_;
};

class ReducerOptions {
 public:
  ReducerOptions() : owner_(spvReducerOptionsCreate(), spvReducerOptionsDestroy) {}
  operator spv_reducer_options() const { return owner_.get(); }

  void set_step_limit(uint32_t steps) { spvReducerOptionsSetStepLimit(*this, steps); }
  void set_fail_on_validation_error(bool on) { spvReducerOptionsSetFailOnValidationError(*this, on); }
  void set_target_function(uint32_t id) { spvReducerOptionsSetTargetFunction(*this, id); }

 private:
  // A copy shares the options.
  std::shared_ptr<spv_reducer_options_t> owner_;
};

// Each method tells whether it succeeded. The consumer hears why not, and the result is then untouched.
class SpirvTools {
 public:
  enum {
    kDefaultAssembleOption = SPV_TEXT_TO_BINARY_OPTION_NONE,
    kDefaultDisassembleOption = SPV_BINARY_TO_TEXT_OPTION_NO_HEADER | SPV_BINARY_TO_TEXT_OPTION_FRIENDLY_NAMES
  };

  explicit SpirvTools(spv_target_env env) : context_(env) {}
  SpirvTools(const SpirvTools&) = delete;
  SpirvTools& operator=(const SpirvTools&) = delete;

  // False if it was given no real environment.
  bool IsValid() const { return context_.CContext() != nullptr; }
  void SetMessageConsumer(MessageConsumer consumer) { context_.SetMessageConsumer(std::move(consumer)); }

  bool Assemble(const char* text, size_t size, std::vector<uint32_t>* words,
                uint32_t options = kDefaultAssembleOption) const {
    spv_binary binary = nullptr;
    spvTextToBinaryWithOptions(context_.CContext(), text, size, options, &binary, nullptr);
    return kferry_detail::TakeWords(binary, words);
  }
  bool Assemble(const std::string& text, std::vector<uint32_t>* words,
                uint32_t options = kDefaultAssembleOption) const {
    return Assemble(text.data(), text.size(), words, options);
  }

  bool Disassemble(const uint32_t* words, size_t count, std::string* text,
                   uint32_t options = kDefaultDisassembleOption) const {
    spv_text listing = nullptr;
    const spv_result_t result = spvBinaryToText(context_.CContext(), words, count, options, &listing, nullptr);
    const std::unique_ptr<spv_text_t, void (*)(spv_text)> owner(listing, spvTextDestroy);
    if (listing && text) text->assign(listing->str, listing->length);
    return result == SPV_SUCCESS;
  }
  bool Disassemble(const std::vector<uint32_t>& words, std::string* text,
                   uint32_t options = kDefaultDisassembleOption) const {
    return Disassemble(words.data(), words.size(), text, options);
  }

  bool Parse(const std::vector<uint32_t>& words, const HeaderParser& on_header, const InstructionParser& on_instruction,
             spv_diagnostic* diagnostic = nullptr) {
    Parsers parsers = {on_header, on_instruction};
    return spvBinaryParse(context_.CContext(), &parsers, words.data(), words.size(), on_header ? OnHeader : nullptr,
                          on_instruction ? OnInstruction : nullptr, diagnostic) == SPV_SUCCESS;
  }

  bool Validate(const uint32_t* words, size_t count, spv_validator_options options) const {
    spv_const_binary_t binary = {words, count};
    return spvValidateWithOptions(context_.CContext(), options, &binary, nullptr) == SPV_SUCCESS;
  }
  bool Validate(const uint32_t* words, size_t count) const { return Validate(words, count, nullptr); }
  bool Validate(const std::vector<uint32_t>& words) const { return Validate(words.data(), words.size()); }

 private:
  struct Parsers {
    const HeaderParser& on_header;
    const InstructionParser& on_instruction;
  };

  static spv_result_t OnHeader(void* parsers, spv_endianness_t endianness, uint32_t magic, uint32_t version,
                               uint32_t generator, uint32_t bound, uint32_t reserved) {
    return static_cast<Parsers*>(parsers)->on_header(endianness, {magic, version, generator, bound, reserved});
  }
  static spv_result_t OnInstruction(void* parsers, const spv_parsed_instruction_t* instruction) {
    return static_cast<Parsers*>(parsers)->on_instruction(*instruction);
  }

  Context context_;
};

}  // namespace spvtools

#endif
