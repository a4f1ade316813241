// SPIRV-Tools' C++ interface to the optimizer, inline over kferry's C library.
#ifndef INCLUDE_SPIRV_TOOLS_OPTIMIZER_HPP_
#define INCLUDE_SPIRV_TOOLS_OPTIMIZER_HPP_

#include <algorithm>
#include <cstdlib>
#include <deque>
#include <iomanip>
#include <locale>
#include <memory>
#include <ostream>
#include <sstream>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include "libspirv.hpp"

namespace spvtools {

namespace opt {
class Pass;
struct DescriptorSetAndBinding;
}  // namespace opt

namespace kferry_detail {

// The caller's sets of what a stage reads, to and from text such as "0-2 5 PointSize".
struct LiveInputs {
  std::unordered_set<uint32_t>* locations;
  std::unordered_set<uint32_t>* built_ins;

  // No other built-in can be dead.
  static std::vector<std::pair<std::string, uint32_t>> BuiltIns() {
    return {{"PointSize", 1}, {"ClipDistance", 3}, {"CullDistance", 4}};
  }

  void Add(const char* text) const {
    std::istringstream items(text);
    for (std::string item; items >> item;) {
      for (const auto& built_in : BuiltIns()) {
        if (item == built_in.first) built_ins->insert(built_in.second);
      }
      char* end = nullptr;
      const uint64_t first = std::strtoull(item.c_str(), &end, 10);
      if (end == item.c_str()) continue;
      const uint64_t last = *end == '-' ? std::strtoull(end + 1, nullptr, 10) : first;
      for (uint64_t location = first; location <= last; ++location) locations->insert(static_cast<uint32_t>(location));
    }
  }

  std::string Text() const {
    std::string text;
    for (uint32_t location : *locations) text += std::to_string(location) + " ";
    for (const auto& built_in : BuiltIns()) {
      if (built_ins->count(built_in.second)) text += built_in.first + " ";
    }
    return text;
  }
};

// A pass or a recipe, as the flag that the C library takes. One with no flag does nothing.
struct Step {
  explicit Step(std::string whole_flag, bool preserves = false)
      : flag(std::move(whole_flag)), name(flag.substr(0, flag.find('='))), preserves_interface(preserves) {
    if (name.compare(0, 2, "--") == 0) name.erase(0, 2);
  }

  std::string flag;
  std::string name;
  bool preserves_interface;
  // Why Run must fail, if it must.
  std::string refusal;
  LiveInputs finds = {nullptr, nullptr};
  LiveInputs keeps = {nullptr, nullptr};
};

}  // namespace kferry_detail

// Keeps a list of passes, and gives it to a new spv_optimizer_t for each run.
class Optimizer {
 public:
  // One pass, from a Create function to RegisterPass.
  struct PassToken {
    using Impl = kferry_detail::Step;

    PassToken(std::unique_ptr<Impl> impl) : impl_(std::move(impl)) {}
    // Such a pass works on SPIRV-Tools' own IR, so Run fails. The caller keeps it.
    PassToken(std::unique_ptr<opt::Pass>&&) : impl_(new Impl("--out-of-tree")) {
      impl_->refusal = "passes of the caller's own are not implemented";
    }

    std::unique_ptr<Impl> impl_;
  };

  explicit Optimizer(spv_target_env env) : env_(env) {}
  Optimizer(const Optimizer&) = delete;
  Optimizer& operator=(const Optimizer&) = delete;

  void SetTargetEnv(spv_target_env env) { env_ = env; }
  void SetMessageConsumer(MessageConsumer consumer) { consumer_ = std::move(consumer); }
  const MessageConsumer& consumer() const { return consumer_; }

  // These are spirv-opt's --print-all, --time-report and --validate-after-all. A null stream turns its report off.
  Optimizer& SetPrintAll(std::ostream* out) {
    listings_ = out;
    return *this;
  }
  Optimizer& SetTimeReport(std::ostream* out) {
    times_ = out;
    return *this;
  }
  Optimizer& SetValidateAfterAll(bool on) {
    validates_after_all_ = on;
    return *this;
  }

  // A pass that kferry lacks makes Run fail.
  Optimizer& RegisterPass(PassToken&& pass) {
    const std::unique_ptr<Step> step = std::move(pass.impl_);
    if (step) steps_.push_back(std::move(*step));
    return *this;
  }

  Optimizer& RegisterPerformancePasses() { return RegisterPerformancePasses(false); }
  Optimizer& RegisterPerformancePasses(bool preserve_interface) { return Add("-O", preserve_interface); }
  Optimizer& RegisterSizePasses() { return RegisterSizePasses(false); }
  Optimizer& RegisterSizePasses(bool preserve_interface) { return Add("-Os", preserve_interface); }
  Optimizer& RegisterLegalizationPasses() { return RegisterLegalizationPasses(false); }
  Optimizer& RegisterLegalizationPasses(bool preserve_interface) { return Add("--legalize-hlsl", preserve_interface); }

  // Whether it is -O, -Os, or starts with two dashes. The consumer hears if not.
  bool FlagHasValidForm(const std::string& flag) const {
    if (flag == "-O" || flag == "-Os" || (flag.size() > 2 && flag.compare(0, 2, "--") == 0)) return true;
    kferry_detail::Complain(consumer_, "\"" + flag + "\" is not of the form --NAME[=ARGUMENT], -O or -Os");
    return false;
  }

  // These take spirv-opt's flags for passes. They stop at one that they do not know, and tell the consumer.
  bool RegisterPassFromFlag(const std::string& flag) { return RegisterPassFromFlag(flag, false); }
  bool RegisterPassFromFlag(const std::string& flag, bool preserve_interface) {
    if (!FlagHasValidForm(flag) || !spvOptimizerRegisterPassFromFlag(NewEngine().get(), flag.c_str())) return false;
    Add(flag, preserve_interface);
    return true;
  }
  bool RegisterPassesFromFlags(const std::vector<std::string>& flags) { return RegisterPassesFromFlags(flags, false); }
  bool RegisterPassesFromFlags(const std::vector<std::string>& flags, bool preserve_interface) {
    return std::all_of(flags.begin(), flags.end(),
                       [&](const std::string& flag) { return RegisterPassFromFlag(flag, preserve_interface); });
  }

  // Each is its flag's name, and lasts as long as this object. A recipe is one pass.
  std::vector<const char*> GetPassNames() const {
    std::vector<const char*> names;
    for (const Step& step : steps_) names.push_back(step.name.c_str());
    return names;
  }

  // words may point into optimized, which is untouched on failure. The consumer then hears why.
  bool Run(const uint32_t* words, size_t count, std::vector<uint32_t>* optimized, spv_optimizer_options options) const {
    const Engine engine = NewEngine();
    std::deque<kferry_detail::LiveInputs> awaited;
    for (const Step& step : steps_) {
      if (!Register(step, engine.get())) return false;
      if (step.name == "analyze-live-input") awaited.push_back(step.finds);
    }
    kferryOptimizerSetValidateAfterAll(engine.get(), validates_after_all_);
    kferryOptimizerSetReporter(engine.get(), KFERRY_REPORT_LISTINGS, listings_ ? Write : nullptr, listings_);
    kferryOptimizerSetReporter(engine.get(), KFERRY_REPORT_TIMES, times_ ? Write : nullptr, times_);
    kferryOptimizerSetReporter(engine.get(), KFERRY_REPORT_LIVE_INPUTS, FillNext, &awaited);
    spv_binary binary = nullptr;
    spvOptimizerRun(engine.get(), words, count, &binary, options);
    return kferry_detail::TakeWords(binary, optimized);
  }
  bool Run(const uint32_t* words, size_t count, std::vector<uint32_t>* optimized) const {
    return Run(words, count, optimized, nullptr);
  }
  bool Run(const uint32_t* words, size_t count, std::vector<uint32_t>* optimized, const ValidatorOptions& rules,
           bool skip_validation) const {
    OptimizerOptions options;
    options.set_validator_options(rules);
    options.set_run_validator(!skip_validation);
    return Run(words, count, optimized, options);
  }

 private:
  using Step = kferry_detail::Step;
  using Engine = std::unique_ptr<spv_optimizer_t, void (*)(spv_optimizer_t*)>;

  Optimizer& Add(const std::string& flag, bool preserve_interface) {
    steps_.emplace_back(flag, preserve_interface);
    return *this;
  }

  Engine NewEngine() const {
    Engine engine(spvOptimizerCreate(env_), spvOptimizerDestroy);
    kferryOptimizerSetMessageConsumer(engine.get(), kferry_detail::Relay, const_cast<MessageConsumer*>(&consumer_));
    return engine;
  }

  bool Register(const Step& step, spv_optimizer_t* engine) const {
    if (!step.refusal.empty()) {
      kferry_detail::Complain(consumer_, step.name + ": " + step.refusal);
      return false;
    }
    if (step.flag.empty()) return true;
    const std::string flag = step.keeps.locations ? step.flag + step.keeps.Text() : step.flag;
    const char* text = flag.c_str();
    return step.preserves_interface ? spvOptimizerRegisterPassesFromFlagsWhilePreservingTheInterface(engine, &text, 1)
                                    : spvOptimizerRegisterPassFromFlag(engine, text);
  }

  static void Write(void* stream, const char* text) { *static_cast<std::ostream*>(stream) << text; }

  static void FillNext(void* data, const char* text) {
    auto& awaited = *static_cast<std::deque<kferry_detail::LiveInputs>*>(data);
    if (awaited.front().locations) awaited.front().Add(text);
    awaited.pop_front();
  }

  spv_target_env env_;
  MessageConsumer consumer_;
  // Not a vector, whose growth would move the names that GetPassNames gave.
  std::deque<Step> steps_;
  std::ostream* listings_ = nullptr;
  std::ostream* times_ = nullptr;
  bool validates_after_all_ = false;
};

}  // namespace spvtools

#include "kferry_passes.hpp"

#endif
