#include "cl_util/selection.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <random>

#include "common/error.hpp"
#include "common/log.hpp"

namespace starstream::cl_util {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr const char* amd = "Advanced Micro Devices, Inc.";
constexpr const char* nvidia = "NVIDIA Corporation";

Device gpu(const std::string& name, const std::string& vendor, int units, const std::string& problem = "") {
    Device device;
    device.name = name;
    device.vendor = vendor;
    device.compute_units = units;
    device.clock_mhz = 1500;
    device.problem = problem;
    return device;
}

Device integrated(Device device) {
    device.integrated = true;
    return device;
}

Device on_bus(Device device, std::uint32_t bus) {
    device.pci_address = bus << 16;
    return device;
}

Device cpu(const std::string& name) {
    Device device = integrated(gpu(name, "AuthenticAMD", 256));
    device.type = DeviceType::cpu;
    return device;
}

/// A made-up machine, at first without any driver.
class Selection : public testing::Test {
protected:
    void SetUp() override {
        old_sink = log::set_sink([this](log::Level, std::string_view line) { messages.emplace_back(line); });
    }
    void TearDown() override { log::set_sink(old_sink); }

    void add_cuda(Device device) {
        device.backend = Backend::cuda;
        device.index = static_cast<int>(cuda.devices.size());
        cuda.devices.push_back(device);
    }

    void add_platform(const std::string& name, const std::string& vendor, std::vector<Device> devices) {
        for (std::size_t i = 0; i < devices.size(); ++i) {
            devices[i].platform = static_cast<int>(opencl.platforms.size());
            devices[i].index = static_cast<int>(i);
        }
        opencl.platforms.push_back(
            {name, vendor, "", "", devices, devices.empty() ? "nothing plugged in" : ""});
        opencl.problem.clear();
    }

    void add_mixed_platforms() {
        add_platform("Portable Computing Language", "The pocl project", {cpu("pocl")});
        add_platform("Intel(R) OpenCL", "Intel(R) Corporation", {integrated(gpu("uhd", "Intel(R)", 4096))});
        add_platform("AMD Accelerated Parallel Processing", amd,
                     {cpu("ryzen"), gpu("small radeon", amd, 20), gpu("big radeon", amd, 60)});
        add_platform("NVIDIA CUDA", nvidia,
                     {gpu("geforce", nvidia, 40), gpu("broken", nvidia, 99, "no FP64")});
    }

    Hardware hardware() {
        return {[this]() -> const CudaInventory& {
                    drivers += 'c';
                    return cuda;
                },
                [this]() -> const OpenClInventory& {
                    drivers += 'o';
                    return opencl;
                }};
    }

    const Device* find(const EngineRequest& request) { return choose_device(request, hardware()); }

    /// The names of the devices that are tried, if each fails.
    std::vector<std::string> tried(const EngineRequest& request) {
        std::vector<Device> failed;
        for (std::optional<Device> next = *find(request); next;
             next = choose_instead(request, failed, hardware()))
            failed.push_back(*next);
        std::vector<std::string> names(failed.size());
        std::ranges::transform(failed, names.begin(), &Device::name);
        return names;
    }

    /// The chosen device's name, "the CPU", or the error.
    std::string choose(const EngineRequest& request) {
        try {
            const Device* device = find(request);
            return device != nullptr ? device->name : "the CPU";
        } catch (const DeviceError& error) {
            return std::string("error: ") + error.what();
        }
    }

    std::string assign(const AssignedGpu& assigned, Backend backend = Backend::automatic) {
        return choose(
            {.backend = backend, .platform = 0, .device = 0, .under_boinc = true, .assigned = assigned});
    }

    CudaInventory cuda = {{}, "no NVIDIA driver"};
    OpenClInventory opencl = {{}, "no loader"};
    std::string drivers;  ///< a letter for each time that one was asked for
    std::vector<std::string> messages;
    log::Sink old_sink;
};

TEST_F(Selection, AutoTakesTheBestCudaDeviceAndNeverLoadsOpenCl) {
    add_mixed_platforms();
    add_cuda(gpu("small", "NVIDIA", 20));
    add_cuda(gpu("big", "NVIDIA", 80));
    add_cuda(gpu("twin", "NVIDIA", 80));
    add_cuda(gpu("old", "NVIDIA", 200, "too old"));
    EXPECT_EQ(choose({}), "big");
    EXPECT_EQ(choose({.device = 0}), "small");
    EXPECT_EQ(choose({.device = 3}), "error: CUDA device 3 (old) cannot be used: too old");
    EXPECT_EQ(drivers.find('o'), std::string::npos);
}

TEST_F(Selection, OpenClNeverLoadsCuda) {
    add_mixed_platforms();
    add_cuda(gpu("cuda", "NVIDIA", 80));
    EXPECT_EQ(choose({.backend = Backend::opencl}), "geforce");
    EXPECT_EQ(choose({.platform = 2}), "big radeon");
    EXPECT_EQ(choose({.platform = 2, .device = 1}), "small radeon");
    EXPECT_EQ(drivers.find('c'), std::string::npos);
}

TEST_F(Selection, TheCpuShortJobsAndCpuTasksLoadNoDriver) {
    add_cuda(gpu("cuda", "NVIDIA", 80));
    EXPECT_EQ(choose({.backend = Backend::cpu, .platform = 9, .device = 9}), "the CPU");
    EXPECT_EQ(choose({.short_job = true}), "the CPU");
    EXPECT_EQ(choose({.device = 0, .under_boinc = true}), "the CPU");
    EXPECT_THAT(choose({.backend = Backend::cuda, .under_boinc = true}), HasSubstr("assigned no GPU"));
    EXPECT_EQ(drivers, "");
    EXPECT_EQ(choose({.device = 0, .short_job = true}), "cuda");
    EXPECT_EQ(choose({.backend = Backend::cuda, .short_job = true}), "cuda");
}

TEST_F(Selection, AutoUsesOpenClWhereCudaCannotRun) {
    add_mixed_platforms();
    EXPECT_EQ(choose({}), "geforce");
    add_cuda(gpu("old", "NVIDIA", 40, "too old"));
    EXPECT_EQ(choose({}), "geforce");
    EXPECT_EQ(choose({.device = 0}), "geforce");
    EXPECT_THAT(choose({.backend = Backend::cuda}), HasSubstr("too old"));
}

TEST_F(Selection, OnlyANamedBackEndTakesAnOpenClCpu) {
    add_platform("Portable Computing Language", "The pocl project", {cpu("pocl")});
    EXPECT_THAT(choose({}), AllOf(HasSubstr("no GPU was found"), HasSubstr("no NVIDIA driver")));
    EXPECT_THAT(choose({.platform = 0}), HasSubstr("is a CPU"));
    EXPECT_EQ(choose({.backend = Backend::opencl}), "pocl");

    add_platform("Clover", "Mesa", {gpu("old radeon", "AMD", 8, "it lacks FP64")});
    EXPECT_THAT(choose({}), HasSubstr("(old radeon) cannot be used: it lacks FP64"));
    EXPECT_EQ(choose({.backend = Backend::opencl}), "pocl");
}

TEST_F(Selection, AnIntegratedGpuMustBeAskedFor) {
    add_platform("Intel(R) OpenCL", "Intel(R) Corporation", {integrated(gpu("uhd", "Intel(R)", 24))});
    EXPECT_THAT(choose({}), HasSubstr("is integrated"));
    EXPECT_EQ(choose({.device = 0}), "uhd");
    EXPECT_EQ(choose({.vendor = "intel"}), "uhd");
    EXPECT_EQ(choose({.backend = Backend::opencl}), "uhd");
}

TEST_F(Selection, AVendorIsAnyPartOfTheNameInAnyCase) {
    add_mixed_platforms();
    add_platform("rusticl", "Mesa/X.org", {gpu("mali", "Arm", 4)});
    EXPECT_EQ(choose({.vendor = "micro DEVICES"}), "big radeon");
    EXPECT_EQ(choose({.vendor = "amd", .device = 1}), "small radeon");
    EXPECT_EQ(choose({.vendor = "ARM"}), "mali");
    EXPECT_EQ(choose({.backend = Backend::opencl, .vendor = "PoCL"}), "pocl");
    EXPECT_EQ(choose({.platform = 3, .vendor = "amd"}), "geforce");
    EXPECT_THAT(messages, IsEmpty());
}

TEST_F(Selection, AnAbsentVendorWarnsAndTakesTheDefault) {
    add_mixed_platforms();
    add_cuda(gpu("cuda", "NVIDIA", 40));
    EXPECT_EQ(choose({.backend = Backend::opencl, .vendor = "Acme"}), "geforce");
    EXPECT_EQ(choose({.vendor = "Acme"}), "cuda");
    EXPECT_THAT(messages, ElementsAre(HasSubstr("Acme"), HasSubstr("Acme")));
}

TEST_F(Selection, AnAbsentIndexListsWhatExists) {
    EXPECT_EQ(choose({.device = 1}), "error: there is no CUDA device 1: no NVIDIA driver");
    EXPECT_EQ(choose({.platform = 0}), "error: there is no OpenCL platform 0: no loader");
    EXPECT_EQ(choose({.backend = Backend::opencl}), "error: there is no OpenCL platform: no loader");
    add_mixed_platforms();
    add_platform("Empty", "Acme", {});
    add_cuda(gpu("cuda", "NVIDIA", 40));
    EXPECT_EQ(choose({.device = -1}), "error: there is no CUDA device -1: the choices are 0 (cuda)");
    EXPECT_EQ(choose({.platform = 3, .device = 2}),
              "error: there is no OpenCL platform 3 device 2: the choices are 0 (geforce), 1 (broken)");
    EXPECT_THAT(choose({.platform = 5}),
                AllOf(HasSubstr("platform 5"), HasSubstr("3 (NVIDIA CUDA), 4 (Empty)")));
    EXPECT_THAT(choose({.platform = 4}), HasSubstr("nothing plugged in"));
}

TEST_F(Selection, AnAssignedGpuOutranksTheFlagsAndIsCountedAmongGpus) {
    add_mixed_platforms();
    add_platform("rusticl", "Mesa/X.org", {gpu("mali", "Arm", 4), gpu("mesa radeon", "AMD", 20)});
    EXPECT_EQ(assign({"ATI", 7, 0}), "small radeon");
    EXPECT_EQ(assign({"ATI", 7, 1}), "big radeon");
    EXPECT_EQ(assign({"intel_gpu", 0, 0}), "uhd");
    EXPECT_EQ(assign({"Arm", 0, 0}), "mali");
    EXPECT_THAT(assign({"ATI", 2, 2}), HasSubstr("the assigned ATI GPU 2 was not found"));
    EXPECT_THAT(assign({"ATI", 0, 0}, Backend::cuda), HasSubstr("CUDA cannot run"));
    EXPECT_EQ(drivers.find('c'), std::string::npos);
}

TEST_F(Selection, AnAssignedNvidiaCardRunsCudaIfItCanAndIsNeverSwapped) {
    add_mixed_platforms();
    EXPECT_EQ(assign({"NVIDIA", 0, 0}), "geforce");
    EXPECT_THAT(assign({"NVIDIA", 1, 1}), HasSubstr("(broken) cannot be used"));
    add_cuda(gpu("old", "NVIDIA", 40, "too old"));
    add_cuda(gpu("new", "NVIDIA", 40));
    EXPECT_EQ(assign({"NVIDIA", 1, 0}), "new");
    EXPECT_EQ(assign({"NVIDIA", 1, 0}, Backend::opencl), "geforce");
    EXPECT_EQ(assign({"NVIDIA", 0, 0}), "geforce");
    EXPECT_THAT(assign({"NVIDIA", 0, 0}, Backend::cuda), HasSubstr("too old"));
    EXPECT_THAT(assign({"NVIDIA", 2, 0}), HasSubstr("there is no CUDA device 2"));
}

TEST_F(Selection, AGpuWithDoublesGoesFirstUnlessItIsIntegrated) {
    Device small = gpu("small", amd, 4);
    small.fp64 = "cl_khr_fp64";
    add_platform("Intel", "Intel", {gpu("arc", "Intel", 512)});
    add_platform("ROCm", amd, {integrated(small)});
    EXPECT_EQ(choose({}), "arc");
    opencl.platforms[1].devices[0].integrated = false;
    EXPECT_THAT(tried({}), ElementsAre("small", "arc"));
}

TEST_F(Selection, AnUnusableDriverHidesNoOtherForItsCard) {
    add_platform("Clover", "Mesa", {gpu("mesa a", "AMD", 60, "too old"), gpu("mesa b", "AMD", 80)});
    add_platform("ROCm", amd, {gpu("rocm a", amd, 30), gpu("rocm b", amd, 40)});
    EXPECT_EQ(assign({"ATI", 0, 0}), "rocm a");
    EXPECT_EQ(choose({.device = 0}), "rocm a");
    EXPECT_THAT(choose({.platform = 0, .device = 0}), HasSubstr("too old"));
}

TEST_F(Selection, AFailedDriverGivesWayToTheNextButANamedCardIsNeverSwapped) {
    add_platform("rusticl", "Mesa", {gpu("mesa a", "AMD", 60), gpu("mesa b", "AMD", 80)});
    add_platform("ROCm", amd, {gpu("rocm a", amd, 30), gpu("rocm b", amd, 40)});
    add_platform("Portable Computing Language", "The pocl project", {cpu("pocl")});
    EXPECT_THAT(tried({.backend = Backend::opencl}), ElementsAre("mesa b", "mesa a", "rocm b", "rocm a"));
    EXPECT_THAT(tried({.device = 0}), ElementsAre("mesa a", "rocm a"));
    EXPECT_THAT(tried({.platform = 0, .device = 1}), ElementsAre("mesa b"));
    EXPECT_THAT(tried({.assigned = AssignedGpu{"ATI", 1, 1}}), ElementsAre("mesa b", "rocm b"));
    EXPECT_THAT(tried({.assigned = AssignedGpu{"ATI", 3, 1}}), ElementsAre("rocm b", "mesa b"));

    add_cuda(gpu("cuda", "NVIDIA", 40));
    EXPECT_THAT(tried({.device = 0}), ElementsAre("cuda"));
    add_platform("NVIDIA CUDA", nvidia, {gpu("geforce", nvidia, 99)});
    EXPECT_THAT(tried({.device = 0}), ElementsAre("cuda", "geforce"));
    EXPECT_THAT(tried({.assigned = AssignedGpu{"NVIDIA", 0, 0}}), ElementsAre("cuda", "geforce"));
}

TEST_F(Selection, AnAddressTellsCardsApartWhereDriversListThemDifferently) {
    add_platform("rusticl", "Mesa",
                 {on_bus(gpu("mesa old", "AMD", 8), 1), on_bus(gpu("mesa new", "AMD", 60), 2)});
    add_platform("ROCm", amd, {on_bus(gpu("rocm new", amd, 30), 2)});
    EXPECT_THAT(tried({.assigned = AssignedGpu{"ATI", 0, 0}}), ElementsAre("mesa old"));
    EXPECT_THAT(tried({.assigned = AssignedGpu{"ATI", 1, 1}}), ElementsAre("mesa new", "rocm new"));
    EXPECT_THAT(tried({.assigned = AssignedGpu{"ATI", 2, 0}}), ElementsAre("rocm new", "mesa new"));
}

TEST_F(Selection, OnAnyMachineAChoiceIsUsableAndIsWhatWasAskedFor) {
    std::mt19937 random(11);
    const auto pick = [&](unsigned count) { return static_cast<int>(random() % count); };
    const auto any_device = [&] {
        return gpu("gpu", pick(2) ? amd : nvidia, pick(99), pick(3) ? "" : "broken");
    };
    int chosen = 0;
    for (int round = 0; round < 2000; ++round) {
        cuda.devices.clear();
        opencl.platforms.clear();
        for (int i = pick(3); i > 0; --i) add_cuda(any_device());
        for (int i = pick(4); i > 0; --i) {
            std::vector<Device> devices;
            for (int j = pick(4); j > 0; --j) devices.push_back(pick(4) ? any_device() : cpu("cpu"));
            add_platform("platform", "vendor", devices);
        }
        EngineRequest request = {.backend =
                                     std::array{Backend::automatic, Backend::cuda, Backend::opencl}[pick(3)]};
        if (pick(3) == 0 && request.backend != Backend::cuda) request.platform = pick(4) - 1;
        if (pick(3) == 0) request.device = pick(4) - 1;
        if (choose(request).starts_with("error: ")) continue;

        ++chosen;
        const Device& device = *find(request);
        ASSERT_TRUE(device.usable());
        if (device.backend == Backend::cuda ||
            request.platform) {  // another driver may number the card otherwise
            ASSERT_EQ(device.index, request.device.value_or(device.index));
        }
        ASSERT_EQ(device.platform, request.platform.value_or(device.platform));
        ASSERT_TRUE(request.backend == Backend::automatic ? device.type == DeviceType::gpu
                                                          : device.backend == request.backend);
    }
    EXPECT_GT(chosen, 500);
}

}  // namespace
}  // namespace starstream::cl_util
