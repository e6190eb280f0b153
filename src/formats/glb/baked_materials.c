/* Shows a bake through core glTF, which has no light maps. As a base colour texture it shows in
 * every viewer under any lighting, but many read that only through the first UV set. So it goes
 * there where no texture needs that set. Otherwise it becomes the occlusion texture, which viewers
 * read through the second, or on request the base colour texture is repainted with it.
 * `extras.gnomon`, of the document and of each such material, says what was done, so that a reader
 * can take the bake apart again. */
#include "formats/glb/edit.h"

#include "formats/export/bake_image.h"
#include "jobs/bake/paint.h"

#include <stdio.h>
#include <string.h>

#define ABSENT (-1)

static const char unlit[] = "KHR_materials_unlit";
static const char glossy[] = "KHR_materials_pbrSpecularGlossiness";

/* The baked form of one of the source's materials. */
typedef struct form {
    size_t users, baked_users; /* primitives */
    bool takes_first_uvs;      /* the bake is its only texture */
    json_int_t index;
} form;

typedef struct dresser {
    gn_glb *glb;
    const gn_bake *bake;
    gn_bake_slot slot;
    json_int_t sampler, color, occlusion, painted;          /* all but the first are textures */
    size_t occluded_count, paintable_count, replaced_count; /* of materials */
    form *forms; /* the last two serve primitives with no material, without and with colours */
    size_t material_count;
} dresser;

static void truncate_list(json_t *root, const char *key, const json_t *length)
{
    json_t *list = json_object_get(root, key);
    while (json_is_number(length) && json_array_size(list) &&
           (double)json_array_size(list) > json_number_value(length))
        json_array_remove(list, json_array_size(list) - 1);
    if (!json_array_size(list))
        json_object_del(root, key);
}

static void remove_record(json_t *owner)
{
    json_t *extras = json_object_get(owner, "extras");
    if (json_object_del(extras, GN_GLTF_RECORD) == 0 && !json_object_size(extras))
        json_object_del(owner, "extras");
}

static json_t *record_of(const json_t *owner)
{
    return json_object_get(json_object_get(owner, "extras"), GN_GLTF_RECORD);
}

/* Its textures go too, if nothing has been added after them since. */
void gn_glb_remove_bake(gn_glb_edit *edit)
{
    static const char *const lists[] = {"textures", "images", "samplers"};
    gn_glb *glb = &edit->glb;
    json_t *materials = json_object_get(glb->root, "materials");
    for (size_t i = 0; i < json_array_size(materials); i++) {
        json_t *material = json_array_get(materials, i);
        json_t *original = json_object_get(record_of(material), "original");
        if (json_is_object(original))
            json_array_set_new(materials, i, json_incref(original));
    }
    json_t *before = json_object_get(record_of(glb->root), "before");
    json_t *after = json_object_get(record_of(glb->root), "after");
    bool is_last = before != NULL;
    for (size_t i = 0; i < GN_COUNT(lists); i++)
        is_last &= json_number_value(json_array_get(after, i)) ==
                   (double)json_array_size(json_object_get(glb->root, lists[i]));
    for (size_t i = 0; is_last && i < GN_COUNT(lists); i++)
        truncate_list(glb->root, lists[i], json_array_get(before, i));
    edit->image_count = json_array_size(json_object_get(glb->root, "images"));
    remove_record(glb->root);
}

static json_t *list_lengths(const gn_glb *glb)
{
    return json_pack("[III]", (json_int_t)json_array_size(json_object_get(glb->root, "textures")),
                     (json_int_t)json_array_size(json_object_get(glb->root, "images")),
                     (json_int_t)json_array_size(json_object_get(glb->root, "samplers")));
}

/* Takes the picture's pixels. */
static json_int_t add_picture(const dresser *d, gn_picture picture, const char *name)
{
    gn_glb *glb = d->glb;
    json_int_t image = gn_glb_add_image(glb, &picture);
    gn_release(glb->context, picture.pixels);
    return gn_glb_append(
        glb, glb->root, "textures",
        json_pack("{ss sI sI}", "name", name, "source", image, "sampler", d->sampler));
}

static json_int_t add_texture(const dresser *d, const gn_bake_layer *layer, gn_bake_coding coding,
                              const char *name)
{
    gn_picture picture = {0};
    if (d->glb->status == GN_OK)
        d->glb->status = gn_bake_picture(d->bake, layer, coding, &picture);
    return add_picture(d, picture, name);
}

static json_int_t painted_texture(dresser *d)
{
    gn_picture picture = {0};
    if (d->painted == ABSENT && d->glb->status == GN_OK) {
        d->glb->status = gn_bake_paint(d->bake, &picture);
        d->painted = add_picture(d, picture, "baked colour");
    }
    return d->painted;
}

static bool has_texture(json_t *value)
{
    bool found = json_object_get(value, "index") != NULL;
    for (void *at = json_object_iter(value); at && !found; at = json_object_iter_next(value, at))
        found = has_texture(json_object_iter_value(at));
    return found;
}

static json_t *uv_set_of(const json_t *primitive, size_t set, char name[GN_GLB_NAME_SIZE])
{
    snprintf(name, GN_GLB_NAME_SIZE, "TEXCOORD_%zu", set);
    return json_object_get(json_object_get(primitive, "attributes"), name);
}

static bool has_own_uvs(const gn_baked_primitive *primitive)
{
    char name[GN_GLB_NAME_SIZE];
    return json_number_value(uv_set_of(primitive->json, 0, name)) !=
           json_number_value(uv_set_of(primitive->json, primitive->uv_set, name));
}

/* The set that was first goes to the end. */
static void put_bake_first(gn_glb *glb, const gn_baked_primitive *primitive)
{
    json_t *attributes = json_object_get(primitive->json, "attributes");
    char name[GN_GLB_NAME_SIZE], last[GN_GLB_NAME_SIZE];
    for (size_t set = 0; uv_set_of(primitive->json, set, last);)
        set++;
    gn_glb_set(glb, attributes, last, json_incref(uv_set_of(primitive->json, 0, name)));
    gn_glb_set(glb, attributes, "TEXCOORD_0",
               json_incref(uv_set_of(primitive->json, primitive->uv_set, name)));
}

/* An unlit material shows only its base colour: a lamp would go dark, and glass turn opaque. */
static bool can_be_unlit(const json_t *material)
{
    const json_t *emission = json_object_get(material, "emissiveFactor");
    bool emits = false;
    for (size_t i = 0; i < json_array_size(emission); i++)
        emits |= json_number_value(json_array_get(emission, i)) > 0;
    return !emits && !gn_glb_extension(material, glossy) &&
           !gn_glb_extension(material, "KHR_materials_transmission");
}

static void show_as_color(const dresser *d, json_t *material, json_t *reference)
{
    gn_glb *glb = d->glb;
    json_t *own = gn_glb_extension(material, glossy);
    if (json_is_object(own))
        gn_glb_set(glb, own, "diffuseTexture", json_deep_copy(reference));
    gn_glb_set(glb, gn_glb_object(glb, material, "pbrMetallicRoughness"), "baseColorTexture",
               reference);
    if (d->bake->pass == GN_BAKE_LIGHT && can_be_unlit(material))
        gn_glb_extend(glb, material, unlit, json_object());
}

static void show_as_occlusion(dresser *d, json_t *material, size_t uv_set)
{
    if (d->occlusion == ABSENT)
        d->occlusion = add_texture(d, &d->bake->result, GN_BAKE_GREY, "baked occlusion");
    d->occluded_count++;
    d->replaced_count += json_object_get(material, "occlusionTexture") != NULL;
    gn_glb_set(d->glb, material, "occlusionTexture",
               json_pack("{sI sI}", "index", d->occlusion, "texCoord", (json_int_t)uv_set));
    gn_glb_retract(material, unlit); /* which would ignore it */
}

/* The outlines of a cut-out would not survive being repainted at the bake's resolution. */
static bool is_cut_out(const json_t *material)
{
    const char *mode = json_string_value(json_object_get(material, "alphaMode"));
    return mode && strcmp(mode, "OPAQUE") != 0 &&
           (json_object_get(json_object_get(material, "pbrMetallicRoughness"),
                            "baseColorTexture") ||
            json_object_get(gn_glb_extension(material, glossy), "diffuseTexture"));
}

static void dress(dresser *d, form *own, json_t *material, size_t uv_set)
{
    gn_glb *glb = d->glb;
    if (!d->bake->size) {
        if (d->bake->pass == GN_BAKE_LIGHT && can_be_unlit(material))
            gn_glb_extend(glb, material, unlit, json_object());
        return;
    }
    bool is_paintable = d->slot != GN_BAKE_SLOT_OCCLUSION && !is_cut_out(material);
    own->takes_first_uvs = is_paintable && !has_texture(material);
    json_t *record =
        json_pack("{sI so}", "uvSet", (json_int_t)uv_set, "original", json_deep_copy(material));
    gn_glb_set(glb, gn_glb_object(glb, material, "extras"), GN_GLTF_RECORD, record);
    if (own->takes_first_uvs) {
        show_as_color(d, material, json_pack("{sI}", "index", d->color));
    } else if (is_paintable && d->slot == GN_BAKE_SLOT_COLOR) {
        show_as_color(
            d, material,
            json_pack("{sI sI}", "index", painted_texture(d), "texCoord", (json_int_t)uv_set));
    } else {
        show_as_occlusion(d, material, uv_set);
        d->paintable_count += is_paintable;
    }
}

static form *form_of(const dresser *d, const json_t *primitive, bool is_colored)
{
    const json_t *index = json_object_get(primitive, "material");
    double number = json_is_number(index) ? json_number_value(index) : -1;
    return &d->forms[number >= 0 && number < (double)d->material_count
                         ? (size_t)number
                         : d->material_count + is_colored];
}

static bool has_colors(const dresser *d, const gn_bake_part *part)
{
    const gn_model *model = d->bake->model;
    return model->meshes[model->instances[part->instance].mesh].colors != NULL;
}

static void count_users(const dresser *d, const gn_baked_primitive *primitives)
{
    const json_t *meshes = json_object_get(d->glb->root, "meshes");
    for (size_t i = 0; i < json_array_size(meshes); i++) {
        const json_t *list = json_object_get(json_array_get(meshes, i), "primitives");
        for (size_t j = 0; j < json_array_size(list); j++)
            form_of(d, json_array_get(list, j), false)->users++;
    }
    for (size_t i = 0; i < d->bake->part_count; i++)
        form_of(d, primitives[i].json, has_colors(d, &d->bake->parts[i]))->baked_users++;
    for (size_t i = 0; i < d->material_count + 2; i++)
        d->forms[i].index = ABSENT;
}

/* A material that something unbaked has too is copied. The UV set follows from the material. */
static void dress_primitive(dresser *d, const gn_bake_part *part,
                            const gn_baked_primitive *primitive)
{
    gn_glb *glb = d->glb;
    form *own = form_of(d, primitive->json, has_colors(d, part));
    size_t number = (size_t)(own - d->forms);
    if (own->index == ABSENT) {
        json_t *material = json_array_get(json_object_get(glb->root, "materials"), number);
        gn_material plain = gn_material_default(has_colors(d, part));
        own->index = (json_int_t)number;
        if (number >= d->material_count)
            own->index = gn_glb_append(glb, glb->root, "materials", gn_glb_material(glb, &plain));
        else if (own->users > own->baked_users)
            own->index = gn_glb_append(glb, glb->root, "materials", json_deep_copy(material));
        dress(d, own, json_array_get(json_object_get(glb->root, "materials"), (size_t)own->index),
              primitive->uv_set);
    }
    if (own->takes_first_uvs && has_own_uvs(primitive))
        put_bake_first(glb, primitive);
    gn_glb_set(glb, primitive->json, "material", json_integer(own->index));
}

/* From the model's coordinates to the document's, by an instance that stands still. */
static gn_transform find_frame(const gn_bake *bake, const gn_model *source)
{
    const gn_model *model = bake->model;
    for (size_t i = 0, twin = 0, part = 0; part < bake->part_count; i++) {
        const gn_model_mesh *mesh = &model->meshes[model->instances[i].mesh];
        twin += mesh->triangle_count > 0;
        if (i != bake->parts[part].instance)
            continue;
        part++;
        const gn_model_instance *other = &source->instances[twin - 1];
        gn_transform shift =
            gn_transform_translation(gn_vec3_sub(source->meshes[other->mesh].origin, mesh->origin));
        gn_transform back = gn_transform_invert(&model->instances[i].transform);
        back = gn_transform_compose(&shift, &back);
        gn_transform frame = gn_transform_compose(&other->transform, &back);
        for (int j = 0; j < 12; j++) /* what is whole but for rounding keeps the specs as typed */
            if (fabs(frame.m[j / 4][j % 4] - round(frame.m[j / 4][j % 4])) < 1e-12)
                frame.m[j / 4][j % 4] = round(frame.m[j / 4][j % 4]) + 0.0;
        if (gn_transform_is_usable(&frame))
            return frame;
    }
    return gn_transform_identity();
}

static void record_bake(const dresser *d, const gn_model *source, json_t *record)
{
    gn_glb *glb = d->glb;
    const gn_bake *bake = d->bake;
    gn_transform frame = find_frame(bake, source);
    gn_glb_set(glb, record, "pass", json_string(gn_bake_pass_names()[bake->pass]));
    gn_glb_set(glb, record, "white", json_real(bake->result.white));
    gn_glb_set(glb, record, "index", json_integer(d->color));
    for (size_t i = 0; i < bake->light_count; i++) {
        char spec[GN_SPEC_SIZE];
        gn_light light = gn_light_moved(bake->lights[i], &frame);
        gn_light_format(&light, spec);
        json_int_t mask =
            bake->masks ? add_texture(d, &bake->masks[i], GN_BAKE_SRGB, "baked shadow") : d->color;
        gn_glb_append(glb, record, "lights", json_pack("{ss sI}", "spec", spec, "index", mask));
    }
    gn_glb_set(glb, record, "after", list_lengths(glb));
}

static void note_slots(const dresser *d)
{
    const gn_glb *glb = d->glb;
    if (d->occluded_count && d->slot != GN_BAKE_SLOT_OCCLUSION)
        gn_report(glb->context, GN_OK,
                  "%s: the bake is the occlusion texture of %zu textured material%s, so a viewer "
                  "shows it only in ambient light%s",
                  glb->path, d->occluded_count, d->occluded_count == 1 ? "" : "s",
                  d->paintable_count ? "; the slot 'color' (--slot color) shows it in any light"
                                     : "");
    if (d->replaced_count)
        gn_report(glb->context, GN_OK,
                  "%s: the bake takes the place of the occlusion texture in %zu of the materials",
                  glb->path, d->replaced_count);
}

gn_status gn_glb_bake_materials(gn_glb_edit *edit, const gn_bake *bake, gn_bake_slot slot,
                                const gn_baked_primitive *primitives)
{
    gn_glb *glb = &edit->glb;
    dresser d = {glb,
                 bake,
                 slot,
                 .occlusion = ABSENT,
                 .painted = ABSENT,
                 .material_count = json_array_size(json_object_get(glb->root, "materials"))};
    d.forms = gn_allocate_zeroed(glb->context, d.material_count + 2, sizeof *d.forms);
    if (!d.forms)
        return GN_ERROR_MEMORY;
    json_t *record = NULL;
    if (bake->size) { /* no mipmaps: their texels would blend charts */
        record = gn_glb_object(glb, gn_glb_object(glb, glb->root, "extras"), GN_GLTF_RECORD);
        gn_glb_set(glb, record, "before", list_lengths(glb));
        d.sampler = gn_glb_append(glb, glb->root, "samplers",
                                  json_pack("{si si si si}", "magFilter", GN_GLTF_LINEAR,
                                            "minFilter", GN_GLTF_LINEAR, "wrapS",
                                            GN_GLTF_CLAMP_TO_EDGE, "wrapT", GN_GLTF_CLAMP_TO_EDGE));
        d.color = add_texture(&d, &bake->result, GN_BAKE_SRGB, "baked");
    }
    count_users(&d, primitives);
    for (size_t i = 0; i < bake->part_count; i++)
        dress_primitive(&d, &bake->parts[i], &primitives[i]);
    if (record)
        record_bake(&d, edit->reader.model, record);
    gn_release(glb->context, d.forms);
    note_slots(&d);
    return glb->status;
}
