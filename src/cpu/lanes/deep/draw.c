/* Draws a deep map by tracing its samples from the light, a tile of 16 x 16 at a time.
 *
 * How many knots a map takes is not known beforehand, and threads may not allocate. So tiles claim
 * their room from one array; when that is full the loop runs dry, the array grows, and the loop
 * starts again on the tiles that are left. */
#include "base/memory.h"
#include "base/parallel.h"
#include "cpu/knots.h"
#include "cpu/lanes/operations.h"
#include "cpu/lanes/sight.h"
#include "cpu/lanes/tile.h"

enum {
    TILE_RAYS = GN_TILE_SIDE * GN_TILE_SIDE
};

/* In sides of a texel: the depth within which surfaces count as one. */
#define SURFACE_GAP 1.5f

typedef struct drawing {
    const gn_deep_pass *pass;
    gn_knot_rules rules;
    size_t tiles_across;
    bool *is_drawn; /* by tile */
    size_t capacity;
    atomic_size_t claimed; /* knots; past the capacity once the array is full */
    atomic_size_t filled;  /* the first knot of the claim that did not fit */
} drawing;

/* Faint stretches of a medium that are being joined into one, for a packet's rays. */
typedef struct stretches {
    gn_group enter, leave, transmittance[3];
    gn_group light[3]; /* at most this much reaches them */
    gn_bits open;
} stretches;

typedef struct tracer {
    gn_sight sight;
    void (*visit)(gn_beam *beam, gn_visit *visit); /* the sight's own */
    const drawing *job;
    float first_key; /* of a sun's rays */
    stretches stretches[GN_GROUP];
    gn_group opaque_keys[GN_GROUP];
    gn_bits layered[GN_GROUP]; /* the rays whose lists have been started */
    gn_ray_layers rays[TILE_RAYS];
    gn_knot knots[TILE_RAYS * GN_MAX_RAY_KNOTS], spare[GN_MAX_TEXEL_RAYS * GN_MAX_RAY_KNOTS];
} tracer;

static void visit_own_kinds(gn_beam *beam, gn_visit *visit)
{
    const tracer *self = (tracer *)beam;
    if ((visit->leaf.placement->shape->kind == GN_KIND_SMOKE) == self->job->pass->is_of_media)
        self->visit(beam, visit);
}

GN_INLINE lanes key_at(const tracer *self, lanes t)
{
    const gn_deep_pass *pass = self->job->pass;
    return pass->lens.is_perspective && !pass->is_of_media ? 1 / t : self->first_key - t;
}

GN_INLINE gn_ray_layers *layers_of(tracer *self, int packet, int lane)
{
    gn_ray_layers *ray = &self->rays[packet * GN_GROUP + lane];
    ray->count = self->layered[packet] >> lane & 1 ? ray->count : 0;
    self->layered[packet] |= 1u << lane;
    return ray;
}

static void list_layers(gn_sight *sight, int packet, const gn_layers *layers)
{
    tracer *self = (tracer *)sight;
    const lanes3 *passed = &layers->transmittance;
    lanes start = key_at(self, layers->enter), end = key_at(self, layers->leave);
    GN_EACH_BIT (lane, layers->rays >> layers->part)
        gn_layers_append(layers_of(self, packet, layers->part + lane),
                         (gn_layer){{end[lane], passed->x[lane], passed->y[lane], passed->z[lane]},
                                    start[lane]});
}

static void list_stretches(tracer *self, int packet, int part, gn_bits rays)
{
    const stretches *s = &self->stretches[packet];
    list_layers(&self->sight, packet,
                &(gn_layers){lanes_load(s->enter.at + part), lanes_load(s->leave.at + part),
                             lanes3_load(s->transmittance, part), rays, part});
}

GN_INLINE void keep3(gn_group groups[3], int part, lane_mask mask, lanes3 fresh)
{
    gn_probe_keep(groups[0].at + part, mask, fresh.x);
    gn_probe_keep(groups[1].at + part, mask, fresh.y);
    gn_probe_keep(groups[2].at + part, mask, fresh.z);
}

/* Most cells of a cloud are too faint, or too deep in it, to be worth a layer each. */
static void join_stretches(gn_sight *sight, int packet, const gn_layers *layers)
{
    tracer *self = (tracer *)sight;
    stretches *s = &self->stretches[packet];
    int part = layers->part;
    lanes3 light = lanes3_load(s->light, part), so_far = lanes3_load(s->transmittance, part);
    lanes3 joined = lanes3_multiply(so_far, layers->transmittance);
    lanes loss = lanes3_magnitude(lanes3_sub(light, lanes3_multiply(light, joined)));
    lanes most = lanes_splat(GN_JOINING_SHARE * self->job->pass->tolerance);
    gn_bits follows =
        s->open & layers->rays &
        mask_to_bits(lanes_at_most(lanes_load(s->leave.at + part), layers->enter), part);
    gn_bits joins = follows & mask_to_bits(lanes_at_most(loss, most), part);
    gn_bits starts = layers->rays & ~joins;
    if (starts & s->open)
        list_stretches(self, packet, part, starts & s->open);
    s->open |= starts;

    lane_mask is_new = mask_from_bits(starts, part);
    keep3(s->light, part, is_new, lanes3_splat((float[]){1, 1, 1}));
    keep3(s->light, part, mask_from_bits(starts & follows, part), lanes3_multiply(light, so_far));
    keep3(s->transmittance, part, is_new, layers->transmittance);
    keep3(s->transmittance, part, mask_from_bits(joins, part), joined);
    gn_probe_keep(s->enter.at + part, is_new, layers->enter);
    gn_probe_keep(s->leave.at + part, mask_from_bits(layers->rays, part), layers->leave);
}

static void trace_tile(tracer *self, size_t x, size_t y)
{
    const gn_deep_pass *pass = self->job->pass;
    gn_sight *sight = &self->sight;
    gn_sight_start(sight, pass->world);
    self->visit = sight->beam.visit;
    sight->beam.visit = visit_own_kinds;
    sight->beam.skips_triangles = pass->is_of_media;
    sight->is_from_light = true;
    sight->on_layers = pass->is_of_media ? join_stretches : list_layers;
    self->first_key = (float)(pass->eye_key - gn_sight_look(sight, &pass->lens, x, y));
    gn_bits wanted[GN_GROUP];
    for (int packet = 0; packet < GN_GROUP; packet++) {
        wanted[packet] = GN_WHOLE_GROUP;
        self->layered[packet] = 0;
        if (pass->is_of_media)
            self->stretches[packet] = (stretches){.open = 0};
    }
    gn_sight_trace(sight, wanted);
    for (int packet = 0; packet < GN_GROUP; packet++)
        GN_EACH_PART (part) {
            lane_mask is_hit =
                int_lanes_nonzero(~int_lanes_load(sight->found[packet].placement + part));
            lanes_store(self->opaque_keys[packet].at + part,
                        lanes_select(is_hit, key_at(self, lanes_load(sight->far[packet].at + part)),
                                     lanes_splat(GN_EMPTY_TEXEL)));
            if (pass->is_of_media)
                list_stretches(self, packet, part,
                               self->stretches[packet].open & ((1u << GN_LANES) - 1) << part);
        }
}

/* The number of a texel's sample among the tile's rays. */
GN_INLINE int ray_number(size_t x, size_t y)
{
    return (int)((y / 4 * 4 + x / 4) * GN_GROUP + y % 4 * 4 + x % 4);
}

/* Serves the common texels, which hold nothing, or a single opaque surface. */
GN_INLINE bool make_plain_texel(const tracer *self, const int *numbers, size_t count,
                                gn_deep_texel *texel)
{
    float nearest = -INFINITY, farthest = INFINITY, sum = 0;
    gn_bits layered = 0;
    for (size_t i = 0; i < count; i++) {
        int packet = numbers[i] / GN_GROUP, lane = numbers[i] % GN_GROUP;
        float key = self->opaque_keys[packet].at[lane];
        layered |= self->layered[packet] >> lane & 1;
        nearest = key > nearest ? key : nearest;
        farthest = key < farthest ? key : farthest;
        sum += key / (float)count;
    }
    const gn_knot_rules *rules = &self->job->rules;
    bool is_empty = nearest == GN_EMPTY_TEXEL;
    *texel = (gn_deep_texel){is_empty ? GN_EMPTY_TEXEL : sum, is_empty, 0, 0};
    return !layered && (is_empty || nearest - farthest <= rules->gap + rules->gap_share * nearest);
}

static gn_deep_texel make_texel(tracer *self, const int *numbers, size_t count, size_t first)
{
    gn_ray_layers *rays[GN_MAX_TEXEL_RAYS];
    for (size_t i = 0; i < count; i++) {
        int packet = numbers[i] / GN_GROUP, lane = numbers[i] % GN_GROUP;
        float key = self->opaque_keys[packet].at[lane];
        rays[i] = layers_of(self, packet, lane);
        if (key > GN_EMPTY_TEXEL)
            gn_layers_append(rays[i], (gn_layer){{key, 0, 0, 0}, key});
    }
    gn_knot *knots = self->knots + first;
    size_t length = gn_knots_of_rays(&self->job->rules, rays, count, knots, self->spare);
    if (length == 1)
        return (gn_deep_texel){GN_EMPTY_TEXEL, 1, 0, 0};
    gn_knot last = knots[length - 1];
    bool is_grey = last[1] == last[2] && last[1] == last[3];
    bool is_one_step = is_grey && length == 2 && !self->job->pass->is_of_media;
    return (gn_deep_texel){last[0], is_grey ? last[1] : -1, (uint32_t)first,
                           is_one_step ? 0 : (uint32_t)length};
}

/* The texels of a tile. */
typedef struct patch {
    size_t left, top, right, bottom;
} patch;

/* Gives the number of knots, which are left in the tracer. */
GN_INLINE size_t make_texels(tracer *self, patch area, size_t grid)
{
    const gn_deep_pass *pass = self->job->pass;
    const gn_deep_map *map = pass->map;
    size_t used = 0;
    for (size_t y = area.top; y < area.bottom; y++)
        for (size_t x = area.left; x < area.right; x++) {
            int numbers[GN_MAX_TEXEL_RAYS];
            for (size_t i = 0; i < grid * grid; i++)
                numbers[i] =
                    ray_number((x - area.left) * grid + i % grid, (y - area.top) * grid + i / grid);
            gn_deep_texel texel;
            if (!make_plain_texel(self, numbers, grid * grid, &texel))
                texel = make_texel(self, numbers, grid * grid, used);
            map->texels[y * pass->size + x] = texel;
            if (!pass->is_of_media) {
                float *depth = map->depths.texels + y * (size_t)map->depths.row_length + x;
                depth[0] = texel.count ? self->knots[used + 1][0] : texel.last_key;
                depth[map->depths.layer_length] = texel.last_key;
            }
            used += texel.count;
        }
    return used;
}

static void draw_tile(void *data, size_t tile, void *scratch)
{
    drawing *job = data;
    if (job->is_drawn[tile] || atomic_load(&job->claimed) > job->capacity)
        return;
    const gn_deep_pass *pass = job->pass;
    tracer *self = scratch;
    self->job = job;
    size_t side = GN_TILE_SIDE / pass->grid;
    size_t left = tile % job->tiles_across * side, top = tile / job->tiles_across * side;
    patch area = {left, top, gn_size_min(left + side, pass->size),
                  gn_size_min(top + side, pass->size)};
    trace_tile(self, left * pass->grid, top * pass->grid);
    size_t count =
        pass->grid == 2 ? make_texels(self, area, 2) : make_texels(self, area, pass->grid);

    size_t first = count ? atomic_fetch_add(&job->claimed, count) : 0;
    if (first + count > job->capacity) {
        if (first <= job->capacity)
            atomic_store(&job->filled, first);
        return;
    }
    memcpy(pass->map->knots + first, self->knots, count * sizeof(gn_knot));
    for (size_t y = area.top; count && y < area.bottom; y++)
        for (size_t x = area.left; x < area.right; x++)
            pass->map->texels[y * pass->size + x].first += (uint32_t)first;
    job->is_drawn[tile] = true;
}

static gn_status draw_tiles(drawing *job)
{
    gn_context *context = job->pass->world->context;
    gn_deep_map *map = job->pass->map;
    gn_loop loop = {draw_tile, job, job->tiles_across * job->tiles_across, sizeof(tracer),
                    "deep map"};
    size_t texels = job->pass->size * job->pass->size;
    job->capacity = job->pass->is_of_media ? 4 * texels : texels / 4 + 2;
    job->filled = 2;
    for (;; job->capacity = gn_size_min(2 * job->claimed, GN_MAX_KNOTS)) {
        GN_TRY(GN_RESERVE(context, map->knots, job->capacity));
        map->knots[0] = (gn_knot){1, 1, 1, 1};
        map->knots[1] = (gn_knot){0, 1, 1, 1};
        job->claimed = job->filled;
        GN_TRY(gn_parallel_for(context, &loop));
        map->knot_count = job->claimed;
        if (job->claimed <= job->capacity)
            return GN_OK;
        if (job->capacity >= GN_MAX_KNOTS)
            return GN_FAIL(context, GN_ERROR_LIMIT,
                           "deep: a map would take over 16 GiB; lower 'size' or raise 'tolerance'");
    }
}

gn_status GN_TIERED(gn_draw_deep_map)(const gn_deep_pass *pass)
{
    gn_context *context = pass->world->context;
    const gn_map_frame *frame = &pass->map->frame;
    float gap = SURFACE_GAP * fmaxf(frame->texel_x, frame->texel_y);
    drawing job = {.pass = pass,
                   .rules = {pass->is_of_media, .tolerance = pass->tolerance},
                   .tiles_across = gn_divide_up(pass->size * pass->grid, GN_TILE_SIDE)};
    *(pass->lens.is_perspective ? &job.rules.gap_share : &job.rules.gap) = gap;
    job.is_drawn = gn_allocate_zeroed(context, job.tiles_across * job.tiles_across, sizeof(bool));
    gn_status status = job.is_drawn ? draw_tiles(&job) : GN_ERROR_MEMORY;
    gn_release(context, job.is_drawn);
    return status;
}
