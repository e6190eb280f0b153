/* The one table of techniques and their capabilities. */
#include "base/options.h"
#include "base/text.h"
#include "techniques/technique.h"

static const gn_technique_row *const rows[GN_TECHNIQUE_KIND_COUNT] = {
    [GN_TECHNIQUE_RAY] = &gn_ray_technique,       [GN_TECHNIQUE_MAP] = &gn_map_technique,
    [GN_TECHNIQUE_VOLUME] = &gn_volume_technique, [GN_TECHNIQUE_SCANLINE] = &gn_scanline_technique,
    [GN_TECHNIQUE_PLANAR] = &gn_planar_technique, [GN_TECHNIQUE_DEEP] = &gn_deep_technique,
};

/* In the order of their bits. */
static const struct {
    const char *name;
    const char *task; /* completes "cannot ..." */
} capabilities[GN_CAPABILITY_COUNT] = {
    {"exact", "give exact results"},
    {"soft", "follow a light's size"},
    {"loose-receivers", "shade loose points: it needs a camera's view"},
    {"area-lights", "handle rect and disc lights"},
    {"cutouts", "handle alpha-tested materials"},
    {"transparent", "handle occluders that let light through"},
    {"hair", "handle hair"},
    {"volumes", "handle density volumes"},
    {"voxels", "handle voxels"},
    {"points", "handle point clouds and spheres"},
    {"patches", "handle Bezier patches"},
    {"heightfield", "handle height fields"},
    {"motion-blur", "blur shadows over a shutter"},
    {"any-surface", "cast on surfaces other than a few planes"},
    {"sky", "handle the sky light"},
    {"ambient-occlusion", "limit the sky to a distance"},
    {"sampled-shading", "weigh each part of a light by what it gives"},
    {"fog", "shade fog"},
    {"bounces", "light a scene that has bounces"},
};

const char *gn_capability_name(gn_capability capability)
{
    for (size_t i = 0; i < GN_CAPABILITY_COUNT; i++)
        if (capability == 1u << i)
            return capabilities[i].name;
    return "unknown";
}

const gn_technique_info *gn_technique_describe(gn_technique_kind kind)
{
    return (size_t)kind < GN_TECHNIQUE_KIND_COUNT ? &rows[kind]->info : NULL;
}

gn_technique gn_technique_default(gn_technique_kind kind)
{
    gn_technique technique = {.kind = kind};
    if (gn_technique_describe(kind))
        gn_options_reset(&rows[kind]->info.table, &technique);
    return technique;
}

gn_status gn_technique_parse(gn_context *context, const char *spec, gn_technique *technique)
{
    const char *names[GN_TECHNIQUE_KIND_COUNT + 1] = {NULL}, *keys;
    for (size_t i = 0; i < GN_TECHNIQUE_KIND_COUNT; i++)
        names[i] = rows[i]->info.table.name;
    size_t index;
    GN_TRY(gn_spec_split(context, "technique", spec, names, &index, &keys));
    gn_technique parsed = {.kind = (gn_technique_kind)index};
    GN_TRY(gn_options_parse(context, &rows[index]->info.table, keys, &parsed));
    *technique = parsed;
    return GN_OK;
}

void gn_technique_format(const gn_technique *technique, char spec[GN_SPEC_SIZE])
{
    const gn_technique_info *info = gn_technique_describe(technique->kind);
    gn_spec_format(info ? &info->table : NULL, technique, spec);
}

gn_status gn_technique_find(gn_context *context, const gn_technique *technique,
                            const gn_technique_row **row)
{
    if (!gn_technique_describe(technique->kind))
        return GN_FAIL(context, GN_ERROR_ARGUMENT, "the technique is of no known kind");
    *row = rows[technique->kind];
    return gn_options_check(context, &(*row)->info.table, technique);
}

uint32_t gn_device_capabilities(const gn_device *device, gn_technique_kind kind)
{
    if (!gn_technique_describe(kind))
        return 0;
    uint32_t kept = device && device->capabilities ? device->capabilities[kind] : UINT32_MAX;
    return rows[kind]->info.capabilities & kept;
}

uint32_t gn_context_capabilities(const gn_context *context, gn_technique_kind kind)
{
    return gn_device_capabilities(context ? context->options.device : NULL, kind);
}

static bool is_able(const gn_device *device, gn_technique_kind kind, uint32_t needed)
{
    uint32_t held = gn_device_capabilities(device, kind);
    return held && (held & needed) == needed;
}

gn_status gn_technique_require(gn_context *context, const gn_device *device, gn_technique_kind kind,
                               uint32_t needed)
{
    const gn_technique_row *row = rows[kind];
    if (is_able(device, kind, needed))
        return GN_OK;
    char able[GN_SPEC_SIZE] = "";
    for (gn_technique_kind other = 0; other < GN_TECHNIQUE_KIND_COUNT; other++)
        if (is_able(device, other, needed))
            gn_text_append(able, sizeof able, "%s'%s'", *able ? " or " : "",
                           rows[other]->info.table.name);
    const char *name = row->info.table.name;
    uint32_t lacking = needed & ~row->info.capabilities;
    if (lacking)
        return GN_FAIL(context, GN_ERROR_UNSUPPORTED, "technique '%s' cannot %s; use %s", name,
                       capabilities[gn_bits_first(lacking)].task,
                       *able ? able : "'ray' on device 'cpu'");
    uint32_t held = gn_device_capabilities(device, kind);
    return GN_FAIL(context, GN_ERROR_UNSUPPORTED,
                   "technique '%s' cannot %s on device '%s'; use %s%sdevice 'cpu'", name,
                   held ? capabilities[gn_bits_first(needed & ~held)].task : "run",
                   context->device_info.name, able, *able ? ", or " : "");
}
