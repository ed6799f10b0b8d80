# Libraries that are built from source. sources.txt pins their archives.
#
# An archive is downloaded once, into STARSTREAM_DOWNLOADS. A machine without a network needs it put there.
include(FetchContent)
if(POLICY CMP0135)
  cmake_policy(SET CMP0135 NEW)
endif()

set(STARSTREAM_DOWNLOADS ${PROJECT_BINARY_DIR}/downloads CACHE PATH "Where source archives are kept")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/sources.txt)

# A release's files move to the second address when its support ends.
set(debian_mirrors $ENV{DEBIAN_MIRROR} http://deb.debian.org/debian http://archive.debian.org/debian)

# starstream_source(NAME): unpacks that archive, and sets NAME_SOURCE_DIR.
function(starstream_source name)
  file(STRINGS ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/sources.txt entry REGEX "^${name} ")
  separate_arguments(entry)
  list(GET entry 1 path)
  list(GET entry 2 sha256)
  list(TRANSFORM debian_mirrors APPEND /pool/main/${path} OUTPUT_VARIABLE addresses)
  FetchContent_Declare(${name}
    URL ${addresses} URL_HASH SHA256=${sha256}
    DOWNLOAD_DIR ${STARSTREAM_DOWNLOADS}
    SOURCE_SUBDIR none)  # its own build files are not used
  FetchContent_MakeAvailable(${name})
  set(${name}_SOURCE_DIR ${${name}_SOURCE_DIR} PARENT_SCOPE)
endfunction()

# starstream_from_source(TARGET ARCHIVE INCLUDE folder... [FILES file...]): paths are within the archive.
macro(starstream_from_source target archive)
  cmake_parse_arguments(arg "" "" "INCLUDE;FILES" ${ARGN})
  starstream_source(${archive})
  list(TRANSFORM arg_INCLUDE PREPEND ${${archive}_SOURCE_DIR}/)
  list(TRANSFORM arg_FILES PREPEND ${${archive}_SOURCE_DIR}/)
  if(arg_FILES)
    add_library(${target} STATIC ${arg_FILES})
    target_compile_options(${target} PRIVATE -w -fno-strict-aliasing)
    target_include_directories(${target} SYSTEM PUBLIC ${arg_INCLUDE})
  else()
    add_library(${target} INTERFACE)
    target_include_directories(${target} SYSTEM INTERFACE ${arg_INCLUDE})
  endif()
endmacro()

# Headers alone, for every system.
starstream_from_source(httplib httplib INCLUDE .)
starstream_from_source(json json INCLUDE include)
