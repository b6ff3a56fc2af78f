#include "host/base/source_origin.h"

#include <re2/re2.h>

namespace warpsan {
namespace {

constinit LazyRE2 kToolkitHeader = {
    "^/usr/include/|/targets/[^/]+/include/|/cuda(-[0-9.]+)?/include/|/nvidia/[^/]+/include/|"
    "/include/(crt|cccl|cub|thrust|cooperative_groups)/|/libcudacxx/include/",
    RE2::Latin1};
constinit LazyRE2 kPackage = {"/(site|dist)-packages/", RE2::Latin1};
constinit LazyRE2 kEntryScript = {"/bin/[^/.]+$", RE2::Latin1};
constinit LazyRE2 kFrameworkPackage = {
    "-packages/"
    "(_pytest|IPython|cuda|cupy|cupyx|flax|jax|jaxlib|numba|numba_cuda|pluggy|torch|triton)/",
    RE2::Latin1};
// The interpreter also names code that has no file, as in <frozen runpy>.
constinit LazyRE2 kStandardLibrary = {R"(/lib(64)?/python3\.\d+t?/|^<)", RE2::Latin1};
constinit LazyRE2 kUnsaved = {R"(^<(string|stdin|i?python-input)[^/]*>$)", RE2::Latin1};
constinit LazyRE2 kGenerated = {R"((^|/)c[a-z2-7]{51}\.py$)", RE2::Latin1};
constinit LazyRE2 kStockLibrary = {
    "^(lib(c10_cuda|cublas|cublasLt|cudnn[a-z_]*|cudss|cufft|curand|cusolver|cusolverMg|cusparse|"
    "cusparseLt|cutensor|nccl|torch_cuda|torch_cuda_linalg)|xla_cuda_plugin)[-.]",
    RE2::Latin1};

}  // namespace

SourceOrigin OriginOfSource(const std::string& path) {
  const auto has = [&](const LazyRE2& pattern) { return RE2::PartialMatch(path, *pattern); };
  if (path.empty()) return SourceOrigin::kUnknown;
  if (has(kGenerated)) return SourceOrigin::kGenerated;
  if (has(kToolkitHeader) || has(kFrameworkPackage)) return SourceOrigin::kFramework;
  if (has(kPackage) || has(kEntryScript)) return SourceOrigin::kPackage;
  if (has(kUnsaved)) return SourceOrigin::kUnsaved;
  return has(kStandardLibrary) ? SourceOrigin::kFramework : SourceOrigin::kOwn;
}

bool IsToolkitHeader(const std::string& path) { return RE2::PartialMatch(path, *kToolkitHeader); }

bool IsInPythonPackage(const std::string& path) { return RE2::PartialMatch(path, *kPackage); }

bool IsStockLibrary(const std::string& name) { return RE2::PartialMatch(name, *kStockLibrary); }

}  // namespace warpsan
