#include "nbody/simulation/run_state.hpp"

#include <algorithm>
#include <optional>
#include <type_traits>

#include "nbody/names.hpp"
#include "nbody/potentials/stored_members.hpp"

namespace starstream::nbody {
namespace {

using checkpoint::CheckpointError;

constexpr std::uint32_t layout_version = 2;

// Each `members` lists a type's stored members in their order, for writing and for reading alike.
// `io.layout` is the version in hand. A member that an older one lacks keeps its default.

void members(auto& io, Is<Vec3> auto& v) { io(v.x, v.y, v.z); }
void members(auto& io, Is<Clipping> auto& c) { io(c.sigma, c.correction); }
void members(auto& io, Is<ScriptInput> auto& input) { io(input.name, input.hash); }

void members(auto& io, Is<Body> auto& b) {
    io(b.position, b.velocity, b.mass, b.id);
    if (io.layout >= 2) {
        io(b.type);
    } else {
        io.template migrate<bool>(b.type, plain_type);
    }
}

void members(auto& io, Is<Softening> auto& s) {
    if (io.layout >= 2) {
        io(s.eps2, s.types);
    } else {
        io(s.eps2.front());
    }
}

void members(auto& io, Is<Context> auto& c) {
    io(c.time_evolve, c.time_back, c.timestep, c.steps, c.step_control, c.controlled_steps);
    io(c.softening, c.criterion, c.theta, c.use_quadrupole);
    io(c.tree_root_size, c.allow_incest, c.quiet_errors, c.orbit_b, c.orbit_r, c.orbit_velocity);
    io(c.sun_distance, c.sun_velocity);
    io(c.lmc, c.lmc_mass, c.lmc_scale, c.lmc_friction, c.coulomb_log);
    io(c.calibration_runs, c.use_best_likelihood, c.best_likelihood_start);
    io(c.use_beta_dispersion, c.use_velocity_dispersion, c.use_beta_mean, c.use_velocity_mean, c.use_distance,
       c.use_proper_motion, c.use_momentum);
    io(c.beta_clipping, c.velocity_clipping, c.distance_clipping, c.proper_motion_clipping,
       c.momentum_clipping, c.clipping_passes);
    io(c.simple_output, c.multi_output, c.output_frequency, c.initial_output);
    if (io.layout >= 2) io(c.lmc_profile, c.lmc_cutoff, c.level, c.left_handed, c.stream_coordinate_output);
}

void members(auto& io, Is<RunState> auto& s) {
    io(s.script_inputs, s.workunit.context, s.workunit.field);
    io(s.pass, s.step, s.present_time, s.finished, s.best_step);
    io(s.workunit.bodies, s.initial, s.best);
}

// The data are only written, for the identity.
void members(auto& io, const Measurement& m) { io(m.value, m.error); }
void members(auto& io, const LambdaRange& range) { io(range.low, range.high); }

void members(auto& io, const Bin& bin) {
    io(bin.used, bin.lambda, bin.beta, bin.fraction);
    for (const Measurement& statistic : bin.statistics) io(statistic);
}

void members(auto& io, const Histogram& h) {
    io(h.count, h.particle_mass, h.lambda_bins, h.beta_bins, h.ranges, h.smoothing_window, h.momentum,
       h.momentum_error, h.bins);
}

class Out {
public:
    explicit Out(checkpoint::Writer& writer) : writer_(writer) {}
    void operator()(const auto&... values) { (put(values), ...); }

    static constexpr std::uint32_t layout = layout_version;

    /// Only a reader meets an older layout.
    template <typename Stored>
    void migrate(const auto& /*value*/, auto /*convert*/) {}

private:
    void put(bool value) { writer_.boolean(value); }
    void put(double value) { writer_.f64(value); }
    void put(std::int32_t value) { writer_.u32(static_cast<std::uint32_t>(value)); }
    void put(std::int64_t value) { writer_.i64(value); }
    void put(std::uint64_t value) { writer_.u64(value); }
    void put(const std::string& value) { writer_.text(value); }

    template <typename T>
    void put(const std::vector<T>& values) {
        writer_.u64(values.size());
        for (const T& value : values) put(value);
    }

    template <typename T>
    void put(const std::optional<T>& value) {
        put(value.has_value());
        if (value) put(*value);
    }

    template <typename T>
    void put(const T& value) {
        if constexpr (std::is_enum_v<T>) {
            writer_.u32(static_cast<std::uint32_t>(value));
        } else {
            members(*this, value);
        }
    }

    checkpoint::Writer& writer_;
};

class In {
public:
    explicit In(checkpoint::Reader& reader) : layout(reader.version(layout_version)), reader_(reader) {}
    void operator()(auto&... values) { (get(values), ...); }

    const std::uint32_t layout;

    /// Reads a member that an older layout stored as another type.
    template <typename Stored>
    void migrate(auto& value, auto convert) {
        Stored stored{};
        get(stored);
        value = convert(stored);
    }

private:
    void get(bool& value) { value = reader_.boolean(); }
    void get(double& value) { value = reader_.f64(); }
    void get(std::int32_t& value) { value = static_cast<std::int32_t>(reader_.u32()); }
    void get(std::int64_t& value) { value = reader_.i64(); }
    void get(std::uint64_t& value) { value = reader_.u64(); }
    void get(std::string& value) { value = reader_.text(); }

    template <typename T>
    void get(std::vector<T>& values) {
        constexpr std::size_t smallest_item = std::min<std::size_t>(sizeof(T), 16);
        values.resize(reader_.count(smallest_item));
        for (T& value : values) get(value);
    }

    template <typename T>
    void get(std::optional<T>& value) {
        if (reader_.boolean()) get(value.emplace());
    }

    template <typename T>
    void get(T& value) {
        if constexpr (std::is_enum_v<T>) {
            value = static_cast<T>(reader_.u32());
            if (name_of(value) == nullptr) throw CheckpointError("it names an unknown model");
        } else {
            members(*this, value);
        }
    }

    checkpoint::Reader& reader_;
};

bool consistent(const RunState& state) {
    const std::size_t bodies = state.workunit.bodies.size();
    return bodies > 0 && bodies <= max_bodies && state.pass >= 0 && state.best_step >= 0 &&
           state.best_step <= state.step && state.step <= state.workunit.context.steps &&
           (state.initial.empty() || state.initial.size() == bodies) &&
           state.best.size() == (state.best_step > 0 ? bodies : 0);
}

}  // namespace

void write_state(checkpoint::Writer& writer, const RunState& state) {
    // Room for all but a very long LMC path, so that the bodies are not copied as the bytes grow.
    constexpr std::size_t room_for_settings = std::size_t{1} << 22;
    writer.reserve(room_for_settings + state.workunit.bodies.size() * sizeof(Body) +
                   (state.initial.size() + state.best.size()) * sizeof(PhasePoint));
    writer.u32(layout_version);
    Out{writer}(static_cast<bool>(state.workunit.field.function), state);
}

RunState read_state(checkpoint::Reader& reader, const Script& script) {
    bool has_function = false;
    RunState state;
    In{reader}(has_function, state);
    if (!consistent(state)) throw CheckpointError("its parts do not fit together");
    if (has_function) state.workunit.field.function = load_field_function(script);
    return state;
}

std::uint64_t run_identity(const Script& script, const Histogram* data) {
    checkpoint::Writer writer;
    Out out(writer);
    out(script.text, script.arguments, std::uint64_t{script.seed});
    if (data != nullptr) out(*data);
    return checkpoint::hash(writer.bytes());
}

}  // namespace starstream::nbody
