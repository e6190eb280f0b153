/* MTL files: the diffuse colour, its texture, transparency, and the opacity map that cuts holes.
 * Only the materials that faces use are made, so a large shared library costs no time or messages.
 */
#include "formats/obj/obj.h"

#include "base/text.h"
#include "formats/reader/allowance.h"
#include "formats/reader/texture.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct texture_map {
    char path[PATH_MAX]; /* empty if there is none */
    gn_obj_tiling tiling;
    bool clamped;
} texture_map;

static bool is_keyword(gn_span word, const char *keyword)
{
    return word.length == strlen(keyword) && gn_text_matches_up_to(word.text, keyword, word.length);
}

static void find_file(const char *base, gn_span name, char path[PATH_MAX])
{
    char text[PATH_MAX];
    snprintf(text, sizeof text, "%.*s", (int)gn_size_min(name.length, PATH_MAX), name.text);
    gn_path_find(base, text, path);
}

/* Reads up to three finite numbers that stand as words of their own, and returns how many. */
static size_t read_numbers(const char **text, float numbers[3])
{
    size_t count = 0;
    for (double value; count < 3; numbers[count++] = (float)value) {
        const char *end = gn_scan_number(gn_obj_skip(*text), &value, NULL);
        if (!end || (unsigned char)*end > ' ' || !gn_is_coordinate(value))
            break;
        *text = end;
    }
    return count;
}

/* Options such as "-s 2 2 1 -clamp on" come before the file's name. */
static void read_map(const char *library, const char *text, texture_map *map)
{
    *map = (texture_map){.tiling.scale = {1, 1, 1}};
    for (text = gn_obj_skip(text); *text == '-'; text = gn_obj_skip(text)) {
        gn_span option = gn_obj_word(text);
        if (gn_obj_ends_line(*gn_obj_skip(text + option.length)))
            break;
        text += option.length;
        float ignored[3], *numbers = is_keyword(option, "-s") ? map->tiling.scale : ignored;
        if (read_numbers(&text, is_keyword(option, "-o") ? map->tiling.offset : numbers))
            continue;
        gn_span value = gn_obj_word(gn_obj_skip(text));
        map->clamped |= is_keyword(option, "-clamp") && is_keyword(value, "on");
        text = value.text + value.length;
    }
    gn_span name = gn_obj_rest(text);
    if (name.length)
        find_file(library, name, map->path);
}

static gn_texture_source source_of(const texture_map *map, gn_texture_use use)
{
    return (gn_texture_source){.name = *map->path ? map->path : NULL, .use = use};
}

/* One number stands for all three. */
static void read_color(const char *text, float color[3])
{
    if (read_numbers(&text, color) == 1)
        color[1] = color[2] = color[0];
}

/* What a material says of its transparency. Only the first number of each counts, but for `Tf`. */
typedef struct clearness {
    float d[3], tr[3], illum[3]; /* NaN if not stated */
    float tf[3];
} clearness;

static void read_clearness(gn_span keyword, const char *text, clearness *stated)
{
    gn_span option = gn_obj_word(gn_obj_skip(text));
    if (is_keyword(option, "-halo"))
        text = option.text + option.length;
    if (is_keyword(keyword, "d"))
        read_numbers(&text, stated->d);
    else if (is_keyword(keyword, "Tr"))
        read_numbers(&text, stated->tr);
    else if (is_keyword(keyword, "illum"))
        read_numbers(&text, stated->illum);
    else if (is_keyword(keyword, "Tf"))
        read_color(text, stated->tf);
}

/* Exporters fill in `Tf` whether or not they mean it: white, black, or a copy of `d`. */
static bool is_filter(const float tf[3], float opacity)
{
    bool is_grey = tf[0] == tf[1] && tf[1] == tf[2];
    return !is_grey || (tf[0] > 0 && tf[0] < 1 && fabsf(tf[0] - opacity) > 1e-3f);
}

/* `Tf` tints what `d` or `Tr` lets through. Where they let nothing through it stands alone, unless
 * `illum` names a model that has no transparency. */
static void find_transmittance(const clearness *stated, bool has_mask, float transmittance[3])
{
    float opacity = isnan(stated->d[0]) ? 1 - stated->tr[0] : stated->d[0];
    if (isnan(opacity) || (has_mask && opacity <= 0)) /* the map then takes the number's place */
        opacity = 1;
    float passes = 1 - gn_share_of(opacity), illum = stated->illum[0];
    bool filters = is_filter(stated->tf, opacity);
    bool may_be_glass = isnan(illum) || illum == 4 || illum == 6 || illum == 7 || illum == 9;
    if (filters && passes == 0 && may_be_glass)
        passes = 1;
    for (int channel = 0; channel < 3; channel++)
        transmittance[channel] = passes * (filters ? gn_share_of(stated->tf[channel]) : 1);
}

/* `Ke` multiplies `map_Ke`, unless it is absent or black. */
static gn_status add_emission(gn_reader *reader, const float stated[3], const texture_map *map,
                              gn_material *material)
{
    gn_texture_source source = source_of(map, GN_TEXTURE_COLOR);
    GN_TRY(gn_textures_add(reader, &source, &material->emission_texture));
    material->has_emission_texture = material->emission_texture != GN_NONE;
    if (*map->path && !material->has_emission_texture)
        return GN_OK;
    bool is_map_alone = *map->path && !(stated[0] + stated[1] + stated[2] > 0);
    for (int channel = 0; channel < 3; channel++)
        material->emission[channel] = is_map_alone ? 1 : gn_emission_of(stated[channel]);
    return GN_OK;
}

/* Reads the statements that follow the `newmtl` at `text`. */
static gn_status read_material(gn_reader *reader, const char *library, const char *text,
                               gn_obj_run *run)
{
    gn_material material = gn_material_plain();
    texture_map color = {.tiling.scale = {1, 1, 1}}, mask = color, glow = color;
    float emission[3] = {0};
    clearness stated = {{NAN}, {NAN}, {NAN}, {1, 1, 1}};
    for (text = gn_obj_next_line(text); *text; text = gn_obj_next_line(text)) {
        gn_span keyword = gn_obj_word(text);
        text += keyword.length;
        if (is_keyword(keyword, "newmtl"))
            break;
        read_clearness(keyword, text, &stated);
        if (is_keyword(keyword, "Kd"))
            read_color(text, material.color);
        if (is_keyword(keyword, "map_Kd"))
            read_map(library, text, &color);
        if (is_keyword(keyword, "Ke") && read_numbers(&text, emission) == 1)
            emission[1] = emission[2] = emission[0];
        if (is_keyword(keyword, "map_Ke"))
            read_map(library, text, &glow);
        if (is_keyword(keyword, "map_d"))
            read_map(library, text, &mask);
    }
    /* Some exporters write a black colour where the texture alone is meant. */
    if (*color.path && material.color[0] + material.color[1] + material.color[2] == 0)
        material = gn_material_plain();
    find_transmittance(&stated, *mask.path, material.transmittance);
    GN_TRY(add_emission(reader, emission, &glow, &material));
    const texture_map *leading = *mask.path ? &mask : *color.path ? &color : &glow;
    material.wrap_u = material.wrap_v = leading->clamped ? GN_WRAP_CLAMP : GN_WRAP_REPEAT;
    run->tiling = leading->tiling;
    return gn_textures_add_material(reader, material, source_of(&color, GN_TEXTURE_COLOR),
                                    source_of(&mask, GN_TEXTURE_CUTOUT), &run->material);
}

/* The first of the sorted runs whose name is not before `name`. */
static size_t first_run(const gn_obj *obj, gn_span name)
{
    size_t low = 0, high = obj->run_count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (gn_span_compare(obj->runs[middle].name, name) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static gn_status read_library_text(gn_obj *obj, const char *library, const char *text)
{
    for (text = gn_scan_blanks(text); *text; text = gn_obj_next_line(text)) {
        gn_span keyword = gn_obj_word(text);
        if (!is_keyword(keyword, "newmtl"))
            continue;
        gn_span name = gn_obj_rest(text + keyword.length);
        gn_obj_run *first = obj->runs + first_run(obj, name), *end = obj->runs + obj->run_count;
        if (first == end || gn_span_compare(first->name, name) != 0 || first->material != GN_NONE)
            continue;
        GN_TRY(read_material(obj->reader, library, text, first));
        for (gn_obj_run *run = first + 1; run < end && !gn_span_compare(run->name, name); run++) {
            run->material = first->material;
            run->tiling = first->tiling;
        }
    }
    return GN_OK;
}

static gn_status read_library(gn_obj *obj, const char *path, bool *complete)
{
    const char *fault = gn_file_fault(path);
    if (fault) {
        gn_reader_report(obj->reader, GN_OK, "going on without the colours and cut-outs in %s: %s",
                         path, fault);
        *complete = false;
        return GN_OK;
    }
    gn_file file;
    GN_TRY(gn_allowance_count_file(obj->reader, path));
    GN_TRY(gn_file_read_text(obj->reader->context, path, &file));
    gn_status status = read_library_text(obj, path, gn_file_text(&file));
    gn_release(obj->reader->context, file.bytes);
    return status;
}

/* `mtllib` is followed by one name with spaces in it, or by several names. */
static gn_status read_libraries(gn_obj *obj, gn_span names, bool *complete)
{
    char whole[PATH_MAX], single[PATH_MAX];
    find_file(obj->reader->path, names, whole);
    find_file(obj->reader->path, gn_obj_word(names.text), single);
    if (gn_file_exists(whole) || !gn_file_exists(single))
        return read_library(obj, whole, complete);
    for (gn_span name = gn_obj_word(names.text); name.length && *name.text != '#';
         name = gn_obj_word(gn_obj_skip(name.text + name.length))) {
        find_file(obj->reader->path, name, single);
        GN_TRY(read_library(obj, single, complete));
    }
    return GN_OK;
}

static int compare_runs(const void *first, const void *second)
{
    const gn_obj_run *a = first, *b = second;
    int order = gn_span_compare(a->name, b->name);
    if (order || a->has_normals != b->has_normals)
        return order ? order : a->has_normals - b->has_normals;
    return (a->first_face > b->first_face) - (a->first_face < b->first_face);
}

gn_status gn_obj_read_materials(gn_obj *obj)
{
    qsort(obj->runs, obj->run_count, sizeof *obj->runs, compare_runs);
    bool complete = obj->library_count > 0;
    for (size_t i = 0; i < obj->library_count; i++)
        if (i == 0 || gn_span_compare(obj->libraries[i], obj->libraries[i - 1]) != 0)
            GN_TRY(read_libraries(obj, obj->libraries[i], &complete));
    for (size_t i = 0; complete && i < obj->run_count; i++) {
        gn_span name = obj->runs[i].name;
        complete = obj->runs[i].material != GN_NONE || !name.length;
        if (!complete)
            gn_reader_report(obj->reader, GN_OK, "no MTL file defines the material '%.*s'",
                             (int)gn_size_min(name.length, PATH_MAX), name.text);
    }
    return GN_OK;
}
