#include "nbody/workunit/bundle_run.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "checkpoint/archive.hpp"
#include "nbody/output/histogram_file.hpp"
#include "nbody/workunit/stored_run.hpp"
#include "nbody/workunit/workunit_run.hpp"

namespace starstream::nbody {
namespace {

using checkpoint::CheckpointError;

/// docs/checkpoints.md has the layout.
constexpr std::uint32_t layout_version = 1;

void write_report(checkpoint::Writer& writer, const RunReport& report) {
    checkpoint::OutputArchive out(writer);
    out(report.failure.has_value(), report.failure.value_or(""), report.likelihood, report.measured_entries,
        report.empty_entries, report.histogram, std::uint64_t{report.opened.size()});
    for (const ScriptInput& input : report.opened) out(input.name, input.hash);
}

RunReport read_report(checkpoint::Reader& reader) {
    checkpoint::InputArchive in(reader);
    RunReport report;
    const bool failed = reader.boolean();
    if (std::string cause = reader.text(); failed) report.failure = std::move(cause);
    in(report.likelihood, report.measured_entries, report.empty_entries, report.histogram);
    report.opened.resize(reader.count(2 * sizeof(std::uint64_t)));
    for (ScriptInput& input : report.opened) in(input.name, input.hash);
    return report;
}

RunReport report_of(const Simulation& simulation, bool with_histogram) {
    RunReport report;
    if (const std::optional<Score> score = simulation.outcome().score) {
        report.likelihood = -score->total;
        report.measured_entries = score->measured_entries;
        report.empty_entries = score->empty_entries;
    }
    if (with_histogram) {
        const Histogram histogram = simulation.histogram();
        report.histogram = histogram_column_comment(histogram) + format_histogram(histogram);
    }
    return report;
}

}  // namespace

struct BundleRun::Run {
    Run(std::size_t place, WorkunitInputs own) : index(place), inputs(std::move(own)), files(inputs.script) {
        // A name that a BOINC task is refused never reaches `files`, and the search must still learn of it.
        inputs.script.input_path = [names = asked, path = inputs.script.input_path](const std::string& name) {
            names->insert(name);
            return path(name);
        };
    }

    [[nodiscard]] std::vector<ScriptInput> opened() const {
        std::vector<ScriptInput> all = files.list();
        for (const std::string& name : *asked) {
            if (std::ranges::find(all, name, &ScriptInput::name) == all.end()) all.push_back({name});
        }
        return all;
    }

    std::size_t index;
    WorkunitInputs inputs;
    ScriptInputs files;
    std::shared_ptr<std::set<std::string>> asked = std::make_shared<std::set<std::string>>();
};

struct BundleRun::Stored {
    std::map<std::size_t, RunReport> reports;
    std::vector<std::pair<std::unique_ptr<Run>, StoredRun>> running;
};

BundleRun::BundleRun(WorkunitInputs shared, std::vector<RunRequest> requests, cl_util::Engine host)
    : shared_(std::move(shared)),
      requests_(std::move(requests)),
      host_(std::move(host)),
      batch_(host_, Batch::OnFailure::isolate) {}

BundleRun::~BundleRun() = default;

std::unique_ptr<BundleRun::Run> BundleRun::make_run(std::size_t index) const {
    WorkunitInputs inputs = shared_;
    inputs.script.arguments = requests_.at(index).arguments;
    inputs.script.draw = requests_.at(index).draw;
    return std::make_unique<Run>(index, std::move(inputs));
}

void BundleRun::prepare(const std::function<void()>& obey) {
    constexpr double patience_seconds = 0.1;
    while (running_.empty() && !finished()) {
        load_next();
        admit_loaded(patience_seconds);
        if (loader_) loader_->pause();
        obey();
    }
    batch_.expect(requests_.size() - admitted_);
}

void BundleRun::watch(BundleWatcher& watcher) {
    watcher_ = &watcher;
    for (const auto& [index, report] : reports_) watcher.ends(index, report);
    for (const auto& [member, run] : running_) offer(member);
    watcher.advances(progress());
}

void BundleRun::offer(std::size_t member) {
    const std::size_t index = running_.at(member)->index;
    if (watcher_ != nullptr) batch_.watch(member, watcher_->begins(index, requests_[index]));
}

void BundleRun::use_engine(const cl_util::Engine& engine) {
    on_gpu_ = static_cast<bool>(engine.gpu);
    batch_.use_engine(engine);
}

// A CPU takes turns between set-up and stepping, since it may use no more than its granted threads.
void BundleRun::advance(double seconds) {
    if (on_gpu_ || running_.empty()) load_next();
    if (loader_) admit_loaded(running_.empty() ? seconds : 0);
    if (running_.empty()) return;
    batch_.advance(seconds);
    report_ended();
    if (watcher_ != nullptr) watcher_->advances(progress());
}

void BundleRun::wait() {
    if (loader_) loader_->pause();
    batch_.wait();
}

void BundleRun::load_next() {
    if (loader_ || admitted_ == requests_.size()) return;
    next_ = make_run(admitted_);
    loader_ =
        std::make_unique<BackgroundLoader>(next_->inputs, running_.empty() ? host_.threads.get() : nullptr);
}

void BundleRun::admit_loaded(double seconds) {
    if (!loader_->wait_for(seconds) || !batch_.has_room()) return;
    std::unique_ptr<Run> run = std::move(next_);
    const std::unique_ptr<BackgroundLoader> loader = std::move(loader_);
    try {
        Model model = loader->take();
        // A posterior's histograms must not depend on the values of the data.
        if (shared_.needs_histogram) model.observation.use_best_likelihood = false;
        const std::size_t member = batch_.add(Simulation(std::move(model), host_));
        running_[member] = std::move(run);
        offer(member);
    } catch (const InputError&) {
        report(*run, []() -> RunReport { throw; });
    }
    ++admitted_;
}

void BundleRun::report_ended() {
    for (const std::size_t member : batch_.ended()) {
        report(*running_.at(member),
               [&] { return report_of(batch_.simulation(member), shared_.needs_histogram); });
        batch_.remove(member);
        running_.erase(member);
    }
}

// Any other error is the host's and not the model's, and ends the job.
void BundleRun::report(const Run& run, const std::function<RunReport()>& find) {
    RunReport found;
    try {
        found = find();
    } catch (const InputError& error) {
        found.failure = error.what();
    } catch (const DivergenceError& error) {
        found.failure = error.what();
    }
    found.opened = run.opened();
    std::ranges::sort(found.opened, {}, &ScriptInput::name);
    if (watcher_ != nullptr) watcher_->ends(run.index, found);
    reports_[run.index] = std::move(found);
}

double BundleRun::progress() const {
    auto done = static_cast<double>(reports_.size());
    for (const auto& [member, run] : running_) {
        const Simulation& seen = batch_.last_seen(member);
        const std::int64_t steps = seen.state().pass * seen.model().dynamics.steps + batch_.step(member);
        done += static_cast<double>(steps) / std::max(seen.total_steps(), 1.0);
    }
    return finished() ? 1 : done / static_cast<double>(requests_.size());
}

std::uint64_t BundleRun::identity() const {
    checkpoint::Writer writer;
    checkpoint::OutputArchive out(writer);
    out(identity_of(shared_), shared_.needs_histogram);
    for (const RunRequest& request : requests_) out(request.arguments, std::uint64_t{request.draw});
    return checkpoint::hash(writer.bytes());
}

void BundleRun::save(checkpoint::Writer& writer) {
    batch_.synchronise();
    report_ended();  // a member may prove to have diverged only now
    writer.u32(layout_version);
    writer.u64(reports_.size());
    for (const auto& [index, report] : reports_) {
        writer.u64(index);
        write_report(writer, report);
    }
    writer.u64(running_.size());
    for (const auto& [member, run] : running_) {
        writer.u64(run->index);
        write_run(writer, run->opened(), batch_.simulation(member));
    }
}

BundleRun::Stored BundleRun::read_state(checkpoint::Reader& reader) const {
    reader.version(layout_version);
    Stored stored;
    std::set<std::size_t> seen;
    const auto next_run = [&] {
        const std::uint64_t index = reader.u64();
        if (index >= requests_.size() || !seen.insert(index).second)
            throw CheckpointError("its runs are not the bundle's");
        return make_run(index);
    };
    for (std::size_t left = reader.count(sizeof(std::uint64_t)); left > 0; --left) {
        const std::unique_ptr<Run> run = next_run();
        run->files.check((stored.reports[run->index] = read_report(reader)).opened);
    }
    for (std::size_t left = reader.count(sizeof(std::uint64_t)); left > 0; --left) {
        std::unique_ptr<Run> run = next_run();
        StoredRun state = read_checked_run(reader, run->inputs, run->files);
        for (const ScriptInput& input : state.script_inputs) run->asked->insert(input.name);
        stored.running.emplace_back(std::move(run), std::move(state));
    }
    if (!seen.empty() && *seen.rbegin() != seen.size() - 1)
        throw CheckpointError("one of its runs is missing");
    return stored;
}

void BundleRun::check_state(checkpoint::Reader& reader) const { static_cast<void>(read_state(reader)); }

void BundleRun::restore(checkpoint::Reader& reader) {
    Stored stored = read_state(reader);
    Batch batch(host_, Batch::OnFailure::isolate);
    std::map<std::size_t, std::unique_ptr<Run>> running;
    for (auto& [run, state] : stored.running) {
        const std::size_t member = batch.add(resumed_simulation(std::move(state), run->inputs, host_));
        running[member] = std::move(run);
    }
    batch_ = std::move(batch);
    running_ = std::move(running);
    reports_ = std::move(stored.reports);
    admitted_ = reports_.size() + running_.size();
}

}  // namespace starstream::nbody
