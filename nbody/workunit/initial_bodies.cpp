#include "nbody/workunit/initial_bodies.hpp"

#include <utility>

namespace starstream::nbody {

std::vector<Body> parse_initial_bodies(std::string_view text, const std::string& name) {
    constexpr RowLayout layout;
    LineReader reader(text, name);
    BodyRows rows(reader, layout, first_column_of_initial_bodies(text));
    std::optional<std::string_view> line = next_row(reader);
    if (line) check_order(last_heading({text.begin(), reader.whole_line().begin()}), layout, reader);
    for (; line; line = next_row(reader)) {
        const Row row(*line, reader);
        // Commas are the mark of -o's rows, where a 1 means the opposite and other columns may come between.
        if (row.has_commas(layout.mass + 1))
            reader.fail("initial bodies take no commas: separate the columns by spaces or tabs");
        rows.add(row);
    }
    return std::move(rows).finish(name);
}

}  // namespace starstream::nbody
