#include "app/flags.hpp"

#include <fmt/core.h>
#include <popt.h>

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <limits>
#include <list>
#include <memory>
#include <span>
#include <utility>

#include "app/outputs.hpp"
#include "app/process.hpp"
#include "app/status.hpp"
#include "app/version.hpp"
#include "common/log.hpp"
#include "common/text_input.hpp"

namespace starstream::app {
namespace {

using Words = std::span<const std::string>;
using Context = std::unique_ptr<poptContext_s, decltype(&poptFreeContext)>;
using Allocated = std::unique_ptr<char, void (*)(void*)>;

constexpr std::string_view count_flag = "np";
constexpr std::string_view marker_flag = "p";

/// A word such as -3, -1,2 or -inf is a value.
bool is_flag(const std::string& word) {
    return word.size() > 1 && word.front() == '-' && word.find_first_of("0123456789.", 1) != 1 &&
           !parse_number(word);
}

bool is_digits(const std::string& word) {
    return !word.empty() && word.find_first_not_of("0123456789") == std::string::npos;
}

}  // namespace

/// popt reads one flag at a time, since it knows nothing of `-np K -p` or of negative arguments.
class Flags::Parser {
public:
    struct Use {
        const Entry* entry;
        std::string value;
    };

    /// A `tolerant` parser skips what it does not know.
    Parser(const Flags& flags, bool tolerant) : flags_(flags), tolerant_(tolerant), entries_(flags.entries_) {
        add_built_in_flags();
        std::vector<poptOption>* section = nullptr;
        for (std::size_t i = 0; i < entries_.size(); ++i) {
            if (i == 0 || entries_[i].heading != entries_[i - 1].heading) section = &sections_.emplace_back();
            section->push_back(option(i));
        }
        for (std::vector<poptOption>& options : sections_) {
            const std::string& heading = entries_.at(options.front().val - 1).heading;
            options.push_back({});
            table_.push_back({nullptr, '\0', POPT_ARG_INCLUDE_TABLE, options.data(), 0,
                              heading.empty() ? nullptr : heading.c_str(), nullptr});
        }
        table_.push_back({});
    }

    void read(Words words) {
        while (!words.empty()) {
            if (words.front() == "--") {
                words = take_arguments(words.subspan(1), words.size());
            } else if (is_flag(words.front())) {
                words = words.subspan(read_flag(words));
                if (flags_.arguments_ == Arguments::script && count_ && last_flag_is(marker_flag)) {
                    words = take_counted_arguments(words);
                }
            } else {
                words = take_arguments(words, 1);
            }
        }
    }

    [[nodiscard]] const std::vector<Use>& uses() const { return uses_; }

    [[nodiscard]] std::vector<std::string> checked_arguments() const {
        for (const std::string& word : arguments_) {
            if (flags_.arguments_ == Arguments::none)
                throw InputError(fmt::format("{} is no flag", quote(word)));
            if (flags_.arguments_ == Arguments::numbers && !parse_number(word)) {
                throw InputError(fmt::format("{} is neither a flag nor a number", quote(word)));
            }
        }
        if (count_ && *count_ != arguments_.size()) {
            const std::string mismatch =
                fmt::format("-np announces {} values, and there are {}", *count_, arguments_.size());
            if (flags_.arguments_ == Arguments::numbers || arguments_.size() > *count_)
                throw InputError(mismatch);
            log::warning(mismatch);
        }
        return arguments_;
    }

    /// What poptPrintHelp or poptPrintUsage prints.
    [[nodiscard]] std::string text(void (*print)(poptContext, std::FILE*, int)) const {
        std::vector<const char*> argv = {flags_.session_.name().c_str()};
        const Context context = open(argv);
        poptSetOtherOptionHelp(context.get(), flags_.synopsis_.c_str());
        return captured([&](std::FILE* stream) { print(context.get(), stream, 0); });
    }

private:
    void add_built_in_flags() {
        const Application application = flags_.session_.application();
        if (flags_.arguments_ != Arguments::none) {
            const char* const heading = "A server's parameters:";
            const auto nothing = [](const std::string&) {};
            entries_.push_back({{"np", '\0', "K", "the count of values after -p"}, nothing, heading});
            entries_.push_back({{"p", 'p', "", "the values follow, and then flags again"}, nothing, heading});
        }
        const auto answer = [this](Flag flag, std::FILE* stream, const std::function<std::string()>& make) {
            const auto print = [stream, make](const std::string&) {
                app::print(stream, make());
                throw Stop{Stop::Cause::answered};
            };
            entries_.push_back({std::move(flag), print, "About the program:"});
        };
        // The original's programs keep standard output for their help.
        std::FILE* const notices = application == Application::tool ? stdout : stderr;
        answer({"version", application == Application::separation ? 'v' : '\0', "",
                "print the program's and the arithmetic's version"},
               notices, [application] { return version_line(application) + '\n'; });
        answer({"copyright", '\0', "", "print the licence"}, notices, [application] {
            return fmt::format("{}\n{}\n", version_line(application), copyright_notice());
        });
        answer({"help", '?', "", "print this help"}, stdout, [this] { return text(poptPrintHelp); });
        answer({"usage", '\0', "", "print the flags in brief"}, stdout,
               [this] { return text(poptPrintUsage); });
    }

    [[nodiscard]] poptOption option(std::size_t index) const {
        const Flag& flag = entries_[index].flag;
        unsigned kind = flag.value.empty() ? POPT_ARG_NONE : POPT_ARG_STRING;
        if (flag.optional_number) kind |= POPT_ARGFLAG_OPTIONAL;
        if (flag.help.empty()) kind |= POPT_ARGFLAG_DOC_HIDDEN;
        if (flag.name == count_flag) kind |= POPT_ARGFLAG_ONEDASH;
        return {flag.name.c_str(), flag.letter,       kind, nullptr, static_cast<int>(index) + 1,
                flag.help.c_str(), flag.value.c_str()};
    }

    [[nodiscard]] Context open(std::vector<const char*>& argv) const {
        return {poptGetContext(nullptr, static_cast<int>(argv.size()), argv.data(), table_.data(), 0),
                &poptFreeContext};
    }

    /// Records the flags in `words`, unless popt reports an error. Returns that error, or -1.
    int try_words(Words words) {
        std::vector<const char*> argv = {""};
        for (const std::string& word : words) argv.push_back(word.c_str());
        const Context context = open(argv);
        std::vector<Use> found;
        int code = 0;
        while ((code = poptGetNextOpt(context.get())) > 0) {
            const Allocated value(poptGetOptArg(context.get()), &std::free);
            found.push_back({&entries_.at(code - 1), value ? value.get() : ""});
        }
        if (code == -1) uses_.insert(uses_.end(), found.begin(), found.end());
        return code;
    }

    /// Returns how many words the flag took.
    std::size_t read_flag(Words words) {
        std::size_t taken = 1;
        int code = try_words(words.first(taken));
        if (code == POPT_ERROR_NOARG && words.size() > 1) code = try_words(words.first(++taken));
        if (code == -1) {
            if (taken == 2 && !tolerant_ && uses_.back().entry->flag.value == "FILE" &&
                names_flag(words[1])) {
                throw InputError(fmt::format("{} needs a file's name, and is followed by the flag {}",
                                             quote(words[0]), quote(words[1])));
            }
            if (uses_.back().entry->flag.optional_number && words[0].find('=') == std::string::npos &&
                words.size() > 1 && is_digits(words[1]))
                uses_.back().value = words[taken++];
            if (last_flag_is(count_flag)) read_count(uses_.back().value);
            return taken;
        }
        if (tolerant_) return words.size() > 1 && !words[1].starts_with('-') ? 2 : 1;
        if (code == POPT_ERROR_BADOPT) {
            throw InputError(fmt::format(
                "unknown option {}; --help lists the flags{}", quote(words.front()),
                flags_.arguments_ == Arguments::script ? ", and all words after -- go to the script" : ""));
        }
        throw InputError(fmt::format("{}: {}", quote(words.front()), poptStrerror(code)));
    }

    void read_count(const std::string& value) {
        try {
            count_ = whole_number(value, 0, std::numeric_limits<int>::max());
        } catch (const InputError& error) {
            throw InputError(fmt::format("-np: {}", error.what()));
        }
    }

    [[nodiscard]] bool last_flag_is(std::string_view name) const {
        return !uses_.empty() && uses_.back().entry->flag.name == name;
    }

    [[nodiscard]] bool names_flag(std::string_view word) const {
        return std::ranges::any_of(entries_, [word](const Entry& entry) {
            return word.substr(0, word.find('=')) == "--" + entry.flag.name ||
                   word == std::string{'-', entry.flag.letter};
        });
    }

    /// They may look like anything. But if there are too few, a flag among them was meant as one.
    Words take_counted_arguments(Words words) {
        for (const std::string& word : words.first(std::min(*count_, words.size()))) {
            if (tolerant_ || !names_flag(word)) continue;
            const std::string swallowed =
                fmt::format("-np {} makes {} an argument of the script and no flag", *count_, quote(word));
            if (words.size() < *count_) throw InputError(swallowed);
            log::warning(swallowed);
        }
        return take_arguments(words, *count_);
    }

    /// Returns the words that are left.
    Words take_arguments(Words words, std::size_t most) {
        const Words taken = words.first(std::min(most, words.size()));
        arguments_.insert(arguments_.end(), taken.begin(), taken.end());
        return words.subspan(taken.size());
    }

    const Flags& flags_;
    bool tolerant_;
    std::vector<Entry> entries_;
    std::list<std::vector<poptOption>> sections_;
    std::vector<poptOption> table_;

    std::vector<Use> uses_;
    std::vector<std::string> arguments_;
    std::optional<std::size_t> count_;
};

Flags::Flags(const Session& session, std::string synopsis, Arguments arguments)
    : session_(session), synopsis_(std::move(synopsis)), arguments_(arguments) {}

void Flags::heading(std::string title) { heading_ = title.ends_with(':') ? std::move(title) : title + ':'; }

void Flags::add(Flag flag, std::function<void(const std::string& value)> take) {
    entries_.push_back({std::move(flag), std::move(take), heading_});
}

void Flags::add(Flag flag, bool& target) {
    add(std::move(flag), [&target](const std::string&) { target = true; });
}

void Flags::add(Flag flag, std::string& target) {
    add(std::move(flag), [&target](const std::string& value) { target = value; });
}

void Flags::add(Flag flag, std::optional<std::string>& target) {
    add(std::move(flag), [&target](const std::string& value) { target = value; });
}

void Flags::add(Flag flag, std::optional<double>& target) {
    add(std::move(flag), [&target](const std::string& value) { target = finite_number(value); });
}

void Flags::add(Flag flag, std::optional<int>& target, int least, int most) {
    add(std::move(flag), [&target, least, most](const std::string& value) {
        target = static_cast<int>(whole_number(value, least, most));
    });
}

void Flags::add_seed(Flag flag, std::optional<std::uint32_t>& target) {
    add(std::move(flag), [&target](const std::string& value) {
        target = static_cast<std::uint32_t>(whole_number(value, std::numeric_limits<std::int32_t>::min(),
                                                         std::numeric_limits<std::uint32_t>::max()));
    });
}

void Flags::ignore(Flag flag) {
    add(std::move(flag), [](const std::string&) {});
}

std::vector<std::string> Flags::parse(const std::vector<std::string>& words) {
    Parser parser(*this, false);
    parser.read(words);
    std::map<std::string, std::string> values;
    for (const auto& [entry, value] : parser.uses()) {
        const std::string& name = entry->flag.name;
        if (values.contains(name) && values[name] != value)
            log::note(
                fmt::format("--{} {} replaces the earlier {}", name, quote(value), quote(values[name])));
        values[name] = value;
        given_[name] = entry->flag;
        try {
            entry->take(value);
        } catch (const InputError& error) {
            throw InputError(fmt::format("--{}: {}", name, error.what()));
        }
    }
    return parser.checked_arguments();
}

std::string Flags::given(std::initializer_list<std::string_view> names) const {
    std::string list;
    for (const std::string_view name : names) {
        const auto found = given_.find(name);
        if (found == given_.end()) continue;
        const Flag& flag = found->second;
        list += fmt::format("{}--{}", list.empty() ? "" : " and ", flag.name);
        if (flag.letter != '\0') list += fmt::format(" (-{})", flag.letter);
    }
    return list;
}

bool Flags::present(std::string_view name, const std::vector<std::string>& words) const {
    Parser parser(*this, true);
    parser.read(words);
    return std::ranges::any_of(parser.uses(),
                               [name](const auto& use) { return use.entry->flag.name == name; });
}

std::string Flags::usage() const { return Parser(*this, false).text(poptPrintUsage); }

std::int64_t whole_number(const std::string& word, std::int64_t least, std::int64_t most) {
    const bool hexadecimal = word.find_first_of("xX") != std::string::npos;
    char* end = nullptr;
    errno = 0;
    const std::int64_t value = std::strtoll(word.c_str(), &end, hexadecimal ? 16 : 10);
    if (word.empty() || *end != '\0' || errno != 0 || value < least || value > most) {
        throw InputError(fmt::format("{} is no whole number from {} to {}", quote(word), least, most));
    }
    return value;
}

double finite_number(const std::string& word) {
    char* end = nullptr;
    const double value = std::strtod(word.c_str(), &end);
    if (word.empty() || *end != '\0' || !std::isfinite(value)) {
        throw InputError(fmt::format("{} is no finite number", quote(word)));
    }
    return value;
}

}  // namespace starstream::app
