#include "painter.h"

#include <pthread.h>
#include <stdatomic.h>

/* In seconds. */
#define ROUGH_BUDGET 0.025 /* for the pixels of a picture while something moves */
#define ROUGH_LIMIT 0.25   /* past this, such a picture is begun again with fewer */
#define STALE 1.0          /* past this, it gives way to newer settings */
#define QUIET 0.12         /* with no new settings, before refining starts */

enum {
    FIRST_SHRINK = 4,
    MOST_SHRINK = 8
};

struct painter {
    const viewer_setup *setup;
    void (*wake)(void);
    pthread_t thread, window_thread;
    bool is_running;

    pthread_mutex_t lock; /* for this group */
    pthread_cond_t news;
    settings *wanted;
    atomic_bool has_request, must_stop;
    frame ready;
    bool has_ready;

    /* The thread's own. */
    studio room;
    settings *current;
    frame draft;
    finish quality;
    double started;         /* this picture */
    size_t shrink;          /* of rough pictures */
    double seconds_a_pixel; /* lately; 0 until it is known */
    double full_seconds[2]; /* of the last picture, and of its truth */
};

static void keep_message(void *user, gn_status status, const char *text)
{
    (void)user;
    if (status != GN_ERROR_CANCELLED)
        set_message("%s", text);
}

/* A quick rough picture is finished even if it is out of date, or a drag would show none. */
static bool should_go_on(void *user, const char *phase, double done)
{
    (void)phase;
    (void)done;
    painter *artist = user;
    if (pthread_equal(pthread_self(), artist->window_thread))
        return true;
    if (artist->must_stop || artist->quality != FINISH_ROUGH)
        return !artist->must_stop && !artist->has_request;
    if (artist->has_request && now() - artist->started > STALE)
        return false;
    double since = artist->room.rendering_since;
    return artist->shrink == MOST_SHRINK || since == 0 || now() - since < ROUGH_LIMIT;
}

/* Where fitting takes long anyway, pixels may take half as long again. */
static void learn_pace(painter *artist, const frame *made)
{
    double spent = made->seconds - made->fitting_seconds + made->truth_seconds;
    double each = spent / (double)(made->main.width * made->main.height);
    double known = artist->seconds_a_pixel;
    artist->seconds_a_pixel = known > 0 ? sqrt(known * each) : each;
    const gn_render_options *size = &artist->current->render;
    double whole = artist->seconds_a_pixel * (double)(size->width * size->height);
    double budget = fmax(ROUGH_BUDGET, made->fitting_seconds / 2);
    artist->shrink = (size_t)clamp(ceil(sqrt(whole / budget)), 1, MOST_SHRINK);
}

static void swap_frames(frame *a, frame *b)
{
    frame held = *a;
    *a = *b;
    *b = held;
}

static void publish(painter *artist)
{
    pthread_mutex_lock(&artist->lock);
    swap_frames(&artist->draft, &artist->ready);
    artist->has_ready = true;
    pthread_mutex_unlock(&artist->lock);
    artist->wake();
}

/* Gives whether there is more to do for these settings. */
static bool paint_next(painter *artist)
{
    frame *made = &artist->draft;
    bool is_rough = artist->quality == FINISH_ROUGH;
    artist->started = now();
    gn_status status = studio_paint(&artist->room, artist->current, artist->quality,
                                    is_rough ? artist->shrink : 1, made);
    if (status == GN_ERROR_CANCELLED && is_rough) {
        artist->shrink = (size_t)fmin(3.0 * (double)artist->shrink, MOST_SHRINK);
        artist->seconds_a_pixel = 0;
    }
    if (status == GN_ERROR_CANCELLED)
        return is_rough;

    if (is_rough && !made->has_failed)
        learn_pace(artist, made);
    if (artist->quality == FINISH_SMOOTH) { /* a frame's time is that of one sample a pixel */
        made->seconds = artist->full_seconds[0];
        made->truth_seconds = artist->full_seconds[1];
    }
    artist->full_seconds[0] = made->seconds;
    artist->full_seconds[1] = made->truth_seconds;
    bool is_last = made->is_last |= status != GN_OK;
    artist->quality = made->quality + 1;
    publish(artist);
    return !is_last;
}

/* Takes any new settings, after waiting for them up to `patience` seconds. */
static bool take_request(painter *artist, double patience)
{
    double end = now() + patience;
    struct timespec until = {(time_t)end, (long)(fmod(end, 1) * 1e9)};
    pthread_mutex_lock(&artist->lock);
    for (int error = 0; !error && !artist->has_request && !artist->must_stop;)
        error = pthread_cond_timedwait(&artist->news, &artist->lock, &until);
    bool is_new = atomic_exchange(&artist->has_request, false);
    if (is_new)
        memcpy(artist->current, artist->wanted, settings_size(artist->wanted->light_count));
    pthread_mutex_unlock(&artist->lock);
    return is_new;
}

static void *work(void *data)
{
    painter *artist = data;
    for (bool has_more = false, is_new = false; !artist->must_stop;) {
        double patience = is_new && artist->quality != FINISH_ROUGH ? QUIET : 0;
        is_new = take_request(artist, has_more ? patience : 3600);
        if (is_new)
            artist->quality = FINISH_ROUGH;
        if ((is_new || has_more) && !artist->must_stop)
            has_more = paint_next(artist);
    }
    return NULL;
}

gn_status painter_start(const viewer_setup *setup, void (*wake)(void), painter **made)
{
    painter *artist = *made = calloc(1, sizeof *artist);
    if (!artist)
        return FAIL(GN_ERROR_MEMORY, "out of memory");
    artist->setup = setup;
    artist->wake = wake;
    artist->window_thread = pthread_self();
    artist->shrink = FIRST_SHRINK;
    pthread_condattr_t monotonic;
    pthread_condattr_init(&monotonic);
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    pthread_cond_init(&artist->news, &monotonic);
    pthread_condattr_destroy(&monotonic);
    pthread_mutex_init(&artist->lock, NULL);
    setup->divert(&(gn_context_options){
        .on_message = keep_message, .on_progress = should_go_on, .user = artist});

    artist->wanted = settings_create(setup);
    artist->current = settings_create(setup);
    if (!artist->wanted || !artist->current)
        return FAIL(GN_ERROR_MEMORY, "out of memory");
    TRY(studio_open(&artist->room, setup->model, setup->scene));
    artist->is_running = pthread_create(&artist->thread, NULL, work, artist) == 0;
    return artist->is_running ? GN_OK : FAIL(GN_ERROR_MEMORY, "cannot start a thread");
}

void painter_stop(painter *artist)
{
    if (!artist)
        return;
    pthread_mutex_lock(&artist->lock);
    artist->must_stop = true;
    pthread_cond_signal(&artist->news);
    pthread_mutex_unlock(&artist->lock);
    if (artist->is_running)
        pthread_join(artist->thread, NULL);
    artist->setup->divert(NULL);
    studio_close(&artist->room);
    frame_release(&artist->draft);
    frame_release(&artist->ready);
    free(artist->wanted);
    free(artist->current);
    pthread_cond_destroy(&artist->news);
    pthread_mutex_destroy(&artist->lock);
    free(artist);
}

void painter_request(painter *artist, const settings *chosen)
{
    pthread_mutex_lock(&artist->lock);
    memcpy(artist->wanted, chosen, settings_size(chosen->light_count));
    artist->has_request = true;
    pthread_cond_signal(&artist->news);
    pthread_mutex_unlock(&artist->lock);
}

bool painter_collect(painter *artist, frame *shown)
{
    pthread_mutex_lock(&artist->lock);
    bool has_one = artist->has_ready;
    if (has_one) {
        swap_frames(shown, &artist->ready);
        shown->is_last &= !artist->has_request;
    }
    artist->has_ready = false;
    pthread_mutex_unlock(&artist->lock);
    return has_one;
}
