// The points of an area's integral, and the order in which every back end adds them.
//
// A line of sight is a pair of angles, numbered with nu running fastest. A tile is SEP_BLOCK lines by
// SEP_TILE_SHELLS shells, numbered with the shells running fastest. Each line adds its shells in order,
// a tile adds its lines by halving (i with i + 128, then i with i + 64...), and the host adds the tiles.
#ifndef STARSTREAM_SEPARATION_SUMS_GRID_H
#define STARSTREAM_SEPARATION_SUMS_GRID_H

#include "common/portable.h"

#define SEP_BLOCK 256
#define SEP_TILE_SHELLS 1024

/// A true distance, and its weight: a radial step's volume times one point's kernel.
typedef struct SepShell {
    double distance, weight;
} SepShell;

/// A value of nu, or of mu from the stripe's node, and its factor of the solid angle.
typedef struct SepAngle {
    double cos, sin, weight;
} SepAngle;

/// The Galactic directions of a stripe's node, of the point 90 degrees further on, and of its pole.
typedef struct SepFrame {
    SsVec3 node, ahead, pole;
} SepFrame;

typedef struct SepGridSize {
    ss_u32 shells, mu, nu;
} SepGridSize;

SS_FN SsVec3 sep_direction(SepFrame frame, SepAngle mu, SepAngle nu) {
    const SsVec3 in_plane = ss_add(ss_scale(frame.node, mu.cos), ss_scale(frame.ahead, mu.sin));
    const SsVec3 v = ss_add(ss_scale(in_plane, nu.cos), ss_scale(frame.pole, nu.sin));
    // |v| is within 1e-10 of 1, where one Newton step gives 1 / |v| to rounding.
    return ss_scale(v, 1.5 - 0.5 * ss_dot(v, v));
}

SS_FN ss_u32 sep_tiles_per_line(SepGridSize size) {
    return (size.shells + SEP_TILE_SHELLS - 1) / SEP_TILE_SHELLS;
}

SS_FN ss_u64 sep_tile_count(SepGridSize size) {
    return (ss_u64)((size.mu * size.nu + SEP_BLOCK - 1) / SEP_BLOCK) * sep_tiles_per_line(size);
}

typedef struct SepTile {
    ss_u32 first_line, lines, first_shell, shells;
} SepTile;

SS_FN SepTile sep_tile(SepGridSize size, ss_u64 index) {
    const ss_u32 line = (ss_u32)(index / sep_tiles_per_line(size)) * SEP_BLOCK;
    const ss_u32 shell = (ss_u32)(index % sep_tiles_per_line(size)) * SEP_TILE_SHELLS;
    const ss_u32 lines = size.mu * size.nu - line;
    const ss_u32 shells = size.shells - shell;
    const SepTile tile = {line, lines < SEP_BLOCK ? lines : SEP_BLOCK, shell,
                          shells < SEP_TILE_SHELLS ? shells : SEP_TILE_SHELLS};
    return tile;
}

#endif
