/* A model as a glTF document. Meshes, materials and images are added when an instance first needs
 * them, so nothing unused is written. */
#include "formats/glb/glb.h"

#include <string.h>

#define ABSENT (-1)

typedef struct writer {
    gn_glb *glb;
    const gn_model *model;
    bool is_unlit;
    json_t *root_node;

    /* Indices in the document, or ABSENT. A material has one form for meshes with texture
     * coordinates and one for those without. The last pair serves meshes with no material: grey,
     * and white under vertex colours. */
    json_int_t *meshes, *images, *materials;
    float *scratch;
} writer;

static void add_emission(gn_glb *glb, json_t *material, const float rgb[3])
{
    double peak = fmaxf(fmaxf(rgb[0], rgb[1]), rgb[2]), strength = fmax(peak, 1);
    if (peak > 0)
        gn_glb_set(glb, material, "emissiveFactor",
                   json_pack("[fff]", rgb[0] / strength, rgb[1] / strength, rgb[2] / strength));
    if (strength > 1)
        gn_glb_extend(glb, material, "KHR_materials_emissive_strength",
                      json_pack("{sf}", "emissiveStrength", strength));
}

json_t *gn_glb_material(gn_glb *glb, const gn_material *material)
{
    double color[4], passes = 0, brightest = 0;
    for (int i = 0; i < 4; i++)
        color[i] = gn_share_of(material->color[i]);
    for (int i = 0; i < 3; i++) {
        passes = fmax(passes, material->transmittance[i]);
        brightest = fmax(brightest, color[i]);
    }
    for (int i = 0; i < 3 && passes > 0; i++) /* in glTF the base colour tints what passes */
        color[i] = material->transmittance[i] * fmax(brightest, passes) / passes;
    json_t *json =
        json_pack("{s{s[ffff] si} sb}", "pbrMetallicRoughness", "baseColorFactor", color[0],
                  color[1], color[2], color[3], "metallicFactor", 0, "doubleSided", true);
    if (material->alpha_cutoff > 0)
        gn_glb_set(glb, json, "alphaCutoff", json_real(material->alpha_cutoff));
    if (material->alpha_cutoff > 0 || material->blends)
        gn_glb_set(glb, json, "alphaMode",
                   json_string(gn_material_blends(material) ? "BLEND" : "MASK"));
    if (passes > 0)
        gn_glb_extend(glb, json, "KHR_materials_transmission",
                      json_pack("{sf}", "transmissionFactor", passes / fmax(brightest, passes)));
    add_emission(glb, json, material->emission);
    return json;
}

static json_t *texture_reference(writer *w, const gn_material *material, uint32_t id)
{
    static const int wraps[] = {[GN_WRAP_REPEAT] = GN_GLTF_REPEAT,
                                [GN_WRAP_CLAMP] = GN_GLTF_CLAMP_TO_EDGE,
                                [GN_WRAP_MIRROR] = GN_GLTF_MIRRORED_REPEAT};
    gn_glb *glb = w->glb;
    const gn_texture *texture = &w->model->textures[id];
    json_int_t *image = &w->images[id];
    if (*image == ABSENT)
        *image =
            gn_glb_add_image(glb, &(gn_picture){texture->width, texture->height, 4, texture->rgba});
    json_t *sampler =
        json_pack("{si si si}", "wrapS", wraps[material->wrap_u], "wrapT", wraps[material->wrap_v],
                  "magFilter", material->nearest ? GN_GLTF_NEAREST : GN_GLTF_LINEAR);
    json_t *json = json_pack("{sI sI}", "source", *image, "sampler",
                             gn_glb_append(glb, glb->root, "samplers", sampler));
    return json_pack("{sI}", "index", gn_glb_append(glb, glb->root, "textures", json));
}

static json_int_t material_of(writer *w, const gn_model_mesh *mesh)
{
    const gn_model *model = w->model;
    bool is_plain = mesh->material == GN_NONE;
    gn_material material =
        is_plain ? gn_material_default(mesh->colors != NULL) : model->materials[mesh->material];
    bool is_textured = gn_material_has_texture(&material) && mesh->uvs;
    json_int_t *index = is_plain ? &w->materials[2 * model->material_count + (mesh->colors != NULL)]
                                 : &w->materials[2 * (size_t)mesh->material + is_textured];
    if (*index != ABSENT)
        return *index;
    json_t *json = gn_glb_material(w->glb, &material);
    if (is_textured && material.has_emission_texture)
        gn_glb_set(w->glb, json, "emissiveTexture",
                   texture_reference(w, &material, material.emission_texture));
    if (is_textured && material.texture != GN_NONE)
        gn_glb_set(w->glb, json_object_get(json, "pbrMetallicRoughness"), "baseColorTexture",
                   texture_reference(w, &material, material.texture));
    if (w->is_unlit)
        gn_glb_extend(w->glb, json, "KHR_materials_unlit", json_object());
    *index = gn_glb_append(w->glb, w->glb->root, "materials", json);
    return *index;
}

static gn_status add_mesh(writer *w, const gn_model_mesh *mesh, json_int_t *index)
{
    gn_glb *glb = w->glb;
    size_t count = mesh->vertex_count;
    GN_TRY(GN_RESERVE(glb->context, w->scratch, 3 * count));
    json_t *attributes = json_object();
    gn_glb_set_attribute(glb, attributes, "POSITION", mesh->positions, count, 3);
    if (mesh->normals) {
        memcpy(w->scratch, mesh->normals, count * sizeof(float[3]));
        gn_glb_normalize(w->scratch, count, 3);
        gn_glb_set_attribute(glb, attributes, "NORMAL", w->scratch, count, 3);
    }
    if (mesh->uvs)
        gn_glb_set_attribute(glb, attributes, "TEXCOORD_0", mesh->uvs, count, 2);
    if (mesh->second_uvs)
        gn_glb_set_attribute(glb, attributes, "TEXCOORD_1", mesh->second_uvs, count, 2);
    if (mesh->second_uvs && !mesh->uvs) /* sets are numbered without gaps */
        gn_glb_set(glb, attributes, "TEXCOORD_0",
                   json_incref(json_object_get(attributes, "TEXCOORD_1")));
    if (mesh->colors) {
        for (size_t i = 0; i < 3 * count; i++)
            w->scratch[i] = gn_share_of(mesh->colors[i]);
        gn_glb_set_attribute(glb, attributes, "COLOR_0", w->scratch, count, 3);
    }
    json_int_t indices = gn_glb_add_indices(glb, mesh->indices, 3 * mesh->triangle_count, count);
    json_int_t material = material_of(w, mesh);
    *index = gn_glb_append(glb, glb->root, "meshes",
                           json_pack("{s[{so sI sI}]}", "primitives", "attributes", attributes,
                                     "indices", indices, "material", material));
    return glb->status;
}

static void add_node(const writer *w, json_t *node, const gn_transform *transform)
{
    gn_glb_place(w->glb, node, transform);
    gn_glb_append(w->glb, w->root_node, "children",
                  json_integer(gn_glb_append(w->glb, w->glb->root, "nodes", node)));
}

static gn_status add_instances(writer *w)
{
    const gn_model *model = w->model;
    const char *left_out = NULL;
    for (size_t i = 0; i < model->instance_count; i++) {
        const gn_model_instance *instance = &model->instances[i];
        const gn_model_mesh *mesh = &model->meshes[instance->mesh];
        if (mesh->kind)
            left_out = mesh->kind->name;
        if (!mesh->triangle_count)
            continue;
        if (w->meshes[instance->mesh] == ABSENT)
            GN_TRY(add_mesh(w, mesh, &w->meshes[instance->mesh]));
        gn_transform offset = gn_transform_translation(mesh->origin);
        gn_transform transform = gn_transform_compose(&instance->transform, &offset);
        add_node(w, json_pack("{sI}", "mesh", w->meshes[instance->mesh]), &transform);
    }
    if (left_out)
        gn_report(model->context, GN_OK, "%s: glTF holds only triangles, so the %s are left out",
                  w->glb->path, left_out);
    return w->glb->status;
}

/* Lights and cameras look down their node's -z. */
static gn_transform looking(gn_vec3 from, gn_vec3 forward, gn_vec3 up)
{
    gn_vec3 z = gn_vec3_normalize(gn_vec3_scale(forward, -1));
    gn_vec3 x = gn_vec3_normalize(gn_vec3_cross(up, z)), y = gn_vec3_cross(z, x);
    if (!(gn_vec3_length(x) > 0))
        gn_vec3_basis(z, &x, &y);
    return (gn_transform){
        {{x.x, y.x, z.x, from.x}, {x.y, y.y, z.y, from.y}, {x.z, y.z, z.z, from.z}}};
}

static void add_light(const writer *w, const gn_light *light, double metres)
{
    static const char *const types[GN_LIGHT_KIND_COUNT] = {
        [GN_LIGHT_SUN] = "directional", [GN_LIGHT_POINT] = "point", [GN_LIGHT_SPOT] = "spot"};
    static const char extension[] = "KHR_lights_punctual";
    if (!types[light->kind])
        return;
    gn_glb *glb = w->glb;
    bool is_sun = light->kind == GN_LIGHT_SUN;
    double peak = fmax(fmax(light->color.x, light->color.y), fmax(light->color.z, 1));
    gn_vec3 color = gn_vec3_scale(light->color, 1 / peak);
    json_t *json =
        json_pack("{ss s[fff] sf}", "type", types[light->kind], "color", color.x, color.y, color.z,
                  "intensity", light->intensity * peak * (is_sun ? 1 : metres * metres));
    if (light->kind == GN_LIGHT_SPOT) {
        double outer = fmin(gn_radians(light->cone), GN_PI) / 2;
        gn_glb_set(glb, json, "spot",
                   json_pack("{sf sf}", "outerConeAngle", outer, "innerConeAngle",
                             fmin(gn_radians(light->inner) / 2, 0.999 * outer)));
    }
    json_t *lights = gn_glb_object(glb, gn_glb_object(glb, glb->root, "extensions"), extension);
    json_t *node = json_object();
    gn_glb_extend(glb, node, extension,
                  json_pack("{sI}", "light", gn_glb_append(glb, lights, "lights", json)));
    gn_vec3 forward = is_sun ? gn_vec3_scale(light->toward, -1) : (gn_vec3){0, 0, -1};
    if (light->kind == GN_LIGHT_SPOT)
        forward = gn_vec3_sub(light->target, light->position);
    gn_transform transform = looking(light->position, forward, (gn_vec3){0, 1, 0});
    add_node(w, node, &transform);
}

/* A node's scale does not change a camera, so its lengths are given in metres. */
static void add_camera(const writer *w, const gn_model_camera *named, double metres)
{
    const gn_camera *camera = &named->camera;
    gn_vec3 forward = gn_vec3_sub(camera->target, camera->eye);
    gn_bounds all = gn_bounds_include(gn_model_bounds(w->model), camera->target);
    double reach = gn_vec3_length(gn_bounds_size(gn_bounds_include(all, camera->eye)));
    double far = metres * (camera->far_plane > 0 ? camera->far_plane : 2 * reach);
    double near = camera->near_plane > 0 ? metres * camera->near_plane : far * 1e-4;
    double half = metres * camera->ortho / 2;
    const char *type = half > 0 ? "orthographic" : "perspective";
    json_t *lens = half > 0 ? json_pack("{sf sf}", "xmag", half, "ymag", half)
                            : json_pack("{sf}", "yfov", gn_radians(camera->fov));
    gn_glb_set(w->glb, lens, "znear", json_real(near));
    gn_glb_set(w->glb, lens, "zfar", json_real(far));
    json_t *json = json_pack("{ss so so*}", "type", type, type, lens, "name",
                             json_string(named->name)); /* NULL unless it is UTF-8 */
    gn_transform transform = looking(camera->eye, forward, camera->up);
    add_node(w, json_pack("{sI}", "camera", gn_glb_append(w->glb, w->glb->root, "cameras", json)),
             &transform);
}

static gn_status add_scene(writer *w)
{
    gn_glb *glb = w->glb;
    const gn_model *model = w->model;
    double metres = model->metres_per_unit > 0 ? model->metres_per_unit : 1;
    gn_transform upright = gn_transform_upright(model->up ? model->up : GN_UP_Y, GN_UP_Y);
    for (int i = 0; i < 9; i++)
        upright.m[i / 3][i % 3] *= metres;
    w->root_node = json_object();
    gn_glb_place(glb, w->root_node, &upright);
    gn_glb_append(glb, glb->root, "nodes", w->root_node);
    gn_glb_append(glb, glb->root, "scenes", json_pack("{s[i]}", "nodes", 0));
    gn_glb_set(glb, glb->root, "scene", json_integer(0));
    GN_TRY(glb->status);
    GN_TRY(add_instances(w));
    for (size_t i = 0; i < model->light_count; i++)
        add_light(w, &model->lights[i], metres);
    for (size_t i = 0; i < model->camera_count; i++)
        add_camera(w, &model->cameras[i], metres);
    return glb->status;
}

gn_status gn_glb_add_model(gn_glb *glb, const gn_model *model, const gn_glb_options *options)
{
    size_t count = model->mesh_count + model->texture_count + 2 * (model->material_count + 1);
    writer w = {glb, model, options && options->is_unlit,
                .meshes = gn_allocate(glb->context, count, sizeof *w.meshes)};
    if (!w.meshes)
        return GN_ERROR_MEMORY;
    for (size_t i = 0; i < count; i++)
        w.meshes[i] = ABSENT;
    w.images = w.meshes + model->mesh_count;
    w.materials = w.images + model->texture_count;
    gn_status status = add_scene(&w);
    gn_release(glb->context, w.meshes);
    gn_release(glb->context, w.scratch);
    return status;
}
