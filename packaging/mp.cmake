# The part of ../CMakeLists.txt that defines tgblas::mp and tgblas::mp-host. It looks for the same
# libraries as scripts/mp/meson.build, whose comments explain their order.
find_package(PkgConfig QUIET)
if(PKG_CONFIG_FOUND AND NOT WIN32)
  pkg_check_modules(TGBLAS_MPI QUIET IMPORTED_TARGET ompi-c)
  pkg_search_module(TGBLAS_SCALAPACK QUIET IMPORTED_TARGET scalapack-openmpi scalapack)
endif()
if(NOT TGBLAS_MPI_FOUND)
  return()
endif()

if(TARGET tgblas::host AND TGBLAS_SCALAPACK_FOUND)
  tgblas_add_target(mp-host tgblas::host PkgConfig::TGBLAS_SCALAPACK PkgConfig::TGBLAS_MPI)
  target_compile_definitions(${target} INTERFACE OMPI_SKIP_MPICXX)
endif()

set(homes ENV CUBLASMP_HOME ENV NCCL_HOME ${CUDAToolkit_TARGET_DIR})
find_path(TGBLAS_CUBLASMP_INCLUDE cublasmp.h HINTS ${homes} PATH_SUFFIXES include)
find_path(TGBLAS_NCCL_INCLUDE nccl.h HINTS ${homes} PATH_SUFFIXES include)
find_library(TGBLAS_CUBLASMP libcublasmp.so.0 HINTS ${homes} PATH_SUFFIXES lib64 lib)
find_library(TGBLAS_NCCL libnccl.so.2 HINTS ${homes} PATH_SUFFIXES lib64 lib)
if(TARGET tgblas::tgblas AND TGBLAS_CUBLASMP_INCLUDE AND TGBLAS_NCCL_INCLUDE AND TGBLAS_CUBLASMP
   AND TGBLAS_NCCL)
  add_library(tgblas-cublasmp INTERFACE)
  target_include_directories(tgblas-cublasmp SYSTEM INTERFACE
    "${TGBLAS_CUBLASMP_INCLUDE}" "${TGBLAS_NCCL_INCLUDE}")
  target_link_libraries(tgblas-cublasmp INTERFACE "${TGBLAS_CUBLASMP}" "${TGBLAS_NCCL}")
  tgblas_add_target(mp tgblas::tgblas tgblas-cublasmp PkgConfig::TGBLAS_MPI)
  target_compile_definitions(${target} INTERFACE OMPI_SKIP_MPICXX)
  target_link_options(${target} INTERFACE "$<HOST_LINK:LINKER:--allow-shlib-undefined>")
endif()
