/* Prints a filter as GLSL. The filters are written once, in kernels/, in a dialect that C shares.
 * Their text is joined to a way in, its dialect is expanded away, the technique's numbers go
 * in, and what is then unreachable is cut. Comments stay with their functions. */
#include <gnomon/glsl.h>

#include "base/memory.h"
#include "base/text.h"
#include "techniques/map/frame.h"
#include "techniques/map/glsl/code.h"

static const char title[] = {
#include "src/techniques/map/glsl/title.txt.inc"
};
static const char dialect[] = {
#include "src/techniques/map/glsl/dialect.glsl.inc"
};
static const char depth_texture_manual[] = {
#include "src/techniques/map/glsl/depth_texture.txt.inc"
};
static const char depth_texture_code[] = {
#include "src/techniques/map/glsl/depth_texture.glsl.inc"
};
static const char gnomon_maps_manual[] = {
#include "src/techniques/map/glsl/gnomon_maps.txt.inc"
};
static const char gnomon_maps_code[] = {
#include "src/techniques/map/glsl/gnomon_maps.glsl.inc"
};

static const char *const kernels[] = {
    (const char[]){
#include "src/kernels/prelude.glsl.inc"
    },
    (const char[]){
#include "src/kernels/map/uniforms.h.inc"
    },
    (const char[]){
#include "src/kernels/map/receiver.h.inc"
    },
    (const char[]){
#include "src/kernels/map/compare.h.inc"
    },
    (const char[]){
#include "src/kernels/map/contact.h.inc"
    },
    (const char[]){
#include "src/kernels/map/prefiltered.h.inc"
    },
};

typedef struct rewording {
    const char *old, *new;
} rewording;

/* What only a vector of receivers has a need for: a shader has one, and it is wanted. */
static const rewording for_one_point[] = {
    {"GN_KERNEL ", ""},
    {", zero = lanes_splat(0.0f)", ""},
    {", one = lanes_splat(1.0f)", ""},
    {"zero + ", ""},
    {"mask_and(is_soft, ", "lanes_splat("},
    {"mask_and(wanted, ", "lanes_splat("},
    {"/* Lanes that are not `wanted` get any value. */\n", ""},
    {"lanes_select(is_soft, soft, visibility)", "soft"},
};

static const rewording for_depth_texture[] = {
    {"mask_and(is_open, ", "lanes_splat("},
    {"mask_without(is_open, is_soft)", "!is_soft"},
    {" - frame.border", ""},
    {"filtering.width", "GN_WIDTH"},
    {"filtering.reach", "GN_REACH"},
    {"filtering.pairs", "GN_PAIRS"},
    {"filtering.constant_bias", "GN_CONSTANT_BIAS"},
    {"filtering.normal_offset", "GN_NORMAL_OFFSET"},
    {"filtering.texel_bias", "GN_TEXEL_BIAS"},
    {"filtering.slope_bias", "GN_SLOPE_BIAS"},
    {"filtering.steepest", "GN_STEEPEST"},
};

typedef struct workshop {
    gn_technique technique; /* with its filter settled */
    gn_filtering filtering;
    bool reads_depth_texture;
    int moment_count;
    gn_code source, draft, scratch, result;
} workshop;

typedef struct owned_glsl {
    gn_glsl glsl;
    gn_context *context;
    char text[];
} owned_glsl;

static const char *name_of_filter(gn_map_filter filter)
{
    const gn_option *option = gn_map_technique.info.table.options;
    while (option->offset != offsetof(gn_technique, filter))
        option++;
    return option->choices[filter];
}

static void fill_in_number(gn_code *code, const char *name, double value, bool is_float)
{
    char text[GN_NUMBER_SIZE];
    gn_number_format(value, text);
    if (is_float && !strpbrk(text, ".e"))
        gn_text_append(text, sizeof text, ".0");
    gn_code_replace_all(code, name, text);
}

static void fill_in(const workshop *shop, gn_code *code)
{
    static const char *const formats[] = {"R32F", "RG32F", "RGBA32F"};
    const gn_technique *technique = &shop->technique;
    const gn_filtering *filtering = &shop->filtering;
    char spec[GN_SPEC_SIZE];
    gn_technique_format(technique, spec);
    gn_code_replace_all(code, "$spec", spec);
    gn_code_replace_all(code, "$flags", shop->reads_depth_texture ? "" : " --maps gnomon");
    gn_code_replace_all(code, "$filter", name_of_filter(technique->filter));
    gn_code_replace_all(code, "$map", shop->moment_count ? "moments" : "depths");
    gn_code_replace_all(code, "$format", formats[shop->moment_count / 2 % 3]);

    int width = technique->filter == GN_FILTER_BILINEAR ? 1 : filtering->width;
    int layer_count = (shop->moment_count + 3) / 4;
    fill_in_number(code, "$width", width, false);
    fill_in_number(code, "$layer_count", layer_count, false);
    fill_in_number(code, "$pairs", filtering->pairs, false);
    fill_in_number(code, "$terms", filtering->terms, false);
    fill_in_number(code, "$reach", filtering->reach, true);
    fill_in_number(code, "$bleed", technique->bleed, true);
    fill_in_number(code, "$constant_bias", fmax(technique->bias, 0), true);
    fill_in_number(code, "$normal_offset", technique->normal, true);
    fill_in_number(code, "$texel_bias", filtering->texel_bias, true);
    fill_in_number(code, "$slope_bias", round(filtering->slope_bias * 1e5) / 1e5, true);
    fill_in_number(code, "$steepest", fmin(filtering->steepest, 1e20), true);
}

static void reword(gn_code *code, const rewording *list, size_t count)
{
    for (size_t i = 0; i < count; i++)
        gn_code_replace_all(code, list[i].old, list[i].new);
}

/* The settings become constants. An engine has a normal for each point, and its light is round. */
static void suit_to_depth_texture(const gn_filtering *filtering, gn_code *code)
{
    reword(code, for_depth_texture, GN_COUNT(for_depth_texture));
    gn_code_cut_statements(code, "is_bare");
    gn_code_cut_statements(code, "is_square");
    if (filtering->constant_bias + filtering->normal_offset == 0) {
        gn_code_cut_statements(code, "GN_CONSTANT_BIAS");
        gn_code_cut_statements(code, "is_perspective");
    }
    if (filtering->follows_plane) {
        gn_code_cut_statements(code, "follows_plane");
    } else {
        gn_code_replace_all(code, "if (!filtering.follows_plane)\n        ", "");
        gn_code_cut_statements(code, "gn_map_step_off_cliff");
    }
}

static void collect_source(workshop *shop, const char *truths)
{
    gn_code *source = &shop->source;
    gn_code_select(source, shop->reads_depth_texture ? depth_texture_code : gnomon_maps_code,
                   truths);
    gn_code_select(source, dialect, truths);
    fill_in(shop, source);
    for (size_t i = 0; i < GN_COUNT(kernels); i++)
        gn_code_append(source, gn_piece_of(kernels[i]));
    gn_code_join_lines(source);
    reword(source, for_one_point, GN_COUNT(for_one_point));
    gn_code_cut_statements(source, "GN_UNROLL");
    if (shop->reads_depth_texture)
        suit_to_depth_texture(&shop->filtering, source);
}

static const char *entry_points(const workshop *shop)
{
    if (!shop->reads_depth_texture)
        return "gn_shadow_share gn_shadow";
    return shop->moment_count ? "gn_shadow_blur_across gn_shadow_blur_down gn_shadow" : "gn_shadow";
}

static void write_shader(workshop *shop)
{
    char truths[64] = "";
    gn_text_append(truths, sizeof truths, "%s %s", name_of_filter(shop->technique.filter),
                   shop->moment_count ? "prefiltered" : "");
    const char *roots = entry_points(shop);
    collect_source(shop, truths);
    gn_code_append(&shop->draft, gn_piece_of(shop->source.text));
    gn_code_expand(&shop->draft, &shop->source, &shop->scratch);
    gn_code_clear(&shop->source);
    gn_code_gather(&shop->source, &shop->draft, roots);
    gn_code_cut_parameters(&shop->source);
    gn_code_clear(&shop->draft);
    gn_code_gather(&shop->draft, &shop->source, roots); /* less the types of those parameters */
    gn_code_polish(&shop->draft);
    gn_code_wrap_lines(&shop->draft);

    gn_code_select(&shop->result, title, truths);
    gn_code_select(&shop->result,
                   shop->reads_depth_texture ? depth_texture_manual : gnomon_maps_manual, truths);
    fill_in(shop, &shop->result);
    gn_code_append(&shop->result, gn_piece_of("precision highp float;\nprecision highp int;\n"));
    gn_code_append(&shop->result, gn_piece_of(shop->draft.text));
}

static gn_status hand_over(gn_context *context, const workshop *shop, gn_glsl **glsl)
{
    if (shop->source.has_overflowed || shop->draft.has_overflowed || shop->result.has_overflowed)
        return GN_FAIL(context, GN_ERROR_LIMIT, "the shader's text is past %d bytes", GN_CODE_ROOM);
    owned_glsl *made = gn_allocate(context, 1, sizeof *made + shop->result.length + 1);
    if (!made)
        return GN_ERROR_MEMORY;
    memcpy(made->text, shop->result.text, shop->result.length + 1);
    made->glsl = (gn_glsl){made->text, (uint32_t)shop->moment_count};
    made->context = context;
    *glsl = &made->glsl;
    return GN_OK;
}

gn_status gn_glsl_create(gn_context *context, const gn_technique *technique, gn_glsl_maps maps,
                         gn_glsl **glsl)
{
    if (!context || !technique || !glsl)
        return GN_FAIL(context, GN_ERROR_ARGUMENT, "a shader needs a technique and a place to go");
    *glsl = NULL;
    const gn_technique_row *row;
    GN_TRY(gn_technique_find(context, technique, &row));
    if (row != &gn_map_technique)
        return GN_FAIL(context, GN_ERROR_UNSUPPORTED,
                       "only the filters of 'map' can be written as a shader, as in "
                       "map:filter=pcf; '%s' has none",
                       row->info.table.name);

    workshop *shop = gn_allocate_zeroed(context, 1, sizeof *shop);
    if (!shop)
        return GN_ERROR_MEMORY;
    gn_shadow bare = {.technique = *technique, .emitter.shape = GN_EMITTER_POINT};
    shop->reads_depth_texture = maps != GN_GLSL_GNOMON_MAPS;
    shop->technique = *technique;
    shop->technique.filter = gn_map_filter_of(&bare);
    shop->filtering = gn_filtering_of(&bare);
    shop->moment_count = gn_filter_layer_count(shop->technique.filter, shop->filtering.terms);
    write_shader(shop);
    gn_status status = hand_over(context, shop, glsl);
    gn_release(context, shop);
    return status;
}

void gn_glsl_destroy(gn_glsl *glsl)
{
    if (glsl)
        gn_release(((owned_glsl *)glsl)->context, glsl);
}
