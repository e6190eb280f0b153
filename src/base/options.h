/* The parts of option handling that only the library needs. */
#ifndef GN_BASE_OPTIONS_H
#define GN_BASE_OPTIONS_H

#include "base/context.h"

#include <gnomon/options.h>

/* Fails if a field of `source` is outside its option's range. */
GN_SHARED gn_status gn_options_check(gn_context *context, const gn_option_table *table,
                                     const void *source);

/* Splits `name:keys`, giving the name's index in `names` and the text of the keys. */
gn_status gn_spec_split(gn_context *context, const char *what, const char *spec,
                        const char *const *names, size_t *index, const char **keys);

/* Writes `name:keys`. */
void gn_spec_format(const gn_option_table *table, const void *source, char spec[GN_SPEC_SIZE]);

#endif
