#include "values.h"

#include "words.h"

#include <string.h>

struct unit {
    const char *names;
    int64_t factor;
};

struct quantity {
    const char *description;
    int64_t bare_factor;
    struct unit units[7];
};

#define SECOND INT64_C(1000000000)

static const struct quantity quantities[] = {
    [KEEL_SETTING_INTEGER] = {"a whole number", 1, {{0}}},
    [KEEL_SETTING_SIZE] = {"a size, such as 4096, 64K, 16M or 1.5G",
                           1,
                           {{"b byte bytes", 1},
                            {"k kb kib", INT64_C(1) << 10},
                            {"m mb mib", INT64_C(1) << 20},
                            {"g gb gib", INT64_C(1) << 30},
                            {"t tb tib", INT64_C(1) << 40}}},
    [KEEL_SETTING_DURATION] = {"a duration, such as 50us, 10ms, 2.5s, 5min or 1h",
                               SECOND,
                               {{"ns", 1},
                                {"us", 1000},
                                {"ms", 1000000},
                                {"s sec second seconds", SECOND},
                                {"m min minute minutes", 60 * SECOND},
                                {"h hour hours", 3600 * SECOND}}},
};

const char *keel_setting_type_name(enum keel_setting_type type)
{
    static const char *const names[] = {"text", "integer", "size", "duration", "boolean", "choice"};

    return names[type];
}

/* Zero if the unit is unknown. */
static int64_t factor_of(const struct quantity *quantity, const char *name)
{
    if (!*name)
        return quantity->bare_factor;

    for (const struct unit *unit = quantity->units; unit->names; unit++)
        if (find_word(unit->names, name) >= 0)
            return unit->factor;
    return 0;
}

static bool scale(const char *digits, size_t count, int64_t factor, int64_t *number)
{
    int64_t whole = 0;

    for (size_t index = 0; index < count; index++)
        if (__builtin_mul_overflow(whole, 10, &whole) ||
            __builtin_add_overflow(whole, digits[index] - '0', &whole))
            return false;
    return !__builtin_mul_overflow(whole, factor, number);
}

/* Exact, and rounded down. */
static int64_t scale_fraction(const char *digits, size_t count, int64_t factor)
{
    int64_t part = 0;

    while (count-- > 0)
        part = (part + (digits[count] - '0') * factor) / 10;
    return part;
}

/* strtod would follow the program's locale, and lose the low bits of a large size. */
static bool parse_quantity(enum keel_setting_type type, const char *text, int64_t *number,
                           struct keel_error *error)
{
    static const char digits[] = "0123456789";
    bool negative = type == KEEL_SETTING_INTEGER && *text == '-';
    const char *whole = text + (negative || *text == '+');
    size_t whole_count = strspn(whole, digits);
    bool has_point = whole[whole_count] == '.';
    const char *fraction = whole + whole_count + has_point;
    size_t fraction_count = strspn(fraction, digits);
    const char *unit = fraction + fraction_count;
    int64_t factor = factor_of(&quantities[type], unit + strspn(unit, " \t"));

    if (whole_count + fraction_count == 0 || factor == 0 || (has_point && factor == 1))
        return keel_fail(error, "is not %s", quantities[type].description);

    if (!scale(whole, whole_count, factor, number) ||
        __builtin_add_overflow(*number, scale_fraction(fraction, fraction_count, factor), number))
        return keel_fail(error, "is too large");

    if (negative)
        *number = -*number;
    return true;
}

static bool check_limits(const struct keel_setting *setting, int64_t number,
                         struct keel_error *error)
{
    int64_t limit = 0;

    if (setting->minimum && parse_quantity(setting->type, setting->minimum, &limit, error) &&
        number < limit)
        return keel_fail(error, "is below the minimum of %s", setting->minimum);

    if (setting->maximum && parse_quantity(setting->type, setting->maximum, &limit, error) &&
        number > limit)
        return keel_fail(error, "is above the maximum of %s", setting->maximum);
    return true;
}

bool parse_value(const struct keel_setting *setting, const char *text, int64_t *number,
                 struct keel_error *error)
{
    switch (setting->type) {
    case KEEL_SETTING_TEXT:
        *number = 0;
        return true;
    case KEEL_SETTING_BOOLEAN:
        *number = find_word("true yes on 1", text) >= 0;
        return *number || find_word("false no off 0", text) >= 0 ||
               keel_fail(error, "is neither true nor false");
    case KEEL_SETTING_CHOICE:
        *number = find_word(setting->choices, text);
        return *number >= 0 ||
               keel_fail(error, "is not known; %s", advise(text, setting->choices).text);
    default:
        return parse_quantity(setting->type, text, number, error) &&
               check_limits(setting, *number, error);
    }
}
