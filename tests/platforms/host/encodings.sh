# What the static file does with encodings that musl lacks, or that its iconv gets wrong.

ew() {
    "$work/dist/execworld-linux-$(uname -m)" "$@"
}

# refused MESSAGE BYTES ARGUMENT...: on a file `f` of those bytes, which must stay as it is.
refused() {
    local message=$1 bytes=$2 output
    shift 2
    printf "$bytes" >f
    output=$(ew "$@" 2>&1) && return 1
    echo "$output"
    [[ $output == *"$message"* ]] && cmp f <(printf "$bytes")
}

is_read_but_not_written() {
    printf '\xd6\xd0' >f && [[ $(ew read --encoding GBK f) == 中 ]] &&
        refused 'on musl, cannot write the encoding "GBK"' '\xd6\xd0' \
            edit --encoding GBK --old 中 --new 文 f
}

unknown_ones_are_refused_by_name() {
    refused 'cannot read or write the encoding "euc_KR"' '\xc7\x41' read --encoding euc_KR f &&
        refused 'the encoding "GB18030"' '\xfe\x39\xfe\x39' read --encoding GB18030 f &&
        refused 'it has SHIFT_JIS' 'a' read --encoding CP932 f
}

# The longer text grows in conversion, so that iconv runs out of room after the replacement.
no_character_is_replaced() {
    refused 'has no character U+20AC' old edit --encoding ISO-8859-1 --old old --new 'a€b' f &&
        refused 'has no character U+20AC' old edit --encoding ISO-2022-JP --old old \
            --new "€$(printf '日%.0s' {1..5000})" f &&
        refused 'has no character U+1F600' 'o\0' edit --encoding UCS-2LE --old o \
            --new $'\xf0\x9f\x98\x80' f
}

invalid_shift_jis_is_not_text() {
    refused 'offset 1' 'a\xed\x40' read --encoding SHIFT_JIS f &&
        refused 'offset 2' '\x93\xfa\x93\x20' read --encoding SHIFT_JIS f
}

long_text_is_read_and_edited() {
    printf '日本ｱa\n%.0s' {1..200000} >text && iconv -f UTF-8 -t CP932 text >f &&
        cmp text <(ew read --encoding SHIFT_JIS f) &&
        ew edit --encoding SHIFT_JIS --all --old 本 --new 曜日 f &&
        cmp f <(sed s/本/曜日/ text | iconv -f UTF-8 -t CP932)
}

mkdir "$work/encodings" && cd "$work/encodings" || return
check "on musl, GBK is read but not written" is_read_but_not_written
check "on musl, an encoding that it lacks is refused by name" unknown_ones_are_refused_by_name
check "on musl, no character is replaced by another" no_character_is_replaced
check "on musl, invalid Shift JIS is not text" invalid_shift_jis_is_not_text
check "on musl, long Shift JIS is read and edited" long_text_is_read_and_edited
