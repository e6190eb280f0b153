/* ISO 8601 dates, times and offsets, with the liberties that people take: spaces, lower case, and
 * no leading zeros. Each `take` moves the cursor past what it reads. */
#include "jobs/solar/parse.h"

#include "base/text.h"
#include "jobs/solar/calendar.h"
#include "jobs/solar/sun.h"

#include <ctype.h>
#include <string.h>

#define DIGITS "0123456789"
#define EN_DASH "\u2013"
#define MINUS_SIGN "\u2212"

enum {
    MOST_OFFSET = 15 * 3600
};

static void skip_spaces(const char **text)
{
    *text += strspn(*text, " \t\r\n");
}

static bool take(const char **text, const char *word)
{
    bool is_there = gn_text_starts_with(*text, word);
    *text += is_there ? strlen(word) : 0;
    return is_there;
}

static bool take_spaced(const char **text, const char *word)
{
    skip_spaces(text);
    bool is_there = take(text, word);
    skip_spaces(text);
    return is_there;
}

static bool is_at_end(const char *text)
{
    skip_spaces(&text);
    return !*text;
}

static bool take_digits(const char **text, int least, int most, int *value)
{
    int count = 0;
    for (*value = 0; count < most && isdigit((unsigned char)**text); count++)
        *value = 10 * *value + (*(*text)++ - '0');
    return count >= least;
}

/* Digits with an optional fraction, and nothing else that strtod knows. */
static bool take_decimal(const char **text, double *value)
{
    size_t length = strspn(*text, DIGITS);
    if ((*text)[length] == '.' && isdigit((unsigned char)(*text)[length + 1]))
        length += 1 + strspn(*text + length + 1, DIGITS);
    char number[GN_NUMBER_SIZE] = "";
    gn_text_append(number, sizeof number, "%.*s", (int)length, *text);
    *value = gn_number_parse(number, NULL);
    *text += length;
    return length > 0;
}

static int take_sign(const char **text)
{
    return take(text, "-") || take(text, MINUS_SIGN) ? -1 : take(text, "+");
}

/* 14, 14:30, 14:30:15.5, 1430 or 2:30pm */
static bool take_time(const char **text, double *seconds)
{
    int hour, minute = 0;
    double second = 0;
    if (!take_digits(text, 1, 2, &hour))
        return false;
    if ((take(text, ":") || isdigit((unsigned char)**text)) && !take_digits(text, 2, 2, &minute))
        return false;
    if ((take(text, ":") || isdigit((unsigned char)**text)) && !take_decimal(text, &second))
        return false;
    bool is_afternoon = take_spaced(text, "pm");
    if (is_afternoon || take_spaced(text, "am")) {
        if (hour < 1 || hour > 12)
            return false;
        hour = hour % 12 + 12 * is_afternoon;
    }
    *seconds = GN_HOUR * hour + 60 * minute + second;
    return minute < 60 && second < 61 && *seconds <= GN_DAY;
}

static bool take_offset(const char **text, int *offset)
{
    const char *rest = *text;
    bool is_named = take(&rest, "Z") || take_spaced(&rest, "UTC") || take_spaced(&rest, "GMT");
    int sign = take_sign(&rest), hours = 0, minutes = 0;
    if (sign && !take_digits(&rest, 1, strspn(rest, DIGITS) == 3 ? 1 : 2, &hours))
        return false;
    if (sign && (take(&rest, ":") || isdigit((unsigned char)*rest)) &&
        !take_digits(&rest, 2, 2, &minutes))
        return false;
    *offset = sign * (3600 * hours + 60 * minutes);
    if (!(is_named || sign) || minutes >= 60 || sign * *offset > MOST_OFFSET)
        return false;
    *text = rest;
    return true;
}

bool gn_offset_parse(const char *text, int *offset)
{
    skip_spaces(&text);
    return take_offset(&text, offset) && is_at_end(text);
}

static bool take_time_on(const char **text, double midnight, gn_stamp *stamp)
{
    double seconds;
    if (!take_time(text, &seconds))
        return false;
    stamp->from = stamp->to = midnight + seconds;
    stamp->has_offset = take_offset(text, &stamp->offset);
    return true;
}

/* Between the parts of 2027-03-21, 2027/03/21 or 2027.03.21; but not of 2027/2028 or 2027..2028. */
static bool take_date_mark(const char **text, char mark)
{
    bool is_there = **text == mark && mark && strchr("-/.", mark);
    size_t digits = is_there ? strspn(*text + 1, DIGITS) : 0;
    is_there &= mark == '-' || digits == 1 || digits == 2;
    *text += is_there;
    return is_there;
}

/* ISO 8601 itself joins the ends of a range with a slash. */
static bool take_range_mark(const char **text)
{
    return take_spaced(text, "..") || take_spaced(text, "/") || take_spaced(text, "to") ||
           take_spaced(text, EN_DASH);
}

/* Gives the fault, or NULL. */
static const char *take_stamp(const char **text, gn_stamp *stamp)
{
    int year, month = 1, day = 1, parts = 1;
    bool is_packed = strspn(*text, DIGITS) == strlen("20270321");
    if (!take_digits(text, 4, 4, &year))
        return "a date starts with its year";
    char mark = **text;
    for (; parts < 3 && (is_packed || take_date_mark(text, mark)); parts++)
        if (!take_digits(text, 1, 2, parts == 1 ? &month : &day))
            return "a number is missing from the date";
    if (year < GN_FIRST_YEAR || year > GN_LAST_YEAR)
        return "the year must be from 1800 to 2200";
    *stamp = (gn_stamp){
        .from = gn_midnight_of(year, month, day),
        .to = gn_midnight_of(year + (parts == 1), month + (parts == 2), day + (parts == 3))};
    if (gn_date_of(stamp->from).tm_mon != month - 1)
        return "there is no such date";
    skip_spaces(text);
    bool has_time = parts == 3 && !gn_text_starts_with(*text, "to") &&
                    (take_spaced(text, "T") || isdigit((unsigned char)**text));
    return has_time && !take_time_on(text, stamp->from, stamp) ? "there is no such time of day"
                                                               : NULL;
}

/* After a time of day, the end of a range may leave out its date. */
static const char *take_last(const char **text, gn_when *when)
{
    if (gn_stamp_is_instant(&when->first) && strspn(*text, DIGITS) <= 2)
        return take_time_on(text, gn_midnight_before(when->first.from), &when->last)
                   ? NULL
                   : "the range has no end";
    return take_stamp(text, &when->last);
}

gn_status gn_when_parse(gn_context *context, const char *text, gn_when *when)
{
    const char *rest = text;
    *when = (gn_when){0};
    skip_spaces(&rest);
    const char *fault = take_stamp(&rest, &when->first);
    when->last = when->first;
    when->is_range = !fault && take_range_mark(&rest);
    if (when->is_range)
        fault = take_last(&rest, when);
    if (!fault && !is_at_end(rest))
        fault = isalpha((unsigned char)*rest) ? "a zone's name goes in --tz"
                                              : "it does not end as a time does";
    if (fault)
        return GN_FAIL(context, GN_ERROR_ARGUMENT,
                       "--when '%.80s': %s; write 2027-03-21T14:00, 2027-03-21, 2027-03, 2027 or "
                       "a range A..B",
                       text, fault);
    return GN_OK;
}

gn_status gn_between_parse(gn_context *context, const char *text, double between[2])
{
    const char *rest = text;
    skip_spaces(&rest);
    if (!take_time(&rest, &between[0]) || !(take_range_mark(&rest) || take_spaced(&rest, "-")) ||
        !take_time(&rest, &between[1]) || !is_at_end(rest))
        return GN_FAIL(context, GN_ERROR_ARGUMENT,
                       "--between needs two times of day, as in 09:00..15:00, not '%.80s'", text);
    if (between[1] <= between[0])
        return GN_FAIL(context, GN_ERROR_ARGUMENT,
                       "--between '%.80s' must end after it starts, on a 24-hour clock; the end of "
                       "the day is 24:00",
                       text);
    return GN_OK;
}

/* Gives the unit's seconds, or 0. Any start of its name will do. */
static double take_unit(const char **text)
{
    static const struct {
        const char *name;
        double seconds;
    } units[] = {{"seconds", 1},     {"secs", 1},      {"minutes", 60}, {"mins", 60},
                 {"hours", GN_HOUR}, {"hrs", GN_HOUR}, {"days", GN_DAY}};
    size_t length = 0;
    skip_spaces(text);
    while (isalpha((unsigned char)(*text)[length]))
        length++;
    *text += length;
    for (size_t i = 0; length && i < GN_COUNT(units); i++)
        if (gn_text_matches_up_to(*text - length, units[i].name, length))
            return units[i].seconds;
    return 0;
}

gn_status gn_duration_parse(gn_context *context, const char *what, const char *text,
                            double *seconds)
{
    const char *rest = text ? text : "";
    take_spaced(&rest, "PT");
    *seconds = 0;
    do {
        double count, unit = 0;
        if (take_decimal(&rest, &count))
            unit = count == 0 && is_at_end(rest) ? 1 : take_unit(&rest);
        if (unit == 0)
            return GN_FAIL(context, GN_ERROR_ARGUMENT,
                           "%s needs a length of time with its unit, as in 30s, 10m or 1h30m, not "
                           "'%.80s'",
                           what, text ? text : "");
        *seconds += count * unit;
        skip_spaces(&rest);
    } while (*rest);
    return GN_OK;
}

/* Degrees, with optional minutes and seconds, and a sign or, at either end, a compass letter. */
static bool take_angle(const char **text, const char *positive, const char *negative, double *angle)
{
    skip_spaces(text);
    int sign = take_spaced(text, negative) ? -1 : take_spaced(text, positive);
    sign = sign ? sign : take_sign(text);
    if (!take_decimal(text, angle))
        return false;
    static const char *const marks[2][2] = {{"'", "\u2032"}, {"\"", "\u2033"}};
    bool has_parts = take_spaced(text, "\u00b0");
    for (int i = 0; has_parts && i < 2; i++) {
        const char *rest = *text;
        double part;
        has_parts = take_decimal(&rest, &part) &&
                    (take_spaced(&rest, marks[i][0]) || take_spaced(&rest, marks[i][1]));
        *angle += has_parts ? part / (i ? 3600 : 60) : 0;
        *text = has_parts ? rest : *text;
    }
    int side = take_spaced(text, negative) ? -1 : take_spaced(text, positive);
    *angle *= sign < 0 || side < 0 ? -1 : 1;
    return !(sign && side);
}

gn_status gn_place_parse(gn_context *context, const char *text, gn_place *place)
{
    const char *rest = text ? text : "";
    *place = (gn_place){0};
    bool is_read = take_angle(&rest, "N", "S", &place->latitude);
    bool has_commas = take_spaced(&rest, ",");
    is_read = is_read && take_angle(&rest, "E", "W", &place->longitude);
    if (is_read && !is_at_end(rest)) {
        is_read = take_spaced(&rest, ",") == has_commas;
        int sign = take_sign(&rest);
        is_read &= take_decimal(&rest, &place->altitude);
        place->altitude *= sign < 0 ? -1 : 1;
        take_spaced(&rest, "m");
    }
    if (!is_read || !is_at_end(rest))
        return GN_FAIL(context, GN_ERROR_ARGUMENT,
                       "--at needs a latitude and a longitude with decimal points, as in "
                       "48.14,11.57, and may add an altitude in metres; not '%.80s'",
                       text ? text : "");
    return gn_place_check(context, place);
}
