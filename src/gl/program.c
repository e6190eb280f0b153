/* Compiles shaders from the files that were embedded in the library.
 *
 * GLSL has no #include, so a shader is handed over in pieces: each file where it is first included.
 * The line that asks validators for their include extension is replaced by the shader's macros. */
#include "base/text.h"
#include "gl/session.h"

typedef struct source_file {
    const char *path; /* from src/ */
    const char *text;
} source_file;

static const source_file files[] = {
#include "gl_sources.inc"
};

#define FOLDER "gl/shaders/"
#define INCLUDE "\n#include \""

/* In the order of gn_gl_feature. */
static const char *const feature_names[] = {"SOFT",         "PLANAR",   "CUTOUTS",   "HEIGHTS",
                                            "WRITES_DEPTH", "SOFTWARE", "SHORT_RAYS"};

enum {
    MOST_PIECES = 256,
    LOG_SIZE = 1024
};

typedef struct gn_gl_program {
    gn_gl_shaders shaders;
    GLuint name;
} gn_gl_program;

typedef struct pieces {
    const char *texts[MOST_PIECES];
    GLint lengths[MOST_PIECES];
    GLsizei count;
    bool is_included[GN_COUNT(files)];
} pieces;

static void add_piece(pieces *all, const char *text, size_t length)
{
    if (all->count == MOST_PIECES)
        return;
    all->texts[all->count] = text;
    all->lengths[all->count++] = (GLint)length;
}

/* NULL for a file that only C includes, or that is in already. `path` may go on after a quote. */
static const char *take_file(pieces *all, const char *path)
{
    size_t length = strcspn(path, "\"");
    for (size_t i = 0; i < GN_COUNT(files); i++)
        if (!all->is_included[i] && strncmp(files[i].path, path, length) == 0 &&
            !files[i].path[length]) {
            all->is_included[i] = true;
            return files[i].text;
        }
    return NULL;
}

static void add_text(pieces *all, const char *text)
{
    for (const char *line; (line = strstr(text, INCLUDE)); text = strchr(line + 1, '\n')) {
        add_piece(all, text, (size_t)(line + 1 - text));
        const char *included = take_file(all, line + strlen(INCLUDE));
        if (included)
            add_text(all, included);
    }
    add_piece(all, text, strlen(text));
}

static gn_status attach(const gn_gl *gl, GLuint program, const char *file, const char *head)
{
    char path[64] = FOLDER;
    gn_text_append(path, sizeof path, "%s", file);
    pieces all = {0};
    add_piece(&all, head, strlen(head));
    add_text(&all, strchr(strstr(take_file(&all, path), "#extension"), '\n'));

    GLenum stage = strstr(file, ".comp") ? GL_COMPUTE_SHADER : GL_VERTEX_SHADER;
    GLuint shader = glCreateShader(strstr(file, ".frag") ? GL_FRAGMENT_SHADER : stage);
    glShaderSource(shader, all.count, all.texts, all.lengths);
    glCompileShader(shader);
    GLint is_compiled = GL_FALSE;
    char log[LOG_SIZE] = "";
    glGetShaderiv(shader, GL_COMPILE_STATUS, &is_compiled);
    glGetShaderInfoLog(shader, sizeof log, NULL, log);
    glAttachShader(program, shader);
    glDeleteShader(shader);
    return is_compiled ? GN_OK
                       : GN_FAIL(gl->context, GN_ERROR_UNSUPPORTED, "%s cannot compile %s: %s",
                                 gl->renderer, file, log);
}

static gn_status build(const gn_gl *gl, gn_gl_shaders shaders, GLuint program)
{
    char head[256] = "";
    gn_text_append(head, sizeof head, "#version 430 core\n#define VARIANT %d\n#define WIDTH %d\n",
                   shaders.variant, shaders.width);
    for (size_t i = 0; i < GN_COUNT(feature_names); i++)
        if (shaders.features >> i & 1)
            gn_text_append(head, sizeof head, "#define %s\n", feature_names[i]);
    GN_TRY(attach(gl, program, shaders.first, head));
    if (shaders.fragment)
        GN_TRY(attach(gl, program, shaders.fragment, head));
    glLinkProgram(program);
    GLint is_linked = GL_FALSE;
    char log[LOG_SIZE] = "";
    glGetProgramiv(program, GL_LINK_STATUS, &is_linked);
    glGetProgramInfoLog(program, sizeof log, NULL, log);
    return is_linked ? GN_OK
                     : GN_FAIL(gl->context, GN_ERROR_UNSUPPORTED, "%s cannot link %s: %s",
                               gl->renderer, shaders.first, log);
}

static bool are_same(gn_gl_shaders a, gn_gl_shaders b)
{
    return strcmp(a.first, b.first) == 0 && !a.fragment == !b.fragment &&
           a.features == b.features && a.variant == b.variant && a.width == b.width;
}

gn_status gn_gl_use(gn_gl *gl, gn_gl_shaders shaders)
{
    shaders.features |= gl->is_software ? GN_GL_SOFTWARE : 0;
    size_t index = 0;
    while (index < gl->program_count && !are_same(gl->programs[index].shaders, shaders))
        index++;
    if (index == gl->program_count) {
        GN_TRY(GN_RESERVE(gl->context, gl->programs, index + 1));
        GLuint program = glCreateProgram();
        gn_status status = build(gl, shaders, program);
        if (status != GN_OK) {
            glDeleteProgram(program);
            return status;
        }
        gl->programs[gl->program_count++] = (gn_gl_program){shaders, program};
    }
    glUseProgram(gl->programs[index].name);
    return GN_OK;
}

void gn_gl_programs_release(gn_gl *gl)
{
    for (size_t i = 0; i < gl->program_count; i++)
        glDeleteProgram(gl->programs[i].name);
}
