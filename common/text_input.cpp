#include "common/text_input.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <memory>
#include <utility>

#include "common/error.hpp"
#include "common/path.hpp"

namespace starstream {

std::string read_file(const std::string& path, std::size_t max_bytes) {
    const auto unreadable = [&] {
        return InputError(fmt::format("cannot read {}: {}", path, std::strerror(errno)));
    };
    const auto check_size = [&](std::uintmax_t size) {
        if (size > max_bytes)
            throw InputError(fmt::format("{} is over the limit of {} bytes", path, max_bytes));
    };
    const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rb"), &std::fclose);
    if (!file) throw unreadable();

    std::string bytes;
    std::error_code no_size;  // a pipe has none, and is limited as it is read
    if (const std::uintmax_t size = std::filesystem::file_size(as_path(path), no_size); !no_size) {
        check_size(size);
        bytes.reserve(size);
    }
    std::array<char, 1 << 16> block{};
    while (const std::size_t count = std::fread(block.data(), 1, block.size(), file.get())) {
        check_size(bytes.size() + count);
        bytes.append(block.data(), count);
    }
    if (std::ferror(file.get()) != 0) throw unreadable();
    return bytes;
}

std::string_view without_byte_order_mark(std::string_view text) {
    return text.starts_with("\xEF\xBB\xBF") ? text.substr(3) : text;
}

std::string_view trim(std::string_view text) {
    const auto blank = [](char c) { return c == ' ' || (c >= '\t' && c <= '\r'); };
    while (!text.empty() && blank(text.front())) text.remove_prefix(1);
    while (!text.empty() && blank(text.back())) text.remove_suffix(1);
    return text;
}

std::string lower_case(std::string_view text) {
    std::string lower(text);
    for (char& c : lower) {
        if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
    }
    return lower;
}

std::string_view next_word(std::string_view& text, std::string_view separators) {
    const auto separates = [separators](char c) {
        return std::ranges::find(separators, c) != separators.end();
    };
    const auto* const begin = std::ranges::find_if_not(text, separates);
    const auto* const end = std::find_if(begin, text.end(), separates);
    text = {end, text.end()};
    return {begin, end};
}

std::optional<double> parse_number(std::string_view word) {
    if (word.starts_with('+') && !word.starts_with("+-")) word.remove_prefix(1);
    double value = 0;
    const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value);
    if (error != std::errc() || end != word.data() + word.size()) return std::nullopt;
    return value;
}

std::string quote(std::string_view text) {
    constexpr std::size_t longest = 60;
    std::string shown = "'";
    for (const char c : text.substr(0, longest)) {
        const bool plain = c >= ' ' && c <= '~' && c != '<' && c != '>';
        shown += plain ? std::string(1, c) : fmt::format("\\x{:02x}", static_cast<unsigned char>(c));
    }
    return shown + (text.size() > longest ? "...'" : "'");
}

bool is_comment(std::string_view text) {
    constexpr std::array cell_errors = {"#N/A", "#VALUE!", "#DIV/0!", "#REF!", "#NUM!", "#NAME?", "#NULL!"};
    return text.starts_with('#') &&
           std::ranges::none_of(cell_errors, [text](const char* error) { return text.starts_with(error); });
}

LineReader::LineReader(std::string_view text, std::string name)
    : rest_(without_byte_order_mark(text)), name_(std::move(name)) {}

std::optional<std::string_view> LineReader::next() {
    while (!rest_.empty()) {
        const auto* const end = std::ranges::find_if(rest_, [](char c) { return c == '\n' || c == '\r'; });
        line_ = {rest_.begin(), end};
        const std::string_view line = trim(line_);
        rest_ = {end, rest_.end()};
        rest_.remove_prefix(rest_.starts_with("\r\n") ? 2 : std::min<std::size_t>(1, rest_.size()));
        ++line_number_;
        if (!line.empty() && !is_comment(line)) return line;
    }
    return std::nullopt;
}

void LineReader::fail(std::string_view cause) const {
    fail_at(std::max<std::size_t>(line_number_, 1), cause);
}

void LineReader::fail_at(std::size_t line, std::string_view cause) const {
    throw InputError(fmt::format("{}, line {}: {}", name_, line, cause));
}

}  // namespace starstream
