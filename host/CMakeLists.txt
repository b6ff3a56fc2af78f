add_subdirectory(cubin)
