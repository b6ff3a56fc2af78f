# CUDA programs whose cubins may be stored in recordings, and so must not name the build machine's
# directories.

include_guard(GLOBAL)

# Builds all programs that only the GPU tests and the benchmarks run.
if(WARPSAN_BUILD_GPU_PROGRAMS)
  add_custom_target(gpu_programs ALL)
else()
  add_custom_target(gpu_programs)
endif()

# Leaves the targets out of the default build, unless that includes gpu_programs.
function(warpsan_needs_gpu)
  set_target_properties(${ARGN} PROPERTIES EXCLUDE_FROM_ALL ON WARPSAN_UNSANITIZED ON)
  add_dependencies(gpu_programs ${ARGN})
endfunction()

# Turns a list in the form of CMAKE_CUDA_ARCHITECTURES into nvcc's options.
function(warpsan_architecture_flags result)
  set(flags)
  foreach(entry ${ARGN})
    if(entry MATCHES "^(all|all-major|native)$")
      list(APPEND flags -arch=${entry})
    elseif(entry MATCHES "^([0-9]+[af]?)(-real|-virtual)?$")
      set(version ${CMAKE_MATCH_1})
      if(NOT "${CMAKE_MATCH_2}" STREQUAL "-virtual")
        list(APPEND flags -gencode=arch=compute_${version},code=sm_${version})
      endif()
      if(NOT "${CMAKE_MATCH_2}" STREQUAL "-real")
        list(APPEND flags -gencode=arch=compute_${version},code=compute_${version})
      endif()
    else()
      message(FATAL_ERROR "'${entry}' is no GPU architecture. Write 90, 90-real or 90-virtual.")
    endif()
  endforeach()
  set(${result} ${flags} PARENT_SCOPE)
endfunction()

# warpsan_add_gpu_program(TARGET SOURCES ... [HEADERS ...] ARCHITECTURES ... OPTIONS ...) makes an
# executable with a static CUDA runtime. Its .cu files get OPTIONS in place of the build type's flags,
# and are rebuilt when one of HEADERS changes. Other sources are compiled as usual.
#
# nvcc has no -ffile-prefix-map for device code: it joins each relative name to the working
# directory, and takes that directory's name from $PWD if $PWD leads there. So it runs in the
# project's root with PWD=/proc/self/cwd, and a line table says /proc/self/cwd/examples/reduce.cu.
# A process that runs in the root of any checkout can open that name.
function(warpsan_add_gpu_program target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;HEADERS;ARCHITECTURES;OPTIONS")
  warpsan_architecture_flags(flags ${arg_ARCHITECTURES})
  list(APPEND flags -std=c++20 -I. -Xcompiler=-Wall,-Wextra,-g1 ${arg_OPTIONS})
  if(CMAKE_CUDA_HOST_COMPILER)
    list(APPEND flags -ccbin=${CMAKE_CUDA_HOST_COMPILER})
  endif()
  if(WARPSAN_WERROR)
    list(APPEND flags -Werror=all-warnings -Xcompiler=-Werror)
  endif()

  set(directory ${CMAKE_CURRENT_BINARY_DIR}/${target}.objects)
  set(inputs)
  foreach(source ${arg_SOURCES})
    if(NOT source MATCHES "\\.cu$")
      list(APPEND inputs ${source})
      continue()
    endif()
    cmake_path(ABSOLUTE_PATH source)
    cmake_path(RELATIVE_PATH source BASE_DIRECTORY ${PROJECT_SOURCE_DIR} OUTPUT_VARIABLE relative)
    cmake_path(GET source STEM stem)
    add_custom_command(OUTPUT ${directory}/${stem}.o
      COMMAND ${CMAKE_COMMAND} -E make_directory ${directory}
      COMMAND ${CMAKE_COMMAND} -E env PWD=/proc/self/cwd
              ${CMAKE_CUDA_COMPILER} ${flags} -c ${relative} -o ${directory}/${stem}.o
      WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
      DEPENDS ${source} ${arg_HEADERS}
      COMMENT "Compiling ${relative} for ${target}"
      VERBATIM)
    list(APPEND inputs ${directory}/${stem}.o)
  endforeach()

  add_executable(${target} ${inputs})
  set_target_properties(${target} PROPERTIES LINKER_LANGUAGE CXX)
  target_link_libraries(${target} PRIVATE CUDA::cudart_static)
  warpsan_needs_gpu(${target})
endfunction()

# Puts a program into the bundle of GPU tests. It is never stripped, as reports name its host lines.
function(warpsan_install_with_lines target folder)
  install(PROGRAMS $<TARGET_FILE:${target}> DESTINATION ${folder}
    COMPONENT gpu-tests EXCLUDE_FROM_ALL)
endfunction()
