/* A GLB file with a bake. Other inputs than glTF are first made into a document, so that one editor
 * serves all. */
#include "formats/glb/edit.h"

#include "formats/load/load.h"
#include "formats/load/placement.h"

#include <gnomon/animation.h>

#include <stdio.h>

static gn_status make_document(const gn_model *model, const char *path, gn_file *file)
{
    gn_glb glb;
    gn_output_file made = {.context = model->context, .is_in_memory = true};
    gn_glb_open(model->context, path, NULL, &glb);
    gn_status status = gn_glb_add_model(&glb, model, NULL);
    if (status == GN_OK)
        status = gn_glb_serialize(&glb, &made);
    gn_glb_close(&glb);
    *file = (gn_file){made.memory, made.size};
    return status;
}

/* `name` becomes what messages call the document. */
static gn_status find_document(const gn_model *model, const char *source, const char *path,
                               char name[PATH_MAX], gn_file *file)
{
    gn_placement placement;
    snprintf(name, PATH_MAX, "%s", source ? source : "");
    if (source)
        GN_TRY(gn_placement_split(&(gn_reader){.context = model->context}, name, &placement));
    if (gn_path_is_gltf(name))
        return gn_file_read(model->context, name, file);
    snprintf(name, PATH_MAX, "%s", path);
    if (gn_model_clip_count(model))
        gn_report(model->context, GN_OK,
                  "%s: only a lone glTF input keeps its animation; bake what stands still by "
                  "itself, and add the rest when you render",
                  path);
    return make_document(model, path, file);
}

static gn_status add_bake(gn_glb_edit *edit, const gn_bake *bake, gn_bake_slot slot)
{
    gn_baked_primitive *primitives =
        gn_allocate(edit->glb.context, bake->part_count, sizeof *primitives);
    if (!primitives)
        return GN_ERROR_MEMORY;
    gn_glb_remove_bake(edit);
    gn_status status = gn_glb_bake_meshes(edit, bake, primitives);
    if (status == GN_OK)
        status = gn_glb_bake_materials(edit, bake, slot, primitives);
    gn_release(edit->glb.context, primitives);
    GN_TRY(status);
    return gn_glb_edit_save(edit);
}

gn_status gn_glb_write_bake(const gn_bake *bake, const char *path, const gn_bake_output *output)
{
    gn_context *context = bake->model->context;
    char name[PATH_MAX];
    gn_file file = {0};
    gn_status status = find_document(bake->model, output->source, path, name, &file);
    if (status == GN_OK) {
        gn_glb_edit edit;
        status = gn_glb_edit_open(context, name, &file, path, &edit);
        if (status == GN_OK)
            status = add_bake(&edit, bake, output->slot);
        gn_glb_edit_close(&edit);
    }
    gn_release(context, file.bytes);
    return status;
}
