#include "libraries.h"

#include <dlfcn.h>

struct glfw_functions glfw;
struct cairo_functions cairo;
struct gl_functions gl;

typedef struct symbol {
    const char *name;
    void *pointer; /* to the function pointer to set */
} symbol;

static gn_status open_library(const char *file, const char *package, const symbol *symbols,
                              size_t count)
{
    void *library = dlopen(file, RTLD_LAZY | RTLD_LOCAL);
    bool is_whole = library != NULL;
    for (size_t i = 0; is_whole && i < count; i++)
        is_whole = (*(void **)symbols[i].pointer = dlsym(library, symbols[i].name)) != NULL;
    if (!is_whole)
        return FAIL(GN_ERROR_UNSUPPORTED, "for a window, install %s (%s)", package, dlerror());
    return GN_OK;
}

gn_status libraries_open(void)
{
#define GLFW_SYMBOL(name) {"glfw" #name, &glfw.name},
#define CAIRO_SYMBOL(name) {"cairo_" #name, &cairo.name},
    const symbol of_glfw[] = {GLFW_FUNCTIONS(GLFW_SYMBOL)};
    const symbol of_cairo[] = {CAIRO_FUNCTIONS(CAIRO_SYMBOL)};
    TRY(open_library(GN_GLFW_LIBRARY, "libglfw3", of_glfw, COUNT(of_glfw)));
    return open_library(GN_CAIRO_LIBRARY, "libcairo2", of_cairo, COUNT(of_cairo));
}

void libraries_find_gl(void)
{
#define FIND_GL(name) gl.name = (__typeof__(gl.name))glfw.GetProcAddress("gl" #name);
    GL_FUNCTIONS(FIND_GL)
}
