/* A .vox file's scene graph: transforms, groups and shapes, any of which may be hidden, by itself
 * or with its layer. An animated node is read at its first frame. */
#include "formats/io/scan.h"
#include "formats/vox/vox.h"

#include <stdlib.h>

enum {
    DEEPEST_NESTING = 256,
    MOST_VISITS = 1 << 22 /* shared groups multiply, so a small file can describe any number */
};

typedef enum node_kind {
    TRANSFORM,
    GROUP,
    SHAPE,
    LAYER /* numbered apart from the others */
} node_kind;

typedef struct gn_vox_node {
    node_kind kind;
    uint32_t id, layer;
    bool is_hidden;
    gn_transform transform;
    gn_vox_bytes children; /* their ids; for a shape, its model's */
} gn_vox_node;

typedef struct dictionary {
    gn_vox_bytes hidden, rotation, translation; /* `next` is NULL for those that are missing */
} dictionary;

static dictionary read_dictionary(gn_vox_bytes *bytes)
{
    dictionary known = {0};
    for (uint32_t left = gn_vox_integer(bytes); left && !bytes->is_cut_short; left--) {
        gn_vox_bytes key = gn_vox_take(bytes, gn_vox_integer(bytes));
        gn_vox_bytes value = gn_vox_take(bytes, gn_vox_integer(bytes));
        if (gn_vox_is(key, "_hidden"))
            known.hidden = value;
        if (gn_vox_is(key, "_r"))
            known.rotation = value;
        if (gn_vox_is(key, "_t"))
            known.translation = value;
    }
    return known;
}

/* Leaves `numbers` as they are if there is no such value. */
static bool parse_integers(gn_vox_bytes value, int count, int64_t *numbers)
{
    if (!value.next || value.is_cut_short)
        return true;
    char text[64] = "";
    memcpy(text, value.next, gn_size_min((size_t)(value.end - value.next), sizeof text - 1));
    const char *next = text;
    for (int i = 0; next && i < count; i++)
        next = gn_scan_integer(gn_scan_blanks(next), &numbers[i]);
    return next && !*gn_scan_blanks(next);
}

/* A rotation has one 1 or -1 in each row. Its bits are the columns for the first two rows, two bits
 * each, and then the three signs. */
static bool parse_frame(const dictionary *frame, gn_transform *transform)
{
    int64_t bits = 1 << 2, move[3] = {0, 0, 0};
    if (!parse_integers(frame->rotation, 1, &bits) || !parse_integers(frame->translation, 3, move))
        return false;
    int64_t columns[3] = {bits & 3, bits >> 2 & 3};
    if (columns[0] == 3 || columns[1] == 3 || columns[0] == columns[1])
        return false;
    columns[2] = 3 - columns[0] - columns[1];
    *transform = (gn_transform){0};
    for (int row = 0; row < 3; row++) {
        transform->m[row][columns[row]] = bits >> (4 + row) & 1 ? -1 : 1;
        transform->m[row][3] = (double)move[row];
    }
    return gn_transform_is_usable(transform);
}

static gn_status read_transform(const gn_vox *vox, gn_vox_bytes *content, gn_vox_node *node)
{
    node->children = gn_vox_take(content, sizeof(uint32_t));
    gn_vox_integer(content); /* reserved */
    node->layer = gn_vox_integer(content);
    dictionary frame = gn_vox_integer(content) ? read_dictionary(content) : (dictionary){0};
    if (parse_frame(&frame, &node->transform))
        return GN_OK;
    return GN_DAMAGED(vox->reader, "node %u has a damaged rotation or translation", node->id);
}

gn_status gn_vox_read_node(gn_vox *vox, gn_vox_bytes name, gn_vox_bytes *content)
{
    static const char *const names[] = {
        [TRANSFORM] = "nTRN", [GROUP] = "nGRP", [SHAPE] = "nSHP", [LAYER] = "LAYR"};
    node_kind kind = 0;
    while (!gn_vox_is(name, names[kind]))
        if (++kind == GN_COUNT(names))
            return GN_OK;
    GN_TRY(GN_RESERVE(vox->reader->context, vox->nodes, vox->node_count + 1));
    gn_vox_node *node = &vox->nodes[vox->node_count++];
    *node =
        (gn_vox_node){kind, gn_vox_integer(content), GN_NONE, .transform = gn_transform_identity()};
    node->is_hidden = gn_vox_is(read_dictionary(content).hidden, "1");
    if (kind == TRANSFORM)
        return read_transform(vox, content, node);
    size_t count = kind == LAYER ? 0 : gn_vox_integer(content);
    node->children =
        gn_vox_take(content, (kind == SHAPE ? gn_size_min(count, 1) : count) * sizeof(uint32_t));
    return GN_OK;
}

/* By id, with the layers last. */
static int compare_nodes(const void *first, const void *second)
{
    const gn_vox_node *a = first, *b = second;
    int order = (a->kind == LAYER) - (b->kind == LAYER);
    return order ? order : (a->id > b->id) - (a->id < b->id);
}

static const gn_vox_node *find_node(const gn_vox *vox, node_kind kind, uint32_t id)
{
    return bsearch(&(gn_vox_node){.kind = kind, .id = id}, vox->nodes, vox->node_count,
                   sizeof *vox->nodes, compare_nodes);
}

/* `place` is of the model's middle, rounded down to a whole voxel, or NULL to leave it as it is. */
static gn_status show_model(gn_vox *vox, uint32_t id, const gn_transform *place)
{
    if (id >= vox->model_count || !vox->models[id].voxels)
        return GN_DAMAGED(vox->reader, "model %u is missing", id);
    gn_vox_model *model = &vox->models[id];
    if (model->mesh == GN_NONE)
        GN_TRY(gn_model_add_painted_voxels(vox->reader->model, model->voxels, model->count,
                                           (const float(*)[3])vox->palette, &model->mesh));
    gn_transform transform = gn_transform_identity();
    if (place) {
        for (int axis = 0; axis < 3; axis++)
            transform.m[axis][3] = -floor(model->size[axis] / 2.0);
        transform = gn_transform_compose(place, &transform);
    }
    return gn_model_add_instance(vox->reader->model, model->mesh, &transform);
}

static gn_status show_node(gn_vox *vox, uint32_t id, const gn_transform *parent, int depth,
                           size_t *visits)
{
    const gn_vox_node *node = find_node(vox, GROUP, id);
    if (!node)
        return GN_DAMAGED(vox->reader, "node %u is missing", id);
    if (depth > DEEPEST_NESTING)
        return GN_DAMAGED(vox->reader, "node %u is inside itself, or nested more than %d deep", id,
                          DEEPEST_NESTING);
    if (++*visits > MOST_VISITS)
        return GN_READ_FAIL(vox->reader, GN_ERROR_LIMIT, "its scene has more than %d nodes",
                            MOST_VISITS);
    const gn_vox_node *layer = find_node(vox, LAYER, node->layer);
    if (node->is_hidden || (layer && layer->is_hidden))
        return GN_OK;
    gn_transform place = gn_transform_compose(parent, &node->transform);
    for (gn_vox_bytes children = node->children; children.next < children.end;) {
        uint32_t child = gn_vox_integer(&children);
        GN_TRY(node->kind == SHAPE ? show_model(vox, child, &place)
                                   : show_node(vox, child, &place, depth + 1, visits));
    }
    return GN_OK;
}

gn_status gn_vox_show(gn_vox *vox)
{
    if (vox->node_count)
        qsort(vox->nodes, vox->node_count, sizeof *vox->nodes, compare_nodes);
    if (vox->node_count && vox->nodes[0].kind != LAYER)
        return show_node(vox, vox->nodes[0].id, (gn_transform[]){gn_transform_identity()}, 0,
                         &(size_t){0});
    if (vox->model_count > 1)
        gn_reader_report(vox->reader, GN_OK,
                         "its %zu models are the frames of an animation; the first is shown",
                         vox->model_count);
    return show_model(vox, 0, NULL);
}
