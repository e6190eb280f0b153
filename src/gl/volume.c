/* Shadow volumes, counted by additive blending into floats: a stencil buffer's eight bits would
 * wrap round behind 256 layers. The technique's silhouette edges are copied to the pool once, and
 * the caps are the world's own triangles. */
#include "cpu/cpu.h"
#include "gl/batch.h"
#include "gl/draw.h"
#include "gl/operations.h"

#include <stdlib.h>

/* An orthographic view has no place for points at infinity, so its volumes end this many times as
 * far from a lamp as they start, or this many times the scene's size further from a sun. */
#define EXTRUSION 0x1p12

/* An eye this near to a face, relative to the scene's size, counts as on it. */
#define EYE_ROOM 0x1p-16

enum {
    MOST_VERTICES_A_DRAW = 6 << 16
};

typedef struct volume_job {
    const gn_count_pass *pass;
    gn_counting counting;
    bool counts_at_eye;
} volume_job;

typedef struct canvas {
    const volume_job *job;
    const gn_gl_batch *batch;
    gn_gl_texture nearness, counts; /* the counts' last column holds that at the eye */
} canvas;

static gn_vec3 end_of(const gn_volume *volume, size_t side, int end)
{
    const gn_group *xyz = volume->sides[side / GN_GROUP].ends[end];
    size_t member = side % GN_GROUP;
    return (gn_vec3){xyz[0].at[member], xyz[1].at[member], xyz[2].at[member]};
}

static int32_t multiplicity_of(const gn_volume *volume, size_t side)
{
    return volume->sides[side / GN_GROUP].multiplicity.at[side % GN_GROUP];
}

/* A face counts one, so an edge is stored once for each of its multiplicity. A copy's ends
 * have 1 as their fourth float. */
static gn_status load_sides(gn_gl *gl, const gn_volume *volume)
{
    size_t count = 0;
    for (size_t side = 0; side < volume->side_count && !volume->resident; side++)
        count += 2 * (size_t)abs(multiplicity_of(volume, side));
    GN_TRY(gn_gl_world_load(gl, volume->world, count));
    if (volume->resident)
        return GN_OK;
    gn_gl_texel *texels = gn_allocate_zeroed(gl->context, count, sizeof *texels), *next = texels;
    gn_gl_block *block = texels ? gn_gl_block_create(gl, count, sizeof *block) : NULL;
    for (size_t side = 0; block && side < volume->side_count; side++) {
        int32_t multiplicity = multiplicity_of(volume, side);
        for (int i = 0; i < 2 * abs(multiplicity); i++, next++) {
            gn_vec3_to_floats(end_of(volume, side, (i + (multiplicity < 0)) % 2), next->floats);
            next->floats[3] = i >= 2 ? 1.0f : 0.0f;
        }
    }
    if (block)
        gn_gl_block_write(gl, block, 0, texels, count * sizeof *texels);
    gn_release(gl->context, texels);
    return block ? gn_gl_block_keep(gl, block, &volume->resident) : GN_ERROR_MEMORY;
}

static gn_status prepare(gn_gl *gl, const gn_query *query, const void *data)
{
    (void)query;
    return load_sides(gl, ((const volume_job *)data)->pass->volume);
}

/* Sets the matrices of shaders/volume.vert, for a window of the whole picture. */
static void aim(const canvas *c, double x, double y, double width, double height)
{
    const gn_count_pass *pass = c->job->pass;
    bool is_perspective = c->batch->query.lens.is_perspective;
    gn_projection near = pass->projection;
    if (!is_perspective)
        memcpy(near.w, (double[]){0, 0, 0, 1}, sizeof near.w);
    gn_projection far = gn_volume_project_shadows(pass->volume, near);
    for (size_t i = 0; !is_perspective && i < sizeof far / sizeof(double); i++)
        ((double *)&far)[i] = ((double *)&near)[i] + EXTRUSION * ((double *)&far)[i];
    gn_gl_set_projection(0, &near, x, y, width, height);
    gn_gl_set_projection(1, &far, x, y, width, height);
}

static void draw_vertices(size_t count, GLuint instance)
{
    for (size_t first = 0; first < count; first += MOST_VERTICES_A_DRAW) {
        if (first > 0)
            glFlush();
        glDrawArraysInstancedBaseInstance(GL_TRIANGLES, (GLint)first,
                                          (GLsizei)gn_size_min(count - first, MOST_VERTICES_A_DRAW),
                                          1, instance);
    }
}

/* A face that turns its back to the eye is an exit. `counted` is a COUNT_. */
static gn_status draw_volume(gn_gl *gl, const canvas *c, int counted)
{
    const gn_volume *volume = c->job->pass->volume;
    const gn_receivers *r = &c->batch->query.receivers;
    bool counts_sides = c->job->counting == GN_COUNT_SIDES;
    double width = counted == COUNT_ALL ? 1 : (double)r->width;
    double height = counted == COUNT_ALL ? 1 : (double)r->height;
    glViewportIndexedf(0, counted == COUNT_ALL ? (float)r->width : 0, 0, (float)width,
                       (float)height);
    glFrontFace(gn_projection_determinant(&c->job->pass->projection) > 0 ? GL_CCW : GL_CW);
    float entry = counts_sides || counted == COUNT_IN_FRONT ? 1 : -1;

    for (int are_caps = 0; are_caps <= !counts_sides; are_caps++) {
        GN_TRY(gn_gl_use(gl, (gn_gl_shaders){"volume.vert", "volume.frag", .variant = are_caps}));
        aim(c, (double)r->window.x, (double)r->window.y, width, height);
        glUniform1i(4, counted);
        glUniform2f(6, entry, counts_sides ? entry : -entry);
        if (!are_caps) {
            glUniform1i(5, counts_sides);
            glUniform1i(3, (GLint)gn_gl_address_of(volume->resident));
            draw_vertices(3 * ((const gn_gl_block *)volume->resident)->size, 0);
            continue;
        }
        const float *light = volume->light.centre;
        glUniform4f(2, light[0], light[1], light[2], volume->light.is_distant ? 0.0f : 1.0f);
        for (uint32_t i = 0; i < volume->world->placement_count; i++)
            draw_vertices(6 * (size_t)volume->world->placements[i].shape->triangle_count, i);
    }
    return GN_OK;
}

static gn_status draw_counts(gn_gl *gl, const canvas *c)
{
    gn_status status = gn_gl_begin_drawing(gl, &c->counts, 0);
    gn_gl_bind_texture(UNIT_DEPTHS, GL_TEXTURE_2D, c->nearness.name);
    gn_gl_feed_placements(gl, c->batch->query.world, 0, PLACEMENT_CUTOUT);
    glEnable(GL_DEPTH_CLAMP);
    glEnablei(GL_BLEND, 0);
    glBlendEquationi(0, GL_FUNC_ADD);
    glBlendFunci(0, GL_ONE, GL_ONE);
    if (status == GN_OK)
        status =
            draw_volume(gl, c, c->job->counting == GN_COUNT_BEHIND ? COUNT_BEHIND : COUNT_IN_FRONT);
    if (status == GN_OK && c->job->counts_at_eye)
        status = draw_volume(gl, c, COUNT_ALL);
    gn_gl_stop_feeding();
    gn_gl_end_drawing();
    return status;
}

static gn_status count(gn_gl *gl, canvas *c)
{
    const gn_query *query = &c->batch->query;
    gn_gl_shaders shaders = {.first = "volume.comp"};
    GN_TRY(gn_gl_texture_take(gl, &c->nearness));
    GN_TRY(gn_gl_texture_take(gl, &c->counts));
    gn_gl_bind_texture(UNIT_LAYERS, GL_TEXTURE_2D, 0);
    GN_TRY(gn_gl_batch_start(gl, c->batch));
    GN_TRY(gn_gl_use(gl, shaders));
    gn_vec3 eye = c->job->pass->lens.eye;
    glUniform4f(1, (float)eye.x, (float)eye.y, (float)eye.z,
                gn_volume_stray_tolerance(query, c->job->pass));
    glBindImageTexture(IMAGE_TARGET, c->nearness.name, 0, GL_FALSE, 0, GL_WRITE_ONLY, GL_R32F);
    GN_TRY(gn_gl_batch_dispatch(gl, c->batch, shaders));
    GN_TRY(draw_counts(gl, c));

    shaders.variant = 1;
    GN_TRY(gn_gl_use(gl, shaders));
    glUniform1i(0, c->job->counting == GN_COUNT_SIDES);
    glUniform1i(1, c->job->counts_at_eye ? c->nearness.width : -1);
    gn_gl_bind_texture(UNIT_LAYERS, GL_TEXTURE_2D, c->counts.name);
    GN_TRY(gn_gl_batch_dispatch(gl, c->batch, shaders));
    /* A depth image's points are on their rays, so a frame made from one waits for nothing. */
    if (!query->receivers.depth.values && gn_gl_tally_read(gl).leftover_count)
        return gn_volume_refuse_strays(gl->context);
    return GN_OK;
}

static gn_status count_batch(gn_gl *gl, gn_gl_batch *batch, const void *data)
{
    GLsizei width = (GLsizei)batch->query.receivers.width,
            height = (GLsizei)batch->query.receivers.height;
    canvas c = {data, batch, {0, GL_R32F, width, height, 0}, {0, GL_R32F, width + 1, height, 0}};
    batch->settings.has_cone &= c.job->counting != GN_COUNT_SIDES;
    gn_status status = count(gl, &c);
    gn_gl_texture_give_back(gl, &c.nearness);
    gn_gl_texture_give_back(gl, &c.counts);
    return status;
}

/* Errs toward yes: the plane of a side counts as the side. Three lines through the eye meet any cap
 * that it lies on. */
static gn_status find_eye_on_volume(const gn_volume *volume, gn_vec3 eye, bool *is_on)
{
    const gn_world *world = volume->world;
    double room = EYE_ROOM * (gn_world_reach(world) + gn_vec3_length(eye));
    gn_ray rays[3];
    gn_hit hits[3];
    for (int axis = 0; axis < 3; axis++) {
        gn_vec3 along = {axis == 0, axis == 1, axis == 2};
        rays[axis] =
            (gn_ray){gn_vec3_step(gn_vec3_add(eye, world->origin), along, -2 * room), along};
    }
    GN_TRY(gn_context_cpu(world->context)->trace_rays(world, rays, 3, hits));
    *is_on = fminf(fminf(hits[0].distance, hits[1].distance), hits[2].distance) <= 4 * room;
    gn_vec3 light = gn_vec3_from_floats(volume->light.centre);
    for (size_t side = 0; side < volume->side_count && !*is_on; side++) {
        gn_vec3 start = end_of(volume, side, 0);
        gn_vec3 normal =
            gn_vec3_cross(gn_vec3_sub(end_of(volume, side, 1), start),
                          gn_vec3_step(light, start, volume->light.is_distant ? 0 : -1));
        *is_on = fabs(gn_vec3_dot(normal, gn_vec3_sub(eye, start))) < room * gn_vec3_length(normal);
    }
    return GN_OK;
}

gn_status gn_gl_count_volume(const gn_query *query, const gn_count_pass *pass)
{
    volume_job job = {pass, .counting = pass->counting};
    /* An orthographic eye is beyond the volume's end. One that lies on the volume has no count of
     * its own, so only z-fail has an answer. */
    if (pass->counting == GN_COUNT_IN_FRONT && query->lens.is_perspective) {
        bool is_on;
        GN_TRY(find_eye_on_volume(pass->volume, query->lens.eye, &is_on));
        job.counting = is_on ? GN_COUNT_BEHIND : GN_COUNT_IN_FRONT;
        job.counts_at_eye = !is_on;
    }
    return gn_gl_each_batch(query, &(gn_gl_pass){prepare, count_batch, &job, .effort = 1});
}
