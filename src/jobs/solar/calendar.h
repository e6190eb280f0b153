/* Gregorian dates. A day is counted from 1970-01-01, and a clock reading in seconds from then. */
#ifndef GN_JOBS_SOLAR_CALENDAR_H
#define GN_JOBS_SOLAR_CALENDAR_H

#include <math.h>
#include <time.h>

#define GN_HOUR 3600.0
#define GN_DAY 86400.0

#define GN_FIRST_YEAR 1800
#define GN_LAST_YEAR 2200

/* Months and days past their end run on into the next. */
static inline double gn_midnight_of(int year, int month, int day)
{
    return (double)timegm(
        &(struct tm){.tm_year = year - 1900, .tm_mon = month - 1, .tm_mday = day});
}

static inline struct tm gn_date_of(double reading)
{
    struct tm date = {0};
    gmtime_r(&(time_t){(time_t)floor(reading)}, &date);
    return date;
}

static inline double gn_midnight_before(double reading)
{
    return floor(reading / GN_DAY) * GN_DAY;
}

#endif
