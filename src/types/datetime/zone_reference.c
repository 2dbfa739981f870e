/* types/datetime/zone_reference.c: the zone abbreviations that PostgreSQL knows by default, and what they stand for. */
#include "types/datetime/zone_reference.h"

#include <stdlib.h>

#include "types/datetime/calendar.h"

/* Sorted by name. */
// clang-format off
static const ZoneAbbreviation abbreviations[] = {
    {"ACDT", 630, true}, {"ACSST", 630, true}, {"ACST", 570}, {"ACT", -300}, {"ACWST", 525}, {"ADT", -180, true},
    {"AEDT", 660, true}, {"AESST", 660, true}, {"AEST", 600}, {"AFT", 270}, {"AKDT", -480, true}, {"AKST", -540},
    {"ALMST", 420, true}, {"ALMT", 360}, {"AMST", .zone = "Asia/Yerevan"}, {"AMT", -240},
    {"ANAST", .zone = "Asia/Anadyr"}, {"ANAT", .zone = "Asia/Anadyr"},
    {"ARST", .zone = "America/Argentina/Buenos_Aires"}, {"ART", .zone = "America/Argentina/Buenos_Aires"},
    {"AST", -240}, {"AWSST", 540, true}, {"AWST", 480}, {"AZOST", 0, true}, {"AZOT", -60},
    {"AZST", .zone = "Asia/Baku"}, {"AZT", .zone = "Asia/Baku"}, {"BDST", 120, true}, {"BDT", 360}, {"BNT", 480},
    {"BORT", 480}, {"BOT", -240}, {"BRA", -180}, {"BRST", -120, true}, {"BRT", -180}, {"BST", 60, true}, {"BTT", 360},
    {"CADT", 630, true}, {"CAST", 570}, {"CCT", 480}, {"CDT", -300, true}, {"CEST", 120, true}, {"CET", 60},
    {"CETDST", 120, true}, {"CHADT", 825, true}, {"CHAST", 765}, {"CHUT", 600}, {"CKT", .zone = "Pacific/Rarotonga"},
    {"CLST", -180, true}, {"CLT", .zone = "America/Santiago"}, {"COT", -300}, {"CST", -360}, {"CXT", 420},
    {"DAVT", .zone = "Antarctica/Davis"}, {"DDUT", 600}, {"EASST", .zone = "Pacific/Easter"},
    {"EAST", .zone = "Pacific/Easter"}, {"EAT", 180}, {"EDT", -240, true}, {"EEST", 180, true}, {"EET", 120},
    {"EETDST", 180, true}, {"EGST", 0, true}, {"EGT", -60}, {"EST", -300}, {"FET", 180}, {"FJST", 780, true},
    {"FJT", 720}, {"FKST", .zone = "Atlantic/Stanley"}, {"FKT", .zone = "Atlantic/Stanley"}, {"FNST", -60, true},
    {"FNT", -120}, {"GALT", -360}, {"GAMT", -540}, {"GEST", .zone = "Asia/Tbilisi"}, {"GET", .zone = "Asia/Tbilisi"},
    {"GFT", -180}, {"GILT", 720}, {"GMT", 0}, {"GYT", .zone = "America/Guyana"}, {"HKT", 480}, {"HST", -600},
    {"ICT", 420}, {"IDT", 180, true}, {"IOT", .zone = "Indian/Chagos"}, {"IRKST", .zone = "Asia/Irkutsk"},
    {"IRKT", .zone = "Asia/Irkutsk"}, {"IRT", 210}, {"IST", 120}, {"JAYT", 540}, {"JST", 540}, {"KDT", 600, true},
    {"KGST", 360, true}, {"KGT", .zone = "Asia/Bishkek"}, {"KOST", .zone = "Pacific/Kosrae"},
    {"KRAST", .zone = "Asia/Krasnoyarsk"}, {"KRAT", .zone = "Asia/Krasnoyarsk"}, {"KST", 540},
    {"LHDT", .zone = "Australia/Lord_Howe"}, {"LHST", 630}, {"LIGT", 600}, {"LINT", .zone = "Pacific/Kiritimati"},
    {"LKT", .zone = "Asia/Colombo"}, {"MAGST", .zone = "Asia/Magadan"}, {"MAGT", .zone = "Asia/Magadan"},
    {"MART", -570}, {"MAWT", .zone = "Antarctica/Mawson"}, {"MDT", -360, true}, {"MEST", 120, true},
    {"MESZ", 120, true}, {"MET", 60}, {"METDST", 120, true}, {"MEZ", 60}, {"MHT", 720}, {"MMT", 390}, {"MPT", 600},
    {"MSD", 240, true}, {"MSK", .zone = "Europe/Moscow"}, {"MST", -420}, {"MUST", 300, true}, {"MUT", 240},
    {"MVT", 300}, {"MYT", 480}, {"NDT", -150, true}, {"NFT", -210}, {"NOVST", .zone = "Asia/Novosibirsk"},
    {"NOVT", .zone = "Asia/Novosibirsk"}, {"NPT", 345}, {"NST", -210}, {"NUT", .zone = "Pacific/Niue"},
    {"NZDT", 780, true}, {"NZST", 720}, {"NZT", 720}, {"OMSST", .zone = "Asia/Omsk"}, {"OMST", .zone = "Asia/Omsk"},
    {"PDT", -420, true}, {"PET", -300}, {"PETST", .zone = "Asia/Kamchatka"}, {"PETT", .zone = "Asia/Kamchatka"},
    {"PGT", 600}, {"PHT", 480}, {"PKST", 360, true}, {"PKT", 300}, {"PMDT", -120, true}, {"PMST", -180}, {"PONT", 660},
    {"PST", -480}, {"PWT", 540}, {"PYST", -180, true}, {"PYT", .zone = "America/Asuncion"}, {"RET", 240},
    {"SADT", 630, true}, {"SAST", 120}, {"SCT", 240}, {"SGT", .zone = "Asia/Singapore"}, {"TAHT", -600}, {"TFT", 300},
    {"TJT", 300}, {"TKT", .zone = "Pacific/Fakaofo"}, {"TMT", .zone = "Asia/Ashgabat"}, {"TOT", 780}, {"TRUT", 600},
    {"TVT", 720}, {"UCT", 0}, {"ULAST", 540, true}, {"ULAT", .zone = "Asia/Ulaanbaatar"}, {"UT", 0}, {"UTC", 0},
    {"UYST", -120, true}, {"UYT", -180}, {"UZST", 360, true}, {"UZT", 300}, {"VET", .zone = "America/Caracas"},
    {"VLAST", .zone = "Asia/Vladivostok"}, {"VLAT", .zone = "Asia/Vladivostok"}, {"VOLT", .zone = "Europe/Volgograd"},
    {"VUT", 660}, {"WADT", 480, true}, {"WAKT", 720}, {"WAST", 420}, {"WAT", 60}, {"WDT", 540, true}, {"WET", 0},
    {"WETDST", 60, true}, {"WFT", 720}, {"WGST", -120, true}, {"WGT", -180}, {"XJT", 360},
    {"YAKST", .zone = "Asia/Yakutsk"}, {"YAKT", .zone = "Asia/Yakutsk"}, {"YAPT", 600}, {"YEKST", 360, true},
    {"YEKT", .zone = "Asia/Yekaterinburg"}, {"Z", 0}, {"ZULU", 0},
};
// clang-format on

static int compare_name(const void *name, const void *entry) {
    return strcmp(name, ((const ZoneAbbreviation *)entry)->name);
}

const ZoneAbbreviation *zone_abbreviation_find(Text name) {
    char upper[8] = {0};
    if (name.length >= sizeof upper) return NULL;
    for (size_t i = 0; i < name.length; i++) upper[i] = ascii_upper(name.data[i]);
    return bsearch(upper, abbreviations, COUNT_OF(abbreviations), sizeof abbreviations[0], compare_name);
}

static bool require_zone(Environment *environment, Text name, const TimeZone **zone, Error *error) {
    TRY(zone_lookup(environment, name, zone, error));
    return *zone != NULL || zone_not_recognized(name, error);
}

bool zone_reference_of(Environment *environment, const ZoneAbbreviation *abbreviation, ZoneReference *out,
                       Error *error) {
    *out = (ZoneReference){.seconds = abbreviation->minutes * 60};
    if (abbreviation->zone == NULL) return true;
    out->abbreviation = abbreviation->name;
    return require_zone(environment, text_of(abbreviation->zone), &out->zone, error);
}

bool zone_reference_find(Environment *environment, Text name, ZoneReference *out, Error *error) {
    const ZoneAbbreviation *abbreviation = zone_abbreviation_find(name);
    if (abbreviation) return zone_reference_of(environment, abbreviation, out, error);
    *out = (ZoneReference){0};
    return require_zone(environment, name, &out->zone, error);
}

static const ZoneOffset *named_offset(const ZoneReference *reference, int64_t instant) {
    return reference->abbreviation ? zone_offset_named(reference->zone, reference->abbreviation, instant) : NULL;
}

int32_t zone_reference_at(const ZoneReference *reference, int64_t instant) {
    if (reference->zone == NULL) return reference->seconds;
    const ZoneOffset *named = named_offset(reference, instant);
    return (named ? named : zone_offset_at(reference->zone, instant))->seconds;
}

int32_t zone_reference_of_local(const ZoneReference *reference, int64_t days, int64_t micros) {
    if (reference->zone == NULL) return reference->seconds;
    int32_t seconds = zone_offset_of_local(reference->zone, days, micros);
    Int128 instant = (Int128)days * MICROS_PER_DAY + micros - seconds * MICROS_PER_SECOND;
    const ZoneOffset *named = timestamp_in_range(instant) ? named_offset(reference, (int64_t)instant) : NULL;
    return named ? named->seconds : seconds;
}
