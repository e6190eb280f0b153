/* The GPU, which a build may lack. */
#ifndef CLI_DEVICE_H
#define CLI_DEVICE_H

#include <gnomon/gl.h>

/* NULL if it does. Nothing is loaded until a context is given the device. */
static inline const gn_device *gpu_device(void)
{
#ifdef GN_HAVE_GL
    return gn_gl_headless_device();
#else
    return NULL;
#endif
}

#endif
