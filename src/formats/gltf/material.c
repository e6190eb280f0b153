/* Of a glTF material: the base colour, its texture, and the light that it lets by. */
#include "formats/gltf/gltf.h"

#include "formats/reader/texture.h"

#include <stdio.h>
#include <string.h>

static gn_wrap read_wrap(gn_json sampler, const char *key)
{
    size_t code = gn_json_size(sampler, key, 0);
    if (code == GN_GLTF_MIRRORED_REPEAT)
        return GN_WRAP_MIRROR;
    return code == GN_GLTF_CLAMP_TO_EDGE ? GN_WRAP_CLAMP : GN_WRAP_REPEAT;
}

static gn_json image_of(gn_json texture)
{
    gn_json webp = gn_gltf_extension(texture, "EXT_texture_webp");
    bool takes_webp = webp.value && (GN_HAVE_WEBP || !gn_json_has(texture, "source"));
    return gn_gltf_follow(takes_webp ? webp : texture, "source", "images");
}

static gn_status read_image(gn_gltf *gltf, gn_json texture, gn_texture_use use, uint32_t *id)
{
    gn_json image = image_of(texture);
    const char *uri = gn_json_string(image, "uri", NULL);
    GN_TRY(gltf->document.status);
    char name[PATH_MAX] = "";
    gn_bytes *bytes = image.value ? &gltf->images[image.index] : &(gn_bytes){0};
    gn_texture_source source = {.name = name, .use = use};
    if (image.value && !bytes->data)
        GN_TRY(uri ? gn_gltf_resolve_uri(gltf, image, uri, bytes, name)
                   : gn_gltf_view(gltf, image, bytes));
    if (!*name) {
        snprintf(name, sizeof name, "%s[%zu]", image.array, image.index);
        source.bytes = bytes->data;
        source.size = bytes->size;
        if (!bytes->data)
            source.fault = uri ? "it is on a network, which Gnomon never uses"
                               : "it has no PNG, JPEG or WebP image";
    }
    return gn_textures_add(gltf->reader, &source, id);
}

static void read_uv_map(gn_json reference, gn_gltf_material *made)
{
    gn_json transform = gn_gltf_extension(reference, "KHR_texture_transform");
    made->uv_set = gn_json_size(transform, "texCoord", gn_json_size(reference, "texCoord", 0));
    double offset[2] = {0, 0}, scale[2] = {1, 1}, angle = gn_json_number(transform, "rotation", 0);
    gn_json_numbers(transform, "offset", offset, 2);
    gn_json_numbers(transform, "scale", scale, 2);
    const double map[2][3] = {{cos(angle) * scale[0], sin(angle) * scale[1], offset[0]},
                              {-sin(angle) * scale[0], cos(angle) * scale[1], offset[1]}};
    memcpy(made->uv_map, map, sizeof map);
}

gn_status gn_gltf_read_texture(gn_gltf *gltf, gn_json reference, gn_material *material)
{
    gn_json texture = gn_gltf_follow(reference, "index", "textures");
    gn_json sampler = gn_gltf_follow(texture, "sampler", "samplers");
    material->wrap_u = read_wrap(sampler, "wrapS");
    material->wrap_v = read_wrap(sampler, "wrapT");
    material->nearest = gn_json_size(sampler, "magFilter", 0) == GN_GLTF_NEAREST;
    gn_texture_use use = material->blends ? GN_TEXTURE_OPACITY : GN_TEXTURE_COLOR;
    if (material->alpha_cutoff > 0)
        use = GN_TEXTURE_CUTOUT;
    if (!texture.value || (gltf->reader->geometry_only && use == GN_TEXTURE_COLOR))
        return gltf->document.status;
    return read_image(gltf, texture, use, &material->texture);
}

/* Metals pass nothing. But metalness that is left at its default of 1, or that a texture sets, is
 * not held against a material that asks for transmission. */
static void read_transmission(gn_json json, gn_material *material)
{
    gn_json base = gn_json_object(json, "pbrMetallicRoughness");
    gn_json transmission = gn_gltf_extension(json, "KHR_materials_transmission");
    float share = gn_share_of(gn_json_number(transmission, "transmissionFactor", 0));
    if (share > 0 && !gn_json_has(base, "metallicRoughnessTexture"))
        share *= 1 - gn_share_of(gn_json_number(base, "metallicFactor", 0));
    for (size_t i = 0; i < 3; i++)
        material->transmittance[i] = share * material->color[i];
}

/* A path through a volume is taken to be as long as the stated thickness, half of it at each of
 * the two surfaces that it crosses. Each also mirrors what Fresnel's law gives head on, without
 * which a colourless solid would cast no shadow at all. */
static void read_volume(gn_json json, gn_material *material, gn_gltf_material *made)
{
    gn_json volume = gn_gltf_extension(json, "KHR_materials_volume");
    double distance = gn_json_number(volume, "attenuationDistance", 0), color[3] = {1, 1, 1};
    gn_json_numbers(volume, "attenuationColor", color, 3);
    double thickness = gn_json_number(volume, "thicknessFactor", 0);
    if (!(thickness > 0))
        return;
    double index = gn_json_number(gn_gltf_extension(json, "KHR_materials_ior"), "ior", 1.5);
    for (size_t i = 0; i < 3; i++) {
        made->attenuation[i] = gn_share_of(color[i]);
        material->transmittance[i] *= 1 - gn_share_of(pow((index - 1) / (index + 1), 2));
    }
    made->depth = distance > 0 ? thickness / 2 / distance : 0;
}

/* A mesh has one set of texture coordinates: the base colour's, if that has a texture. An emissive
 * texture that is not loaded would mostly have been black. */
static gn_status read_emission(gn_gltf *gltf, gn_json json, gn_material *material,
                               gn_gltf_material *made)
{
    double factor[3] = {0, 0, 0};
    gn_json_numbers(json, "emissiveFactor", factor, 3);
    double strength = gn_json_number(gn_gltf_extension(json, "KHR_materials_emissive_strength"),
                                     "emissiveStrength", 1);
    gn_json reference = gn_json_object(json, "emissiveTexture");
    if (reference.value && (factor[0] + factor[1] + factor[2]) * strength > 0) {
        gn_material glow = gn_material_plain();
        GN_TRY(gn_gltf_read_texture(gltf, reference, &glow));
        if (glow.texture == GN_NONE)
            return GN_OK;
        material->has_emission_texture = true;
        material->emission_texture = glow.texture;
        if (material->texture == GN_NONE) {
            read_uv_map(reference, made);
            material->wrap_u = glow.wrap_u;
            material->wrap_v = glow.wrap_v;
            material->nearest = glow.nearest;
        }
    }
    for (size_t i = 0; i < 3; i++)
        material->emission[i] = gn_emission_of(factor[i] * strength);
    return gltf->document.status;
}

static gn_status read_material(gn_gltf *gltf, gn_json json, gn_gltf_material *made)
{
    gn_json glossy = gn_gltf_extension(json, "KHR_materials_pbrSpecularGlossiness");
    gn_json base = glossy.value ? glossy : gn_json_object(json, "pbrMetallicRoughness");
    gn_json reference = gn_json_object(base, glossy.value ? "diffuseTexture" : "baseColorTexture");
    double color[4] = {1, 1, 1, 1};
    gn_json_numbers(base, glossy.value ? "diffuseFactor" : "baseColorFactor", color, 4);

    gn_material material = gn_material_plain();
    for (size_t i = 0; i < 4; i++)
        material.color[i] = gn_share_of(color[i]);
    const char *mode = gn_json_string(json, "alphaMode", "OPAQUE");
    if (strcmp(mode, "MASK") == 0)
        material.alpha_cutoff = (float)fmin(fmax(gn_json_number(json, "alphaCutoff", 0.5), 0), 2);
    else if (strcmp(mode, "BLEND") == 0)
        material.blends = true;
    else
        material.color[3] = 1;
    read_transmission(json, &material);
    read_volume(json, &material, made);
    read_uv_map(reference, made);
    GN_TRY(gn_gltf_read_texture(gltf, reference, &material));
    GN_TRY(read_emission(gltf, json, &material, made));
    made->is_read = true;
    return gn_model_add_material(gltf->reader->model, &material, &made->id);
}

gn_status gn_gltf_read_material(gn_gltf *gltf, gn_json primitive, gn_gltf_material *material)
{
    *material = (gn_gltf_material){.id = GN_NONE};
    gn_json json = gn_gltf_follow(primitive, "material", "materials");
    if (!json.value)
        return gltf->document.status;
    gn_gltf_material *known = &gltf->materials[json.index];
    gn_json record = gn_gltf_record(json);
    if (gltf->baked && record.value) {
        known->bake_uv_set = gn_json_size(record, "uvSet", 0);
        json = gn_json_object(record, "original");
    }
    if (!known->is_read)
        GN_TRY(read_material(gltf, json, known));
    *material = *known;
    return GN_OK;
}

static double mean_scale(const gn_transform *t)
{
    gn_vec3 x = {1, 0, 0};
    return cbrt(fabs(gn_vec3_dot(gn_transform_vector(t, x), gn_transform_normal(t, x))));
}

/* A material takes the scale of its first instance. */
gn_status gn_gltf_attenuate(gn_gltf *gltf, size_t first_material)
{
    gn_model *model = gltf->reader->model;
    double *scales = gn_gltf_allocate(gltf, model->material_count - first_material, sizeof *scales);
    if (!scales)
        return GN_ERROR_MEMORY;
    for (size_t i = 0; i < model->instance_count; i++) {
        uint32_t material = model->meshes[model->instances[i].mesh].material;
        if (material != GN_NONE && scales[material - first_material] == 0)
            scales[material - first_material] = mean_scale(&model->instances[i].transform);
    }
    for (size_t i = 0; i < gn_json_count(gltf->root, "materials"); i++) {
        const gn_gltf_material *known = &gltf->materials[i];
        for (size_t channel = 0; known->depth > 0 && channel < 3; channel++)
            model->materials[known->id].transmittance[channel] *= gn_share_of(pow(
                known->attenuation[channel], known->depth * scales[known->id - first_material]));
    }
    return gltf->document.status;
}
