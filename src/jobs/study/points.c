/* Crowds that are points. Each is traced for many suns, so they are sorted in space once, and laid
 * out as a picture whose tiles hold close neighbours. */
#include "base/memory.h"
#include "device/order.h"
#include "jobs/study/crowd.h"

#include <stdlib.h>

enum {
    TILE = GN_GROUP * GN_GROUP,
    WIDTH = TILE,
    BAND = WIDTH * GN_GROUP, /* a row of tiles */
    BANDS_A_THREAD = 4,
    SIFTED_TOGETHER = 64,
    FARTHEST_REGION = 32767
};

typedef struct gatherer {
    gn_context *context;
    const gn_site *site;
    gn_receivers given; /* as one list, with its strides filled in */
    const gn_crowd_sink *sink;
    size_t crowd_size;

    uint64_t *keys; /* a region, and below it a point's number */
    gn_spot *spots;
    uint32_t *numbers;
    float *positions, *site_normals, *normals;
    bool *is_hole;
} gatherer;

static const void *find_element(const gn_receivers *r, const void *array, size_t stride,
                                size_t row_stride, size_t number)
{
    size_t row = r->height == 1 ? 0 : number / r->width; /* a list needs no division */
    return gn_element(array, stride, row_stride, number - row * r->width, row);
}

static gn_vec3 read_position(const gatherer *self, size_t number)
{
    const gn_receivers *r = &self->given;
    const void *array = r->positions ? (const void *)r->positions : r->positions_double;
    const char *element =
        find_element(r, array, r->position_stride, r->position_row_stride, number);
    float xyz[3];
    gn_vec3 position;
    if (r->positions)
        return gn_vec3_from_floats(memcpy(xyz, element, sizeof xyz));
    memcpy(&position, element, sizeof position);
    return position;
}

/* Regions lie in a lattice about the site's middle, whichever points are asked for. */
static gn_transform lattice_axes(const gn_site *site)
{
    gn_vec3 middle = {0};
    if (site->surface.read || site->canopy_top.read) {
        gn_transform cells = gn_grid_axes(&site->grid);
        gn_bounds all = gn_cells_box(gn_grid_cells(&site->grid), 0, 0);
        middle = gn_transform_point(&cells, gn_bounds_centre(all));
    } else if (site->scene && !gn_bounds_is_empty(gn_scene_bounds(site->scene))) {
        middle = gn_bounds_centre(gn_scene_bounds(site->scene));
    }
    gn_transform axes = gn_footing_axes(&site->footing);
    for (int row = 0; row < 3; row++) {
        axes.m[row][0] *= GN_REGION_SIDE;
        axes.m[row][1] *= GN_REGION_SIDE;
        axes.m[row][3] = gn_vec3_get(middle, row);
    }
    return axes;
}

static int by_key(const void *left, const void *right)
{
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

static gn_status sort_by_region(gatherer *self, size_t count, const gn_transform *lattice)
{
    gn_transform to_lattice = gn_transform_invert(lattice);
    bool is_sorted = true;
    for (size_t i = 0; i < count; i++) {
        gn_vec3 position = gn_vec3_add(read_position(self, i), self->given.origin), at = {0};
        if (gn_vec3_is_finite(position))
            at = gn_transform_point(&to_lattice, position);
        if (!(fabs(at.x) < FARTHEST_REGION && fabs(at.y) < FARTHEST_REGION))
            return GN_FAIL(self->context, GN_ERROR_ARGUMENT,
                           "point %zu is not on the same Earth as the site", i + 1);
        uint64_t x = (uint64_t)(at.x + FARTHEST_REGION + 0.5),
                 y = (uint64_t)(at.y + FARTHEST_REGION + 0.5);
        self->keys[i] = y << 48 | x << 32 | i;
        is_sorted &= i == 0 || self->keys[i] > self->keys[i - 1];
    }
    if (!is_sorted)
        qsort(self->keys, count, sizeof *self->keys, by_key);
    return GN_OK;
}

/* Where the spot that is `rank`th in space goes in a picture of whole bands. */
static size_t place_in_picture(size_t rank)
{
    size_t lane = rank % GN_GROUP, packet = rank / GN_GROUP % GN_GROUP, tile = rank / TILE;
    size_t x = tile % GN_GROUP * GN_GROUP + packet % 4 * 4 + lane % 4;
    size_t y = tile / GN_GROUP * GN_GROUP + packet / 4 * 4 + lane / 4;
    return y * WIDTH + x;
}

static void take_normal(const gatherer *self, gn_crowd *crowd, size_t place)
{
    const gn_receivers *r = &self->given;
    const gn_footing *footing = &crowd->region.footing;
    size_t number = self->numbers[place];
    gn_vec3 normal = {0};
    if (r->normals)
        normal = gn_vec3_from_floats(
            memcpy(self->site_normals + 3 * place,
                   find_element(r, r->normals, r->normal_stride, r->normal_row_stride, number),
                   3 * sizeof(float)));
    if (!self->sink->needs_normals)
        return;
    normal = (gn_vec3){gn_vec3_dot(normal, footing->east), gn_vec3_dot(normal, footing->north),
                       gn_vec3_dot(normal, footing->up)};
    normal = isnormal(gn_vec3_length(normal)) ? gn_vec3_normalize(normal) : (gn_vec3){0, 0, 1};
    for (int axis = 0; axis < 3; axis++) {
        self->normals[axis * crowd->count + place] = (float)gn_vec3_get(normal, axis);
        crowd->normals[axis] = self->normals + axis * crowd->count;
    }
}

static gn_status hand_over(const gatherer *self, const gn_region *region, gn_vec3 origin,
                           const gn_spot *spots, size_t count)
{
    bool is_picture = count % BAND == 0;
    gn_crowd crowd = {*region,
                      count,
                      WIDTH,
                      gn_bounds_empty(),
                      self->is_hole,
                      .points = {.width = is_picture ? WIDTH : count,
                                 .height = is_picture ? count / WIDTH : 1,
                                 .positions = self->positions,
                                 .origin = origin,
                                 .normals = self->given.normals ? self->site_normals : NULL,
                                 .tolerance = self->given.tolerance,
                                 .is_picture = is_picture},
                      .part = {.numbers = self->numbers}};
    for (size_t rank = 0; rank < count; rank++) {
        size_t place = is_picture ? place_in_picture(rank) : rank;
        gn_vec3 position = gn_vec3_add(gn_vec3_from_floats(spots[rank].xyz), origin);
        memcpy(self->positions + 3 * place, spots[rank].xyz, sizeof spots->xyz);
        self->numbers[place] = spots[rank].number;
        self->is_hole[place] = !gn_vec3_is_finite(position);
        if (!self->is_hole[place])
            crowd.bounds = gn_bounds_include(crowd.bounds, position);
        take_normal(self, &crowd, place);
    }
    return self->sink->take(self->sink->user, &crowd);
}

/* Keeps the runs of spots that the sink wants, and counts them. Most lists are laid out in rows, so
 * their runs are small. */
static size_t sift(const gatherer *self, const gn_region *region, gn_vec3 origin, size_t count)
{
    size_t kept = 0;
    for (size_t first = 0; first < count; first += SIFTED_TOGETHER) {
        const gn_spot *run = self->spots + first;
        size_t length = gn_size_min(SIFTED_TOGETHER, count - first);
        gn_bounds box = gn_bounds_empty();
        for (size_t i = 0; i < length; i++) {
            gn_vec3 offset = gn_vec3_from_floats(run[i].xyz);
            box = gn_vec3_is_finite(offset) ? gn_bounds_include(box, offset) : box;
        }
        if (self->sink->wants(self->sink->user, region, gn_bounds_move(box, origin, 1))) {
            memmove(self->spots + kept, run, length * sizeof *run);
            kept += length;
        }
    }
    return kept;
}

/* Floats stay as they were given, so that their rounding is known. */
static gn_status gather_region(const gatherer *self, const gn_transform *lattice,
                               const uint64_t *keys, size_t count)
{
    gn_vec3 at = {(double)(*keys >> 32 & 0xffff) - FARTHEST_REGION,
                  (double)(*keys >> 48) - FARTHEST_REGION, 0};
    gn_region region = {.centre = gn_transform_point(lattice, at)};
    GN_TRY(gn_regions_locate(self->context, self->site, &region, 1));
    gn_vec3 origin = self->given.positions ? self->given.origin : region.centre;
    for (size_t i = 0; i < count; i++) {
        gn_vec3 shift = gn_vec3_sub(self->given.origin, origin);
        self->spots[i].number = (uint32_t)keys[i];
        gn_vec3_to_floats(gn_vec3_add(read_position(self, (uint32_t)keys[i]), shift),
                          self->spots[i].xyz);
    }
    if (self->sink->wants)
        count = sift(self, &region, origin, count);
    gn_spots_sort(self->spots, count);
    for (size_t done = 0, some; done < count; done += some) {
        some = gn_size_min(self->crowd_size, count - done);
        some -= some > BAND ? some % BAND : 0;
        GN_TRY(hand_over(self, &region, origin, self->spots + done, some));
    }
    return GN_OK;
}

static gn_status gather(gatherer *self, size_t count)
{
    gn_context *context = self->context;
    size_t size = self->crowd_size;
    GN_TRY(GN_RESERVE(context, self->keys, count));
    GN_TRY(GN_RESERVE(context, self->spots, 2 * count));
    GN_TRY(GN_RESERVE(context, self->numbers, size));
    GN_TRY(GN_RESERVE(context, self->is_hole, size));
    GN_TRY(GN_RESERVE(context, self->positions, 9 * size));
    self->site_normals = self->positions + 3 * size;
    self->normals = self->positions + 6 * size;

    gn_transform lattice = lattice_axes(self->site);
    GN_TRY(sort_by_region(self, count, &lattice));
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && self->keys[end] >> 32 == self->keys[first] >> 32)
            end++;
        GN_TRY(gather_region(self, &lattice, self->keys + first, end - first));
    }
    return GN_OK;
}

gn_status gn_gather_points(gn_context *context, const gn_site *site, const gn_receivers *points,
                           const gn_crowd_sink *sink)
{
    gatherer self = {context, site, *points, sink, .crowd_size = 0};
    GN_TRY(gn_receivers_settle(context, &self.given));
    size_t count = self.given.width * self.given.height;
    if (self.given.depth.values)
        return GN_FAIL(context, GN_ERROR_ARGUMENT, "a study needs positions, not a depth image");
    if (count > UINT32_MAX)
        return GN_FAIL(context, GN_ERROR_LIMIT, "a study takes up to %u points", UINT32_MAX);
    self.crowd_size = gn_size_min(gn_size_min(sink->most_receivers, count),
                                  (size_t)gn_context_threads(context) * BANDS_A_THREAD * BAND);
    gn_status status = gather(&self, count);
    gn_release(context, self.keys);
    gn_release(context, self.spots);
    gn_release(context, self.numbers);
    gn_release(context, self.is_hole);
    gn_release(context, self.positions);
    return status;
}
