// What the headers of a newer glibc ask for, and release 2.28 lacks. Only a package links this.

extern "C" {
// Zero is always safe: it makes the standard library count references atomically.
// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-identifier-naming)
__attribute__((visibility("hidden"))) char __libc_single_threaded = 0;
}
