/* An NRRD header is lines of "field: value", which an empty line ends. Per-axis fields list the
 * fastest axis first. Fields that say nothing of where the samples lie are passed over. */
#include "formats/smoke/nrrd.h"

#include "base/text.h"
#include "formats/io/scan.h"
#include "formats/load/placement.h"

typedef enum field {
    TYPE,
    DIMENSION,
    SIZES,
    ENCODING,
    ENDIAN,
    SPACINGS,
    AXIS_MINS,
    AXIS_MAXS,
    CENTERS,
    SPACE,
    SPACE_DIRECTIONS,
    SPACE_ORIGIN,
    SPACE_UNITS,
    UNITS,
    DATA_FILE,
    LINE_SKIP,
    BYTE_SKIP,
    FIELD_COUNT
} field;

/* A list of spellings has a bar before and after each. */
static const char *const field_names[FIELD_COUNT] = {"|type|",
                                                     "|dimension|",
                                                     "|sizes|",
                                                     "|encoding|",
                                                     "|endian|",
                                                     "|spacings|",
                                                     "|axis mins|axismins|",
                                                     "|axis maxs|axismaxs|",
                                                     "|centers|centerings|",
                                                     "|space|",
                                                     "|space directions|",
                                                     "|space origin|",
                                                     "|space units|",
                                                     "|units|",
                                                     "|data file|datafile|",
                                                     "|line skip|lineskip|",
                                                     "|byte skip|byteskip|"};

static const char unused_fields[] =
    "|content|block size|blocksize|min|max|old min|oldmin|old max|oldmax|number|sample units|"
    "sampleunits|thicknesses|labels|kinds|space dimension|measurement frame|";

static const struct {
    char kind;
    size_t size;
    const char *names;
} types[] = {
    {'i', 1, "|signed char|int8|int8_t|"},
    {'u', 1, "|uchar|unsigned char|uint8|uint8_t|"},
    {'i', 2, "|short|short int|signed short|signed short int|int16|int16_t|"},
    {'u', 2, "|ushort|unsigned short|unsigned short int|uint16|uint16_t|"},
    {'i', 4, "|int|signed int|int32|int32_t|"},
    {'u', 4, "|uint|unsigned int|uint32|uint32_t|"},
    {'i', 8,
     "|longlong|long long|long long int|signed long long|signed long long int|int64|int64_t|"},
    {'u', 8, "|ulonglong|unsigned long long|unsigned long long int|uint64|uint64_t|"},
    {'f', 4, "|float|"},
    {'f', 8, "|double|"},
};

static const char *const encodings[] = {
    [GN_NRRD_RAW] = "|raw|", [GN_NRRD_TEXT] = "|ascii|text|txt|", [GN_NRRD_GZIP] = "|gzip|gz|"};

/* The spaces whose third axis points to the top of the head. */
#define UPRIGHT_SPACES                                                                             \
    "|right-anterior-superior|RAS|left-anterior-superior|LAS|left-posterior-superior|LPS|"

typedef struct parser {
    const gn_reader *reader;
    const char *values[FIELD_COUNT]; /* NULL for those that are missing */
    gn_nrrd_header *header;
    bool has_noted_stranger;
} parser;

static bool is_among(const char *word, const char *spellings)
{
    size_t length = strlen(word);
    for (const char *bar = spellings; bar && bar[1]; bar = strchr(bar + 1, '|'))
        if (gn_text_matches_up_to(bar + 1, word, length) && bar[1 + length] == '|')
            return true;
    return false;
}

static gn_status bad_field(const parser *p, field which, const char *expected)
{
    const char *name = field_names[which] + 1;
    int length = (int)strcspn(name, "|");
    if (!p->values[which])
        return GN_DAMAGED(p->reader, "its header lacks '%.*s'", length, name);
    return GN_DAMAGED(p->reader, "its '%.*s' is '%.80s', but must be %s", length, name,
                      p->values[which], expected);
}

static void note_field(parser *p, char *line)
{
    char *colon = strchr(line, ':');
    if (*line == '#' || !colon || colon[1] == '=') /* a comment, or a key and its value */
        return;
    *colon = '\0';
    int which = 0;
    while (which < FIELD_COUNT && !is_among(line, field_names[which]))
        which++;
    if (which < FIELD_COUNT) {
        p->values[which] = gn_scan_blanks(colon + 1);
    } else if (!p->has_noted_stranger && !is_among(line, unused_fields)) {
        gn_reader_report(p->reader, GN_OK, "passing over '%.40s', which is no NRRD field", line);
        p->has_noted_stranger = true;
    }
}

static gn_status split_lines(parser *p, gn_file *file)
{
    char *line = file->bytes + (gn_file_text(file) - file->bytes);
    if (strncmp(line, "NRRD000", 7) != 0)
        return GN_DAMAGED(p->reader, "this is not an NRRD file");
    for (bool is_last = false; !is_last && *line;) {
        char *end = line + strcspn(line, "\n"), *next = end + (*end != '\0');
        while (end > line && strchr(" \t\r", end[-1]))
            end--;
        *end = '\0';
        is_last = end == line;
        note_field(p, line);
        line = next;
    }
    p->header->length = (size_t)(line - file->bytes);
    return GN_OK;
}

/* Reads exactly `count` numbers, alone or as vectors in brackets. A missing field leaves them. */
static gn_status read_numbers(const parser *p, field which, size_t count, double *numbers,
                              const char *expected)
{
    static const char separators[] = " \t(),";
    const char *text = p->values[which];
    if (!text)
        return GN_OK;
    for (size_t i = 0; text && i < count; i++)
        text = gn_scan_number(text + strspn(text, separators), &numbers[i], NULL);
    return text && !text[strspn(text, separators)] ? GN_OK : bad_field(p, which, expected);
}

static gn_status read_integers(const parser *p, field which, size_t count, int64_t least,
                               int64_t *numbers, const char *expected)
{
    const char *text = p->values[which];
    for (size_t i = 0; text && i < count; i++) {
        text = gn_scan_integer(gn_scan_blanks(text), &numbers[i]);
        text = numbers[i] < least ? NULL : text;
    }
    return text && !*text ? GN_OK : bad_field(p, which, expected);
}

static gn_status parse_shape(const parser *p)
{
    gn_array *array = &p->header->array;
    for (size_t i = 0; p->values[TYPE] && i < GN_COUNT(types); i++)
        if (is_among(p->values[TYPE], types[i].names))
            *array = (gn_array){types[i].kind, types[i].size, .is_fortran_order = true};
    if (!array->kind)
        return bad_field(p, TYPE, "float, double or an integer type");
    if (!p->values[DIMENSION] || strcmp(p->values[DIMENSION], "3") != 0)
        return bad_field(p, DIMENSION, "3, with one density in each cell");
    int64_t sizes[3] = {0};
    GN_TRY(read_integers(p, SIZES, 3, 1, sizes, "three whole numbers above 0"));
    for (; array->axis_count < 3; array->axis_count++)
        array->shape[array->axis_count] = (size_t)sizes[array->axis_count];
    return GN_OK;
}

static gn_status parse_storage(const parser *p)
{
    gn_nrrd_header *header = p->header;
    for (size_t i = GN_NRRD_RAW; p->values[ENCODING] && i < GN_COUNT(encodings); i++)
        if (is_among(p->values[ENCODING], encodings[i]))
            header->encoding = (gn_nrrd_encoding)i;
    if (!header->encoding)
        return bad_field(p, ENCODING, "raw, gzip or ascii");
    if (header->encoding != GN_NRRD_TEXT && header->array.element_size > 1) {
        if (!p->values[ENDIAN] || !is_among(p->values[ENDIAN], "|little|big|"))
            return bad_field(p, ENDIAN, "little or big");
        header->array.is_big_endian = is_among(p->values[ENDIAN], "|big|");
    }
    if (p->values[LINE_SKIP])
        GN_TRY(read_integers(p, LINE_SKIP, 1, 0, &header->line_skip, "0 or more"));
    if (p->values[BYTE_SKIP])
        GN_TRY(read_integers(p, BYTE_SKIP, 1, header->encoding == GN_NRRD_RAW ? -1 : 0,
                             &header->byte_skip, "0 or more, or -1 for raw data"));
    const char *name = header->data_file = p->values[DATA_FILE];
    if (name &&
        (is_among(name, "|LIST|LIST 2|LIST 3|") || (strchr(name, '%') && strchr(name, ' '))))
        return bad_field(p, DATA_FILE, "the name of one file, not a series");
    return GN_OK;
}

static bool is_node_centred(const parser *p, int axis)
{
    const char *word = p->values[CENTERS] ? p->values[CENTERS] : "";
    for (int i = 0; i < axis; i++)
        word = gn_scan_blanks(word + strcspn(word, " \t"));
    return gn_text_starts_with(word, "node");
}

/* The older way to place samples, along x, y and z. An axis's ends are its first and last samples
 * if it is centred on nodes, and otherwise their cells' outer faces. NaN stands for unknown. */
static gn_status parse_axes(const parser *p, double directions[3][3], double first[3])
{
    double spacings[3] = {NAN, NAN, NAN}, mins[3] = {NAN, NAN, NAN}, maxs[3] = {NAN, NAN, NAN};
    GN_TRY(read_numbers(p, SPACINGS, 3, spacings, "three numbers"));
    GN_TRY(read_numbers(p, AXIS_MINS, 3, mins, "three numbers"));
    GN_TRY(read_numbers(p, AXIS_MAXS, 3, maxs, "three numbers"));
    for (int axis = 0; axis < 3; axis++) {
        bool is_node = is_node_centred(p, axis);
        double spacing = spacings[axis];
        if (isnan(spacing))
            spacing = (maxs[axis] - mins[axis]) / (double)(p->header->array.shape[axis] - is_node);
        directions[axis][axis] = spacing = isnan(spacing) ? 1 : spacing;
        first[axis] = isnan(mins[axis]) ? 0 : mins[axis] + (is_node ? 0 : spacing / 2);
    }
    return GN_OK;
}

static gn_status parse_space(const parser *p)
{
    double directions[3][3] = {{0}}, first[3], stated[9];
    GN_TRY(parse_axes(p, directions, first));
    memcpy(stated, directions, sizeof stated);
    GN_TRY(read_numbers(p, SPACE_DIRECTIONS, 9, stated, "three vectors such as (1,0,0)"));
    GN_TRY(read_numbers(p, SPACE_ORIGIN, 3, first, "a vector such as (0,0,0)"));
    gn_smoke *smoke = &p->header->smoke;
    smoke->origin = (gn_vec3){first[0], first[1], first[2]};
    for (size_t axis = 0; axis < 3; axis++) {
        smoke->edges[axis] =
            (gn_vec3){stated[3 * axis], stated[3 * axis + 1], stated[3 * axis + 2]};
        smoke->origin = gn_vec3_step(smoke->origin, smoke->edges[axis], -0.5);
        if (gn_vec3_length(smoke->edges[axis]) == 0)
            return GN_DAMAGED(p->reader, "its samples are no distance apart on axis %zu", axis);
    }
    return GN_OK;
}

static void parse_frame(const parser *p)
{
    gn_model *model = p->reader->model;
    if (p->values[SPACE] && is_among(p->values[SPACE], UPRIGHT_SPACES))
        model->up = GN_UP_Z;
    const char *units = p->values[p->values[SPACE_UNITS] ? SPACE_UNITS : UNITS];
    for (size_t unit = 1; units && *units == '"' && gn_unit_names[unit]; unit++) {
        size_t length = strlen(gn_unit_names[unit]);
        if (strncmp(units + 1, gn_unit_names[unit], length) == 0 && units[1 + length] == '"')
            model->metres_per_unit = gn_unit_metres(unit);
    }
}

gn_status gn_nrrd_parse_header(const gn_reader *reader, gn_file *file, gn_nrrd_header *header)
{
    *header = (gn_nrrd_header){0};
    parser p = {.reader = reader, .header = header};
    GN_TRY(split_lines(&p, file));
    GN_TRY(parse_shape(&p));
    GN_TRY(parse_storage(&p));
    GN_TRY(parse_space(&p));
    parse_frame(&p);
    return GN_OK;
}
