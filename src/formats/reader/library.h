/* Optional libraries that are opened only when a file needs them, so that other runs start fast. */
#ifndef GN_FORMATS_READER_LIBRARY_H
#define GN_FORMATS_READER_LIBRARY_H

#include "formats/reader/reader.h"

typedef struct gn_symbol {
    const char *name;
    void *pointer; /* to the function pointer to set */
} gn_symbol;

/* The library stays loaded. Call this before gn_isolate, since a child process cannot take the
 * loader's locks safely. `package` is what to install: the one that holds the library, not
 * its headers. */
gn_status gn_library_load(const gn_reader *reader, const char *file, const char *package,
                          const gn_symbol *symbols, size_t count);

#endif
