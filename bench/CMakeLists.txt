# The program behind bench/run.py. It stays out of build/bin, which holds what users run.
add_executable(measure_steps measure_steps.cpp ceiling.cpp)
target_link_libraries(measure_steps PRIVATE json starstream_nbody_workunit starstream_nbody_stepping)
starstream_simd_sources(measure_steps ceiling.simd.cpp)
starstream_kernels(measure_steps NAME ceiling SOURCE ceiling.cl)
set_target_properties(measure_steps PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench)
