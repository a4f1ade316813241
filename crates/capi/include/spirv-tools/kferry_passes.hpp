// The functions that make the optimizer's passes. Each pass is a flag of spirv-opt. Include optimizer.hpp, not this.
#ifndef KFERRY_SPIRV_TOOLS_KFERRY_PASSES_HPP_
#define KFERRY_SPIRV_TOOLS_KFERRY_PASSES_HPP_

namespace spvtools {

namespace kferry_detail {

// The host's locale must not reach a flag.
inline std::ostringstream PlainStream() {
  std::ostringstream stream;
  stream.imbue(std::locale::classic());
  return stream;
}

inline Optimizer::PassToken Token(Step step) {
  return Optimizer::PassToken(std::unique_ptr<Step>(new Step(std::move(step))));
}

inline Optimizer::PassToken Flag(std::string flag, bool preserve_interface = false) {
  return Token(Step(std::move(flag), preserve_interface));
}

inline Optimizer::PassToken Idle(const char* name) {
  Step step("");
  step.name = name;
  return Token(std::move(step));
}

inline Optimizer::PassToken Refusal(const char* flag, std::string why) {
  Step step(flag);
  step.refusal = std::move(why);
  return Token(std::move(step));
}

}  // namespace kferry_detail

#define KFERRY_PASS(function, flag) \
  inline Optimizer::PassToken function() { return kferry_detail::Flag(flag); }
KFERRY_PASS(CreateAmdExtToKhrPass, "--amd-ext-to-khr")
KFERRY_PASS(CreateBlockMergePass, "--merge-blocks")
KFERRY_PASS(CreateCanonicalizeIdsPass, "--canonicalize-ids")
KFERRY_PASS(CreateCCPPass, "--ccp")
KFERRY_PASS(CreateCFGCleanupPass, "--cfg-cleanup")
KFERRY_PASS(CreateCodeSinkingPass, "--code-sink")
KFERRY_PASS(CreateCombineAccessChainsPass, "--combine-access-chains")
KFERRY_PASS(CreateCompactIdsPass, "--compact-ids")
KFERRY_PASS(CreateConvertRelaxedToHalfPass, "--convert-relaxed-to-half")
KFERRY_PASS(CreateConvertToUntypedPass, "--convert-to-untyped")
KFERRY_PASS(CreateCopyPropagateArraysPass, "--copy-propagate-arrays")
KFERRY_PASS(CreateDeadBranchElimPass, "--eliminate-dead-branches")
KFERRY_PASS(CreateDeadInsertElimPass, "--eliminate-dead-inserts")
KFERRY_PASS(CreateDeadVariableEliminationPass, "--eliminate-dead-variables")
KFERRY_PASS(CreateDescriptorArrayScalarReplacementPass, "--descriptor-array-scalar-replacement")
KFERRY_PASS(CreateDescriptorCompositeScalarReplacementPass, "--descriptor-composite-scalar-replacement")
KFERRY_PASS(CreateDescriptorScalarReplacementPass, "--descriptor-scalar-replacement")
KFERRY_PASS(CreateEliminateDeadConstantPass, "--eliminate-dead-const")
KFERRY_PASS(CreateEliminateDeadFunctionsPass, "--eliminate-dead-functions")
KFERRY_PASS(CreateEliminateDeadInputComponentsPass, "--eliminate-dead-input-components=all")
KFERRY_PASS(CreateEliminateDeadInputComponentsSafePass, "--eliminate-dead-input-components")
KFERRY_PASS(CreateEliminateDeadMembersPass, "--eliminate-dead-members")
KFERRY_PASS(CreateEliminateDeadOutputComponentsPass, "--eliminate-dead-output-components")
KFERRY_PASS(CreateFixFuncCallArgumentsPass, "--fix-func-call-param")
KFERRY_PASS(CreateFixStorageClassPass, "--fix-storage-class")
KFERRY_PASS(CreateFlattenDecorationPass, "--flatten-decorations")
KFERRY_PASS(CreateFoldSpecConstantOpAndCompositePass, "--fold-spec-const-op-composite")
KFERRY_PASS(CreateFreezeSpecConstantValuePass, "--freeze-spec-const")
KFERRY_PASS(CreateGraphicsRobustAccessPass, "--graphics-robust-access")
KFERRY_PASS(CreateIfConversionPass, "--if-conversion")
KFERRY_PASS(CreateInlineExhaustivePass, "--inline-entry-points-exhaustive")
KFERRY_PASS(CreateInlineOpaquePass, "--inline-entry-points-opaque")
KFERRY_PASS(CreateInsertExtractElimPass, "--simplify-instructions")
KFERRY_PASS(CreateInterfaceVariableScalarReplacementPass, "--interface-variable-scalar-replacement")
KFERRY_PASS(CreateInterpolateFixupPass, "--interpolate-fixup")
KFERRY_PASS(CreateInvocationInterlockPlacementPass, "--invocation-interlock-placement")
KFERRY_PASS(CreateLegalizeMultidimArrayPass, "--legalize-multidim-array")
KFERRY_PASS(CreateLocalAccessChainConvertPass, "--convert-local-access-chains")
KFERRY_PASS(CreateLocalMultiStoreElimPass, "--ssa-rewrite")
KFERRY_PASS(CreateLocalRedundancyEliminationPass, "--local-redundancy-elimination")
KFERRY_PASS(CreateLocalSingleBlockLoadStoreElimPass, "--eliminate-local-single-block")
KFERRY_PASS(CreateLocalSingleStoreElimPass, "--eliminate-local-single-store")
KFERRY_PASS(CreateLoopInvariantCodeMotionPass, "--loop-invariant-code-motion")
KFERRY_PASS(CreateLoopPeelingPass, "--loop-peeling")
KFERRY_PASS(CreateLoopUnswitchPass, "--loop-unswitch")
KFERRY_PASS(CreateMergeReturnPass, "--merge-return")
KFERRY_PASS(CreateOpExtInstWithForwardReferenceFixupPass, "--fix-opextinst-opcodes")
KFERRY_PASS(CreatePrivateToLocalPass, "--private-to-local")
KFERRY_PASS(CreateRedundancyEliminationPass, "--redundancy-elimination")
KFERRY_PASS(CreateRelaxFloatOpsPass, "--relax-float-ops")
KFERRY_PASS(CreateRemoveDontInlinePass, "--remove-dont-inline")
KFERRY_PASS(CreateRemoveDuplicatesPass, "--remove-duplicates")
KFERRY_PASS(CreateRemoveUnusedInterfaceVariablesPass, "--remove-unused-interface-variables")
KFERRY_PASS(CreateReplaceDescArrayAccessUsingVarIndexPass, "--replace-desc-array-access-using-var-index")
KFERRY_PASS(CreateReplaceInvalidOpcodePass, "--replace-invalid-opcode")
KFERRY_PASS(CreateResolveBindingConflictsPass, "--resolve-binding-conflicts")
KFERRY_PASS(CreateSimplificationPass, "--simplify-instructions")
KFERRY_PASS(CreateSplitCombinedImageSamplerPass, "--split-combined-image-sampler")
KFERRY_PASS(CreateSpreadVolatileSemanticsPass, "--spread-volatile-semantics")
KFERRY_PASS(CreateSSARewritePass, "--ssa-rewrite")
KFERRY_PASS(CreateStrengthReductionPass, "--strength-reduction")
KFERRY_PASS(CreateStripDebugInfoPass, "--strip-debug")
KFERRY_PASS(CreateStripNonSemanticInfoPass, "--strip-nonsemantic")
KFERRY_PASS(CreateStripReflectInfoPass, "--strip-nonsemantic")
KFERRY_PASS(CreateTrimCapabilitiesPass, "--trim-capabilities")
KFERRY_PASS(CreateUnifyConstantPass, "--unify-const")
KFERRY_PASS(CreateUpgradeMemoryModelPass, "--upgrade-memory-model")
KFERRY_PASS(CreateVectorDCEPass, "--vector-dce")
KFERRY_PASS(CreateWorkaround1209Pass, "--workaround-1209")
KFERRY_PASS(CreateWrapOpKillPass, "--wrap-opkill")
#undef KFERRY_PASS

// These three do nothing, by definition.
inline Optimizer::PassToken CreateNullPass() { return kferry_detail::Idle("null"); }
inline Optimizer::PassToken CreatePropagateLineInfoPass() { return kferry_detail::Idle("empty-pass"); }
inline Optimizer::PassToken CreateRedundantLineInfoElimPass() { return kferry_detail::Idle("empty-pass"); }

// Outputs may be removed only if the next stage does not declare them.
inline Optimizer::PassToken CreateAggressiveDCEPass(bool preserve_interface, bool remove_outputs) {
  const std::string flag = "--eliminate-dead-code-aggressive";
  return kferry_detail::Flag(remove_outputs ? flag + "=outputs" : flag, preserve_interface);
}
inline Optimizer::PassToken CreateAggressiveDCEPass(bool preserve_interface) {
  return CreateAggressiveDCEPass(preserve_interface, false);
}
inline Optimizer::PassToken CreateAggressiveDCEPass() { return CreateAggressiveDCEPass(false); }

// Run adds the locations and built-ins that the stage reads to the sets.
inline Optimizer::PassToken CreateAnalyzeLiveInputPass(std::unordered_set<uint32_t>* locations,
                                                       std::unordered_set<uint32_t>* built_ins) {
  if (!locations || !built_ins) return kferry_detail::Refusal("--analyze-live-input", "a set is null");
  kferry_detail::Step step("--analyze-live-input");
  step.finds = {locations, built_ins};
  return kferry_detail::Token(std::move(step));
}

// Takes the next stage's sets. They are read when Run starts.
inline Optimizer::PassToken CreateEliminateDeadOutputStoresPass(std::unordered_set<uint32_t>* locations,
                                                                std::unordered_set<uint32_t>* built_ins) {
  if (!locations || !built_ins) return kferry_detail::Refusal("--eliminate-dead-output-stores", "a set is null");
  kferry_detail::Step step("--eliminate-dead-output-stores=");
  step.keeps = {locations, built_ins};
  return kferry_detail::Token(std::move(step));
}

// From each SpecId to its value, written as in assembly text.
inline Optimizer::PassToken CreateSetSpecConstantDefaultValuePass(
    const std::unordered_map<uint32_t, std::string>& values) {
  if (values.empty()) return kferry_detail::Idle("set-spec-const-default-value");
  std::string flag = "--set-spec-const-default-value=";
  for (const auto& value : values) {
    if (value.second.find(':') != std::string::npos) {
      return kferry_detail::Refusal(flag.c_str(), "\"" + value.second + "\" is no value");
    }
    flag += std::to_string(value.first) + ":" + value.second + " ";
  }
  return kferry_detail::Flag(flag);
}

// From each SpecId to its bits, low word first.
inline Optimizer::PassToken CreateSetSpecConstantDefaultValuePass(
    const std::unordered_map<uint32_t, std::vector<uint32_t>>& values) {
  std::unordered_map<uint32_t, std::string> texts;
  for (const auto& value : values) {
    std::ostringstream text = kferry_detail::PlainStream();
    text << "!0x" << std::hex << std::setfill('0');
    for (size_t index = value.second.size(); index > 0; --index) text << std::setw(8) << value.second[index - 1];
    texts[value.first] = text.str();
  }
  return CreateSetSpecConstantDefaultValuePass(texts);
}

// SPIRV-Tools does not install the definition of the pair. It has two members, descriptor_set and binding.
template <typename Pair = opt::DescriptorSetAndBinding>
Optimizer::PassToken CreateConvertToSampledImagePass(const std::vector<Pair>& pairs) {
  std::string flag = "--convert-to-sampled-image=";
  for (const Pair& pair : pairs) flag += std::to_string(pair.descriptor_set) + ":" + std::to_string(pair.binding) + " ";
  return kferry_detail::Flag(flag);
}

inline Optimizer::PassToken CreateLoopFissionPass(size_t threshold) {
  return kferry_detail::Flag("--loop-fission=" + std::to_string(threshold));
}

inline Optimizer::PassToken CreateLoopFusionPass(size_t most_registers) {
  return kferry_detail::Flag("--loop-fusion=" + std::to_string(most_registers));
}

inline Optimizer::PassToken CreateLoopUnrollPass(bool fully, int factor = 0) {
  if (!fully && factor < 2) return kferry_detail::Idle("loop-unroll");
  const std::string flag = fully ? "--loop-unroll" : "--loop-unroll-partial=" + std::to_string(factor);
  return kferry_detail::Flag(flag);
}

inline Optimizer::PassToken CreateModifyMaximalReconvergencePass(bool add) {
  const std::string flag = "--modify-maximal-reconvergence=";
  return kferry_detail::Flag(flag + (add ? "add" : "remove"));
}

inline Optimizer::PassToken CreateReduceLoadSizePass(double share = 0.9) {
  std::ostringstream flag = kferry_detail::PlainStream();
  flag << "--reduce-load-size=" << std::setprecision(17) << share;
  return kferry_detail::Flag(flag.str());
}

// 0 is no limit.
inline Optimizer::PassToken CreateScalarReplacementPass(uint32_t most_parts = 0) {
  return kferry_detail::Flag("--scalar-replacement=" + std::to_string(most_parts));
}

inline Optimizer::PassToken CreateStructPackingPass(const char* name, const char* rule) {
  if (!name || !rule) return kferry_detail::Refusal("--struct-packing", "a string is null");
  return kferry_detail::Flag(std::string("--struct-packing=") + name + ":" + rule);
}

inline Optimizer::PassToken CreateSwitchDescriptorSetPass(uint32_t from, uint32_t to) {
  const std::string sets = std::to_string(from) + ":" + std::to_string(to);
  return kferry_detail::Flag("--switch-descriptorset=" + sets);
}

}  // namespace spvtools

#endif
