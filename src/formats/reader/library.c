#include "formats/reader/library.h"

#include <dlfcn.h>
#include <string.h>

gn_status gn_library_load(const gn_reader *reader, const char *file, const char *package,
                          const gn_symbol *symbols, size_t count)
{
    void *library = dlopen(file, RTLD_LAZY | RTLD_LOCAL | RTLD_NODELETE), *found = library;
    for (size_t i = 0; found && i < count; i++) {
        found = dlsym(library, symbols[i].name);
        memcpy(symbols[i].pointer, &found, sizeof found);
    }
    gn_status status = GN_OK;
    if (!found)
        status = GN_READ_FAIL(reader, GN_ERROR_UNSUPPORTED, "for this format, install %s (%s)",
                              package, dlerror());
    if (library)
        dlclose(library);
    return status;
}
