// Runs each of the optimizer's passes on a shader, and prints whether the result is valid.
#include <iostream>
#include <spirv-tools/optimizer.hpp>

#include "shaders.h"

namespace spvtools {
namespace opt {
// No installed header defines it.
struct DescriptorSetAndBinding {
  uint32_t descriptor_set;
  uint32_t binding;
};
}  // namespace opt
}  // namespace spvtools

using namespace spvtools;

static void Run(const char* shader, const char* name, Optimizer::PassToken pass) {
  const SpirvTools tools(SPV_ENV_UNIVERSAL_1_3);
  Optimizer optimizer(SPV_ENV_UNIVERSAL_1_3);
  std::vector<uint32_t> before, after;
  tools.Assemble(shader, &before);
  optimizer.SetMessageConsumer([](spv_message_level_t, const char*, const spv_position_t&, const char*) {});
  const bool has_run = optimizer.RegisterPass(std::move(pass)).Run(before.data(), before.size(), &after);
  std::cout << name << ": " << (!has_run ? "failed" : tools.Validate(after) ? "valid" : "invalid") << "\n";
}

#define RUN_ON(shader, pass) Run(shader, #pass, pass)
#define RUN(pass) RUN_ON(kFragment, pass)

int main() {
  std::unordered_set<uint32_t> locations, built_ins;
  const std::unordered_map<uint32_t, std::string> values = {{7, "2"}};
  RUN(CreateAggressiveDCEPass());
  RUN(CreateAmdExtToKhrPass());
  RUN(CreateAnalyzeLiveInputPass(&locations, &built_ins));
  RUN(CreateBlockMergePass());
  RUN(CreateCCPPass());
  RUN(CreateCFGCleanupPass());
  RUN(CreateCanonicalizeIdsPass());
  RUN(CreateCodeSinkingPass());
  RUN(CreateCombineAccessChainsPass());
  RUN(CreateCompactIdsPass());
  RUN(CreateConvertRelaxedToHalfPass());
  RUN(CreateConvertToSampledImagePass(std::vector<opt::DescriptorSetAndBinding>{{3, 4}}));
  RUN(CreateCopyPropagateArraysPass());
  RUN(CreateDeadBranchElimPass());
  RUN(CreateDeadInsertElimPass());
  RUN(CreateDeadVariableEliminationPass());
  RUN(CreateDescriptorArrayScalarReplacementPass());
  RUN(CreateDescriptorCompositeScalarReplacementPass());
  RUN(CreateDescriptorScalarReplacementPass());
  RUN(CreateEliminateDeadConstantPass());
  RUN(CreateEliminateDeadFunctionsPass());
  RUN(CreateEliminateDeadInputComponentsPass());
  RUN(CreateEliminateDeadInputComponentsSafePass());
  RUN(CreateEliminateDeadMembersPass());
  RUN_ON(kVertex, CreateEliminateDeadOutputComponentsPass());
  RUN_ON(kVertex, CreateEliminateDeadOutputStoresPass(&locations, &built_ins));
  RUN(CreateFixFuncCallArgumentsPass());
  RUN(CreateFixStorageClassPass());
  RUN(CreateFlattenDecorationPass());
  RUN(CreateFoldSpecConstantOpAndCompositePass());
  RUN(CreateFreezeSpecConstantValuePass());
  RUN(CreateGraphicsRobustAccessPass());
  RUN(CreateIfConversionPass());
  RUN(CreateInlineExhaustivePass());
  RUN(CreateInlineOpaquePass());
  RUN(CreateInsertExtractElimPass());
  RUN(CreateInterfaceVariableScalarReplacementPass());
  RUN(CreateInterpolateFixupPass());
  RUN(CreateInvocationInterlockPlacementPass());
  RUN(CreateLegalizeMultidimArrayPass());
  RUN(CreateLocalAccessChainConvertPass());
  RUN(CreateLocalMultiStoreElimPass());
  RUN(CreateLocalRedundancyEliminationPass());
  RUN(CreateLocalSingleBlockLoadStoreElimPass());
  RUN(CreateLocalSingleStoreElimPass());
  RUN(CreateLoopInvariantCodeMotionPass());
  RUN(CreateLoopPeelingPass());
  RUN(CreateLoopUnrollPass(true));
  RUN(CreateLoopUnswitchPass());
  RUN(CreateMergeReturnPass());
  RUN(CreateModifyMaximalReconvergencePass(false));
  RUN(CreateNullPass());
  RUN(CreateOpExtInstWithForwardReferenceFixupPass());
  RUN(CreatePrivateToLocalPass());
  RUN(CreatePropagateLineInfoPass());
  RUN(CreateReduceLoadSizePass());
  RUN(CreateRedundancyEliminationPass());
  RUN(CreateRedundantLineInfoElimPass());
  RUN(CreateRelaxFloatOpsPass());
  RUN(CreateRemoveDontInlinePass());
  RUN(CreateRemoveDuplicatesPass());
  RUN(CreateRemoveUnusedInterfaceVariablesPass());
  RUN(CreateReplaceDescArrayAccessUsingVarIndexPass());
  RUN(CreateReplaceInvalidOpcodePass());
  RUN(CreateResolveBindingConflictsPass());
  RUN(CreateSSARewritePass());
  RUN(CreateScalarReplacementPass());
  RUN(CreateSetSpecConstantDefaultValuePass(values));
  RUN(CreateSimplificationPass());
  RUN(CreateSplitCombinedImageSamplerPass());
  RUN(CreateSpreadVolatileSemanticsPass());
  RUN(CreateStrengthReductionPass());
  RUN(CreateStripDebugInfoPass());
  RUN(CreateStripNonSemanticInfoPass());
  RUN(CreateStripReflectInfoPass());
  RUN(CreateStructPackingPass("absent", "std140"));
  RUN(CreateSwitchDescriptorSetPass(0, 1));
  RUN(CreateTrimCapabilitiesPass());
  RUN(CreateUnifyConstantPass());
  RUN(CreateUpgradeMemoryModelPass());
  RUN(CreateVectorDCEPass());
  RUN(CreateWorkaround1209Pass());
  RUN(CreateWrapOpKillPass());

  // kferry cannot run these, but programs that name them must build.
  CreateConvertToUntypedPass();
  CreateLoopFissionPass(10);
  CreateLoopFusionPass(10);
}
