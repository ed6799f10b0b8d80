// A run from a shell. It never starts the BOINC library, which would lock the working folder, leave
// files in it and sleep at the end.
#include "app/process.hpp"
#include "app/session.hpp"
#include "app/status.hpp"

namespace starstream::app {
namespace {

class StandaloneSession final : public Session {
public:
    using Session::Session;

    [[nodiscard]] std::optional<Grant> grant() const override { return std::nullopt; }
    [[nodiscard]] std::string resolve(const std::string& name) const override { return name; }
    [[nodiscard]] bool first_start() const override { return true; }

    void take_control() override { catch_stop_signals(); }
    [[nodiscard]] Order order() override { return stop_signal() != 0 ? Order::stop : Order::work; }
    [[noreturn]] void stop() override { throw Stop{Stop::Cause::signal, stop_signal()}; }

    void report_progress(double /*fraction*/) override {}
    [[nodiscard]] bool checkpoint_due(bool by_the_clock) override { return by_the_clock; }
    void checkpoint_done() override {}
    void finish(int /*status*/) override {}
};

}  // namespace

std::unique_ptr<Session> open_standalone_session(Application application, std::string name) {
    return std::make_unique<StandaloneSession>(application, std::move(name));
}

}  // namespace starstream::app
