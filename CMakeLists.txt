# For add_subdirectory and FetchContent. It defines the same targets as the installed package, each
# if its libraries are found; docs/install.md lists them. Meson builds the tests and the examples.
cmake_minimum_required(VERSION 3.22)
project(tgblas LANGUAGES NONE)

if(TARGET tgblas::core OR TARGET tgblas::host)
  return() # the project already has tgblas
endif()
# A C++ project keeps its own compiler and flags for the static targets.
if(NOT CMAKE_C_COMPILER_LOADED AND NOT CMAKE_CXX_COMPILER_LOADED)
  enable_language(C)
endif()

find_package(Threads REQUIRED)
find_package(CUDAToolkit 12.0 QUIET)
find_library(TGBLAS_OPENBLAS openblas)

# tgblas_add_target(NAME LIBRARY...) defines tgblas::NAME, and sets `target` to its real name.
macro(tgblas_add_target name)
  set(target tgblas-headers-${name})
  add_library(${target} INTERFACE)
  add_library(tgblas::${name} ALIAS ${target})
  target_include_directories(${target} INTERFACE include)
  # CMake refuses a feature of a language that the user's directory has not enabled.
  target_compile_features(${target} INTERFACE $<$<BOOL:$<C_COMPILER_ID>>:c_std_11>
    $<$<BOOL:$<CXX_COMPILER_ID>>:cxx_std_17> $<$<BOOL:$<CUDA_COMPILER_ID>>:cuda_std_17>)
  target_link_libraries(${target} INTERFACE ${ARGN} Threads::Threads)
  list(APPEND provided tgblas::${name})
endmacro()

set(provided "")
if(TARGET CUDA::cublas AND TARGET CUDA::cudart)
  tgblas_add_target(core CUDA::cublas CUDA::cudart)
  message(STATUS "tgblas: CUDA ${CUDAToolkit_VERSION} in ${CUDAToolkit_LIBRARY_DIR}")
else()
  message(STATUS "tgblas: no CUDA 12.0 or later; to use one, set CUDAToolkit_ROOT to its folder")
endif()

# NVRTC by its path, because in some versions of CMake, CUDA::nvrtc also links the driver.
if(TARGET tgblas::core AND TARGET CUDA::cublasLt AND CUDA_nvrtc_LIBRARY)
  tgblas_add_target(tgblas tgblas::core CUDA::cublasLt "${CUDA_nvrtc_LIBRARY}" m)
  # NVRTC opens libnvrtc-builtins itself. A program's DT_RPATH serves for that; DT_RUNPATH does not.
  target_link_options(${target} INTERFACE
    "$<$<PLATFORM_ID:Linux>:$<HOST_LINK:LINKER:--disable-new-dtags>>")
  if(TARGET CUDA::cusolver)
    target_link_libraries(${target} INTERFACE CUDA::cusolver)
    target_compile_definitions(${target} INTERFACE TGBLAS_CUSOLVER)
  endif()
endif()

if(TGBLAS_OPENBLAS)
  tgblas_add_target(host "${TGBLAS_OPENBLAS}" m)
  target_compile_definitions(${target} INTERFACE TGBLAS_HOST)
else()
  message(STATUS "tgblas: no OpenBLAS; to use one, set TGBLAS_OPENBLAS to the library")
endif()

include(packaging/static.cmake)
include(packaging/mp.cmake)

if(NOT provided)
  message(FATAL_ERROR "tgblas needs CUDA or OpenBLAS")
endif()
list(JOIN provided ", " provided)
message(STATUS "tgblas: header-only targets ${provided}")
