// The live view of a Simulation, and the film of a replay.
#include <nanobind/stl/optional.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>

#include "python/bindings/bindings.hpp"
#include "python/bindings/shared_batch.hpp"
#include "view/viewer.hpp"

namespace starstream::python {
namespace {

using nbody::Batch;

/// A viewer of one member of a batch.
class BoundView {
public:
    BoundView(std::shared_ptr<SharedBatch> batch, std::size_t member, view::RecorderOptions options)
        : batch_(std::move(batch)), member_(member), viewer_(std::make_unique<view::Viewer>(options)) {}

    /// A retake may hold memory on the engine's device.
    ~BoundView() {
        batch_->with_batch([&](Batch&) { viewer_.reset(); });
    }
    BoundView(const BoundView&) = delete;
    BoundView& operator=(const BoundView&) = delete;

    std::string serve(int port) {
        return with_viewer([&](Batch&, view::Viewer& viewer) { return viewer.serve(port); });
    }

    void follow(const nb::bytes& title, const nb::bytes& detail) {
        const view::Caption caption = {{title.c_str(), title.size()}, {detail.c_str(), detail.size()}};
        with_viewer(
            [&](Batch& batch, view::Viewer& viewer) { batch.watch(member_, viewer.follow(caption)); });
    }

    /// Shows the present step, and returns whether it worked on the frames that the run skipped.
    bool rest(bool fill_in) {
        return batch_->with_batch([&](Batch& batch) {
            if (!viewer_) return false;
            batch.rest(member_);
            return fill_in && viewer_->fill_in(batch.engine(), slice_seconds);
        });
    }

    nb::bytes answer(const std::string& path) {
        const std::optional<view::Reply> reply =
            with_viewer([&](Batch&, view::Viewer& viewer) { return viewer.stage().answer(path); });
        if (!reply) throw InputError("the view has no " + path);
        return nb::bytes(reply->body->data(), reply->body->size());
    }

    void close() {
        batch_->with_batch([&](Batch& batch) {
            if (viewer_) batch.watch(member_, nullptr);
            viewer_.reset();
        });
    }

private:
    template <typename Work>
    std::invoke_result_t<Work, Batch&, view::Viewer&> with_viewer(const Work& work) {
        return batch_->with_batch([&](Batch& batch) {
            if (!viewer_) throw InputError("the view is closed");
            return work(batch, *viewer_);
        });
    }

    std::shared_ptr<SharedBatch> batch_;
    std::size_t member_;
    std::unique_ptr<view::Viewer> viewer_;
};

}  // namespace

void bind_view(nb::module_& module) {
    using Self = BoundView;
    nb::class_<Self>(module, "View")
        .def("__init__",
             [](Self* self, std::shared_ptr<SharedBatch> batch, std::size_t member) {
                 new (self) Self(std::move(batch), member, {.may_retake = true});
             })
        .def("__init__",
             [](Self* self, std::shared_ptr<SharedBatch> batch, std::size_t member, std::size_t bodies,
                std::size_t frames) {
                 const view::FilmLimits limits = {bodies, frames, std::numeric_limits<std::size_t>::max()};
                 new (self) Self(std::move(batch), member, {.limits = limits, .thorough = true});
             })
        .def("serve", &Self::serve)
        .def("follow", &Self::follow)
        .def("rest", &Self::rest, nb::arg("fill_in"))
        .def("answer", &Self::answer)
        .def("close", &Self::close);
}

}  // namespace starstream::python
