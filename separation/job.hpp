#pragma once

#include <cstddef>
#include <vector>

#include "checkpoint/resumable.hpp"
#include "cl_util/job.hpp"
#include "separation/stripe.hpp"

namespace starstream::separation {

/// A bundle on one stripe. The host holds all of its state at all times, so a lost GPU takes at most
/// one batch of tiles with it.
class BundleJob final : public cl_util::LongJob, public checkpoint::Resumable {
public:
    /// `models` are valid, and there is at least one.
    BundleJob(Stripe stripe, std::vector<Model> models);

    [[nodiscard]] Stripe& stripe() { return stripe_; }
    [[nodiscard]] const std::vector<Model>& models() const { return models_; }
    /// One for each model that is done.
    [[nodiscard]] const std::vector<Result>& results() const { return results_; }

    [[nodiscard]] std::uint64_t identity() const override { return identity_; }
    [[nodiscard]] cl_util::Workload workload() const override;
    void check_cpu(const cl_util::Engine& engine) const override;
    void check_device(const cl_util::Engine& engine) const override;
    void use_engine(const cl_util::Engine& engine) override { stripe_.use_engine(engine); }
    void advance(double seconds) override;
    void wait() override { stripe_.wait(); }
    void synchronise() override {}
    [[nodiscard]] bool finished() const override { return results_.size() == models_.size(); }
    [[nodiscard]] double progress() const override;
    void save(checkpoint::Writer& writer) override;
    void check_state(checkpoint::Reader& reader) const override;
    void restore(checkpoint::Reader& reader) override;

private:
    Stripe stripe_;
    std::vector<Model> models_;
    std::uint64_t identity_;
    std::vector<Result> results_;
};

}  // namespace starstream::separation
