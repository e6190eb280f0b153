/* EGL lists its devices, and the first of the best kind that gives OpenGL 4.3 is taken. A display
 * is never terminated, since everything in the process that uses the same device shares it. */
#include "gl/headless.h"

#include <epoxy/egl.h>

#include <dlfcn.h>

enum {
    MOST_DEVICES = 32
};

/* From the best to the worst. */
typedef enum device_kind {
    DEVICE_NVIDIA, /* a card of its own, where others may be part of the processor */
    DEVICE_HARDWARE,
    DEVICE_SOFTWARE,
    DEVICE_KIND_COUNT
} device_kind;

typedef struct search {
    PFNEGLGETPLATFORMDISPLAYEXTPROC get_display;
    bool has_old_driver;
} search;

static bool can_load(const char *file)
{
    void *library = dlopen(file, RTLD_LAZY | RTLD_LOCAL | RTLD_NODELETE);
    if (library)
        dlclose(library);
    return library;
}

bool gn_gl_can_be_loaded(void)
{
    return can_load("libOpenGL.so.0") || can_load("libGL.so.1");
}

static bool has_extension(const char *list, const char *name)
{
    return list && epoxy_extension_in_string(list, name);
}

static bool try_display(gn_gl_headless *own, search *s, EGLenum platform, void *device)
{
    /* clang-format off */
    static const EGLint attributes[] = {
        EGL_CONTEXT_MAJOR_VERSION, 4, EGL_CONTEXT_MINOR_VERSION, 3,
        EGL_CONTEXT_OPENGL_PROFILE_MASK, EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT, EGL_NONE};
    static const EGLint wanted[] = {
        EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_RENDERABLE_TYPE, EGL_OPENGL_BIT, EGL_NONE};
    /* clang-format on */
    EGLDisplay display = s->get_display(platform, device, NULL);
    if (!display || !eglInitialize(display, NULL, NULL))
        return false;
    EGLConfig config;
    EGLint count = 0;
    if (eglBindAPI(EGL_OPENGL_API) && eglChooseConfig(display, wanted, &config, 1, &count) && count)
        own->context = eglCreateContext(display, config, EGL_NO_CONTEXT, attributes);
    own->display = display;
    s->has_old_driver = !own->context;
    return own->context;
}

static bool try_devices(gn_gl_headless *own, search *s)
{
    PFNEGLQUERYDEVICESEXTPROC list =
        (PFNEGLQUERYDEVICESEXTPROC)eglGetProcAddress("eglQueryDevicesEXT");
    PFNEGLQUERYDEVICESTRINGEXTPROC describe =
        (PFNEGLQUERYDEVICESTRINGEXTPROC)eglGetProcAddress("eglQueryDeviceStringEXT");
    EGLDeviceEXT devices[MOST_DEVICES];
    EGLint count = 0;
    if (!list || !describe || !list(MOST_DEVICES, devices, &count))
        return false;
    for (device_kind wanted = 0; wanted < DEVICE_KIND_COUNT; wanted++)
        for (EGLint i = 0; i < count; i++) {
            const char *extensions = describe(devices[i], EGL_EXTENSIONS);
            device_kind kind = DEVICE_HARDWARE;
            if (has_extension(extensions, "EGL_NV_device_cuda"))
                kind = DEVICE_NVIDIA;
            else if (has_extension(extensions, "EGL_MESA_device_software"))
                kind = DEVICE_SOFTWARE;
            if (kind == wanted && try_display(own, s, EGL_PLATFORM_DEVICE_EXT, devices[i]))
                return true;
        }
    return false;
}

gn_status gn_gl_headless_create(const gn_context *context, gn_gl_headless *own)
{
    *own = (gn_gl_headless){0};
    if (!epoxy_has_egl() || !gn_gl_can_be_loaded())
        return GN_FAIL(context, GN_ERROR_UNSUPPORTED,
                       "device 'gpu' needs OpenGL's libraries: install libegl1 and libopengl0, or "
                       "use device 'cpu'");
    const char *extensions = eglQueryString(EGL_NO_DISPLAY, EGL_EXTENSIONS);
    search s = {0};
    if (has_extension(extensions, "EGL_EXT_platform_base"))
        s.get_display =
            (PFNEGLGETPLATFORMDISPLAYEXTPROC)eglGetProcAddress("eglGetPlatformDisplayEXT");
    EGLenum api = eglQueryAPI();
    bool is_found =
        s.get_display &&
        ((has_extension(extensions, "EGL_EXT_platform_device") && try_devices(own, &s)) ||
         (has_extension(extensions, "EGL_MESA_platform_surfaceless") &&
          try_display(own, &s, EGL_PLATFORM_SURFACELESS_MESA, NULL)));
    eglBindAPI(api);
    if (is_found)
        return GN_OK;
    return GN_FAIL(context, GN_ERROR_UNSUPPORTED, "device 'gpu' %s, or use device 'cpu'",
                   s.has_old_driver
                       ? "needs OpenGL 4.3, and this machine's driver is older: update it"
                       : "found no GPU through EGL: install its driver (for a software one, "
                         "libegl-mesa0 and libgl1-mesa-dri)");
}

void gn_gl_headless_destroy(const gn_gl_headless *own)
{
    if (own->context)
        eglDestroyContext(own->display, own->context);
}

gn_status gn_gl_headless_enter(const gn_context *context, const gn_gl_headless *own,
                               gn_gl_previous *previous)
{
    *previous = (gn_gl_previous){eglGetCurrentDisplay(), eglGetCurrentContext(),
                                 eglGetCurrentSurface(EGL_DRAW), eglGetCurrentSurface(EGL_READ),
                                 eglQueryAPI()};
    eglBindAPI(EGL_OPENGL_API);
    if (eglMakeCurrent(own->display, EGL_NO_SURFACE, EGL_NO_SURFACE, own->context))
        return GN_OK;
    EGLint error = eglGetError();
    eglBindAPI(previous->api);
    return GN_FAIL(context, GN_ERROR_UNSUPPORTED,
                   "device 'gpu' cannot make its context current (EGL error 0x%x); a thread that "
                   "has a GLX context needs gn_gl_current_device",
                   error);
}

void gn_gl_headless_leave(const gn_gl_headless *own, const gn_gl_previous *previous)
{
    eglMakeCurrent(own->display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
    eglBindAPI(previous->api);
    if (previous->context)
        eglMakeCurrent(previous->display, previous->draw, previous->read, previous->context);
}
