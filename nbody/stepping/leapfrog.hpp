// What the Stepper asks of a back end.
#pragma once

#include <exception>
#include <memory>
#include <span>
#include <vector>

#include "nbody/gravity/settings.hpp"
#include "nbody/potentials/schedule.hpp"
#include "nbody/stepping/stepper.hpp"
#include "nbody/stepping/window_clock.hpp"

namespace starstream::nbody {

class Leapfrog;

/// What the host knows of one member.
struct Run {
    explicit Run(const Start& start);

    /// Calls `work`. An error that is not the device's becomes this run's failure.
    template <typename Work>
    void attempt(const Work& work) {
        try {
            if (!failure) work();
        } catch (const DeviceError&) {
            throw;
        } catch (const Error&) {
            failure = std::current_exception();
        }
    }

    GravitySettings gravity;
    FieldSchedule schedule;
    WindowClock clock;
    std::int64_t last_step;
    std::vector<std::uint32_t> view_places;  ///< of each body, if the stars come first
    std::exception_ptr failure{};

    // Orders for Leapfrog::advance().
    std::int64_t goal = 0;
    std::int64_t watched_from = 0;

    Leapfrog* leapfrog = nullptr;
    int slot = 0;  ///< in its Leapfrog
    /// Those of the latest advance's watched steps, which end at the present one.
    std::vector<std::uint32_t> views;
    bool owes_view = false;  ///< the last of them is yet to be taken
};

/// Holds the bodies of one run on the CPU, or of several on a GPU.
class Leapfrog {
public:
    virtual ~Leapfrog() = default;

    /// Takes the run, with the bodies at its window's start, if there is a place that fits it.
    [[nodiscard]] virtual bool admit(Run& run, const Start& start, std::span<const SsPhase> bodies) = 0;
    /// Returns whether any run is left.
    virtual bool release(const Run& run) = 0;

    /// Takes at least one step towards each run's goal, unless a run has to wait for a view, and goes on
    /// for about `seconds`. It takes a view of each step from `watched_from` on.
    virtual void advance(std::span<Run* const> runs, double seconds) = 0;

    // These three give bodies that last until the next advance(), and copy them to `room` only if they must.

    /// Meets the clock's needs and settles it, or else takes a view. Both give the present bodies.
    [[nodiscard]] virtual std::span<const SsPhase> read_present(Run& run, std::vector<SsPhase>& room) = 0;
    [[nodiscard]] virtual std::span<const SsPhase> read_start(const Run& run, std::vector<SsPhase>& room) = 0;
    [[nodiscard]] virtual std::span<const SsPhase> read_view(const Run& run, std::uint32_t view,
                                                             std::vector<SsPhase>& room) = 0;

    /// The first of a view's bodies, in the order of `view_places`.
    virtual void read_stars(const Run& run, std::uint32_t view, std::span<SsPhase> bodies) = 0;

    [[nodiscard]] virtual std::vector<cl_util::KernelTime> take_profile() { return {}; }
    [[nodiscard]] virtual Interactions interactions() const { return {}; }
};

/// The CPU moves the bodies. The engine's GPU, if it has one without double precision, runs the tree code.
[[nodiscard]] std::unique_ptr<Leapfrog> make_cpu_leapfrog(const cl_util::Engine& engine);

/// With places for `slots` runs like this one.
[[nodiscard]] std::unique_ptr<Leapfrog> make_gpu_leapfrog(const cl_util::Engine& engine, const Run& like,
                                                          int slots);

/// How many bodies a GPU should step at once.
[[nodiscard]] std::size_t bodies_in_flight(const cl_util::Gpu& gpu);

}  // namespace starstream::nbody
