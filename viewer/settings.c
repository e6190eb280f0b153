/* Keys are changed through the techniques' own tables, so a new key needs nothing here. */
#include "settings.h"

enum {
    MOST_COUNTED = 64 /* a whole number that may be larger goes by doubling */
};

settings *settings_create(const viewer_setup *setup)
{
    size_t count = setup->model->light_count;
    settings *made = calloc(1, settings_size(count));
    if (!made)
        return NULL;
    made->render = setup->render;
    made->technique = setup->technique;
    made->mode = setup->mode;
    made->light_count = count;
    memcpy(made->lights, setup->model->lights, count * sizeof(gn_light));
    while (made->chosen_light + 1 < count && made->lights[made->chosen_light].kind == GN_LIGHT_SKY)
        made->chosen_light++;
    return made;
}

gn_pass mode_pass(view_mode mode)
{
    static const gn_pass passes[VIEW_MODE_COUNT] = {[SHOW_SHADOW] = GN_PASS_SHADOW,
                                                    [SHOW_ERROR] = GN_PASS_SHADOW,
                                                    [SHOW_CASCADES] = GN_PASS_CASCADES,
                                                    [SHOW_VOLUMES] = GN_PASS_VOLUMES};
    return passes[mode];
}

bool mode_needs_technique(view_mode mode, gn_technique_kind *kind)
{
    *kind = mode == SHOW_VOLUMES ? GN_TECHNIQUE_VOLUME : GN_TECHNIQUE_MAP;
    return mode == SHOW_CASCADES || mode == SHOW_MAPS || mode == SHOW_VOLUMES;
}

/* The next of 1, 2, 5, 10, ... above or below a value; below `least` comes 0. */
static double climb(double value, int direction, double least)
{
    static const double rungs[] = {1, 2, 5};
    double below = 0;
    for (int i = 0;; i++) {
        double power = pow(10, floor(log10(least)) + floor(i / 3.0));
        double rung = rounded(power * rungs[i % 3], power / 2);
        if (direction > 0 ? rung > value : rung >= value)
            return direction > 0 ? rung : below;
        below = rung;
    }
}

static uint32_t count_on(uint32_t value, int direction, const gn_option *key)
{
    double next = (double)value + direction;
    if (key->max > MOST_COUNTED)
        next = direction > 0 ? exp2(floor(log2(value)) + 1) : exp2(ceil(log2(value)) - 1);
    return (uint32_t)clamp(next, key->min, key->max);
}

static uint32_t choose_next(uint32_t choice, int direction, const gn_option *key)
{
    uint32_t count = 1;
    while (key->choices[count])
        count++;
    return (choice + (direction > 0 ? 1 : count - 1)) % count;
}

void key_adjust(gn_technique *technique, const gn_option *key, int direction, double scene_size)
{
    void *field = (char *)technique + key->offset;
    uint32_t *whole = field;
    double *number = field;
    if (key->type == GN_OPTION_INTEGER)
        *whole = count_on(*whole, direction, key);
    else if (key->type == GN_OPTION_CHOICE)
        *whole = choose_next(*whole, direction, key);
    else if (key->type == GN_OPTION_NUMBER)
        *number = clamp(climb(*number, direction, key->max > 1 ? 0.1 : 0.01), key->min, key->max);
    else if (key->type == GN_OPTION_AUTO && *number <= 0 && direction < 0)
        *number = GN_AUTO;
    else if (key->type == GN_OPTION_AUTO)
        *number =
            *number == GN_AUTO ? 0 : fmin(climb(*number, direction, scene_size * 1e-4), key->max);
}

void key_format(const gn_technique *technique, const gn_option *key, char *text, size_t size)
{
    char spec[GN_SPEC_SIZE];
    gn_options_format(&(gn_option_table){.options = key, .count = 1}, technique, spec);
    const char *equals = strchr(spec, '='); /* a default is left out */
    snprintf(text, size, "%s", equals ? equals + 1 : key->preset);
}

/* In single quotes, unless a shell would leave it as it is. */
static void write_word(FILE *line, const char *word)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=:,./@%";
    bool is_plain = *word && word[strspn(word, plain)] == '\0';
    fputs(is_plain ? " " : " '", line);
    for (; *word; word++)
        if (*word == '\'')
            fputs("'\\''", line);
        else
            fputc(*word, line);
    fputs(is_plain ? "" : "'", line);
}

static void write_words(FILE *line, const char *const *words)
{
    for (; *words; words++)
        write_word(line, *words);
}

static void write_color(FILE *line, const char *flag, gn_vec3 color, gn_vec3 usual)
{
    if (length(between(color, usual)) > 0)
        fprintf(line, " %s %g,%g,%g", flag, color.x, color.y, color.z);
}

static void write_subject(FILE *line, const settings *chosen, const viewer_setup *setup)
{
    write_words(line, setup->subject_words);
    char spec[GN_SPEC_SIZE], before[GN_SPEC_SIZE];
    gn_camera camera = gn_model_map_import_camera(&setup->to_typed, chosen->render.camera);
    gn_camera_format(&camera, spec);
    fprintf(line, " --size %zux%zu --camera %s", chosen->render.width, chosen->render.height, spec);

    bool lists_lights = !setup->has_own_lights;
    for (size_t i = 0; i < chosen->light_count && !lists_lights; i++) {
        gn_light_format(&chosen->lights[i], spec);
        gn_light_format(&setup->model->lights[i], before);
        lists_lights = strcmp(spec, before) != 0;
    }
    for (size_t i = 0; i < chosen->light_count && lists_lights; i++) {
        gn_light light = gn_model_map_import_light(&setup->to_typed, chosen->lights[i]);
        gn_light_format(&light, spec);
        fprintf(line, " --light %s", spec);
    }
    gn_technique_format(&chosen->technique, spec);
    fprintf(line, " -t %s", spec);
}

static void write_shading(FILE *line, const gn_render_options *render)
{
    gn_render_options usual = gn_render_options_default();
    fprintf(line, " --exposure %g", render->exposure);
    write_color(line, "--ambient", render->ambient, usual.ambient);
    write_color(line, "--fill", render->fill, usual.fill);
    write_color(line, "--background", render->background, usual.background);
}

char *settings_command(const settings *chosen, const viewer_setup *setup, bool reopens)
{
    char *text = NULL;
    size_t size;
    FILE *line = open_memstream(&text, &size);
    if (!line)
        return NULL;
    gn_pass pass = mode_pass(chosen->mode);
    bool compares = !reopens && mode_needs_truth(chosen->mode);
    const char *job = compares ? "compare" : "render";
    fprintf(line, "gnomon %s", reopens ? "view" : job);
    write_subject(line, chosen, setup);
    if (reopens || (!compares && gn_pass_describe(pass)->needs_looks)) {
        write_shading(line, &chosen->render);
        write_words(line, setup->shading_words);
    }
    if (reopens)
        write_words(line, setup->window_words);

    if (reopens)
        fprintf(line, " --show %s", view_mode_names[chosen->mode]);
    else if (compares)
        fputs(" -o report.html", line);
    else if (chosen->mode == SHOW_MAPS)
        fputs(" --dump-maps maps", line);
    else if (pass != GN_PASS_SHADED)
        fprintf(line, " --pass %s", gn_pass_describe(pass)->name);
    fclose(line);
    return text;
}
