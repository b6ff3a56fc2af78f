// Makes any bytes fit to be the text of an XML or HTML document.

#ifndef WARPSAN_HOST_OUTPUT_MARKUP_H_
#define WARPSAN_HOST_OUTPUT_MARKUP_H_

#include <string>

namespace warpsan {

// Valid UTF-8 that XML 1.0 allows. Control characters, other than tabs and line ends, are spelled
// out as in a text report; what is no character becomes U+FFFD.
std::string LegalText(const std::string& text);

// The same with its markup escaped, for an element's content or a quoted attribute.
std::string Escaped(const std::string& text);

}  // namespace warpsan

#endif  // WARPSAN_HOST_OUTPUT_MARKUP_H_
