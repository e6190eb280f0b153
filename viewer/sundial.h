/* The time of day, and the sun that goes with it. */
#ifndef VIEWER_SUNDIAL_H
#define VIEWER_SUNDIAL_H

#include "basics.h"

#include <time.h>

typedef struct sundial {
    const gn_model *model;
    viewer_calendar calendar;
    bool has_started;
    time_t clock;              /* what it reads, as if it were UTC's */
    char text[GN_TIME_SIZE];   /* of that time */
    char offset[GN_TIME_SIZE]; /* that `when` ends with, if there is no zone */
    gn_sun_position position;

    bool leads;       /* the sun is where the time put it */
    double intensity; /* that it has by day */
} sundial;

/* Moves the clock on by some seconds, and puts `sun` where it then stands. At night it is out. */
gn_status sundial_advance(sundial *day, double seconds, gn_light *sun);

/* The same, to some hours after midnight. */
gn_status sundial_set_hours(sundial *day, double hours, gn_light *sun);
double sundial_hours(const sundial *day);

/* Call it before the sun is moved in another way. */
void sundial_let_go(sundial *day, gn_light *sun);

#endif
