/* Reads the statements of an OBJ file in one pass. Faces are kept as they are written, since they
 * may name vertices that come later. */
#include "formats/obj/obj.h"

#include "formats/points/cloud.h"

enum {
    POINT,
    UV,
    NORMAL,
    INDEX_KINDS
};

enum {
    MAX_NUMBERS = 7, /* x y z, then r g b and perhaps alpha */
    QUOTED_LENGTH = 40
};

static const char *const kind_names[INDEX_KINDS] = {"vertex", "texture coordinate", "normal"};

typedef struct parser {
    gn_obj obj;
    const char *start, *at;
    gn_span material;
    gn_digits digits;
    size_t room_for_points, room_for_corners, room_for_faces;
    struct {
        int64_t index;
        const char *place;
    } highest[INDEX_KINDS];
    bool has_lines, ends_between_statements;
    const char *first_stranger; /* a line that is no statement of the format */
    const char *first_garbled;  /* a word of a vertex that is no number */
} parser;

static size_t line_of(const parser *p, const char *place)
{
    return gn_scan_line_number(p->start, place);
}

static int quoted_length(const char *word)
{
    return (int)gn_size_min(gn_obj_word(word).length, QUOTED_LENGTH);
}

static gn_status unexpected(const parser *p, const char *expected)
{
    gn_span word = gn_obj_word(p->at);
    if (!word.length)
        return GN_DAMAGED(p->obj.reader, "line %zu: expected %s, but the %s ends",
                          line_of(p, p->at), expected, *p->at ? "line" : "file");
    return GN_DAMAGED(p->obj.reader, "line %zu: expected %s, not '%.*s'%s", line_of(p, p->at),
                      expected, quoted_length(p->at), word.text,
                      memchr(word.text, ',', word.length) ? "; OBJ has no commas in numbers" : "");
}

static bool ends_statement(char c)
{
    return gn_obj_ends_line(c) || c == '#';
}

static bool ends_word(const char *text)
{
    return (unsigned char)*text <= ' ' || *text == '#' || *text == '\\';
}

/* Reads from `least` to MAX_NUMBERS numbers. Only the first `least` count toward `digits`. */
static bool read_numbers(parser *p, size_t least, gn_digits *digits, double numbers[MAX_NUMBERS],
                         size_t *count)
{
    for (*count = 0; *count < MAX_NUMBERS; ++*count) {
        p->at = gn_obj_skip(p->at);
        if (*count >= least && ends_statement(*p->at))
            break;
        const char *end = gn_scan_number(p->at, &numbers[*count], *count < least ? digits : NULL);
        if (!end || !ends_word(end))
            return false;
        p->at = end;
    }
    return true;
}

/* Vertices before and between the coloured ones are white. */
static gn_status fill_colors(gn_obj *obj)
{
    GN_TRY(GN_RESERVE(obj->reader->context, obj->colors, 3 * obj->point_count));
    for (size_t i = 3 * obj->color_count; i < 3 * obj->point_count; i++)
        obj->colors[i] = 1;
    obj->color_count = obj->point_count;
    return GN_OK;
}

static gn_status read_point(parser *p)
{
    gn_obj *obj = &p->obj;
    double v[MAX_NUMBERS];
    size_t count;
    if (!read_numbers(p, 3, &p->digits, v, &count)) {
        if (ends_statement(*p->at))
            return unexpected(p, "a number");
        p->first_garbled = p->first_garbled ? p->first_garbled : p->at;
        v[0] = v[1] = v[2] = NAN;
    } else if (!gn_is_coordinate(v[0]) || !gn_is_coordinate(v[1]) || !gn_is_coordinate(v[2])) {
        return GN_DAMAGED(obj->reader, "line %zu: vertex %zu " GN_NOT_A_COORDINATE,
                          line_of(p, p->at), obj->point_count + 1);
    }
    if (obj->point_count == p->room_for_points) {
        p->room_for_points = 2 * p->room_for_points + 1024;
        GN_TRY(GN_RESERVE(obj->reader->context, obj->points, p->room_for_points));
    }
    obj->points[obj->point_count++] = (gn_vec3){v[0], v[1], v[2]};
    if (count >= 6 && !obj->reader->geometry_only) {
        GN_TRY(fill_colors(obj));
        for (size_t i = 0; i < 3; i++)
            obj->colors[3 * (obj->point_count - 1) + i] = (float)v[3 + i];
    }
    return GN_OK;
}

static gn_status read_uv(parser *p)
{
    gn_obj *obj = &p->obj;
    double v[MAX_NUMBERS] = {0};
    size_t count;
    if (!read_numbers(p, 1, NULL, v, &count))
        return unexpected(p, "a number");
    GN_TRY(GN_RESERVE(obj->reader->context, obj->uvs, 2 * (obj->uv_count + 1)));
    obj->uvs[2 * obj->uv_count] = (float)v[0];
    obj->uvs[2 * obj->uv_count++ + 1] = (float)v[1];
    return GN_OK;
}

static gn_status read_normal(parser *p)
{
    gn_obj *obj = &p->obj;
    obj->normal_count++;
    GN_TRY(GN_RESERVE(obj->reader->context, obj->normals, 3 * obj->normal_count));
    /* Exporters print all manner of things for the normal of a face with no area. */
    for (size_t i = 0; i < 3; i++) {
        double value = 0;
        p->at = gn_obj_skip(p->at);
        const char *end = gn_scan_number(p->at, &value, NULL);
        p->at = end ? end : p->at;
        obj->normals[3 * (obj->normal_count - 1) + i] = (float)value;
    }
    return GN_OK;
}

/* Indices count from 1, or back from the latest of the `count` so far. */
static gn_status read_index(parser *p, int kind, size_t count, uint32_t *index)
{
    int64_t written;
    const char *end = gn_scan_integer(p->at, &written);
    if (!end || !(*end == '/' || ends_word(end)))
        return unexpected(p, "an index");
    int64_t number = written < 0 ? written + (int64_t)count + 1 : written;
    if (number < 1)
        return GN_DAMAGED(p->obj.reader,
                          "line %zu: %s index %lld is out of range: they count from 1, or back "
                          "through the %zu so far",
                          line_of(p, p->at), kind_names[kind], (long long)written, count);
    if (number > p->highest[kind].index) {
        p->highest[kind].index = number;
        p->highest[kind].place = p->at;
    }
    *index = (uint32_t)(number - 1);
    p->at = end;
    return GN_OK;
}

/* The array is made when the first corner needs it. */
static inline gn_status store_optional(parser *p, uint32_t **array, uint32_t index)
{
    if (!*array && index != GN_NONE) {
        GN_TRY(GN_RESERVE(p->obj.reader->context, *array, p->room_for_corners));
        memset(*array, 0xFF, p->obj.corner_count * sizeof **array);
    }
    if (*array)
        (*array)[p->obj.corner_count] = index;
    return GN_OK;
}

static gn_status grow_corners(parser *p)
{
    gn_obj *obj = &p->obj;
    gn_context *context = obj->reader->context;
    p->room_for_corners = 2 * p->room_for_corners + 1024;
    if (obj->corner_uvs)
        GN_TRY(GN_RESERVE(context, obj->corner_uvs, p->room_for_corners));
    if (obj->corner_normals)
        GN_TRY(GN_RESERVE(context, obj->corner_normals, p->room_for_corners));
    return GN_RESERVE(context, obj->corner_points, p->room_for_corners);
}

/* v, v/vt, v//vn or v/vt/vn */
static gn_status read_corner(parser *p, bool *has_normal)
{
    gn_obj *obj = &p->obj;
    uint32_t uv = GN_NONE, normal = GN_NONE;
    if (obj->corner_count == p->room_for_corners)
        GN_TRY(grow_corners(p));
    GN_TRY(read_index(p, POINT, obj->point_count, &obj->corner_points[obj->corner_count]));
    if (*p->at == '/' && *++p->at != '/' && !ends_word(p->at))
        GN_TRY(read_index(p, UV, obj->uv_count, &uv));
    if (*p->at == '/' && !ends_word(++p->at))
        GN_TRY(read_index(p, NORMAL, obj->normal_count, &normal));
    if (obj->reader->geometry_only)
        normal = GN_NONE;
    *has_normal &= normal != GN_NONE;
    GN_TRY(store_optional(p, &obj->corner_uvs, uv));
    GN_TRY(store_optional(p, &obj->corner_normals, normal));
    obj->corner_count++;
    return GN_OK;
}

static gn_status add_face(parser *p, size_t size, bool has_normals)
{
    gn_obj *obj = &p->obj;
    gn_obj_run *run = obj->run_count ? &obj->runs[obj->run_count - 1] : NULL;
    if (!run || run->name.text != p->material.text || run->has_normals != has_normals) {
        GN_TRY(GN_RESERVE(obj->reader->context, obj->runs, obj->run_count + 1));
        run = &obj->runs[obj->run_count++];
        *run = (gn_obj_run){.name = p->material,
                            .material = GN_NONE,
                            .has_normals = has_normals,
                            .first_face = obj->face_count,
                            .first_corner = obj->corner_count - size};
    }
    if (obj->face_count == p->room_for_faces) {
        p->room_for_faces = 2 * p->room_for_faces + 1024;
        GN_TRY(GN_RESERVE(obj->reader->context, obj->face_sizes, p->room_for_faces));
    }
    obj->face_sizes[obj->face_count++] = (uint32_t)size;
    run->face_count++;
    run->corner_count += size;
    return GN_OK;
}

static gn_status read_face(parser *p)
{
    size_t size = 0;
    bool has_normals = true;
    for (p->at = gn_obj_skip(p->at); !ends_statement(*p->at); p->at = gn_obj_skip(p->at), size++)
        GN_TRY(read_corner(p, &has_normals));
    if (size >= 3)
        return add_face(p, size, has_normals);
    /* Some exporters write an edge as a face. At the very end, it is a face cut short. */
    p->obj.corner_count -= size;
    return *p->at && size ? GN_OK : unexpected(p, "a face's third corner");
}

/* Comments, and the statements of the format that make no surface. */
static bool is_harmless(gn_span keyword)
{
    static const char *const keywords[] = {
        "g",        "o",        "s",     "p",      "vp",     "mg",         "cstype",   "deg",
        "bmat",     "step",     "curv2", "parm",   "end",    "ctech",      "stech",    "bevel",
        "c_interp", "d_interp", "lod",   "maplib", "usemap", "shadow_obj", "trace_obj"};
    bool found = !keyword.length || *keyword.text == '#';
    for (size_t i = 0; !found && i < GN_COUNT(keywords); i++)
        found = gn_span_is(keyword, keywords[i]);
    return found;
}

static gn_status read_rare_statement(parser *p, gn_span keyword)
{
    gn_obj *obj = &p->obj;
    if (gn_span_is(keyword, "usemtl")) {
        p->material = gn_obj_rest(p->at);
    } else if (gn_span_is(keyword, "mtllib")) {
        GN_TRY(GN_RESERVE(obj->reader->context, obj->libraries, obj->library_count + 1));
        obj->libraries[obj->library_count++] = gn_obj_rest(p->at);
    } else if (gn_span_is(keyword, "l") || gn_span_is(keyword, "curv")) {
        p->has_lines = true;
    } else if (gn_span_is(keyword, "surf")) {
        return GN_READ_FAIL(obj->reader, GN_ERROR_UNSUPPORTED,
                            "line %zu: free-form surfaces are not supported; export polygons",
                            line_of(p, p->at));
    } else if (!p->first_stranger && !is_harmless(keyword)) {
        p->first_stranger = keyword.text;
    }
    return GN_OK;
}

static gn_status read_statement(parser *p)
{
    gn_span keyword = gn_obj_word(p->at);
    p->at += keyword.length;
    if (gn_span_is(keyword, "v"))
        return read_point(p);
    if (gn_span_is(keyword, "f"))
        return read_face(p);
    if (gn_span_is(keyword, "vt"))
        return read_uv(p);
    if (gn_span_is(keyword, "vn"))
        return read_normal(p);
    return read_rare_statement(p, keyword);
}

/* Faces that name normals or texture coordinates in a file with none at all simply have none. */
static gn_status check_indices(parser *p)
{
    gn_obj *obj = &p->obj;
    const size_t counts[INDEX_KINDS] = {obj->point_count, obj->uv_count, obj->normal_count};
    for (int kind = 0; kind < INDEX_KINDS; kind++)
        if ((uint64_t)p->highest[kind].index > counts[kind] && (kind == POINT || counts[kind]))
            return GN_DAMAGED(obj->reader,
                              "line %zu: %s index %lld is out of range: the file has %zu",
                              line_of(p, p->highest[kind].place), kind_names[kind],
                              (long long)p->highest[kind].index, counts[kind]);
    for (size_t i = 0; i < obj->run_count; i++)
        obj->runs[i].has_normals &= obj->normal_count > 0;
    return GN_OK;
}

/* A vertex that cannot be read does no harm while no face uses it. */
static gn_status check_garbled(parser *p)
{
    const gn_obj *obj = &p->obj;
    bool matters = obj->face_count == 0;
    for (size_t i = 0; i < obj->corner_count; i++)
        matters |= isnan(obj->points[obj->corner_points[i]].x);
    p->at = p->first_garbled;
    if (matters)
        return unexpected(p, "a number");
    gn_reader_report(obj->reader, GN_OK,
                     "line %zu: '%.*s' is no number, but no face uses its vertex",
                     line_of(p, p->at), quoted_length(p->at), p->at);
    return GN_OK;
}

/* Colours run from 0 to 1 or, if any is well above that, to 255. */
static gn_status finish_colors(gn_obj *obj)
{
    GN_TRY(fill_colors(obj));
    double full = 1;
    for (size_t i = 0; i < 3 * obj->color_count; i++)
        full = obj->colors[i] > 2 ? 255 : full;
    for (size_t i = 0; i < 3 * obj->color_count; i++)
        obj->colors[i] = gn_color_linear(obj->colors[i] / full);
    return GN_OK;
}

/* Scanning programs save clouds as vertices alone. But so would a mesh begin that was cut short, in
 * the middle of a line or after texture coordinates. */
static gn_status read_faceless(parser *p)
{
    gn_obj *obj = &p->obj;
    gn_reader *reader = obj->reader;
    bool is_asked_for = reader->keys.points != GN_POINTS_AUTO || reader->keys.radius != GN_AUTO;
    bool is_whole =
        obj->point_count > 1 && !p->has_lines && !obj->uv_count && p->ends_between_statements;
    if (!obj->point_count || !(is_asked_for || is_whole)) {
        reader->loose_points = obj->point_count;
        return GN_OK;
    }
    if (!is_asked_for)
        gn_reader_report(reader, GN_OK,
                         "it has no faces, so its %zu vertices are taken as a point cloud",
                         obj->point_count);
    gn_cloud_draft draft = {obj->points, obj->point_count, .colors = obj->colors};
    obj->points = NULL;
    obj->colors = NULL;
    if (obj->normal_count == obj->point_count) {
        draft.normals = obj->normals;
        obj->normals = NULL;
    }
    gn_status status = gn_cloud_add(reader, &draft);
    gn_cloud_release(reader->context, &draft);
    return status;
}

static gn_status parse(parser *p)
{
    gn_obj *obj = &p->obj;
    for (p->at = gn_scan_blanks(p->start); *p->at; p->at = gn_obj_next_line(p->at)) {
        bool is_vertex = *p->at == 'v';
        if (!gn_obj_ends_line(*p->at))
            GN_TRY(read_statement(p));
        p->ends_between_statements = *p->at || !is_vertex;
    }
    if (p->first_stranger && !obj->point_count && !obj->face_count) {
        p->at = p->first_stranger;
        return unexpected(p, "an OBJ statement");
    }
    if (p->first_stranger)
        gn_reader_report(
            obj->reader, GN_OK, "line %zu: passing over '%.*s', which is no OBJ statement",
            line_of(p, p->first_stranger), quoted_length(p->first_stranger), p->first_stranger);
    GN_TRY(check_indices(p));
    if (p->first_garbled)
        GN_TRY(check_garbled(p));
    if (obj->colors)
        GN_TRY(finish_colors(obj));
    if (!obj->face_count)
        return read_faceless(p);
    obj->reader->model->precision = gn_digits_precision(p->digits);
    GN_TRY(gn_obj_read_materials(obj));
    return gn_obj_make_meshes(obj);
}

gn_status gn_obj_read(gn_reader *reader)
{
    gn_file file;
    GN_TRY(gn_file_read_text(reader->context, reader->path, &file));
    parser p = {.obj.reader = reader, .start = gn_file_text(&file)};
    gn_status status = parse(&p);
    const gn_obj *obj = &p.obj;
    void *blocks[] = {file.bytes,      obj->points,        obj->colors,     obj->uvs,
                      obj->normals,    obj->corner_points, obj->corner_uvs, obj->corner_normals,
                      obj->face_sizes, obj->runs,          obj->libraries};
    for (size_t i = 0; i < GN_COUNT(blocks); i++)
        gn_release(reader->context, blocks[i]);
    return status;
}
