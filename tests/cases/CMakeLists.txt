include(GpuPrograms)

file(GLOB cases CONFIGURE_DEPENDS *.cu)
file(GLOB headers CONFIGURE_DEPENDS *.h *.cuh)

# warpsan_select_cases(RESULT FOLDER BUILD ARCHITECTURE...) lists the sources in tests/FOLDER whose
# "build:" and "needs:" comments allow BUILD and every ARCHITECTURE.
function(warpsan_select_cases result folder build)
  file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tests/${folder}/*.cu)
  set(selected ${sources})
  foreach(source ${sources})
    file(STRINGS ${source} comments REGEX "^// (build|needs): ")
    if(comments MATCHES "build: " AND NOT comments MATCHES "build: ${build}")
      list(REMOVE_ITEM selected ${source})
    elseif(comments MATCHES "needs: sm_([0-9]+)(a?)")
      set(least ${CMAKE_MATCH_1})
      set(exact "${CMAKE_MATCH_2}")
      foreach(entry ${ARGN})
        string(REGEX REPLACE "[^0-9].*" "" version ${entry})
        if(NOT version GREATER_EQUAL least OR (exact AND NOT entry MATCHES "^${least}a"))
          list(REMOVE_ITEM selected ${source})
        endif()
      endforeach()
    endif()
  endforeach()
  set(${result} ${selected} PARENT_SCOPE)
endfunction()

# warpsan_add_cases(BUILD OPTION...) makes one executable of the cases, cases_BUILD.
function(warpsan_add_cases build)
  set(target cases_${build})
  warpsan_select_cases(selected cases ${build} ${WARPSAN_TEST_ARCHITECTURES})
  warpsan_add_gpu_program(${target}
    SOURCES harness.cc main.cc ${selected}
    HEADERS ${headers}
    ARCHITECTURES ${WARPSAN_TEST_ARCHITECTURES}
    OPTIONS ${ARGN})
  set_target_properties(${target} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
  warpsan_install_with_lines(${target} tests/bin)
endfunction()

warpsan_add_cases(optimized -O3 -lineinfo)
warpsan_add_cases(debug -G)

install(FILES ${cases} DESTINATION tests/cases COMPONENT gpu-tests EXCLUDE_FROM_ALL)
