# Turns keywords.txt into a grammar symbol per category (-v output=rules) or a C table's rows (-v output=rows).
# The grammar's files follow keywords.txt on the command line: an unreserved keyword that no rule names needs no token
# of its own, and leaving those out keeps the parser's tables small.

FILENAME ~ /\.y$/ {
    sub(/\/\/.*/, "")
    count = split($0, symbols, /[^A-Za-z_]+/)
    for (i = 1; i <= count; i++) named[symbols[i]] = 1
    next
}

/^#/ { next }

/:$/ {
    group = substr($1, 1, length($1) - 1)
    next
}

{
    for (i = 1; i <= NF; i++) {
        if (group == "needs_as") {
            needs_as[$i] = 1
        } else {
            words[++word_count] = $i
            category[$i] = group == "weir" ? "unreserved" : group
            weir_only[$i] = group == "weir"
        }
    }
}

# One rule each: lemon takes overlapping token classes for a conflict.
function print_rule(class, token) {
    if (output != "rules") return
    if (!(class in declared)) printf "%%type %s_keyword {Token}\n", class
    declared[class] = 1
    printf "%s_keyword(A) ::= %s(A).%s\n", class, token, class == "unreserved" ? " [AS_A_NAME]" : ""
}

END {
    for (i = 1; i <= word_count; i++) {
        word = words[i]
        token = toupper(word)
        is_bare = !(word in needs_as)
        if (category[word] == "unreserved" && is_bare && !(token in named)) {
            token = "IDENTIFIER"
        } else {
            print_rule(category[word], token)
            if (is_bare) print_rule("bare_label", token)
        }
        if (output == "rows") {
            printf "{\"%s\", KEYWORD_%s, %d, %d, TOKEN_%s},\n", word, toupper(category[word]), is_bare,
                weir_only[word], token
        }
    }
}
