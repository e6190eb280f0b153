/* The engine draws its own cascades, and reads them with the hardware's comparison sampler. Gnomon
 * gives only the matrices, the splits and the biases, so it needs no GPU and no libgnomon-gl. */
#include "engine.h"

#include <math.h>

enum {
    SIZE = 1024,
    CASCADES = 4
};

/* In the layout std140. */
typedef struct cascade {
    matrix to_map;              /* to (u, v, depth) */
    float fade_start, fade_end; /* depths in the view */
    float bias, slope_bias;     /* lengths toward the sun */
} cascade;

static const char look_up[] =
    "struct cascade { mat4 to_map; float fade_start, fade_end, bias, slope_bias; };\n"
    "layout(std140, row_major, binding = 0) uniform Cascades { cascade cascades[4]; };\n"
    "layout(binding = 0) uniform sampler2DArrayShadow maps;\n"
    "float compare(int i) {\n"
    "    float cosine = max(dot(normal, sun), 0.05), slope = sqrt(1 - cosine * cosine) / cosine;\n"
    "    vec3 moved = position + sun * (cascades[i].bias + cascades[i].slope_bias * slope);\n"
    "    vec3 point = (cascades[i].to_map * vec4(moved, 1)).xyz;\n"
    "    return textureGrad(maps, vec4(point.xy, i, point.z), vec2(0), vec2(0));\n"
    "}\n"
    "float sunlight() {\n"
    "    float depth = 1 / gl_FragCoord.w;\n"
    "    int i = 0;\n"
    "    while (depth > cascades[i].fade_end)\n"
    "        i++;\n"
    "    if (depth < cascades[i].fade_start)\n"
    "        return compare(i);\n"
    "    return mix(compare(i), compare(i + 1),\n"
    "               smoothstep(cascades[i].fade_start, cascades[i].fade_end, depth));\n"
    "}\n";

/* A map's matrix gives texels and a nearness, which has no range of its own. Here the scene's
 * bounds give it one, so that no caster is clipped. */
static cascade describe(const gn_map *map, gn_bounds bounds)
{
    const double *z = map->matrix[2];
    double nearest = -INFINITY, farthest = INFINITY;
    for (int i = 0; i < 8; i++) {
        double nearness = z[0] * (i & 1 ? bounds.max : bounds.min).x +
                          z[1] * (i & 2 ? bounds.max : bounds.min).y +
                          z[2] * (i & 4 ? bounds.max : bounds.min).z + z[3];
        nearest = fmax(nearest, nearness);
        farthest = fmin(farthest, nearness);
    }
    const gn_map_biases *biases = &map->biases;
    cascade made = {.fade_start = (float)map->fade_start,
                    .fade_end = (float)map->fade_end,
                    .bias = (float)(biases->constant + biases->texels * biases->texel),
                    .slope_bias = (float)((biases->slope + biases->reach) * biases->texel)};
    for (int k = 0; k < 4; k++) {
        double w = map->matrix[3][k];
        made.to_map.m[0][k] = (float)(map->matrix[0][k] / map->size);
        made.to_map.m[1][k] = (float)(map->matrix[1][k] / map->size);
        made.to_map.m[2][k] = (float)((nearest * w - z[k]) / (nearest - farthest));
        made.to_map.m[3][k] = (float)w;
    }
    return made;
}

static matrix to_clip_space(matrix to_map)
{
    for (int i = 0; i < 3; i++)
        for (int k = 0; k < 4; k++)
            to_map.m[i][k] = 2 * to_map.m[i][k] - to_map.m[3][k];
    return to_map;
}

static GLuint make_maps(void)
{
    GLuint maps;
    glGenTextures(1, &maps);
    glBindTexture(GL_TEXTURE_2D_ARRAY, maps);
    glTexStorage3D(GL_TEXTURE_2D_ARRAY, 1, GL_DEPTH_COMPONENT32F, SIZE, SIZE, CASCADES);
    glTexParameteri(GL_TEXTURE_2D_ARRAY, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
    glTexParameteri(GL_TEXTURE_2D_ARRAY, GL_TEXTURE_COMPARE_MODE, GL_COMPARE_REF_TO_TEXTURE);
    return maps;
}

int main(void)
{
    engine app = engine_open("The engine's own cascades");
    GLuint maps = make_maps(), framebuffer, uniforms;
    glGenFramebuffers(1, &framebuffer);
    glGenBuffers(1, &uniforms);
    glBindBufferBase(GL_UNIFORM_BUFFER, 0, uniforms);
    GLuint depth_only = engine_program("void main() {}");
    GLuint shading = engine_shading_program("", look_up);

    gn_context_options options = engine_context_options();
    gn_technique technique = gn_technique_default(GN_TECHNIQUE_MAP);
    technique.size = SIZE;
    technique.cascades = CASCADES;
    technique.fit = GN_FIT_STABLE;         /* no shimmer as the camera moves */
    technique.filter = GN_FILTER_BILINEAR; /* the biases are for this one */
    gn_light sun = yard_sun();
    gn_context *context;
    gn_scene *scene;
    gn_shadow *shadow;
    check(gn_context_create(&options, &context));
    check(yard_scene(context, &scene));
    check(gn_shadow_create(scene, &sun, &technique, &shadow));

    while (engine_next_frame(&app)) {
        check(gn_shadow_map_fit(shadow, &(gn_focus){.view = &app.view}));

        cascade cascades[CASCADES] = {0};
        glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
        glViewport(0, 0, SIZE, SIZE);
        for (size_t i = 0; i < gn_shadow_map_count(shadow); i++) {
            gn_map map;
            check(gn_shadow_map(shadow, i, &map));
            cascades[i] = describe(&map, gn_scene_bounds(scene));
            matrix to_clip = to_clip_space(cascades[i].to_map);
            glFramebufferTextureLayer(GL_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, maps, 0, (GLint)i);
            engine_draw(&app, depth_only, &to_clip);
        }
        glBufferData(GL_UNIFORM_BUFFER, sizeof cascades, cascades, GL_STREAM_DRAW);

        engine_shade(&app, shading);
    }

    gn_shadow_destroy(shadow);
    gn_scene_destroy(scene);
    gn_context_destroy(context);
    engine_close(&app);
    return 0;
}
