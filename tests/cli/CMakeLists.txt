# fixtures/kernels.cu in each form that warpsan inspect reads. What nvcc prints goes to NAME.log.
include(GpuPrograms)

set(directory ${CMAKE_CURRENT_BINARY_DIR}/fatbins)
file(MAKE_DIRECTORY ${directory})
set(outputs)

function(warpsan_pack_fixture name)
  set(source ${CMAKE_CURRENT_SOURCE_DIR}/fixtures/kernels.cu)
  add_custom_command(OUTPUT ${directory}/${name}
    COMMAND ${CMAKE_CUDA_COMPILER} ${ARGN} -o ${name} ${source} 2> ${name}.log
            || (cat ${name}.log && false)
    WORKING_DIRECTORY ${directory}
    DEPENDS ${source}
    BYPRODUCTS ${directory}/${name}.log)
  set(outputs ${outputs} ${directory}/${name} PARENT_SCOPE)
endfunction()

warpsan_architecture_flags(many 75-real 80-real 90a-real 100f-real 120-real)
warpsan_pack_fixture(many.fatbin -fatbin ${many} -Xptxas=-v)
foreach(mode none size speed)
  warpsan_pack_fixture(${mode}.fatbin
    -fatbin -arch=sm_90 -lineinfo -Xfatbin=-compress-all -compress-mode=${mode})
endforeach()
warpsan_pack_fixture(ptx.fatbin -fatbin -arch=compute_90)
warpsan_pack_fixture(lto.o -c -rdc=true -gencode=arch=compute_90,code=lto_90)
warpsan_pack_fixture(relocatable.o -c -rdc=true -gencode=arch=compute_90,code=sm_90)
warpsan_pack_fixture(linked.so
  -shared -Xcompiler=-fPIC -rdc=true -gencode=arch=compute_90,code=sm_90)
add_custom_target(fatbin_fixtures DEPENDS ${outputs})
