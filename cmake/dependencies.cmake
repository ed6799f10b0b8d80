# The libraries of a Linux build, which are the distribution's. windows/libraries.cmake makes the same targets.
find_package(fmt REQUIRED)

# starstream_find(TARGET HEADER name [LIBRARIES name...])
function(starstream_find target)
  cmake_parse_arguments(arg "" "HEADER" "LIBRARIES" ${ARGN})
  add_library(${target} INTERFACE)
  find_path(HEADERS_${target} ${arg_HEADER} PATH_SUFFIXES ${target} REQUIRED)
  target_include_directories(${target} SYSTEM INTERFACE ${HEADERS_${target}})
  foreach(name IN LISTS arg_LIBRARIES)
    find_library(LIBRARY_${name} ${name} REQUIRED)
    target_link_libraries(${target} INTERFACE ${LIBRARY_${name}})
  endforeach()
endfunction()

starstream_find(dsfmt HEADER dSFMT.h LIBRARIES dSFMT-19937)
target_compile_definitions(dsfmt INTERFACE DSFMT_MEXP=19937)
starstream_find(xxhash HEADER xxhash.h LIBRARIES xxhash)
# The loader is opened at run time, so that the programs start without one.
starstream_find(opencl_headers HEADER CL/cl.h)

if(NOT SKBUILD)
  starstream_find(boinc HEADER boinc_api.h LIBRARIES boinc_api boinc)
  starstream_find(popt HEADER popt.h LIBRARIES popt)
endif()
