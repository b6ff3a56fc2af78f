// As much of the Sanitizer API as tells its releases apart: it knows the calls up to LAST_CALL.
// And like the real one, it has an exit handler that a forked child does not survive.

#include <sanitizer.h>
#include <unistd.h>

#include <cstdlib>

SanitizerResult sanitizerSubscribe(Sanitizer_SubscriberHandle* /*subscriber*/,
                                   Sanitizer_CallbackFunc /*callback*/, void* /*userdata*/) {
  static const pid_t subscriber = getpid();
  std::atexit([] {
    if (getpid() != subscriber) _exit(9);
  });
  return SANITIZER_SUCCESS;
}

SanitizerResult sanitizerEnableCallback(uint32_t /*enable*/,
                                        Sanitizer_SubscriberHandle /*subscriber*/,
                                        Sanitizer_CallbackDomain /*domain*/,
                                        Sanitizer_CallbackId cbid) {
  return cbid <= LAST_CALL ? SANITIZER_SUCCESS : SANITIZER_ERROR_INVALID_PARAMETER;
}
