#include "app/run_options.hpp"

#include <fmt/core.h>

#include <limits>

#include "app/version.hpp"
#include "common/error.hpp"
#include "common/log.hpp"
#include "common/text_input.hpp"

namespace starstream::app {
namespace {

using cl_util::Backend;

constexpr int any_index = std::numeric_limits<int>::max();

/// The original's two programs give one letter different meanings.
struct Letters {
    bool nbody;
    [[nodiscard]] char operator()(char in_nbody, char in_separation) const {
        return nbody ? in_nbody : in_separation;
    }
};

std::function<void(const std::string&)> file_name(std::string& target) {
    return [&target](const std::string& name) {
        if (name.empty()) throw InputError("the file's name is empty");
        target = name;
    };
}

void add_device_flags(Flags& flags, Letters letter, cl_util::EngineRequest& engine) {
    flags.heading("Devices");
    flags.add({"backend", '\0', "NAME", "auto (the fastest for the job), cpu, cuda or opencl"},
              [&engine](const std::string& name) {
                  const std::optional<Backend> backend = cl_util::parse_backend(name);
                  if (!backend) throw InputError(quote(name) + " is none of auto, cpu, cuda and opencl");
                  engine.backend = *backend;
              });
    flags.add({"platform", letter('\0', 'l'), "N", "the OpenCL platform, by its index"}, engine.platform, 0,
              any_index);
    flags.add({"platform-vendor", '\0', "TEXT", "the OpenCL platform, by part of its vendor's name"},
              engine.vendor);
    flags.add({"device", 'd', "N", "the device in that platform, or the CUDA ordinal"}, engine.device, 0,
              any_index);
    flags.add({letter.nbody ? "disable-opencl" : "force-no-opencl", '\0', "", "the same as --backend cpu"},
              [&engine](const std::string&) { engine.backend = Backend::cpu; });
    flags.add({"nthreads", letter('n', '\0'), "N", "CPU threads; by default BOINC's count, or else all"},
              [&engine](const std::string& count) {
                  engine.threads = static_cast<int>(whole_number(count, 0, most_threads));
              });
    flags.add({"simd", '\0', "NAME", "auto, scalar, avx2, avx512 or neon"},
              [&engine](const std::string& name) {
                  engine.simd = parse_simd(name);
                  if (!engine.simd && name != "auto") {
                      throw InputError(quote(name) + " is none of auto, scalar, avx2, avx512 and neon");
                  }
              });
    flags.ignore({"memory_size_mb", '\0', "N", ""});  // some plan classes append it
    if (letter.nbody) return;

    flags.add({"force-no-intrinsics", '\0', "", ""},
              [&engine](const std::string&) { engine.simd = Simd::scalar; });
    for (const char* const name : {"no-il-kernel", "x87", "sse2", "sse3", "sse4.1", "avx"}) {
        flags.ignore({fmt::format("force-{}", name), '\0', "", ""});
    }
}

void add_pacing_flags(Flags& flags, Letters letter, GpuSettings& gpu) {
    flags.heading("Sharing the computer");
    flags.add({"non-responsive", 'r', "", "let a GPU launch hold up the display for any time"},
              gpu.non_responsive);
    flags.add({"gpu-target-frequency", letter('\0', 'q'), "HZ", "keep a GPU launch under 1/HZ seconds (60)"},
              [&gpu](const std::string& value) {
                  // The original takes a rate that is not positive as its default.
                  const double hertz = finite_number(value);
                  gpu.target_frequency = hertz > 0 ? std::optional(hertz) : std::nullopt;
              });
    flags.add({"process-priority", letter('\0', 'b'), "N", "0 (lowest) to 4 (highest)"}, gpu.process_priority,
              0, 4);
    // They tune a busy wait, and every wait here sleeps.
    const auto check_only = [](const std::string& value) { static_cast<void>(finite_number(value)); };
    flags.add({"gpu-wait-factor", letter('\0', 'w'), "X", ""}, check_only);
    flags.add({"gpu-polling-mode", letter('\0', 'm'), "N", ""}, check_only);
}

void add_checkpoint_flags(Flags& flags, Letters letter, RunOptions& options) {
    flags.heading("Checkpoints");
    flags.add(
        {"checkpoint", letter('c', '\0'), "FILE", fmt::format("the file ({})", options.checkpoint_file)},
        file_name(options.checkpoint_file));
    flags.add({"checkpoint-interval", letter('w', '\0'), "SECONDS",
               "the time between two (900); negative for none"},
              [&options](const std::string& value) {
                  const double seconds = finite_number(value);
                  options.checkpoint_seconds = seconds == 0 ? RunOptions().checkpoint_seconds : seconds;
              });
    flags.add({"ignore-checkpoint", 'i', "", "start afresh"}, options.ignore_checkpoint);
    flags.add({"no-clean-checkpoint", '\0', "", "keep the checkpoint at the end"}, options.keep_checkpoint);
    flags.add({"cleanup-checkpoint", letter('\0', 'c'), "", ""},
              [&options](const std::string&) { options.keep_checkpoint = false; });
    flags.add({"gpu-disable-checkpointing", 'k', "", "write none while on a GPU"},
              options.gpu.no_checkpoints);
}

}  // namespace

void add_run_flags(Flags& flags, const Session& session, RunOptions& options) {
    const Letters letter{session.application() == Application::nbody};
    options.checkpoint_file = fmt::format("{}_checkpoint", application_name(session.application()));

    flags.heading("Reporting");
    flags.add({"result", '\0', "FILE", "write the result tags, the same bytes on every host"},
              file_name(options.result_file));
    flags.add({"progress", 'P', "", "show progress and the time left"}, options.progress);
    const auto be_verbose = [&options](const std::string&) {
        options.verbose = true;
        log::set_sink(log::print);
    };
    flags.add({"verbose", '\0', "", "log more"}, be_verbose);
    flags.add({"debug-boinc", 'g', "", ""}, be_verbose);

    add_device_flags(flags, letter, options.engine);
    add_pacing_flags(flags, letter, options.gpu);
    add_checkpoint_flags(flags, letter, options);
}

GpuSettings gpu_settings(const Session& session, const RunOptions& options) {
    const std::optional<Grant> grant = session.grant();
    if (!grant || !grant->gpu) return options.gpu;
    GpuSettings settings = grant->preferences;
    if (options.gpu.target_frequency || options.gpu.non_responsive) {
        settings.target_frequency = options.gpu.target_frequency;
        settings.non_responsive = options.gpu.non_responsive;
    }
    if (options.gpu.process_priority) settings.process_priority = options.gpu.process_priority;
    settings.no_checkpoints = settings.no_checkpoints || options.gpu.no_checkpoints;
    return settings;
}

cl_util::EngineRequest engine_request(const Session& session, const RunOptions& options) {
    cl_util::EngineRequest request = options.engine;
    if (const std::optional<Grant> grant = session.grant()) {
        request.under_boinc = true;
        request.assigned = grant->gpu;
        if (request.threads == 0) request.threads = grant->threads;
    }
    const GpuSettings gpu = gpu_settings(session, options);
    if (gpu.target_frequency) request.launch_seconds = 1 / *gpu.target_frequency;
    if (gpu.non_responsive) request.launch_seconds = 0;
    return request;
}

}  // namespace starstream::app
