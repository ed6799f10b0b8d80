#include "nbody/output/body_file_reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <span>
#include <utility>

#include "common/error.hpp"
#include "common/maths.hpp"
#include "nbody/body_rows.hpp"

namespace starstream::nbody {
namespace {

using Names = ColumnNames;

constexpr RowLayout full_form{.velocity = 8, .mass = 11};

bool has(const Names& names, std::string_view name) { return std::ranges::find(names, name) != names.end(); }

bool is_tag(std::string_view line) { return line == "<bodies>" || line == "</bodies>"; }

/// What stands before the first row.
struct Preamble {
    std::string_view text;
    Names heading;
    bool has_header = false;  ///< lines that only -o writes
    std::optional<bool> cartesian;
    bool lbr_and_xyz = false;
};

void read_header_line(Preamble& preamble, std::string_view line) {
    const std::string_view key = next_word(line, " \t,;=");
    preamble.has_header |=
        has({"simple_output", "cartesian", "lbr", "hasMilkyway", "hasLMC", "centerOfMass"}, key);
    const bool set = line.substr(line.find('=') + 1).find('1') != std::string_view::npos;
    if (key == "cartesian") preamble.cartesian = set;
    if (key == "lbr") preamble.lbr_and_xyz = set;
}

/// Leaves `reader` on the first row, and that row in `line`.
Preamble read_preamble(std::string_view text, LineReader& reader, std::optional<std::string_view>& line) {
    Preamble preamble;
    while ((line = next_row(reader))) {
        if (line->find('=') != std::string_view::npos) {
            read_header_line(preamble, *line);
        } else if (!is_tag(*line) && !heading_in(*line)) {
            preamble.text = without_byte_order_mark({text.begin(), reader.whole_line().begin()});
            break;
        }
    }
    preamble.heading = last_heading(preamble.text);
    return preamble;
}

/// What a first column of ones alone means, where the values decide.
enum class Ones { stars, dark, unclear };

struct Form {
    RowLayout layout{};
    FirstColumn first_column = FirstColumn::by_values;
    bool galactic = false;    ///< the position is l, b, r
    bool same_width = false;  ///< a row that differs from the first is damaged
    Ones ones = Ones::stars;
};

/// The first of three columns that have these names, with or without an underscore.
std::optional<std::size_t> find_triple(Names names, const std::array<std::string_view, 3>& triple) {
    for (std::string& name : names) std::erase(name, '_');
    const auto found = std::search(names.begin(), names.end(), triple.begin(), triple.end());
    return found == names.end() ? std::nullopt : std::optional<std::size_t>(found - names.begin());
}

std::optional<std::size_t> find_column(const Names& names, const Names& spellings) {
    const auto found = std::ranges::find_first_of(names, spellings);
    return found == names.end() ? std::nullopt : std::optional<std::size_t>(found - names.begin());
}

/// Nothing if the heading is not a plain list of names, as where it gives units too.
std::optional<Form> form_by_heading(const Preamble& preamble, const Row& first, const LineReader& reader) {
    Names names = preamble.heading;
    // Given both -x and -b, the original wrote the rows of -x under the names of -b.
    if (preamble.cartesian == true && has(names, "x"))
        std::erase_if(names, [](const std::string& name) { return has({"l", "b", "r", "v_los"}, name); });
    const auto xyz = find_triple(names, {"x", "y", "z"});
    const auto position = xyz ? xyz : find_triple(names, {"l", "b", "r"});
    const auto velocity = find_triple(names, {"vx", "vy", "vz"});
    if (!position || !velocity) return std::nullopt;
    if (!preamble.has_header && !std::ranges::all_of(std::span(names).first(*velocity), is_column_name))
        return std::nullopt;
    if (!tells_kind(names[0]))
        reader.fail("the first column must be ignore, type or kind, and the heading has " + quote(names[0]));
    const auto mass = find_column(names, {"mass", "m"});
    if (!mass) reader.fail("the file has no column for the mass, which releases up to 1.56 did not write");

    Form form{.layout = {find_column(names, {"id"}), *position, *velocity, *mass}, .galactic = !xyz};
    if (!preamble.has_header && (!has(names, "v_x") || names[0] == "kind")) {
        form.first_column = first_column_of_initial_bodies(preamble.text);
        return form;
    }
    form.same_width = true;
    form.ones = Ones::dark;
    if (preamble.has_header) form.first_column = FirstColumn::ignore;
    if (names[0] == "type") form.first_column = FirstColumn::type;
    // Where tabs separate the cells, a missing one could be any of them.
    const bool may_be_shorter = reader.whole_line().find('\t') == std::string_view::npos;
    if (first.size() > names.size() || (first.size() < names.size() && !may_be_shorter))
        reader.fail(fmt::format("the row has {} columns, and the heading {}", first.size(), names.size()));
    return form;
}

Vec3 from_galactic(Vec3 lbr, double sun_distance) {
    const double l = maths::radians(lbr.x);
    const double b = maths::radians(lbr.y);
    const double in_plane = lbr.z * maths::cos(b);
    return {in_plane * maths::cos(l) - sun_distance, in_plane * maths::sin(l), lbr.z * maths::sin(b)};
}

/// Whether columns 6 to 8 are the l, b and r of columns 3 to 5. Only x depends on where the Sun is.
bool repeats_position(const Row& row) {
    if (row.leading_numbers() <= full_form.mass) return false;
    const Vec3 seen = from_galactic({row.number(5), row.number(6), row.number(7)}, 0);
    return std::abs(seen.y - row.number(3)) + std::abs(seen.z - row.number(4)) < 1e-5 * row.number(7);
}

Form form_by_width(const Preamble& preamble, const Row& first, const LineReader& reader) {
    Form form{.first_column = first_column_of_initial_bodies(preamble.text)};
    const bool full_width = first.size() == 13 || first.size() == 15 || first.size() == 17;
    if (!preamble.has_header && !first.has_commas(form.layout.mass + 1) && !repeats_position(first))
        return form;

    if (preamble.cartesian == false && !preamble.lbr_and_xyz)
        reader.fail(
            "the file has sky positions only, and lacks the line '# ignore ...' that names its columns");
    if (!full_width && first.size() != form.layout.mass + 1)
        reader.fail(fmt::format("the row has {} columns, not 9, 13, 15 or 17, and no heading names them",
                                first.size()));
    if (full_width) form.layout = full_form;
    form.same_width = true;
    if (preamble.has_header) form.first_column = FirstColumn::ignore;
    if (preamble.heading.empty()) form.ones = Ones::unclear;
    return form;
}

}  // namespace

StoredBodies parse_stored_bodies(std::string_view text, const std::string& name, double sun_distance) {
    LineReader reader(text, name);
    std::optional<std::string_view> line;
    const Preamble preamble = read_preamble(text, reader, line);
    if (!line) throw InputError(name + " holds no body");

    const Row first(*line, reader);
    const std::optional<Form> named = form_by_heading(preamble, first, reader);
    const Form form = named ? *named : form_by_width(preamble, first, reader);
    if (!named) check_order(preamble.heading, form.layout, reader);
    BodyRows rows(reader, form.layout, form.first_column);
    for (; line; line = next_row(reader)) {
        if (is_tag(*line)) continue;
        const Row row(*line, reader);
        if (form.same_width && row.size() != first.size())
            reader.fail(fmt::format("the row has {} columns, and the first {}", row.size(), first.size()));
        rows.add(row);
    }
    const Ones ones =
        form.first_column == FirstColumn::by_values && rows.only_ones() ? form.ones : Ones::stars;
    if (ones == Ones::unclear)
        throw InputError(name +
                         ": every row starts with 1, which is a star among initial bodies and a dark body in "
                         "the rows of -o; begin the file with '# kind id x y z vx vy vz mass' for the first, "
                         "or with the heading that -o wrote");

    StoredBodies stored{std::move(rows).finish(name), find_frame(preamble.text)};
    for (Body& body : stored.bodies) {
        if (ones == Ones::dark) body.type = dark_type;
        if (form.galactic) body.position = from_galactic(body.position, sun_distance);
    }
    return stored;
}

}  // namespace starstream::nbody
