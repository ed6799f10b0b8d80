// The real drivers, sound and faulty. A driver loads once, so each case runs in a process of its own.
#include "cl_util/open_engine.hpp"

#include <gmock/gmock.h>

#include <cstdlib>
#include <iostream>
#include <map>

#include "common/error.hpp"
#include "tests/cl_util/probe.h"

namespace starstream::kernels {
const cl_util::KernelSource& probe();
}

namespace starstream::cl_util {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using Environment = std::map<std::string, std::string>;

/// Opens an engine, doubles 1.0 three times on its GPU, and tells standard error how that went. With the
/// variable SQUARE, it makes a subnormal float instead.
[[noreturn]] void report(const Environment& environment, const EngineRequest& request) {
    setenv("CUDA_VISIBLE_DEVICES", "", 1);  // a machine with a real GPU is then like one without
    setenv("OCL_ICD_VENDORS", "pocl.icd", 1);
    setenv("OPENCL_LAYERS", FAULTY_OPENCL_LAYER, 1);
    for (const auto& [name, value] : environment) setenv(name.c_str(), value.c_str(), 1);
    try {
        const Engine engine = open_engine(request);
        std::cerr << "engine: " << engine.description << '\n';
        if (Gpu* gpu = engine.gpu.get(); gpu != nullptr && environment.contains("SQUARE")) {
            float value = 1e-20F;
            const auto buffer = gpu->upload(std::array{value});
            gpu->launch(gpu->kernel(kernels::probe(), "probe_square"), 1, PROBE_GROUP, {buffer});
            gpu->read(*buffer, &value, sizeof value);
            std::cerr << (value == 0 ? "flushed" : "kept") << '\n';
        } else if (gpu != nullptr) {
            double value = 1;
            const auto buffer = gpu->upload(std::array{value});
            Kernel& kernel = gpu->kernel(kernels::probe(), "probe_affine");
            for (int i = 0; i < 3; ++i)
                gpu->launch(kernel, 1, PROBE_GROUP, {buffer, ss_u32{1}, ProbeAffine{2, 0}});
            gpu->read(*buffer, &value, sizeof value);
            std::cerr << (value == 8 ? "right" : "wrong") << " result\n";
        }
    } catch (const Error& error) {
        std::cerr << "thrown: " << error.what() << '\n';
    }
    std::_Exit(0);
}

void expect_report(const Environment& environment, const EngineRequest& request,
                   const testing::Matcher<const std::string&>& expected) {
    testing::GTEST_FLAG(death_test_style) = "threadsafe";  // a new process, not a fork
    EXPECT_EXIT(report(environment, request), testing::ExitedWithCode(0), expected);
}

auto falls_back(const std::string& reason) {
    return AllOf(HasSubstr("Using the CPU: "), HasSubstr(reason), HasSubstr("engine: CPU, "));
}

auto throws(const std::string& reason) {
    return AllOf(HasSubstr("thrown: "), HasSubstr(reason), Not(HasSubstr("Using the CPU")));
}

TEST(OpenEngine, PoclIsTakenOnlyByName) {
    expect_report({}, {}, falls_back("no GPU was found"));
    expect_report({}, {.backend = Backend::opencl, .vendor = "POCL"},
                  AllOf(HasSubstr("engine: OpenCL platform 0 device 0"), HasSubstr("right result")));
}

TEST(OpenEngine, AMissingDeviceIsAnErrorOnlyForANamedBackEnd) {
    expect_report({}, {.platform = 3}, falls_back("the choices are 0 (Portable Computing Language)"));
    expect_report({}, {.backend = Backend::opencl, .device = 3}, throws("no OpenCL platform 0 device 3"));
    expect_report({}, {.backend = Backend::cuda}, throws("no CUDA device"));
    expect_report({}, {.backend = Backend::cuda, .assigned = AssignedGpu{"NVIDIA", 0, 0}},
                  falls_back("no CUDA device 0"));
    expect_report({{"OCL_ICD_VENDORS", "absent.icd"}}, {.backend = Backend::opencl},
                  throws("no OpenCL driver is installed"));
}

TEST(OpenEngine, TheEnvironmentGivesTheDefaultDevice) {
    const Environment two = {
        {"FAULTY_OPENCL_GPU", "AMD"}, {"POCL_DEVICES", "pthread pthread"}, {"STARSTREAM_DEVICE", "1"}};
    expect_report(two, {}, HasSubstr("engine: OpenCL platform 0 device 1"));
    expect_report(two, {.device = 0}, HasSubstr("engine: OpenCL platform 0 device 0"));
    expect_report(two, {.assigned = AssignedGpu{"ATI", 0, 0}},
                  HasSubstr("engine: OpenCL platform 0 device 0"));
    expect_report({{"STARSTREAM_DEVICE", "1st"}}, {}, throws("STARSTREAM_DEVICE is \"1st\""));
}

TEST(OpenEngine, AGpuWithoutDoublesIsOpenedAndCannotBuildThem) {
    expect_report({{"FAULTY_OPENCL_GPU", "AMD"}, {"FAULTY_OPENCL_NO_FP64", "1"}}, {},
                  AllOf(HasSubstr("engine: OpenCL"), throws("no_double_here")));
}

TEST(OpenEngine, AGpuThatFlushesSubnormalsIsOpenedAndDoesFlush) {
    expect_report({{"FAULTY_OPENCL_GPU", "AMD"}, {"SQUARE", ""}}, {}, HasSubstr("kept"));
    expect_report({{"FAULTY_OPENCL_GPU", "AMD"}, {"SQUARE", ""}, {"FAULTY_OPENCL_FLUSH", "1"}}, {},
                  HasSubstr("flushed"));
}

TEST(OpenEngine, InjectedFaultsReachTheCaller) {
    const EngineRequest opencl = {.backend = Backend::opencl};
    expect_report({{"FAULTY_OPENCL_BUILD_AFTER", "0"}}, opencl, throws("injected build failure"));
    expect_report({{"FAULTY_OPENCL_WRONG_AFTER", "3"}}, opencl, HasSubstr("wrong result"));
    expect_report({{"FAULTY_OPENCL_LOST_AFTER", "3"}}, opencl, HasSubstr("right result"));
    expect_report(
        {{"FAULTY_OPENCL_LOST_AFTER", "2"}}, opencl,
        AllOf(HasSubstr("the OpenCL driver reports: injected device loss"),
              throws("clEnqueueNDRangeKernel for probe_affine failed with CL_OUT_OF_RESOURCES (-5)")));
}

TEST(OpenEngine, ImpossibleCpuSettingsAreRefused) {
    const Simd foreign = best_simd() == Simd::neon ? Simd::avx2 : Simd::neon;
    EXPECT_THROW((void)open_engine({.backend = Backend::cpu, .simd = foreign}), InputError);
    EXPECT_THROW((void)open_engine({.backend = Backend::cpu, .threads = -1}), InputError);
    EXPECT_EQ(open_engine({.backend = Backend::cpu, .simd = Simd::scalar, .threads = 3}).description,
              "CPU, scalar, 3 threads");
}

}  // namespace
}  // namespace starstream::cl_util
