// The CUDA back end of a build without the CUDA Toolkit.
#include "cl_util/driver.hpp"
#include "common/error.hpp"

namespace starstream::cl_util {

const CudaInventory& cuda_inventory() {
    static const CudaInventory none = {{}, "this program was built without CUDA"};
    return none;
}

std::shared_ptr<Gpu> open_cuda(const Device&, bool) { throw DeviceError(cuda_inventory().problem); }

}  // namespace starstream::cl_util
