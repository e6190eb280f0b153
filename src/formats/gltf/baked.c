/* Reads the record that formats/glb/baked_materials.c leaves in a file's extras. */
#include "formats/gltf/gltf.h"

#include "model/baked.h"

#include <string.h>

/* Extras may be of any type. */
gn_json gn_gltf_record(gn_json owner)
{
    const gn_json_value *record = gn_json_find(gn_json_find(owner.value, "extras"), GN_GLTF_RECORD);
    owner.value = gn_json_is(record, GN_JSON_OBJECT) ? record : NULL;
    return owner;
}

static gn_status read_layer(gn_gltf *gltf, gn_json reference, uint32_t *texture)
{
    gn_material holder = gn_material_plain();
    GN_TRY(gn_gltf_read_texture(gltf, reference, &holder));
    *texture = holder.texture;
    if (*texture == GN_NONE)
        return GN_JSON_DAMAGED(reference, "a texture of its bake cannot be read");
    return GN_OK;
}

static gn_status read_light(gn_gltf *gltf, gn_json json, uint32_t *mask)
{
    gn_relay relay;
    gn_light light;
    const char *spec = gn_json_string(json, "spec", "");
    GN_TRY(gltf->document.status);
    if (gn_light_parse(gn_relay_open(&relay, gltf->reader, "its bake"), spec, &light) != GN_OK)
        return GN_ERROR_FORMAT;
    GN_TRY(gn_model_add_light(gltf->reader->model, &light));
    return read_layer(gltf, json, mask);
}

gn_status gn_gltf_read_bake(gn_gltf *gltf)
{
    gn_model *model = gltf->reader->model;
    gn_json record = gn_gltf_record(gltf->root);
    if (!gltf->reader->separates_bake || !record.value || model->mesh_count)
        return GN_OK;
    const char *name = gn_json_string(record, "pass", "");
    gn_bake_pass pass = GN_BAKE_LIGHT;
    while (pass != GN_BAKE_AUTO && strcmp(name, gn_bake_pass_names()[pass]) != 0)
        pass--;
    size_t count = pass == GN_BAKE_OCCLUSION ? 0 : gn_json_count(record, "lights");
    double white = gn_json_number(record, "white", 1);
    if (pass == GN_BAKE_AUTO || !(white > 0))
        return GN_JSON_DAMAGED(record, "the 'pass' or the 'white' of its bake is not valid");
    gn_release(model->context, model->baked);
    model->baked = gn_allocate(model->context, 1, sizeof(gn_baked) + count * sizeof(uint32_t));
    if (!model->baked)
        return GN_ERROR_MEMORY;
    *model->baked = (gn_baked){pass, white, GN_NONE, count};
    gltf->baked = model->baked;
    for (size_t i = 0; i < count; i++)
        GN_TRY(read_light(gltf, gn_json_element(record, "lights", i), &model->baked->masks[i]));
    return read_layer(gltf, record, &model->baked->texture);
}
