#include "app/nbody_view.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <thread>

#include "common/log.hpp"

namespace starstream::app {
namespace {

constexpr double slice_seconds = 0.1;
constexpr std::size_t best_runs_listed = 5;

std::string joined(const std::vector<std::string>& words) {
    std::string text;
    for (const std::string& word : words) text += (text.empty() ? "" : "  ") + word;
    return text;
}

}  // namespace

LiveView::LiveView(Session& session, const NbodyOptions& options, const std::string& script_name)
    : session_(session), title_(script_name.substr(script_name.find_last_of("/\\") + 1)) {
    const std::optional<Grant> grant = session.grant();
    if (!options.view_port && !(grant && grant->live_view)) return;
    viewer_ = std::make_unique<view::Viewer>(view::RecorderOptions{.may_retake = !grant});
    if (grant) {
        serve_for_boinc(options.view_port.value_or(0));
    } else {
        address_ = viewer_->serve(*options.view_port);
    }
    if (viewer_) log::note(fmt::format("Watch the run at {}", address_));
}

// All of a volunteer's tasks have the same flags, and only one can have the port that those name.
void LiveView::serve_for_boinc(int port) {
    try {
        address_ = viewer_->serve(port);
        session_.offer_graphics(address_);
    } catch (const std::exception& error) {
        if (port != 0) return serve_for_boinc(0);
        log::note(fmt::format("Running without a view: {}", error.what()));
        viewer_.reset();
    }
}

void LiveView::show(nbody::Batch& batch_of_one, const std::vector<std::string>& arguments) {
    if (viewer_) batch_of_one.watch(0, viewer_->follow({title_, joined(arguments)}));
}

void LiveView::show(nbody::BundleRun& bundle, std::size_t runs, bool scored) {
    bundle_.runs = runs;
    scored_ = scored;
    if (viewer_) bundle.watch(*this);
}

std::shared_ptr<nbody::Onlooker> LiveView::begins(std::size_t index, const nbody::RunRequest& request) {
    if (followed_) return nullptr;
    followed_ = index;
    return viewer_->follow(
        {fmt::format("{}, run {} of {}", title_, index + 1, bundle_.runs), joined(request.arguments)});
}

void LiveView::ends(std::size_t index, const nbody::RunReport& report) {
    if (followed_ == index) followed_.reset();
    ++bundle_.done;
    if (report.failure) {
        ++bundle_.failed;
    } else if (scored_) {
        std::vector<view::BundleStatus::Result>& best = bundle_.best;
        best.push_back({index, report.likelihood});
        std::ranges::stable_sort(best, std::greater(), &view::BundleStatus::Result::likelihood);
        best.resize(std::min(best.size(), best_runs_listed));
    }
    advances(bundle_.done == bundle_.runs ? 1 : bundle_.progress);
}

void LiveView::advances(double progress) {
    bundle_.progress = progress;
    viewer_->stage().report(bundle_);
}

void LiveView::linger(const cl_util::Engine& engine) {
    if (!viewer_ || session_.under_boinc()) return;
    std::fflush(stdout);
    log::note(fmt::format("The results are written. The view stays at {} until you press Ctrl-C", address_));
    while (session_.order() != Session::Order::stop) {
        if (!viewer_->fill_in(engine, slice_seconds))
            std::this_thread::sleep_for(std::chrono::duration<double>(slice_seconds));
    }
}

}  // namespace starstream::app
