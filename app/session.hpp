#pragma once

#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "cl_util/request.hpp"

namespace starstream::app {

enum class Application { nbody, separation, tool };

inline constexpr int most_threads = 4096;

/// How the user, or a volunteer's project preferences, would have a GPU driven. No field changes a result.
struct GpuSettings {
    std::optional<double> target_frequency;  ///< launches a second
    std::optional<int> process_priority;     ///< 0 (lowest) to 4
    bool non_responsive = false;             ///< launches may be of any length
    bool no_checkpoints = false;
};

/// What the BOINC client gave a task.
struct Grant {
    int threads = 1;
    std::optional<cl_util::AssignedGpu> gpu;
    GpuSettings preferences;
    bool live_view = false;  ///< the preference of that name
};

/// The program's surroundings: a shell, or a slot of the BOINC client.
class Session {
public:
    Session(Application application, std::string name) : application_(application), name_(std::move(name)) {}
    virtual ~Session() = default;

    [[nodiscard]] Application application() const { return application_; }
    /// The program as a user types it.
    [[nodiscard]] const std::string& name() const { return name_; }

    [[nodiscard]] bool under_boinc() const { return grant().has_value(); }
    [[nodiscard]] virtual std::optional<Grant> grant() const = 0;

    /// The path behind a logical file name, and standalone the name itself. Every input and output
    /// goes through this, also those that a script names. Any thread may call it.
    [[nodiscard]] virtual std::string resolve(const std::string& name) const = 0;

    /// Gives the client the address that its "Show graphics" opens.
    virtual void offer_graphics(const std::string& /*address*/) {}

    // The rest serves the run loop and run_program().

    /// False once a BOINC task has been restarted.
    [[nodiscard]] virtual bool first_start() const = 0;

    enum class Order { work, suspend, stop };

    /// From now on an order to stop waits for the run loop, which can save the job first.
    virtual void take_control() = 0;
    [[nodiscard]] virtual Order order() = 0;
    /// Obeys Order::stop, by throwing Stop.
    [[noreturn]] virtual void stop() = 0;

    /// Frees an assigned GPU that the task cannot use. It throws Stop, so that the task is tried again later,
    /// or DeviceError if that has not helped. `gpu_has_worked` says that the GPU got somewhere since the task
    /// was started.
    virtual void give_back_gpu(bool /*gpu_has_worked*/) {}

    virtual void report_progress(double fraction) = 0;

    /// `by_the_clock` is what the flags say; the BOINC client decides for itself. A true answer
    /// must be followed by checkpoint_done(), also after a failed write.
    [[nodiscard]] virtual bool checkpoint_due(bool by_the_clock) = 0;
    virtual void checkpoint_done() = 0;

    /// Reports the end of the task, after all files are closed and all threads joined. May not return.
    virtual void finish(int status) = 0;

private:
    Application application_;
    std::string name_;
};

[[nodiscard]] std::unique_ptr<Session> open_standalone_session(Application application, std::string name);

/// Whether the working folder is a slot of the BOINC client.
[[nodiscard]] bool in_boinc_slot();

/// Starts the BOINC library, once in a process. Throws Error if it fails.
[[nodiscard]] std::unique_ptr<Session> open_boinc_session(Application application, std::string name);

}  // namespace starstream::app
