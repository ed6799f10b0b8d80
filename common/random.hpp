#pragma once

#include <dSFMT.h>

#include <array>
#include <cstdint>

namespace starstream {

/// The dSFMT-19937 stream that the original's workunits are written for. Each draw takes one value.
class Random {
public:
    /// A `draw` other than 0 gives the seed another stream, which no plain seed has.
    explicit Random(std::uint32_t seed, std::uint32_t draw = 0) {
        if (draw == 0) {
            dsfmt_init_gen_rand(&state_, seed);
        } else {
            std::array key = {seed, draw};
            dsfmt_init_by_array(&state_, key.data(), static_cast<int>(key.size()));
        }
    }

    double close1_open2() { return dsfmt_genrand_close1_open2(&state_); }  ///< in [1, 2)
    double close_open() { return dsfmt_genrand_close_open(&state_); }      ///< in [0, 1)
    double open_close() { return dsfmt_genrand_open_close(&state_); }      ///< in (0, 1]
    double open_open() { return dsfmt_genrand_open_open(&state_); }        ///< in (0, 1)

private:
    alignas(16) dsfmt_t state_{};  // the library's SSE2 code needs the alignment
};

}  // namespace starstream
