/* A user of the installed libgnomon-gl: prints whether the GPU device can cast rays, which needs no
 * driver. */
#include <gnomon/gl.h>
#include <gnomon/gnomon.h>

#include <stdio.h>

int main(void)
{
    bool can = gn_device_capabilities(gn_gl_headless_device(), GN_TECHNIQUE_RAY) != 0;
    puts(can ? "casts rays" : "casts none");
    return 0;
}
