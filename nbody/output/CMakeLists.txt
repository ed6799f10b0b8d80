starstream_library(starstream_nbody_output
                   LINK starstream_nbody_gravity starstream_nbody_potentials starstream_nbody_scoring)
