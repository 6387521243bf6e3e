#!/usr/bin/env bats
load helpers

# Words of 1 to 9,000 bytes, between runs of every kind of white space.
random_text() {
	awk 'BEGIN {
		srand(1)
		for (long = "abcdefghij"; length(long) < 9000;) long = long long
		for (i = 0; i < 60000; i++) {
			size = rand() < .001 ? 9000 : rand() < .1 ? 130 : 8
			printf "%s", substr(long, 1 + i % 10, 1 + int(rand() * size))
			do printf "%s", substr("    \t\n\v\f\r", 1 + int(rand() * 9), 1); while (rand() < .2)
		}
		print ""
	}'
}

random_table() {
	awk 'BEGIN {
		srand(2)
		for (i = 0; i < 40000; i++) printf "%d\t%s\t%0" 1 + int(rand() * 120) "d\t%d\n", i, i % 3 ? "x" : "", i, -i
	}'
}

@test "words splits at ASCII white space only" {
	gives "printf 'hello you\n\n hello\tme' | mr-map words" 'hello\t1\nyou\t1\nhello\t1\nme\t1\n'
	gives "printf 'a\0b\bc\016d\302\240\351\205\n' | mr-map words" 'a\0b\bc\016d\302\240\351\205\t1\n'
	gives "printf ' \t\n' | mr-map words" ''
}

@test "words agrees with tr, whatever the threads and memory" {
	random_text >in
	tr -s ' \t\v\f\r' '[\n*]' <in | sed "/^\$/d; s/\$/${TAB}1/" >wanted
	same 'mr-map -j1 words in' 'cat wanted'
	same 'cat in | mr-map -j4 -S 1M words' 'cat wanted'
}

@test "lines keeps every line and mends line ends" {
	gives "printf '\357\273\277a\r\n\r\nb\rc\td' | mr-map lines" 'a\n\nb\rc\td\n'
	gives "printf 'a\rb\r' | mr-map lines" 'a\nb\n'
	random_table >in
	same 'mr-map -j4 -S 1M lines in in' 'cat in in'
}

@test "fields takes numbers and ranges in the order given" {
	printf 'a\tb\tc\td\n1\t\t3\t4\t5\n' >in
	gives 'mr-map fields 3,1,1 in' 'c\ta\ta\n3\t1\t1\n'
	gives 'mr-map fields 4-,2-3 in' 'd\tb\tc\n4\t5\t\t3\n'
	gives 'mr-map fields 2 in' 'b\n\n' '*in:2: *empty lines*'
}

@test "fields agrees with awk, whatever the threads and memory" {
	random_table >in
	awk -F'\t' -v OFS='\t' '{ print $3, $4, $1, $2 }' in >wanted
	same 'mr-map -j1 fields 3-,1-2 in' 'cat wanted'
	same 'cat in | mr-map -j4 -S 1M fields 3-,1-2' 'cat wanted'
}

@test "fields writes a CR inside a field as an escape" {
	gives "printf 'a\r\tb\rc\r\nd\te\n' | mr-map fields 2,1" 'b\\rc\ta\\r\ne\td\n'
}

@test "a missing field stops the job at the first such line" {
	printf 'a\tb\tc\n\nd\te\n' >in
	fails 1 'mr-map fields 1,5-,3 in' 'mr-map: in:1: missing field 5 in *'
	fails 1 'mr-map fields 1-3 -o out in' 'mr-map: in:3: missing field 3 in *--skip-bad*'
	[[ ! -e out ]]
	{ random_table; seq 100000; } >in
	fails 1 'mr-map -j4 -S 1M fields 2 in' '*mr-map: in:40001: missing field 2 in *'
	no_temp_files
}

@test "every record is emitted, or counted as bad or empty" {
	export MR_COUNTERS=counters
	printf 'a\t1\n\nb\nc\t2\n' >in
	gives 'mr-map fields 2 --rejects bad in' '1\n2\n' 'mr-map: skipped 1 bad record; see bad'
	gives 'grep Missing bad' 'in\t3\tMissing field\tb\n'
	counts 'Map input records' 4 'Map output records' 2 'Empty lines' 1 'Missing field' 1 \
		'Bytes Read' 11 'Map output bytes' 4
}

@test "--count counts matches in the input" {
	export MR_COUNTERS=counters
	awk 'BEGIN { for (i = 0; i < 30000; i++) print "hello hello me" }' >in
	gives "mr-map -j4 -S 1M words in --count 'W,hello=hel+o' --count W,none=z >out" ''
	counts W,hello 60000 W,none 0
}

@test "--trace shows what is emitted" {
	gives 'echo a b | mr-map --trace words' 'a\t1\nb\t1\n' $'mr-map: emit a\t1\nmr-map: emit b\t1'
}

@test "a wrong mapper or list is a usage error" {
	fails 2 'mr-map' 'mr-map: missing a mapper (words, *'
	fails 2 'mr-map book.txt' "mr-map: unknown mapper 'book.txt'; *"
	fails 2 'mr-map fields' 'mr-map: missing a list of fields*'
	fails 2 'mr-map fields 0 /dev/null' '*fields count from 1'
	fails 2 'mr-map fields 3-2 /dev/null' '*runs backwards*'
	for list in '' '1,' 1-2-3 99999999999999999999; do
		fails 2 "mr-map fields '$list' /dev/null" 'mr-map: fields: *'
	done
}
