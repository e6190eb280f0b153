/* A user of the installed libgnomon-tools: prints how many triangles a file holds. It is valid as
 * both C and C++. */
#include <gnomon/model.h>

#include <stdio.h>

static void print_message(void *user, gn_status status, const char *text)
{
    (void)user;
    fprintf(stderr, "%s: %s\n", gn_status_name(status), text);
}

int main(int argc, char **argv)
{
    gn_context_options options = gn_context_options_default();
    options.on_message = print_message;
    gn_context *context = NULL;
    gn_model *model = NULL;
    bool ok = argc == 2 && gn_context_create(&options, &context) == GN_OK &&
              gn_model_load(context, (const char *const *)&argv[1], 1, NULL, &model) == GN_OK;
    if (ok)
        printf("%zu triangles\n", model->meshes[0].triangle_count);
    gn_model_destroy(model);
    gn_context_destroy(context);
    return ok ? 0 : 1;
}
