// A layer for the OpenCL loader that makes a real device (PoCL's) misbehave, so that tests can run the
// real programs against a bad GPU. Point the loader at it, and choose faults, in the environment:
//
//   OPENCL_LAYERS=build/tests/libfaulty_opencl.so   (an absolute path; CMake target faulty_opencl)
//   FAULTY_OPENCL_GPU=VENDOR     every device is a discrete GPU of that vendor, so `auto` takes it and a
//                                BOINC client sees it ("AMD" gives type ATI). For two of them, add
//                                POCL_DEVICES="pthread pthread".
//   FAULTY_OPENCL_NO_FP64=1      no device has double precision, and a kernel that names a double fails to
//   build FAULTY_OPENCL_FLUSH=1        devices claim neither subnormal floats nor FMA, and are asked to flush
//   the former FAULTY_OPENCL_BUILD_AFTER=N  builds fail, with a compiler's log, once N have succeeded
//   FAULTY_OPENCL_WRONG_AFTER=N  numbers read back are off by about 1e-6, once N kernels were launched
//   FAULTY_OPENCL_LOST_AFTER=N   launch N + 1 and all later commands fail, and the error callback is called
//   FAULTY_OPENCL_FIRST_ONLY=1   the three above spare every platform but the first
//   FAULTY_OPENCL_LOG=FILE       appends "device I" for each context made, and "launch NAME" for each launch
//
// tests/cli/faulty_opencl.py builds this environment for pytest.
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_layer.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <string>

namespace {

cl_icd_dispatch driver;  // the functions beneath this layer
cl_icd_dispatch layer;
std::atomic<long> builds = 0;
std::atomic<long> launches = 0;
std::atomic<bool> lost = false;
std::atomic<bool> spared = false;  // the latest context

using ErrorCallback = void(CL_CALLBACK*)(const char*, const void*, std::size_t, void*);
ErrorCallback report_error = nullptr;
void* report_data = nullptr;

const char* setting(const std::string& name) { return std::getenv(("FAULTY_OPENCL_" + name).c_str()); }

bool reached(const std::string& name, long count) {
    const char* const limit = setting(name);
    return limit != nullptr && !spared && count >= std::strtol(limit, nullptr, 10);
}

void record(const std::string& line) {
    if (const char* path = setting("LOG")) std::ofstream(path, std::ios::app) << line << '\n';
}

/// Where a clGet...Info call wants its answer.
struct Answer {
    std::size_t room;
    void* value;
    std::size_t* size;

    [[nodiscard]] cl_int bytes(const void* data, std::size_t count) const {
        if (size != nullptr) *size = count;
        if (value == nullptr) return CL_SUCCESS;
        if (room < count) return CL_INVALID_VALUE;
        std::memcpy(value, data, count);
        return CL_SUCCESS;
    }
    [[nodiscard]] cl_int text(const char* words) const { return bytes(words, std::strlen(words) + 1); }
    template <typename T>
    [[nodiscard]] cl_int number(T x) const {
        return bytes(&x, sizeof x);
    }
};

cl_int get_device_ids(cl_platform_id platform, cl_device_type type, cl_uint room, cl_device_id* ids,
                      cl_uint* count) {
    if (setting("GPU") != nullptr) {
        if ((type & (CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_DEFAULT)) == 0) return CL_DEVICE_NOT_FOUND;
        type = CL_DEVICE_TYPE_ALL;
    }
    return driver.clGetDeviceIDs(platform, type, room, ids, count);
}

cl_int get_device_info(cl_device_id device, cl_device_info what, std::size_t room, void* value,
                       std::size_t* size) {
    const Answer answer{room, value, size};
    if (const char* vendor = setting("GPU")) {
        if (what == CL_DEVICE_TYPE) return answer.number<cl_device_type>(CL_DEVICE_TYPE_GPU);
        if (what == CL_DEVICE_VENDOR) return answer.text(vendor);
        if (what == CL_DEVICE_HOST_UNIFIED_MEMORY) return answer.number<cl_bool>(CL_FALSE);
    }
    if (setting("NO_FP64") != nullptr) {
        if (what == CL_DEVICE_EXTENSIONS) return answer.text("cl_khr_icd");
        if (what == CL_DEVICE_DOUBLE_FP_CONFIG) return answer.number<cl_device_fp_config>(0);
    }
    if (setting("FLUSH") != nullptr && what == CL_DEVICE_SINGLE_FP_CONFIG)
        return answer.number<cl_device_fp_config>(CL_FP_ROUND_TO_NEAREST | CL_FP_INF_NAN);
    return driver.clGetDeviceInfo(device, what, room, value, size);
}

cl_context create_context(const cl_context_properties* properties, cl_uint count, const cl_device_id* devices,
                          ErrorCallback callback, void* data, cl_int* code) {
    cl_platform_id platform = nullptr;
    std::array<cl_device_id, 64> all{};
    driver.clGetDeviceInfo(devices[0], CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform, nullptr);
    driver.clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, all.size(), all.data(), nullptr);
    record("device " + std::to_string(std::find(all.begin(), all.end(), devices[0]) - all.begin()));
    cl_platform_id first = nullptr;
    driver.clGetPlatformIDs(1, &first, nullptr);
    spared = setting("FIRST_ONLY") != nullptr && platform != first;
    if (spared) lost = false;
    report_error = callback;
    report_data = data;
    return driver.clCreateContext(properties, count, devices, callback, data, code);
}

cl_program create_program(cl_context context, cl_uint count, const char** texts, const std::size_t* lengths,
                          cl_int* code) {
    std::string text =
        setting("NO_FP64") != nullptr ? "#undef cl_khr_fp64\n#define double no_double_here\n" : "";
    for (cl_uint i = 0; i < count; ++i)
        text.append(texts[i], lengths != nullptr && lengths[i] > 0 ? lengths[i] : std::strlen(texts[i]));
    if (reached("BUILD_AFTER", builds++)) text = "#error injected build failure\n";
    const char* whole = text.c_str();
    return driver.clCreateProgramWithSource(context, 1, &whole, nullptr, code);
}

cl_int build_program(cl_program program, cl_uint count, const cl_device_id* devices, const char* given,
                     void(CL_CALLBACK* callback)(cl_program, void*), void* data) {
    std::string options = given != nullptr ? given : "";
    if (setting("NO_FP64") != nullptr)
        options += " -cl-single-precision-constant";  // as such a device takes 0.5
    if (setting("FLUSH") != nullptr) options += " -cl-denorms-are-zero";
    return driver.clBuildProgram(program, count, devices, options.c_str(), callback, data);
}

cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const std::size_t* offset,
              const std::size_t* items, const std::size_t* group, cl_uint waits, const cl_event* wait_list,
              cl_event* event) {
    if (reached("LOST_AFTER", launches) && !lost.exchange(true)) {
        driver.clFinish(queue);  // a dead device runs nothing more
        if (report_error != nullptr) report_error("injected device loss", nullptr, 0, report_data);
    }
    if (lost) return CL_OUT_OF_RESOURCES;
    ++launches;
    if (setting("LOG") != nullptr) {
        std::array<char, 256> name{};
        driver.clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, name.size(), name.data(), nullptr);
        record(std::string("launch ") + name.data());
    }
    return driver.clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, items, group, waits, wait_list,
                                         event);
}

/// Changes what looks like a double of ordinary size, and so leaves counts and indices alone.
void corrupt(char* data, std::size_t bytes) {
    for (std::size_t at = 0; at + sizeof(double) <= bytes; at += sizeof(double)) {
        double x = 0;
        std::memcpy(&x, data + at, sizeof x);
        if (std::fabs(x) > 1e-100 && std::fabs(x) < 1e100) x *= 1 + 0x1p-20;
        std::memcpy(data + at, &x, sizeof x);
    }
}

cl_int read_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, std::size_t offset,
                   std::size_t bytes, void* to, cl_uint waits, const cl_event* wait_list, cl_event* event) {
    if (lost) return CL_OUT_OF_RESOURCES;
    const bool wrong = reached("WRONG_AFTER", launches);
    const cl_int code = driver.clEnqueueReadBuffer(queue, buffer, wrong ? CL_TRUE : blocking, offset, bytes,
                                                   to, waits, wait_list, event);
    if (wrong && code == CL_SUCCESS) corrupt(static_cast<char*>(to), bytes);
    return code;
}

cl_int flush(cl_command_queue queue) { return lost ? CL_OUT_OF_RESOURCES : driver.clFlush(queue); }

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): the loader looks for these names
extern "C" {

[[gnu::visibility("default")]] cl_int clGetLayerInfo(cl_layer_info param_name, std::size_t param_value_size,
                                                     void* param_value, std::size_t* param_value_size_ret) {
    if (param_name != CL_LAYER_API_VERSION) return CL_INVALID_VALUE;
    const Answer answer{param_value_size, param_value, param_value_size_ret};
    return answer.number<cl_layer_api_version>(CL_LAYER_API_VERSION_100);
}

[[gnu::visibility("default")]] cl_int clInitLayer(cl_uint num_entries, const cl_icd_dispatch* target_dispatch,
                                                  cl_uint* num_entries_ret,
                                                  const cl_icd_dispatch** layer_dispatch_ret) {
    const std::size_t entries = std::min<std::size_t>(num_entries, sizeof driver / sizeof(void*));
    std::memcpy(&driver, target_dispatch, entries * sizeof(void*));
    layer = driver;
    layer.clGetDeviceIDs = get_device_ids;
    layer.clGetDeviceInfo = get_device_info;
    layer.clCreateContext = create_context;
    layer.clCreateProgramWithSource = create_program;
    layer.clBuildProgram = build_program;
    layer.clEnqueueNDRangeKernel = launch;
    layer.clEnqueueReadBuffer = read_buffer;
    layer.clFlush = flush;
    *num_entries_ret = static_cast<cl_uint>(entries);
    *layer_dispatch_ret = &layer;
    return CL_SUCCESS;
}
}
// NOLINTEND(readability-identifier-naming)
