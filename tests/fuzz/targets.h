/* One entry to every parser, for the fuzzer and for the test that replays its samples. */
#ifndef TEST_FUZZ_TARGETS_H
#define TEST_FUZZ_TARGETS_H

#include <gnomon/context.h>

/* Saves the bytes as input.EXTENSION in the current folder, hands that to its parser, and uses the
 * result. Beside the extensions of scenes, these are known:
 *
 *     csv     points, and places         tzif    a time zone's file
 *     npy     those too, and a scene     when    lines for --when, --tz, --between, --step, --at
 *     mtl     an OBJ file's materials    spec    a light, camera, technique, needs or placement
 *     epw     weather                    height  a footprint's height
 *
 * It aborts on a leak, a failure with no message, or a result that is not sound. */
gn_status fuzz_parse(const char *extension, const void *bytes, size_t size);

/* The last failure's message. */
const char *fuzz_message(void);

#endif
