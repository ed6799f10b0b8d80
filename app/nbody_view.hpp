#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "app/nbody_options.hpp"
#include "app/session.hpp"
#include "nbody/workunit/bundle_run.hpp"
#include "view/viewer.hpp"

namespace starstream::app {

/// The live view of the N-body command. It does nothing unless a flag or a project's preference asks for it.
class LiveView final : public nbody::BundleWatcher {
public:
    /// Serves the page, and logs its address. If it cannot, it throws InputError, but under BOINC only warns.
    LiveView(Session& session, const NbodyOptions& options, const std::string& script_name);

    void show(nbody::Batch& batch_of_one, const std::vector<std::string>& arguments);
    void show(nbody::BundleRun& bundle, std::size_t runs, bool scored);

    /// Keeps the page up until Ctrl-C, unless this is a BOINC task. Call it once the results are written.
    void linger(const cl_util::Engine& engine);

private:
    void serve_for_boinc(int port);

    /// Of a bundle it follows one run to its end, and then the next that begins.
    [[nodiscard]] std::shared_ptr<nbody::Onlooker> begins(std::size_t index,
                                                          const nbody::RunRequest& request) override;
    void ends(std::size_t index, const nbody::RunReport& report) override;
    void advances(double progress) override;

    Session& session_;
    std::string title_;
    std::unique_ptr<view::Viewer> viewer_;
    std::string address_;

    view::BundleStatus bundle_;
    bool scored_ = false;
    std::optional<std::size_t> followed_;
};

}  // namespace starstream::app
