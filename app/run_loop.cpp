#include "app/run_loop.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <thread>
#include <utility>

#include "app/idle_gpu.hpp"
#include "app/process.hpp"
#include "app/progress_bar.hpp"
#include "app/version.hpp"
#include "checkpoint/store.hpp"
#include "common/arithmetic.hpp"
#include "common/log.hpp"
#include "common/simd.hpp"

namespace starstream::app {
namespace {

using checkpoint::Resumable;
using cl_util::LongJob;
using Order = Session::Order;

/// Work between two looks at the session's orders. The BOINC library reads them as often.
constexpr double slice_seconds = 0.1;

/// The most that a lost GPU takes with it, however rare the checkpoints.
constexpr double host_copy_seconds = 60;

/// Less work than this is cheaper to risk than to checkpoint while the results are written.
constexpr double work_worth_saving_seconds = 2;

double now() {
    return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

/// A thread inherits its priority, so this comes before any is started.
cl_util::EngineRequest prepare_process(const Session& session, const RunOptions& options) {
    if (const std::optional<int> level = gpu_settings(session, options).process_priority) {
        if (!set_process_priority(*level)) log::detail("The system does not allow a higher priority");
    }
    return engine_request(session, options);
}

}  // namespace

class RunLoop::Loop {
public:
    Loop(Session& session, const RunOptions& options, const CommandFiles& files)
        : session_(session),
          options_(options),
          no_gpu_checkpoints_(gpu_settings(session, options).no_checkpoints),
          has_assigned_gpu_(session.grant().value_or(Grant()).gpu.has_value()),
          runner_(prepare_process(session, options)),
          store_(options.checkpoint_file, std::string(application_name(session.application())),
                 files.guard()) {
        if (!options.result_file.empty()) files.add_output(options.result_file, "--result");
    }

    cl_util::Runner& runner() { return runner_; }
    [[nodiscard]] double seconds() const { return worked_; }

    [[nodiscard]] std::vector<std::string> stored_invocations() const {
        return may_resume() ? store_.invocations() : std::vector<std::string>();
    }

    void obey_during_set_up() {
        if (!started_) obey_session();
    }

    bool resume(Resumable& state) {
        if (state_ == &state) return resumed_;
        state_ = &state;
        if (may_resume()) {
            // Another host must be able to confirm a BOINC result.
            using checkpoint::OtherArithmetic;
            resumed_ = store_.resume(
                state, session_.under_boinc() ? OtherArithmetic::refuse : OtherArithmetic::resume);
        } else {
            store_.give_up_earlier(state);
        }
        return resumed_;
    }

    void execute(LongJob& job, Resumable& state, const std::string& invocation) {
        job_ = &job;
        invocation_ = invocation;
        unsaved_ = !resume(state);
        session_.report_progress(job.progress());
        if (!job.finished()) obey_session();

        start_engine();
        ProgressBar bar(options_.progress, standard_error_is_terminal());
        session_.take_control();
        saved_at_ = copied_at_ = now();
        try {
            runner_.with_fallback(job, engine_, [&] { advance_to_end(bar); });
        } catch (const DeviceError&) {
            save_what_the_host_holds();
            throw;
        }
        bar.finish(worked_);
        if (keeps_checkpoint() || now() - saved_at_ > work_worth_saving_seconds) save();
    }

    void finish(std::string_view tags, Outputs outputs) {
        if (!tags.empty() || !options_.result_file.empty()) {
            add_tags(
                outputs, session_, options_,
                fmt::format("<arithmetic_version>{}</arithmetic_version>\n{}", arithmetic_version, tags));
        }
        try {
            write_all(outputs);
        } catch (const OutputError&) {
            save();
            throw;
        }
        if (!keeps_checkpoint()) store_.remove();
    }

private:
    /// A restarted BOINC task has the same command line, and must not lose its work to it.
    [[nodiscard]] bool may_resume() const { return !options_.ignore_checkpoint || !session_.first_start(); }

    /// The client may restart a task until it has seen its end, and then empties the slot itself.
    [[nodiscard]] bool keeps_checkpoint() const { return options_.keep_checkpoint || session_.under_boinc(); }

    [[nodiscard]] bool writes_checkpoints() const {
        if (engine_.gpu && no_gpu_checkpoints_) return false;
        return session_.under_boinc() || options_.checkpoint_seconds > 0;
    }

    void start_engine() {
        engine_ = job_->finished() ? runner_.cpu() : runner_.start(*job_);
        started_ = true;
        log_engine();
    }

    /// BOINC keeps only the end of the log of all starts together, so a restart says little.
    void log_engine() const {
        (session_.first_start() ? log::note : log::detail)(fmt::format("Running on {}", engine_.description));
        if (!engine_.gpu && session_.first_start() && !has_hardware_fma()) {
            log::note("This CPU emulates fused multiply-add: the same results, about 100 times slower");
        }
        if (engine_.gpu) {
            log::detail(engine_.launch_seconds > 0
                            ? fmt::format("Launches aim at {:.1f} ms", 1000 * engine_.launch_seconds)
                            : "Launches may be of any length");
        }
    }

    /// For when a GPU is lost, and the user's choice of a back end bars the CPU from taking over.
    void save_what_the_host_holds() {
        const bool wanted_checkpoints = writes_checkpoints();
        engine_ = runner_.cpu();
        job_->use_engine(engine_);
        if (wanted_checkpoints && job_->progress() > 0) save();
    }

    void advance_to_end(ProgressBar& bar) {
        bar.restart_estimate(job_->progress(), worked_);
        const IdleGpu idle_gpu(worked_, job_->progress());
        while (!job_->finished()) {
            obey_session();
            const double start = now();
            unsaved_ = true;
            job_->advance(writes_checkpoints() && !session_.under_boinc()
                              ? std::min(slice_seconds, options_.checkpoint_seconds)
                              : slice_seconds);
            worked_ += now() - start;
            session_.report_progress(job_->progress());
            bar.update(job_->progress(), worked_);
            if (job_->finished()) break;
            save_when_due();
            if (engine_.fell_back && has_assigned_gpu_ &&
                idle_gpu.waits_too_long(worked_, job_->progress())) {
                save();
                session_.give_back_gpu(idle_gpu.has_worked());
            }
        }
    }

    /// Idles through a suspension, and throws Stop if the run is to end.
    void obey_session() {
        Order order = session_.order();
        if (order == Order::suspend && started_) job_->wait();
        for (; order == Order::suspend; order = session_.order()) {
            std::this_thread::sleep_for(std::chrono::duration<double>(slice_seconds));
        }
        if (order == Order::work) return;
        if (started_) {
            job_->wait();
            save();
            if (!session_.under_boinc()) log::note(stop_message());
        }
        session_.stop();
    }

    [[nodiscard]] std::string stop_message() const {
        const std::string stopped = fmt::format("Stopped at {:.1f}%", 100 * job_->progress());
        if (unsaved_) return stopped + " without a new checkpoint";
        return fmt::format("{}; the same command {}resumes from {}", stopped,
                           options_.ignore_checkpoint ? "without -i " : "", store_.path());
    }

    void save_when_due() {
        if (writes_checkpoints() &&
            session_.checkpoint_due(now() - saved_at_ >= options_.checkpoint_seconds)) {
            try {
                save();
            } catch (const DeviceError&) {
                session_.checkpoint_done();
                throw;
            }
            session_.checkpoint_done();
        } else if (engine_.gpu && now() - copied_at_ >= host_copy_seconds) {
            job_->synchronise();
            copied_at_ = now();
        }
    }

    /// A checkpoint that cannot be written costs one warning, and never the run.
    void save() {
        if (job_ == nullptr || !unsaved_ || !writes_checkpoints()) return;
        try {
            store_.save(*state_, invocation_);
            unsaved_ = false;
            log::detail(fmt::format("Checkpoint at {:.1f}%", 100 * job_->progress()));
        } catch (const OutputError& error) {
            if (!warned_) log::warning(fmt::format("going on without a new checkpoint: {}", error.what()));
            warned_ = true;
        }
        saved_at_ = copied_at_ = now();
    }

    Session& session_;
    RunOptions options_;
    bool no_gpu_checkpoints_;
    bool has_assigned_gpu_;
    cl_util::Runner runner_;
    checkpoint::Store store_;

    LongJob* job_ = nullptr;
    Resumable* state_ = nullptr;
    std::string invocation_;
    cl_util::Engine engine_;
    bool resumed_ = false;
    bool started_ = false;  ///< the job has an engine
    bool unsaved_ = false;  ///< the job is ahead of its checkpoint
    bool warned_ = false;

    // Seconds.
    double worked_ = 0;
    double saved_at_ = 0;
    double copied_at_ = 0;
};

RunLoop::RunLoop(Session& session, const RunOptions& options, const CommandFiles& files)
    : loop_(std::make_unique<Loop>(session, options, files)) {}
RunLoop::~RunLoop() = default;

const cl_util::Engine& RunLoop::cpu() const { return loop_->runner().cpu(); }
std::vector<std::string> RunLoop::stored_invocations() { return loop_->stored_invocations(); }
bool RunLoop::resume(Resumable& state) { return loop_->resume(state); }
void RunLoop::open_device_early(std::chrono::milliseconds delay) { loop_->runner().open_early(delay); }
void RunLoop::obey_during_set_up() { loop_->obey_during_set_up(); }
void RunLoop::execute(LongJob& job, Resumable& state, const std::string& invocation) {
    loop_->execute(job, state, invocation);
}
double RunLoop::seconds() const { return loop_->seconds(); }

void RunLoop::finish(std::string_view tags, Outputs outputs) { loop_->finish(tags, std::move(outputs)); }

}  // namespace starstream::app
