#!/usr/bin/env bats
# The field list, match, parse and --lower.

load helpers

@test "fields finds names whatever their case, padding or column" {
	printf ' City \tÅR\302\240\nOslo\t1\n' >a
	printf 'år\tx\tCITY\n2\t-\tLima\n' >b
	gives 'mr-map -H fields "city, År" a b' 'Oslo\t1\nLima\t2\n'
	gives 'mr-map -H fields city,1 -j2 -x cat a b' 'Oslo\tOslo\nLima\t2\n' '*the headers differ*'
}

@test "every worker follows the columns from file to file" {
	awk 'BEGIN { print "k\tv"; for (i = 0; i < 150000; i++) print "key\t" i }' >a
	awk -F '\t' '{ print $2 "\t" $1 }' a >b
	same 'mr-map -j3 -H fields k,v a b a' 'sed 1d a; sed 1d a; sed 1d a'
	same 'tr k K <a | mr-map -j3 --lower fields 2,1' 'cat b'
}

@test "a name may look like something else" {
	printf '2024\tat:1\t@time\nx\tyy\tz\n' >a
	gives 'mr-map -H fields " 2024,at:1,at:1:2,@time" a' 'x\tyy\ty\tz\n'
}

@test "a wrong name gets its cure" {
	printf 'a\tb\tB\n1\t2\t3\n' >tsv
	printf 'a,b\n1,2\n' >commas
	printf 'Sales\na\tb\n' >title
	printf '\345r\tb\n1\t2\n' >latin
	fails 1 'mr-map -H fields c tsv' "mr-map: tsv:1: no column 'c'; the header has 'a', 'b', 'B'"
	fails 1 'mr-map -H fields b tsv' '*ambiguous: columns 2 and 3 *'
	fails 1 'mr-map -H fields b commas' '*mr-map --csv'
	fails 1 'mr-map -H fields b title' '*--skip-lines 1'
	fails 1 'mr-map -H fields år latin' '*--encoding*'
	printf '"a"\t"b"\n1\t2\n' >quoted
	printf 'Both\t\na\tb\n' >tiers
	fails 1 'mr-map -H fields b quoted' '*quoted fields, use --csv*'
	gives "mr-map --csv -t '\\t' -H fields b quoted" '2\n'
	fails 1 'mr-map -H fields b tiers' '*--skip-lines 1'
	fails 1 'tr , " " <commas | mr-map -H fields B' '*mr-map -w'
	fails 2 'mr-map fields a tsv' '*a name needs -H*'
}

@test "fields takes characters" {
	printf 'n\tdate\nå\377日x\t2024-05-17\n' >a
	gives 'mr-map -H fields date:1-7,2:9-,n:2-3,1:1,1:9-10 a' '2024-05\t17\t\377日\tå\t\n'
	fails 2 'mr-map fields 1:0 a' '*characters count from 1'
	fails 2 'mr-map fields 1:3-2 a' '*runs backwards*'
	fails 2 'mr-map fields 1-2:3 a' '*several fields*'
	fails 1 'mr-map fields =x,3:1 a' '*a:1: missing field 3 *'
}

@test "constants and paths stay one field" {
	printf 'x\ry\n\n' | tee a >$'b\t\n'
	gives $'mr-map fields "@file,=1\t:2,=,1" ./a b?? - <a' \
		'./a\t1\\t:2\t\tx\\ry\nb\\t\\n\t1\\t:2\t\tx\\ry\n-\t1\\t:2\t\tx\\ry\n'
}

@test "match emits each match, or its groups" {
	printf 'a=1 b= aa\n\nc=\t\r3\n' >a
	gives 'mr-map match "a*" a' 'a\t1\naa\t1\n'
	gives 'mr-map match aa a' 'aa\t1\n'
	gives 'mr-map match "^[a-c]" a' 'a\t1\nc\t1\n'
	gives 'mr-map match "(.)=([^ ]+)?" a' 'a\t1\nb\t\nc\t\\t\\r3\n'
	gives 'echo ac abc | mr-map match "ab?c"' 'ac\t1\nabc\t1\n'
}

@test "expressions read UTF-8 and pass other bytes on" {
	printf 'é\377\0z\n' >a
	gives 'mr-map match . a' 'é\t1\n\377\t1\n\0\t1\nz\t1\n'
	gives 'mr-map match "x*" a' ''
	gives 'echo "e, été" | mr-map match "[[:alpha:]]+"' 'e\t1\nété\t1\n'
	gives 'echo "t ét" | mr-map match "é?t"' 't\t1\nét\t1\n'
}

@test "Perl's expressions are refused, not misread" {
	fails 2 "mr-map match '\\x41' /dev/null" '*not supported*character itself*'
	fails 2 "mr-map parse '(.*?) ' /dev/null" '*not supported*'
	fails 2 "mr-map match '(' /dev/null" '*bad regular expression*'
	gives "printf '%s\\n' '\\d*?' | mr-map match '\\\\d[][:alpha:]*?]\\?'" '\\d*?\t1\n'
}

@test "parse accounts for every line" {
	export MR_COUNTERS=counters
	printf 'x a=1 b=2\n\nnone\n' >a
	fails 1 'MR_COUNTERS= mr-map parse "(.)=(.)" a' '*a:3: the line does not match*'
	gives 'mr-map parse "(.)=(.)" --rejects bad a' 'a\t1\n' '*skipped 1 bad record*'
	counts 'Map input records' 3 'Map output records' 1 'Empty lines' 1 'Bad Records,' 1
	gives 'echo ab 12 | mr-map parse "([0-9]*)"' '12\n'
	fails 2 'mr-map parse x a' '*has no group*'
}

@test "--lower folds what a mapper emits, and what a program is given" {
	printf 'ÉTÉ Ⱥ\377\n' >a
	gives 'mr-map --lower words a' 'été\t1\nⱥ\377\t1\n'
	gives 'mr-map --lower lines a' 'été ⱥ\377\n'
	gives 'mr-map --lower match T a' 't\t1\n'
	gives 'mr-map --lower -e "tr t X" a' 'éXé ⱥ\377\n'
	fails 1 'mr-map --lower fields 2 a' "*a:1: missing field 2 in 'ÉTÉ*"
}
