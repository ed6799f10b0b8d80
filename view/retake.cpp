#include "view/retake.hpp"

#include <memory>
#include <utility>
#include <vector>

#include "nbody/simulation/onlooker.hpp"

namespace starstream::view {
namespace {

class EvenLooks final : public nbody::Onlooker {
public:
    EvenLooks(std::int64_t spacing, Retake::Take take) : spacing_(spacing), take_(std::move(take)) {}

    [[nodiscard]] std::int64_t next_look(std::int64_t step) const override {
        return (step / spacing_ + 1) * spacing_;
    }

    void see(const nbody::Sight& sight) override {
        if (!sight.read || sight.step % spacing_ != 0) return;
        bodies_.resize(sight.simulation.model().bodies.size());
        sight.read(bodies_);
        take_(sight.step, bodies_);
    }

private:
    std::int64_t spacing_;
    Retake::Take take_;
    std::vector<SsPhase> bodies_;
};

}  // namespace

Opening::Opening(const nbody::Simulation& simulation) : model(simulation.model()) {
    model.data.reset();
    state.step = simulation.state().step;
    state.present_time = simulation.state().present_time;
    state.window = simulation.state().window;
}

Retake::Retake(Opening opening, const cl_util::Engine& engine, std::int64_t spacing, Take take)
    : batch_(engine) {
    const std::size_t member = batch_.add({std::move(opening.model), engine, std::move(opening.state)});
    batch_.watch(member, std::make_shared<EvenLooks>(spacing, std::move(take)));
}

bool Retake::advance(double seconds) {
    batch_.advance(seconds);
    return !batch_.finished();
}

}  // namespace starstream::view
