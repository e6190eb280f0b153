/* The header of a PLY file. */
#include "formats/ply/ply.h"

#include "base/text.h"
#include "formats/io/scan.h"

#include <stdio.h>
#include <string.h>

typedef struct parser {
    const gn_reader *reader;
    gn_ply_header *header;
    const char *start, *at;
    char word[GN_PLY_NAME_SIZE];
    bool has_format;
} parser;

static const char *next_word(parser *p)
{
    p->at = gn_scan_blanks(p->at);
    size_t length = strcspn(p->at, " \t\r\n");
    snprintf(p->word, sizeof p->word, "%.*s", (int)gn_size_min(length, sizeof p->word), p->at);
    p->at += length;
    return p->word;
}

static gn_status unexpected(const parser *p, const char *expected)
{
    return GN_DAMAGED(p->reader, "line %zu: expected %s, not '%s'",
                      gn_scan_line_number(p->start, p->at), expected, p->word);
}

/* The index of `word` in `names`, or `count`. */
static size_t find(const char *word, const char *const *names, size_t count)
{
    size_t index = 0;
    while (index < count && !gn_text_matches(word, names[index]))
        index++;
    return index;
}

static gn_status read_format(parser *p)
{
    static const char *const names[] = {"ascii", "binary_little_endian", "binary_big_endian"};
    size_t index = find(next_word(p), names, GN_COUNT(names));
    if (index == GN_COUNT(names))
        return unexpected(p, "ascii, binary_little_endian or binary_big_endian");
    p->header->encoding = (gn_ply_encoding)index;
    p->has_format = true;
    return GN_OK;
}

static gn_status read_element(parser *p)
{
    gn_ply_header *header = p->header;
    gn_ply_element element = {.first_property = header->property_count};
    memcpy(element.name, next_word(p), sizeof element.name);
    int64_t count;
    const char *end = gn_scan_integer(next_word(p), &count);
    if (!end || *end || count < 0)
        return unexpected(p, "a count");
    element.count = (size_t)count;
    GN_TRY(GN_RESERVE(p->reader->context, header->elements, header->element_count + 1));
    header->elements[header->element_count++] = element;
    return GN_OK;
}

static gn_status type_of_word(const parser *p, gn_ply_type *type)
{
    static const char *const names[] = {"char",  "uchar",  "short",   "ushort", "int",   "uint",
                                        "float", "double", "int8",    "uint8",  "int16", "uint16",
                                        "int32", "uint32", "float32", "float64"};
    size_t index = find(p->word, names, GN_COUNT(names));
    *type = (gn_ply_type)(index % (GN_PLY_DOUBLE + 1));
    return index < GN_COUNT(names) ? GN_OK : unexpected(p, "a type such as float or uchar");
}

static gn_ply_role role_of(const char *name, bool is_list)
{
    static const char *const names[GN_PLY_UNUSED][3] = {{"x"},
                                                        {"y"},
                                                        {"z"},
                                                        {"nx"},
                                                        {"ny"},
                                                        {"nz"},
                                                        {"red", "diffuse_red", "r"},
                                                        {"green", "diffuse_green", "g"},
                                                        {"blue", "diffuse_blue", "b"},
                                                        {"u", "s", "texture_u"},
                                                        {"v", "t", "texture_v"},
                                                        {"radius"},
                                                        {"vertex_indices", "vertex_index"}};
    for (size_t role = 0; role < GN_PLY_UNUSED; role++)
        for (size_t i = 0; i < GN_COUNT(names[role]) && names[role][i]; i++)
            if (gn_text_matches(name, names[role][i]) && is_list == (role == GN_PLY_CORNERS))
                return (gn_ply_role)role;
    return GN_PLY_UNUSED;
}

static gn_status read_property(parser *p)
{
    gn_ply_header *header = p->header;
    if (!header->element_count)
        return unexpected(p, "an element");
    gn_ply_property property = {.is_list = gn_text_matches(next_word(p), "list")};
    if (property.is_list) {
        next_word(p);
        GN_TRY(type_of_word(p, &property.length_type));
        next_word(p);
    }
    GN_TRY(type_of_word(p, &property.type));
    property.role = role_of(next_word(p), property.is_list);
    GN_TRY(GN_RESERVE(p->reader->context, header->properties, header->property_count + 1));
    header->properties[header->property_count++] = property;
    gn_ply_element *element = &header->elements[header->element_count - 1];
    element->property_count++;
    element->roles |= 1u << property.role;
    return GN_OK;
}

static void read_comment(parser *p)
{
    if (!gn_text_matches(next_word(p), "TextureFile"))
        return;
    char name[PATH_MAX];
    const char *text = gn_scan_blanks(p->at);
    snprintf(name, sizeof name, "%.*s", (int)gn_size_min(strcspn(text, "\r\n"), PATH_MAX), text);
    gn_path_find(p->reader->path, name, p->header->texture);
}

/* Lines of other kinds are remarks: old exporters write them without the word "comment". */
static gn_status read_line(parser *p)
{
    if (gn_text_matches(p->word, "format"))
        return read_format(p);
    if (gn_text_matches(p->word, "element"))
        return read_element(p);
    if (gn_text_matches(p->word, "property"))
        return read_property(p);
    if (gn_text_matches(p->word, "comment"))
        read_comment(p);
    return GN_OK;
}

static void next_line(parser *p)
{
    p->at += strcspn(p->at, "\r\n");
    if (*p->at)
        p->at += p->at[0] == '\r' && p->at[1] == '\n' ? 2 : 1;
}

/* A value takes at least its size or, as text, a digit and a space. */
static gn_status check_length(const parser *p, size_t left)
{
    const gn_ply_header *header = p->header;
    bool is_text = header->encoding == GN_PLY_ASCII;
    left += is_text;
    for (size_t i = 0; i < header->element_count; i++) {
        const gn_ply_element *element = &header->elements[i];
        size_t least = 0;
        for (size_t j = 0; j < element->property_count; j++) {
            const gn_ply_property *property = &header->properties[element->first_property + j];
            gn_ply_type type = property->is_list ? property->length_type : property->type;
            least += is_text ? 2 : gn_ply_type_size(type);
        }
        if (least && element->count > left / least)
            return GN_DAMAGED(p->reader,
                              "the file is truncated: its header promises %zu of element '%s', "
                              "and at most %zu fit",
                              element->count, element->name, left / least);
        left -= least * element->count;
    }
    return GN_OK;
}

gn_status gn_ply_read_header(const gn_reader *reader, const gn_file *file, gn_ply_header *header)
{
    parser p = {.reader = reader, .header = header, .start = gn_file_text(file)};
    p.at = p.start + strspn(p.start, "\r\n");
    if (!gn_text_matches(next_word(&p), "ply"))
        return GN_DAMAGED(reader, "this is not a PLY file: it does not start with 'ply'");
    for (next_line(&p); !gn_text_matches(next_word(&p), "end_header"); next_line(&p)) {
        if (!*p.at)
            return GN_DAMAGED(reader, "the file is truncated: its header has no 'end_header'");
        GN_TRY(read_line(&p));
    }
    if (!p.has_format)
        return GN_DAMAGED(reader, "the header has no 'format' line");
    next_line(&p);
    header->body = p.at;
    return check_length(&p, (size_t)(file->bytes + file->size - p.at));
}
