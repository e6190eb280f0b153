/* What the parts of the gnomon command share. */
#ifndef CLI_CLI_H
#define CLI_CLI_H

#include <gnomon/tools.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* Returns from the calling function if `call` fails. */
#define TRY(call)                                                                                  \
    do {                                                                                           \
        gn_status tried = (call);                                                                  \
        if (tried != GN_OK)                                                                        \
            return tried;                                                                          \
    } while (0)

enum {
    MAX_FLAGS = 64
};

typedef struct frame_range {
    bool are_given, are_all;
    uint32_t first, last;
    double rate; /* a second; 0 unless given */
} frame_range;

/* All that the command line said. A subcommand reads the fields of its own flags. */
typedef struct arguments {
    const char **scenes;
    size_t scene_count;
    const char *output, *points, *map_folder;

    gn_light *lights;
    size_t light_count;
    gn_technique technique;
    gn_camera camera;
    bool has_technique, has_camera;
    const char *camera_name;
    gn_up_axis up;
    gn_ground ground;
    gn_render_options render; /* exposure, ambient.x and fill.x may be GN_AUTO */

    const char *clip;
    double time, shutter;
    bool has_time;
    frame_range frames;

    bool separates_bake, uses_bake;

    uint32_t threads;
    bool wants_gpu, color, json, stats, help;

    const char *values[MAX_FLAGS]; /* as last typed, in the order of the subcommand's flags */
    void *settings;                /* the subcommand's own */
} arguments;

typedef struct flag {
    const char *name;   /* with its dashes */
    const char *letter; /* a short form such as "-o", or NULL */
    const char *value;  /* what help calls its value; NULL for a switch */
    const char *help;

    /* Stores the value. If NULL, it goes to the field at `offset`: true for a switch, a number if
     * there is a `high`, and otherwise the text. */
    gn_status (*read)(gn_context *context, const char *text, arguments *given);
    size_t offset;
    bool is_setting; /* `offset` is in the subcommand's settings, not in the arguments */
    bool repeats;

    double low, high;
    const char *number; /* what messages call a double, such as "a density"; NULL for a uint32_t */
    bool may_be_auto;   /* that word leaves the field as it is */
} flag;

#define ARGUMENT(field) .offset = offsetof(arguments, field)
#define SETTING(type, field) .offset = offsetof(type, field), .is_setting = true

/* The tables that a subcommand's help ends with. */
typedef enum topic {
    TOPIC_PASSES = 1 << 0,
    TOPIC_LIGHTS = 1 << 1,
    TOPIC_CAMERA = 1 << 2,
    TOPIC_TECHNIQUES = 1 << 3,
    TOPIC_PLACEMENT = 1 << 4
} topic;

typedef struct command {
    const char *name;
    const char *summary;
    const char *usage;
    const char *details; /* a paragraph */
    const char *examples;
    const flag *const *flags;      /* ends with NULL */
    const char *const (*hints)[2]; /* a word that people try, and what to type; ends with NULL */
    unsigned topics;
    bool needs_scene;

    size_t settings_size;          /* they start as zeros, */
    void (*reset)(void *settings); /* or as this leaves them */

    /* GN_ERROR_ARGUMENT means bad usage, and any other failure bad input or a failed job. */
    gn_status (*run)(gn_context *context, const arguments *given);
} command;

extern const command render_command, query_command, compare_command, advise_command, bake_command,
    sun_command, shader_command, view_command, info_command, techniques_command;

/* Ends with NULL. */
extern const command *const commands[];

#endif
