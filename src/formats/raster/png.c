/* A grey PNG image as a height field. Its samples are read as stored, whatever gamma it states, and
 * a pixel that is wholly transparent is a hole. */
#include "formats/geo/georef.h"
#include "formats/raster/raster.h"
#include "formats/reader/png_header.h"

#if GN_HAVE_PNG
/* White stands this share of the longer side above black, unless the user gives `zscale`. */
#define RELIEF_SHARE 0.1

/* No Deflate stream expands by more than this. */
#define MOST_EXPANSION 1032

typedef struct png_reader {
    const gn_reader *reader;
    gn_file file, unread;
    char fault[GN_CODEC_FAULT_SIZE];
    png_structp png;
    png_infop info;
    uint16_t *pixels; /* a row, or all of an interlaced image, with alpha */
    gn_raster raster;
} png_reader;

/* Samples were widened to 16 bits, which multiplies them by `widening`. */
static gn_status convert_row(const png_reader *self, const uint16_t *pixel, size_t row,
                             float widening)
{
    size_t channels = png_get_channels(self->png, self->info);
    float *values = self->raster.values + row * self->raster.columns;
    for (size_t column = 0; column < self->raster.columns; column++, pixel += channels) {
        bool is_hole = pixel[channels - 1] == 0;
        if (channels == 4 && !is_hole && (pixel[0] != pixel[1] || pixel[0] != pixel[2]))
            return GN_DAMAGED(self->reader,
                              "a height field must be grey, but column %zu of row %zu has a colour",
                              column, row);
        values[column] = is_hole ? NAN : (float)pixel[0] / widening;
    }
    return GN_OK;
}

static gn_status read_pixels(png_reader *self, float widening)
{
    png_set_expand_16(self->png);
    png_set_add_alpha(self->png, UINT16_MAX, PNG_FILLER_AFTER);
    png_set_swap(self->png);
    int passes = png_set_interlace_handling(self->png);
    png_read_update_info(self->png, self->info);
    size_t row_size = png_get_rowbytes(self->png, self->info);
    size_t kept_rows = passes > 1 ? self->raster.rows : 1;
    if (!(self->pixels = gn_allocate(self->reader->context, kept_rows, row_size)))
        return GN_ERROR_MEMORY;
    for (int pass = 1; pass <= passes; pass++)
        for (size_t row = 0; row < self->raster.rows; row++) {
            uint16_t *pixels = self->pixels + row % kept_rows * row_size / sizeof *pixels;
            png_read_row(self->png, (png_bytep)pixels, NULL);
            if (pass == passes)
                GN_TRY(convert_row(self, pixels, row, widening));
        }
    return GN_OK;
}

static gn_status read_image(png_reader *self)
{
    self->unread = self->file;
    gn_png_read_header(self->png, self->info, &self->unread, self->fault);
    size_t columns = png_get_image_width(self->png, self->info);
    size_t rows = png_get_image_height(self->png, self->info);
    if (png_get_rowbytes(self->png, self->info) * rows / MOST_EXPANSION > self->file.size)
        return GN_DAMAGED(self->reader, "its header claims %zu x %zu pixels, more than it can hold",
                          columns, rows);
    GN_TRY(gn_raster_reserve(self->reader, columns, rows, &self->raster));
    float white = png_get_bit_depth(self->png, self->info) == 16 ? UINT16_MAX : UINT8_MAX;
    GN_TRY(read_pixels(self, UINT16_MAX / white));

    const gn_read_keys *keys = &self->reader->keys;
    double side =
        (double)(columns > rows ? columns : rows) * (keys->cell == GN_AUTO ? 1 : keys->cell);
    self->raster.scale = RELIEF_SHARE * side / white;
    if (keys->zscale == GN_AUTO && !keys->zunits && self->reader->georef->is_site)
        return GN_READ_FAIL(self->reader, GN_ERROR_UNSUPPORTED,
                            "an image does not say how high its values are; add :zscale= with the "
                            "height of one level, and :cell= with a pixel's size");
    if (keys->zscale == GN_AUTO && !keys->zunits)
        gn_reader_report(self->reader, GN_OK,
                         "an image does not say how high it is, so each grey level counts as %.3g; "
                         "add :zscale= to set that, and :cell= for a pixel's size",
                         self->raster.scale);
    return GN_OK;
}

static gn_status catch_errors(png_reader *self)
{
    if (setjmp(png_jmpbuf(self->png)))
        return GN_DAMAGED(self->reader, "%s", self->fault);
    return read_image(self);
}

gn_status gn_png_heights_read(gn_reader *reader)
{
    png_reader self = {.reader = reader};
    GN_TRY(gn_file_read(reader->context, reader->path, &self.file));
    self.png = png_create_read_struct(PNG_LIBPNG_VER_STRING, NULL, NULL, NULL);
    self.info = png_create_info_struct(self.png);
    gn_status status = self.info ? catch_errors(&self)
                                 : GN_READ_FAIL(reader, GN_ERROR_MEMORY, "libpng has no memory");
    png_destroy_read_struct(&self.png, &self.info, NULL);
    gn_release(reader->context, self.pixels);
    gn_release(reader->context, self.file.bytes);
    if (status == GN_OK)
        return gn_raster_take(reader, &self.raster);
    gn_release(reader->context, self.raster.block);
    return status;
}
#else
gn_status gn_png_heights_read(gn_reader *reader)
{
    return GN_FAIL_WITHOUT(reader->context, reader->path, "PNG images", "libpng-dev");
}
#endif
