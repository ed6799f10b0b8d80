#include "nbody/stepping/move_loop.hpp"

namespace starstream::nbody::SS_SIMD {
namespace {

constexpr double SsVec3::*components[3] = {&SsVec3::x, &SsVec3::y, &SsVec3::z};

struct Pulls {
    alignas(64) double near[block_size];
    alignas(64) double tree[block_size];  ///< the whole or the far, as Block::gravity has it
};

void load_near(Pulls& pulls, SsMove move, const Block& block, int a) {
    const double unit = block.frame.acceleration;
    if (move.window == 1) {
        for (int i = 0; i < block.count; ++i) pulls.near[i] = 0;
    } else {
        for (int i = 0; i < block.count; ++i) pulls.near[i] = ss_near_pull(&move, block.near[a][i], unit);
    }
}

void load_tree(Pulls& pulls, const Block& block, int a) {
    for (int i = 0; i < block.count; ++i) pulls.tree[i] = block.gravity[i].*components[a];
}

/// The second part of the closing kick.
void close_window(SsMove move, const Block& block, const BlockField& field) {
    if (move.owed == 0) return;
    for (int a = 0; a < 3; ++a) {
        Pulls pulls;
        load_tree(pulls, block, a);
        double* __restrict velocity = block.velocity[a];
        for (int i = 0; i < block.count; ++i)
            velocity[i] += ss_half_kick(&move, ss_second_closing_gravity(&move, pulls.tree[i]),
                                        field.axis[a][i], field.frame[a]);
    }
    for (int i = 0; i < block.count; ++i)
        block.starts[block.order[i]].velocity = {block.velocity[0][i], block.velocity[1][i],
                                                 block.velocity[2][i]};
}

void move_points(const Block& block) {
    const double* x = block.position[0];
    const double* y = block.position[1];
    const double* z = block.position[2];
    SsPoint* __restrict points = block.points;
    const double per_kpc = block.frame.per_kpc;
    const int count = block.count;
    float masses[block_size];  // with a gap where the masses are, the stores would not be vectorised
    for (int i = 0; i < count; ++i) masses[i] = points[i].mass;
    for (int i = 0; i < count; ++i)
        ss_store_point(points + i, ss_body_point(x[i], y[i], z[i], masses[i], per_kpc));
}

void move_columns(const Block& block) {
    const double per_kpc = block.frame.per_kpc;
    const int count = block.count;
    for (int a = 0; a < 3; ++a) {
        const double* position = block.position[a];
        float* __restrict high = block.high[a];
        float* __restrict low = block.low[a];
        for (int i = 0; i < count; ++i) {
            const double x = ss_tree_coordinate(position[i], per_kpc);
            high[i] = static_cast<float>(x);
            low[i] = ss_low_part(x);
        }
    }
}

}  // namespace

void begin_block(const Block& block) {
    for (int i = 0; i < block.count; ++i) {
        const SsPhase body = block.starts[block.order[i]];
        for (int a = 0; a < 3; ++a) {
            block.position[a][i] = body.position.*components[a];
            block.velocity[a][i] = body.velocity.*components[a];
        }
    }
}

void leave_block(const SsMove& given, const Block& block, const BlockField& field) {
    const SsMove move = given;
    const int count = block.count;
    if (move.taken == 0) close_window(move, block, field);
    for (int a = 0; a < 3; ++a) {
        Pulls pulls;
        load_near(pulls, move, block, a);
        double* __restrict position = block.position[a];
        double* __restrict velocity = block.velocity[a];
        const double frame = field.frame[a];
        if (move.taken == 0) {
            load_tree(pulls, block, a);
            for (int i = 0; i < count; ++i)
                velocity[i] += ss_half_kick(&move, ss_opening_gravity(&move, pulls.tree[i], pulls.near[i]),
                                            field.axis[a][i], frame);
            for (int i = 0; i < count; ++i) block.gravity[i].*components[a] = pulls.tree[i] - pulls.near[i];
        } else {
            for (int i = 0; i < count; ++i) {
                const double kick = ss_half_kick(&move, pulls.near[i], field.axis[a][i], frame);
                velocity[i] = (velocity[i] + kick) + kick;
            }
        }
        for (int i = 0; i < count; ++i) position[i] = ss_drift(&move, position[i], velocity[i]);
    }
    if (move.window > 1) (block.points != nullptr ? move_points : move_columns)(block);
}

void look_at_block(const SsMove& move, const Block& block, const BlockField& field, SsPhase* seen) {
    if (move.taken == 0) return close_window(move, block, field);
    for (int a = 0; a < 3; ++a) {
        Pulls pulls;
        load_near(pulls, move, block, a);
        load_tree(pulls, block, a);
        for (int i = 0; i < block.count; ++i) {
            const double velocity =
                block.velocity[a][i] + ss_half_kick(&move, pulls.near[i], field.axis[a][i], field.frame[a]);
            SsPhase& body = seen[block.order[i]];
            body.position.*components[a] = ss_seen_position(&move, block.position[a][i], pulls.tree[i]);
            body.velocity.*components[a] = ss_seen_velocity(&move, velocity, pulls.tree[i]);
        }
    }
}

ss_u32 end_block(const SsMove& move, const Block& block, double softening) {
    const int count = block.count;
    for (int a = 0; a < 3 && move.window > 1; ++a) {
        Pulls pulls;
        load_near(pulls, move, block, a);
        double* __restrict velocity = block.velocity[a];
        for (int i = 0; i < count; ++i) velocity[i] += ss_first_closing_kick(&move, pulls.near[i]);
    }
    const auto [x, y, z] = block.position;
    for (int i = 0; i < count; ++i)
        block.starts[block.order[i]] = {{x[i], y[i], z[i]},
                                        {block.velocity[0][i], block.velocity[1][i], block.velocity[2][i]}};
    ss_u32 sum = 0;
    for (int i = 0; i < count; ++i) sum += ss_magnitude(x[i], y[i], z[i], softening);
    return sum;
}

}  // namespace starstream::nbody::SS_SIMD
