# Turns keywords.txt into lemon's token classes (-v output=classes) or the rows of the C table (-v output=rows).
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

function add_to_class(class, token) {
    members[class] = members[class] (members[class] == "" ? "" : "|") token
}

function print_class(class) {
    printf "%%token_class %s_keyword %s.\n", class, members[class]
}

END {
    for (i = 1; i <= word_count; i++) {
        word = words[i]
        token = toupper(word)
        is_bare = !(word in needs_as)
        if (category[word] == "unreserved" && is_bare && !(token in named)) {
            token = "IDENTIFIER"
        } else {
            add_to_class(category[word], token)
            if (is_bare) add_to_class("bare_label", token)
        }
        if (output == "rows") {
            printf "{\"%s\", KEYWORD_%s, %d, %d, TOKEN_%s},\n", word, toupper(category[word]), is_bare,
                weir_only[word], token
        }
    }
    if (output == "classes") {
        print_class("unreserved")
        print_class("column_name")
        print_class("type_function_name")
        print_class("reserved")
        print_class("bare_label")
    }
}
