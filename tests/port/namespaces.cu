#include <cub/cub.cuh>
#include <cub/block/specializations/block_scan_raking.cuh>
#include <thrust/system/cuda/execution_policy.h>
#include <cooperative_groups.h>
namespace cg = cooperative_groups;
namespace device = ::thrust::system::cuda;
using namespace cub;
namespace app { namespace cuda { int par; } struct Lion { int cub; }; }
auto policy() { return thrust::cuda::par.on(0); }
int own(app::Lion lion) { return app::cuda::par + lion.cub; }
__global__ void k() { auto block = cg::this_thread_block(); cg::wait(block); ::cub::NullType none; }
