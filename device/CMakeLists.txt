warpsan_add_patches(warpsan_patches patches.cu kWarpsanPatches)

add_library(warpsan_analysis STATIC analysis.cu sieve.cu)
target_link_libraries(warpsan_analysis PUBLIC CUDA::cudart_static)
