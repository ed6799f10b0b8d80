// The one loop that runs both sciences. A command has this shape:
//
//     Flags flags(session, "[flags] [script arguments]", Arguments::script);
//     flags.add({"input-file", 'f', "FILE", "the Lua workunit"}, input_file);
//     RunOptions options;
//     add_run_flags(flags, session, options);
//     const std::vector<std::string> arguments = flags.parse(words);
//
//     Run run(session, options);
//     check_writable(session.resolve(output_file));  // and every other refusal
//     SomeJob job(session.resolve(input_file), arguments, *run.cpu().threads);
//     run.execute(job);
//     run.finish(tags_of(job), [&] { write_file_atomically(session.resolve(output_file), ...); });
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "app/run_options.hpp"
#include "app/session.hpp"
#include "checkpoint/job.hpp"

namespace starstream::app {

class Run {
public:
    /// Refuses a --result that cannot be written. Make the job after the Run: it must end first.
    Run(Session& session, const RunOptions& options);
    ~Run();
    Run(const Run&) = delete;
    Run& operator=(const Run&) = delete;

    /// The granted threads and SIMD level, for a job's set-up.
    [[nodiscard]] const cl_util::Engine& cpu() const;

    /// The `recipe` of the newest intact checkpoint of this application, whatever its workunit.
    /// There is none with --ignore-checkpoint.
    [[nodiscard]] std::optional<std::string> stored_recipe();

    /// Starts to open the device on another thread, which hides a driver's start-up behind a
    /// job's set-up. Optional; call it as soon as the size of the job is known.
    void open_device_early(const checkpoint::Workload& workload);

    /// For a long set-up to call often: idles while BOINC has suspended the task, and throws Stop if
    /// it is to end. It does nothing once the job is being advanced.
    void obey_during_set_up();

    /// Resumes the job if it has a checkpoint, chooses and tests a device, and advances the job to
    /// its end. On the way it checkpoints, shows progress, obeys BOINC and signals (by throwing
    /// Stop) and falls back to the CPU. `recipe` goes into each checkpoint: whatever the command
    /// needs *before* it can make the job again, such as a seed that the clock chose.
    void execute(checkpoint::Job& job, const std::string& recipe = {});

    /// The time that execute() spent in advancing the job.
    [[nodiscard]] double seconds() const;

    /// Calls `write_outputs`, publishes `tags` after an <arithmetic_version> tag, and removes the
    /// checkpoint. If a file cannot be written, the tags are still printed, the checkpoint stays,
    /// and the OutputError goes on. The job must still exist.
    void finish(std::string_view tags, const std::function<void()>& write_outputs = {});

private:
    class Loop;
    std::unique_ptr<Loop> loop_;
};

/// Prints `tags` (whole lines) on standard error and writes them to --result. It is for a result
/// that needs no Run, such as a match of two histograms.
void publish_tags(const Session& session, const RunOptions& options, std::string_view tags);

}  // namespace starstream::app
