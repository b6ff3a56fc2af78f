# Compilers, language level, warnings and where the outputs go.

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

find_package(CUDAToolkit 13.0 REQUIRED)
if(NOT CMAKE_CUDA_COMPILER)
  set(CMAKE_CUDA_COMPILER ${CUDAToolkit_NVCC_EXECUTABLE})
endif()
enable_language(CUDA)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CUDA_STANDARD 20)
set(CMAKE_CUDA_EXTENSIONS OFF)
set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)  # CMake knows it only from 3.25.2 on.
set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 16)

# The build tree has the layout of an installation, so one relative path finds the injected library.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/warpsan)

include_directories(${PROJECT_SOURCE_DIR})
add_compile_options(
  "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wshadow;-Wno-missing-field-initializers>"
  "$<$<COMPILE_LANGUAGE:CXX>:-ffile-prefix-map=${PROJECT_SOURCE_DIR}/=>"
  "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-Wall,-Wextra,-Wno-missing-field-initializers>")
if(WARPSAN_WERROR)
  set(CMAKE_COMPILE_WARNING_AS_ERROR ON)
endif()

# A target can opt out through the property WARPSAN_UNSANITIZED. Code that is loaded into another
# program has to.
if(WARPSAN_SANITIZE)
  set(sanitized "$<NOT:$<BOOL:$<TARGET_PROPERTY:WARPSAN_UNSANITIZED>>>")
  set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
  add_compile_options("$<$<AND:$<COMPILE_LANGUAGE:CXX>,${sanitized}>:${sanitizers}>")
  # The tests start thousands of processes, and relocating the checks slows each start.
  add_link_options("$<${sanitized}:${sanitizers};-static-libasan;-static-libubsan;-no-pie>")
  # Optimizing under the sanitizers takes longer than it saves, but for the targets that ask for it.
  set(CMAKE_CXX_FLAGS_RELEASE "-O0 -g1 -D_GLIBCXX_ASSERTIONS -DWARPSAN_ASSERTIONS")
  set(CMAKE_UNITY_BUILD ON)  # For the tests too: see host/CMakeLists.txt.
endif()

# The binaries run on hosts whose C++ runtime may be older than this machine's.
add_link_options(-static-libstdc++ -static-libgcc)

# A package must load on older systems than the one that builds it.
set(WARPSAN_OLD_GLIBC "" CACHE PATH "A conda prefix with an old glibc and a C++ runtime for it")

# Links the targets against that glibc. host/base/old_glibc.cc supplies what it lacks.
function(warpsan_link_for_old_glibc)
  set(root ${WARPSAN_OLD_GLIBC}/x86_64-conda-linux-gnu/sysroot)
  file(GLOB runtime ${WARPSAN_OLD_GLIBC}/lib/gcc/x86_64-conda-linux-gnu/*)
  foreach(target ${ARGN})
    target_link_options(${target} PRIVATE
      --sysroot=${root} -B${root}/usr/lib64 -L${runtime} -L${root}/usr/lib64 -L${root}/lib64)
    target_link_libraries(${target} PRIVATE warpsan_old_glibc dl pthread rt)
  endforeach()
endfunction()
