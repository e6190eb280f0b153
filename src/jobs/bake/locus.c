/* A texel is shaded at its centre if that lies on the surface, and otherwise at the nearest point
 * that does. No point is ever placed beyond a chart's rim, where it might be behind a wall. */
#include "jobs/bake/locus.h"

#include "jobs/smooth.h"

#define INSET 0.01f          /* of a texel; */
#define LEAST_INSET 0x1p-19f /* or of the largest coordinate, which is well above its rounding */
#define GREATEST_INSET 0.2f  /* of a triangle's height */

enum {
    LONGEST_WALK = 16
};

static void prepare_texture(const gn_uv uvs[3], float area, gn_locus_facet *facet)
{
    for (int i = 0; i < 3; i++)
        facet->uvs[i] = uvs[i];
    gn_uv a = gn_uv_sub(uvs[1], uvs[0]), b = gn_uv_sub(uvs[2], uvs[0]);
    float turn = gn_uv_cross(a, b);
    if (!(fabsf(turn) > 1e-12f)) {
        facet->first = (gn_float4){1, 1, 1} / 3;
        return;
    }
    facet->texel_length = sqrtf(2 * area / fabsf(turn));
    facet->first = (gn_float4){1, 0, 0};
    facet->across = (gn_float4){a.y - b.y, b.y, -a.y} / turn;
    facet->down = (gn_float4){b.x - a.x, -b.x, a.x} / turn;
}

void gn_locus_facet_prepare(const gn_sheet *sheet, uint32_t triangle, gn_locus_facet *facet)
{
    size_t first = 3 * (size_t)triangle;
    float area = sheet->facets[triangle][3], least_cosine = 1;
    facet->triangle = triangle;
    facet->facing = sheet->facets[triangle] * (gn_float4){1, 1, 1, 0};
    facet->across = facet->down = facet->least = (gn_float4){0};
    facet->texel_length = 0;
    for (size_t i = 0; i < 3; i++) {
        facet->corners[i] = gn_sheet_corner(sheet, first + i);
        gn_float4 normal = gn_float4_load(sheet->normals + 3 * (size_t)sheet->indices[first + i]);
        float cosine = gn_float4_dot(normal, facet->facing);
        facet->normals[i] = cosine == 0 ? facet->facing : normal * copysignf(1, cosine);
        least_cosine = cosine == 0 ? least_cosine : gn_lesser(least_cosine, fabsf(cosine));
    }
    facet->is_curved = least_cosine > GN_LEAST_CURVED_COSINE && least_cosine < 0.999999f;
    if (sheet->uvs)
        prepare_texture(sheet->uvs + first, area, facet);

    float inset = gn_greater(INSET * facet->texel_length, LEAST_INSET * sheet->reach);
    for (int i = 0; i < 3; i++) {
        gn_float4 far_edge = facet->corners[(i + 1) % 3] - facet->corners[(i + 2) % 3];
        facet->least[i] = gn_lesser(inset * sqrtf(gn_float4_dot(far_edge, far_edge)) / (2 * area),
                                    GREATEST_INSET);
    }
}

gn_float4 gn_locus_inset(const gn_locus_facet *facet, gn_float4 weights)
{
    weights = facet->least + gn_float4_positive_part(weights - facet->least);
    return weights / (weights[0] + weights[1] + weights[2]);
}

gn_float4 gn_locus_weights_outside(const gn_locus_facet *facet, gn_uv uv, gn_float4 weights)
{
    gn_float4 nearest = weights;
    float least_square = INFINITY;
    for (int i = 0; i < 3; i++) {
        int from = (i + 1) % 3, to = (i + 2) % 3;
        if (weights[i] >= 0)
            continue;
        float square, along = gn_segment_nearest(facet->uvs[from], facet->uvs[to], uv, &square);
        if (square < least_square) {
            least_square = square;
            nearest[i] = 0;
            nearest[from] = 1 - along;
            nearest[to] = along;
        }
    }
    return gn_locus_inset(facet, nearest);
}

gn_locus gn_locus_find_near(const gn_sheet *sheet, uint32_t triangle, gn_uv uv,
                            gn_locus_facet *facet)
{
    for (int step = 0; step < LONGEST_WALK; step++) {
        if (facet->triangle != triangle)
            gn_locus_facet_prepare(sheet, triangle, facet);
        gn_float4 weights = gn_locus_weights(facet, uv);
        for (uint32_t i = 0; i < 3 && triangle == facet->triangle; i++) {
            uint32_t far_edge = 3 * triangle + (i + 1) % 3;
            if (weights[i] < 0 && !gn_sheet_is_rim(sheet, far_edge))
                triangle = sheet->twins[far_edge] / 3;
        }
        if (triangle == facet->triangle)
            break;
    }
    return gn_locus_find(sheet, triangle, uv, facet);
}
