/* Redraws the base colour textures in the bake's own layout, times the bake. One texture then holds
 * both, which is the only way to show a light map in a viewer that has no slot for it. */
#include "jobs/bake/paint.h"

#include "jobs/bake/bake.h"
#include "jobs/mipmap.h"

#include <string.h>

typedef struct painter {
    const gn_baker *baker;
    gn_srgb srgb;
    gn_mipmap *mipmaps; /* of each texture, once it is needed */

    /* The triangle at hand. */
    gn_locus_facet facet;
    const gn_material *material; /* NULL if it has no texture */
    gn_float4 uvs[3];
    float footprint; /* the texture's texels in one of the bake's */
} painter;

static uint32_t instance_of(const gn_baker *baker, uint32_t triangle)
{
    const gn_bake_part *parts = baker->shown.parts;
    size_t low = 0, high = baker->shown.part_count;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        *(baker->sheet.starts[parts[middle].instance].triangle <= triangle ? &low : &high) = middle;
    }
    return parts[low].instance;
}

static gn_status take_triangle(painter *p, uint32_t triangle)
{
    const gn_sheet *sheet = &p->baker->sheet;
    const gn_model *model = p->baker->shown.model;
    uint32_t instance = instance_of(p->baker, triangle);
    const gn_model_mesh *mesh = &model->meshes[model->instances[instance].mesh];
    gn_locus_facet_prepare(sheet, triangle, &p->facet);
    p->material = NULL;
    if (!mesh->uvs || mesh->material == GN_NONE ||
        model->materials[mesh->material].texture == GN_NONE)
        return GN_OK;
    p->material = &model->materials[mesh->material];
    for (size_t i = 0; i < 3; i++) {
        size_t vertex = sheet->indices[3 * (size_t)triangle + i] - sheet->starts[instance].vertex;
        p->uvs[i] = (gn_float4){mesh->uvs[2 * vertex], mesh->uvs[2 * vertex + 1]};
    }
    const gn_texture *texture = &model->textures[p->material->texture];
    gn_float4 across = gn_float4_blend(p->uvs, p->facet.across),
              down = gn_float4_blend(p->uvs, p->facet.down);
    p->footprint = fabsf(across[0] * down[1] - across[1] * down[0]) * (float)texture->width *
                   (float)texture->height;
    gn_mipmap *mipmap = &p->mipmaps[p->material->texture];
    return mipmap->level_count ? GN_OK : gn_mipmap_build(model->context, &p->srgb, texture, mipmap);
}

static gn_float4 color_at(const painter *p, gn_uv place)
{
    if (!p->material)
        return (gn_float4){1, 1, 1};
    gn_float4 weights = gn_locus_weights(&p->facet, place);
    gn_float4 uv = gn_float4_blend(p->uvs, gn_locus_weights_outside(&p->facet, place, weights));
    return gn_mipmap_sample(&p->mipmaps[p->material->texture], &p->srgb, p->material, uv[0], uv[1],
                            p->footprint);
}

static gn_status paint_texels(painter *p, uint8_t *pixels)
{
    const gn_coverage *texels = &p->baker->texels;
    const gn_bake_layer *layer = &p->baker->shown.result;
    for (const uint32_t *texel = texels->order; texel < texels->order + texels->count; texel++) {
        if (texels->owners[*texel] != p->facet.triangle)
            GN_TRY(take_triangle(p, texels->owners[*texel]));
        gn_float4 color = color_at(p, gn_texel_centre(texels, *texel)) / (float)layer->white;
        const float *light = layer->values + (size_t)*texel * layer->channels;
        for (size_t i = 0; i < 3; i++)
            pixels[3 * (size_t)*texel + i] =
                gn_srgb_encode(&p->srgb, color[i] * light[i % layer->channels]);
    }
    for (const gn_texel_copy *copy = texels->padding;
         copy < texels->padding + texels->padding_count; copy++)
        memcpy(pixels + 3 * (size_t)copy->to, pixels + 3 * (size_t)copy->from, 3);
    return GN_OK;
}

gn_status gn_bake_paint(const gn_bake *bake, gn_picture *picture)
{
    const gn_model *model = bake->model;
    gn_context *context = model->context;
    *picture = (gn_picture){bake->size, bake->size, 3,
                            gn_allocate_zeroed(context, bake->size * bake->size, 3)};
    if (!picture->pixels)
        return GN_ERROR_MEMORY;
    painter p = {(const gn_baker *)bake, .facet.triangle = GN_NONE,
                 .mipmaps = gn_allocate_zeroed(context, model->texture_count, sizeof(gn_mipmap))};
    if (!p.mipmaps)
        return GN_ERROR_MEMORY;
    gn_srgb_tabulate(&p.srgb);
    gn_status status = paint_texels(&p, picture->pixels);
    for (size_t i = 0; i < model->texture_count; i++)
        gn_mipmap_release(context, &p.mipmaps[i]);
    gn_release(context, p.mipmaps);
    return status;
}
