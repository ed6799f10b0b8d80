#include "app/nbody_options.hpp"

#include <fmt/core.h>

#include <limits>
#include <map>

#include "app/flags.hpp"
#include "common/error.hpp"
#include "common/log.hpp"
#include "common/text_input.hpp"

namespace starstream::app {
namespace {

using nbody::Term;

struct MatchFlag {
    const char* name;
    char letter;
    const char* help;
    std::vector<Term> terms;
};

/// The flags of client 1.93, each of which takes the model's file. The first that is given applies.
const std::vector<MatchFlag>& match_modes() {
    using enum Term;
    static const std::vector<MatchFlag> modes = {
        {"match-histogram", 's', "score this model against the data: shape and mass", {}},
        {"match-histogram-betadisp", 'S', "also the dispersion of beta", {beta_dispersion}},
        {"match-histogram-veldisp", 'V', "also the velocity dispersion", {velocity_dispersion}},
        {"match-histogram-betaveldisp", 'D', "also both dispersions", {beta_dispersion, velocity_dispersion}},
        {"match-histogram-betavlosdist",
         'Q',
         "also the means of beta, velocity and distance",
         {beta_mean, velocity_mean, distance}},
        {"match-histogram-all",
         'A',
         "also all dispersions and means, with the proper motions",
         {beta_dispersion, velocity_dispersion, beta_mean, velocity_mean, distance, proper_motion_dec,
          proper_motion_ra}},
    };
    return modes;
}

/// The later clients' switches, each of which adds a term to -s.
const std::vector<MatchFlag>& match_switches() {
    using enum Term;
    static const std::vector<MatchFlag> switches = {
        {"match-betadisp", 'S', "the dispersion of beta (-S)", {beta_dispersion}},
        {"match-veldisp", 'V', "the velocity dispersion (-V)", {velocity_dispersion}},
        {"match-betaavg", 'B', "the mean of beta (-B)", {beta_mean}},
        {"match-vlos", 'Q', "the mean velocity (-Q)", {velocity_mean}},
        {"match-dist", 'D', "the mean distance (-D)", {distance}},
        {"match-pm", 'U', "both proper motions (-U)", {proper_motion_dec, proper_motion_ra}},
        {"match-momentum", 'L', "the angular momentum (-L)", {Term::momentum}},
    };
    return switches;
}

/// The match flags of both generations. They share letters, which are the switches' beside -s.
class MatchFlags {
public:
    /// `flags` must hold all the others already.
    MatchFlags(Flags& flags, const std::vector<std::string>& words) {
        flags.heading("Matching two histograms");
        const std::vector<MatchFlag>& modes = match_modes();
        add_mode(flags, 0, true);
        const bool switches = flags.present(modes.front().name, words);
        for (std::size_t i = 1; i < modes.size(); ++i)
            add_mode(flags, i, !switches || modes[i].letter == 'A');

        flags.heading("Switches that add a term to -s");
        for (const MatchFlag& flag : match_switches()) {
            flags.add({flag.name, switches ? flag.letter : '\0', "", flag.help},
                      [this, &flag, switches](const std::string&) {
                          if (!switches) throw InputError("it needs -s FILE");
                          added_.insert(added_.end(), flag.terms.begin(), flag.terms.end());
                      });
        }
    }

    [[nodiscard]] std::optional<MatchRequest> request() const {
        if (files_.empty()) return std::nullopt;
        const auto& [mode, file] = *files_.begin();
        const MatchFlag& flag = match_modes()[mode];
        if (files_.size() > 1)
            log::warning(fmt::format("of several match modes, only --{} applies", flag.name));
        return MatchRequest{file, mode == 0 ? added_ : flag.terms};
    }

private:
    void add_mode(Flags& flags, std::size_t index, bool with_letter) {
        const MatchFlag& flag = match_modes()[index];
        flags.add({flag.name, with_letter ? flag.letter : '\0', "FILE", flag.help},
                  [this, index](const std::string& file) { files_[index] = file; });
    }

    std::map<std::size_t, std::string> files_;  ///< by mode
    std::vector<Term> added_;
};

void add_simulation_flags(Flags& flags, NbodyOptions& options) {
    flags.heading("The workunit");
    flags.add({"input-file", 'f', "FILE", "the Lua script"}, options.script_file);
    flags.add_seed({"seed", 'e', "N", "its argSeed; by default the checkpoint's, or else the clock's"},
                   options.seed);
    flags.add({"draw", '\0', "N", "any but 0 gives the script other random numbers, whatever its seed"},
              [&options](const std::string& value) {
                  options.draw = whole_number(value, 0, std::numeric_limits<std::uint32_t>::max());
              });
    flags.add({"verify-file", 'v', "", "check it and list its settings, without taking a step"},
              options.verify);
    flags.add({"lua-debug-libraries", 'a', "", "give it io, os and the other withheld libraries"},
              options.debug_libraries);

    flags.heading("Results");
    flags.add({"histogram-file", 'h', "FILE", "score against this data histogram"}, options.data_file);
    flags.add({"histoout-file", 'z', "FILE", "write the histogram"}, options.histogram_output);
    flags.add({"output-file", 'o', "FILE", "write the bodies"}, options.body_output);
    using nbody::BodyColumns;
    flags.add({"output-cartesian", 'x', "", "give body files the columns x y z v_x v_y v_z mass"},
              [&options](const std::string&) { options.body_columns = BodyColumns::cartesian; });
    flags.add({"output-lbrcartesian", 'b', "", "the same with l b r and v_los, unless -x is given"},
              [&options](const std::string&) {
                  if (options.body_columns != BodyColumns::cartesian)
                      options.body_columns = BodyColumns::lbr_cartesian;
              });
    flags.add({"print-histogram", 'm', "", "print the final histogram on standard error"},
              options.print_histogram);
    flags.add({"timing", 't', "", "print the seconds spent in stepping"}, options.timing);

    flags.heading("Watching");
    flags.add(
        {"view", '\0', "PORT", "show the run in a browser, on that port of 127.0.0.1 or a free one", true},
        [&options](const std::string& port) {
            options.view_port = port.empty() ? 0 : static_cast<int>(whole_number(port, 0, 65535));
        });
    flags.add({"visualizer", 'u', "", "the same as --view without a port"},
              [&options](const std::string&) { options.view_port = options.view_port.value_or(0); });

    flags.heading("Many runs");
    flags.add({"bundle", '\0', "FILE", "each run's arguments and draw, as a line of JSON"},
              options.bundle.file);
    flags.add({"report", '\0', "FILE", "write each run's likelihood, or why it has none"},
              options.bundle.report);
    flags.add({"report-histograms", '\0', "", "seek no best step, and report each run's last histogram"},
              options.bundle.histograms);
}

void check_bundle(const Flags& flags, const NbodyOptions& options) {
    if (options.bundle.file.empty() || options.bundle.report.empty() || !options.script_file || !options.seed)
        throw InputError("a bundle needs all of --bundle, --report, --input-file (-f) and --seed");
    if (!options.data_file && !options.bundle.histograms)
        throw InputError("a bundle has nothing to report: give --histogram-file (-h) or --report-histograms");
    const std::string single =
        flags.given({"output-file", "histoout-file", "print-histogram", "timing", "result", "draw",
                     "verify-file", "lua-debug-libraries", "output-cartesian", "output-lbrcartesian"});
    if (!single.empty()) throw InputError(fmt::format("--bundle does not go with {}", single));
    if (options.match) throw InputError("--bundle and a match of two histograms exclude each other");
    if (!options.arguments.empty())
        throw InputError("arguments come from --bundle or from the command line, not from both");
}

/// Flags that volunteers' settings may hold for other clients.
void add_foreign_flags(Flags& flags) {
    flags.ignore({"visualizer-bin", '\0', "FILE", ""});
    flags.ignore({"visualizer-args", '\0', "TEXT", ""});
    flags.ignore({"use-gpu", '\0', "", ""});
    flags.ignore({"use-cuda", '\0', "", ""});
    flags.ignore({"abort-nsteps", '\0', "N", ""});
    flags.add({"y", 'y', "", ""}, [](const std::string&) {
        throw InputError("-y is a flag of MilkyWay@home up to release 1.84, which Starstream does not have");
    });
}

/// No mode passes over a flag in silence, and none but a check of the command line over an output.
void check_mode(const Flags& flags, const NbodyOptions& options) {
    const std::string outputs = flags.given({"output-file", "histoout-file", "print-histogram", "timing"});
    if (!flags.given({"bundle", "report", "report-histograms"}).empty()) {
        check_bundle(flags, options);
    } else if (options.verify) {
        if (options.match) throw InputError("--verify-file and a match of two histograms exclude each other");
        for (const std::string& unused : {outputs, flags.given({"result"})}) {
            if (!unused.empty())
                log::warning(fmt::format("--verify-file takes no step, and writes nothing for {}", unused));
        }
    } else if (options.match) {
        if (!outputs.empty())
            throw InputError(fmt::format("a match runs no simulation, so it has nothing for {}", outputs));
        if (!options.arguments.empty())
            throw InputError(
                fmt::format("a match takes no arguments, and has {}", quote(options.arguments[0])));
        const std::string unused = flags.given(
            {"input-file", "seed", "draw", "lua-debug-libraries", "output-cartesian", "output-lbrcartesian"});
        if (!unused.empty()) log::warning(fmt::format("a match runs no script, and does not use {}", unused));
    }
}

}  // namespace

NbodyOptions parse_nbody_options(const Session& session, const std::vector<std::string>& words) {
    NbodyOptions options;
    Flags flags(session, "[flags] [script arguments]", Arguments::script);
    add_simulation_flags(flags, options);
    add_foreign_flags(flags);
    add_run_flags(flags, session, options.run);
    MatchFlags match(flags, words);
    options.arguments = flags.parse(words);
    options.match = match.request();
    check_mode(flags, options);
    if (options.view_port && (options.verify || options.match))
        log::warning(fmt::format("there is no run to show for {}", flags.given({"view", "visualizer"})));
    return options;
}

}  // namespace starstream::app
