# A user's project that looks for libpapi.a first, as a widely copied FindPAPI.cmake does.
cmake_minimum_required(VERSION 3.13)
project(archive C)

find_library(PAPI_LIBRARY NAMES libpapi.a papi PATHS ${PAPI_PREFIX}/lib NO_DEFAULT_PATH)
include_directories(${PAPI_PREFIX}/include)

add_executable(on_archive ../program.c)
target_link_libraries(on_archive ${PAPI_LIBRARY})

# A shared object that embeds the archive, as a binding for Python does. It holds main() too.
add_library(embedding SHARED ../program.c)
target_link_libraries(embedding PRIVATE ${PAPI_LIBRARY} -Wl,--no-undefined)
file(WRITE ${CMAKE_BINARY_DIR}/empty.c "")
add_executable(on_library ${CMAKE_BINARY_DIR}/empty.c)
target_link_libraries(on_library embedding)
