"""The pytest plugin of warpsan, a race detector for CUDA programs."""
