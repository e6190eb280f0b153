/* Rasters are placed first, as other inputs may stand on them. They and footprints are worked on
 * with z up and in the map's unit, and turned to the model's frame last. */
#include "formats/load/arrange.h"

#include "formats/reader/allowance.h"

#include <gnomon/stage.h>

#include <string.h>

enum {
    MAX_LIGHTS = 1 << 20
};

/* So much of a model's height under the ground is worth a note. */
#define BURIED_SHARE 0.5

typedef struct arrangement {
    gn_reader *reader;
    gn_input_list *list;
    bool is_map; /* the model's coordinates are those of the reader's gn_georef */
    gn_transform to_model, to_stack;
} arrangement;

static size_t first_proposed(const gn_input_list *list)
{
    return list->site ? list->site->raster_count + list->site->first_proposed : list->count;
}

void gn_input_list_enter(const gn_reader *reader, const gn_input_list *list, size_t index)
{
    reader->stack->input = index;
    reader->stack->is_proposed = index >= first_proposed(list);
    bool is_told = reader->stack->is_proposed || first_proposed(list) == list->count;
    if (list->site)
        reader->georef->assumptions = is_told ? list->site->assumptions : NULL;
}

static gn_frame frame_of(const gn_placed_input *input)
{
    return gn_placement_frame(&input->placement, input->stated);
}

void gn_input_list_anchor(const gn_reader *reader, const gn_input_list *list)
{
    double unit = frame_of(list->placed).metres_per_unit;
    if (reader->georef->has_place && !list->placed->is_mapped)
        reader->georef->anchor_unit = unit > 0 ? unit : 1;
}

/* A model of one part, in its file's coordinates. It owns nothing. */
static gn_model show_alone(const gn_model *model, const gn_model *part)
{
    gn_model shown = *model;
    shown.instances = part->instances;
    shown.instance_count = part->instance_count;
    shown.lights = part->lights;
    shown.light_count = part->light_count;
    return shown;
}

gn_status gn_input_list_guess_up(const gn_reader *reader, gn_input_list *list)
{
    if (frame_of(list->placed).up)
        return GN_OK;
    gn_model first = show_alone(reader->model, list->placed->part);
    gn_scene *scene;
    GN_TRY(gn_model_build_scene(&first, &scene));
    gn_status status = gn_stage_guess_up(&first, scene, NULL, &list->guess);
    gn_scene_destroy(scene);
    return status;
}

/* A reader for messages about one input. */
static gn_reader enter(const arrangement *a, size_t index)
{
    gn_reader reader = *a->reader;
    gn_input_list_enter(a->reader, a->list, index);
    reader.path = a->list->placed[index].name;
    reader.keys = a->list->placed[index].placement.read;
    return reader;
}

/* Nested scene files multiply their counts, so these are checked before any is placed. */
static gn_status reserve(const gn_reader *reader, const gn_input_list *list)
{
    size_t instances = 0, lights = 0;
    for (const gn_placed_input *input = list->placed; input < list->placed + list->count; input++) {
        instances += input->part ? input->part->instance_count : 0;
        lights += input->part ? input->part->light_count : 0;
    }
    if (instances > GN_MAX_INSTANCES || lights > MAX_LIGHTS)
        return GN_READ_FAIL(
            reader, GN_ERROR_LIMIT,
            "the inputs make %zu instances and %zu lights; the limits are %u and %d", instances,
            lights, GN_MAX_INSTANCES, MAX_LIGHTS);
    for (const gn_placed_input *input = list->placed; input < list->placed + list->count; input++) {
        gn_reader named = *reader;
        named.path = reader->path ? reader->path : input->name;
        if (input->part)
            GN_TRY(gn_allowance_spend(&named, 1,
                                      gn_model_placed_size(input->part, !input->is_repeat)));
    }
    return GN_RESERVE(reader->context, reader->model->instances, instances);
}

static gn_status choose_site_frame(arrangement *a)
{
    gn_input_list *list = a->list;
    const gn_georef *georef = a->reader->georef;
    bool has_map = false;
    for (size_t i = 0; i < first_proposed(list); i++)
        has_map |= list->placed[i].is_mapped;
    gn_reader first = enter(a, 0);
    if (has_map && !georef->is_anchored) {
        list->frame = (gn_frame){GN_UP_Z, georef->metres_per_unit};
        a->is_map = true;
        return GN_OK;
    }
    list->frame = (gn_frame){frame_of(list->placed).up, georef->anchor_unit};
    if (!georef->has_place)
        return GN_READ_FAIL(&first, GN_ERROR_ARGUMENT,
                            "it does not say where on the Earth it lies; add --at LAT,LON%s, or "
                            "if it is a map, :epsg= with its coordinate system's code",
                            list->frame.up ? "" : " and --up y or --up z");
    if (!list->frame.up)
        return GN_READ_FAIL(&first, GN_ERROR_ARGUMENT,
                            "it does not say which way is up; add --up y or --up z");
    return GN_OK;
}

static void choose_model_frame(arrangement *a)
{
    gn_input_list *list = a->list;
    gn_frame *frame = &list->frame, first = list->count ? frame_of(list->placed) : *frame;
    frame->up = frame->up ? frame->up : first.up;
    if (frame->metres_per_unit == 0)
        frame->metres_per_unit = first.metres_per_unit;
    if (list->guess == GN_UP_Z) /* y is also the guess without a clue, which others may yet give */
        frame->up = GN_UP_Z;
    for (size_t i = 0; i < list->count && !frame->up; i++)
        if (frame_of(&list->placed[i]).up || list->placed[i].placement.rotate != 0) {
            frame->up = GN_UP_Y;
            if (!list->guess)
                gn_reader_report(a->reader, GN_OK,
                                 "%s does not state its up axis, so y is assumed; "
                                 "if it is z, add :up=z to it",
                                 list->placed->name);
        }
    a->is_map = list->count && list->placed->is_mapped && frame->up == GN_UP_Z &&
                frame->metres_per_unit == a->reader->georef->metres_per_unit;
}

/* A raster that is said to be y-up keeps its heights along z. */
static void choose_stack_frame(arrangement *a)
{
    const gn_georef *georef = a->reader->georef;
    gn_frame frame = a->list->frame;
    double unit = frame.metres_per_unit > 0 ? frame.metres_per_unit : 1;
    bool is_own = a->list->count && a->list->placed->stated.up == GN_UP_Z &&
                  a->list->placed->placement.up == GN_UP_Y;
    a->to_model = gn_placement_transform(&(gn_placement){.scale = 1},
                                         (gn_frame){is_own ? frame.up : GN_UP_Z, unit}, frame);
    a->to_stack = gn_transform_invert(&a->to_model);
    a->reader->stack->z_per_metre = (a->is_map ? georef->stretch : 1) / unit;
}

static gn_status check_site_units(const gn_reader *reader, const gn_placed_input *input,
                                  gn_frame frame)
{
    gn_frame own = frame_of(input);
    if (input->is_mapped && input->placement.units &&
        fabs(own.metres_per_unit / input->stated.metres_per_unit - 1) > 1e-4)
        return GN_READ_FAIL(reader, GN_ERROR_ARGUMENT,
                            "its coordinate system gives the unit of x and y; for that of its "
                            "heights, write :zunits=%s",
                            gn_unit_names[input->placement.units]);
    if (!own.up)
        GN_TRY(gn_georef_assume(reader, "%s is up (:up=)", frame.up == GN_UP_Z ? "z" : "y"));
    if (own.metres_per_unit == 0)
        GN_TRY(gn_georef_assume(reader, "a unit is %.5g m (:units=)", frame.metres_per_unit));
    return GN_OK;
}

static gn_status find_transform(const arrangement *a, size_t index)
{
    gn_placed_input *input = &a->list->placed[index];
    gn_reader reader = enter(a, index);
    if (a->list->site)
        GN_TRY(check_site_units(&reader, input, a->list->frame));
    if (a->is_map && !input->is_mapped)
        return gn_georef_place(&reader, &input->placement, frame_of(input), &input->transform);
    gn_placement placement = input->placement;
    placement.at.z *= a->is_map ? reader.georef->stretch : 1;
    gn_frame own = a->list->site && input->is_mapped ? input->stated : frame_of(input);
    input->transform = gn_placement_transform(&placement, own, a->list->frame);
    return GN_OK;
}

static gn_status ground_at(const gn_reader *reader, gn_vec3 point, float *ground)
{
    *ground = NAN;
    return gn_stack_has_ground(reader->stack)
               ? gn_stack_ground(reader, &(gn_spots){.points = &point, .count = 1}, ground)
               : GN_OK;
}

static gn_bounds bounds_from(const gn_model *model, size_t first_instance)
{
    gn_model tail = *model;
    tail.instances += first_instance;
    tail.instance_count -= first_instance;
    return gn_model_bounds(&tail);
}

static gn_status stand_on_ground(const arrangement *a, const gn_reader *reader,
                                 gn_placed_input *input)
{
    gn_model shown = show_alone(reader->model, input->part);
    gn_transform placed = gn_transform_compose(&a->to_stack, &input->transform);
    float ground;
    GN_TRY(ground_at(reader, gn_transform_point(&placed, gn_bounds_centre(gn_model_bounds(&shown))),
                     &ground));
    if (isnan(ground))
        return GN_READ_FAIL(reader, GN_ERROR_ARGUMENT,
                            "no raster gives the ground under it; leave out :base=ground, and give "
                            "its height in :at=");
    placed.m[2][3] += ground;
    input->transform = gn_transform_compose(&a->to_model, &placed);
    return GN_OK;
}

/* A model that lies far off or underground casts no shade, which a study would not show. */
static gn_status check_position(const gn_reader *reader, gn_bounds box)
{
    const gn_georef *georef = reader->georef;
    if (gn_georef_distance(georef, box) > GN_ASTRAY_METRES) {
        gn_vec3 middle = gn_transform_point(&georef->to_map, gn_bounds_centre(georef->extent));
        return GN_READ_FAIL(reader, GN_ERROR_ARGUMENT,
                            "it lies %.0f km from the map. :at= takes the map's own coordinates, "
                            "whose middle is %.9g,%.9g; a model that comes first can use --at",
                            gn_georef_distance(georef, box) / 1000, middle.x, middle.y);
    }
    float ground;
    GN_TRY(ground_at(reader, gn_bounds_centre(box), &ground));
    if (ground - box.min.z > BURIED_SHARE * gn_bounds_size(box).z)
        gn_reader_report(reader, GN_OK,
                         "most of it lies under the ground; add :base=ground to stand it there");
    return GN_OK;
}

static gn_status add_part(const arrangement *a, const gn_reader *reader, gn_placed_input *input)
{
    size_t first = reader->model->instance_count;
    bool has_shapes = input->part->instance_count;
    if (has_shapes && input->placement.read.role != GN_ROLE_SURFACE)
        return GN_READ_FAIL(reader, GN_ERROR_ARGUMENT, GN_ONLY_RASTERS);
    if (has_shapes && input->placement.read.base == GN_BASE_GROUND)
        GN_TRY(stand_on_ground(a, reader, input));
    GN_TRY(gn_model_place(reader->model, input->part, &input->transform, !input->is_repeat));
    for (size_t i = first; i < reader->model->instance_count; i++)
        if (!gn_transform_is_usable(&reader->model->instances[i].transform))
            return GN_DAMAGED(reader,
                              "once it is placed, a number in its transform " GN_NOT_A_COORDINATE);
    if (has_shapes && a->list->site && a->is_map && !input->is_mapped)
        return check_position(reader, bounds_from(reader->model, first));
    return GN_OK;
}

static gn_status add_input(const arrangement *a, size_t index)
{
    gn_placed_input *input = &a->list->placed[index];
    gn_reader reader = enter(a, index);
    const gn_stack *stack = reader.stack;
    for (size_t i = 0; i < stack->sheet_count; i++)
        if (stack->sheets[i].input == index) {
            GN_TRY(gn_sheet_check_role(&reader, &stack->sheets[i]));
            GN_TRY(gn_sheet_build(&reader, &stack->sheets[i], &a->to_model));
        }
    gn_transform placement = gn_transform_compose(&a->to_stack, &input->transform);
    for (size_t i = 0; i < stack->plan_count; i++)
        if (stack->plans[i].input == index)
            GN_TRY(gn_plan_build(&reader, &stack->plans[i], &placement, &a->to_model));
    return input->part ? add_part(a, &reader, input) : GN_OK;
}

static gn_status place_sheets(const arrangement *a)
{
    gn_stack *stack = a->reader->stack;
    size_t standing = 0;
    for (gn_sheet *sheet = stack->sheets; sheet < stack->sheets + stack->sheet_count; sheet++) {
        gn_reader reader = enter(a, sheet->input);
        gn_transform placement =
            gn_transform_compose(&a->to_stack, &a->list->placed[sheet->input].transform);
        GN_TRY(gn_sheet_place(&reader, sheet, &placement));
        if (a->list->site && a->is_map && !sheet->crs.id &&
            gn_georef_distance(reader.georef, gn_grid_bounds(&sheet->grid)) > GN_ASTRAY_METRES)
            return check_position(&reader, gn_grid_bounds(&sheet->grid));
        standing += !sheet->is_proposed;
    }
    if (!a->list->site || a->list->frame.up != GN_UP_Z)
        return GN_OK;
    return gn_stack_choose_grid(a->reader, standing == first_proposed(a->list));
}

gn_status gn_input_list_place(gn_reader *reader, gn_input_list *list)
{
    arrangement a = {.reader = reader, .list = list};
    GN_TRY(reserve(reader, list));
    if (list->site)
        GN_TRY(choose_site_frame(&a));
    else
        choose_model_frame(&a);
    choose_stack_frame(&a);
    for (size_t i = 0; i < list->count; i++)
        GN_TRY(find_transform(&a, i));
    GN_TRY(place_sheets(&a));
    for (size_t i = 0; i < list->count; i++) {
        GN_TRY(add_input(&a, i));
        if (list->site && i < first_proposed(list))
            list->site->first_proposed_instance = reader->model->instance_count;
    }
    reader->model->up = list->frame.up;
    reader->model->is_up_guessed = list->guess && list->frame.up;
    reader->model->metres_per_unit = list->frame.metres_per_unit;
    if (a.is_map)
        reader->model->map = gn_georef_describe(reader->georef);
    return GN_OK;
}
