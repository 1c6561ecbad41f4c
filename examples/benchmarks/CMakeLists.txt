# A project whose benchmarks are tests of CTest. compare.sh compares them with another commit's.
cmake_minimum_required(VERSION 3.13)
project(benchmarks C)
enable_testing()

find_package(anypapi REQUIRED)
find_program(ANYPAPI anypapi)

add_executable(benchmarks benchmarks.c)
target_link_libraries(benchmarks anypapi::anypapi)

foreach(name sort search format)
    add_test(NAME ${name} COMMAND ${ANYPAPI} run -b sim -- $<TARGET_FILE:benchmarks> ${name})
    set_tests_properties(${name} PROPERTIES LABELS benchmark ENVIRONMENT ANYPAPI_EVENTS=instructions)
endforeach()
