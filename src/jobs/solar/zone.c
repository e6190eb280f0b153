/* The C library knows one zone at a time, for the whole process, so the database's files are read
 * here (TZif, RFC 8536): a list of clock changes, then a rule for all later years. */
#include "jobs/solar/zone.h"

#include "base/memory.h"
#include "base/text.h"
#include "jobs/solar/calendar.h"

#include <ctype.h>
#include <dirent.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_BYTES = 16384,
    HEADER_SIZE = 44,
    TYPE_SIZE = 6
};

/* The counts in a header, in their order. */
enum {
    UT_FLAGS,
    STANDARD_FLAGS,
    LEAPS,
    CHANGES,
    TYPES,
    LETTERS
};

/* A yearly change: on the `week`th `weekday` of a month, where the fifth is the last. */
typedef struct rule {
    int month, week, weekday, seconds;
} rule;

void gn_offset_format(int offset, char text[16])
{
    int size = abs(offset) % (100 * 3600);
    snprintf(text, 16, "%c%02d:%02d", offset < 0 ? '-' : '+', size / 3600, size / 60 % 60);
}

gn_zone gn_zone_fixed(int offset)
{
    gn_zone zone = {"UTC", offset, NULL, 0};
    if (offset)
        gn_offset_format(offset, zone.name + strlen(zone.name));
    return zone;
}

static int64_t signed_at(const uint8_t *bytes, size_t size)
{
    uint64_t value = bytes[0] & 0x80 ? UINT64_MAX : 0;
    for (size_t i = 0; i < size; i++)
        value = value << 8 | bytes[i];
    return (int64_t)value;
}

static size_t count_of(const uint8_t *header, size_t which)
{
    return (uint32_t)signed_at(header + 20 + 4 * which, 4);
}

static size_t block_size(const uint8_t *header, size_t time_size)
{
    return HEADER_SIZE + count_of(header, CHANGES) * (time_size + 1) +
           count_of(header, TYPES) * TYPE_SIZE + count_of(header, LETTERS) +
           count_of(header, LEAPS) * (time_size + 4) + count_of(header, STANDARD_FLAGS) +
           count_of(header, UT_FLAGS);
}

static gn_status add_change(gn_context *context, gn_zone *zone, double time, int offset)
{
    if (zone->change_count && time <= zone->changes[zone->change_count - 1].time)
        return GN_OK;
    GN_TRY(GN_RESERVE(context, zone->changes, zone->change_count + 1));
    zone->changes[zone->change_count++] = (gn_clock_change){time, offset};
    return GN_OK;
}

static int read_number(char **text, char before)
{
    return **text == before ? (int)(strtol(*text + 1, text, 10) % 1000) : 0;
}

/* [+-]hh[:mm[:ss]] */
static int read_seconds(char **text)
{
    int sign = **text == '-' ? -1 : 1, seconds = 3600 * (int)labs(strtol(*text, text, 10) % 1000);
    seconds += 60 * read_number(text, ':');
    return sign * (seconds + read_number(text, ':'));
}

static char *after_abbreviation(char *text)
{
    if (*text == '<' && strchr(text, '>'))
        return strchr(text, '>') + 1;
    while (isalpha((unsigned char)*text))
        text++;
    return text;
}

/* ,Mm.w.d[/time] */
static bool read_rule(char **text, rule *r)
{
    if (strncmp(*text, ",M", 2) != 0)
        return false;
    ++*text;
    r->month = read_number(text, 'M');
    r->week = read_number(text, '.');
    r->weekday = read_number(text, '.');
    r->seconds = 2 * 3600;
    if (**text == '/') {
        ++*text;
        r->seconds = read_seconds(text);
    }
    return true;
}

static double reading_of(const rule *r, int year)
{
    double first = gn_midnight_of(year, r->month, 1);
    double day =
        first + GN_DAY * ((r->weekday - gn_date_of(first).tm_wday + 7) % 7 + 7 * (r->week - 1));
    return (day < gn_midnight_of(year, r->month + 1, 1) ? day : day - 7 * GN_DAY) + r->seconds;
}

/* Spells out a POSIX rule such as "CET-1CEST,M3.5.0,M10.5.0/3", whose offsets count westward. */
static gn_status add_later_years(gn_context *context, char *text, gn_zone *zone)
{
    text = after_abbreviation(text);
    int winter = -read_seconds(&text);
    text = after_abbreviation(text);
    int summer = *text == ',' ? winter + 3600 : -read_seconds(&text);
    rule start, end;
    if (!read_rule(&text, &start) || !read_rule(&text, &end))
        return GN_OK;
    double last = zone->change_count ? zone->changes[zone->change_count - 1].time : 0;
    for (int year = gn_date_of(fmin(fmax(last, 0), 1e10)).tm_year + 1900; year <= GN_LAST_YEAR + 1;
         year++) {
        double to_summer = reading_of(&start, year) - winter;
        double to_winter = reading_of(&end, year) - summer;
        bool is_northern = to_summer < to_winter;
        GN_TRY(
            add_change(context, zone, fmin(to_summer, to_winter), is_northern ? summer : winter));
        GN_TRY(
            add_change(context, zone, fmax(to_summer, to_winter), is_northern ? winter : summer));
    }
    return GN_OK;
}

/* A block with 32-bit times comes first, for older readers. */
static gn_status parse(gn_context *context, uint8_t *bytes, size_t size, gn_zone *zone)
{
    size_t start = size >= HEADER_SIZE ? block_size(bytes, 4) : size;
    uint8_t *header = start + HEADER_SIZE <= size ? bytes + start : NULL;
    if (!header || memcmp(header, "TZif", 4) != 0 || start + block_size(header, 8) >= size ||
        count_of(header, TYPES) == 0)
        return GN_FAIL(context, GN_ERROR_ARGUMENT,
                       "--tz: '%s' is not a time zone; name one as in Europe/Stockholm",
                       zone->name);
    size_t count = count_of(header, CHANGES);
    const uint8_t *times = header + HEADER_SIZE, *kinds = times + 8 * count, *types = kinds + count;
    zone->first_offset = (int)signed_at(types, 4);
    for (size_t i = 0; i < count && kinds[i] < count_of(header, TYPES); i++)
        GN_TRY(add_change(context, zone, (double)signed_at(times + 8 * i, 8),
                          (int)signed_at(types + (size_t)TYPE_SIZE * kinds[i], 4)));
    return add_later_years(context, (char *)header + block_size(header, 8) + 1, zone);
}

/* Appends the folder's entry that matches the start of `name`, and corrects its letter case. */
static bool descend(char path[PATH_MAX], char *name, size_t length)
{
    DIR *folder = *name == '.' ? NULL : opendir(path);
    bool is_found = false;
    for (struct dirent *entry; folder && !is_found && (entry = readdir(folder));) {
        is_found =
            strlen(entry->d_name) == length && gn_text_matches_up_to(entry->d_name, name, length);
        if (is_found) {
            memcpy(name, entry->d_name, length);
            gn_text_append(path, PATH_MAX, "/%s", entry->d_name);
        }
    }
    if (folder)
        closedir(folder);
    return is_found;
}

static FILE *open_zone(const char *database, char *name)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s", database);
    for (char *space; (space = strchr(name, ' '));)
        *space = '_';
    for (size_t length; *name; name += length + (name[length] == '/')) {
        length = strcspn(name, "/");
        if (!descend(path, name, length))
            return NULL;
    }
    return fopen(path, "rbe");
}

gn_status gn_zone_load(gn_context *context, const char *name, gn_zone *zone)
{
    *zone = (gn_zone){0};
    snprintf(zone->name, sizeof zone->name, "%s", name);
    const char *database = getenv("TZDIR");
    database = database && *database ? database : "/usr/share/zoneinfo";
    FILE *file = open_zone(database, zone->name);
    if (!file)
        return GN_FAIL(context, GN_ERROR_ARGUMENT,
                       "--tz: unknown zone '%.64s'; give an offset such as +01:00, or a name such "
                       "as Europe/Stockholm from %s (the package tzdata)",
                       name, database);
    uint8_t bytes[MOST_BYTES + 1];
    size_t size = fread(bytes, 1, MOST_BYTES, file);
    fclose(file);
    bytes[size] = 0;
    return parse(context, bytes, size, zone);
}

int gn_zone_offset(const gn_zone *zone, double time)
{
    size_t low = 0, high = zone->change_count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (zone->changes[middle].time <= time)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? zone->changes[low - 1].offset : zone->first_offset;
}

int gn_zone_resolve(const gn_zone *zone, double reading, int offsets[2])
{
    bool holds[2];
    for (int side = 0; side < 2; side++) {
        offsets[side] = gn_zone_offset(zone, reading + (side ? GN_DAY : -GN_DAY));
        holds[side] = gn_zone_offset(zone, reading - offsets[side]) == offsets[side];
    }
    if (holds[0] != holds[1])
        offsets[0] = offsets[1] = offsets[holds[1]];
    return offsets[0] == offsets[1] ? 1 : 2 * holds[0];
}
