# Turns NAME.dialect files into rows of {"NAME", "its text"}, for src/dialect to include.
FNR == 1 {
    if (NR > 1) print "},"
    name = FILENAME
    sub(/.*\//, "", name)
    sub(/\.dialect$/, "", name)
    print "{\"" name "\","
}
{
    line = ""
    for (i = 1; i <= length($0); i++) {
        c = substr($0, i, 1)
        line = line (c == "\\" || c == "\"" || c == "?" ? "\\" : "") c
    }
    print "\"" line "\\n\""
}
END { print "}," }
