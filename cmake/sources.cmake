# Libraries that are built from source. Each is a source archive of a Debian release, pinned by its checksum.
#
# The archives are downloaded once, into STARSTREAM_DOWNLOADS. A machine without a network needs them put there.
include(FetchContent)
if(POLICY CMP0135)
  cmake_policy(SET CMP0135 NEW)
endif()

set(STARSTREAM_DOWNLOADS ${PROJECT_BINARY_DIR}/downloads CACHE PATH "Where source archives are kept")
set(debian_mirror http://deb.debian.org/debian)
if(DEFINED ENV{DEBIAN_MIRROR})
  set(debian_mirror $ENV{DEBIAN_MIRROR})
endif()

# starstream_source(NAME PATH SHA256): unpacks the archive at PATH in Debian's pool, and sets NAME_SOURCE_DIR.
function(starstream_source name path sha256)
  FetchContent_Declare(${name}
    URL ${debian_mirror}/pool/main/${path} URL_HASH SHA256=${sha256}
    DOWNLOAD_DIR ${STARSTREAM_DOWNLOADS}
    SOURCE_SUBDIR none)  # its own build files are not used
  FetchContent_MakeAvailable(${name})
  set(${name}_SOURCE_DIR ${${name}_SOURCE_DIR} PARENT_SCOPE)
endfunction()
