#pragma once

#include <cstdint>

#include "checkpoint/resumable.hpp"
#include "cl_util/job.hpp"

namespace starstream::test {

/// Counts to 10, one number for each advance().
struct CountingJob final : cl_util::LongJob, checkpoint::Resumable {
    static constexpr std::int64_t goal = 10;

    explicit CountingJob(std::int64_t start = 0, std::uint64_t of_run = 1) : count(start), run(of_run) {}

    [[nodiscard]] std::uint64_t identity() const override { return run; }
    [[nodiscard]] cl_util::Workload workload() const override { return {}; }
    void check_cpu(const cl_util::Engine& /*engine*/) const override {}
    void check_device(const cl_util::Engine& /*engine*/) const override {}
    void use_engine(const cl_util::Engine& /*engine*/) override {}
    void advance(double /*seconds*/) override {
        ++count;
        ++advances;
    }
    void synchronise() override {}
    void wait() override { ++waits; }
    [[nodiscard]] bool finished() const override { return count == goal; }
    [[nodiscard]] double progress() const override { return static_cast<double>(count) / goal; }
    void save(checkpoint::Writer& writer) override { writer.i64(count); }
    void restore(checkpoint::Reader& reader) override { count = reader.i64(); }

    std::int64_t count;
    std::uint64_t run;
    int advances = 0;
    int waits = 0;
};

}  // namespace starstream::test
