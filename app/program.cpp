#include <cstdio>
#include <cstdlib>
#include <exception>
#include <new>

#include "app/commands.hpp"
#include "app/process.hpp"
#include "app/status.hpp"
#include "checkpoint/bytes.hpp"
#include "common/floating_point.hpp"

namespace starstream::app {
namespace {

constexpr int boinc_aborted_by_client = 194;
constexpr int shell_signal_base = 128;

Status status_of(const std::exception& error, Application application) {
    if (const auto* failure = dynamic_cast<const Failure*>(&error)) return failure->status;
    if (dynamic_cast<const DeviceError*>(&error) != nullptr) return Status::device;
    if (application != Application::nbody) return Status::refused;
    if (dynamic_cast<const ScriptError*>(&error) != nullptr) return Status::script;
    if (dynamic_cast<const OutputError*>(&error) != nullptr) return Status::output;
    return Status::refused;
}

int status_of(const Stop& stop) {
    if (stop.cause == Stop::Cause::answered || stop.cause == Stop::Cause::postponed) return 0;
    if (stop.cause == Stop::Cause::signal) return shell_signal_base + stop.signal;
    // The client restarts a task that exits with 0 and has not reported its end. The library's timer
    // thread is still running, so no static destructor may.
    std::fflush(nullptr);
    std::_Exit(stop.cause == Stop::Cause::abort ? boinc_aborted_by_client : 0);
}

}  // namespace

int run_program(Application application, const std::string& name, Command command,
                const std::vector<std::string>& words) {
    prepare_streams();
    reset_floating_point_mode();  // a library built with fast-math changes it as it loads
    std::unique_ptr<Session> session;
    int status = 0;
    try {
        session = application != Application::tool && in_boinc_slot()
                      ? open_boinc_session(application, name)
                      : open_standalone_session(application, name);
        command(*session, words);
        if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0)
            throw OutputError("cannot write standard output");
    } catch (const Stop& stop) {
        status = status_of(stop);
    } catch (const std::exception& error) {
        const bool no_memory = dynamic_cast<const std::bad_alloc*>(&error) != nullptr;
        std::fprintf(stderr, "%s: %s\n", name.c_str(), no_memory ? "out of memory" : error.what());
        status = static_cast<int>(status_of(error, application));
    }
    if (session) session->finish(status);
    return status;
}

}  // namespace starstream::app
