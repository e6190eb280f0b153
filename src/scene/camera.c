#include "scene/camera.h"

#include "base/maths.h"
#include "base/options.h"

#define FIELD(name) offsetof(gn_camera, name)
#define FAR GN_MAX_COORDINATE

static const gn_option options[] = {
    {"eye", GN_OPTION_VECTOR, FIELD(eye), NULL, -FAR, FAR, NULL, "where it stands, X,Y,Z"},
    {"target", GN_OPTION_VECTOR, FIELD(target), NULL, -FAR, FAR, NULL, "what it looks at, X,Y,Z"},
    {"up", GN_OPTION_VECTOR, FIELD(up), "0,0,0", -FAR, FAR, NULL,
     "the picture's up, X,Y,Z; zero is the scene's"},
    {"fov", GN_OPTION_NUMBER, FIELD(fov), "45", 0, 179, NULL, "vertical field of view, degrees"},
    {"ortho", GN_OPTION_NUMBER, FIELD(ortho), "0", 0, FAR, NULL,
     "the height of an orthographic view; 0 is perspective"},
    {"near", GN_OPTION_NUMBER, FIELD(near_plane), "0", 0, FAR, NULL, "nearer things are not seen"},
    {"far", GN_OPTION_NUMBER, FIELD(far_plane), "0", 0, INFINITY, NULL,
     "farther things are not seen; 0 is infinity"},
};

static const gn_option_table table = {"camera", "a view of the scene", options, GN_COUNT(options)};

const gn_option_table *gn_camera_options(void)
{
    return &table;
}

gn_camera gn_camera_look_at(gn_vec3 eye, gn_vec3 target)
{
    gn_camera camera = {.eye = eye, .target = target};
    gn_options_reset(&table, &camera);
    return camera;
}

gn_status gn_camera_check(gn_context *context, const gn_camera *camera)
{
    if (!camera)
        return GN_FAIL(context, GN_ERROR_ARGUMENT, "the camera is NULL");
    GN_TRY(gn_options_check(context, &table, camera));
    const char *fault = NULL;
    if (gn_vec3_length(gn_vec3_sub(camera->target, camera->eye)) == 0)
        fault = "'target' equals 'eye', so it has no direction";
    else if (camera->fov == 0 && camera->ortho == 0)
        fault = "'fov' or 'ortho' must be above 0";
    else if (camera->far_plane != 0 && camera->far_plane <= camera->near_plane)
        fault = "'far' must be beyond 'near'";
    else if (!isfinite(camera->shift_x) || !isfinite(camera->shift_y))
        fault = "its shift is not a number";
    return fault ? GN_FAIL(context, GN_ERROR_ARGUMENT, "camera: %s", fault) : GN_OK;
}

gn_status gn_camera_parse(gn_context *context, const char *spec, gn_camera *camera)
{
    gn_camera parsed = {0};
    GN_TRY(gn_options_parse(context, &table, spec, &parsed));
    GN_TRY(gn_camera_check(context, &parsed));
    *camera = parsed;
    return GN_OK;
}

void gn_camera_format(const gn_camera *camera, char spec[GN_SPEC_SIZE])
{
    gn_options_format(&table, camera, spec);
}

static size_t whole_width(const gn_view *view)
{
    return view->window.whole_width ? view->window.whole_width : view->width;
}

static size_t whole_height(const gn_view *view)
{
    return view->window.whole_height ? view->window.whole_height : view->height;
}

gn_status gn_view_check(gn_context *context, const gn_view *view)
{
    GN_TRY(gn_camera_check(context, &view->camera));
    size_t width = whole_width(view), height = whole_height(view);
    if (width > GN_MAX_VIEW_SIDE || height > GN_MAX_VIEW_SIDE)
        return GN_FAIL(context, GN_ERROR_LIMIT,
                       "a view of %zu x %zu is past the limit of %zu a side", width, height,
                       GN_MAX_VIEW_SIDE);
    if (view->width > width || view->window.x > width - view->width || view->height > height ||
        view->window.y > height - view->height)
        return GN_FAIL(context, GN_ERROR_ARGUMENT,
                       "a window of %zu x %zu at (%zu, %zu) is not within its view of %zu x %zu",
                       view->width, view->height, view->window.x, view->window.y, width, height);
    return GN_OK;
}

static gn_vec3 right_of(gn_vec3 forward, gn_vec3 up)
{
    /* Seen from straight above, a z-up plan has +y at the top and a y-up plan has -z. */
    const gn_vec3 ups[] = {gn_vec3_normalize(up), {0, 1, 0}, {0, 0, -1}};
    gn_vec3 right = {0, 0, 0};
    for (size_t i = 0; i < GN_COUNT(ups) && gn_vec3_length(right) < 1e-9; i++)
        right = gn_vec3_cross(forward, ups[i]);
    return gn_vec3_normalize(right);
}

gn_lens gn_view_lens(const gn_view *view)
{
    const gn_camera *camera = &view->camera;
    gn_vec3 forward = gn_vec3_normalize(gn_vec3_sub(camera->target, camera->eye));
    gn_vec3 right = right_of(forward, camera->up);
    double width = (double)whole_width(view), height = (double)whole_height(view);
    double span = camera->ortho > 0 ? camera->ortho : 2 * tan(gn_radians(camera->fov) / 2);
    gn_lens lens = {
        .eye = camera->eye,
        .forward = forward,
        .across = gn_vec3_scale(right, (camera->left_handed ? -span : span) / height),
        .down = gn_vec3_scale(gn_vec3_cross(forward, right), span / height),
        .left = (double)view->window.x,
        .top = (double)view->window.y,
        .near_plane = camera->near_plane,
        .far_plane = camera->far_plane > 0 ? camera->far_plane : INFINITY,
        .is_perspective = camera->ortho == 0,
    };
    lens.whole_corner = gn_vec3_step(gn_vec3_scale(lens.across, camera->shift_x - width / 2),
                                     lens.down, camera->shift_y - height / 2);
    return lens;
}
