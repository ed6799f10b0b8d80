starstream_library(starstream_nbody_workunit LINK starstream_lua starstream_nbody_initial_conditions
                   starstream_nbody_potentials starstream_nbody_scoring)
