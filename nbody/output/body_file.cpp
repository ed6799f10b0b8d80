#include "nbody/output/body_file.hpp"

#include <fmt/format.h>  // with core.h, clang cannot link format_to against a library that g++ built

#include <algorithm>
#include <initializer_list>
#include <iterator>
#include <utility>
#include <vector>

#include "common/atomic_file.hpp"
#include "nbody/output/numbers.hpp"
#include "nbody/output/observer_frame.hpp"
#include "nbody/scoring/sky.hpp"

namespace starstream::nbody {
namespace {

constexpr Level first_level_with_types = 97;
constexpr std::size_t column_width = 22;
constexpr std::size_t bodies_per_task = 512;
constexpr std::size_t tasks_per_round = 32;

/// The mean position and velocity, weighted by mass unless no body has any.
std::string centres(std::span<const Body> bodies) {
    const bool massless = std::ranges::all_of(bodies, [](const Body& body) { return body.mass == 0; });
    Vec3 position{};
    Vec3 velocity{};
    double total = 0;
    for (const Body& body : bodies) {
        const double weight = massless ? 1 : body.mass;
        position += body.position * weight;
        velocity += body.velocity * weight;
        total += weight;
    }
    const auto mean = [total](Vec3 sum) {
        return fmt::format("{}, {}, {}", fixed(sum.x / total, 6), fixed(sum.y / total, 6),
                           fixed(sum.z / total, 6));
    };
    return fmt::format("centerOfMass = {},   centerOfMomentum = {},", mean(position), mean(velocity));
}

/// The lines that say which form follows. The flags of earlier releases keep the lines that they had.
std::string form_lines(const BodyFileFormat& format) {
    if (format.columns == BodyColumns::by_workunit)
        return fmt::format("simple_output = {:d}\n", format.output.simple_output);
    return fmt::format("cartesian    = {:d}\nlbr & xyz    = {:d}\n", format.columns == BodyColumns::cartesian,
                       format.columns == BodyColumns::lbr_cartesian);
}

class Table {
public:
    explicit Table(const BodyFileFormat& format)
        : types_(format.observation.level >= first_level_with_types),
          proper_motions_(format.columns == BodyColumns::by_workunit && !format.output.simple_output),
          galactic_(proper_motions_ || format.columns == BodyColumns::lbr_cartesian),
          sun_(sun_of(format.observation)) {
        if (format.settings && (proper_motions_ || format.output.stream_coordinate_output))
            frame_ = stream_frame(format.observation, *format.settings);
    }

    [[nodiscard]] std::string heading() const {
        std::string text = fmt::format("# {:<6}  {:>8}", types_ ? "type" : "ignore", "id");
        const auto add = [&](std::initializer_list<const char*> names) {
            for (const char* name : names) text += fmt::format("  {:>{}}", name, column_width);
        };
        add({"x", "y", "z"});
        if (galactic_) add({"l", "b", "r"});
        add({"v_x", "v_y", "v_z", "mass"});
        if (galactic_) add({"v_los"});  // in the Galactic standard of rest, kpc/Gyr; readers know this name
        if (proper_motions_) add({"pmra", "pmdec"});
        if (frame_) add({"Lambda", "Beta"});
        return text + '\n';
    }

    void append_row(std::string& text, const Body& body) const {
        const auto add = [&](std::initializer_list<double> values) {
            for (const double value : values) {
                text += ", ";
                append_fixed(text, value, 15, column_width);
            }
        };
        const auto [x, v] = std::pair(body.position, body.velocity);
        const int ignore = body.dark() ? 1 : 0;
        fmt::format_to(std::back_inserter(text), "{:8d}, {:8d}", types_ ? body.type : ignore, body.id);
        if (galactic_) {
            const SkyPosition galactic = galactic_position(sun_, x);
            const SkyMotion motion = sky_motion(sun_, x, v);
            add({x.x, x.y, x.z, galactic.longitude, galactic.latitude, motion.distance, v.x, v.y, v.z,
                 body.mass, motion.line_of_sight_velocity});
            if (proper_motions_) add({motion.proper_motion_ra, motion.proper_motion_dec});
        } else {
            add({x.x, x.y, x.z, v.x, v.y, v.z, body.mass});
        }
        if (frame_) {
            const SkyPosition stream = stream_position(sun_, *frame_, x);
            add({stream.longitude, stream.latitude});
        }
        text += '\n';
    }

private:
    bool types_;
    bool proper_motions_;
    bool galactic_;
    Sun sun_;
    std::optional<Rotation> frame_;
};

}  // namespace

void write_body_file(const std::string& path, std::span<const Body> bodies, const BodyFileFormat& format,
                     ThreadPool& threads) {
    const Table table(format);
    AtomicFile file(path);
    if (format.enclosed) file.write("<bodies>\n");
    file.write(fmt::format("{}hasMilkyway  = {:d}\n{}   {}\n", form_lines(format), format.has_galaxy,
                           centres(bodies),
                           format_frame(observer_frame(format.observation, format.settings))));
    file.write(table.heading());

    std::vector<std::string> pieces(tasks_per_round);
    while (!bodies.empty()) {
        const std::size_t size = std::min(bodies.size(), bodies_per_task * tasks_per_round);
        threads.for_ranges(size, bodies_per_task, [&](std::size_t begin, std::size_t end, int) {
            // A local string, since neighbours in the vector share a cache line.
            std::string piece = std::move(pieces[begin / bodies_per_task]);
            for (std::size_t i = begin; i < end; ++i) table.append_row(piece, bodies[i]);
            pieces[begin / bodies_per_task] = std::move(piece);
        });
        for (std::string& piece : pieces) {
            file.write(piece);
            piece.clear();
        }
        bodies = bodies.subspan(size);
    }
    if (format.enclosed) file.write("</bodies>\n");
    file.commit();
}

}  // namespace starstream::nbody
