/* The calls through which an engine hands over its textures, and takes ours. */
#include "gl/batch.h"
#include "gl/maps.h"
#include "techniques/map/atlas.h"

typedef struct texture_facts {
    GLint width, height, format, depth_bits, depth_type, red_type, blue_bits;
} texture_facts;

typedef struct request {
    const gn_gl_receivers *given;
    gn_gl_textures *textures;
    gn_depth_format *depth_format;
    uint32_t *channels;
} request;

static const GLenum mask_formats[] = {
    GL_R8,    GL_R16,   GL_R16F,   GL_R32F,    GL_RG8,     GL_RG16,     GL_RG16F,
    GL_RG32F, GL_RGBA8, GL_RGBA16, GL_RGBA16F, GL_RGBA32F, GL_RGB10_A2, GL_R11F_G11F_B10F};

static gn_status check_device(const gn_shadow *shadow, const char *call, const void *argument)
{
    if (!shadow || !argument)
        return GN_FAIL(shadow ? shadow->context : NULL, GN_ERROR_ARGUMENT,
                       "%s: an argument is NULL", call);
    if (shadow->device != gn_gl_current_device())
        return GN_FAIL(shadow->context, GN_ERROR_ARGUMENT,
                       "%s: the shadow's context was not given gn_gl_current_device", call);
    return GN_OK;
}

static gn_status inspect(const gn_gl *gl, const gn_gl_receivers *given, const char *role,
                         GLuint name, texture_facts *facts)
{
    *facts = (texture_facts){0};
    bool exists = glIsTexture(name);
    if (exists)
        gn_gl_bind_texture(UNIT_POINTS, GL_TEXTURE_2D, name);
    if (!exists || glGetError() != GL_NO_ERROR)
        return GN_FAIL(gl->context, GN_ERROR_ARGUMENT, "`%s`, %u, is not a GL_TEXTURE_2D", role,
                       name);
    glGetTexLevelParameteriv(GL_TEXTURE_2D, 0, GL_TEXTURE_WIDTH, &facts->width);
    glGetTexLevelParameteriv(GL_TEXTURE_2D, 0, GL_TEXTURE_HEIGHT, &facts->height);
    glGetTexLevelParameteriv(GL_TEXTURE_2D, 0, GL_TEXTURE_INTERNAL_FORMAT, &facts->format);
    glGetTexLevelParameteriv(GL_TEXTURE_2D, 0, GL_TEXTURE_DEPTH_SIZE, &facts->depth_bits);
    glGetTexLevelParameteriv(GL_TEXTURE_2D, 0, GL_TEXTURE_DEPTH_TYPE, &facts->depth_type);
    glGetTexLevelParameteriv(GL_TEXTURE_2D, 0, GL_TEXTURE_RED_TYPE, &facts->red_type);
    glGetTexLevelParameteriv(GL_TEXTURE_2D, 0, GL_TEXTURE_BLUE_SIZE, &facts->blue_bits);
    if ((size_t)facts->width < given->width || (size_t)facts->height < given->height)
        return GN_FAIL(gl->context, GN_ERROR_ARGUMENT,
                       "the texture `%s` has %d x %d texels, for %zu x %zu receivers", role,
                       facts->width, facts->height, given->width, given->height);
    return GN_OK;
}

static gn_status refuse_format(const gn_gl *gl, const char *role, const texture_facts *facts,
                               const char *wanted)
{
    return GN_FAIL(gl->context, GN_ERROR_ARGUMENT, "the texture `%s` has the format 0x%x; use %s",
                   role, facts->format, wanted);
}

static gn_status inspect_points(const gn_gl *gl, const request *r)
{
    texture_facts facts;
    const char *role = r->given->depth ? "depth" : "positions";
    GN_TRY(inspect(gl, r->given, role, r->textures->points, &facts));
    if (!r->given->depth)
        return facts.format == GL_RGB32F || facts.format == GL_RGBA32F
                   ? GN_OK
                   : refuse_format(gl, role, &facts, "GL_RGB32F or GL_RGBA32F");
    if (!facts.depth_bits && facts.format != GL_R32F)
        return refuse_format(gl, role, &facts, "a depth format or GL_R32F");
    if (facts.depth_bits && facts.depth_type != GL_FLOAT)
        *r->depth_format = facts.depth_bits <= 16 ? GN_DEPTH_UNORM16 : GN_DEPTH_UNORM24;
    return GN_OK;
}

static gn_status inspect_normals(const gn_gl *gl, const request *r)
{
    texture_facts facts;
    GN_TRY(inspect(gl, r->given, "normals", r->textures->normals, &facts));
    r->textures->has_unsigned_normals = facts.red_type == GL_UNSIGNED_NORMALIZED;
    if (!facts.blue_bits || facts.red_type == GL_INT || facts.red_type == GL_UNSIGNED_INT ||
        facts.format == GL_R11F_G11F_B10F)
        return refuse_format(gl, "normals", &facts, "one such as GL_RGBA16F or GL_RGB10_A2");
    return GN_OK;
}

/* An image unit takes no sampler, and ignores a texture that lacks the mipmaps that it filters. */
static bool lacks_mipmaps(const texture_facts *facts)
{
    GLint filter, is_immutable, last_level, next_width;
    glGetTexParameteriv(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, &filter);
    glGetTexParameteriv(GL_TEXTURE_2D, GL_TEXTURE_IMMUTABLE_FORMAT, &is_immutable);
    glGetTexParameteriv(GL_TEXTURE_2D, GL_TEXTURE_MAX_LEVEL, &last_level);
    glGetTexLevelParameteriv(GL_TEXTURE_2D, 1, GL_TEXTURE_WIDTH, &next_width);
    return filter != GL_NEAREST && filter != GL_LINEAR && !is_immutable && last_level > 0 &&
           !next_width && (facts->width > 1 || facts->height > 1);
}

static gn_status inspect_textures(gn_gl *gl, const void *data)
{
    const request *r = data;
    GN_TRY(inspect_points(gl, r));
    if (r->textures->normals)
        GN_TRY(inspect_normals(gl, r));
    texture_facts facts;
    GN_TRY(inspect(gl, r->given, "mask", r->textures->mask, &facts));
    if (lacks_mipmaps(&facts))
        return GN_FAIL(gl->context, GN_ERROR_ARGUMENT,
                       "the texture `mask` is incomplete: set its GL_TEXTURE_MIN_FILTER to "
                       "GL_NEAREST or GL_LINEAR");
    r->textures->mask_format = (GLenum)facts.format;
    *r->channels = facts.blue_bits ? 3 : 1;
    for (size_t i = 0; i < GN_COUNT(mask_formats); i++)
        if (mask_formats[i] == r->textures->mask_format)
            return GN_OK;
    return refuse_format(gl, "mask", &facts, "a sized one such as GL_R8, GL_R32F or GL_RGBA16F");
}

gn_status gn_gl_shadow_query(const gn_shadow *shadow, const gn_gl_receivers *receivers,
                             uint32_t mask)
{
    GN_TRY(check_device(shadow, __func__, receivers));
    if (!receivers->depth == !receivers->positions)
        return GN_FAIL(shadow->context, GN_ERROR_ARGUMENT,
                       "receivers: give one of the textures `depth` and `positions`");
    gn_gl_textures textures = {receivers->depth | receivers->positions, receivers->normals,
                               .mask = mask};
    float exists = 0;
    gn_receivers described = {
        .width = receivers->width,
        .height = receivers->height,
        .positions = receivers->positions ? &exists : NULL,
        .depth = {receivers->depth ? &exists : NULL, .convention = receivers->convention},
        .origin = receivers->origin,
        .normals = receivers->normals ? &exists : NULL,
        .camera = receivers->camera,
        .tolerance = receivers->tolerance,
        .window = receivers->window};
    gn_output output = {.values = &exists};
    GN_TRY(gn_gl_call(shadow->context, inspect_textures,
                      &(request){receivers, &textures, &described.depth.format, &output.channels}));
    return gn_shadow_query_on(shadow, &described, &output, &textures);
}

gn_status gn_gl_shadow_map(const gn_shadow *shadow, size_t index, gn_gl_map *map)
{
    GN_TRY(check_device(shadow, __func__, map));
    const gn_drawn_map *drawn;
    GN_TRY(gn_shadow_drawn_map(shadow, index, &drawn));
    return gn_gl_lend_map(shadow->context, drawn, map);
}
