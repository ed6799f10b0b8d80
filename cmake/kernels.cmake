# GPU kernels: one text, compiled by nvcc during the build and by an OpenCL driver at run time.
include(${CMAKE_CURRENT_LIST_DIR}/cuda.cmake)

# starstream_kernels(TARGET NAME name SOURCE file.cl)
#
# Adds to TARGET the function `const starstream::cl_util::KernelSource& starstream::kernels::name()`,
# which its user declares. It holds the file's text with its #include "..." lines expanded from the
# repository's root, for OpenCL, and the same text compiled by nvcc where the CUDA Toolkit is found.
function(starstream_kernels target)
  cmake_parse_arguments(arg "" "NAME;SOURCE" "" ${ARGN})
  get_filename_component(source ${arg_SOURCE} ABSOLUTE)
  file(RELATIVE_PATH source ${PROJECT_SOURCE_DIR} ${source})
  set(stem ${CMAKE_CURRENT_BINARY_DIR}/${arg_NAME}_kernels)
  set(templates ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/kernels)

  add_custom_command(
    OUTPUT ${stem}.inc
    COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DSOURCE=${source} -DOUTPUT=${stem}.inc
            -P ${templates}/embed.cmake
    DEPENDS ${PROJECT_SOURCE_DIR}/${source} ${templates}/embed.cmake
    DEPFILE ${stem}.inc.d
    COMMENT "Embedding ${source}"
    VERBATIM)

  set(image "\"\"")
  if(starstream_has_cuda)
    add_custom_command(
      OUTPUT ${stem}_cuda.inc
      BYPRODUCTS ${stem}.fatbin
      COMMAND ${CMAKE_CUDA_COMPILER} ${nvcc_flags} -I${PROJECT_SOURCE_DIR} -x cu --fatbin
              ${PROJECT_SOURCE_DIR}/${source} -o ${stem}.fatbin -MD -MT ${stem}_cuda.inc -MF ${stem}_cuda.inc.d
      COMMAND ${CMAKE_COMMAND} -DINPUT=${stem}.fatbin -DOUTPUT=${stem}_cuda.inc -P ${templates}/embed_bytes.cmake
      DEPENDS ${PROJECT_SOURCE_DIR}/${source} ${templates}/embed_bytes.cmake
      DEPFILE ${stem}_cuda.inc.d
      COMMENT "Compiling ${source} for CUDA"
      VERBATIM)
    target_sources(${target} PRIVATE ${stem}_cuda.inc)
    set(image "#include \"${arg_NAME}_kernels_cuda.inc\"")
  endif()
  configure_file(${templates}/source.cpp.in ${stem}.cpp @ONLY)
  target_sources(${target} PRIVATE ${stem}.cpp ${stem}.inc)
  set_source_files_properties(${stem}.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
  target_link_libraries(${target} PRIVATE starstream_cl_util)
endfunction()
