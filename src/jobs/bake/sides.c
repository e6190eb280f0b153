/* Decides which side of each triangle is seen, where the file's word cannot be right. A patch is
 * the triangles that are joined along edges which only two share. Neighbours in it that face
 * opposite ways cannot both be right, so the larger area wins. A whole patch is then turned over if
 * it is a solid wound at random that came out inside out, or a ground that faces down.
 *
 * Whatever faces inward with one accord may be a room, and keeps its sides. */
#include "jobs/bake/sheet.h"

#include "model/model.h"

#include <string.h>

#define GROUND_SLACK 1e-3 /* of the diagonal: how far over the lowest point a ground may begin */

/* Cosines. */
#define SAME_PLANE 0.999f
#define DOUBLED 0.5f /* triangles on the same side of an edge lie on each other */
#define SMOOTH 0.75f /* between neighbours that meet in no crease */
#define LEVEL 0.98   /* of a ground's mean normal */
#define UPRIGHT 0.2f /* between a wall's normal and the up axis */

/* Shares of a patch's area. */
#define JUMBLED 0.25   /* if so much disagrees, the winding says nothing */
#define MOST_WALL 0.02 /* of a ground */

/* A shell round a hollow with up to so many times its area is the outside of its walls. */
#define THICKEST_WALLS 4

enum {
    MOST_COMPARISONS = 1 << 26 /* between patches */
};

typedef enum verdict {
    UNSEEN,
    KEPT,
    TURNED
} verdict;

/* Its sums are of the triangles as their verdicts would leave them. */
typedef struct patch {
    uint32_t first, count; /* among the members */
    gn_bounds bounds;      /* from the sheet's origin */
    double area, turned_area, wall_area;
    double rim;     /* the length of its open edges */
    gn_vec3 facing; /* the sum of its normals, each times its area */
    bool is_torn;   /* neighbours disagree where it is smooth, which nobody means */
} patch;

typedef struct judge {
    const gn_model *model;
    gn_sheet *sheet;
    int up;
    uint32_t *mates, *members;
    uint8_t *verdicts; /* of each triangle */
    patch *patches;
    size_t patch_count;
} judge;

static gn_float4 facing_of(const judge *j, uint32_t triangle)
{
    gn_float4 facet = j->sheet->facets[triangle];
    return j->verdicts[triangle] == TURNED ? facet * (gn_float4){-1, -1, -1, 1} : facet;
}

static void reverse(const judge *j, patch *p)
{
    for (const uint32_t *t = j->members + p->first; t < j->members + p->first + p->count; t++)
        j->verdicts[*t] = j->verdicts[*t] == TURNED ? KEPT : TURNED;
    p->turned_area = p->area - p->turned_area;
    p->facing = gn_vec3_scale(p->facing, -1);
}

/* Neighbours face the same way if they run along their edge in opposite directions. */
static bool is_disputed(const judge *j, uint32_t edge)
{
    uint32_t mate = j->mates[edge];
    return mate != GN_NONE && gn_edge_origin(j->sheet, mate) == gn_edge_origin(j->sheet, edge);
}

/* Between the triangles at an edge, as the file has them. */
static float cosine_at(const judge *j, uint32_t edge)
{
    return gn_float4_dot(j->sheet->facets[edge / 3], j->sheet->facets[j->mates[edge] / 3]);
}

static void visit(const judge *j, uint32_t triangle, patch *p)
{
    const gn_sheet *sheet = j->sheet;
    bool is_turned = j->verdicts[triangle] == TURNED;
    gn_float4 facing = facing_of(j, triangle);
    p->area += facing[3];
    p->turned_area += is_turned ? facing[3] : 0;
    p->wall_area += fabsf(facing[j->up]) < UPRIGHT ? facing[3] : 0;
    p->facing = gn_vec3_step(p->facing, gn_float4_to_vec3(facing), facing[3]);
    for (uint32_t edge = 3 * triangle; edge < 3 * triangle + 3; edge++) {
        gn_float4 corner = gn_sheet_corner(sheet, edge);
        p->bounds = gn_bounds_include(p->bounds, gn_float4_to_vec3(corner));
        uint32_t mate = j->mates[edge];
        bool disagrees = is_disputed(j, edge);
        p->is_torn |= disagrees && cosine_at(j, edge) < -SMOOTH;
        if (mate == GN_NONE || (disagrees && cosine_at(j, edge) > DOUBLED)) {
            gn_float4 along = gn_sheet_corner(sheet, gn_edge_next(edge)) - corner;
            p->rim += sqrtf(gn_float4_dot(along, along));
        } else if (j->verdicts[mate / 3] == UNSEEN) {
            j->verdicts[mate / 3] = disagrees != is_turned ? TURNED : KEPT;
            j->members[p->first + p->count++] = mate / 3;
        }
    }
}

/* A scan has small holes, and still counts. */
static bool is_closed(const patch *p)
{
    return p->rim * p->rim < 4 * p->area;
}

static bool is_jumbled(const patch *p)
{
    return p->is_torn && p->turned_area > JUMBLED * p->area;
}

/* By the sign of the volume that it encloses. */
static bool faces_inward(const judge *j, const patch *p)
{
    gn_float4 middle = gn_float4_from_vec3(gn_bounds_centre(p->bounds));
    double volume = 0;
    for (const uint32_t *t = j->members + p->first; t < j->members + p->first + p->count; t++) {
        gn_float4 facing = facing_of(j, *t);
        volume += (double)facing[3] *
                  gn_float4_dot(facing, gn_sheet_corner(j->sheet, 3 * (size_t)*t) - middle);
    }
    return volume < -1e-3 * p->area * sqrt(p->area); /* a sheet with two sides has none */
}

static bool holds_point(const judge *j, const patch *p, gn_vec3 point)
{
    point = gn_vec3_sub(point, j->sheet->origin);
    return gn_bounds_contain(p->bounds, (gn_bounds){point, point});
}

static bool holds_lamp_or_camera(const judge *j, const patch *p)
{
    const gn_model *model = j->model;
    bool holds = false;
    for (const gn_light *light = model->lights; light < model->lights + model->light_count; light++)
        holds |= light->kind != GN_LIGHT_SUN && light->kind != GN_LIGHT_SKY &&
                 holds_point(j, p, light->position);
    for (size_t i = 0; i < model->camera_count; i++)
        holds |= holds_point(j, p, model->cameras[i].camera.eye);
    return holds;
}

static patch grow_patch(const judge *j, uint32_t seed, uint32_t first)
{
    patch p = {first, 1, .bounds = gn_bounds_empty()};
    j->members[first] = seed;
    j->verdicts[seed] = KEPT;
    for (uint32_t i = first; i < first + p.count; i++)
        visit(j, j->members[i], &p);
    return p;
}

/* Forgets a patch, and parts it at the creases where its triangles disagree. */
static void break_up(const judge *j, const patch *p)
{
    for (const uint32_t *t = j->members + p->first; t < j->members + p->first + p->count; t++) {
        j->verdicts[*t] = UNSEEN;
        for (uint32_t edge = 3 * *t; edge < 3 * *t + 3; edge++)
            if (is_disputed(j, edge) && cosine_at(j, edge) >= -SMOOTH) {
                j->mates[j->mates[edge]] = GN_NONE;
                j->mates[edge] = GN_NONE;
            }
    }
}

/* Only in an empty, closed shape do the sides have to agree. Elsewhere a room's inward walls may be
 * joined to the ground outside, or to a roof. */
static gn_status find_patches(judge *j)
{
    const gn_sheet *sheet = j->sheet;
    for (uint32_t seed = 0, done = 0; seed < sheet->triangle_count; seed++) {
        if (j->verdicts[seed] != UNSEEN || !gn_sheet_has_area(sheet, seed))
            continue;
        patch p = grow_patch(j, seed, done);
        if (p.turned_area > 0 && (!is_closed(&p) || holds_lamp_or_camera(j, &p))) {
            break_up(j, &p);
            p = grow_patch(j, seed, done);
        }
        if (2 * p.turned_area > p.area)
            reverse(j, &p);
        GN_TRY(GN_RESERVE(sheet->context, j->patches, j->patch_count + 1));
        j->patches[j->patch_count++] = p;
        done += p.count;
    }
    return GN_OK;
}

/* Whether it has furniture, or is the inside of thick walls. Among very many patches, only those
 * that are near it in the file are looked at. */
static bool is_nested(const judge *j, const patch *p)
{
    size_t index = (size_t)(p - j->patches), reach = MOST_COMPARISONS / j->patch_count + 8;
    const patch *end = j->patches + gn_size_min(index + reach, j->patch_count);
    for (const patch *other = p - gn_size_min(index, reach); other < end; other++)
        if (other != p && (gn_bounds_contain(p->bounds, other->bounds) ||
                           (gn_bounds_contain(other->bounds, p->bounds) && is_closed(other) &&
                            other->area < THICKEST_WALLS * p->area)))
            return true;
    return false;
}

static bool is_inside_out(const judge *j, const patch *p)
{
    return is_jumbled(p) && is_closed(p) && faces_inward(j, p) && !holds_lamp_or_camera(j, p) &&
           !is_nested(j, p);
}

/* A closed shape faces up as much as down, and so does a room. Only a ground that is wound the
 * wrong way faces down over most of its footprint. */
static bool faces_down(const judge *j, gn_bounds bounds, double upward)
{
    gn_vec3 size = gn_bounds_size(bounds);
    return -upward > size.x * gn_vec3_get(size, 3 - j->up) / 2;
}

/* With walls, what faces down is a ceiling. */
static bool is_level(const judge *j, const patch *p)
{
    return p->wall_area < MOST_WALL * p->area &&
           fabs(gn_vec3_get(p->facing, j->up)) > LEVEL * gn_vec3_length(p->facing);
}

static double slack_of(gn_bounds bounds)
{
    return GROUND_SLACK * gn_vec3_length(gn_bounds_size(bounds));
}

/* Says whether it turned any. */
static bool right_grounds(const judge *j)
{
    gn_bounds all = j->sheet->bounds;
    double upward = 0;
    for (size_t i = 0; i < j->patch_count; i++)
        upward += gn_vec3_get(j->patches[i].facing, j->up);
    bool is_overturned = gn_vec3_get(gn_bounds_size(all), j->up) > 0 && faces_down(j, all, upward);
    double level = gn_vec3_get(gn_vec3_sub(all.min, j->sheet->origin), j->up) + slack_of(all);
    bool has_turned = false;
    for (patch *p = j->patches; p < j->patches + j->patch_count; p++)
        if ((is_overturned || is_jumbled(p)) && gn_vec3_get(p->bounds.min, j->up) < level &&
            is_level(j, p) && faces_down(j, p->bounds, gn_vec3_get(p->facing, j->up)) &&
            !holds_lamp_or_camera(j, p)) {
            reverse(j, p);
            has_turned = true;
        }
    return has_turned;
}

/* A floor that faces up between walls that face outward is meant so. */
static bool is_floor(const judge *j, const patch *p, uint32_t triangle)
{
    return j->sheet->facets[triangle][j->up] > SAME_PLANE && 2 * p->turned_area <= p->area &&
           gn_sheet_corner(j->sheet, 3 * (size_t)triangle)[j->up] <
               gn_vec3_get(p->bounds.min, j->up) + slack_of(p->bounds);
}

static size_t carry_out(const judge *j)
{
    size_t count = 0;
    for (const patch *p = j->patches; p < j->patches + j->patch_count; p++)
        for (const uint32_t *t = j->members + p->first; t < j->members + p->first + p->count; t++)
            if (j->verdicts[*t] == TURNED && !is_floor(j, p, *t)) {
                gn_sheet_turn_over(j->sheet, *t);
                count++;
            }
    return count;
}

static gn_status orient(judge *j)
{
    gn_context *context = j->sheet->context;
    size_t count = j->sheet->triangle_count;
    GN_TRY(GN_RESERVE(context, j->mates, 3 * count));
    GN_TRY(GN_RESERVE(context, j->members, count));
    GN_TRY(GN_RESERVE(context, j->verdicts, count));
    memset(j->verdicts, UNSEEN, count);
    GN_TRY(gn_sheet_find_mates(j->sheet, j->mates));
    GN_TRY(find_patches(j));
    for (size_t i = 0; i < j->patch_count; i++)
        if (is_inside_out(j, &j->patches[i]))
            reverse(j, &j->patches[i]);
    bool has_turned_ground = right_grounds(j);
    size_t turned = carry_out(j);
    if (turned)
        gn_report(context, GN_OK,
                  "%zu of the %zu triangles face the wrong way, and are baked on their backs%s",
                  turned, count,
                  has_turned_ground ? "; the ground faces down, and its upper side is baked" : "");
    return GN_OK;
}

gn_status gn_sheet_orient(const gn_model *model, gn_sheet *sheet)
{
    judge j = {model, sheet, .up = model->up == GN_UP_Z ? 2 : 1};
    gn_status status = orient(&j);
    void *blocks[] = {j.mates, j.members, j.verdicts, j.patches};
    for (size_t i = 0; i < GN_COUNT(blocks); i++)
        gn_release(sheet->context, blocks[i]);
    return status;
}
