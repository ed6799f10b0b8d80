# The libraries of a Windows build, compiled from their pinned sources into the targets of dependencies.cmake.

starstream_from_source(dsfmt dsfmt INCLUDE . FILES dSFMT.c)
target_compile_definitions(dsfmt PUBLIC DSFMT_MEXP=19937 PRIVATE HAVE_SSE2)
starstream_from_source(fmt fmt INCLUDE include FILES src/format.cc)
add_library(fmt::fmt ALIAS fmt)
starstream_from_source(opencl_headers opencl INCLUDE .)
starstream_from_source(xxhash xxhash INCLUDE . FILES xxhash.c)

# popt wants a terminal's size, which it can do without, and user ids for aliases, which Starstream has none of.
starstream_from_source(popt popt INCLUDE src FILES src/popt.c src/popthelp.c src/poptint.c src/poptparse.c)
file(CONFIGURE OUTPUT ${popt_SOURCE_DIR}/src/sys/ioctl.h CONTENT "")
target_compile_definitions(popt PRIVATE HAVE_STDALIGN_H HAVE_STRERROR PACKAGE="popt")
foreach(call getuid geteuid getgid getegid)
  target_compile_options(popt PRIVATE "-D${call}()=0")
endforeach()

set(boinc_files app_ipc base64 coproc diagnostics diagnostics_win filesys hostinfo md5 md5_file mem_usage mfile
    miofile opencl_boinc parse prefs proc_control procinfo procinfo_win proxy_info shmem stackwalker_win str_util
    url util win_util wslinfo)
list(TRANSFORM boinc_files REPLACE ".+" "lib/\\0.cpp")
starstream_from_source(boinc boinc INCLUDE api lib . FILES api/boinc_api.cpp ${boinc_files})
set_target_properties(boinc PROPERTIES CXX_STANDARD 14 CXX_EXTENSIONS ON)
target_compile_definitions(boinc PRIVATE WIN32 _CONSOLE _MT BOINC MINGW_WIN32)
target_compile_options(boinc PRIVATE -O1)
target_link_libraries(boinc PRIVATE psapi)
# What BOINC's configure script would write.
file(STRINGS ${boinc_SOURCE_DIR}/configure.ac boinc_version REGEX "^AC_INIT")
string(REGEX MATCH "([0-9]+)\\.([0-9]+)\\.([0-9]+)" BOINC_VERSION_STRING "${boinc_version}")
set(BOINC_MAJOR_VERSION ${CMAKE_MATCH_1})
set(BOINC_MINOR_VERSION ${CMAKE_MATCH_2})
set(BOINC_RELEASE ${CMAKE_MATCH_3})
set(PACKAGE_VERSION ${BOINC_VERSION_STRING})
configure_file(${boinc_SOURCE_DIR}/version.h.in ${boinc_SOURCE_DIR}/version.h @ONLY)
file(CONFIGURE OUTPUT ${boinc_SOURCE_DIR}/config.h CONTENT "#define HAVE_STRCASECMP 1\n")
