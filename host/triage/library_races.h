// The list of races inside libraries that ships with warpsan.

#ifndef WARPSAN_HOST_TRIAGE_LIBRARY_RACES_H_
#define WARPSAN_HOST_TRIAGE_LIBRARY_RACES_H_

namespace warpsan {

// The text of library_races.supp.
extern const char* const kLibraryRaces;

}  // namespace warpsan

#endif  // WARPSAN_HOST_TRIAGE_LIBRARY_RACES_H_
