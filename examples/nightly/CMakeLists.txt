# A project that checks its tests for races. From this folder, with warpsan's bin folder on PATH:
#
#   cmake -B build && cmake --build build && ctest --test-dir build -L warpsan
cmake_minimum_required(VERSION 3.24)
project(nightly LANGUAGES CUDA)
enable_testing()

add_executable(reduce ../reduce.cu)
target_compile_options(reduce PRIVATE -lineinfo)

find_package(warpsan REQUIRED)
warpsan_add_race_test(NAME reduce_races COMMAND reduce --fixed)
