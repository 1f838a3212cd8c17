# Defines tgblas::static and tgblas::host-static, each if its header-only target exists. They are
# left out of `all`, so tgblas.c is compiled only for a project that links one.
function(tgblas_add_static name headers)
  if(NOT TARGET ${headers} OR TARGET tgblas::${name})
    return()
  endif()
  set(source "${CMAKE_CURRENT_LIST_DIR}/tgblas.c")
  # tgblas.c compiles as C, C++ or CUDA. Use the first that the project has enabled.
  foreach(language C CXX CUDA)
    if(CMAKE_${language}_COMPILER_LOADED)
      set_source_files_properties("${source}" PROPERTIES LANGUAGE ${language})
      add_library(tgblas-${name} STATIC EXCLUDE_FROM_ALL "${source}")
      add_library(tgblas::${name} ALIAS tgblas-${name})
      target_link_libraries(tgblas-${name} PUBLIC ${headers})
      target_compile_definitions(tgblas-${name} PUBLIC TGBLAS_EXTERN)
      set_target_properties(tgblas-${name} PROPERTIES POSITION_INDEPENDENT_CODE ON)
      return()
    endif()
  endforeach()
endfunction()

tgblas_add_static(static tgblas::tgblas)
tgblas_add_static(host-static tgblas::host)
