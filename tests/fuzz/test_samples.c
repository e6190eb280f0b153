/* Replays the fuzzer's samples: its seeds, and inputs that once showed a fault. Those whose names
 * start with "bad-" must be refused, and the others read. */
#include "fuzz/targets.h"

#include "base/memory.h"
#include "formats/io/file.h"
#include "support/sandbox.h"

#include <glob.h>
#include <unistd.h>

#define HAS_ALL_READERS                                                                            \
    (GN_HAVE_JANSSON && GN_HAVE_MESHOPT && GN_HAVE_PNG && GN_HAVE_ZLIB && GN_HAVE_ERFA)

static void replay(gn_context *context, const char *name)
{
    gn_file file;
    assert_ok(gn_file_read(context, name, &file));
    gn_status status = fuzz_parse(gn_path_extension(name), file.bytes, file.size);
    gn_release(context, file.bytes);
    bool is_bad = strncmp(name, "bad-", 4) == 0;
    if (is_bad && (status == GN_OK || status == GN_ERROR_MEMORY))
        fail_msg("%s was not refused", name);
    if (!is_bad && status != GN_OK && HAS_ALL_READERS)
        fail_msg("%s: %s", name, fuzz_message());
}

static void samples_are_read_or_refused(void **state)
{
    glob_t samples;
    assert_int_equal(glob(SAMPLES "/*", 0, NULL, &samples), 0);
    for (size_t i = 0; i < samples.gl_pathc; i++) /* they name one another */
        assert_int_equal(symlink(samples.gl_pathv[i], basename(samples.gl_pathv[i])), 0);
    for (size_t i = 0; i < samples.gl_pathc; i++)
        replay(*state, basename(samples.gl_pathv[i]));
    globfree(&samples);
}

int main(void)
{
    const struct CMUnitTest tests[] = {sandboxed_test(samples_are_read_or_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
