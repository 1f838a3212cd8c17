cmake_minimum_required(VERSION 3.13)
project(app C)

find_package(PkgConfig REQUIRED)
pkg_check_modules(X REQUIRED IMPORTED_TARGET tgblas)

add_library(main OBJECT main.c)
target_link_libraries(main PRIVATE PkgConfig::X)

function(program name)
  add_executable(${name} $<TARGET_OBJECTS:main>)
  target_link_libraries(${name} PRIVATE ${ARGN})
endfunction()

program(imported PkgConfig::X)
program(ldflags ${X_LDFLAGS})
program(libraries-and-other ${X_LINK_LIBRARIES} ${X_LDFLAGS_OTHER})
program(libraries ${X_LINK_LIBRARIES})
