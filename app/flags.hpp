// A command's flags, on popt. Every refusal is an InputError that names the flag or word.
#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "app/session.hpp"

namespace starstream::app {

/// Which words of a command line are arguments and not flags. Both applications take `-np K -p`.
enum class Arguments {
    none,
    script,   ///< the K words after `-np K -p`, all after `--`, and each other that is no flag or value
    numbers,  ///< each word that reads as a number and is no flag's value; K must be their count
};

struct Flag {
    std::string name;    ///< without the dashes
    char letter = '\0';  ///< none by default
    std::string value;   ///< the value's name in the help, such as "FILE"; empty for a switch
    std::string help;    ///< empty hides the flag from the help

    /// The value may be left out, and is then empty. It is the next word only if that is all digits.
    bool optional_number = false;
};

class Flags {
public:
    /// `synopsis` follows the program's name in the help. --help, -?, --usage, --version (-v in
    /// separation) and --copyright are built in: parse() prints the answer and throws Stop.
    Flags(const Session& session, std::string synopsis, Arguments arguments);

    /// Starts a section of the help.
    void heading(std::string title);

    /// parse() fills the targets in the command line's order, so the last of a repeated flag wins.
    void add(Flag flag, bool& target);
    void add(Flag flag, std::string& target);
    void add(Flag flag, std::optional<std::string>& target);
    void add(Flag flag, std::optional<double>& target);  ///< finite
    /// Decimal, also with leading zeros, or hexadecimal after 0x.
    void add(Flag flag, std::optional<int>& target, int least, int most);
    /// From -2^31 to 2^32 - 1, taken modulo 2^32.
    void add_seed(Flag flag, std::optional<std::uint32_t>& target);
    /// An InputError from `take` gets the flag's name put before it. A switch's value is empty.
    void add(Flag flag, std::function<void(const std::string& value)> take);
    /// Accepted, with its value if it has one, and without effect.
    void ignore(Flag flag);

    /// Returns the arguments.
    [[nodiscard]] std::vector<std::string> parse(const std::vector<std::string>& words);

    /// After parse(): those of the flags of these long names that were given, as in "--timing (-t) and
    /// --result".
    [[nodiscard]] std::string given(std::initializer_list<std::string_view> names) const;

    /// Whether `words` hold the flag of that long name, in either spelling. It sets no target, so a
    /// command can ask before it adds the flags whose meaning depends on the answer.
    [[nodiscard]] bool present(std::string_view name, const std::vector<std::string>& words) const;

    /// The brief form that --usage prints.
    [[nodiscard]] std::string usage() const;

private:
    struct Entry {
        Flag flag;
        std::function<void(const std::string&)> take;
        std::string heading;
    };
    class Parser;

    const Session& session_;
    std::string synopsis_;
    Arguments arguments_;
    std::string heading_;
    std::vector<Entry> entries_;
    std::map<std::string, Flag, std::less<>> given_;  ///< by long name
};

/// A flag's value as a number. Both throw InputError.
[[nodiscard]] std::int64_t whole_number(const std::string& word, std::int64_t least, std::int64_t most);
[[nodiscard]] double finite_number(const std::string& word);

}  // namespace starstream::app
