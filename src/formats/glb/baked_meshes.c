/* Gives each baked instance of a glTF document a primitive of its own, with the bake's UVs or
 * colours. A node keeps its mesh if no other has it, and otherwise gets a copy. The copies that a
 * node draws by EXT_mesh_gpu_instancing become its children. */
#include "formats/glb/edit.h"

#include <stdio.h>
#include <string.h>

/* The primitive whose vertices were last written for a mesh of the source. */
typedef struct written {
    const gn_bake_part *part;
    json_t *primitive;
} written;

typedef struct editor {
    gn_glb_edit *edit;
    gn_glb *glb;
    const gn_bake *bake;
    uint32_t *mesh_users; /* the nodes that still have each mesh of the source */
    written *written;
    float *scratch;

    /* The part at hand. */
    const gn_bake_part *part;
    size_t triangle_count;
    json_t *primitive;
} editor;

static size_t components_of(gn_json attributes, const char *name)
{
    const char *type = gn_json_string(gn_gltf_follow(attributes, name, "accessors"), "type", "");
    return strncmp(type, "VEC", 3) == 0 && type[3] >= '2' && type[3] <= '4'
               ? (size_t)(type[3] - '0')
               : 1;
}

/* Leaves the attribute of each of the part's vertices in the scratch. */
static gn_status gather(editor *e, const gn_gltf_vertices *vertices, gn_json attributes,
                        const char *name, size_t components)
{
    const gn_bake_part *part = e->part;
    float *values = NULL;
    GN_TRY(GN_RESERVE(e->glb->context, e->scratch, components * part->vertex_count));
    gn_status status =
        gn_gltf_attribute(&e->edit->source, vertices, attributes, name, components, &values);
    for (size_t i = 0; status == GN_OK && i < part->vertex_count; i++)
        for (size_t j = 0; j < components; j++)
            e->scratch[components * i + j] =
                values ? values[components * (part->sources ? part->sources[i] : i) + j] : 1;
    gn_release(e->glb->context, values);
    return status;
}

static gn_status rewrite_attributes(editor *e, const gn_gltf_vertices *vertices, gn_json from,
                                    json_t *to, bool is_target)
{
    for (size_t i = 0; gn_json_member(from.value, i); i++) {
        const char *name = gn_json_member(from.value, i)->key;
        size_t components = components_of(from, name), count = e->part->vertex_count;
        if (!json_object_get(to, name)) /* the bake is about to replace it */
            continue;
        GN_TRY(gather(e, vertices, from, name, components));
        if (!is_target && (strcmp(name, "NORMAL") == 0 || strcmp(name, "TANGENT") == 0))
            gn_glb_normalize(e->scratch, count, components);
        gn_glb_set_attribute(e->glb, to, name, e->scratch, count, components);
    }
    return e->glb->status;
}

static bool has_same_vertices(const editor *e, const gn_bake_part *other)
{
    const gn_bake_part *part = e->part;
    return other && other->vertex_count == part->vertex_count &&
           (!part->sources ||
            (memcmp(part->sources, other->sources, part->vertex_count * sizeof(uint32_t)) == 0 &&
             memcmp(part->indices, other->indices, e->triangle_count * sizeof(uint32_t[3])) == 0));
}

static gn_status add_colors(void *data, const gn_gltf_vertices *vertices)
{
    editor *e = data;
    gn_json attributes = gn_json_object(vertices->primitive, "attributes");
    const gn_bake_layer *layer = &e->bake->result;
    size_t components = components_of(attributes, "COLOR_0") == 4 ? 4 : 3;
    GN_TRY(gather(e, vertices, attributes, "COLOR_0", components));
    for (size_t i = 0; i < e->part->vertex_count; i++)
        for (size_t j = 0; j < 3; j++) {
            float *color = &e->scratch[components * i + j];
            float value =
                layer->values[(e->part->first_value + i) * layer->channels + j % layer->channels];
            *color = gn_share_of(*color * value / layer->white);
        }
    gn_glb_set_attribute(e->glb, json_object_get(e->primitive, "attributes"), "COLOR_0", e->scratch,
                         e->part->vertex_count, components);
    return e->glb->status;
}

static gn_status rewrite_vertices(void *data, const gn_gltf_vertices *vertices)
{
    editor *e = data;
    gn_json from = vertices->primitive;
    GN_TRY(rewrite_attributes(e, vertices, gn_json_object(from, "attributes"),
                              json_object_get(e->primitive, "attributes"), false));
    for (size_t i = 0; i < gn_json_count(from, "targets"); i++)
        GN_TRY(rewrite_attributes(e, vertices, gn_json_element(from, "targets", i),
                                  json_array_get(json_object_get(e->primitive, "targets"), i),
                                  true));
    gn_glb_set(e->glb, e->primitive, "indices",
               json_integer(gn_glb_add_indices(e->glb, e->part->indices, 3 * e->triangle_count,
                                               e->part->vertex_count)));
    json_object_del(e->primitive, "mode");
    gn_glb_retract(e->primitive, "KHR_draco_mesh_compression");
    return e->glb->status;
}

static bool reads_uv_set(json_t *value, size_t set)
{
    bool found = json_number_value(json_object_get(value, "texCoord")) == (double)set;
    for (void *at = json_object_iter(value); at && !found; at = json_object_iter_next(value, at))
        found = reads_uv_set(json_object_iter_value(at), set);
    return found;
}

/* The second set, unless the material's textures need that as it is. */
static size_t choose_uv_set(const editor *e)
{
    json_t *material =
        gn_glb_element(e->glb, "materials", json_object_get(e->primitive, "material"));
    size_t set = 1;
    while (e->bake->target == GN_BAKE_INTO_ATLAS && reads_uv_set(material, set))
        set++;
    return set;
}

/* Sets are numbered without gaps, so any that are missing before the bake's repeat it. That also
 * serves viewers that know only one. */
static void add_uvs(const editor *e, const char *name, size_t set)
{
    json_t *attributes = json_object_get(e->primitive, "attributes");
    gn_glb_set_attribute(e->glb, attributes, name, e->part->uvs, e->part->vertex_count, 2);
    for (size_t i = 0; i < set; i++) {
        char earlier[GN_GLB_NAME_SIZE];
        snprintf(earlier, sizeof earlier, "TEXCOORD_%zu", i);
        if (!json_object_get(attributes, earlier))
            gn_glb_set(e->glb, attributes, earlier, json_incref(json_object_get(attributes, name)));
    }
}

static gn_status bake_primitive(editor *e, gn_json original, written *last,
                                gn_baked_primitive *baked)
{
    gn_bake_target target = e->bake->target;
    *baked = (gn_baked_primitive){e->primitive, choose_uv_set(e)};
    if (target == GN_BAKE_INTO_UV2 &&
        !gn_gltf_extension(original, "KHR_draco_mesh_compression").value)
        return GN_OK;
    char name[GN_GLB_NAME_SIZE] = "COLOR_0";
    if (target != GN_BAKE_INTO_VERTICES)
        snprintf(name, sizeof name, "TEXCOORD_%zu", baked->uv_set);
    json_object_del(json_object_get(e->primitive, "attributes"), name);
    if (has_same_vertices(e, last->part)) {
        json_object_clear(e->primitive);
        for (void *at = json_object_iter(last->primitive); at;
             at = json_object_iter_next(last->primitive, at))
            gn_glb_set(e->glb, e->primitive, json_object_iter_key(at),
                       json_deep_copy(json_object_iter_value(at)));
    } else {
        GN_TRY(gn_gltf_visit_vertices(&e->edit->source, original, rewrite_vertices, e));
        json_decref(last->primitive);
        *last = (written){e->part, json_deep_copy(e->primitive)};
        last->part = last->primitive ? last->part : NULL;
    }
    if (target == GN_BAKE_INTO_VERTICES)
        return gn_gltf_visit_vertices(&e->edit->source, original, add_colors, e);
    add_uvs(e, name, baked->uv_set);
    return e->glb->status;
}

/* Gives the mesh that this node, or this one of its copies, alone has. */
static json_t *own_mesh(const editor *e, const gn_gltf_origin *origin)
{
    gn_glb *glb = e->glb;
    gn_json original = gn_json_element(e->edit->source.root, "nodes", origin->node);
    gn_json mesh = gn_gltf_follow(original, "mesh", "meshes");
    json_t *node = json_array_get(json_object_get(glb->root, "nodes"), origin->node);
    json_int_t index = (json_int_t)mesh.index;
    if (!origin->is_last_copy || --e->mesh_users[mesh.index])
        index = gn_glb_append(glb, glb->root, "meshes", gn_json_copy(mesh.value));
    if (gn_gltf_extension(original, "EXT_mesh_gpu_instancing").value) {
        json_t *child = json_object();
        gn_glb_place(glb, child, &origin->within_node);
        if (gn_json_has(original, "weights"))
            gn_glb_set(glb, child, "weights",
                       gn_json_copy(gn_json_find(original.value, "weights")));
        json_int_t child_index = gn_glb_append(glb, glb->root, "nodes", child);
        gn_glb_append(glb, node, "children", json_integer(child_index));
        gn_glb_retract(node, "EXT_mesh_gpu_instancing");
        json_object_del(node, "mesh");
        json_object_del(node, "weights");
        node = json_array_get(json_object_get(glb->root, "nodes"), (size_t)child_index);
    }
    gn_glb_set(glb, node, "mesh", json_integer(index));
    return json_array_get(json_object_get(glb->root, "meshes"), (size_t)index);
}

static gn_status count_mesh_users(editor *e)
{
    gn_json root = e->edit->source.root;
    e->mesh_users =
        gn_allocate_zeroed(e->glb->context, gn_json_count(root, "meshes"), sizeof *e->mesh_users);
    if (!e->mesh_users)
        return GN_ERROR_MEMORY;
    for (size_t i = 0; i < gn_json_count(root, "nodes"); i++) {
        gn_json mesh = gn_gltf_follow(gn_json_element(root, "nodes", i), "mesh", "meshes");
        if (mesh.value)
            e->mesh_users[mesh.index]++;
    }
    return root.document->status;
}

static bool is_same_copy(const gn_gltf_origin *a, const gn_gltf_origin *b)
{
    return a && a->node == b->node && a->copy == b->copy;
}

/* The source has an instance for each of the model's that has triangles, in the same order. */
static gn_status bake_parts(editor *e, gn_baked_primitive *primitives)
{
    const gn_model *model = e->bake->model, *source = e->edit->reader.model;
    const gn_gltf_origin *last = NULL;
    json_t *json = NULL;
    GN_TRY(count_mesh_users(e));
    for (size_t i = 0, twin = 0, done = 0; done < e->bake->part_count; i++) {
        const gn_model_mesh *mesh = &model->meshes[model->instances[i].mesh];
        twin += mesh->triangle_count > 0;
        if (i != e->bake->parts[done].instance)
            continue;
        uint32_t id = twin <= source->instance_count ? source->instances[twin - 1].mesh : GN_NONE;
        if (id == GN_NONE || source->meshes[id].triangle_count != mesh->triangle_count ||
            source->meshes[id].vertex_count != mesh->vertex_count)
            return GN_READ_FAIL(&e->edit->reader, GN_ERROR_ARGUMENT,
                                "it does not hold the meshes that were baked");
        const gn_gltf_origin *origin = &e->edit->source.origins[twin - 1];
        if (!is_same_copy(last, origin))
            json = own_mesh(e, origin);
        last = origin;
        GN_TRY(e->glb->status);
        size_t number = e->edit->source.primitive_numbers[id];
        gn_json node = gn_json_element(e->edit->source.root, "nodes", origin->node);
        e->part = &e->bake->parts[done];
        e->triangle_count = mesh->triangle_count;
        e->primitive = json_array_get(json_object_get(json, "primitives"), number);
        GN_TRY(bake_primitive(
            e, gn_json_element(gn_gltf_follow(node, "mesh", "meshes"), "primitives", number),
            &e->written[id], &primitives[done++]));
    }
    return GN_OK;
}

gn_status gn_glb_bake_meshes(gn_glb_edit *edit, const gn_bake *bake, gn_baked_primitive *primitives)
{
    gn_context *context = edit->glb.context;
    size_t mesh_count = edit->reader.model->mesh_count;
    editor e = {edit, &edit->glb, bake,
                .written = gn_allocate_zeroed(context, mesh_count, sizeof(written))};
    if (!e.written)
        return GN_ERROR_MEMORY;
    gn_status status = bake_parts(&e, primitives);
    for (size_t i = 0; i < mesh_count; i++)
        json_decref(e.written[i].primitive);
    gn_release(context, e.written);
    gn_release(context, e.mesh_users);
    gn_release(context, e.scratch);
    return status;
}
