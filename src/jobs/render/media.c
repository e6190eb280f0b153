/* Ray marching (Kajiya and Von Herzen, 1984): over each short step a medium stops some of the
 * light from behind, and puts its own glow in its place. Volumes that overlap are marched together.
 */
#include "jobs/render/media.h"

#include "base/lanes.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "jobs/render/air.h"
#include "jobs/render/fog.h"
#include "jobs/render/glow.h"

/* Nodes of glow: for all volumes together, and the fewest for each. Within those limits, a volume
 * gets more in a larger picture. */
#define MOST_NODES ((size_t)1 << 21)
#define FEWEST_NODES ((size_t)1 << 12)
#define NODES_A_PIXEL 16

/* Behind this much, nothing shows in 8 bits. */
#define LEAST_TRANSMITTANCE 0x1p-10f

/* A step is no longer than this many cells, nor than the way to the next node. */
#define LONGEST_STEP 0.6f

struct gn_media {
    gn_context *context;
    gn_float4 ambient;
    gn_fog fog;
    gn_bricks **bricks; /* by mesh */
    size_t mesh_count, count;
    gn_medium instances[];
};

static gn_status add_instance(const gn_model *model, const gn_model_instance *instance,
                              size_t budget, bool has_phase, gn_media *media)
{
    const gn_model_mesh *mesh = &model->meshes[instance->mesh];
    gn_bricks **bricks = &media->bricks[instance->mesh];
    if (!*bricks)
        GN_TRY(gn_bricks_create(media->context, gn_model_mesh_smoke(mesh), bricks));
    gn_transform shift = gn_transform_translation(mesh->origin);
    gn_transform to_world = gn_transform_compose(&instance->transform, &shift);
    gn_medium medium = {.bricks = *bricks,
                        .extinction = gn_float4_load((*bricks)->extinction),
                        .to_mesh = gn_transform_invert(&to_world),
                        .albedo = {1, 1, 1}};
    if (!gn_vec3_is_finite(gn_transform_point(&medium.to_mesh, (gn_vec3){1, 1, 1})))
        return GN_OK; /* squashed flat */
    medium.to_lattice = gn_transform_compose(&(*bricks)->to_lattice, &medium.to_mesh);
    if (mesh->material != GN_NONE)
        medium.albedo = gn_float4_load(model->materials[mesh->material].color);
    size_t nodes = gn_glow_lay_out(&medium, budget);
    medium.glow = gn_allocate_zeroed(media->context, nodes * (1 + has_phase), sizeof *medium.glow);
    if (!medium.glow)
        return GN_ERROR_MEMORY;
    medium.arrived = medium.glow + has_phase * nodes;
    media->instances[media->count++] = medium;
    return GN_OK;
}

static gn_status add_light(const gn_scene *scene, const gn_lighting *lighting, size_t light,
                           const gn_glow_view *seen, gn_media *media)
{
    gn_lease lease;
    GN_TRY(gn_air_lease(scene, lighting, light, &lease));
    gn_glow_light lamp = {&lighting->lamps[light].emitter, lease.shadow};
    gn_status status = GN_OK;
    for (size_t i = 0; status == GN_OK && i < media->count; i++)
        status = gn_glow_add_light(media->context, &media->instances[i], &lamp, seen);
    gn_shadow_destroy(lease.own);
    return status;
}

static gn_status fill(const gn_model *model, const gn_scene *scene, const gn_lighting *lighting,
                      const gn_render_options *options, size_t count, gn_media *media)
{
    media->bricks = gn_allocate_zeroed(media->context, model->mesh_count, sizeof(gn_bricks *));
    if (!media->bricks)
        return GN_ERROR_MEMORY;
    media->mesh_count = model->mesh_count;
    size_t budget =
        gn_size_min(NODES_A_PIXEL * options->width * options->height, MOST_NODES) / count;
    budget = budget > FEWEST_NODES ? budget : FEWEST_NODES;
    gn_view view = {options->camera, options->width, .height = options->height};
    gn_glow_view seen = {gn_view_lens(&view), options->exposure,
                         options->anisotropy == GN_AUTO ? 0 : (float)options->anisotropy};
    for (size_t i = 0; i < model->instance_count; i++)
        if (gn_model_mesh_smoke(&model->meshes[model->instances[i].mesh]))
            GN_TRY(add_instance(model, &model->instances[i], budget, seen.anisotropy != 0, media));
    for (size_t i = 0; i < lighting->count; i++)
        GN_TRY(add_light(scene, lighting, i, &seen, media));
    for (size_t i = 0; i < media->count; i++)
        GN_TRY(gn_glow_diffuse(media->context, &media->instances[i]));
    return GN_OK;
}

gn_status gn_media_create(const gn_model *model, const gn_scene *scene, const gn_lighting *lighting,
                          const gn_render_options *options, gn_media **media)
{
    *media = NULL;
    size_t count = 0;
    for (size_t i = 0; i < model->instance_count; i++)
        count += gn_model_mesh_smoke(&model->meshes[model->instances[i].mesh]) != NULL;
    if (!count && options->fog == 0)
        return GN_OK;
    gn_media *made =
        gn_allocate_zeroed(model->context, 1, sizeof *made + count * sizeof(gn_medium));
    if (!made)
        return GN_ERROR_MEMORY;
    made->context = model->context;
    made->ambient = gn_float4_from_vec3(gn_vec3_step(options->ambient, options->fill, 0.5));
    gn_status status = count ? fill(model, scene, lighting, options, count, made) : GN_OK;
    if (status == GN_OK && options->fog > 0)
        status = gn_fog_light(scene, lighting, options, &made->fog);
    if (status == GN_OK)
        *media = made;
    else
        gn_media_destroy(made);
    return status;
}

void gn_media_destroy(gn_media *media)
{
    if (!media)
        return;
    for (size_t i = 0; i < media->count; i++)
        gn_release(media->context, media->instances[i].glow);
    for (size_t i = 0; i < media->mesh_count; i++)
        gn_release(media->context, media->bricks[i]);
    gn_fog_release(&media->fog);
    gn_release(media->context, (void *)media->bricks);
    gn_release(media->context, media);
}

/* A ray's way through one volume. Its parameter is depth in the view. */
typedef struct crossing {
    gn_float4 entry, velocity, high; /* on the lattice */
    gn_float4 extinction;            /* by the parameter */
    double enter, leave, step;
    const gn_medium *medium;
} crossing;

static bool find_crossing(const gn_medium *medium, gn_ray ray, double near, double far, crossing *c)
{
    gn_vec3 origin = gn_transform_point(&medium->to_lattice, ray.origin);
    gn_vec3 velocity = gn_transform_vector(&medium->to_lattice, ray.direction);
    double steps = 0;
    *c = (crossing){.medium = medium};
    for (int axis = 0; axis < 3; axis++) {
        double half = medium->bricks->size[axis] / 2.0, speed = gn_vec3_get(velocity, axis);
        double ahead = (half + 0.5 - gn_vec3_get(origin, axis)) * copysign(1, speed);
        double slowness = 1 / (fabs(speed) + 1e-100);
        near = (ahead - half) * slowness > near ? (ahead - half) * slowness : near;
        far = (ahead + half) * slowness < far ? (ahead + half) * slowness : far;
        float nodes = medium->nodes_a_cell[axis];
        speed *= nodes > 1 / LONGEST_STEP ? nodes : 1 / LONGEST_STEP;
        steps += speed * speed;
        c->high[axis] = (float)(2 * half + 0.5);
    }
    if (!(near < far))
        return false;
    c->entry = gn_float4_from_vec3(gn_vec3_step(origin, velocity, near));
    c->velocity = gn_float4_from_vec3(velocity);
    c->extinction = medium->extinction *
                    (float)gn_vec3_length(gn_transform_vector(&medium->to_mesh, ray.direction));
    c->enter = near;
    c->leave = far;
    c->step = fmax(1 / sqrt(steps), far * 0x1p-40);
    return true;
}

static inline gn_float4 place_at(const crossing *c, double t)
{
    gn_float4 place = c->entry + c->velocity * (float)(t - c->enter);
    return quad_min(quad_max(place, (gn_float4){0.5f, 0.5f, 0.5f}), c->high);
}

/* The parameter up to which the volume is empty, from a place in an empty brick. */
static double end_of_gap(const crossing *c, double t, gn_float4 place, int32_t entry)
{
    double least = c->leave - t;
    for (int axis = 0; axis < 3; axis++) {
        float into = place[axis] - (float)((int32_t)place[axis] & -GN_BRICK_SIDE);
        float way =
            (float)(-entry * GN_BRICK_SIDE) - (c->velocity[axis] < 0 ? GN_BRICK_SIDE - into : into);
        double time = way / fabsf(c->velocity[axis]);
        least = time < least ? time : least;
    }
    return t + least;
}

/* Steps end on multiples of their length, so that leaps leave no seams in the picture. */
static inline double end_of_step(const crossing *crossings, size_t count, double t)
{
    double end = INFINITY;
    for (const crossing *c = crossings; c < crossings + count; c++) {
        double next = (double)(int64_t)(t / c->step + 1.001) * c->step;
        next = t < c->enter ? c->enter : next < c->leave ? next : c->leave;
        end = t < c->leave && next < end ? next : end;
    }
    return end;
}

static inline gn_float4 transmittance_of(gn_float4 depth)
{
    float red = expf(-depth[0]);
    if (depth[0] == depth[1] && depth[0] == depth[2])
        return (gn_float4){red, red, red};
    return (gn_float4){red, expf(-depth[1]), expf(-depth[2])};
}

/* Gives the light that is scattered toward the eye, through the haze from depth `near` on. */
static gn_float4 march(const gn_media *media, const crossing *crossings, size_t count,
                       const gn_haze *haze, double near, gn_float4 *passes)
{
    gn_float4 color = {0}, left = {1, 1, 1};
    *passes = (gn_float4){0};
    for (double t = 0, end; (end = end_of_step(crossings, count, t)) < INFINITY;) {
        double middle = (t + end) / 2, empty_until = INFINITY;
        gn_float4 extinction = {0}, source = {0};
        for (const crossing *c = crossings; c < crossings + count; c++) {
            double until = t < c->enter ? c->enter : INFINITY;
            if (t >= c->enter && t < c->leave) {
                gn_float4 place = place_at(c, middle);
                int32_t entry = gn_medium_brick(c->medium, place);
                until = entry < 0 ? end_of_gap(c, middle, place, entry) : end;
                float density = entry < 0 ? 0 : gn_medium_density(c->medium, entry, place);
                extinction += c->extinction * density;
                if (density > 0)
                    source += c->extinction * density * c->medium->albedo *
                              (media->ambient + gn_medium_glow(c->medium, place));
            }
            empty_until = until < empty_until ? until : empty_until;
        }
        if (gn_float4_greatest(extinction) > 0) {
            gn_float4 after = left * transmittance_of(extinction * (float)(end - t));
            gn_float4 shown = source / (extinction + 1e-30f);
            if (haze->extinction > 0)
                shown = gn_float4_mix(haze->glow, shown,
                                      expf(haze->extinction * (float)(near - middle)));
            color += (left - after) * shown;
            left = after;
            if (gn_float4_greatest(left) < LEAST_TRANSMITTANCE)
                return color;
        }
        t = empty_until > end ? empty_until : end;
    }
    *passes = left;
    return color;
}

typedef struct picture {
    const gn_media *media;
    gn_lens lens;
    size_t width;
    const gn_hit *hits;
    const bool *wanted;
    gn_media_span *spans;
    gn_float4 *colors;
} picture;

static void composite_row(void *data, size_t y, void *scratch)
{
    const picture *job = data;
    const gn_media *media = job->media;
    crossing *crossings = scratch;
    size_t first = y * job->width, end = first + job->width;
    for (size_t pixel = first; (pixel = gn_next_wanted(job->wanted, pixel, end)) < end; pixel++) {
        gn_ray ray = gn_lens_ray(&job->lens, (double)(pixel - first) + 0.5, (double)y + 0.5);
        const gn_hit *hit = &job->hits[pixel];
        double far = hit->mesh == GN_NONE ? job->lens.far_plane : hit->distance;
        double near = job->spans ? job->spans[pixel].start : job->lens.near_plane;
        size_t count = 0;
        for (size_t i = 0; i < media->count; i++)
            count += find_crossing(&media->instances[i], ray, near, far, &crossings[count]);
        gn_haze haze = {0};
        float clear = 1;
        if (media->fog.density > 0) {
            haze = gn_fog_along(&media->fog, ray, far, hit->mesh == GN_NONE);
            clear = expf(haze.extinction * fminf((float)near - haze.end, 0));
            job->colors[pixel] = job->colors[pixel] * clear + haze.glow * (1 - clear);
        }
        gn_float4 passes, scattered = march(media, crossings, count, &haze, near, &passes);
        job->colors[pixel] = scattered + passes * job->colors[pixel];
        if (job->spans)
            job->spans[pixel].passes = passes * clear;
    }
}

gn_status gn_media_composite(const gn_media *media, const gn_view *view, const gn_hit *hits,
                             const bool *wanted, gn_media_span *spans, gn_float4 *colors)
{
    picture job = {media, gn_view_lens(view), view->width, hits, wanted, spans, colors};
    gn_loop loop = {composite_row, &job, view->height, media->count * sizeof(crossing), NULL};
    return gn_parallel_for(media->context, &loop);
}
