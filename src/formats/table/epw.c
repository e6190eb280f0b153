/* EnergyPlus weather files: eight lines of heading, then a record for each hour, or part of one. A
 * record is named by the hour that it ends, in the file's standard time, and holds the mean power
 * over its length. Typical years mix their records' years, so dates are matched without them. */
#include "base/text.h"
#include "formats/io/scan.h"
#include "formats/reader/reader.h"
#include "jobs/solar/assumptions.h"
#include "jobs/solar/calendar.h"
#include "jobs/solar/sun.h"

#include <string.h>

enum {
    DAYS = 366, /* dates are numbered as in a leap year */
    LEAP_DAY = 59,
    MOST_FIELDS = 16,
    MOST_DAYS_TO_BORROW = 7
};

/* Fields of a record, and of the line LOCATION counted from its end, as names may hold commas. */
enum {
    YEAR,
    MONTH,
    DAY,
    HOUR,
    DIRECT = 14,
    DIFFUSE
};
enum {
    ALTITUDE = 1,
    ZONE,
    LONGITUDE,
    LATITUDE
};

#define MISSING 9999.0
#define FAR_METRES 100e3

typedef struct record {
    float light[2]; /* direct normal and diffuse horizontal, in W/m2; NaN if missing */
    bool exists;
} record;

typedef struct weather {
    gn_reader reader;
    gn_period *period;
    const char *text;
    char separator;
    gn_place station;
    double offset; /* of its clock, in seconds */
    size_t per_hour;
    record *records;
    double borrowed_seconds;
} weather;

static const char *next_line(const char *line)
{
    line += strcspn(line, "\r\n");
    return line + strspn(line, "\r\n ");
}

/* A spreadsheet may have added quotes, or with semicolons a decimal comma. NaN if not a number. */
static double number_in(const char *field, size_t length)
{
    char text[64];
    size_t size = 0;
    for (size_t i = 0; i < length && size + 1 < sizeof text; i++)
        if (!strchr("\" ", field[i]))
            text[size++] = (char)(field[i] == ',' ? '.' : field[i]);
    text[size] = '\0';
    double value;
    const char *end = gn_scan_number(text, &value, NULL);
    return end && !*end ? value : NAN;
}

/* Reads the first fields of a line, and gives their number, less any empty ones at its end. */
static size_t split(const weather *w, const char *line, double fields[MOST_FIELDS])
{
    const char ends[] = {w->separator, '\r', '\n', '\0'};
    size_t count = 0;
    for (size_t i = 0; i < MOST_FIELDS; i++) {
        size_t length = strcspn(line, ends);
        fields[i] = number_in(line, length);
        count = length ? i + 1 : count;
        line += length + (line[length] == w->separator);
    }
    return count;
}

static bool starts_with(const char *line, const char *word)
{
    return gn_text_starts_with(line + (*line == '"'), word);
}

static gn_status read_location(weather *w)
{
    double fields[MOST_FIELDS];
    if (!starts_with(w->text, "LOCATION"))
        return GN_DAMAGED(&w->reader, "this is no EPW file: it does not begin with LOCATION");
    const char *separator = strpbrk(w->text, ",;\t");
    w->separator = (char)(separator ? *separator : ',');
    size_t count = split(w, w->text, fields);
    const double *end = fields + (count > LATITUDE ? count : LATITUDE);
    w->station = (gn_place){end[-LATITUDE], end[-LONGITUDE], w->period->place.altitude};
    w->offset = end[-ZONE] * GN_HOUR;
    if (!(fabs(end[-LATITUDE]) <= 90 && fabs(end[-LONGITUDE]) <= 360 && fabs(end[-ZONE]) <= 14))
        return GN_DAMAGED(
            &w->reader,
            "line 1 must end with a latitude, a longitude, a time zone and an altitude");
    return GN_OK;
}

static bool is_whole(double value, double least, double most)
{
    return value >= least && value <= most && value == floor(value);
}

static int date_number(int month, int day)
{
    static const int firsts[] = {0, 31, 60, 91, 121, 152, 182, 213, 244, 274, 305, 335, DAYS};
    int date = firsts[month - 1] + day - 1;
    return date < firsts[month] ? date : -1;
}

/* In a file of several years, the period's own wins, and otherwise the first. */
static gn_status read_records(weather *w, const char *line)
{
    int year = gn_date_of(w->period->moments[w->period->moment_count / 2].start).tm_year + 1900;
    for (size_t part = 0; *line; line = next_line(line)) {
        double f[MOST_FIELDS];
        size_t count = split(w, line, f);
        if (count == 0 || *line == '\x1a')
            continue;
        bool is_sound = count > DIFFUSE && is_whole(f[MONTH], 1, 12) && is_whole(f[DAY], 1, 31) &&
                        is_whole(f[HOUR], 1, 24);
        int date = is_sound ? date_number((int)f[MONTH], (int)f[DAY]) : -1;
        if (date < 0)
            return GN_DAMAGED(&w->reader,
                              "line %zu: a record needs a year, month, day, an hour from 1 to 24, "
                              "and at least 16 fields",
                              gn_scan_line_number(w->text, line));
        size_t hour = (size_t)(24 * date + f[HOUR] - 1);
        record *r = &w->records[hour * w->per_hour + part++ % w->per_hour];
        for (int i = 0; i < 2 && (!r->exists || f[YEAR] == year); i++)
            r->light[i] =
                f[DIRECT + i] >= 0 && f[DIRECT + i] < MISSING ? (float)f[DIRECT + i] : NAN;
        r->exists = true;
    }
    return GN_OK;
}

static gn_status read_file(weather *w)
{
    GN_TRY(read_location(w));
    const char *line = w->text;
    while (*line && !starts_with(line, "DATA PERIODS"))
        line = next_line(line);
    double fields[MOST_FIELDS];
    split(w, line, fields);
    if (!is_whole(fields[2], 1, 60))
        return GN_DAMAGED(&w->reader, "it lacks a line DATA PERIODS with 1 to 60 records an hour");
    w->per_hour = (size_t)fields[2];
    w->records = gn_allocate_zeroed(w->reader.context, w->per_hour * 24 * DAYS, sizeof(record));
    return w->records ? read_records(w, next_line(line)) : GN_ERROR_MEMORY;
}

/* A value that is missing is taken from the same time of the nearest day that has it. */
static gn_status light_at(weather *w, double reading, double seconds, double light[2])
{
    struct tm when = gn_date_of(reading);
    size_t per_day = 24 * w->per_hour;
    size_t slot = (size_t)((reading - gn_midnight_before(reading)) / GN_DAY * (double)per_day);
    int date = date_number(when.tm_mon + 1, when.tm_mday);
    date -= date == LEAP_DAY && !w->records[(size_t)date * per_day + slot].exists;
    for (int turn = 0; turn <= 2 * MOST_DAYS_TO_BORROW; turn++) {
        int near = (date + DAYS + (turn % 2 ? -1 : 1) * ((turn + 1) / 2)) % DAYS;
        const record *r = &w->records[(size_t)near * per_day + slot];
        if (turn == 0 && !r->exists)
            break;
        if (r->exists && !isnan(r->light[0] + r->light[1])) {
            light[0] = r->light[0];
            light[1] = r->light[1];
            w->borrowed_seconds += turn ? seconds : 0;
            return GN_OK;
        }
    }
    return GN_DAMAGED(&w->reader,
                      "it has no direct and diffuse radiation for month %d, day %d, hour %d",
                      when.tm_mon + 1, when.tm_mday, when.tm_hour + 1);
}

/* Gives the mean over a moment. Deep night needs no record: a solar day's ends lie in other dates,
 * and some files mark the night as missing. */
static gn_status light_of(weather *w, const gn_moment *moment, double mean[2])
{
    double length = GN_HOUR / (double)w->per_hour, seconds = fmax(moment->seconds, 1e-3);
    double night = -15 * (1 + seconds / GN_DAY * 12); /* the sun moves 15 degrees an hour at most */
    mean[0] = mean[1] = 0;
    if (gn_sun_seen_from(moment->sun, &w->station, NULL).elevation < night)
        return GN_OK;
    for (double from = moment->start + w->offset, end = from + seconds; from < end;) {
        double to = fmin((floor(from / length + 1e-6) + 1) * length, end), light[2];
        GN_TRY(light_at(w, (from + to) / 2, to - from, light));
        for (int i = 0; i < 2; i++)
            mean[i] += light[i] * (to - from) / seconds;
        from = to;
    }
    return GN_OK;
}

static gn_status apply(weather *w)
{
    gn_period *period = w->period;
    double joules = 0;
    for (gn_moment *m = period->moments; m < period->moments + period->moment_count; m++) {
        double light[2];
        GN_TRY(light_of(w, m, light));
        m->direct_irradiance = light[0];
        joules += light[1] * m->seconds;
    }
    period->diffuse_irradiation = joules / (1000 * GN_HOUR);
    period->has_weather = true;

    double metres = gn_place_distance(&w->station, &period->place);
    if (metres > FAR_METRES)
        gn_reader_report(&w->reader, GN_OK,
                         "its station is %.0f km from the site, so its weather may not fit",
                         metres / 1000);
    if (w->borrowed_seconds > 0)
        gn_reader_report(&w->reader, GN_OK,
                         "radiation is missing for %.3g h of the period, and is taken from the "
                         "nearest days",
                         w->borrowed_seconds / GN_HOUR);
    return gn_assumptions_add(period->context, &period->assumptions,
                              "the weather is that of the same dates in %s (%.2f, %.2f, UTC%+g), "
                              "%.0f km away",
                              w->reader.path, w->station.latitude, w->station.longitude,
                              w->offset / GN_HOUR, metres / 1000);
}

gn_status gn_period_read_weather(gn_period *period, const char *path)
{
    if (!path || period->moment_count == 0)
        return GN_FAIL(period->context, GN_ERROR_ARGUMENT, "weather needs a path and a period");
    gn_file file;
    GN_TRY(gn_file_read_text(period->context, path, &file));
    weather w = {{.context = period->context, .path = path}, period, .text = gn_file_text(&file)};
    period->has_weather = false;
    gn_status status = read_file(&w);
    if (status == GN_OK)
        status = apply(&w);
    gn_release(period->context, w.records);
    gn_release(period->context, file.bytes);
    return status;
}
