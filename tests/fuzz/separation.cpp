// Any bytes, as a star, parameter or bundle file, give either an InputError that names the file or
// values that a run accepts.
#include <cstdint>
#include <cstdlib>
#include <functional>

#include "common/error.hpp"
#include "common/log.hpp"
#include "separation/bundle.hpp"
#include "separation/input/parameter_file.hpp"
#include "separation/model/stars.hpp"

namespace {

using namespace starstream;
using namespace starstream::separation;

/// `check` is outside the handler: whatever it throws is a finding.
template <typename Value>
void try_reader(const std::function<Value()>& read, const std::function<void(const Value&)>& check) {
    Value value;
    try {
        value = read();
    } catch (const InputError& error) {
        if (!std::string_view(error.what()).starts_with("input")) std::abort();
        return;
    }
    check(value);
}

void check_parameters(const Parameters& parameters) {
    validate(parameters.survey);
    std::vector<double> values;
    for (const FreeParameter& parameter : parameters.free) values.push_back(parameter.value);
    if (to_lua(parameters.survey, parameters.with(values)) != to_lua(parameters.survey, parameters.model))
        std::abort();
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    log::set_sink([](log::Level, std::string_view) {});
    const std::string text(data, data + size);
    try_reader<std::vector<Star>>([&] { return parse_stars(text, "input"); },
                                  [](const std::vector<Star>& stars) { validate(stars); });
    try_reader<Parameters>([&] { return parse_parameters(text, "input"); }, check_parameters);

    Parameters one_stream;
    one_stream.model.streams.resize(1);
    one_stream.free = usual_set(one_stream.model, false);
    try_reader<std::vector<Model>>([&] { return Bundle(text, "input").models(one_stream); },
                                   [](const std::vector<Model>& models) { validate(models.at(0)); });
    return 0;
}
