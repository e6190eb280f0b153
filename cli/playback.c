#include "playback.h"

#include "flags.h"
#include "terminal.h"

#include <math.h>

#define MOST_SECONDS 1e9

gn_status read_seconds(const char *name, const char *text, double least, double *seconds)
{
    double parts[2] = {0, 1};
    size_t count = read_numbers(text, '/', -MOST_SECONDS, MOST_SECONDS, parts, 2);
    *seconds = parts[0] / parts[1];
    if (count && *seconds >= least && *seconds <= MOST_SECONDS)
        return GN_OK;
    return FAIL(GN_ERROR_ARGUMENT, "%s needs a number%s, as in 0.5 or 1/48, not '%s'", name,
                least < 0   ? " of seconds"
                : least > 0 ? " above 0"
                            : " of seconds, 0 or more",
                text);
}

static gn_status read_time(gn_context *context, const char *text, arguments *given)
{
    (void)context;
    given->has_time = true;
    return read_seconds("--time", text, -MOST_SECONDS, &given->time);
}

static gn_status read_shutter(gn_context *context, const char *text, arguments *given)
{
    (void)context;
    return read_seconds("--shutter", text, 0, &given->shutter);
}

const flag time_flag = {"--time", NULL, "S", "the second of the animation [none: the rest pose]",
                        .read = read_time};
const flag clip_flag = {"--clip", NULL, "NAME", "the animation that plays [the first]",
                        ARGUMENT(clip)};
const flag shutter_flag = {"--shutter", NULL, "S",
                           "blur shadows over S seconds, centred on the time [0]",
                           .read = read_shutter};

void note_if_over(const world *loaded, double time)
{
    if (loaded->playing.name && time - loaded->playback.shutter / 2 > loaded->playing.end + 1e-6)
        NOTE("the animation ends at %g s, and holds its last pose", loaded->playing.end);
}

gn_status world_choose_playback(const arguments *given, world *loaded)
{
    const gn_clip *playing = &loaded->playing;
    TRY(gn_model_playing(loaded->model, given->clip, &loaded->playing));
    loaded->playback = (gn_playback){
        given->clip, given->has_time ? given->time : playing->start + given->shutter / 2,
        given->shutter, &given->technique};
    if (!playing->name)
        NOTE("the scene has no animation, so nothing moves");
    else if (!given->clip && gn_model_clip_count(loaded->model) > 1)
        NOTE("clip '%s' plays; 'gnomon info' lists the others", playing->name);
    if (playing->name && !given->has_time)
        NOTE("--time %g", loaded->playback.time);
    note_if_over(loaded, loaded->playback.time);
    return GN_OK;
}

gn_status world_pose(world *loaded)
{
    enter_phase("pose");
    return blame_input(gn_model_pose(loaded->model, loaded->scene, &loaded->playback));
}
