// Runs simulations on one engine. A single run is a batch of one:
//
//     Batch batch(runner.cpu());
//     batch.add(Simulation(model, runner.cpu()));
//     cl_util::Engine engine = runner.start(batch);
//     while (!batch.finished()) runner.with_fallback(batch, engine, [&] { batch.advance(0.1); });
//     const Outcome outcome = batch.simulation(0).outcome();
#pragma once

#include <cstddef>
#include <cstdint>
#include <exception>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "cl_util/job.hpp"
#include "nbody/simulation/files.hpp"
#include "nbody/simulation/simulation.hpp"
#include "nbody/stepping/stepper.hpp"

namespace starstream::nbody {

class Onlooker;

/// The stepper may be ahead of a simulation, but taking those steps again changes nothing, so
/// it can be dropped at any time. No member's bits depend on its companions.
class Batch final : public cl_util::LongJob {
public:
    enum class OnFailure {
        raise,   ///< the call that meets a member's error throws it
        isolate  ///< that member ends, with a failure(), and the others go on
    };

    /// `engine` serves until use_engine() gives another.
    explicit Batch(cl_util::Engine engine, OnFailure on_failure = OnFailure::raise);

    /// Returns the member's index; they count from 0, and none is given twice. Members may come and go at
    /// any time. Throws if a snapshot could not be written, or would replace another file.
    std::size_t add(Simulation simulation, Snapshots snapshots = {});
    void remove(std::size_t index);

    /// Shows a member to `onlooker` from now on, in place of any other. Null ends that.
    void watch(std::size_t index, std::shared_ptr<Onlooker> onlooker);

    /// Shows a watched member as it is now, for when the stepping pauses.
    void rest(std::size_t index);

    [[nodiscard]] const cl_util::Engine& engine() const { return engine_; }

    /// Whether one more member would be stepped at once, and so make better use of the engine.
    [[nodiscard]] bool has_room() const;

    /// Tells workload() that so many more members like the present ones will follow.
    void expect(std::size_t members) { expected_ = members; }

    /// The members that have finished or failed.
    [[nodiscard]] std::vector<std::size_t> ended() const;

    /// A member, brought up to date. Throws its failure, if it has one.
    const Simulation& simulation(std::size_t index);

    /// The same as the host last saw it, which costs nothing.
    [[nodiscard]] const Simulation& last_seen(std::size_t index) const {
        return members_.at(index).simulation;
    }

    /// The steps that a member has taken in its present pass.
    [[nodiscard]] std::int64_t step(std::size_t index) const { return members_.at(index).step; }
    [[nodiscard]] std::exception_ptr failure(std::size_t index) const { return members_.at(index).failure; }

    /// As advance(seconds), but no member goes beyond `last_step`, counted over all its passes. Both
    /// return early when a member ends.
    void advance(double seconds, std::int64_t last_step);

    [[nodiscard]] cl_util::Workload workload() const override;
    void check_cpu(const cl_util::Engine& engine) const override { nbody::check_cpu(engine); }
    void check_device(const cl_util::Engine& engine) const override;
    void use_engine(const cl_util::Engine& engine) override;
    void advance(double seconds) override;
    void wait() override;
    void synchronise() override;
    [[nodiscard]] bool finished() const override;
    [[nodiscard]] double progress() const override;

private:
    struct Member {
        Simulation simulation;
        Snapshots snapshots;
        std::int64_t step;                         ///< the stepper's
        std::optional<Stepper::Member> stepped{};  ///< while the stepper holds it
        std::exception_ptr failure{};
        std::shared_ptr<Onlooker> onlooker{};

        [[nodiscard]] bool ended() const { return simulation.state().finished || failure; }
        [[nodiscard]] double steps_done() const;
        [[nodiscard]] double steps_left() const {
            return ended() ? 0 : simulation.total_steps() - steps_done();
        }
    };

    [[nodiscard]] std::vector<Member*> members_to_step(std::int64_t last_step);
    void advance_to_stops(double seconds, std::int64_t last_step);
    void test_device(const cl_util::Engine& engine, const Member& member,
                     std::set<std::string>& passed) const;
    void track(Member& member);
    void show(const Member& member, double seconds, bool resting);
    void admit(Member& member);
    void release(Member& member);
    void synchronise(Member& member);
    void arrive(Member& member);
    void attempt(Member& member, void (Batch::*work)(Member&));
    void depart(Member& member);

    OnFailure on_failure_;
    std::map<std::size_t, Member> members_;
    std::size_t next_index_ = 0;
    std::size_t expected_ = 0;
    cl_util::Engine engine_;
    std::set<std::string> passed_;  ///< the kinds of run for which the engine has passed its self-test
    Stepper stepper_;
};

}  // namespace starstream::nbody
