// Reading text files as people save them.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace starstream {

/// The file's bytes. Throws InputError, naming the file, if it is unreadable or over `max_bytes`.
[[nodiscard]] std::string read_file(const std::string& path, std::size_t max_bytes);

[[nodiscard]] std::string_view without_byte_order_mark(std::string_view text);
[[nodiscard]] std::string_view trim(std::string_view text);
[[nodiscard]] std::string lower_case(std::string_view text);

/// Removes and returns the first word of `text`; a run of separators counts as one. Empty at the end.
std::string_view next_word(std::string_view& text, std::string_view separators = " \t");

/// The whole of `word` as a decimal number, in any locale. "nan" and "inf" are numbers here.
[[nodiscard]] std::optional<double> parse_number(std::string_view word);

/// A piece of the user's text for a message: in quotes, cut short, and with no control character
/// or angle bracket, so that it cannot pose as a result tag.
[[nodiscard]] std::string quote(std::string_view text);

/// Whether `text` starts with `#`, other than as a spreadsheet's error value: that row is damaged data.
[[nodiscard]] bool is_comment(std::string_view text);

/// The lines of a text that hold something: trimmed, and neither blank nor a `#` comment. A line
/// ends in LF, CR LF or CR, and a UTF-8 byte order mark is skipped.
class LineReader {
public:
    /// `text` must outlive the reader. `name` stands for it in messages.
    LineReader(std::string_view text, std::string name);

    [[nodiscard]] std::optional<std::string_view> next();
    [[nodiscard]] std::size_t line_number() const { return line_number_; }
    /// The current line as it stands, with any blanks and tabs at its ends.
    [[nodiscard]] std::string_view whole_line() const { return line_; }

    /// Throws InputError with the name, the current line's number and `cause`.
    [[noreturn]] void fail(std::string_view cause) const;
    [[noreturn]] void fail_at(std::size_t line, std::string_view cause) const;

private:
    std::string_view rest_;
    std::string_view line_;
    std::string name_;
    std::size_t line_number_ = 0;
};

}  // namespace starstream
