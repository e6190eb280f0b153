/* Frames share all that has not moved: the model, its looks and, where it can, the lighting. */
#include "frames.h"

#include "flags.h"
#include "playback.h"
#include "terminal.h"

#include <limits.h>
#include <math.h>
#include <string.h>

enum {
    LAST_FRAME = 999999,
    USUAL_FPS = 24,
    USUAL_DIGITS = 4
};

static bool read_frame(const char *text, size_t length, uint32_t *frame)
{
    char part[32];
    double number = 0;
    snprintf(part, sizeof part, "%.*s", (int)length, text);
    bool is_frame = length < sizeof part && read_numbers(part, ',', 0, LAST_FRAME, &number, 1) &&
                    number == floor(number);
    *frame = is_frame ? (uint32_t)number : 0;
    return is_frame;
}

static gn_status read_frames(gn_context *context, const char *text, arguments *given)
{
    (void)context;
    frame_range *frames = &given->frames;
    const char *dots = strstr(text, "..");
    frames->are_given = true;
    frames->are_all = strcmp(text, "all") == 0;
    if (frames->are_all ||
        (dots && read_frame(text, (size_t)(dots - text), &frames->first) &&
         read_frame(dots + 2, strlen(dots + 2), &frames->last) && frames->first <= frames->last))
        return GN_OK;
    return FAIL(
        GN_ERROR_ARGUMENT,
        "--frames needs 'all', or a first and a last frame from 0 to %d, as in 0..47, not '%s'",
        LAST_FRAME, text);
}

static gn_status read_fps(gn_context *context, const char *text, arguments *given)
{
    (void)context;
    return read_seconds("--fps", text, 1e-3, &given->frames.rate);
}

const flag frames_flag = {"--frames", NULL, "A..B|all",
                          "frames A to B, as numbered files or one .webp", .read = read_frames};
const flag fps_flag = {"--fps", NULL, "N", "frames a second; frame F is at --time + F / N [24]",
                       .read = read_fps};

/* The number takes the place of the last run of #, or of %04d, in the file's name. Otherwise it
 * goes before the extension. */
static gn_status name_frame(const char *pattern, uint32_t frame, char path[PATH_MAX])
{
    const char *slash = strrchr(pattern, '/'), *name = slash ? slash + 1 : pattern;
    const char *hash = strrchr(name, '#'), *percent = strrchr(name, '%'), *dot = strrchr(name, '.');
    const char *start = dot ? dot : name + strlen(name), *end = start, *joint = "-";
    size_t digits = USUAL_DIGITS, figures = percent ? strspn(percent + 1, "0123456789") : 0;
    if (hash) {
        for (start = end = hash + 1; start > name && start[-1] == '#';)
            start--;
        digits = (size_t)(end - start);
    } else if (percent && figures <= 2 && percent[1 + figures] == 'd') {
        start = percent;
        end = percent + figures + 2;
        digits = figures ? (size_t)(percent[figures] - '0') : 1;
    }
    if (snprintf(path, PATH_MAX, "%.*s%s%0*u%s", (int)(start - pattern), pattern,
                 start == end ? joint : "", (int)digits, frame, end) >= PATH_MAX)
        return FAIL(GN_ERROR_FILE, "cannot write %s: the name is too long", pattern);
    return GN_OK;
}

gn_status check_pictures(gn_context *context, const arguments *given, const char *path,
                         bool *is_linear)
{
    *is_linear = false;
    if (given->frames.are_given && given->map_folder)
        return FAIL(GN_ERROR_ARGUMENT,
                    "--dump-maps is for one picture; give --time in place of --frames");
    if (gn_film_is_path(path))
        return gn_film_check_path(context, path);
    gn_status status = gn_image_check_path(context, path, is_linear);
    if (status == GN_ERROR_ARGUMENT)
        NOTE("or end it in .webp for an animation, or in .svg for a vector drawing");
    return status;
}

static double time_of(const arguments *given, uint32_t frame)
{
    return given->time + frame / given->frames.rate;
}

gn_status load_for_pictures(gn_context *context, arguments *given, bool geometry_only,
                            world *loaded)
{
    frame_range *frames = &given->frames;
    bool had_time = given->has_time;
    frames->rate = frames->rate > 0 ? frames->rate : USUAL_FPS;
    given->has_time |= frames->are_given;
    TRY(world_load(context, given, geometry_only, loaded));
    if (!frames->are_given)
        return GN_OK;
    if (frames->are_all) {
        /* The pose at the very end is left out, since in a loop it is the first again. */
        given->time = had_time ? given->time : loaded->playing.start;
        double count = ceil((loaded->playing.end - given->time) * frames->rate - 1e-3);
        if (count > LAST_FRAME)
            return FAIL(GN_ERROR_LIMIT, "the animation has %g frames; the limit is %d", count,
                        LAST_FRAME);
        frames->last = (uint32_t)fmax(count - 1, 0);
        NOTE("--frames 0..%u", frames->last);
    }
    if (given->time <= loaded->playing.end)
        note_if_over(loaded, time_of(given, frames->last));
    loaded->playback.time = time_of(given, frames->first);
    TRY(world_pose(loaded));
    loaded->has_sweep = true;
    return blame_input(gn_model_sweep(loaded->model, &loaded->playback,
                                      (frames->last - frames->first) / frames->rate,
                                      &loaded->sweep));
}

static void note_range(const gn_render_options *options, gn_bounds range)
{
    if (options->pass == GN_PASS_DEPTH)
        NOTE("black to white is %g to %g; .exr and .npy keep the numbers", range.min.x,
             range.max.x);
    if (options->pass == GN_PASS_POSITION)
        NOTE("black to white is %g,%g,%g to %g,%g,%g; .exr and .npy keep the numbers", range.min.x,
             range.min.y, range.min.z, range.max.x, range.max.y, range.max.z);
}

typedef struct sequence {
    gn_context *context;
    const arguments *given;
    world *loaded;
    gn_render_options options;
    gn_image_layout layout; /* of the first frame, so that a grey means the same in all */
    gn_looks *looks;
    gn_image_writer *image;
    gn_film_writer *film;
} sequence;

static gn_status write_rows(void *user, const float *rows, size_t count)
{
    const sequence *job = user;
    enter_phase("write");
    gn_status status =
        job->film ? gn_film_writer_add_rows(job->film, rows, count, 1 / job->given->frames.rate)
                  : gn_image_writer_append(job->image, rows, count);
    enter_phase("render");
    return status;
}

static gn_status write_picture(sequence *job, const char *path)
{
    const world *loaded = job->loaded;
    enter_phase("render");
    if (!job->film)
        TRY(gn_image_writer_create(job->context, path, &job->layout, &job->image));
    gn_status status = gn_render(loaded->model, loaded->scene, loaded->lighting, &job->options,
                                 &(gn_row_sink){write_rows, job});
    enter_phase("write");
    if (status == GN_OK && job->image)
        status = gn_image_writer_finish(job->image);
    gn_image_writer_destroy(job->image);
    job->image = NULL;
    return status;
}

/* The lighting stays for as long as no shadow changes, and with it any maps. */
static gn_status advance(sequence *job, uint32_t frame)
{
    world *loaded = job->loaded;
    loaded->playback.time = time_of(job->given, frame);
    TRY(world_pose(loaded));
    if (job->looks)
        TRY(gn_looks_follow_pose(job->looks));
    const gn_camera *own = loaded->camera                ? loaded->camera
                           : loaded->model->camera_count ? &loaded->model->cameras->camera
                                                         : NULL;
    if (own && (own->up.x != 0 || own->up.y != 0 || own->up.z != 0))
        job->options.camera = *own;
    if (!loaded->lighting || !gn_model_shadows_changed(loaded->model))
        return GN_OK;
    gn_lighting_destroy(loaded->lighting);
    loaded->lighting = NULL;
    return world_light(job->given, loaded);
}

static gn_status write_frames(sequence *job, const char *path)
{
    const frame_range *frames = &job->given->frames;
    if (gn_film_is_path(path))
        TRY(gn_film_writer_create(job->context, path, &(gn_film_options){.layout = job->layout},
                                  &job->film));
    if (frames->last > frames->first && gn_pass_describe(job->options.pass)->needs_looks) {
        TRY(gn_looks_create(job->loaded->model, &job->looks));
        job->options.looks = job->looks;
    }
    for (uint32_t frame = frames->first; frame <= frames->last; frame++) {
        char numbered[PATH_MAX];
        bool is_numbered = frames->are_given && !job->film;
        if (is_numbered) {
            TRY(name_frame(path, frame, numbered));
            TRY(check_not_an_input(job->given, numbered));
        }
        if (frame > frames->first)
            TRY(advance(job, frame));
        TRY(write_picture(job, is_numbered ? numbered : path));
        if (is_numbered)
            NOTE("wrote %s", numbered);
    }
    return job->film ? gn_film_writer_finish(job->film) : GN_OK;
}

gn_status write_pictures(gn_context *context, const arguments *given, world *loaded,
                         const gn_render_options *options, const char *path, bool is_linear)
{
    sequence job = {context, given, loaded, .options = *options};
    if (gn_pass_describe(options->pass)->needs_lights &&
        (loaded->model->light_count || given->uses_bake)) /* else its materials emit */
        TRY(world_light(given, loaded));
    enter_phase("render");
    TRY(gn_render_layout(loaded->model, loaded->scene, options, &job.layout));
    if (!is_linear)
        note_range(options, job.layout.range);

    defer_interrupts();
    gn_status status = write_frames(&job, path);
    gn_film_writer_destroy(job.film);
    gn_looks_destroy(job.looks);
    return status;
}
