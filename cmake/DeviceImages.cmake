# Device code that is loaded as data: Sanitizer API patches.

# The Sanitizer API splices a patch into the kernel's own code, so each GPU gets an exact image.
set(WARPSAN_PATCH_ARCHITECTURES 75 80 86 87 88 89 90 100 103 110 120 121
    CACHE STRING "GPUs that the patches are built for")

# warpsan_add_patches(TARGET SOURCE SYMBOL [FLAG...]) makes a position-independent library that
# defines `extern "C" const unsigned char SYMBOL[]`, the fat binary of the patches in SOURCE.
function(warpsan_add_patches target source symbol)
  set(image ${CMAKE_CURRENT_BINARY_DIR}/${target}.fatbin)
  set(flags ${ARGN})
  foreach(architecture ${WARPSAN_PATCH_ARCHITECTURES})
    list(APPEND flags -gencode=arch=compute_${architecture},code=sm_${architecture})
  endforeach()
  if(WARPSAN_WERROR)
    list(APPEND flags -Werror=all-warnings)
  endif()
  add_custom_command(OUTPUT ${image}
    COMMAND ${CMAKE_CUDA_COMPILER} -std=c++20 -O3 --fatbin --compile-as-tools-patch ${flags}
            -I${PROJECT_SOURCE_DIR} -isystem ${WARPSAN_SANITIZER_INCLUDE} -MD -MF ${image}.d
            -o ${image} ${CMAKE_CURRENT_SOURCE_DIR}/${source}
    DEPENDS ${source}
    DEPFILE ${image}.d
    VERBATIM)

  set(wrapper ${CMAKE_CURRENT_BINARY_DIR}/${target}_image.cc)
  file(CONFIGURE OUTPUT ${wrapper} CONTENT [[
asm(".section .rodata\n.balign 64\n.global @symbol@\n.hidden @symbol@\n"
    "@symbol@:\n.incbin \"@image@\"\n.previous\n");
]] @ONLY)
  set_source_files_properties(${wrapper} PROPERTIES OBJECT_DEPENDS ${image})
  add_library(${target} STATIC ${wrapper} ${image})
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON)
endfunction()
