/* Takes in the caller's points. The tree that finds their neighbours is then grown round their
 * splats, so only one is built. */
#include "base/maths.h"
#include "base/memory.h"
#include "scene/kind.h"
#include "scene/kinds/splats.h"
#include "scene/kinds/values.h"

#include <gnomon/points.h>
#include <gnomon/technique.h>

/* Points on their way in. */
typedef struct intake {
    gn_context *context;
    const gn_points *points;
    uint32_t id;
    gn_vertices vertices;
    gn_item *items;
    gn_shape *shape;
} intake;

static bool has_radii(const gn_points *points)
{
    return points->radii || points->radius != 0;
}

static float radius_of(const gn_points *points, size_t point)
{
    return gn_value_at(points->radius, points->radii, points->radius_stride, point);
}

static gn_vec3 normal_of(const gn_points *points, size_t point)
{
    float xyz[3] = {0};
    size_t stride = points->normal_stride ? points->normal_stride : sizeof xyz;
    if (points->normals)
        memcpy(xyz, (const char *)points->normals + point * stride, sizeof xyz);
    return gn_vec3_from_floats(xyz);
}

static gn_status box_points(intake *self)
{
    const gn_points *points = self->points;
    for (uint32_t i = 0; i < points->count; i++) {
        float radius = radius_of(points, i);
        if (!(radius >= 0 && radius <= GN_MAX_COORDINATE))
            return GN_FAIL(self->context, GN_ERROR_ARGUMENT,
                           "mesh %u: point %u has a radius of %g; it must be from 0 to %g",
                           self->id, i, radius, GN_MAX_COORDINATE);
        if (!gn_vec3_is_finite(normal_of(points, i)))
            return GN_FAIL(self->context, GN_ERROR_ARGUMENT,
                           "mesh %u: the normal of point %u is not finite", self->id, i);

        /* Wide boxes would slow the search for neighbours, which only separate points can skip. */
        quad centre = quad_load(self->vertices.xyz + 3 * (size_t)i);
        float reach = points->are_separate ? radius : 0;
        self->items[i].box = (gn_box){centre - reach, centre + reach};
        self->items[i].number = i;
    }
    return GN_OK;
}

/* Also says whether some disc has no normal. */
static bool copy_splats(const intake *self, gn_cloud *cloud)
{
    bool lacks_normal = false;
    for (uint32_t i = 0; i < self->shape->item_count; i++) {
        uint32_t number = cloud->numbers[i] = self->items[i].number;
        gn_splat *splat = &cloud->splats[i];
        gn_vec3 normal = gn_vec3_normalize(normal_of(self->points, number));
        memcpy(splat->centre, self->vertices.xyz + 3 * (size_t)number, sizeof splat->centre);
        splat->radius = radius_of(self->points, number);
        gn_vec3_to_floats(normal, splat->normal);
        lacks_normal |= gn_vec3_dot(normal, normal) == 0;
    }
    return lacks_normal && !cloud->are_spheres;
}

static gn_box box_of_splat(const gn_splat *splat, bool is_sphere)
{
    quad centre = quad_load((const float *)splat), extent = {0};
    for (int axis = 0; axis < 3; axis++) {
        float a = splat->normal[(axis + 1) % 3], b = splat->normal[(axis + 2) % 3];
        extent[axis] = splat->radius * (is_sphere ? 1 : sqrtf(a * a + b * b));
    }
    return (gn_box){centre - extent, centre + extent};
}

static gn_status make_shape(intake *self)
{
    gn_context *context = self->context;
    const gn_points *points = self->points;
    if (points->count > GN_MAX_POINTS)
        return GN_FAIL(context, GN_ERROR_LIMIT,
                       "mesh %u: %zu points are past the limit of %u; split the cloud", self->id,
                       points->count, GN_MAX_POINTS);
    uint32_t count = (uint32_t)points->count;
    GN_TRY(gn_vertices_copy(context,
                            &(gn_mesh){points->positions, points->positions_double,
                                       points->position_stride, .vertex_count = count},
                            self->id, &self->vertices));
    if (!(self->items = gn_allocate(context, count, sizeof(gn_item))))
        return GN_ERROR_MEMORY;
    GN_TRY(box_points(self));
    gn_shape_plan plan = {
        GN_KIND_POINTS, GN_CAN_POINT_CLOUDS, self->vertices.origin, self->items, count, GN_GROUP};
    GN_TRY(gn_shape_from_items(context, &plan, &self->shape));

    size_t room = (size_t)count + GN_GROUP;
    gn_cloud *cloud = self->shape->data = gn_allocate_zeroed(
        context, 1, sizeof *cloud + room * (sizeof(gn_splat) + sizeof(uint32_t)));
    if (!cloud)
        return GN_ERROR_MEMORY;
    cloud->are_spheres = points->are_spheres;
    cloud->are_separate = points->are_separate;
    cloud->numbers = (uint32_t *)(cloud->splats + room);
    if (copy_splats(self, cloud) || !has_radii(points) || !points->are_separate)
        GN_TRY(gn_splats_fit(context, &self->shape->tree, cloud, count, !has_radii(points)));

    for (uint32_t i = 0; i < count; i++)
        self->items[i].box = box_of_splat(&cloud->splats[i], cloud->are_spheres);
    gn_shape_fit_items(self->shape, self->items);
    if (count && !has_radii(points) &&
        gn_quad_magnitude(self->shape->box.high - self->shape->box.low) == 0)
        return GN_FAIL(context, GN_ERROR_ARGUMENT,
                       "mesh %u: its points are all in one place, so give them a radius", self->id);
    return GN_OK;
}

static gn_status create_shape(gn_context *context, const gn_points *points, uint32_t id,
                              gn_shape **shape)
{
    if (!context || !points)
        return GN_FAIL(context, GN_ERROR_ARGUMENT, "the points are NULL");
    intake self = {context, points, .id = id};
    gn_status status = make_shape(&self);
    gn_release(context, self.items);
    gn_release(context, self.vertices.xyz);
    if (status == GN_OK)
        *shape = self.shape;
    else
        gn_shape_release(context, self.shape);
    return status;
}

gn_status gn_scene_add_points(gn_scene *scene, const gn_points *points, uint32_t *id)
{
    gn_shape *shape;
    GN_TRY(create_shape(gn_scene_context(scene), points, gn_scene_next_mesh(scene), &shape));
    return gn_scene_add_shape(scene, shape, points->is_prototype, id);
}

gn_status gn_points_fit(gn_context *context, const gn_points *points, float *radii, float *normals)
{
    gn_shape *shape;
    GN_TRY(create_shape(context, points, 0, &shape));
    const gn_cloud *cloud = shape->data;
    for (uint32_t i = 0; i < shape->item_count; i++) {
        const gn_splat *splat = &cloud->splats[i];
        if (radii)
            radii[cloud->numbers[i]] = splat->radius;
        if (normals)
            memcpy(normals + 3 * (size_t)cloud->numbers[i], splat->normal, sizeof splat->normal);
    }
    gn_shape_release(context, shape);
    return GN_OK;
}
