// A task of the BOINC client: the only file that uses the BOINC library.
#include <boinc_api.h>
#include <diagnostics.h>
#include <fmt/core.h>
#include <parse.h>

#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <system_error>

#include "app/process.hpp"
#include "app/session.hpp"
#include "app/status.hpp"
#include "app/version.hpp"
#include "common/log.hpp"
#include "common/path.hpp"

namespace starstream::app {
namespace {

/// The client shows an invented figure until it gets one above 0, and only the end may be 1.
constexpr double progress_margin = 0.001;

// On Linux the client has redirected standard error already. On Windows it leaves that to the task.
#if defined(_WIN32)
constexpr int diagnostics = BOINC_DIAG_DUMPCALLSTACKENABLED | BOINC_DIAG_REDIRECTSTDERR;
#else
constexpr int diagnostics = BOINC_DIAG_DUMPCALLSTACKENABLED;
#endif

/// Creates a marker in the slot, which the client empties only when the task is over.
bool mark_first_start() {
    constexpr const char* marker = "starstream_started";
    std::error_code absent;
    return !std::filesystem::exists(as_path(marker), absent) && std::ofstream(marker).is_open();
}

/// What may pass, such as a driver's reset or a game's hold on the card's memory, gets half an hour to do so.
constexpr int postponement_seconds = 600;
constexpr int most_postponements = 3;

/// Counts one more in the slot, and returns how many there have been in a row.
int count_postponement(bool afresh) {
    constexpr const char* file = "starstream_postponed";
    int count = 0;
    if (!afresh) std::ifstream(file) >> count;
    count = std::clamp(count, 0, most_postponements) + 1;
    std::ofstream(file) << count << '\n';
    return count;
}

/// A value that makes no sense is passed over: it is no reason to fail a task.
GpuSettings read_preferences(const char* xml) {
    GpuSettings settings;
    if (xml == nullptr) return settings;
    if (double hertz = 0; parse_double(xml, "<gpu_target_frequency>", hertz) && hertz > 0) {
        settings.target_frequency = hertz;
    }
    if (int level = 0; parse_int(xml, "<gpu_process_priority>", level) && level >= 0 && level <= 4) {
        settings.process_priority = level;
    }
    parse_bool(xml, "gpu_non_responsive", settings.non_responsive);
    parse_bool(xml, "no_gpu_checkpoint", settings.no_checkpoints);
    return settings;
}

Grant read_grant() {
    APP_INIT_DATA data;
    boinc_get_init_data(data);
    Grant grant;
    grant.threads = data.ncpus >= 1 ? static_cast<int>(std::min<double>(data.ncpus, most_threads)) : 1;
    if (data.gpu_type[0] != '\0') grant.gpu = {data.gpu_type, data.gpu_device_num, data.gpu_opencl_dev_index};
    grant.preferences = read_preferences(data.project_preferences);
    if (data.project_preferences != nullptr)
        parse_bool(data.project_preferences, "live_view", grant.live_view);
    return grant;
}

BOINC_STATUS client_status() {
    BOINC_STATUS status{};
    boinc_get_status(&status);
    return status;
}

class BoincSession final : public Session {
public:
    BoincSession(Application application, std::string name)
        : Session(application, std::move(name)), grant_(read_grant()), first_start_(mark_first_start()) {
        if (!first_start_) return;
        fmt::print(stderr, "<search_application> {} </search_application>\n", version_line(application));
        boinc_fraction_done(progress_margin);
    }

    [[nodiscard]] std::optional<Grant> grant() const override { return grant_; }
    [[nodiscard]] bool first_start() const override { return first_start_; }

    [[nodiscard]] std::string resolve(const std::string& name) const override {
        std::string path;
        return !name.empty() && boinc_resolve_filename_s(name.c_str(), path) == 0 ? path : name;
    }

    void offer_graphics(const std::string& address) override {
        boinc_web_graphics_url(std::string(address).data());
    }

    /// A computer that shuts down signals the task as well as the client.
    void take_control() override { catch_stop_signals(); }

    [[nodiscard]] Order order() override {
        const BOINC_STATUS status = client_status();
        if (status.quit_request != 0 || status.abort_request != 0 || status.no_heartbeat != 0)
            return Order::stop;
        if (stop_signal() != 0) return Order::stop;
        return status.suspended != 0 ? Order::suspend : Order::work;
    }

    [[noreturn]] void stop() override {
        throw Stop{client_status().abort_request != 0 ? Stop::Cause::abort : Stop::Cause::quit};
    }

    /// Each error lowers the number of tasks that the server gives this host for this app version in a day.
    void give_back_gpu(bool gpu_has_worked) override {
        if (count_postponement(gpu_has_worked) > most_postponements)
            throw DeviceError("the GPU still cannot be used, and the CPU would keep it idle for too long");
        log::note("Postponed: the CPU would keep the GPU idle for too long");
        postponed_ = true;
        throw Stop{Stop::Cause::postponed};
    }

    void report_progress(double fraction) override {
        boinc_fraction_done(progress_margin + (1 - 2 * progress_margin) * fraction);
    }

    [[nodiscard]] bool checkpoint_due(bool /*by_the_clock*/) override {
        return boinc_time_to_checkpoint() != 0;
    }
    void checkpoint_done() override { boinc_checkpoint_completed(); }

    void finish(int status) override {
        if (!postponed_) boinc_finish(status);
        // If this cannot write its file, the status 0 still has the task restarted.
        boinc_temporary_exit(postponement_seconds,
                             "Starstream cannot use the GPU. Its driver may need an update", true);
    }

private:
    Grant grant_;
    bool first_start_;
    bool postponed_ = false;
};

}  // namespace

bool in_boinc_slot() {
    std::error_code absent;
    return std::filesystem::exists(as_path(INIT_DATA_FILE), absent);
}

std::unique_ptr<Session> open_boinc_session(Application application, std::string name) {
    boinc_init_diagnostics(diagnostics);
    BOINC_OPTIONS options;
    boinc_options_defaults(options);
    options.direct_process_action = 0;  // else it would stop threads anywhere, and exit from a signal handler
    options.multi_thread = 1;
    // The client sets the process's priority. A main thread below the others would hold them, or a GPU, up.
    options.normal_thread_priority = 1;
    if (const int error = boinc_init_options(&options); error != 0) {
        throw Error(fmt::format("the BOINC library did not start: error {}", error));
    }
    return std::make_unique<BoincSession>(application, std::move(name));
}

}  // namespace starstream::app
