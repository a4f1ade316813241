// SPIRV-Tools' C++ interface to the linker, inline over kferry's C library.
#ifndef INCLUDE_SPIRV_TOOLS_LINKER_HPP_
#define INCLUDE_SPIRV_TOOLS_LINKER_HPP_

#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "libspirv.hpp"

namespace spvtools {

// Each option is a flag of spirv-link, and off at first.
class LinkerOptions {
 public:
  bool GetCreateLibrary() const { return Has(KFERRY_LINK_CREATE_LIBRARY); }
  void SetCreateLibrary(bool on) { Set(KFERRY_LINK_CREATE_LIBRARY, on); }
  bool GetVerifyIds() const { return Has(KFERRY_LINK_VERIFY_IDS); }
  void SetVerifyIds(bool on) { Set(KFERRY_LINK_VERIFY_IDS, on); }
  bool GetAllowPartialLinkage() const { return Has(KFERRY_LINK_ALLOW_PARTIAL_LINKAGE); }
  void SetAllowPartialLinkage(bool on) { Set(KFERRY_LINK_ALLOW_PARTIAL_LINKAGE, on); }
  bool GetUseHighestVersion() const { return Has(KFERRY_LINK_USE_HIGHEST_VERSION); }
  void SetUseHighestVersion(bool on) { Set(KFERRY_LINK_USE_HIGHEST_VERSION, on); }
  bool GetAllowPtrTypeMismatch() const { return Has(KFERRY_LINK_ALLOW_POINTER_MISMATCH); }
  void SetAllowPtrTypeMismatch(bool on) { Set(KFERRY_LINK_ALLOW_POINTER_MISMATCH, on); }

  // Function variants are not implemented: Link fails if any of these three is set.
  std::string GetFnVarTargetsCsv() const { return targets_; }
  void SetFnVarTargetsCsv(std::string table) { targets_ = std::move(table); }
  std::string GetFnVarArchitecturesCsv() const { return architectures_; }
  void SetFnVarArchitecturesCsv(std::string table) { architectures_ = std::move(table); }
  bool GetHasFnVarCapabilities() const { return has_capabilities_; }
  void SetHasFnVarCapabilities(bool on) { has_capabilities_ = on; }

  // The names that the tables of function variants use.
  std::vector<std::string> GetInFiles() const { return files_; }
  void SetInFiles(std::vector<std::string> files) { files_ = std::move(files); }

 private:
  friend spv_result_t Link(const Context&, const uint32_t* const*, const size_t*, size_t, std::vector<uint32_t>*,
                           const LinkerOptions&);

  bool Has(uint32_t bit) const { return (bits_ & bit) != 0; }
  void Set(uint32_t bit, bool on) { bits_ = on ? bits_ | bit : bits_ & ~bit; }

  bool AreImplemented(const Context& context) const {
    if (targets_.empty() && architectures_.empty() && !has_capabilities_) return true;
    if (context.consumer_) kferry_detail::Complain(*context.consumer_, "function variants are not implemented");
    return false;
  }

  uint32_t bits_ = 0;
  std::string targets_;
  std::string architectures_;
  bool has_capabilities_ = false;
  std::vector<std::string> files_;
};

// On failure the result is empty, and the context's consumer hears why.
inline spv_result_t Link(const Context& context, const uint32_t* const* modules, const size_t* word_counts,
                         size_t module_count, std::vector<uint32_t>* linked, const LinkerOptions& options) {
  spv_binary binary = nullptr;
  spv_result_t result = SPV_ERROR_FNVAR;
  if (options.AreImplemented(context)) {
    result = kferryLink(context.CContext(), modules, word_counts, module_count, options.bits_, &binary, nullptr);
  }
  if (!kferry_detail::TakeWords(binary, linked) && linked) linked->clear();
  return result;
}

inline spv_result_t Link(const Context& context, const uint32_t* const* modules, const size_t* word_counts,
                         size_t module_count, std::vector<uint32_t>* linked) {
  return Link(context, modules, word_counts, module_count, linked, LinkerOptions());
}

inline spv_result_t Link(const Context& context, const std::vector<std::vector<uint32_t>>& modules,
                         std::vector<uint32_t>* linked, const LinkerOptions& options = LinkerOptions()) {
  std::vector<const uint32_t*> starts;
  std::vector<size_t> word_counts;
  for (const std::vector<uint32_t>& words : modules) {
    starts.push_back(words.data());
    word_counts.push_back(words.size());
  }
  return Link(context, starts.data(), word_counts.data(), modules.size(), linked, options);
}

}  // namespace spvtools

#endif
