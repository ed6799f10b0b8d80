#include <gmock/gmock.h>

#include <map>

#include "tests/simulation/cluster.hpp"
#include "tests/support/scratch.hpp"
#include "view/viewer.hpp"

namespace starstream::nbody {
namespace {

using testing::HasSubstr;

/// Looks at every `spacing`th step, and keeps the last pass's bodies.
class Keeper final : public Onlooker {
public:
    explicit Keeper(std::int64_t spacing) : spacing_(spacing) {}

    [[nodiscard]] std::int64_t next_look(std::int64_t step) const override {
        return (step / spacing_ + 1) * spacing_;
    }

    void see(const Sight& sight) override {
        if (!sight.read) return;
        seen[sight.step].resize(sight.simulation.model().bodies.size());
        sight.read(seen[sight.step]);
    }

    std::map<std::int64_t, std::vector<SsPhase>> seen;

private:
    std::int64_t spacing_;
};

/// With dark bodies among the stars, and steps short enough for windows of several.
Simulation mixed(const WorkunitInputs& inputs) {
    Model model = simulation_of(inputs).model();
    for (std::size_t i = 0; i < model.bodies.size(); i += 3) model.bodies[i].type = dark_type;
    return {std::move(model), test::scalar_engine()};
}

std::vector<cl_util::Engine> engines() {
    return {test::cpu_engines().back(), test::device_engines().front()};
}

std::string status_of(view::Viewer& viewer) { return *viewer.stage().answer("/status").value().body; }

/// The text of a status's value that holds no comma.
std::string field(const std::string& status, const std::string& name) {
    const std::size_t start = status.find('"' + name + "\":") + name.size() + 3;
    return status.substr(start, status.find(',', start) - start);
}

std::string frame_of(view::Viewer& viewer, std::int64_t step) {
    std::string film = field(status_of(viewer), "film");
    std::ranges::replace(film, '"', '/');
    const std::optional<view::Reply> reply = viewer.stage().answer(film + std::to_string(step));
    return reply ? *reply->body : "";
}

class Looking : public testing::Test {
protected:
    test::LogLines log;
};

TEST_F(Looking, ChangesNoBitOfACheckpointOrAnEnding) {
    const WorkunitInputs inputs =
        tracked({"galaxy=bar", "calibrationRuns=1", "LMC=true", "bodies=600", "steps=40"});
    const std::vector<std::int64_t> stops = {7, 25, 47, 80};  // before and in each pass's tracking
    std::vector<std::string> expected;
    Batch plain(test::cpu_engines().back());
    plain.add(mixed(inputs));
    bool inside_a_window = false;
    for (const std::int64_t stop : stops) {
        run_to(plain, stop);
        expected.push_back(state_of(plain.simulation(0)));
        inside_a_window |= !plain.simulation(0).state().window.start.empty();
    }
    ASSERT_TRUE(inside_a_window);
    ASSERT_GT(plain.simulation(0).state().best_step, 0);

    for (const cl_util::Engine& engine : engines()) {
        SCOPED_TRACE(engine.description);
        view::Viewer viewer({.thorough = true});
        const std::vector<std::shared_ptr<Onlooker>> onlookers = {viewer.follow({"cluster"}),
                                                                  std::make_shared<Keeper>(3), nullptr};
        Batch batch(engine);
        for (const auto& onlooker : onlookers) batch.watch(batch.add(mixed(inputs)), onlooker);
        for (std::size_t i = 0; i < stops.size(); ++i) {
            run_to(batch, stops[i]);
            EXPECT_NE(field(status_of(viewer), "likelihood"), "null");
            for (std::size_t member = 0; member < onlookers.size(); ++member)
                EXPECT_TRUE(state_of(batch.simulation(member)) == expected[i])
                    << member << " at " << stops[i];
        }
    }
}

TEST_F(Looking, ShowsTheBodiesOfTheStepThatWasAskedFor) {
    const WorkunitInputs inputs = tracked({"bodies=600", "steps=40"});
    for (const cl_util::Engine& engine : engines()) {
        SCOPED_TRACE(engine.description);
        const auto keeper = std::make_shared<Keeper>(7);
        Batch batch(engine);
        batch.watch(batch.add(mixed(inputs)), keeper);
        run_to(batch);

        Batch plain(test::cpu_engines().back());
        plain.add(mixed(inputs));
        for (const std::int64_t step : {0, 7, 14, 21, 28, 35, 40}) {
            run_to(plain, step);
            std::vector<Body> bodies = plain.simulation(0).model().bodies;
            std::ranges::stable_sort(bodies, {}, &Body::dark);
            const auto same = [](const Body& body, const SsPhase& phase) {
                return body.position == phase.position && body.velocity == phase.velocity;
            };
            EXPECT_TRUE(std::ranges::equal(bodies, keeper->seen[step], same)) << step;
        }
    }
}

TEST_F(Looking, TheScoreSoFarIsWhatTheRunWouldReport) {
    view::Viewer viewer({.thorough = true});
    Batch batch(test::scalar_engine());
    batch.watch(batch.add(mixed(tracked())), viewer.follow({"cluster"}));
    for (const std::int64_t step : {5, 20}) {
        run_to(batch, step);
        EXPECT_EQ(std::stod(field(status_of(viewer), "likelihood")),
                  -batch.simulation(0).outcome().score.value().total);
    }
    EXPECT_EQ(field(status_of(viewer), "finished"), "true");
}

TEST_F(Looking, TheHistoryKeepsToItsMemory) {
    view::Viewer viewer({.limits = {.bodies = 100, .bytes = 5 * (48 + 12 * 100) + 1}});
    Batch batch(test::scalar_engine());
    batch.watch(batch.add(mixed(cluster({"steps=60"}))), viewer.follow({"cluster"}));
    run_to(batch);
    EXPECT_EQ(viewer.stage().frames(), 5);
    EXPECT_EQ(frame_of(viewer, 0).size(), 48 + 12 * 100);
    EXPECT_EQ(frame_of(viewer, 60).size(), 48 + 12 * 100);
}

TEST_F(Looking, ARetakeGivesTheFramesThatABriefRunSkipped) {
    const WorkunitInputs inputs =
        tracked({"galaxy=bar", "calibrationRuns=1", "LMC=true", "bodies=40", "steps=48"});
    view::Viewer thorough({.thorough = true});
    view::Viewer hasty({.may_retake = true});
    Batch batch(test::cpu_engines().front());
    batch.watch(batch.add(mixed(inputs)), thorough.follow({"cluster"}));
    batch.watch(batch.add(mixed(inputs)), hasty.follow({"cluster"}));
    run_to(batch);
    EXPECT_FALSE(hasty.fill_in(batch.engine(), 1));  // no page is open
    EXPECT_EQ(hasty.stage().frames(), 13);

    for (int slice = 0; slice < 100; ++slice) {
        EXPECT_THAT(status_of(hasty), HasSubstr("\"finished\":true"));
        hasty.fill_in(batch.engine(), 1);
    }
    ASSERT_EQ(hasty.stage().frames(), 49);
    for (std::int64_t step = 0; step <= 48; ++step)
        EXPECT_TRUE(frame_of(hasty, step) == frame_of(thorough, step)) << step;
}

TEST_F(Looking, TheFilmGoesOnAfterADeviceIsLost) {
    view::Viewer viewer({.thorough = true});
    Batch batch(test::device_engines().front());
    batch.watch(batch.add(mixed(cluster({}))), viewer.follow({"cluster"}));
    run_to(batch, 9);
    batch.use_engine(test::scalar_engine());
    ASSERT_EQ(batch.step(0), 0);
    run_to(batch);
    EXPECT_EQ(viewer.stage().frames(), 21);
    EXPECT_THAT(status_of(viewer), HasSubstr(test::scalar_engine().description));
}

}  // namespace
}  // namespace starstream::nbody
