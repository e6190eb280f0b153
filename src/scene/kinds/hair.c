/* Takes in the caller's hair. */
#include "scene/kinds/hair.h"

#include "base/memory.h"
#include "scene/kind.h"
#include "scene/kinds/values.h"

#include <gnomon/hair.h>
#include <gnomon/technique.h>

/* Hair on its way in. */
typedef struct intake {
    gn_context *context;
    const gn_hair *hair;
    uint32_t id;
    gn_vertices vertices;
    gn_strands *strands;
    gn_shape_plan plan;
} intake;

static void release_strands(gn_context *context, void *data)
{
    gn_strands *strands = data;
    if (!strands)
        return;
    gn_release(context, strands->segments);
    gn_release(context, strands->transmittances);
    gn_release(context, strands->links);
    gn_release(context, strands->knots);
    gn_release(context, strands);
}

static size_t strand_size(const gn_hair *hair, size_t strand)
{
    return hair->strand_sizes ? hair->strand_sizes[strand] : hair->point_count / hair->strand_count;
}

static gn_status check_counts(gn_context *context, const gn_hair *hair, uint32_t id)
{
    if (hair->point_count > GN_MAX_HAIR_POINTS || hair->strand_count > GN_MAX_HAIR_POINTS)
        return GN_FAIL(
            context, GN_ERROR_LIMIT,
            "mesh %u: %zu points in %zu strands are past the limit of %u; split the hair", id,
            hair->point_count, hair->strand_count, GN_MAX_HAIR_POINTS);
    size_t total = 0;
    for (size_t strand = 0; strand < hair->strand_count; strand++)
        total += strand_size(hair, strand);
    if (total != hair->point_count)
        return GN_FAIL(context, GN_ERROR_ARGUMENT,
                       "mesh %u: its %zu strands hold %zu points, but `point_count` is %zu", id,
                       hair->strand_count, total, hair->point_count);
    if (total && !hair->radii && hair->radius == 0)
        return GN_FAIL(context, GN_ERROR_ARGUMENT, "mesh %u: give the hair a `radius` or `radii`",
                       id);
    return GN_OK;
}

static gn_status copy_knot(intake *self, size_t strand, size_t point)
{
    const gn_hair *hair = self->hair;
    size_t index = hair->varies_along ? point : strand;
    float radius = gn_value_at(hair->radius, hair->radii, hair->radius_stride, index);
    float transmittance =
        gn_value_at(hair->transmittance, hair->transmittances, hair->transmittance_stride, index);
    if (!(radius >= 0 && radius <= GN_MAX_COORDINATE))
        return GN_FAIL(self->context, GN_ERROR_ARGUMENT,
                       "mesh %u: strand %zu has a radius of %g; it must be from 0 to %g", self->id,
                       strand, radius, GN_MAX_COORDINATE);
    if (!(transmittance >= 0 && transmittance <= 1))
        return GN_FAIL(self->context, GN_ERROR_ARGUMENT,
                       "mesh %u: strand %zu has a transmittance of %g; it must be from 0 to 1",
                       self->id, strand, transmittance);
    const float *xyz = self->vertices.xyz + 3 * point;
    self->strands->knots[point] = (gn_knot){{xyz[0], xyz[1], xyz[2]}, radius};
    self->strands->transmittances[point] = transmittance;
    if (transmittance > 0)
        self->plan.needs |= GN_CAN_TRANSMIT;
    return GN_OK;
}

static gn_box box_of_knot(const gn_knot *knot)
{
    quad centre = quad_load((const float *)knot);
    return (gn_box){centre - knot->radius, centre + knot->radius};
}

static gn_status copy_strands(intake *self)
{
    gn_strands *strands = self->strands;
    for (size_t strand = 0, first = 0; strand < self->hair->strand_count; strand++) {
        size_t end = first + strand_size(self->hair, strand);
        for (size_t point = first; point < end; point++) {
            GN_TRY(copy_knot(self, strand, point));
            strands->links[point] = (point > first ? GN_KNOT_HAS_PREVIOUS : 0) |
                                    (point + 1 < end ? GN_KNOT_HAS_NEXT : 0);
            if (point == first)
                continue;
            gn_item *item = &self->plan.items[self->plan.count++];
            item->box = gn_box_union(box_of_knot(&strands->knots[point - 1]),
                                     box_of_knot(&strands->knots[point]));
            item->number = (uint32_t)point - 1;
        }
        first = end;
    }
    return GN_OK;
}

static gn_status make_shape(intake *self, gn_shape **shape)
{
    gn_context *context = self->context;
    const gn_hair *hair = self->hair;
    size_t count = hair->point_count;
    GN_TRY(check_counts(context, hair, self->id));
    GN_TRY(gn_vertices_copy(context,
                            &(gn_mesh){hair->positions, hair->positions_double,
                                       hair->position_stride, .vertex_count = count},
                            self->id, &self->vertices));
    gn_strands *strands = self->strands = gn_allocate_zeroed(context, 1, sizeof *strands);
    if (!strands || !(strands->knots = gn_allocate(context, count, sizeof(gn_knot))) ||
        !(strands->links = gn_allocate(context, count, sizeof(uint8_t))) ||
        !(strands->transmittances = gn_allocate(context, count, sizeof(float))) ||
        !(strands->segments = gn_allocate_zeroed(context, count + GN_GROUP, sizeof(uint32_t))) ||
        !(self->plan.items = gn_allocate(context, count, sizeof(gn_item))))
        return GN_ERROR_MEMORY;
    GN_TRY(copy_strands(self));
    if (!(self->plan.needs & GN_CAN_TRANSMIT)) {
        gn_release(context, strands->transmittances);
        strands->transmittances = NULL;
    }
    self->plan.origin = self->vertices.origin;
    GN_TRY(gn_shape_from_items(context, &self->plan, shape));
    for (uint32_t i = 0; i < self->plan.count; i++)
        strands->segments[i] = self->plan.items[i].number;
    (*shape)->data = strands;
    (*shape)->release_data = release_strands;
    self->strands = NULL;
    return GN_OK;
}

gn_status gn_scene_add_hair(gn_scene *scene, const gn_hair *hair, uint32_t *id)
{
    gn_context *context = gn_scene_context(scene);
    if (!scene || !hair)
        return GN_FAIL(context, GN_ERROR_ARGUMENT, "the hair is NULL");
    intake self = {context, hair, gn_scene_next_mesh(scene),
                   .plan = {GN_KIND_HAIR, GN_CAN_HAIR, .leaf_size = GN_GROUP}};
    gn_shape *shape;
    gn_status status = make_shape(&self, &shape);
    release_strands(context, self.strands);
    gn_release(context, self.plan.items);
    gn_release(context, self.vertices.xyz);
    return status == GN_OK ? gn_scene_add_shape(scene, shape, hair->is_prototype, id) : status;
}
