// The one loop that runs both sciences. A command has this shape:
//
//     Flags flags(session, "[flags] [script arguments]", Arguments::script);
//     flags.add({"input-file", 'f', "FILE", "the Lua workunit"}, input_file);
//     RunOptions options;
//     add_run_flags(flags, session, options);
//     const std::vector<std::string> arguments = flags.parse(words);
//
//     const CommandFiles files(session);
//     RunLoop run(session, options, files);
//     files.add_output(output_file, "-o");  // and every other refusal
//     SomeJob job(*files.read(input_file, "-f", max_bytes), arguments, *run.cpu().threads);
//     run.execute(job, job);
//     run.finish(tags_of(job), {[&] { write_file_atomically(session.resolve(output_file), ...); }});
#pragma once

#include <chrono>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "app/command_files.hpp"
#include "app/outputs.hpp"
#include "app/run_options.hpp"
#include "app/session.hpp"
#include "checkpoint/resumable.hpp"
#include "cl_util/runner.hpp"

namespace starstream::app {

class RunLoop {
public:
    /// Declares --result and the checkpoint to `files`. Make the job after the RunLoop: it must end first.
    RunLoop(Session& session, const RunOptions& options, const CommandFiles& files);
    ~RunLoop();
    RunLoop(const RunLoop&) = delete;
    RunLoop& operator=(const RunLoop&) = delete;

    /// The granted threads and SIMD level, for a job's set-up.
    [[nodiscard]] const cl_util::Engine& cpu() const;

    /// The `invocation` of each intact checkpoint of this application, newest first, whatever its workunit.
    /// There are none with --ignore-checkpoint.
    [[nodiscard]] std::vector<std::string> stored_invocations();

    /// See Runner::open_early.
    void open_device_early(std::chrono::milliseconds delay);

    /// For a long set-up to call often: idles while BOINC has suspended the task, and throws Stop if
    /// it is to end. It does nothing once the job is being advanced.
    void obey_during_set_up();

    /// Restores `state` if it has a checkpoint, and returns whether it had. Optional before execute().
    bool resume(checkpoint::Resumable& state);

    /// Resumes the job's `state` if it has a checkpoint, chooses and tests a device, and advances the job to
    /// its end. On the way it checkpoints, shows progress, obeys BOINC and signals (by throwing
    /// Stop) and falls back to the CPU. `invocation` goes into each checkpoint: whatever the command
    /// needs *before* it can make the job again, such as a seed that the clock chose.
    void execute(cl_util::LongJob& job, checkpoint::Resumable& state, const std::string& invocation = {});

    /// The time that execute() spent in advancing the job.
    [[nodiscard]] double seconds() const;

    /// Writes `outputs`, publishes `tags` after an <arithmetic_version> tag, and removes the
    /// checkpoint. If one cannot be written, the others still are, the checkpoint stays,
    /// and the OutputError goes on. The job must still exist.
    void finish(std::string_view tags, Outputs outputs = {});

private:
    class Loop;
    std::unique_ptr<Loop> loop_;
};

}  // namespace starstream::app
