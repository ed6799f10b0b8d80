#include "view/viewer.hpp"

#include <fmt/core.h>

#include <utility>

#include "common/log.hpp"

namespace starstream::view {

std::string Viewer::serve(int port) {
    server_ = std::make_unique<Server>(
        port, [stage = stage_](std::string_view path) { return stage->answer(path); });
    return server_->address();
}

std::shared_ptr<nbody::Onlooker> Viewer::follow(Caption caption) {
    retake_.reset();
    return recorder_ = std::make_shared<Recorder>(stage_, std::move(caption), options_);
}

bool Viewer::fill_in(const cl_util::Engine& engine, double seconds) {
    try {
        if (!retake_ && recorder_ && stage_->watched()) retake_ = recorder_->retake(engine);
        if (retake_ && retake_->advance(seconds)) return true;
    } catch (const std::exception& error) {
        log::warning(fmt::format("the view keeps the frames that it has: {}", error.what()));
    }
    retake_.reset();
    return false;
}

}  // namespace starstream::view
