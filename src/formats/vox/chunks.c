/* Walks a .vox file's chunks, and reads its models and palette. */
#include "formats/vox/vox.h"

enum {
    MOST_VOXELS_ACROSS = 256,
    CUBE_COLORS = 215,
    RAMP_COLORS = 10
};

/* The palette of a file that has none: the 6 x 6 x 6 colour cube from white down, without black,
 * then ramps of red, green, blue and grey through the ten levels of 0 to 15 that the cube lacks. */
static void make_default_palette(gn_vox *vox)
{
    for (int i = 0; i < CUBE_COLORS; i++) {
        const int steps[3] = {i / 36, i / 6 % 6, i % 6};
        for (int channel = 0; channel < 3; channel++)
            vox->palette[1 + i][channel] = gn_color_linear(1 - steps[channel] / 5.0);
    }
    for (int i = 0; i < 4 * RAMP_COLORS; i++) {
        int ramp = i / RAMP_COLORS, level = 14 - i % RAMP_COLORS * 3 / 2;
        for (int channel = 0; channel < 3; channel++)
            vox->palette[1 + CUBE_COLORS + i][channel] =
                ramp == channel || ramp == 3 ? gn_color_linear(level / 15.0) : 0;
    }
}

static void read_palette(gn_vox *vox, gn_vox_bytes *content)
{
    for (int paint = 1; paint < GN_PALETTE_SIZE; paint++) {
        uint32_t rgba = gn_vox_integer(content);
        for (int channel = 0; channel < 3; channel++)
            vox->palette[paint][channel] = gn_color_linear((rgba >> 8 * channel & 255) / 255.0);
    }
}

static gn_status read_size(gn_vox *vox, gn_vox_bytes *content)
{
    GN_TRY(GN_RESERVE(vox->reader->context, vox->models, vox->model_count + 1));
    gn_vox_model *model = &vox->models[vox->model_count++];
    *model = (gn_vox_model){.mesh = GN_NONE};
    for (int axis = 0; axis < 3; axis++)
        if ((model->size[axis] = gn_vox_integer(content)) > MOST_VOXELS_ACROSS)
            return GN_DAMAGED(vox->reader, "model %zu is %u voxels across; the format allows %d",
                              vox->model_count - 1, model->size[axis], MOST_VOXELS_ACROSS);
    return GN_OK;
}

static gn_status read_voxels(gn_vox *vox, gn_vox_bytes *content)
{
    gn_vox_model *model = vox->model_count ? &vox->models[vox->model_count - 1] : NULL;
    if (!model || model->voxels)
        return GN_DAMAGED(vox->reader, "an XYZI chunk has no SIZE chunk before it");
    size_t count = gn_vox_integer(content);
    gn_vox_bytes list = gn_vox_take(content, count * sizeof *model->voxels);
    model->voxels = (const gn_painted_voxel *)list.next;
    model->count = list.is_cut_short ? 0 : count;
    for (size_t i = 0; i < model->count; i++) {
        const uint8_t *at = model->voxels[i].at;
        if (at[0] >= model->size[0] || at[1] >= model->size[1] || at[2] >= model->size[2])
            return GN_DAMAGED(vox->reader,
                              "model %zu has a voxel at (%u, %u, %u), outside its %u x %u x %u",
                              vox->model_count - 1, at[0], at[1], at[2], model->size[0],
                              model->size[1], model->size[2]);
    }
    return GN_OK;
}

static gn_status read_content(gn_vox *vox, gn_vox_bytes name, gn_vox_bytes *content)
{
    if (gn_vox_is(name, "SIZE"))
        return read_size(vox, content);
    if (gn_vox_is(name, "XYZI"))
        return read_voxels(vox, content);
    if (!gn_vox_is(name, "RGBA"))
        return gn_vox_read_node(vox, name, content);
    read_palette(vox, content);
    return GN_OK;
}

typedef struct chunk {
    gn_vox_bytes name, content, children;
} chunk;

static chunk take_chunk(gn_vox_bytes *bytes)
{
    chunk taken = {.name = gn_vox_take(bytes, 4)};
    size_t content_size = gn_vox_integer(bytes), children_size = gn_vox_integer(bytes);
    taken.content = gn_vox_take(bytes, content_size);
    taken.children = gn_vox_take(bytes, children_size);
    return taken;
}

static gn_status read_file(gn_vox *vox, const gn_file *file)
{
    gn_vox_bytes all = {file->bytes, file->bytes + file->size, false};
    if (!gn_vox_is(gn_vox_take(&all, 4), "VOX "))
        return GN_DAMAGED(vox->reader, "this is not a MagicaVoxel file");
    gn_vox_integer(&all); /* the version, which changes nothing that is read here */
    chunk main = take_chunk(&all);
    if (all.is_cut_short)
        return GN_DAMAGED(vox->reader, "the file is truncated: it has only %zu bytes", file->size);
    while (main.children.next < main.children.end) {
        size_t start = (size_t)(main.children.next - file->bytes);
        chunk next = take_chunk(&main.children);
        if (!main.children.is_cut_short)
            GN_TRY(read_content(vox, next.name, &next.content));
        if (main.children.is_cut_short || next.content.is_cut_short)
            return GN_DAMAGED(vox->reader, "the chunk at byte %zu claims more than it holds",
                              start);
    }
    if (vox->model_count == 0)
        return GN_DAMAGED(vox->reader, "it holds no model");
    return gn_vox_show(vox);
}

gn_status gn_vox_read(gn_reader *reader)
{
    gn_file file;
    GN_TRY(gn_file_read(reader->context, reader->path, &file));
    gn_vox vox = {.reader = reader};
    make_default_palette(&vox);
    reader->model->up = GN_UP_Z;
    gn_status status = read_file(&vox, &file);
    gn_release(reader->context, vox.nodes);
    gn_release(reader->context, vox.models);
    gn_release(reader->context, file.bytes);
    return status;
}
