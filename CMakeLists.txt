cmake_minimum_required(VERSION 3.22)
project(Starstream VERSION 1.0.0 LANGUAGES C CXX)

option(STARSTREAM_TESTS "Build the tests" ON)
option(STARSTREAM_WERROR "Treat compiler warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

set(CMAKE_INSTALL_DOCDIR share/doc/starstream CACHE PATH "Where the manual is installed")
include(GNUInstallDirs)
include(cmake/compiler.cmake)
include(cmake/sanitizers.cmake)
include(cmake/dependencies.cmake)
include(cmake/simd.cmake)
include(cmake/kernels.cmake)

add_subdirectory(common)
add_subdirectory(cl_util)
add_subdirectory(checkpoint)
add_subdirectory(nbody)
add_subdirectory(separation)
add_subdirectory(app)
add_subdirectory(bench)

include(cmake/install.cmake)

if(STARSTREAM_FUZZ)
  add_subdirectory(tests/fuzz)
elseif(STARSTREAM_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
