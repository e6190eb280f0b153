/* Interpolates colours, textures and normals. A coarse mesh with smooth normals shadows itself in
 * steps along its facets, so each point also gets a lift on to the curved surface that the normals
 * describe (Hanika 2021, "Hacking the shadow terminator", Ray Tracing Gems II). */
#include "jobs/surface.h"

#include "base/memory.h"
#include "jobs/lighting.h"
#include "jobs/smooth.h"
#include "model/animation/animation.h"
#include "model/model.h"

#include <string.h>

/* Bounced light reads a level of each texture that is small enough to stay in the cache. */
#define MATTER_TEXELS (256.0f * 256)

static gn_status derive_looks(gn_looks *looks)
{
    const gn_model *model = looks->model;
    gn_context *context = model->context;
    gn_srgb_tabulate(&looks->srgb);
    looks->mipmaps = gn_allocate_zeroed(context, model->texture_count, sizeof(gn_mipmap));
    if (!looks->mipmaps)
        return GN_ERROR_MEMORY;
    looks->made_normals = gn_allocate_zeroed(context, model->mesh_count, sizeof(float *));
    if (!looks->made_normals)
        return GN_ERROR_MEMORY;
    for (size_t i = 0; i < model->texture_count; i++) {
        GN_TRY(gn_progress(context, "textures", (double)i / (double)model->texture_count));
        GN_TRY(gn_mipmap_build(context, &looks->srgb, &model->textures[i], &looks->mipmaps[i]));
    }
    for (size_t i = 0; i < model->mesh_count; i++)
        if (!model->meshes[i].normals && !model->meshes[i].kind)
            GN_TRY(gn_smooth_normals(context, &model->meshes[i], &looks->made_normals[i]));
    return gn_progress(context, "textures", 1);
}

gn_status gn_looks_create(const gn_model *model, gn_looks **looks)
{
    *looks = gn_allocate_zeroed(model->context, 1, sizeof **looks);
    if (!*looks)
        return GN_ERROR_MEMORY;
    (*looks)->model = model;
    gn_status status = derive_looks(*looks);
    if (status != GN_OK) {
        gn_looks_destroy(*looks);
        *looks = NULL;
    }
    return status;
}

gn_status gn_looks_follow_pose(gn_looks *looks)
{
    const gn_model *model = looks->model;
    for (uint32_t i = 0; i < model->mesh_count; i++) {
        if (model->meshes[i].normals || !gn_model_mesh_deforms(model, i))
            continue;
        gn_release(model->context, looks->made_normals[i]);
        looks->made_normals[i] = NULL;
        GN_TRY(gn_smooth_normals(model->context, &model->meshes[i], &looks->made_normals[i]));
    }
    return GN_OK;
}

void gn_looks_destroy(gn_looks *looks)
{
    if (!looks)
        return;
    const gn_model *model = looks->model;
    for (size_t i = 0; looks->mipmaps && i < model->texture_count; i++)
        gn_mipmap_release(model->context, &looks->mipmaps[i]);
    for (size_t i = 0; looks->made_normals && i < model->mesh_count; i++)
        gn_release(model->context, looks->made_normals[i]);
    gn_release(model->context, looks->mipmaps);
    gn_release(model->context, looks->made_normals);
    gn_release(model->context, looks);
}

void gn_facet_cache_clear(gn_facet_cache *cache)
{
    for (size_t i = 0; i < GN_FACET_CACHE_SIZE; i++)
        cache->facets[i].mesh = GN_NONE;
}

/* A triangle of one instance. */
typedef struct triangle {
    const gn_model_mesh *mesh;
    const gn_transform *transform;
    size_t vertices[3];
    gn_vec3 corners[3]; /* in world space, from the first */
} triangle;

static triangle find_triangle(const gn_model *model, const gn_hit *hit)
{
    triangle found = {.mesh = &model->meshes[hit->mesh],
                      .transform = &model->instances[hit->instance].transform};
    const float *positions = found.mesh->positions;
    for (size_t i = 0; i < 3; i++)
        found.vertices[i] = found.mesh->indices[3 * (size_t)hit->triangle + i];
    gn_vec3 first = gn_vec3_from_floats(positions + 3 * found.vertices[0]);
    for (size_t i = 1; i < 3; i++) {
        gn_vec3 edge = gn_vec3_sub(gn_vec3_from_floats(positions + 3 * found.vertices[i]), first);
        found.corners[i] = gn_transform_vector(found.transform, edge);
    }
    return found;
}

static void prepare_texture(const gn_texture *texture, const triangle *shape, gn_facet *facet)
{
    for (size_t i = 0; i < 3; i++) {
        const float *uv = shape->mesh->uvs + 2 * shape->vertices[i];
        facet->uvs[i] = (gn_float4){uv[0], uv[1], 0, 0};
    }
    gn_float4 a = facet->uvs[1] - facet->uvs[0], b = facet->uvs[2] - facet->uvs[0];
    double texels = fabsf(a[0] * b[1] - a[1] * b[0]) * (double)texture->width * texture->height;
    double area = gn_vec3_length(gn_vec3_cross(shape->corners[1], shape->corners[2]));
    facet->texel_density = (float)(texels / area);
}

static gn_float4 base_color(const gn_model *model, const gn_model_mesh *mesh)
{
    if (mesh->material != GN_NONE)
        return gn_float4_load(model->materials[mesh->material].color);
    return gn_float4_load(gn_material_default(mesh->colors != NULL).color);
}

static void prepare_colors(const gn_model *model, const triangle *shape, gn_facet *facet)
{
    const gn_model_mesh *mesh = shape->mesh;
    const gn_material *material =
        mesh->material == GN_NONE ? NULL : &model->materials[mesh->material];
    gn_float4 base = base_color(model, mesh);
    for (size_t i = 0; i < 3; i++)
        facet->colors[i] =
            mesh->colors ? base * gn_float4_load(mesh->colors + 3 * shape->vertices[i]) : base;

    facet->material = material && material->texture != GN_NONE && mesh->uvs ? material : NULL;
    if (facet->material)
        prepare_texture(&model->textures[material->texture], shape, facet);

    facet->passes = (gn_float4){0};
    for (int channel = 0; material && channel < 3; channel++)
        facet->passes[channel] = gn_material_passes(material, channel);
    facet->blends = facet->material && gn_material_blends(material);
    facet->is_clear = facet->blends || gn_float4_greatest(facet->passes) > 0;
}

/* Turns the normals to the side in view. One that is zero or lies in the facet is replaced. */
static void prepare_normals(const float *normals, const triangle *shape, gn_float4 flat,
                            gn_facet *facet)
{
    float least_cosine = 1;
    for (size_t i = 0; i < 3; i++) {
        gn_vec3 local = gn_vec3_from_floats(normals + 3 * shape->vertices[i]);
        gn_float4 normal =
            gn_float4_from_vec3(gn_vec3_normalize(gn_transform_normal(shape->transform, local)));
        float cosine = gn_float4_dot(normal, flat);
        bool is_usable = fabsf(cosine) > 0.05f;
        facet->normals[i] = is_usable ? normal * copysignf(1, cosine) : flat;
        if (is_usable && fabsf(cosine) < least_cosine)
            least_cosine = fabsf(cosine);
    }
    facet->is_smooth = least_cosine < 0.999999f;
    facet->is_curved = facet->is_smooth && least_cosine > GN_LEAST_CURVED_COSINE;
    for (size_t j = 0; j < 3 && facet->is_curved; j++) {
        facet->heights[j] = (gn_float4){0};
        for (size_t i = 0; i < 3; i++)
            facet->heights[j][i] = gn_float4_dot(
                gn_float4_from_vec3(gn_vec3_sub(shape->corners[j], shape->corners[i])),
                facet->normals[i]);
    }
}

static const gn_facet *find_facet(const gn_looks *looks, gn_facet_cache *cache, const gn_hit *hit)
{
    gn_facet *facet = &cache->facets[(hit->triangle + 61 * hit->instance) % GN_FACET_CACHE_SIZE];
    if (facet->mesh == hit->mesh && facet->triangle == hit->triangle &&
        facet->instance == hit->instance)
        return facet;

    facet->mesh = hit->mesh;
    facet->instance = hit->instance;
    facet->triangle = hit->triangle;
    facet->is_smooth = facet->is_curved = false;
    triangle shape = find_triangle(looks->model, hit);
    prepare_colors(looks->model, &shape, facet);
    const float *normals =
        shape.mesh->normals ? shape.mesh->normals : looks->made_normals[hit->mesh];
    if (normals)
        prepare_normals(normals, &shape, gn_float4_load(hit->normal), facet);
    return facet;
}

/* Half the area of surface that a pixel covers. The whole would blur what is seen at a slant, and
 * anti-aliasing samples take care of the rest. */
static float filter_area(const gn_lens *lens, const gn_hit *hit)
{
    double area = gn_vec3_dot(lens->across, lens->across) / 2;
    if (lens->is_perspective)
        area *= (double)hit->distance * hit->distance;
    gn_float4 toward_eye = gn_lens_toward_eye(lens, gn_hit_position(hit));
    return (float)area / fabsf(gn_float4_dot(toward_eye, gn_float4_load(hit->normal)));
}

/* Moves the point up to each corner's tangent plane that it lies under, and blends the moves. */
static gn_float4 lift_of(const gn_facet *facet, gn_float4 weights)
{
    gn_float4 depths = gn_float4_positive_part(-gn_float4_blend(facet->heights, weights));
    return gn_float4_blend(facet->normals, depths * weights);
}

/* Only `share` of the surface exists. That scatters what it does not let through. */
static void clear_surface(gn_float4 passes, float share, gn_surface *surface)
{
    float most = gn_float4_greatest(passes);
    surface->color *= share * (1 - most);
    surface->passes = gn_float4_mix((gn_float4){1, 1, 1}, passes, share);
    surface->gloss = most > 0 ? share : 0;
}

/* Undoes a transform by Cramer's rule. */
static gn_vec3 point_on_mesh(const gn_transform *t, const gn_model_mesh *mesh, const gn_hit *hit)
{
    gn_vec3 x = {t->m[0][0], t->m[1][0], t->m[2][0]}, y = {t->m[0][1], t->m[1][1], t->m[2][1]};
    gn_vec3 z = {t->m[0][2], t->m[1][2], t->m[2][2]}, yz = gn_vec3_cross(y, z);
    gn_vec3 offset = gn_vec3_sub(gn_hit_position(hit), gn_transform_point(t, mesh->origin));
    gn_vec3 volumes = {gn_vec3_dot(offset, yz), gn_vec3_dot(offset, gn_vec3_cross(z, x)),
                       gn_vec3_dot(offset, gn_vec3_cross(x, y))};
    return gn_vec3_scale(volumes, 1 / gn_vec3_dot(x, yz));
}

static gn_surface body_surface(const gn_model *model, const gn_hit *hit)
{
    const gn_model_mesh *mesh = &model->meshes[hit->mesh];
    const gn_transform *transform = &model->instances[hit->instance].transform;
    gn_body_look look = {0};
    gn_float4_store(base_color(model, mesh), look.color);
    if (mesh->kind->look)
        mesh->kind->look(mesh, hit, point_on_mesh(transform, mesh, hit), &look);

    gn_surface surface = {.color = gn_float4_load(look.color),
                          .normal = gn_float4_load(hit->normal)};
    gn_vec3 tangent = gn_vec3_from_floats(look.tangent), normal = gn_vec3_from_floats(look.normal);
    if (gn_vec3_dot(tangent, tangent) > 0 && look.width > 0) {
        tangent = gn_transform_vector(transform, gn_vec3_normalize(tangent));
        surface.normal = gn_float4_from_vec3(gn_vec3_normalize(tangent));
        surface.fibre_width = look.width * (float)gn_vec3_length(tangent);
    } else if (gn_vec3_dot(normal, normal) > 0) {
        gn_float4 turned =
            gn_float4_from_vec3(gn_vec3_normalize(gn_transform_normal(transform, normal)));
        surface.normal = turned * copysignf(1, gn_float4_dot(turned, surface.normal));
    }
    return surface;
}

void gn_surface_at(const gn_looks *looks, gn_facet_cache *cache, const gn_lens *lens,
                   const gn_hit *hit, gn_surface *surface)
{
    if (looks->model->meshes[hit->mesh].kind) {
        *surface = body_surface(looks->model, hit);
        return;
    }
    const gn_facet *facet = find_facet(looks, cache, hit);
    gn_float4 weights = {1 - hit->u - hit->v, hit->u, hit->v, 0};
    /* In this form, equal corners give exactly their own colour. */
    *surface =
        (gn_surface){.color = facet->colors[0] + (facet->colors[1] - facet->colors[0]) * hit->u +
                              (facet->colors[2] - facet->colors[0]) * hit->v};
    gn_float4 texel = {1, 1, 1, 1};
    if (facet->material) {
        gn_float4 uv = gn_float4_blend(facet->uvs, weights);
        texel = gn_mipmap_sample(&looks->mipmaps[facet->material->texture], &looks->srgb,
                                 facet->material, uv[0], uv[1],
                                 filter_area(lens, hit) * facet->texel_density);
    }
    surface->color *= texel;
    if (facet->is_clear)
        clear_surface(facet->passes, facet->blends ? texel[3] : 1, surface);
    surface->normal = facet->is_smooth
                          ? gn_float4_normalize(gn_float4_blend(facet->normals, weights))
                          : gn_float4_load(hit->normal);
    if (facet->is_curved)
        surface->lift = lift_of(facet, weights);
}

/* A vertex attribute of 2 or 3 floats, at a hit. */
static gn_float4 interpolate(const gn_model_mesh *mesh, const float *values, size_t size,
                             const gn_hit *hit)
{
    gn_float4 corners[3] = {0};
    for (size_t i = 0; i < 3; i++)
        memcpy(&corners[i], values + size * mesh->indices[3 * (size_t)hit->triangle + i],
               size * sizeof(float));
    return gn_float4_blend(corners, (gn_float4){1 - hit->u - hit->v, hit->u, hit->v});
}

/* Reads the level that has about `texels`, or white if the mesh has no coordinates for it. */
static gn_float4 texel_at(const gn_looks *looks, const gn_hit *hit, uint32_t id, float texels)
{
    const gn_model_mesh *mesh = &looks->model->meshes[hit->mesh];
    if (id == GN_NONE || !mesh->uvs || mesh->kind)
        return (gn_float4){1, 1, 1, 1};
    const gn_texture *texture = &looks->model->textures[id];
    gn_float4 uv = interpolate(mesh, mesh->uvs, 2, hit);
    return gn_mipmap_sample(&looks->mipmaps[id], &looks->srgb,
                            &looks->model->materials[mesh->material], uv[0], uv[1],
                            (float)texture->width * (float)texture->height / texels);
}

gn_float4 gn_emission_at(const gn_looks *looks, const gn_hit *hit)
{
    const gn_model_mesh *mesh = &looks->model->meshes[hit->mesh];
    if (!gn_model_mesh_emits(looks->model, mesh))
        return (gn_float4){0};
    const gn_material *material = &looks->model->materials[mesh->material];
    gn_float4 emission = gn_float4_load(material->emission);
    if (material->alpha_cutoff > 0 &&
        texel_at(looks, hit, material->texture, INFINITY)[3] * material->color[3] <
            material->alpha_cutoff)
        return (gn_float4){0};
    if (gn_material_blends(material))
        emission *= texel_at(looks, hit, material->texture, INFINITY)[3] * material->color[3];
    return material->has_emission_texture
               ? emission * texel_at(looks, hit, material->emission_texture, INFINITY)
               : emission;
}

gn_matter gn_matter_at(const gn_looks *looks, const gn_hit *hit)
{
    const gn_model *model = looks->model;
    const gn_model_mesh *mesh = &model->meshes[hit->mesh];
    if (mesh->kind)
        return (gn_matter){.color = body_surface(model, hit).color};
    gn_surface surface = {.color = base_color(model, mesh)};
    if (mesh->colors)
        surface.color *= interpolate(mesh, mesh->colors, 3, hit);
    if (mesh->material == GN_NONE)
        return (gn_matter){.color = surface.color};

    const gn_material *material = &model->materials[mesh->material];
    gn_float4 texel = texel_at(looks, hit, material->texture, MATTER_TEXELS), passes = {0};
    surface.color *= texel;
    for (int channel = 0; channel < 3; channel++)
        passes[channel] = gn_material_passes(material, channel);
    clear_surface(passes, gn_material_blends(material) ? texel[3] : 1, &surface);
    return (gn_matter){surface.color, surface.passes};
}
