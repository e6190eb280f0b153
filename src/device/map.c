#include "device/map.h"

#include <string.h>

static uint32_t *add_rows(uint32_t *words, const gn_row *rows, size_t count)
{
    memcpy(words, rows, count * sizeof *rows);
    return words + 4 * count;
}

static uint32_t bits_of(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

gn_packed_frame gn_frame_pack(const gn_map_frame *f)
{
    gn_packed_frame packed;
    const gn_row first[] = {f->x, f->y, f->z, f->w, f->plain_w, f->along_x, f->along_y, f->along_z};
    const uint32_t between[8] = {f->is_affine,        f->is_perspective,   bits_of(f->size),
                                 bits_of(f->border),  bits_of(f->texel_x), bits_of(f->texel_y),
                                 bits_of(f->rounding)};
    const gn_row second[] = {f->fade,     f->distance, f->numerator, f->denominator,
                             f->spread_x, f->spread_y, f->spread_w};
    const uint32_t last[] = {f->is_square, bits_of(f->widest_gap), (uint32_t)f->cells,
                             bits_of(f->nearest)};
    uint32_t *words = add_rows(packed.words, first, GN_COUNT(first));
    memcpy(words, between, sizeof between);
    words = add_rows(words + GN_COUNT(between), second, GN_COUNT(second));
    memcpy(words, last, sizeof last);
    return packed;
}

gn_packed_filtering gn_filtering_pack(const gn_filtering *f)
{
    return (gn_packed_filtering){{(uint32_t)f->width, bits_of(f->reach), (uint32_t)f->pairs,
                                  (uint32_t)f->terms, bits_of(f->bleed), bits_of(f->constant_bias),
                                  bits_of(f->texel_bias), bits_of(f->slope_bias),
                                  bits_of(f->steepest), f->follows_plane,
                                  bits_of(f->normal_offset)}};
}
