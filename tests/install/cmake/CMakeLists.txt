cmake_minimum_required(VERSION 3.13)
project(app C)

find_package(tgblas 999 QUIET)
if(tgblas_FOUND)
  message(FATAL_ERROR "tgblas passes for a later version")
endif()

# Twice, as when two parts of a project each ask for it.
find_package(tgblas REQUIRED)
find_package(tgblas 0.1 REQUIRED)
if(TARGET ${ABSENT})
  message(FATAL_ERROR "${ABSENT} exists, but its back end was not installed")
endif()

# The target raises this to C11.
set(CMAKE_C_STANDARD 99)
file(GLOB sources *.c)
add_executable(app ${sources})
target_link_libraries(app PRIVATE ${WANTED})
install(TARGETS app DESTINATION bin)

# For install.sh to read.
target_compile_definitions(app PRIVATE "FEATURES=/$<JOIN:$<TARGET_PROPERTY:COMPILE_FEATURES>,/>/")
