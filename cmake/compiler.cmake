# Language level, warnings, and the flags that keep arithmetic identical on every host.
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")

# Contraction would round differently with and without FMA hardware. Dropping errno and traps
# changes no value, and lets square roots and selections be vectorised.
set(cxx_flags -ffp-contract=off -fno-math-errno -fno-trapping-math -Wall -Wextra -Wshadow)
if(STARSTREAM_WERROR)
  list(APPEND cxx_flags -Werror)
endif()
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:${cxx_flags}>")
include_directories(${PROJECT_SOURCE_DIR})

# starstream_sources(VARIABLE GLOB...): the files that match, less those of another system and the *.simd.cpp.
function(starstream_sources variable)
  file(GLOB files CONFIGURE_DEPENDS ${ARGN})
  if(WIN32)
    list(FILTER files EXCLUDE REGEX "(\\.simd|_linux)\\.cpp$")
  else()
    list(FILTER files EXCLUDE REGEX "(\\.simd|_windows)\\.cpp$")
  endif()
  set(${variable} ${files} PARENT_SCOPE)
endfunction()

# starstream_library(NAME [LINK library...]): a static library of the current folder's *.cpp files.
function(starstream_library name)
  cmake_parse_arguments(arg "" "" "LINK" ${ARGN})
  starstream_sources(sources *.cpp)
  add_library(${name} STATIC ${sources})
  target_link_libraries(${name} PUBLIC ${arg_LINK})
endfunction()
