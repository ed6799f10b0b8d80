#include <gmock/gmock.h>

#include <numeric>
#include <random>
#include <thread>

#include "cl_util/open_engine.hpp"
#include "common/error.hpp"
#include "tests/cl_util/probe.h"
#include "tests/support/engines.hpp"

namespace starstream::kernels {
const cl_util::KernelSource& probe();
}

namespace starstream::cl_util {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

std::vector<double> download(Gpu& gpu, const Buffer& buffer, std::size_t count) {
    std::vector<double> values(count);
    gpu.read(buffer, values.data(), count * sizeof(double));
    return values;
}

void apply(Gpu& gpu, const std::unique_ptr<Buffer>& values, ss_u32 count, ProbeAffine map) {
    gpu.launch(gpu.kernel(kernels::probe(), "probe_affine"), (count + PROBE_GROUP - 1) / PROBE_GROUP,
               PROBE_GROUP, {values, count, map});
}

void on_each_gpu(const std::function<void(Gpu&)>& check) {
    for (const Engine& engine : test::device_engines()) {
        SCOPED_TRACE(engine.description);
        check(*engine.gpu);
    }
}

TEST(Gpu, CopiesOfAnySizeComeBackWhole) {
    on_each_gpu([](Gpu& gpu) {
        for (const std::size_t count : {0, 1, 524'288, 1'200'001}) {  // around the staging memory's size
            std::vector<double> values(count);
            std::iota(values.begin(), values.end(), 0.5);
            EXPECT_TRUE(download(gpu, *gpu.upload(values), count) == values) << count;
        }
    });
}

TEST(Gpu, ACopyPastTheEndIsRefused) {
    on_each_gpu([](Gpu& gpu) { EXPECT_THROW(download(gpu, *gpu.allocate(8), 2), std::out_of_range); });
}

TEST(Gpu, LaunchesRunInOrderWithTheirOwnArguments) {
    on_each_gpu([](Gpu& gpu) {
        const auto values = gpu.upload(std::vector{1.0, 2.0, 3.0});
        apply(gpu, values, 3, {2, 0});
        apply(gpu, values, 3, {2, 0});
        const auto fence = gpu.fence();
        apply(gpu, values, 3, {1, 5});
        apply(gpu, values, 2, {-1, 0});
        apply(gpu, values, 0, {0, 0});
        fence->wait();
        fence->wait();
        EXPECT_THAT(download(gpu, *values, 3), ElementsAre(-9, -13, 17));
    });
}

TEST(Gpu, ANewBufferInAFreedOnesPlaceReachesTheKernel) {
    on_each_gpu([](Gpu& gpu) {
        for (int round = 0; round < 20; ++round) {
            const auto values = gpu.upload(std::vector<double>(1 + 1000 * round, round));
            apply(gpu, values, 1, {2, 1});
            EXPECT_THAT(download(gpu, *values, 1), ElementsAre(2 * round + 1));
        }
    });
}

TEST(Gpu, AnotherThreadCanTakeOver) {
    on_each_gpu([](Gpu& gpu) {
        const auto values = gpu.upload(std::vector{1.0});
        std::thread([&] { apply(gpu, values, 1, {3, 0}); }).join();
        EXPECT_THAT(download(gpu, *values, 1), ElementsAre(3));
    });
}

TEST(Gpu, GroupsShareMemoryAndAddAtomically) {
    on_each_gpu([](Gpu& gpu) {
        constexpr std::size_t groups = 10;
        std::vector<ss_u32> numbers(groups * PROBE_GROUP);
        std::iota(numbers.begin(), numbers.end(), 1);
        const auto values = gpu.upload(numbers);
        const auto total = gpu.upload(std::vector<ss_u32>{0});
        gpu.launch(gpu.kernel(kernels::probe(), "probe_group_sums"), groups, PROBE_GROUP, {values, total});
        ss_u32 sum = 0;
        gpu.read(*total, &sum, sizeof sum);
        EXPECT_EQ(sum, 640 * 641 / 2);
    });
}

TEST(Gpu, ArithmeticHasTheHostsBits) {
    constexpr ss_u32 count = 90 * PROBE_GROUP;
    std::mt19937_64 random(7);
    std::vector<double> in(std::size_t{3} * count);
    for (double& x : in) x = 0.5 + 1.5 * static_cast<double>(random() >> 11) * 0x1p-53;
    on_each_gpu([&](Gpu& gpu) {
        const auto inputs = gpu.upload(in);
        const auto outputs = gpu.allocate(count * sizeof(double));
        gpu.launch(gpu.kernel(kernels::probe(), "probe_arithmetic"), count / PROBE_GROUP, PROBE_GROUP,
                   {inputs, outputs, count});
        const std::vector<double> out = download(gpu, *outputs, count);
        for (std::size_t i = 0; i < count; ++i) {
            ASSERT_EQ(out[i], probe_formula(i, in[3 * i], in[3 * i + 1], in[3 * i + 2]))
                << "formula " << i % 9;
        }
    });
}

TEST(Gpu, ProfilesOnlyOnRequest) {
    on_each_gpu([](Gpu& gpu) {
        apply(gpu, gpu.upload(std::vector{1.0}), 1, {1, 1});
        EXPECT_TRUE(gpu.take_profile().empty());
    });
    for (const Device& device : test::usable_devices()) {
        SCOPED_TRACE(label(device));
        const Engine engine = open_engine({.profiling = true}, device);
        const auto values = engine.gpu->upload(std::vector{0.0});
        constexpr int launches = 4200;  // more than are held at one time
        for (int i = 0; i < launches; ++i) apply(*engine.gpu, values, 1, {1, 1});
        const std::vector<KernelTime> profile = engine.gpu->take_profile();
        ASSERT_EQ(profile.size(), 1);
        EXPECT_EQ(profile[0].name, "probe_affine");
        EXPECT_EQ(profile[0].launches, launches);
        EXPECT_GT(profile[0].seconds, 0);
        EXPECT_TRUE(engine.gpu->take_profile().empty());
        EXPECT_THAT(download(*engine.gpu, *values, 1), ElementsAre(launches));
    }
}

TEST(Gpu, ErrorsNameTheDeviceTheCallAndTheCode) {
    for (const Engine& engine : test::device_engines()) {
        Gpu& gpu = *engine.gpu;
        const auto names = [&](const char* call, const char* code) {
            return ThrowsMessage<DeviceError>(
                AllOf(HasSubstr(engine.description), HasSubstr(call), HasSubstr(code)));
        };
        if (engine.description.starts_with("CUDA")) {
            EXPECT_THAT([&] { (void)gpu.allocate(std::size_t{1} << 50); },
                        names("cuMemAlloc", "CUDA_ERROR_OUT_OF_MEMORY (2)"));
        } else {
            // An OpenCL driver may put off an allocation until its first use.
            Kernel& kernel = gpu.kernel(kernels::probe(), "probe_affine");
            EXPECT_THAT([&] { gpu.launch(kernel, 1, 1, {'x'}); },
                        names("clSetKernelArg", "CL_INVALID_ARG_SIZE (-51)"));
        }
        EXPECT_THAT([&] { (void)engine.gpu->kernel(kernels::probe(), "absent"); },
                    ThrowsMessage<DeviceError>(HasSubstr("absent")));
    }
}

TEST(Gpu, AFailedOpenClBuildShowsItsLog) {
    static const KernelSource broken = {"broken", "__kernel void k() { undeclared_name = 1; }", {}};
    const Engine engine = open_engine({.backend = Backend::opencl});
    EXPECT_THAT([&] { (void)engine.gpu->kernel(broken, "k"); },
                ThrowsMessage<DeviceError>(
                    AllOf(HasSubstr("CL_BUILD_PROGRAM_FAILURE (-11)"), HasSubstr("undeclared_name"))));
}

}  // namespace
}  // namespace starstream::cl_util
