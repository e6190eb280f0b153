#include "map/peer.h"

#include "map/shaders.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    CHUNK_TRIANGLES = 512,
    SHADER_SIZE = 8192
};

/* Texture units. */
enum {
    POSITIONS,
    NORMALS,
    DEPTHS,
    BLURRED_ACROSS,
    MOMENTS,
    COMPARED
};

/* The depth pass moves casters back by this many texels of their slope, and of depth. */
#define SLOPE_OFFSET 2.5f
#define TEXEL_OFFSET 2.0

/* Triangles are drawn in runs, and those whose boxes miss a map are left out, as engines do. */
typedef struct chunks {
    gn_bounds *boxes;
    GLsizei *counts;
    const void **starts;
    size_t count;
} chunks;

typedef struct map_peer {
    const map_work *work;
    GLsizei size;
    chunks chunks;
    GLuint mesh, depth_program, across_program, down_program;
    GLuint look_up_programs[2][GN_MAX_MAPS + 1]; /* fragment, compute; by the number of maps */
    GLuint depth_targets[GN_MAX_MAPS], across_target, down_target, result_target;
} peer;

static chunks make_chunks(const bench_scene *scene)
{
    size_t count = (scene->triangle_count + CHUNK_TRIANGLES - 1) / CHUNK_TRIANGLES;
    chunks made = {bench_allocate(count, sizeof(gn_bounds)), bench_allocate(count, sizeof(GLsizei)),
                   bench_allocate(count, sizeof(void *)), count};
    for (size_t i = 0; i < count; i++)
        made.boxes[i] = gn_bounds_empty();
    for (size_t i = 0; i < 3 * scene->triangle_count; i++) {
        gn_bounds *box = &made.boxes[i / 3 / CHUNK_TRIANGLES];
        *box =
            gn_bounds_include(*box, gn_vec3_from_floats(&scene->positions[3 * scene->indices[i]]));
    }
    return made;
}

static double highest_over(const double row[4], gn_bounds box)
{
    return row[3] + fmax(row[0] * box.min.x, row[0] * box.max.x) +
           fmax(row[1] * box.min.y, row[1] * box.max.y) +
           fmax(row[2] * box.min.z, row[2] * box.max.z);
}

static bool may_see(const gn_map *map, gn_bounds box)
{
    for (int side = 0; side < 4; side++) {
        double inward[4];
        for (int k = 0; k < 4; k++)
            inward[k] = side % 2 ? map->size * map->matrix[3][k] - map->matrix[side / 2][k]
                                 : map->matrix[side / 2][k];
        if (highest_over(inward, box) < 0)
            return false;
    }
    return true;
}

static void draw_chunks(const peer *p, const gn_map *map)
{
    size_t triangles = p->work->scene->triangle_count, end = 0;
    GLsizei runs = 0;
    for (size_t i = 0, first = 0; i < p->chunks.count; i++, first += CHUNK_TRIANGLES) {
        if (!may_see(map, p->chunks.boxes[i]))
            continue;
        if (runs == 0 || end != first) {
            /* NOLINTNEXTLINE(performance-no-int-to-ptr): OpenGL takes offsets as pointers */
            p->chunks.starts[runs] = (const void *)(3 * first * sizeof(uint32_t));
            p->chunks.counts[runs++] = 0;
        }
        end = gn_size_min(first + CHUNK_TRIANGLES, triangles);
        p->chunks.counts[runs - 1] += (GLsizei)(3 * (end - first));
    }
    glMultiDrawElements(GL_TRIANGLES, p->chunks.counts, GL_UNSIGNED_INT, p->chunks.starts, runs);
}

static double row_length(const double row[4])
{
    return gn_vec3_length((gn_vec3){row[0], row[1], row[2]});
}

/* To texture coordinates and a depth from 0 to 1, for a point moved `offset` texels to the light.
 */
static bench_matrix to_texture(const gn_map *map, gn_bounds scene, double offset)
{
    const double *z = map->matrix[2], *w = map->matrix[3];
    double texel = 1 / fmin(row_length(map->matrix[0]), row_length(map->matrix[1]));
    double scale = (w[3] - map->near_plane[3]) * (1 + offset * 2 / map->size), shift = 0;
    if (map->kind == GN_MAP_ORTHOGRAPHIC) {
        double lowest = -highest_over((double[]){-z[0], -z[1], -z[2], -z[3]}, scene);
        scale = 1 / (highest_over(z, scene) - lowest);
        shift = (offset * texel - lowest) * scale;
    }
    bench_matrix matrix;
    for (int k = 0; k < 4; k++) {
        matrix.m[0][k] = (float)(map->matrix[0][k] / map->size);
        matrix.m[1][k] = (float)(map->matrix[1][k] / map->size);
        matrix.m[2][k] = (float)(scale * z[k] + shift * w[k]);
        matrix.m[3][k] = (float)w[k];
    }
    return matrix;
}

static void draw_maps(const peer *p, const map_frame *frame)
{
    glViewport(0, 0, p->size, p->size);
    glEnable(GL_DEPTH_TEST);
    glUseProgram(p->depth_program);
    glBindVertexArray(p->mesh);
    for (size_t i = 0; i < frame->map_count; i++) {
        bench_matrix clip = to_texture(&frame->maps[i], p->work->scene->bounds, 0);
        for (int k = 0; k < 8; k++)
            clip.m[k / 4][k % 4] = 2 * clip.m[k / 4][k % 4] - clip.m[3][k % 4];
        glBindFramebuffer(GL_FRAMEBUFFER, p->depth_targets[i]);
        glClear(GL_DEPTH_BUFFER_BIT);
        glUniformMatrix4fv(AT_MATRIX, 1, GL_TRUE, clip.m[0]);
        draw_chunks(p, &frame->maps[i]);
    }
    glDisable(GL_DEPTH_TEST);
}

static void cover(GLuint target, GLuint program)
{
    glBindFramebuffer(GL_FRAMEBUFFER, target);
    glUseProgram(program);
    bench_gl_draw_cover();
}

static void set_vector(GLuint program, GLint location, gn_vec3 xyz, double w)
{
    glProgramUniform4f(program, location, (float)xyz.x, (float)xyz.y, (float)xyz.z, (float)w);
}

/* A cube's face is chosen by its axis, and a cascade by a ramp in depth. */
static gn_vec3 fade_of(const gn_map *map)
{
    if (map->kind == GN_MAP_CUBE_FACE)
        return (gn_vec3){map->matrix[3][0], map->matrix[3][1], map->matrix[3][2]};
    double length = map->fade_end - map->fade_start;
    return isinf(map->fade_end) ? (gn_vec3){0, 1, 0}
                                : (gn_vec3){-1 / length, map->fade_end / length, 0};
}

static void set_uniforms(const peer *p, const map_frame *frame, GLuint program)
{
    const bench_scene *scene = p->work->scene;
    bool is_sun = frame->light.kind == GN_LIGHT_SUN;
    gn_vec3 forward = gn_vec3_normalize(gn_vec3_sub(scene->camera.target, scene->camera.eye));
    set_vector(program, AT_LIGHT, is_sun ? frame->light.toward : frame->light.position, !is_sun);
    if (frame->maps[0].kind != GN_MAP_CUBE_FACE)
        set_vector(program, AT_VIEW_DEPTH, forward, -gn_vec3_dot(forward, scene->camera.eye));
    for (size_t i = 0; i < frame->map_count; i++) {
        bench_matrix matrix = to_texture(&frame->maps[i], scene->bounds, TEXEL_OFFSET);
        glProgramUniformMatrix4fv(program, AT_MATRICES + (GLint)i, 1, GL_TRUE, matrix.m[0]);
        set_vector(program, AT_FADES + (GLint)i, fade_of(&frame->maps[i]), 0);
    }
    if (p->work->technique.filter != GN_FILTER_CONTACT)
        return;
    bench_matrix m = to_texture(&frame->maps[0], scene->bounds, 0);
    double tangent = tan(gn_radians(frame->light.angle / 2)), lengths[3];
    for (int i = 0; i < 3; i++)
        lengths[i] = gn_vec3_length(gn_vec3_from_floats(m.m[i]));

    /* The penumbra's radii for a unit of depth, and the bias that clears a slope of 1 over them. */
    glProgramUniform3f(program, AT_PENUMBRA, (float)(tangent * lengths[0] / lengths[2]),
                       (float)(tangent * lengths[1] / lengths[2]), (float)tangent);
}

void map_peer_run(const map_peer *p, size_t index, bool is_computed, GLuint result)
{
    const map_frame *frame = &p->work->frames[index];
    draw_maps(p, frame);
    if (p->work->technique.filter == GN_FILTER_VARIANCE) {
        cover(p->across_target, p->across_program);
        cover(p->down_target, p->down_program);
    }
    GLuint program = p->look_up_programs[is_computed][frame->map_count];
    GLuint width = (GLuint)p->work->receivers->width, height = (GLuint)p->work->receivers->height;
    set_uniforms(p, frame, program);
    if (is_computed) {
        glUseProgram(program);
        glBindImageTexture(0, result, 0, GL_FALSE, 0, GL_WRITE_ONLY, GL_R32F);
        glDispatchCompute((width + 15) / 16, (height + 15) / 16, 1);
        glMemoryBarrier(GL_TEXTURE_UPDATE_BARRIER_BIT);
        return;
    }
    glNamedFramebufferTexture(p->result_target, GL_COLOR_ATTACHMENT0, result, 0);
    glViewport(0, 0, (GLsizei)width, (GLsizei)height);
    cover(p->result_target, program);
}

static void sample_with(GLuint unit, GLuint texture, GLint filter, GLint comparison)
{
    GLuint sampler;
    glCreateSamplers(1, &sampler);
    glSamplerParameteri(sampler, GL_TEXTURE_MIN_FILTER, filter);
    glSamplerParameteri(sampler, GL_TEXTURE_MAG_FILTER, filter);
    glSamplerParameteri(sampler, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
    glSamplerParameteri(sampler, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
    glSamplerParameteri(sampler, GL_TEXTURE_COMPARE_MODE, comparison);
    glSamplerParameteri(sampler, GL_TEXTURE_COMPARE_FUNC, GL_GEQUAL);
    glBindSampler(unit, sampler);
    glBindTextureUnit(unit, texture);
}

static void make_maps(peer *p)
{
    size_t layers = 1, size = (size_t)p->size;
    for (size_t i = 0; i < p->work->frame_count; i++)
        layers = p->work->frames[i].map_count > layers ? p->work->frames[i].map_count : layers;
    GLuint depths;
    glCreateTextures(GL_TEXTURE_2D_ARRAY, 1, &depths);
    glTextureStorage3D(depths, 1, GL_DEPTH_COMPONENT32F, p->size, p->size, (GLsizei)layers);
    glCreateFramebuffers((GLsizei)layers, p->depth_targets);
    for (size_t i = 0; i < layers; i++) {
        glNamedFramebufferTextureLayer(p->depth_targets[i], GL_DEPTH_ATTACHMENT, depths, 0,
                                       (GLint)i);
        glNamedFramebufferDrawBuffer(p->depth_targets[i], GL_NONE);
    }
    sample_with(DEPTHS, depths, GL_NEAREST, GL_NONE);
    sample_with(COMPARED, depths, GL_LINEAR, GL_COMPARE_REF_TO_TEXTURE);
    if (p->work->technique.filter != GN_FILTER_VARIANCE)
        return;
    GLuint across = bench_gl_texture(GL_RG32F, size, size),
           moments = bench_gl_texture(GL_RG32F, size, size);
    glBindTextureUnit(BLURRED_ACROSS, across);
    sample_with(MOMENTS, moments, GL_LINEAR, GL_NONE);
    p->across_target = bench_gl_framebuffer(across, 0);
    p->down_target = bench_gl_framebuffer(moments, 0);
    p->across_program = bench_gl_program(bench_gl_cover_vertex, map_blur_across);
    p->down_program = bench_gl_program(bench_gl_cover_vertex, map_blur_down);
}

static void make_look_up(peer *p, const map_frame *frame)
{
    static const char *const filters[] = {[GN_FILTER_PCF] = "PCF",
                                          [GN_FILTER_CONTACT] = "CONTACT",
                                          [GN_FILTER_VARIANCE] = "VARIANCE"};
    for (int is_computed = 0; is_computed < 2; is_computed++) {
        char source[SHADER_SIZE];
        snprintf(source, sizeof source,
                 "#define SIZE %d\n#define MAPS %zu\n#define IS_CUBE %d\n#define %s\n%s%s", p->size,
                 frame->map_count, frame->maps[0].kind == GN_MAP_CUBE_FACE,
                 filters[p->work->technique.filter],
                 is_computed ? map_in_compute : map_in_fragments, map_look_up);
        p->look_up_programs[is_computed][frame->map_count] =
            is_computed ? bench_gl_compute_program(source)
                        : bench_gl_program(bench_gl_cover_vertex, source);
    }
}

void map_frame_take_maps(map_frame *frame, const gn_shadow *shadow)
{
    for (size_t i = 0; i < gn_shadow_map_count(shadow); i++) {
        bench_require(gn_shadow_map(shadow, i, &frame->maps[frame->map_count]));
        frame->map_count += frame->maps[frame->map_count].is_in_focus;
    }
}

map_peer *map_peer_create(const map_work *work)
{
    const bench_scene *scene = work->scene;
    const gn_receivers *r = work->receivers;
    peer *p = bench_allocate(1, sizeof *p);
    *p = (peer){.work = work, .size = (GLsizei)work->technique.size, .chunks = make_chunks(scene)};
    p->mesh =
        bench_gl_mesh(bench_gl_buffer(scene->positions, scene->vertex_count * sizeof(float[3])), 3,
                      bench_gl_buffer(scene->indices, scene->triangle_count * sizeof(uint32_t[3])));
    p->depth_program = bench_gl_program(map_depth_vertex, NULL);
    glCreateFramebuffers(1, &p->result_target);
    glBindTextureUnit(POSITIONS, bench_gl_triples(r->positions, r->width, r->height));
    glBindTextureUnit(NORMALS, bench_gl_triples(r->normals, r->width, r->height));
    make_maps(p);
    for (size_t i = 0; i < work->frame_count; i++)
        make_look_up(p, &work->frames[i]);

    glClipControl(GL_LOWER_LEFT, GL_ZERO_TO_ONE);
    glClearDepth(0);
    glDepthFunc(GL_GREATER);
    if (work->technique.filter != GN_FILTER_VARIANCE)
        glEnable(GL_POLYGON_OFFSET_FILL);
    glPolygonOffset(-SLOPE_OFFSET, 0);
    return p;
}

void map_peer_destroy(map_peer *p)
{
    free(p->chunks.boxes);
    free(p->chunks.counts);
    free((void *)p->chunks.starts);
    free(p);
}

typedef struct software_run {
    map_peer *maps;
    GLuint result;
} software_run;

static void run_frame(void *data, size_t index)
{
    const software_run *run = data;
    map_peer_run(run->maps, index, false, run->result);
    bench_gl_finish();
}

double map_peer_time(const map_work *work, uint32_t threads, double seconds, float *visibility)
{
    bench_gl_open(threads);
    software_run run = {map_peer_create(work),
                        bench_gl_texture(GL_R32F, BENCH_WIDTH, BENCH_HEIGHT)};
    run_frame(&run, 0); /* which also compiles the shaders */
    glGetTextureImage(run.result, 0, GL_RED, GL_FLOAT, BENCH_WIDTH * BENCH_HEIGHT * sizeof(float),
                      visibility);
    double best = bench_time(&(bench_task){NULL, run_frame, &run, work->frame_count}, seconds);
    bench_gl_close();
    map_peer_destroy(run.maps);
    return best;
}
