#include "gl/settings.h"

#include "device/contact.h"

/* Stands in for a far plane at infinity. */
#define FARTHEST 1e30

static void set_light(gn_gl_settings *s, const gn_emitter *light)
{
    memcpy(s->light_centre, light->centre, sizeof light->centre);
    memcpy(s->light_u, light->axes[0], sizeof *light->axes);
    memcpy(s->light_v, light->axes[1], sizeof *light->axes);
    memcpy(s->light_w, light->axes[2], sizeof *light->axes);
    memcpy(s->cone_apex, light->cone_apex, sizeof light->cone_apex);
    memcpy(s->cone_axis, light->cone_axis, sizeof light->cone_axis);
    s->light_shape = light->shape;
    s->light_radius = light->radius;
    s->cap_height = light->cap_height;
    s->is_distant = light->is_distant;
    s->has_cone = light->has_cone;
    s->cone_chord = light->cone_chord;
}

static void set_lens(gn_gl_settings *s, const gn_lens *lens)
{
    gn_vec3_to_floats(lens->eye, s->eye);
    gn_vec3_to_floats(lens->forward, s->forward);
    gn_vec3_to_floats(lens->whole_corner, s->whole_corner);
    gn_vec3_to_floats(lens->across, s->across);
    gn_vec3_to_floats(lens->down, s->down);
    s->is_perspective = lens->is_perspective;
    s->near_plane = (float)lens->near_plane;
    s->far_plane = (float)fmin(lens->far_plane, FARTHEST);
    s->lens_corner[0] = (float)lens->left;
    s->lens_corner[1] = (float)lens->top;
}

void gn_gl_settings_take_sky(gn_gl_settings *s, const gn_emitter *sky, gn_sky_sample sample)
{
    memcpy(s->light_centre, sample.direction, sizeof sample.direction);
    memcpy(s->sky_up, sky->centre, sizeof sky->centre);
    s->light_shape = GN_EMITTER_POINT;
    s->light_reach = sky->reach;
    s->term_weight = sample.weight;
    s->is_sky = true;
}

gn_gl_settings gn_gl_settings_of(const gn_query *query)
{
    const gn_receivers *r = &query->receivers;
    const gn_gl_textures *textures = query->on_device;
    uint64_t place = gn_query_place(query, 0, 0);
    const gn_term *term = &query->term;
    gn_gl_settings s = {.has_camera = r->camera != NULL,
                        .tolerance = (float)r->tolerance,
                        .world_magnitude = query->world->magnitude,
                        .contact_slack = gn_contact_slack(query->world),
                        .contact_range = gn_contact_range(query),
                        .has_normals = r->normals != NULL,
                        .has_unsigned_normals = textures && textures->has_unsigned_normals,
                        .uses_textures = textures != NULL,
                        .batch_size = {(uint32_t)r->width, (uint32_t)r->height},
                        .window_corner = {(uint32_t)r->window.x, (uint32_t)r->window.y},
                        .first_place = {(uint32_t)place, (uint32_t)(place >> 32)},
                        .row_length = (uint32_t)r->window.whole_width,
                        .term = term->index,
                        .term_count = term->count ? term->count : 1,
                        .is_weighted = query->output.is_weighted,
                        .receivers_a_group = FAN_SIZE};
    set_light(&s, query->emitter);
    set_lens(&s, &query->lens);
    if (term->sky)
        gn_gl_settings_take_sky(&s, term->sky, term->sample);
    if (r->depth.values) {
        s.has_depths = true;
        s.depth_step = gn_depth_step(r->depth.format);
        s.far_is_one = gn_depth_far_is_one(r->depth.convention);
        s.is_linear = r->depth.convention == GN_DEPTH_LINEAR;
    }
    if (r->positions) {
        gn_vec3_to_floats(query->to_local, s.coarse_shift);
        gn_vec3_to_floats(gn_vec3_sub(query->to_local, gn_vec3_from_floats(s.coarse_shift)),
                          s.fine_shift);
    }
    return s;
}
