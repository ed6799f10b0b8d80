#pragma once

#include <deque>
#include <vector>

#include "app/session.hpp"
#include "app/status.hpp"

namespace starstream::test {

/// A session whose grant and orders the test decides.
struct ScriptedSession final : app::Session {
    explicit ScriptedSession(app::Application which = app::Application::nbody) : Session(which, "program") {}

    [[nodiscard]] std::optional<app::Grant> grant() const override { return granted; }
    [[nodiscard]] std::string resolve(const std::string& name) const override { return name; }
    [[nodiscard]] bool first_start() const override { return !restarted; }
    void take_control() override {}
    [[nodiscard]] Order order() override {
        if (orders.empty()) return Order::work;
        const Order next = orders.front();
        orders.pop_front();
        return next;
    }
    [[noreturn]] void stop() override { throw app::Stop{app::Stop::Cause::quit}; }
    void report_progress(double fraction) override { progress.push_back(fraction); }
    [[nodiscard]] bool checkpoint_due(bool /*by_the_clock*/) override {
        ++open_checkpoints;
        return true;
    }
    void checkpoint_done() override { --open_checkpoints; }
    void finish(int /*status*/) override {}

    std::optional<app::Grant> granted;
    bool restarted = false;
    std::deque<Order> orders;
    std::vector<double> progress;
    int open_checkpoints = 0;
};

}  // namespace starstream::test
