/* oracle/edges.c: values that are likely to find a fault, by type. A few of each are not valid. */
#include "oracle/oracle.h"

static const char *const edges[TYPE_ID_COUNT] = {
    [TYPE_BOOL] = "t\nf\ntrue\nFALSE\nyes\nn\non\nof\n1\n0\n t \no\ntr\n2\n",
    [TYPE_INT2] = "0\n1\n-1\n2\n3\n5\n7\n10\n-10\n100\n255\n32767\n-32768\n-32767\n181\n+4\n 12 \n",
    [TYPE_INT4] = "0\n1\n-1\n2\n-2\n3\n4\n5\n6\n7\n8\n10\n12\n-7\n13\n24\n31\n32\n59\n60\n64\n65\n100\n233\n255\n256\n"
                  "1000\n1999\n2024\n8364\n-1000\n46341\n2147483647\n-2147483648\n-2147483647\n",
    [TYPE_INT8] = "0\n1\n-1\n2\n3\n5\n10\n-10\n20\n21\n64\n100\n1023\n10240\n10485247\n2147483648\n4294967295\n"
                  "4294967296\n3037000500\n9007199254740993\n9223372036854775807\n-9223372036854775808\n"
                  "-9223372036854775807\n",
    [TYPE_OID] = "0\n1\n23\n16384\n2147483648\n4294967295\n-1\n",
    [TYPE_FLOAT4] = "0\n-0\n1\n-1\n0.5\n1.5\n2.5\n-2.5\n0.1\n3.14159\n100000\n1e6\n1234567\n16777217\n1e-4\n1e-5\n"
                    "32767.5\n2147483648\n3.4028235e38\n1.17549435e-38\n1e-45\n1e39\nNaN\nInfinity\n-Infinity\n",
    [TYPE_FLOAT8] = "0\n-0\n1\n-1\n2\n3\n0.5\n-0.5\n0.25\n0.75\n1.5\n2.5\n-2.5\n0.1\n0.30000000000000004\n10\n27\n30\n"
                    "45\n60\n90\n-90\n135\n180\n270\n360\n59.9999995\n710\n-746\n1e-4\n1e-5\n1e14\n1e15\n1e22\n1e23\n"
                    "1700000000.123456\n2147483647.5\n9007199254740993\n9223372036854775807\n1.7976931348623157e308\n"
                    "2.2250738585072014e-308\n5e-324\n1e309\n0x10\nNaN\nInfinity\n-inf\n",
    [TYPE_NUMERIC] =
        "0\n0.00\n1\n-1\n1.0\n2\n3\n-3\n10\n0.5\n-0.5\n1.5\n2.5\n-2.50\n0.1\n0.9\n1.1\n0.001\n0.00001234\n"
        "0.999999999\n1.000000001\n12.345\n99.995\n100\n9999\n10000\n1234567.891\n32767.5\n2147483647.5\n"
        "9223372036854775807\n-9223372036854775808\n9223372036854775808\n922337203685477.5807\n"
        "170141183460469231731687303715884105728\n0.3333333333333333333333333333333333333333\n1e20\n1e-20\n"
        "1e100\n-1e-100\n1e400\n.5\n5.\n1e\nNaN\nInfinity\n-Infinity\n",
    [TYPE_CHAR] = "a\nZ\n0\n \n\\377\né\n\n",
    [TYPE_BYTEA] = "\\x\n\\x00\n\\x61\n\\xff00fe\n\\x616263\n\\xc3a9\n\\xdeadbeef\n\\x0a275c\nabc\nhello world\n"
                   "a\\\\b\\001\n\\x0\n\\xzz\n\\8\n",
    [TYPE_UUID] = "00000000-0000-0000-0000-000000000000\na0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11\n"
                  "{A0EEBC999C0B4EF8BB6D6BB9BD380A12}\nffffffff-ffff-ffff-ffff-ffffffffffff\na0ee-bc99\n",
    [TYPE_BIT] = "\n0\n1\n01\n10\n101\n110\n0000\n1111\n10101010\n100000001\nx1F\nb011\n"
                 "11111111111111111111111111111111\n100000000000000000000000000000001\n2\n",
    [TYPE_DATE] = "2000-01-01\n1999-12-31\n2024-02-29\n2023-01-31\n2024-03-10\n2024-11-03\n2021-01-03\n2020-12-31\n"
                  "1970-01-01\n1900-03-01\n1582-10-10\n0001-01-01\n0001-12-31 BC\n0044-03-15 BC\n4714-11-24 BC\n"
                  "9999-12-31\n10000-01-01\n294276-12-31\n5874897-12-31\ninfinity\n-infinity\nepoch\nJanuary 8, 1999\n"
                  "1/18/1999\n08-Jan-99\n19990108\n1999.008\nJ2451187\n2023-02-29\n",
    [TYPE_TIME] = "00:00\n24:00:00\n12:00\n23:59:59.999999\n04:05:06.789\n13:30:15.5\n04:05 PM\n12:00 AM\n040506\n"
                  "allballs\n23:59:60\n25:00\n",
    [TYPE_TIMETZ] = "00:00+00\n12:00+02\n10:00Z\n04:05:06.789-08\n23:59:59.999999+15:59\n24:00-15:59\n13:30:15+05:30\n"
                    "04:05:06 PST\n01:02:03+01:02:03\n12:00+16\n",
    [TYPE_TIMESTAMP] = "2000-01-01 00:00\n1999-12-31 23:59:59.999999\n2024-02-29 12:34:56.789\n2023-01-31T08:00:00\n"
                       "2024-03-10 02:30\n2024-11-03 01:30\n2024-03-31 01:30+01\n2021-01-03 15:04:05.5Z\n"
                       "1970-01-01 00:00:00-08\n1883-11-18 12:00\n2100-07-04 18:00 America/New_York\n"
                       "January 8 04:05:06 1999 PST\n0001-01-01 00:00\n0044-03-15 12:00 BC\n4714-11-24 00:00 BC\n"
                       "294276-12-31 23:59:59.999999\ninfinity\n-infinity\nepoch\n2024-13-01 00:00\n",
    [TYPE_INTERVAL] =
        "0\n1 second\n1 day\n-1 day\n24 hours\n1 month\n30 days\n1 year\n15 minutes\n2 hours\n1 week\n"
        "1.5 months\n0.000001 seconds\n1 year 2 mons 3 days 04:05:06.789\n-1 year +2 mons -3 days +04:05\n"
        "1 mon -1 second\n100:00:00\n1-2\n3 4:05:06\n@ 2 days ago\nP1Y2M3DT4H5M6S\nP0001-02-03T04:05:06\n"
        "1000 years\n178000000 years\n2147483647 days\n2562047788 hours\n1 fortnight\n",
    [TYPE_JSON] = "null\ntrue\nfalse\n0\n1\n-1.50\n1e3\n12345678901234567890.123\n\"\"\n\"a\"\n\"b\"\n"
                  "\"é\\u00e9\\n\\\"\"\n\"\\ud83d\\ude00\"\n[]\n{}\n[1,2,3]\n[\"a\",\"b\"]\n"
                  "[1, \"a\", null, true, [2], {\"a\": 1}]\n[[1,2],[3,4]]\n{\"a\":1}\n{\"a\":null,\"b\":2}\n"
                  "{\"b\": 1, \"a\": 2, \"a\": 3}\n{\"a\":{\"b\":[1,2,{\"c\":null}]},\"key\":\"value\"}\n"
                  "{\"aa\":1,\"b\":[],\"\":{}}\n [ {\"a\" : 1} , {\"a\" : 2, \"b\" : \"x\"} ] \n"
                  "{\"f1\":7,\"f2\":\"x\"}\n[1,\n{\"a\"}\n01\n\"\\u0000\"\n",
    [TYPE_JSONPATH] =
        "$\n$.a\n$.a.b[*]\n$[0]\n$[last]\n$[*] ? (@ > 1)\n$.*\n$.**\nstrict $.a\n$.size()\n$.type()\n"
        "$.a + 1\n$.a == 1\nexists($.b)\n$[0 to 1]\n$.keyvalue().key\n$ ? (@ like_regex \"^a\")\n$a\n$[\n",
    [TYPE_INT2VECTOR] = "1\n1 2 3\n-1 0\n",
    [TYPE_TEXT] =
        /* Words */
    "\n \na\nb\nA\nab\nabc\nABC\nabcabc\nkey\nhello world\nHello, World!\n  padded  \nxxhixx\na,b,,c\n,\n"
    "x\no\nl\né\nÉclair straße\n日本語\n😀\nǆ İ\nit's\n\"quoted\"\nback\\slash\na.b\nselect\nNULL\n0\n1\n-1\n"
    "42\n1.5\na1 b22 c333\nThe quick brown fox\ntab\there\n"
    /* Patterns */
    "%\n_\na%\n%b%\n_b_\n%\\%\n\\\n#\n%#\"b#\"%\n(a|b)*\n^a\nc$\n.\n.*\na+?\n(a)(b)?\n[a-c]+\n[^a]\n"
    "\\d+\n\\s+\n(\\w+) (\\w+)\n\\mw\na{2,3}\n(?i)A\na|ab|abc\n[[:alpha:]]+\n(?=b)\n(.)\\1\n\\1\n<\\&>\n"
    "(\n[a\n*\ng\ni\ngi\nn\nq\n"
    /* Formats */
    "%s\n%s and %s\n%I\n%L\n%2$s %1$s\n%5s|%-5s|\n%*s\n%%\n%z\n999\n0000.00\nFM9,999.99\nS999D9\n999MI\n"
    "999PR\n9.99EEEE\nRN\n999th\nL99G999\n99V9\n12,345.6-\nYYYY-MM-DD\nYYYY-MM-DD HH24:MI:SS.US\n"
    "FMDay, FMDDth FMMonth YYYY\nDy Mon DD\nHH12:MI AM\nIYYY-IW-ID\nDDD Q WW W CC J\nYY BC RM\n"
    "TZ OF TZH:TZM\n\"at\" SSSS MS\nDD/MM/YYYY\nYYYYMMDD\n2024-02-29\n2024-02-29 13:14:15.678\n"
    "31/12/1999\n20240131\n04:05 PM\n"
    /* Units and zones */
    "microseconds\nmilliseconds\nsecond\nminute\nhour\nday\nDAYS\nweek\nmonth\nquarter\nyear\ndecade\n"
    "century\nmillennium\nepoch\ndow\nisodow\ndoy\nisoyear\njulian\ntimezone\ntimezone_hour\n"
    "timezone_minute\nUTC\nAmerica/New_York\neurope/london\nAsia/Kolkata\nAustralia/Lord_Howe\nPST\n"
    "CEST\nEST5EDT\nUTC+3\n+05:30\nMars/Olympus\n"
    /* Encodings, sizes and JSON */
    "hex\nbase64\nescape\nUTF8\nLATIN1\nSQL_ASCII\nNFC\nNFKD\n616263\nYWJj\n10 kB\n1.5GB\n-1e3 bytes\n"
    "9000000 PB\n1 XB\n{\"a\": 1}\n[1, 2]\n{a,b}\nuse_json_null\ndelete_key\n",
};

const char *edges_of(TypeId type) {
    switch (type) {
    case TYPE_VARCHAR:
    case TYPE_BPCHAR:
    case TYPE_NAME: return edges[TYPE_TEXT];
    case TYPE_VARBIT: return edges[TYPE_BIT];
    case TYPE_TIMESTAMPTZ: return edges[TYPE_TIMESTAMP];
    case TYPE_JSONB: return edges[TYPE_JSON];
    case TYPE_OIDVECTOR: return edges[TYPE_INT2VECTOR];
    case TYPE_XID: return "0\n3\n4294967295\n";
    default: return edges[type];
    }
}
