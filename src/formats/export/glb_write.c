/* The public calls that write GLB files, and what they say in a build that cannot. */
#include "formats/io/file.h"
#include "formats/io/output.h"

#include <gnomon/glb.h>

#if GN_HAVE_JANSSON
#include "formats/glb/glb.h"
#endif

gn_status gn_glb_check_path(gn_context *context, const char *path)
{
    if (!gn_path_has_extension(path, "glb"))
        return GN_FAIL(context, GN_ERROR_ARGUMENT, "%s: a GLB file's name must end in .glb",
                       path ? path : "NULL");
    if (!GN_HAVE_JANSSON)
        return GN_FAIL_WITHOUT(context, path, "writing GLB files", GN_JSON_PACKAGES);
    return gn_output_check(context, path);
}

gn_status gn_glb_write(const gn_model *model, const char *path, const gn_glb_options *options)
{
    if (!model)
        return GN_ERROR_ARGUMENT;
    gn_status status = gn_glb_check_path(model->context, path);
#if GN_HAVE_JANSSON
    GN_TRY(status);
    gn_glb glb;
    gn_glb_open(model->context, path, NULL, &glb);
    status = gn_glb_add_model(&glb, model, options);
    if (status == GN_OK)
        status = gn_glb_save(&glb);
    gn_glb_close(&glb);
#else
    (void)options;
#endif
    return status;
}
