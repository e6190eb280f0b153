/* Shadow maps (Williams, 1978): the scene's depth is drawn from the light, and a receiver is in
 * shadow where the picture holds something nearer. plan.h decides where the maps look, atlas.h
 * draws and keeps them, and kernels/map/ reads them. */
#include "techniques/map/atlas.h"

static gn_status check_settings(const gn_shadow *shadow)
{
    const gn_technique *settings = &shadow->technique;
    gn_context *context = shadow->context;
    double least_size = ceil(2 * gn_map_border_of(shadow) + 1.5);
    if (settings->size < least_size)
        return GN_FAIL(context, GN_ERROR_UNSUPPORTED,
                       "map: a 'size' of %u leaves no room for the filter; it needs %g or more",
                       settings->size, least_size);
    if (settings->warp != GN_WARP_NONE && gn_map_needs_cube(&shadow->light))
        return GN_FAIL(context, GN_ERROR_UNSUPPORTED,
                       "map: a cube map cannot take a 'warp', and this %s light needs one; a warp "
                       "is for a sun, or a spot of up to %g degrees",
                       gn_light_options(shadow->light.kind)->name, GN_WIDEST_SPOT);
    if (settings->warp != GN_WARP_NONE && settings->fit == GN_FIT_STABLE)
        return GN_FAIL(context, GN_ERROR_UNSUPPORTED,
                       "map: a 'warp' follows every move of the camera, so it cannot have "
                       "fit=stable; use fit=tight or cascades");
    return GN_OK;
}

static gn_status check_room(const gn_shadow *shadow)
{
    const gn_atlas *atlas = shadow->state;
    size_t lacking = 0;
    for (size_t i = 0; i < atlas->plans.count; i++)
        lacking += atlas->plans.maps[i].is_in_focus && !atlas->pages[i].map.depths.texels;
    return lacking ? gn_atlas_check_room(shadow, lacking) : GN_OK;
}

/* Nothing is drawn yet, since a focus is likely to follow. */
static gn_status prepare(gn_shadow *shadow)
{
    gn_atlas *atlas = shadow->state;
    pthread_mutex_init(&atlas->lock, NULL);
    GN_TRY(check_settings(shadow));
    if (gn_map_is_soft(shadow))
        GN_TRY(gn_samples_create(shadow->context, shadow->emitter.shape != GN_EMITTER_RECT,
                                 shadow->technique.samples, &atlas->samples));
    GN_TRY(gn_atlas_replan(shadow, &(gn_focus){0}));
    return check_room(shadow);
}

static void release(gn_shadow *shadow)
{
    gn_atlas_release(shadow);
}

static gn_status refocus(gn_shadow *shadow, const gn_focus *focus)
{
    GN_TRY(gn_atlas_replan(shadow, focus));
    GN_TRY(check_room(shadow));
    return gn_atlas_draw_focus(shadow);
}

static gn_status run_query(const gn_shadow *shadow, const gn_query *query)
{
    GN_TRY(gn_atlas_draw_focus(shadow));
    gn_map_lookup lookup = gn_atlas_lookup(shadow);
    return shadow->device->look_up_maps(query, &lookup);
}

static gn_status take(const gn_shadow *shadow, gn_take *made)
{
    GN_TRY(gn_atlas_draw_focus(shadow));
    made->kind = GN_TAKE_MAPS;
    made->maps = gn_atlas_lookup(shadow);
    return GN_OK;
}

static const char *const filters[] = {"auto",    "nearest",     "bilinear", "pcf",
                                      "poisson", "contact",     "variance", "exponential",
                                      "evsm",    "convolution", "moment",   NULL};
static const char *const fits[] = {"tight", "stable", NULL};
static const char *const warps[] = {"none", "psm", "lispsm", NULL};
static const char *const faces[] = {"both", "front", "back", NULL};

#define FIELD(name) offsetof(gn_technique, name)

static const gn_option options[] = {
    {"size", GN_OPTION_INTEGER, FIELD(size), "2048", 1, GN_MAX_MAP_SIZE, NULL,
     "texels along a side of each map"},
    {"cascades", GN_OPTION_INTEGER, FIELD(cascades), "4", 1, GN_MAX_MAPS, NULL,
     "maps that share out a view by depth; only a sun has them"},
    {"fit", GN_OPTION_CHOICE, FIELD(fit), "tight", 0, 0, fits,
     "to the surfaces in view, or so that nothing shimmers as the camera moves"},
    {"warp", GN_OPTION_CHOICE, FIELD(warp), "none", 0, 0, warps,
     "a perspective that gives more texels to what is near the camera"},
    {"filter", GN_OPTION_CHOICE, FIELD(filter), "auto", 0, 0, filters,
     "auto is contact for a light that has a size, and otherwise pcf"},
    {"width", GN_OPTION_INTEGER, FIELD(width), "3", 1, 64, NULL, "texels across the filter"},
    {"samples", GN_OPTION_INTEGER, FIELD(samples), "32", 1, 4096, NULL,
     "taps of poisson and contact"},
    {"terms", GN_OPTION_INTEGER, FIELD(terms), "8", 1, 64, NULL, "Fourier terms of convolution"},
    {"bleed", GN_OPTION_NUMBER, FIELD(bleed), "0.2", 0, 0.99, NULL,
     "prefiltered maps count a V below this as bleeding, and make it 0"},
    {"bias", GN_OPTION_AUTO, FIELD(bias), "auto", 0, GN_MAX_COORDINATE, NULL,
     "a length by which receivers move toward the light"},
    {"slope", GN_OPTION_NUMBER, FIELD(slope), "0", 0, 1e3, NULL,
     "more bias: this many texels of the receiver's slope"},
    {"normal", GN_OPTION_NUMBER, FIELD(normal), "0", 0, 1e3, NULL,
     "texels by which receivers move along their normals"},
    {"faces", GN_OPTION_CHOICE, FIELD(faces), "both", 0, 0, faces,
     "those that cast, as the light sees them"},
};

const gn_technique_row gn_map_technique = {
    .info = {{"map", "draws depth from the light and compares with it: fast, within a resolution",
              options, GN_COUNT(options)},
             GN_CAN_SOFTEN | GN_CAN_QUERY_POINTS | GN_CAN_AREA_LIGHTS | GN_CAN_OPAQUE_KINDS |
                 GN_CAN_BLUR_MOTION | GN_CAN_BASIC_EFFECTS | GN_CAN_FOG | GN_CAN_CAST_ANYWHERE},
    .state_size = sizeof(gn_atlas),
    .prepare = prepare,
    .release = release,
    .focus = refocus,
    .query = run_query,
    .take = take,
};
