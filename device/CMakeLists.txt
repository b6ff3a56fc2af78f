warpsan_add_patches(warpsan_patches patches.cu kWarpsanPatches)

# These are slow to compile. So only a build for several GPUs has them for all.
function(warpsan_add_steered_patches)
  if(CMAKE_CUDA_ARCHITECTURES MATCHES "^([0-9]+)-real$")
    set(WARPSAN_PATCH_ARCHITECTURES ${CMAKE_MATCH_1})
  endif()
  warpsan_add_patches(warpsan_steered_patches patches.cu kWarpsanSteeredPatches -DWARPSAN_STEERED)
endfunction()
warpsan_add_steered_patches()

add_library(warpsan_analysis STATIC
  barrier_workers.cu batch_steps.cu chunk_steps.cu pipeline_workers.cu signal_workers.cu sort.cu
  trial_kernels.cu)
set_target_properties(warpsan_analysis PROPERTIES UNITY_BUILD OFF)
target_link_libraries(warpsan_analysis PUBLIC CUDA::cudart_static)

# The sanitizers are for the CPU code, so that build leaves the slow last step to the driver.
if(WARPSAN_SANITIZE)
  list(TRANSFORM CMAKE_CUDA_ARCHITECTURES REPLACE "-real" "-virtual" OUTPUT_VARIABLE virtual)
  set_target_properties(warpsan_analysis PROPERTIES CUDA_ARCHITECTURES "${virtual}")
endif()
