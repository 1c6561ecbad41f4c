# A user's project. tests/release/run builds it against an installation of the version in VERSION.
cmake_minimum_required(VERSION 3.19)
project(count_faults C)

foreach(refused 0.9999 9999 "0...<${VERSION}")
    find_package(anypapi ${refused} QUIET)
    if(anypapi_FOUND)
        message(FATAL_ERROR "anypapi ${anypapi_VERSION} was taken for ${refused}")
    endif()
endforeach()

find_package(anypapi REQUIRED)
find_package(anypapi 0.1 REQUIRED)
find_package(anypapi "0...${VERSION}" REQUIRED)
find_package(anypapi ${VERSION} EXACT REQUIRED)

add_executable(count_faults count_faults.c)
target_link_libraries(count_faults PRIVATE anypapi::anypapi)
