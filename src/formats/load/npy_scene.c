/* An .npy file as a scene: its number of axes says what it is. */
#include "formats/raster/raster.h"
#include "formats/smoke/grid.h"
#include "formats/table/npy.h"

static gn_status read_array(gn_reader *reader, const gn_file *file)
{
    gn_array array;
    GN_TRY(gn_npy_open(reader->context, reader->path, file, &array));
    if (array.axis_count == 2)
        return gn_raster_read_array(reader, &array);
    if (array.axis_count == 3)
        return gn_grid_read_array(reader, &array, &(gn_smoke){0});
    return GN_DAMAGED(reader,
                      "its array has %zu axes, but a height field has 2 and a density volume has 3",
                      array.axis_count);
}

gn_status gn_npy_read(gn_reader *reader)
{
    gn_file file;
    GN_TRY(gn_file_read(reader->context, reader->path, &file));
    gn_status status = read_array(reader, &file);
    gn_release(reader->context, file.bytes);
    return status;
}
