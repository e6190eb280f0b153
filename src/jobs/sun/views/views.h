/* The pictures of a sun job, before they are coloured. A study of a grid is shown as a plan of its
 * own results. Any other view traces the model, and studies the very points that its pixels see. */
#ifndef GN_JOBS_SUN_VIEWS_VIEWS_H
#define GN_JOBS_SUN_VIEWS_VIEWS_H

#include "jobs/sun/job.h"

/* Makes the views that the outputs want. A plan of the receivers is the first, and has no values
 * until it has been handed every band. */
gn_status gn_sun_views_make(gn_sun_job *job);
void gn_sun_views_take(gn_sun_job *job, const gn_sun_band *band);
void gn_sun_views_release(gn_sun_job *job);

/* For plan.c and oblique.c. */

gn_status gn_sun_view_make_plan(gn_sun_job *job, gn_cells cells, gn_sun_view *view);

/* Sees a box of the plan from `bearing`; or, if that is NaN, from straight above. */
gn_status gn_sun_view_trace(gn_sun_job *job, gn_bounds focus, double bearing, gn_sun_view *view);

/* Makes room in a view that has its size. */
gn_status gn_sun_view_allocate(const gn_sun_job *job, gn_sun_view *view);

/* Fills a stage's frames: from a point for each pixel, or if that is NULL from the plan's cells. */
gn_status gn_sun_view_film(gn_sun_job *job, size_t stage, const gn_receivers *points,
                           gn_sun_view *view);

/* The cell, among `count`, that a plan's pixel is sampled at. */
static inline size_t gn_sun_view_cell(const gn_sun_view *view, size_t pixel, size_t count)
{
    return gn_size_min(pixel * view->reduction + view->reduction / 2, count - 1);
}

/* Where the pixels start that stand for a row of a plan's cells. */
static inline size_t gn_sun_view_row(const gn_sun_view *view, size_t row)
{
    size_t y = row / view->reduction;
    return (view->is_flipped ? view->height - 1 - y : y) * view->width;
}

#endif
