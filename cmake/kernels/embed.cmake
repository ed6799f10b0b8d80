# cmake -DROOT=repository -DSOURCE=file.cl -DOUTPUT=file.inc -P embed.cmake
#
# Writes SOURCE as a C++ string literal with its quoted includes expanded, and the files that it read
# to OUTPUT.d. #line directives keep a driver's build log pointing at the real files.
cmake_minimum_required(VERSION 3.22)

# A header is expanded wherever it is included, since an #if may hide any one place; its guard does
# the rest. `parents` stops a cycle.
function(expand path parents result)
  if(NOT EXISTS "${ROOT}/${path}")
    message(FATAL_ERROR "${SOURCE} includes ${path}, which is not a path from the repository's root")
  endif()
  set_property(GLOBAL APPEND PROPERTY files_read "${ROOT}/${path}")
  file(READ "${ROOT}/${path}" rest)
  set(rest "\n${rest}\n")
  set(text "#line 1 \"${path}\"")
  set(line 0)
  while(rest MATCHES "\n[ \t]*#[ \t]*include[ \t]*\"([^\"\n]+)\"[^\n]*")
    set(header "${CMAKE_MATCH_1}")
    string(LENGTH "${CMAKE_MATCH_0}" length)
    string(FIND "${rest}" "${CMAKE_MATCH_0}" start)
    string(SUBSTRING "${rest}" 0 ${start} before)
    math(EXPR end "${start} + ${length}")
    string(SUBSTRING "${rest}" ${end} -1 rest)

    string(REGEX MATCHALL "\n" breaks "${before}")
    list(LENGTH breaks lines)
    math(EXPR line "${line} + ${lines} + 1")
    math(EXPR next "${line} + 1")
    set(included "")
    if(NOT header IN_LIST parents)
      expand("${header}" "${parents};${header}" included)
    endif()
    string(APPEND text "${before}\n${included}#line ${next} \"${path}\"")
  endwhile()
  set(${result} "${text}${rest}" PARENT_SCOPE)
endfunction()

expand("${SOURCE}" "${SOURCE}" text)
file(WRITE "${OUTPUT}" "R\"starstream(${text})starstream\"\n")

get_property(files GLOBAL PROPERTY files_read)
list(REMOVE_DUPLICATES files)
list(PREPEND files "${OUTPUT}:")
list(TRANSFORM files REPLACE " " "\\\\ ")
list(JOIN files " " rule)
file(WRITE "${OUTPUT}.d" "${rule}\n")
