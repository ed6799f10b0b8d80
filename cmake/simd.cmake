# starstream_simd_sources(TARGET file.simd.cpp...): compiles each file once for every SIMD level of
# this architecture, with SS_SIMD set to the level's name. See common/simd.hpp.
set(simd_levels scalar)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  list(APPEND simd_levels avx2 avx512)
  set(simd_flags_avx2 -mavx2 -mfma -mbmi2 -mpopcnt)
  set(simd_flags_avx512 ${simd_flags_avx2} -mavx512f -mavx512dq -mavx512bw -mavx512vl
      -mprefer-vector-width=512)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
  list(APPEND simd_levels neon)
endif()

function(starstream_simd_sources target)
  foreach(level IN LISTS simd_levels)
    add_library(${target}_${level} OBJECT ${ARGN})
    target_compile_definitions(${target}_${level} PRIVATE SS_SIMD=${level})
    target_compile_options(${target}_${level} PRIVATE -O3 ${simd_flags_${level}})
    target_sources(${target} PRIVATE $<TARGET_OBJECTS:${target}_${level}>)
  endforeach()
endfunction()
