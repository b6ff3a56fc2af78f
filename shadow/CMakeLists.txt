add_library(warpsan_shadow INTERFACE)
