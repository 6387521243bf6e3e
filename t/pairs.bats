#!/usr/bin/env bats
# --hadoop: keys, line ends, partitions and order as Hadoop Streaming has them.

load helpers

# row FIELDS SEPARATOR PRINTED GOT: a reducer and a map-only part both get GOT.
row() {
	local map="printf '$3\n' | mr-map --hadoop key-fields=$1 --hadoop 'cut=$2' -e cat"
	gives "$map | mr-reduce --hadoop as-printed -e cat" "$4\n"
	gives "$map --hadoop 'output=$TAB'" "$4\n"
}

@test "a line is cut at its first separator" {
	row 1 "$TAB" 'a' 'a\t'
	row 1 "$TAB" 'a\t' 'a\t'
	row 1 "$TAB" '\tv' '\tv'
	row 1 "$TAB" '' '\t'
	row 1 "$TAB" 'a\tb\tc' 'a\tb\tc'
	row 1 "$TAB" 'a\tv\t' 'a\tv\t'
	row 0 :: 'a:b::c::d' 'a:b\tc::d'
}

@test "a line is cut at its second separator" {
	row 2 "$TAB" 'a' 'a\t'
	row 2 "$TAB" 'a\t' 'a\t\t'
	row 2 "$TAB" 'a\tb' 'a\tb\t'
	row 2 "$TAB" 'a\tb\t' 'a\tb\t'
	row 2 "$TAB" 'a\tb\tc' 'a\tb\tc'
	row 2 . 1.2.3.4 '1.2\t3.4'
	row 2 . 1.2 '1.2\t'
	row 2 . 1.2. '1.2\t'
}

@test "packed keys hold no tab and sort as they did" {
	printf 'k\v,1\nk\t,2\nk\bb,3\nk\a,4\nk,5\n' >in
	gives 'mr-map --hadoop cut=, lines in | mr-sort --hadoop pairs | tee packed' \
		'k\t5\nk\a\t4\nk\bab\t3\nk\bb\t2\nk\v\t1\n'
	gives 'mr-reduce --hadoop join=:: --hadoop as-printed -e cat packed' \
		'k::5\nk\a::4\nk\bb::3\nk\t::2\nk\v::1\n'
}

@test "what combiners and reducers print is cut again" {
	printf 'b\bbx\t1\na\bby\t2\n' >in
	gives 'mr-combine --hadoop output=, -e cat in' 'a\ty\t2\nb\tx\t1\n'
	gives 'mr-combine --hadoop key-fields=2 -e cat in' 'a\bby\t2\nb\bbx\t1\n'
	gives 'mr-reduce -s --hadoop output=, -e cat in' 'a,y\t2\nb,x\t1\n'
	gives 'mr-reduce --hadoop output=, -e "echo n" in' 'n,\n'
}

@test "LF, CRLF and CR each end a line" {
	gives "printf 'a\rb\r\nc\r\r\nd\ne\r' | mr-map --hadoop as-printed lines" 'a\nb\nc\n\nd\ne\n'
	gives "mr-map --hadoop as-printed -e \"printf 'a\rb\r\r\nc\r'\" /dev/null" 'a\nb\n\nc\n'
	local slow="printf 'a\r'; sleep 0.1; printf '\nb\r'; sleep 0.1; printf c"
	gives "($slow) | mr-map --hadoop as-printed lines" 'a\nb\nc\n'
	gives "mr-map --hadoop as-printed -e \"$slow\" /dev/null" 'a\nb\nc\n'
}

@test "splits and shares lose no line and add none" {
	printf 'a\r\nb\r\r\nc\rd\n' >in
	gives 'mr-map --hadoop as-printed --split-size 1b -e cat in' 'a\nb\n\nc\nd\n'
	gives 'for i in {0..10}; do mr-map --hadoop as-printed --split $i/11 lines in; done' \
		'a\nb\n\nc\nd\n'
}

@test "only mr-map drops a BOM, and no bytes are refused" {
	printf '\xef\xbb\xbfa\t1\n' >bom
	gives 'mr-map --hadoop pairs lines bom' 'a\t1\n'
	same 'mr-sort --hadoop pairs bom | mr-reduce --hadoop pairs -e cat' 'cat bom'
	printf '\xff\xfea\0\tb\n' >wide
	same 'mr-map --hadoop pairs -e cat wide | mr-reduce --hadoop pairs -e cat' 'cat wide'
	printf 'a\t1\n' | mr-combine mean >partial
	same 'mr-reduce --hadoop pairs -e cat partial' 'cat partial'
}

@test "a reducer with no input runs, but only its failure counts" {
	export MR_COUNTERS=$PWD/counters
	gives "mr-reduce --hadoop pairs -e 'touch ran; echo x; echo reporter:counter:G,lost,1 >&2' /dev/null" ''
	[[ -e ran ]]
	run -1 grep lost counters
	fails 1 'mr-reduce --hadoop pairs -e false /dev/null' '*exited with status 1'
}

@test "partitions are those of the unpacked key" {
	printf 'a\tb\tv\nc\td\tv\n\xc3\xa9\tf\tv\n' >in
	mr-map --hadoop key-fields=2 lines in >packed
	same 'mr-partition --hadoop pairs -p 97 packed | cut -f1' 'mr-partition -K2 -p 97 in | cut -f1'
	same 'mr-partition --hadoop pairs -k2 -p 97 packed | cut -f1' \
		'mr-partition -k2,2 -p 97 in | cut -f1'
	gives "printf 'x.a\tv\nx\tv\n' | mr-partition --hadoop key-separator=. -k2,2 -p 1000 | cut -f1" \
		'97\n0\n'
	gives "printf '\xc3\xa9\t\n\xf0\x9f\x98\x80\t\n\xff\t\n' |
		mr-partition --hadoop string-hash -p 1000 | cut -f1" '233\n899\n533\n'
}

@test "-k sees only the key, and a missing field is first" {
	printf 'a.10\t1\nb\t2\nc.-3\t3\nd.9\t4\n' >in
	gives 'mr-sort --hadoop key-separator=. -k2,2n in | cut -f2' '2\n3\n4\n1\n'
	gives 'mr-sort --hadoop key-separator=. -k2,2nr in | cut -f2' '1\n4\n3\n2\n'
	gives "printf 'a\bbz\t1\nb\bby\t2\n' | mr-sort --hadoop pairs -k2,2 | cut -f2" '2\n1\n'
}

@test "largest-first orders the inputs" {
	echo a >a && echo bb >b && echo c >c
	gives 'mr-map --hadoop largest-first --hadoop as-printed -e cat c a b' 'bb\na\nc\n'
}

@test "aggregate works on pairs" {
	gives "printf 'LongValueSum:a\tb\t%s\n' 1 2 | mr-map --hadoop key-fields=2 lines |
		mr-combine --hadoop pairs aggregate | mr-reduce --hadoop output=, aggregate" 'a\tb,3\n'
}

@test "a wrong setting is refused" {
	fails 2 'mr-sort --hadoop pair' "*'pair' is no setting*"
	fails 2 'mr-combine --hadoop pairs --verify cat -e cat' '*do not go together*'
	fails 2 'mr-map --hadoop cut= lines' '*one or more bytes*'
	fails 2 'mr-map --hadoop key-fields=x lines' '*key-fields*'
	fails 2 'mr-sort --hadoop key-separator=ab' '*not one byte*'
	fails 2 'mr-sort --hadoop pairs -k1,1f' '*only n and r*'
	fails 2 'mr-sort --hadoop pairs -K2' '*-K and --hadoop do not go together*'
}

@test "a result that is too long for one write stays one line" {
	seq 500000 | sed "s/^/k$TAB/" >in
	echo "m${TAB}1" >>in
	mr-reduce list,count in | sed "s/$TAB/=/" >wanted
	same 'mr-reduce -S1M --hadoop output== list,count in' 'cat wanted'
}
