/* Decoding images is most of the time that a textured model takes to load. So a reader only reads
 * their headers, which is enough to allocate them, and all are then decoded in parallel. */
#include "formats/reader/texture.h"

#include "base/parallel.h"
#include "formats/reader/allowance.h"
#include "formats/reader/texture_codec.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_TEXELS = 16384 * 16384
};

typedef struct gn_queued_texture {
    char *name;
    gn_file image;
    uint32_t id;
    gn_texture_use use;
    gn_status status;
    char fault[GN_CODEC_FAULT_SIZE];
} queued_texture;

typedef struct gn_queued_mask {
    uint32_t material, color, mask;
} queued_mask;

static gn_status report_lost(const gn_reader *reader, const queued_texture *queued)
{
    if (queued->use == GN_TEXTURE_CUTOUT)
        return GN_READ_FAIL(reader, queued->status,
                            "cannot read the texture %s, whose holes shape the shadows: %s",
                            queued->name, queued->fault);
    gn_reader_report(reader, GN_OK, "going on without the texture %s%s: %s", queued->name,
                     queued->use == GN_TEXTURE_OPACITY ? ", so its surfaces cast solid shadows"
                                                       : "",
                     queued->fault);
    return GN_OK;
}

static gn_status mark_lost(const gn_reader *reader, queued_texture *queued, gn_status status,
                           const char *fault)
{
    queued->status = status;
    strncat(queued->fault, fault, sizeof queued->fault - 1);
    return report_lost(reader, queued);
}

static gn_status open_texture(gn_reader *reader, const gn_texture_source *source,
                              queued_texture *queued)
{
    if (source->fault)
        return mark_lost(reader, queued, GN_ERROR_UNSUPPORTED, source->fault);
    if (source->bytes) {
        GN_TRY(gn_allowance_spend(reader, source->size, 1));
        queued->image =
            (gn_file){gn_duplicate(reader->context, source->bytes, source->size, 1), source->size};
        if (!queued->image.bytes)
            return GN_ERROR_MEMORY;
    } else {
        const char *fault = gn_file_fault(source->name);
        if (fault)
            return mark_lost(reader, queued, GN_ERROR_FILE, fault);
        GN_TRY(gn_allowance_count_file(reader, source->name));
        GN_TRY(gn_file_read(reader->context, source->name, &queued->image));
    }
    gn_texture texture = {0};
    queued->status = gn_texture_decode(&queued->image, &texture, queued->fault);
    if (queued->status != GN_OK)
        return report_lost(reader, queued);
    uint64_t texels = (uint64_t)texture.width * texture.height;
    if (texels > MAX_TEXELS)
        return mark_lost(reader, queued, GN_ERROR_LIMIT, "it has over 16384 x 16384 texels");
    GN_TRY(gn_allowance_spend(reader, texels, 4));
    texture.rgba = gn_allocate(reader->context, texels, 4);
    return texture.rgba ? gn_model_take_texture(reader->model, &texture, &queued->id)
                        : GN_ERROR_MEMORY;
}

gn_status gn_textures_add(gn_reader *reader, const gn_texture_source *source, uint32_t *id)
{
    gn_texture_queue *queue = reader->textures;
    *id = GN_NONE;
    if (!source->name || (reader->geometry_only && source->use == GN_TEXTURE_COLOR))
        return GN_OK;
    size_t size = strlen(source->name) + 1, *index;
    GN_TRY(gn_catalog_enter(reader->context, &queue->names, source->name, size, &index));
    if (*index != GN_UNLISTED) {
        queued_texture *known = &queue->textures[*index];
        *id = known->id;
        if (source->use <= known->use)
            return GN_OK;
        known->use = source->use;
        return known->status == GN_OK ? GN_OK : report_lost(reader, known);
    }
    GN_TRY(GN_RESERVE(reader->context, queue->textures, queue->texture_count + 1));
    char *name = gn_duplicate(reader->context, source->name, size, 1);
    if (!name)
        return GN_ERROR_MEMORY;
    *index = queue->texture_count++;
    queued_texture *queued = &queue->textures[*index];
    *queued = (queued_texture){.name = name, .id = GN_NONE, .use = source->use};
    GN_TRY(open_texture(reader, source, queued));
    *id = queued->id;
    return GN_OK;
}

gn_status gn_textures_add_material(gn_reader *reader, gn_material material, gn_texture_source color,
                                   gn_texture_source mask, uint32_t *id)
{
    gn_texture_queue *queue = reader->textures;
    queued_mask queued;
    GN_TRY(gn_textures_add(reader, &mask, &queued.mask));
    GN_TRY(gn_textures_add(reader, &color, &queued.color));
    bool masked = mask.name && queued.mask != GN_NONE;
    material.texture = masked ? queued.mask : queued.color;
    material.alpha_cutoff = masked ? 0.5f : 0;
    GN_TRY(gn_model_add_material(reader->model, &material, id));
    /* One image for both has its opacity in its alpha, and its dark parts are no holes. */
    if (masked && !(color.name && strcmp(color.name, mask.name) == 0)) {
        queued.material = *id;
        GN_TRY(GN_RESERVE(reader->context, queue->masks, queue->mask_count + 1));
        queue->masks[queue->mask_count++] = queued;
    }
    return GN_OK;
}

/* Opacity is the mask's alpha or, if it has none, its grey level. The result has the mask's size,
 * so that shadows are the same whether or not colours are loaded. */
static gn_status merge_mask(const gn_reader *reader, const queued_mask *queued)
{
    gn_model *model = reader->model;
    uint8_t white[4] = {255, 255, 255, 255};
    gn_texture mask = model->textures[queued->mask], merged = mask;
    gn_texture color =
        queued->color == GN_NONE ? (gn_texture){white, 1, 1} : model->textures[queued->color];
    GN_TRY(gn_allowance_spend(reader, (size_t)mask.width * mask.height, 4));
    int channel = gn_texture_has_alpha(&mask) ? 3 : 1;
    merged.rgba = gn_allocate(model->context, (size_t)mask.width * mask.height, 4);
    if (!merged.rgba)
        return GN_ERROR_MEMORY;
    for (size_t y = 0; y < mask.height; y++) {
        const uint8_t *row = color.rgba + 4 * (y * color.height / mask.height) * color.width;
        for (size_t x = 0; x < mask.width; x++) {
            size_t texel = 4 * (y * mask.width + x);
            memcpy(merged.rgba + texel, row + 4 * (x * color.width / mask.width), 3);
            merged.rgba[texel + 3] = mask.rgba[texel + channel];
        }
    }
    return gn_model_take_texture(model, &merged, NULL);
}

static gn_status merge_masks(const gn_reader *reader, gn_texture_queue *queue)
{
    for (queued_mask *mask = queue->masks; mask != queue->masks + queue->mask_count; mask++) {
        const uint32_t pair[] = {mask->color, mask->mask};
        size_t *merged;
        GN_TRY(gn_catalog_enter(reader->context, &queue->pairs, pair, sizeof pair, &merged));
        if (*merged == GN_UNLISTED) {
            *merged = reader->model->texture_count;
            GN_TRY(merge_mask(reader, mask));
        }
        reader->model->materials[mask->material].texture = (uint32_t)*merged;
    }
    return GN_OK;
}

static void decode_one(void *data, size_t index, void *scratch)
{
    (void)scratch;
    const gn_reader *reader = data;
    queued_texture *queued = &reader->textures->textures[index];
    if (queued->id == GN_NONE)
        return;
    gn_texture *texture = &reader->model->textures[queued->id];
    queued->status = gn_texture_decode(&queued->image, texture, queued->fault);
    if (queued->status != GN_OK) { /* materials have its id already: it becomes one white texel */
        texture->width = texture->height = 1;
        memset(texture->rgba, 255, 4);
    }
}

static int largest_first(const void *a, const void *b)
{
    size_t first = ((const queued_texture *)a)->image.size;
    size_t second = ((const queued_texture *)b)->image.size;
    return (first < second) - (first > second);
}

gn_status gn_textures_decode(gn_reader *reader)
{
    gn_texture_queue *queue = reader->textures;
    if (!queue->texture_count)
        return GN_OK;
    qsort(queue->textures, queue->texture_count, sizeof *queue->textures, largest_first);
    gn_loop loop = {
        .body = decode_one, .data = reader, .count = queue->texture_count, .phase = "textures"};
    GN_TRY(gn_parallel_for(reader->context, &loop));
    for (size_t i = 0; i < queue->texture_count; i++)
        if (queue->textures[i].id != GN_NONE && queue->textures[i].status != GN_OK)
            GN_TRY(report_lost(reader, &queue->textures[i]));
    return queue->mask_count ? merge_masks(reader, queue) : GN_OK;
}

void gn_textures_release(gn_reader *reader)
{
    gn_texture_queue *queue = reader->textures;
    for (size_t i = 0; i < queue->texture_count; i++) {
        gn_release(reader->context, queue->textures[i].name);
        gn_release(reader->context, queue->textures[i].image.bytes);
    }
    gn_release(reader->context, queue->textures);
    gn_release(reader->context, queue->masks);
    gn_catalog_release(reader->context, &queue->names);
    gn_catalog_release(reader->context, &queue->pairs);
}
