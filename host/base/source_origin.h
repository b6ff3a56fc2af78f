// Whose a file is, by its path alone.

#ifndef WARPSAN_HOST_BASE_SOURCE_ORIGIN_H_
#define WARPSAN_HOST_BASE_SOURCE_ORIGIN_H_

#include <cstdint>
#include <string>

namespace warpsan {

// Those that are likelier to be the reader's come first.
enum class SourceOrigin : uint8_t {
  kOwn,
  kPackage,    // An installed Python package, or the script that starts one.
  kUnsaved,    // Python that is in no file, as that of `python -c`.
  kGenerated,  // Inductor wrote it, under a name that is a hash.
  kFramework,  // PyTorch and its like, Python's own library, or a header of the CUDA toolkit.
  kUnknown,    // There is no path.
};

SourceOrigin OriginOfSource(const std::string& path);

// Wherever NVIDIA, a distribution, conda or pip installs them.
bool IsToolkitHeader(const std::string& path);

bool IsInPythonPackage(const std::string& path);

// Of a shared library's file name: one of NVIDIA's, PyTorch's or JAX's, whose kernels nobody else
// builds.
bool IsStockLibrary(const std::string& name);

}  // namespace warpsan

#endif  // WARPSAN_HOST_BASE_SOURCE_ORIGIN_H_
