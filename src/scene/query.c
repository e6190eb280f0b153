#include "scene/query.h"

#define MAX_RECEIVERS ((size_t)1 << 40)

static void fill_strides(size_t *stride, size_t *row_stride, size_t element, size_t width)
{
    if (!*stride)
        *stride = element;
    if (!*row_stride)
        *row_stride = *stride * width;
}

static const char *depth_fault(const gn_receivers *r)
{
    if (!r->camera)
        return "a depth image needs its `camera`";
    if ((size_t)r->depth.format > GN_DEPTH_FLOAT32_FROM_24 ||
        (size_t)r->depth.convention > GN_DEPTH_LINEAR)
        return "the depth image's format or convention is unknown";
    if (r->depth.convention == GN_DEPTH_LINEAR)
        return r->depth.format == GN_DEPTH_FLOAT32 ? NULL : "linear depth must be GN_DEPTH_FLOAT32";
    if (r->camera->ortho == 0 && r->camera->near_plane == 0)
        return "a perspective depth image needs its camera's `near_plane`";
    if (r->camera->ortho > 0 && (r->camera->far_plane == 0 || isinf(r->camera->far_plane)))
        return "an orthographic depth image needs its camera's `far_plane`";
    return NULL;
}

static const char *find_fault(const gn_receivers *r)
{
    if (r->width && !r->height)
        return "`height` is 0; a list of points has height 1";
    if (!r->width)
        return NULL;
    if (!!r->positions + !!r->positions_double + !!r->depth.values != 1)
        return "give one of `positions`, `positions_double` and `depth`";
    if (!(r->tolerance >= 0 && r->tolerance <= GN_MAX_COORDINATE))
        return "`tolerance` must be a finite number, 0 or more";
    if (!gn_vec3_is_finite(r->origin))
        return "`origin` is not finite";
    return r->depth.values ? depth_fault(r) : NULL;
}

gn_status gn_receivers_settle(gn_context *context, gn_receivers *r)
{
    const char *fault = find_fault(r);
    if (fault)
        return GN_FAIL(context, GN_ERROR_ARGUMENT, "receivers: %s", fault);
    if (r->width && r->height > MAX_RECEIVERS / r->width)
        return GN_FAIL(context, GN_ERROR_LIMIT,
                       "%zu x %zu receivers are past the limit of %zu in one call", r->width,
                       r->height, MAX_RECEIVERS);
    fill_strides(&r->position_stride, &r->position_row_stride,
                 3 * (r->positions ? sizeof(float) : sizeof(double)), r->width);
    fill_strides(&r->normal_stride, &r->normal_row_stride, 3 * sizeof(float), r->width);
    fill_strides(&r->depth.stride, &r->depth.row_stride,
                 r->depth.format == GN_DEPTH_UNORM16 ? 2 : 4, r->width);
    return GN_OK;
}

static const char *output_fault(const gn_receivers *r, const gn_output *output)
{
    if (!r || !output)
        return "the receivers or the output are NULL";
    if (r->width && !output->values)
        return "there is nowhere to put the results";
    if (r->width && (output->channels > 3 || output->channels == 2))
        return "the output must have 1 or 3 channels";
    if (r->width && output->is_weighted && (!r->normals || r->depth.values))
        return "a weighted output needs positions and normals";
    return NULL;
}

static gn_status prepare_lens(gn_query *query)
{
    const gn_receivers *r = &query->receivers;
    gn_view view = {*r->camera, r->width, r->height, r->window};
    GN_TRY(gn_view_check(query->world->context, &view));
    gn_lens *lens = &query->lens;
    *lens = gn_view_lens(&view);
    lens->eye = gn_vec3_sub(lens->eye, query->world->origin);
    if (r->depth.values && (r->depth.convention == GN_DEPTH_OPENGL ||
                            r->depth.convention == GN_DEPTH_OPENGL_REVERSED)) {
        size_t whole_height = r->window.whole_height ? r->window.whole_height : r->height;
        lens->whole_corner = gn_vec3_step(lens->whole_corner, lens->down, (double)whole_height);
        lens->down = gn_vec3_scale(lens->down, -1);
    }
    return GN_OK;
}

gn_status gn_query_prepare(const gn_world *world, const gn_emitter *emitter,
                           const gn_receivers *receivers, const gn_output *output, gn_query *query)
{
    const char *fault = output_fault(receivers, output);
    if (fault)
        return GN_FAIL(world->context, GN_ERROR_ARGUMENT, "receivers: %s", fault);

    *query = (gn_query){world, emitter, *receivers, *output,
                        .to_local = gn_vec3_sub(receivers->origin, world->origin)};
    gn_receivers *r = &query->receivers;
    gn_output *out = &query->output;
    GN_TRY(gn_receivers_settle(world->context, r));
    if (r->camera && r->width)
        GN_TRY(prepare_lens(query));
    if (!r->window.whole_width)
        r->window.whole_width = r->width;
    if (!out->channels)
        out->channels = 1;
    fill_strides(&out->stride, &out->row_stride, out->channels * sizeof(float), r->width);
    return GN_OK;
}
