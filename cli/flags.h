/* Reading the command line, and the flags that several subcommands take. */
#ifndef CLI_FLAGS_H
#define CLI_FLAGS_H

#include "cli.h"

extern const flag light_flag, technique_flag, camera_flag, size_flag, up_flag, time_flag, clip_flag,
    shutter_flag, threads_flag, device_flag, json_flag, stats_flag, help_flag;

/* These set the fields of `render` that gn_irradiance_options also has. */
extern const flag shading_flag, bounces_flag, paths_flag;

/* Reads the words after the subcommand's name. Release `given` whether or not this succeeds. */
gn_status arguments_read(gn_context *context, const command *chosen, char *const *words,
                         size_t count, arguments *given);
void arguments_release(arguments *given);

/* Reads up to `room` numbers from `low` to `high` with `separator` between them, and returns how
 * many there were, or 0 if the text is anything else. */
size_t read_numbers(const char *text, char separator, double low, double high, double *numbers,
                    size_t room);

typedef struct unit {
    const char *name;
    double size;
} unit;

/* Reads a number above 0 and one of `units`, in any letter case. The last unit has no name. */
bool read_quantity(const char *text, const unit *units, double *quantity);

/* Reads the value of the flag `name`, a size such as 64MB or 2GiB. */
gn_status read_bytes(const char *name, const char *text, size_t *bytes);

#endif
