starstream_test(scoring_tests LINK starstream_nbody_scoring)

# LEMON is the reference for the earth mover's distance. Its solver is all templates, so it is not linked.
find_path(LEMON_INCLUDE_DIR lemon/network_simplex.h REQUIRED)
target_include_directories(scoring_tests SYSTEM PRIVATE ${LEMON_INCLUDE_DIR})
