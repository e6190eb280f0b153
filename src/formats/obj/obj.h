/* Wavefront OBJ, and the MTL files that hold its materials. */
#ifndef GN_FORMATS_OBJ_OBJ_H
#define GN_FORMATS_OBJ_OBJ_H

#include "formats/io/scan.h"
#include "formats/reader/reader.h"

#include <string.h>

/* A piece of a file's text. */
typedef struct gn_span {
    const char *text;
    size_t length;
} gn_span;

/* A texture is looked up at offset + scale x the file's texture coordinates. */
typedef struct gn_obj_tiling {
    float offset[3], scale[3];
} gn_obj_tiling;

/* Faces that follow one another and can share a mesh. */
typedef struct gn_obj_run {
    gn_span name;      /* of its material; empty if it has none */
    uint32_t material; /* in the model */
    gn_obj_tiling tiling;
    bool has_normals;
    size_t first_face, face_count;
    size_t first_corner, corner_count;
} gn_obj_run;

/* Each corner has an index into `points` and, once any face has given one, into `uvs` and
 * `normals`, where GN_NONE means that it has none. */
typedef struct gn_obj {
    gn_reader *reader;
    gn_vec3 *points;
    float *colors, *uvs, *normals;
    size_t point_count, color_count, uv_count, normal_count;
    uint32_t *corner_points, *corner_uvs, *corner_normals;
    size_t corner_count;
    uint32_t *face_sizes;
    size_t face_count;
    gn_obj_run *runs;
    size_t run_count;
    gn_span *libraries;
    size_t library_count;
} gn_obj;

/* Sorts the runs by name, and gives each its material. */
gn_status gn_obj_read_materials(gn_obj *obj);

/* Adds a mesh and an instance for each stretch of like runs. */
gn_status gn_obj_make_meshes(const gn_obj *obj);

static inline bool gn_span_is(gn_span span, const char *word)
{
    return span.length == strlen(word) && memcmp(span.text, word, span.length) == 0;
}

static inline int gn_span_compare(gn_span a, gn_span b)
{
    if (a.length != b.length)
        return a.length < b.length ? -1 : 1;
    return a.length ? memcmp(a.text, b.text, a.length) : 0;
}

static inline bool gn_obj_ends_line(char c)
{
    return c == '\n' || c == '\r' || c == '\0';
}

/* Skips blanks. A backslash at the end of a line joins the next to it. */
static inline const char *gn_obj_skip(const char *text)
{
    for (text = gn_scan_blanks(text); *text == '\\'; text = gn_scan_blanks(text)) {
        const char *end = gn_scan_blanks(text + 1);
        if (*end != '\n' && *end != '\r')
            break;
        text = end + (end[0] == '\r' && end[1] == '\n' ? 2 : 1);
    }
    return text;
}

static inline gn_span gn_obj_word(const char *text)
{
    size_t length = 0;
    while ((unsigned char)text[length] > ' ')
        length++;
    return (gn_span){text, length};
}

/* The rest of the line without the blanks and quotes around it: names may hold spaces. */
static inline gn_span gn_obj_rest(const char *text)
{
    text = gn_obj_skip(text);
    size_t length = strcspn(text, "\r\n");
    while (length && (text[length - 1] == ' ' || text[length - 1] == '\t'))
        length--;
    bool quoted = length >= 2 && text[0] == '"' && text[length - 1] == '"';
    return quoted ? (gn_span){text + 1, length - 2} : (gn_span){text, length};
}

/* The first word of the next line that has one, or the end of the text. */
static inline const char *gn_obj_next_line(const char *text)
{
    if (*text != '\n')
        text += strcspn(text, "\r\n");
    while (*text && (unsigned char)*text <= ' ')
        text++;
    return text;
}

#endif
