// Bodies from rows of text: what the file of `manual_bodies` and the files of `-o` have in common.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/rows.hpp"
#include "nbody/body.hpp"

namespace starstream::nbody {

inline constexpr std::size_t max_body_file_bytes = 512 * max_bodies;  ///< the widest row has 380

/// The columns, from 0, in which a row keeps each field. The first always tells stars from dark bodies.
struct RowLayout {
    std::optional<std::size_t> id = 1;
    std::size_t position = 2;  ///< the first of three
    std::size_t velocity = 5;
    std::size_t mass = 8;
};

using ColumnNames = std::vector<std::string>;

/// Whether `name` is one for the column that tells stars from dark bodies, and for any column that is read.
[[nodiscard]] bool tells_kind(std::string_view name);
[[nodiscard]] bool is_column_name(std::string_view name);

/// The words of `line`, in lower case, if it is a heading and no other comment.
[[nodiscard]] std::optional<ColumnNames> heading_in(std::string_view line);

/// The last heading among the lines of `text`, or no name.
[[nodiscard]] ColumnNames last_heading(std::string_view text);

/// For rows that are read by position: fails if `heading` names the columns in another order than `layout`.
void check_order(const ColumnNames& heading, const RowLayout& layout, const LineReader& reader);

/// What the first column means, after truncation.
enum class FirstColumn {
    type,       ///< the type itself, which is never 0
    ignore,     ///< 1 for a dark body, and 0 for a star
    by_values,  ///< `ignore` if all are 0 or 1 and one is 0; otherwise the negative ones are dark
};

/// The meaning for a file of initial bodies: the type if its first line is a comment with the word "type".
[[nodiscard]] FirstColumn first_column_of_initial_bodies(std::string_view text);

/// Collects a body from each row. Faults are thrown through `reader`.
class BodyRows {
public:
    BodyRows(const LineReader& reader, const RowLayout& layout, FirstColumn meaning)
        : reader_(&reader), layout_(layout), meaning_(meaning) {}

    void add(const Row& row);

    /// Whether the first column has held nothing but 1, which by itself may mean stars or dark bodies.
    [[nodiscard]] bool only_ones() const { return !zeros_ && !others_; }

    /// The bodies with their types. `name` is the file's, for the log.
    [[nodiscard]] std::vector<Body> finish(const std::string& name) &&;

private:
    const LineReader* reader_;
    RowLayout layout_;
    FirstColumn meaning_;
    TabCheck tabs_;
    std::vector<Body> bodies_;  ///< until `finish`, `type` holds the first column
    bool zeros_ = false;
    bool others_ = false;  ///< than 0 and 1
};

}  // namespace starstream::nbody
