#include "app/run.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <thread>
#include <utility>

#include "app/device_choice.hpp"
#include "app/process.hpp"
#include "app/progress_bar.hpp"
#include "app/version.hpp"
#include "checkpoint/store.hpp"
#include "cl_util/open_engine.hpp"
#include "common/arithmetic.hpp"
#include "common/log.hpp"
#include "common/simd.hpp"

namespace starstream::app {
namespace {

using checkpoint::Job;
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

class Run::Loop {
public:
    Loop(Session& session, const RunOptions& options, const CommandFiles& files)
        : session_(session),
          options_(options),
          no_gpu_checkpoints_(gpu_settings(session, options).no_checkpoints),
          devices_(prepare_process(session, options)),
          store_(options.checkpoint_file, std::string(application_name(session.application())),
                 files.guard()) {
        if (!options.result_file.empty()) files.add_output(options.result_file, "--result");
    }

    DeviceChoice& devices() { return devices_; }
    [[nodiscard]] double seconds() const { return worked_; }

    [[nodiscard]] std::vector<std::string> stored_recipes() const {
        return may_resume() ? store_.recipes() : std::vector<std::string>();
    }

    void obey_during_set_up() {
        if (!started_) await_leave_to_work();
    }

    bool resume(Job& job) {
        if (job_ == &job) return resumed_;
        job_ = &job;
        if (may_resume()) {
            // Another host must be able to confirm a BOINC result.
            using checkpoint::OtherArithmetic;
            resumed_ = store_.resume(
                job, session_.under_boinc() ? OtherArithmetic::refuse : OtherArithmetic::resume);
        } else {
            store_.give_up_earlier(job);
        }
        return resumed_;
    }

    void execute(Job& job, const std::string& recipe) {
        recipe_ = recipe;
        unsaved_ = !resume(job);
        session_.report_progress(job.progress());
        if (!job.finished()) await_leave_to_work();

        start_engine();
        ProgressBar bar(options_.progress, standard_error_is_terminal());
        session_.take_control();
        saved_at_ = copied_at_ = now();
        while (true) {
            try {
                bar.restart_estimate(job.progress(), worked_);
                advance_to_end(bar);
                break;
            } catch (const DeviceError& error) {
                leave_gpu(error);
            }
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

    /// Whether the user named a back end or not, a GPU gets a job only after it has passed the job's test.
    void start_engine() {
        engine_ = job_->finished() ? devices_.cpu() : devices_.open(job_->workload());
        try {
            if (engine_.gpu) job_->check_device(engine_);
            job_->use_engine(engine_);
        } catch (const DeviceError& error) {
            if (!engine_.gpu || !devices_.may_fall_back()) throw;
            engine_ = cl_util::fall_back_to_cpu(engine_, error.what());
            job_->use_engine(engine_);
        }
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

    /// Called while `error` is being handled. Without leave to fall back, it saves what it can and rethrows.
    void leave_gpu(const DeviceError& error) {
        if (!engine_.gpu) throw;
        const bool wanted_checkpoints = writes_checkpoints();
        engine_ =
            devices_.may_fall_back() ? cl_util::fall_back_to_cpu(engine_, error.what()) : devices_.cpu();
        job_->use_engine(engine_);
        if (devices_.may_fall_back()) return;
        if (wanted_checkpoints && job_->progress() > 0) save();
        throw;
    }

    void advance_to_end(ProgressBar& bar) {
        while (!job_->finished()) {
            await_leave_to_work();
            const double start = now();
            unsaved_ = true;
            job_->advance(writes_checkpoints() && !session_.under_boinc()
                              ? std::min(slice_seconds, options_.checkpoint_seconds)
                              : slice_seconds);
            worked_ += now() - start;
            session_.report_progress(job_->progress());
            bar.update(job_->progress(), worked_);
            if (!job_->finished()) save_when_due();
        }
    }

    /// Idles through a suspension, and throws Stop if the run is to end.
    void await_leave_to_work() {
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
            checkpoint::Writer unused;
            job_->save(unused);
            copied_at_ = now();
        }
    }

    /// A checkpoint that cannot be written costs one warning, and never the run.
    void save() {
        if (job_ == nullptr || !unsaved_ || !writes_checkpoints()) return;
        try {
            store_.save(*job_, recipe_);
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
    DeviceChoice devices_;
    checkpoint::Store store_;

    Job* job_ = nullptr;
    std::string recipe_;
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

Run::Run(Session& session, const RunOptions& options, const CommandFiles& files)
    : loop_(std::make_unique<Loop>(session, options, files)) {}
Run::~Run() = default;

const cl_util::Engine& Run::cpu() const { return loop_->devices().cpu(); }
std::vector<std::string> Run::stored_recipes() { return loop_->stored_recipes(); }
bool Run::resume(Job& job) { return loop_->resume(job); }
void Run::open_device_early(const checkpoint::Workload& workload) { loop_->devices().open_early(workload); }
void Run::obey_during_set_up() { loop_->obey_during_set_up(); }
void Run::execute(Job& job, const std::string& recipe) { loop_->execute(job, recipe); }
double Run::seconds() const { return loop_->seconds(); }

void Run::finish(std::string_view tags, Outputs outputs) { loop_->finish(tags, std::move(outputs)); }

}  // namespace starstream::app
