// Several runs of one workunit as one job. A GPU steps them as a batch, while the next is being set up.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "checkpoint/resumable.hpp"
#include "nbody/simulation/batch.hpp"
#include "nbody/workunit/background_loader.hpp"
#include "nbody/workunit/script_inputs.hpp"

namespace starstream::nbody {

/// What differs between the runs of a bundle.
struct RunRequest {
    std::vector<std::string> arguments;
    std::uint32_t draw = 0;
};

struct RunReport {
    /// Why the script refused the arguments, or the run diverged. Every host finds the same.
    std::optional<std::string> failure;

    // With data.
    double likelihood = 0;
    std::int64_t measured_entries = 0;
    std::int64_t empty_entries = 0;

    std::string histogram;  ///< the last step's, as a file's text, if the inputs need a histogram

    /// Each file that the script asked for, even in vain.
    std::vector<ScriptInput> opened;
};

/// Follows a bundle as it goes. An index is that of a request.
class BundleWatcher {
public:
    virtual ~BundleWatcher() = default;

    /// A run joins the batch. Returns who is to see it, or null.
    [[nodiscard]] virtual std::shared_ptr<Onlooker> begins(std::size_t index, const RunRequest& request) = 0;
    virtual void ends(std::size_t index, const RunReport& report) = 0;
    virtual void advances(double progress) = 0;
};

class BundleRun final : public cl_util::LongJob, public checkpoint::Resumable {
public:
    /// Each request takes the place of the arguments and the draw of `shared`.
    BundleRun(WorkunitInputs shared, std::vector<RunRequest> requests, cl_util::Engine host);
    ~BundleRun() override;
    BundleRun(const BundleRun&) = delete;
    BundleRun& operator=(const BundleRun&) = delete;

    /// Sets up a first model, by which a device can be chosen and tested. The script idles in each call
    /// of `obey`, which may throw.
    void prepare(const std::function<void()>& obey);

    /// Tells `watcher` of the runs so far, and of all that follow. Call it after any restore().
    void watch(BundleWatcher& watcher);

    [[nodiscard]] const cl_util::Engine& engine() const { return batch_.engine(); }

    /// By the index of the request. Complete once finished().
    [[nodiscard]] const std::map<std::size_t, RunReport>& reports() const { return reports_; }

    [[nodiscard]] cl_util::Workload workload() const override { return batch_.workload(); }
    void check_cpu(const cl_util::Engine& engine) const override { batch_.check_cpu(engine); }
    void check_device(const cl_util::Engine& engine) const override { batch_.check_device(engine); }
    void use_engine(const cl_util::Engine& engine) override;
    void advance(double seconds) override;
    void wait() override;
    void synchronise() override { batch_.synchronise(); }
    [[nodiscard]] bool finished() const override { return reports_.size() == requests_.size(); }
    [[nodiscard]] double progress() const override;

    [[nodiscard]] std::uint64_t identity() const override;
    void save(checkpoint::Writer& writer) override;
    void check_state(checkpoint::Reader& reader) const override;
    void restore(checkpoint::Reader& reader) override;

private:
    struct Run;
    struct Stored;

    [[nodiscard]] std::unique_ptr<Run> make_run(std::size_t index) const;
    [[nodiscard]] Stored read_state(checkpoint::Reader& reader) const;
    void load_next();
    void admit_loaded(double seconds);
    void offer(std::size_t member);
    void report_ended();
    void report(const Run& run, const std::function<RunReport()>& find);

    WorkunitInputs shared_;
    std::vector<RunRequest> requests_;
    cl_util::Engine host_;
    bool on_gpu_ = false;
    BundleWatcher* watcher_ = nullptr;

    // The requests before `admitted_` are either reported or running.
    std::size_t admitted_ = 0;
    std::map<std::size_t, RunReport> reports_;
    std::map<std::size_t, std::unique_ptr<Run>> running_;  ///< by the batch's index
    Batch batch_;

    std::unique_ptr<Run> next_;  ///< the request at `admitted_`, while `loader_` has it
    std::unique_ptr<BackgroundLoader> loader_;
};

}  // namespace starstream::nbody
