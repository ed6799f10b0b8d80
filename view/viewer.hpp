// A live view of runs, for the program and Python alike:
//
//     Viewer viewer({});
//     log::note(viewer.serve(0));
//     batch.watch(member, viewer.follow({"a dwarf"}));
#pragma once

#include <memory>
#include <string>

#include "view/recorder.hpp"
#include "view/server.hpp"

namespace starstream::view {

/// One thread at a time may use it.
class Viewer {
public:
    explicit Viewer(RecorderOptions options) : options_(options) {}

    /// Serves the page on that port of 127.0.0.1, or with 0 on a free one, and returns its address. Throws
    /// InputError if it cannot.
    std::string serve(int port);

    /// The onlooker for the run that the page is to show from now on.
    [[nodiscard]] std::shared_ptr<nbody::Onlooker> follow(Caption caption);

    /// For idle time after the run. Once a page is open, this works for about `seconds` on the frames that a
    /// brief run skipped. It returns whether it had such work.
    bool fill_in(const cl_util::Engine& engine, double seconds);

    [[nodiscard]] Stage& stage() { return *stage_; }

private:
    RecorderOptions options_;
    std::shared_ptr<Stage> stage_ = std::make_shared<Stage>();
    std::shared_ptr<Recorder> recorder_;
    std::unique_ptr<Retake> retake_;
    std::unique_ptr<Server> server_;
};

}  // namespace starstream::view
