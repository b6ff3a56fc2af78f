# Third-party libraries. All are linked statically, so that a package needs none of them.

find_package(Threads REQUIRED)
find_package(CLI11 REQUIRED)
find_package(nlohmann_json 3.10 REQUIRED)

# warpsan_static_library(NAME HEADER ARCHIVE...) makes deps::NAME of archives in any link order.
function(warpsan_static_library name header)
  find_path(WARPSAN_${name}_INCLUDE ${header} REQUIRED)
  set(archives)
  foreach(archive ${ARGN})
    find_library(WARPSAN_ARCHIVE_${archive} lib${archive}.a REQUIRED)
    list(APPEND archives ${WARPSAN_ARCHIVE_${archive}})
  endforeach()
  add_library(deps::${name} INTERFACE IMPORTED)
  target_include_directories(deps::${name} INTERFACE ${WARPSAN_${name}_INCLUDE})
  if(archives)
    list(JOIN archives "," group)
    target_link_libraries(deps::${name} INTERFACE "$<LINK_GROUP:RESCAN,${group}>")
  endif()
endfunction()

warpsan_static_library(lz4 lz4.h lz4)
warpsan_static_library(pugixml pugixml.hpp pugixml)
warpsan_static_library(zstd zstd.h zstd)
warpsan_static_library(dw elfutils/libdw.h dw elf z lzma bz2)
target_link_libraries(deps::dw INTERFACE deps::zstd)

# Abseil's own CMake package names the shared libraries, and its archives differ between releases.
find_library(WARPSAN_ABSL_BASE libabsl_base.a REQUIRED)
cmake_path(GET WARPSAN_ABSL_BASE PARENT_PATH absl_directory)
file(GLOB absl_archives RELATIVE ${absl_directory} ${absl_directory}/libabsl_*.a)
list(FILTER absl_archives EXCLUDE REGEX "flags|test|mock|matchers")
list(TRANSFORM absl_archives REPLACE "^lib(.*)\\.a$" "\\1")
warpsan_static_library(absl absl/status/status.h ${absl_archives})

# Later releases of RE2 stand on Abseil.
warpsan_static_library(re2 re2/re2.h re2)
target_link_libraries(deps::re2 INTERFACE deps::absl Threads::Threads)

warpsan_static_library(spdlog spdlog/spdlog.h)
target_compile_definitions(deps::spdlog INTERFACE SPDLOG_FMT_EXTERNAL FMT_HEADER_ONLY)

set(wheels ${PROJECT_SOURCE_DIR}/.deps/wheels/nvidia/cu13)

# Only the Sanitizer API's headers are needed to build; its library is found at run time.
find_path(WARPSAN_SANITIZER_INCLUDE sanitizer_patching.h
  HINTS ${CUDAToolkit_BIN_DIR}/../compute-sanitizer/include ${wheels}/include)
if(NOT WARPSAN_SANITIZER_INCLUDE)
  message(FATAL_ERROR "This CUDA toolkit lacks the Sanitizer API. scripts/setup installs it.")
endif()
find_library(WARPSAN_SANITIZER_LIBRARY sanitizer-public
  HINTS ${WARPSAN_SANITIZER_INCLUDE}/.. PATH_SUFFIXES lib REQUIRED)
add_library(deps::sanitizer INTERFACE IMPORTED)
target_include_directories(deps::sanitizer INTERFACE
  ${WARPSAN_SANITIZER_INCLUDE} ${CUDAToolkit_INCLUDE_DIRS})

if(WARPSAN_BUILD_TESTS)
  find_package(GTest REQUIRED)
endif()
