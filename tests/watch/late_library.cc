// What watched_program loads while pages are protected.

#include <fcntl.h>
#include <unistd.h>

extern "C" bool FillOneByte(char* byte) { return read(open("/dev/zero", O_RDONLY), byte, 1) == 1; }
