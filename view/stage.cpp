#include "view/stage.hpp"

#include <fmt/core.h>

#include <charconv>
#include <utility>

#include "view/json.hpp"
#include "view/page.hpp"

namespace starstream::view {
namespace {

constexpr auto attention_span = std::chrono::seconds(3);

/// Scoring for the page rests this many times as long as it works.
constexpr int scoring_rest = 60;

Reply reply(std::string media_type, std::string body) {
    return {std::move(media_type), std::make_shared<const std::string>(std::move(body))};
}

Json describe(const BundleStatus& bundle) {
    std::vector<Json> best;
    for (const auto& [index, likelihood] : bundle.best)
        best.push_back(Json::object({{"run", index + 1}, {"likelihood", likelihood}}));
    return Json::object(
        {{"runs", bundle.runs}, {"done", bundle.done}, {"failed", bundle.failed}, {"best", best}});
}

}  // namespace

Stage::Stage() : film_number_(std::chrono::system_clock::now().time_since_epoch().count()) {}

void Stage::begin(std::shared_ptr<const Scene> scene, std::int64_t step, Film::Frame frame) {
    Film film(scene->capacity());
    film.add(step, std::move(frame));
    const std::scoped_lock lock(mutex_);
    ++film_number_;
    std::swap(scene_, scene);
    std::swap(film_, film);
    run_ = {.device = run_.device, .step = step};
    score_.reset();
}

void Stage::add(std::int64_t step, Film::Frame frame) {
    const std::scoped_lock lock(mutex_);
    film_.add(step, std::move(frame));
}

void Stage::report(RunStatus status) {
    const std::scoped_lock lock(mutex_);
    run_ = std::move(status);
}

void Stage::report(BundleStatus status) {
    const std::scoped_lock lock(mutex_);
    bundle_ = std::move(status);
}

void Stage::leave_bodies(std::vector<SsPhase> bodies) {
    const std::scoped_lock lock(mutex_);
    unscored_ = std::move(bodies);
}

std::vector<SsPhase> Stage::take_bodies() {
    const std::scoped_lock lock(mutex_);
    return std::exchange(unscored_, {});
}

bool Stage::watched() const { return Clock::now() < watched_until_.load(); }

std::size_t Stage::frames() const {
    const std::scoped_lock lock(mutex_);
    return film_.steps().size();
}

std::optional<Reply> Stage::answer(std::string_view path) {
    if (path == "/") return reply("text/html; charset=utf-8", std::string(page()));
    if (path == "/status") return reply("application/json", status());

    std::unique_lock lock(mutex_);
    const std::string film = fmt::format("/{}/", film_number_);
    if (!scene_ || !path.starts_with(film)) return std::nullopt;
    path.remove_prefix(film.size());
    if (path == "scene") {
        const std::shared_ptr<const Scene> scene = scene_;
        lock.unlock();
        return reply("application/json", scene->json());
    }
    std::int64_t step = -1;
    std::from_chars(path.data(), path.data() + path.size(), step);
    Film::Frame frame = film_.frame(step);
    if (!frame || path != std::to_string(step)) return std::nullopt;
    return Reply{"application/octet-stream", std::move(frame)};
}

void Stage::score_bodies() {
    const std::scoped_lock one_at_a_time(scoring_);
    const Clock::time_point start = Clock::now();
    std::unique_lock lock(mutex_);
    if (unscored_.empty() || run_.best_step > 0 || (start < next_scoring_ && !run_.finished)) return;
    const std::vector<SsPhase> bodies = std::exchange(unscored_, {});
    const std::shared_ptr<const Scene> scene = scene_;
    lock.unlock();

    const std::optional<double> score = scene->score(bodies);
    next_scoring_ = start + scoring_rest * (Clock::now() - start);
    lock.lock();
    if (scene == scene_) score_ = score;
}

std::string Stage::status() {
    watched_until_ = Clock::now() + attention_span;
    score_bodies();

    std::unique_lock lock(mutex_);
    const Json film = scene_ ? Json(std::to_string(film_number_)) : Json();
    const std::vector<std::int64_t> steps = film_.steps();
    const RunStatus run = run_;
    const std::optional<BundleStatus> bundle = bundle_;
    const std::optional<double> score = run.best_step > 0 ? run.best_score : score_;
    // The last bodies may have come during the scoring, and a finished run must show its own score.
    const bool scored = run.best_step > 0 || unscored_.empty();
    lock.unlock();

    return text_of({{"film", film},
                    {"frames", steps},
                    {"step", run.step},
                    {"pass", run.pass},
                    {"progress", bundle ? bundle->progress : run.progress},
                    {"finished", bundle ? bundle->done == bundle->runs : run.finished && scored},
                    {"device", run.device},
                    {"stepsPerSecond", run.steps_per_second},
                    {"likelihood", score && *score < nbody::worst_score ? Json(-*score) : Json()},
                    {"bestStep", run.best_step},
                    {"bundle", bundle ? describe(*bundle) : Json()}});
}

}  // namespace starstream::view
