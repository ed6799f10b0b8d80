// Any text is refused with an InputError, or can be written, and scored against its mirror image.
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string_view>
#include <utility>
#include <vector>

#include "common/error.hpp"
#include "common/log.hpp"
#include "nbody/output/histogram_file.hpp"
#include "nbody/output/score_report.hpp"
#include "nbody/scoring/histogram_reader.hpp"
#include "nbody/scoring/scorer.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
    using namespace starstream;
    using namespace starstream::nbody;
    log::set_sink([](log::Level, std::string_view) {});
    const std::string_view text(reinterpret_cast<const char*>(bytes), size);
    try {
        const Histogram data = parse_histogram(text, "data", HistogramRole::data);
        if (std::ssize(data.bins) != data.lambda_bins * data.beta_bins || format_histogram(data).empty())
            std::abort();

        std::vector<Term> terms;
        for (const TermInfo& about : all_terms) {
            if (about.statistic ? data.has(*about.statistic) : data.momentum.has_value())
                terms.push_back(about.term);
        }
        const Scorer scorer(data, terms);
        Histogram model = parse_histogram(text, "model", HistogramRole::model);
        for (std::size_t k = 0; k < model.bins.size() / 2; ++k)
            std::swap(model.bins[k].fraction, model.bins[model.bins.size() - 1 - k].fraction);
        if (explain_match(data, model, scorer.match(model)).empty()) std::abort();
    } catch (const InputError&) {
        return 0;
    }
    return 0;
}
