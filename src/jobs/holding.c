/* Makes, focuses and lets go of a lighting's shadows. A shadow's size is known only once it is
 * drawn, as the change in the context's memory. Other threads' allocations blur that. */
#include "jobs/holding.h"

#include "jobs/baked.h"
#include "techniques/technique.h"

static gn_status apply_focus(const gn_kept_focus *focus, gn_shadow *shadow)
{
    if (!focus->is_set)
        return GN_OK;
    return gn_shadow_focus(shadow, &(gn_focus){focus->has_view ? &focus->view : NULL,
                                               focus->has_bounds ? &focus->bounds : NULL});
}

static gn_status make_shadow(const gn_lighting *lighting, const gn_lamp *lamp, gn_shadow **shadow)
{
    gn_shadow *made;
    GN_TRY(gn_shadow_create_in(lighting->world, &lamp->light, &lighting->technique,
                               lamp->is_blurred ? &lamp->shutter : NULL, lighting->is_on_cpu,
                               &made));
    gn_status status = apply_focus(&lighting->focus, made);
    if (status == GN_OK)
        *shadow = made;
    else
        gn_shadow_destroy(made);
    return status;
}

/* With a bake, each light has a second shadow, which comes and goes with the first. */
static gn_lighting *live_part(const gn_lighting *lighting)
{
    return lighting->bake ? lighting->bake->live : NULL;
}

/* Adds what the light takes of the budget to `bytes`. */
static gn_status take_up(gn_lighting *lighting, size_t light, bool refocuses, double *bytes)
{
    for (gn_lighting *part = lighting; part; part = live_part(part)) {
        gn_lamp *lamp = &part->lamps[light];
        double before = (double)gn_context_memory(part->context);
        if (!lamp->shadow)
            GN_TRY(make_shadow(part, lamp, &lamp->shadow));
        else if (refocuses)
            GN_TRY(apply_focus(&part->focus, lamp->shadow));
        lamp->bytes += (double)gn_context_memory(part->context) - before;
        *bytes += lamp->is_kept ? 0 : lamp->bytes;
    }
    return GN_OK;
}

static void let_go_from(gn_lighting *lighting, size_t first)
{
    for (gn_lighting *part = lighting; part; part = live_part(part))
        for (gn_lamp *lamp = part->lamps + first; lamp < part->lamps + part->count; lamp++)
            if (!lamp->is_kept) {
                gn_shadow_destroy(lamp->shadow);
                lamp->shadow = NULL;
                lamp->bytes = 0;
            }
}

static gn_status hold(gn_lighting *lighting, size_t first, bool refocuses, size_t *end)
{
    if (first != lighting->first_held)
        let_go_from(lighting, 0);
    lighting->first_held = first;
    double bytes = 0;
    for (*end = first; *end < lighting->count && (*end == first || bytes < lighting->budget);
         ++*end)
        GN_TRY(take_up(lighting, *end, refocuses, &bytes));
    let_go_from(lighting, *end);
    return GN_OK;
}

gn_status gn_lighting_hold(gn_lighting *lighting, size_t first, size_t *end)
{
    return hold(lighting, first, false, end);
}

void gn_lighting_set_thrifty(gn_lighting *lighting, bool is_thrifty)
{
    for (gn_lighting *part = lighting; part; part = live_part(part))
        part->is_thrifty = is_thrifty;
}

bool gn_lighting_holds_all(const gn_lighting *lighting)
{
    for (const gn_lighting *part = lighting; part; part = live_part(part))
        for (size_t i = 0; i < part->count; i++)
            if (!part->lamps[i].shadow)
                return false;
    return true;
}

static void set_focus(gn_lighting *lighting, const gn_kept_focus *focus)
{
    for (gn_lighting *part = lighting; part; part = live_part(part)) {
        part->focus = *focus;
        for (size_t i = 0; i < part->count; i++)
            part->lamps[i].was_leased = false;
    }
}

static gn_status refocus(gn_lighting *lighting)
{
    size_t end;
    GN_TRY(hold(lighting, 0, true, &end));
    for (gn_lighting *part = lighting; part; part = live_part(part))
        for (size_t i = end; i < part->count; i++)
            if (part->lamps[i].is_kept)
                GN_TRY(apply_focus(&part->focus, part->lamps[i].shadow));
    return GN_OK;
}

gn_status gn_lighting_focus(gn_lighting *lighting, const gn_focus *focus)
{
    if (!focus)
        return GN_FAIL(lighting->context, GN_ERROR_ARGUMENT, "the focus is NULL");
    gn_kept_focus before = lighting->focus,
                  after = {true, focus->view, .has_bounds = focus->bounds};
    if (focus->view)
        after.view = *focus->view;
    if (focus->bounds)
        after.bounds = *focus->bounds;
    set_focus(lighting, &after);
    gn_status status = refocus(lighting);
    if (status != GN_OK)
        set_focus(lighting, &before);
    return status;
}

/* Gives the shadow if it is held. A caller who asks twice in one focus is likely to go on, perhaps
 * a point at a time, so it is then kept. */
static gn_status find_held(const gn_lighting *lighting, size_t light, bool keeps,
                           const gn_shadow **shadow)
{
    gn_lighting *shared = (gn_lighting *)lighting;
    gn_lamp *lamp = &shared->lamps[light];
    gn_status status = GN_OK;
    pthread_mutex_lock(&shared->lock);
    keeps |= !lamp->shadow && lamp->was_leased;
    if (keeps && !lamp->shadow)
        status = make_shadow(lighting, lamp, &lamp->shadow);
    lamp->is_kept |= keeps && status == GN_OK;
    lamp->was_leased = !lighting->is_thrifty;
    *shadow = lamp->shadow;
    pthread_mutex_unlock(&shared->lock);
    return status;
}

const gn_shadow *gn_lighting_shadow(const gn_lighting *lighting, size_t light)
{
    const gn_shadow *shadow = NULL;
    if (light < lighting->count)
        find_held(lighting, light, true, &shadow);
    return shadow;
}

gn_status gn_lighting_lease(const gn_lighting *lighting, size_t light, gn_lease *lease)
{
    lease->own = NULL;
    GN_TRY(find_held(lighting, light, false, &lease->shadow));
    if (lease->shadow)
        return GN_OK;
    GN_TRY(make_shadow(lighting, &lighting->lamps[light], &lease->own));
    lease->shadow = lease->own;
    return GN_OK;
}

gn_status gn_lighting_query_shadow(const gn_lighting *lighting, size_t light,
                                   const gn_receivers *receivers, const gn_output *output)
{
    gn_lease lease;
    GN_TRY(gn_lighting_lease(lighting, light, &lease));
    gn_status status = gn_shadow_query_into(lease.shadow, receivers, output);
    gn_shadow_destroy(lease.own);
    return status;
}
