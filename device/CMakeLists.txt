warpsan_add_patches(warpsan_patches patches.cu kWarpsanPatches)

add_library(warpsan_analysis STATIC
  barrier_workers.cu batch_steps.cu chunk_steps.cu pipeline_workers.cu signal_workers.cu sort.cu)
set_target_properties(warpsan_analysis PROPERTIES UNITY_BUILD OFF)
target_link_libraries(warpsan_analysis PUBLIC CUDA::cudart_static)
