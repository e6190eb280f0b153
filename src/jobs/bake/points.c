/* The points at which a bake is shaded. */
#include "jobs/bake/bake.h"

#include "base/parallel.h"

enum {
    BLOCK = 8192,
    KEPT_FACETS = 256
};

typedef struct placing {
    const gn_point_list *list;
    size_t first, count;
    float *positions, *normals;
} placing;

/* A vertex that no triangle with an area has is a hole. */
static gn_locus vertex_site(const gn_baker *baker, size_t vertex, gn_locus_facet *facet)
{
    uint32_t corner = baker->vertex_corners[vertex];
    if (corner == GN_NONE)
        return (gn_locus){.position = {NAN, NAN, NAN}};
    gn_locus_facet_prepare(&baker->sheet, corner / 3, facet);
    gn_float4 weights = {0};
    weights[corner % 3] = 1;
    return gn_locus_blend(facet, gn_locus_inset(facet, weights));
}

/* A Fibonacci lattice, turned through the texel's centre so that the centre is its mean. */
static gn_locus sample_site(const gn_point_list *list, size_t index, gn_locus_facet *facet)
{
    const gn_coverage *texels = &list->baker->texels;
    uint32_t texel = list->texels[index / list->samples];
    float rank = (float)(index % list->samples) - (float)(list->samples - 1) / 2;
    float turns = rank * (float)GN_GOLDEN_SECTION;
    gn_uv uv = gn_texel_centre(texels, texel);
    uv.x += rank / (float)list->samples;
    uv.y += turns - rintf(turns);
    return gn_locus_find_near(texels->sheet, texels->owners[texel], uv, facet);
}

static inline void store_site(const placing *job, size_t i, gn_locus site)
{
    i = job->list->is_folded ? gn_fold(i) : i;
    if (job->positions)
        gn_float4_store(site.position + site.lift, job->positions + 3 * i);
    if (job->normals)
        gn_float4_store(site.normal, job->normals + 3 * i);
}

static void place_block(void *data, size_t block, void *scratch)
{
    const placing job = *(const placing *)data;
    const gn_point_list list = *job.list;
    const gn_coverage texels = list.baker->texels;
    gn_locus_facet *facets = scratch; /* those met lately */
    for (size_t i = 0; i < KEPT_FACETS; i++)
        facets[i].triangle = GN_NONE;
    size_t i = block * BLOCK, end = gn_size_min(i + BLOCK, job.count);
    for (; !list.texels && i < end; i++)
        store_site(&job, i, vertex_site(list.baker, job.first + i, facets));
    for (; list.samples > 1 && i < end; i++)
        store_site(&job, i, sample_site(&list, job.first + i, facets));
    for (; i < end; i++) {
        uint32_t texel = list.texels[job.first + i], owner = texels.owners[texel];
        store_site(&job, i,
                   gn_locus_find(texels.sheet, owner, gn_texel_centre(&texels, texel),
                                 &facets[owner % KEPT_FACETS]));
    }
}

/* NOLINTBEGIN(readability-non-const-parameter): the loop writes them */
gn_status gn_point_list_place(const gn_point_list *list, size_t first, size_t count,
                              float *positions, float *normals)
/* NOLINTEND(readability-non-const-parameter) */
{
    placing job = {list, first, count, positions, normals};
    return gn_parallel_for(list->baker->sheet.context,
                           &(gn_loop){.body = place_block,
                                      .data = &job,
                                      .count = gn_divide_up(count, BLOCK),
                                      .scratch_size = KEPT_FACETS * sizeof(gn_locus_facet)});
}

gn_status gn_bake_points(const gn_bake *bake, gn_vec3 *origin, float *positions, float *normals,
                         uint32_t *places)
{
    if (!bake)
        return GN_ERROR_ARGUMENT;
    const gn_baker *baker = (const gn_baker *)bake;
    if (origin)
        *origin = baker->sheet.origin;
    for (uint32_t i = 0; places && i < bake->point_count; i++)
        places[i] = bake->size ? baker->texels.order[i] : i;
    return gn_point_list_place(&(gn_point_list){baker, baker->texels.order, .samples = 1}, 0,
                               bake->point_count, positions, normals);
}
