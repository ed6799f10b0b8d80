// The CUDA back end's calls, on a machine without a card. What the kernels compute is for tests/cl_util.
#include "tests/cuda_driver/stand_in/driver.hpp"

#include <gmock/gmock.h>

#include <numeric>
#include <thread>

#include "cl_util/driver.hpp"
#include "common/error.hpp"

namespace starstream::kernels {
const cl_util::KernelSource& probe();
}

namespace starstream::cl_util {
namespace {

using stand_in::state;

std::shared_ptr<Gpu> open_card(int ordinal, bool profiling = false) {
    return open_cuda(cuda_inventory().devices.at(ordinal), profiling);
}

TEST(CudaDriver, EachCardIsDescribed) {
    ASSERT_EQ(cuda_inventory().devices.size(), 2U) << cuda_inventory().problem;
    const Device& second = cuda_inventory().devices[1];
    EXPECT_EQ(label(second), "CUDA device 1 (Stand-in)");
    EXPECT_TRUE(second.usable());
    EXPECT_EQ(second.global_memory, 1U << 30);
}

TEST(CudaDriver, CardsMayAlternateAndAnyThreadReleasesAllThatWasTaken) {
    std::vector<int> values(3'000'000);
    std::iota(values.begin(), values.end(), 0);
    std::shared_ptr<Gpu> first = open_card(0);
    std::shared_ptr<Gpu> second = open_card(1);
    std::unique_ptr<Buffer> buffer = first->upload(values);
    std::unique_ptr<Fence> fence = first->fence();
    second->finish();
    fence->wait();
    std::vector<int> tail(values.size() - 5);
    first->read(*buffer, tail.data(), tail.size() * sizeof(int), 5 * sizeof(int));
    EXPECT_TRUE(std::equal(tail.begin(), tail.end(), values.begin() + 5));
    std::thread([&] {
        fence.reset();
        buffer.reset();
        first.reset();
        second.reset();
    }).join();
    EXPECT_THAT(state().live, testing::IsEmpty());
}

TEST(CudaDriver, ARepeatedSequenceBecomesAGraphOfTheSameLaunches) {
    const std::shared_ptr<Gpu> gpu = open_card(0);
    state().launches.clear();
    std::vector<stand_in::Launch> expected;
    for (const int value : {1, 1, 2, 1}) {
        gpu->launch_sequence([&] {
            gpu->launch(gpu->kernel(kernels::probe(), "probe_affine"), 3, 64, {value});
            gpu->launch(gpu->kernel(kernels::probe(), "probe_group_sums"), 5, 32, {7});
        });
        expected.insert(expected.end(), {{"probe_affine", 3, 64, value}, {"probe_group_sums", 5, 32, 7}});
    }
    EXPECT_EQ(state().launches, expected);
    EXPECT_EQ(state().graph_launches, 2);
}

TEST(CudaDriver, KernelsAreLoadedOnceForACardAndTimedOnRequest) {
    const int before = state().modules;
    for (int opening = 0; opening < 2; ++opening) {
        const std::shared_ptr<Gpu> gpu = open_card(1, true);
        gpu->launch(gpu->kernel(kernels::probe(), "probe_affine"), 1, 64, {0});
        EXPECT_DOUBLE_EQ(gpu->take_profile().at(0).seconds, 0.002);
    }
    EXPECT_EQ(state().modules, before + 1);
}

TEST(CudaDriver, AFailureNamesTheCardAndTheCall) {
    EXPECT_THAT(
        [] { static_cast<void>(open_card(0)->allocate(std::size_t{1} << 31)); },
        testing::ThrowsMessage<DeviceError>(
            "CUDA device 0 (Stand-in): cuMemAlloc for 2147483648 bytes failed with A_NAME (2): a cause"));
}

}  // namespace
}  // namespace starstream::cl_util
