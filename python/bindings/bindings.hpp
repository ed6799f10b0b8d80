// The parts of the module starstream._core. Its Python face is in _core.pyi.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <cstddef>
#include <initializer_list>
#include <memory>
#include <utility>
#include <vector>

#include "common/vec3.hpp"

namespace starstream::python {

namespace nb = nanobind;

void bind_batch(nb::module_& module);
void bind_bodies(nb::module_& module);
void bind_engine(nb::module_& module);
void bind_files(nb::module_& module);
void bind_histogram(nb::module_& module);
void bind_potential(nb::module_& module);
void bind_model(nb::module_& module);
void bind_progenitor(nb::module_& module);
void bind_separation(nb::module_& module);
void bind_view(nb::module_& module);
void bind_workunit(nb::module_& module);

/// Rows of three numbers, as Python passes them in.
using Triples = nb::ndarray<const double, nb::shape<-1, 3>, nb::c_contig, nb::device::cpu>;

inline Vec3 row(const Triples& triples, std::size_t i) {
    return {triples(i, 0), triples(i, 1), triples(i, 2)};
}

/// A NumPy array that owns `values`.
template <typename T>
nb::object to_array(std::vector<T> values, std::initializer_list<std::size_t> shape) {
    auto owned = std::make_unique<std::vector<T>>(std::move(values));
    T* const data = owned->data();
    const nb::capsule owner(owned.release(),
                            [](void* p) noexcept { delete static_cast<std::vector<T>*>(p); });
    return nb::cast(nb::ndarray<nb::numpy, T>(data, shape, owner));
}

template <typename T>
nb::object to_array(std::vector<T> values) {
    const std::size_t size = values.size();
    return to_array(std::move(values), {size});
}

/// An array of `get(item)` for each item. A Vec3 makes a row.
template <typename Items, typename Get>
nb::object column(const Items& items, Get get) {
    using Value = decltype(get(*items.begin()));
    if constexpr (std::is_same_v<Value, Vec3>) {
        std::vector<double> values;
        values.reserve(3 * items.size());
        for (const auto& item : items) {
            const Vec3 v = get(item);
            values.insert(values.end(), {v.x, v.y, v.z});
        }
        return to_array(std::move(values), {items.size(), 3});
    } else {
        std::vector<Value> values;
        values.reserve(items.size());
        for (const auto& item : items) values.push_back(get(item));
        return to_array(std::move(values));
    }
}

}  // namespace starstream::python
