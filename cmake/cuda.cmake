# Finds nvcc, which compiles device code alone. Nothing of the CUDA Toolkit is linked, so it serves any target.
# Sets starstream_has_cuda, and with it nvcc_flags, oldest_cuda_capability and the target cuda_headers.
set(STARSTREAM_CUDA AUTO CACHE STRING "Build the CUDA back end: AUTO (if nvcc is found), ON or OFF")
set_property(CACHE STARSTREAM_CUDA PROPERTY STRINGS AUTO ON OFF)

set(starstream_has_cuda OFF)
if(STARSTREAM_CUDA)
  find_program(CMAKE_CUDA_COMPILER NAMES $ENV{CUDACXX} nvcc
               HINTS ${CUDAToolkit_ROOT} ENV CUDA_PATH PATHS /usr/local/cuda PATH_SUFFIXES bin)
  if(CMAKE_CUDA_COMPILER)
    set(starstream_has_cuda ON)
  elseif(NOT STARSTREAM_CUDA STREQUAL "AUTO")
    message(FATAL_ERROR "STARSTREAM_CUDA is on, but nvcc was not found: set CMAKE_CUDA_COMPILER")
  endif()
endif()
if(NOT starstream_has_cuda)
  message(STATUS "CUDA back end: off")
  return()
endif()

# Machine code runs on later minor versions of its architecture, so one for each major version is
# enough; 8.6 and 8.9 schedule single precision differently. PTX covers cards newer than the toolkit.
function(starstream_cuda_architectures result)
  execute_process(COMMAND ${CMAKE_CUDA_COMPILER} --list-gpu-code OUTPUT_VARIABLE known COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCHALL "[0-9]+" known "${known}")
  list(FILTER known INCLUDE REGEX "^(75|86|89|[89]0|[1-9][0-9]0)$")
  list(SORT known COMPARE NATURAL)
  list(POP_BACK known newest)
  list(TRANSFORM known APPEND -real)
  set(${result} ${known} ${newest} PARENT_SCOPE)
endfunction()

set(architectures $ENV{CUDAARCHS})
if(NOT architectures)
  starstream_cuda_architectures(architectures)
endif()
set(CMAKE_CUDA_ARCHITECTURES ${architectures} CACHE STRING "CUDA architectures")
message(STATUS "CUDA back end: architectures ${CMAKE_CUDA_ARCHITECTURES}")

# Diagnostic 177 is an unused function: a kernel file uses only part of each shared header.
set(nvcc_flags -std=c++17 -DNDEBUG -fmad=false -ftz=false -prec-div=true -prec-sqrt=true
    -Xcudafe=--diag_suppress=177 -Xfatbin=-compress-all)
if(STARSTREAM_WERROR)
  list(APPEND nvcc_flags -Werror=all-warnings)
endif()
if(CMAKE_CUDA_HOST_COMPILER)
  list(APPEND nvcc_flags -ccbin=${CMAKE_CUDA_HOST_COMPILER})
endif()
# The forms are CMake's own: 90 is machine code and PTX, 90-real the one and 90-virtual the other.
foreach(architecture IN LISTS CMAKE_CUDA_ARCHITECTURES)
  if(NOT architecture MATCHES "^([0-9]+[a-z]?)(-real|-virtual)?$")
    list(APPEND nvcc_flags -arch=${architecture})
    continue()
  endif()
  if(NOT CMAKE_MATCH_2 STREQUAL -virtual)
    list(APPEND nvcc_flags -gencode=arch=compute_${CMAKE_MATCH_1},code=sm_${CMAKE_MATCH_1})
  endif()
  if(NOT CMAKE_MATCH_2 STREQUAL -real)
    list(APPEND nvcc_flags -gencode=arch=compute_${CMAKE_MATCH_1},code=compute_${CMAKE_MATCH_1})
  endif()
endforeach()

# "native" and "all" name no number; a card that is too old then fails when a kernel is loaded.
string(REGEX MATCHALL "[0-9]+" capabilities "${CMAKE_CUDA_ARCHITECTURES}")
list(SORT capabilities COMPARE NATURAL)
list(APPEND capabilities 0)
list(GET capabilities 0 oldest_cuda_capability)

# A distribution may keep cuda.h among Linux's headers, which a build for Windows must not see.
file(REAL_PATH ${CMAKE_CUDA_COMPILER} nvcc)
get_filename_component(toolkit ${nvcc}/../.. ABSOLUTE)
find_file(CUDA_HEADER cuda.h HINTS ${toolkit}/include ${toolkit}/targets/x86_64-linux/include REQUIRED
          NO_CMAKE_FIND_ROOT_PATH)
configure_file(${CUDA_HEADER} ${PROJECT_BINARY_DIR}/cuda/cuda.h COPYONLY)
add_library(cuda_headers INTERFACE)
target_include_directories(cuda_headers SYSTEM INTERFACE ${PROJECT_BINARY_DIR}/cuda)
