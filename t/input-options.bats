#!/usr/bin/env bats
# --comment, --trim, --csv-escape, --numbers LIST=, -t \xNN and --escaped.
# shellcheck disable=SC2016,SC1003 # expressions and backslashes are meant as they stand
load helpers

@test "--comment passes over lines in every format, and counts them apart from records" {
	printf 'title\n# a,"odd\n\nk,v\n#,"\na,"1\n# kept"\n\357\273\277#,"x\n #b,2\n#end' >in.csv
	export MR_COUNTERS=counters
	gives "mr-map --csv -H --skip-lines 1 --comment '#' --count 'g,n=#' fields k,v in.csv" \
		'a\t1\\n# kept\n #b\t2\n'
	counts 'Comment lines' 4 'Header lines' 3 'Map input records' 2 n 2
	unset MR_COUNTERS
	printf '// x\na\tb\r c\n/ y\n\n//\n' >in
	gives 'mr-map --comment // lines in' 'a\tb\r c\n/ y\n\n'
	gives 'mr-map --comment // -e cat in' 'a\tb\r c\n/ y\n\n'
	gives "mr-map --comment // -w --where '\$1 == \"/\"' words in" '/\t1\ny\t1\n'
	gives "printf '#a;b;c\n#\"x,y\",z\n1,x\n' | mr-map -t , --comment '#' fields 2" 'x\n'
	gives "printf '#,\"x\n1,a\rb\n' | mr-map --csv --comment '#' lines" '1\ta\\rb\n'
	gives "printf '#x\n1 a\n' | mr-map --log '\$n \$s' --comment '#' fields s" 'a\n'
	fails 1 "printf '#\n#\na\n' | mr-map --comment '#' fields 2" '*stdin:3: missing field 2*'
	fails 1 'mr-map --csv fields 2 <<<"# a"' "*--comment '#'"
	fails 1 "printf '# a\nk\n' | mr-map -H fields k" "*--comment '#'"
	fails 2 "mr-map --comment '' lines in" '*--comment: a prefix*'
	fails 2 'mr-map --comment a --comment b lines in' '*only one prefix*'
}

@test "the options apply to JSON and logfmt" {
	printf '%s\n' '#{' '{"k":" a\\b ","n":"1,5","id":"2,5"}' '# x=1' >in
	local map="mr-map --json --comment '#'"
	gives "$map --trim --escaped --numbers n=1234,5 fields k,n,id in" 'a\\\\b\t1.5\t2,5\n'
	gives "$map --escaped lines in" '{"k":" a\\\\\\\\b ","n":"1,5","id":"2,5"}\n'
	gives "printf '# x=1\nx=2\n' | mr-map --logfmt --comment '#' fields x" '2\n'
	fails 2 "$map --numbers m=1234,5 fields n in" "*'m' is not the name of a field*"
}

@test "--trim drops blanks outside quotes only" {
	printf ' k , "v" \n 1 ,\t" a,\n""b"" " \n "" , ""\n2 , c d \n' >in
	gives 'mr-map --csv -H --trim fields v,k in' ' a,\\n"b" \t1\nc d\t2\n'
	gives "mr-map --csv -H --trim --where 'v == \"c d\"' lines in" '2\tc d\n'
	gives "printf ' a \t \t \"b\" \n' | mr-map --csv -t '\t' --trim lines" 'a\t\tb\n'
	gives "printf ' a \t b\n' | mr-map --trim lines" 'a\tb\n'
	gives "printf ' a | b\n' | mr-map -t '|' --trim fields 2,1" 'b\ta\n'
	gives "printf ' a :: b\n' | mr-map -t :: --trim fields 2,1" 'b\ta\n'
	gives "echo '1| a |' | mr-map --log '\$n|\$s|' --trim fields s" 'a\n'
	fails 1 "mr-map --csv --trim lines <<<'\"a\" b,c'" '*broken quoting*doubles those inside it'
	fails 1 "mr-map --csv --trim lines <<<'1, \"a\\\"b\"'" '*--csv-escape*'
}

@test "--csv-escape reads escaped quotes, separators and itself" {
	printf '%s\n' '"3\", wide",2' '"C:\\",a\,b' '"x""y\n",\"z' '"a\' 'b",\N' >in
	gives "mr-map --csv --csv-escape '\\' lines in" '3", wide\t2\nC:\\\ta,b\nx"y\\n\t"z\na\\nb\t\\N\n'
	gives "mr-map --csv --csv-escape ^ fields 2 <<<'a^,b,\"c^\"\\\"'" 'c"\\\n'
	gives "mr-map --csv --csv-escape '\"' lines <<<'\"a\"\"b\"'" 'a"b\n'
	printf 'a,b\\\nc,d\n' >open
	fails 1 "mr-map --csv --csv-escape '\\' lines open" '*open:1: broken quoting*ends with an escape*'
	gives "mr-map --csv --csv-escape '\\' --rejects bad lines open" 'c\td\n' '*skipped 1 bad*'
	gives 'cat bad' 'open\t1\tBroken quoting\ta,b\\\n'
	fails 2 'mr-map --csv-escape ^ lines in' '*needs --csv*'
	fails 2 'mr-map --csv --csv-escape , lines in' '*cannot be the separator*'
	fails 2 'mr-map --csv --csv-escape ab lines in' '*not one visible byte*'
}

@test "comments, padding and escapes read the same in any block, split or share" {
	awk 'BEGIN {
		srand(1)
		for (i = 0; i < 9000; i++) {
			if (rand() < .2) print "#,\"odd" >"in"
			kind = int(rand() * 5)
			if (kind == 0) { text = " \"a\\\"\n#,b\" "; want = "a\"\\n#,b" }
			if (kind == 1) { text = "c\\,d"; want = "c,d" }
			if (kind == 2) { text = "\"e\n# f\""; want = "e\\n# f" }
			if (kind == 3) { text = " g "; want = "g" }
			if (kind == 4) { text = "\"h\\\\\""; want = "h\\\\" }
			print i "," text >"in"
			print i "\t" want >"want"
		}
	}'
	gzip -k in
	local map="mr-map --csv --trim --comment '#' --csv-escape '\\' --escaped"
	same "$map -j1 lines in" 'cat want'
	same "$map -j3 -S 16K fields 1,2 in" 'cat want'
	same "$map -S 16K select '\$1, \$2' in.gz" 'cat want'
	same "$map -j2 --split-size 40K -e cat <in" 'cat want'
	export MR_COUNTERS=counters
	same "for i in 0 1 2; do $map --split \$i/3 lines in; done" 'cat want'
	counts 'Comment lines' "$(grep -c odd in)" 'Map input records' 9000
}

@test "--numbers LIST= rewrites only those fields" {
	printf 'id;net;usd\n1.100;1.100,5;$1,100\n2.200;2.200\n' >in
	local map="mr-map --csv -t ';' -H"
	gives "$map --numbers NET=1.234,5 lines in" '1.100\t1100.5\t$1,100\n2.200\t2200\n'
	gives "$map --numbers 2-=1.234,5 --numbers 'usd=\$1,234.5' select 'id, \$NF' in" \
		'1.100\t1100\n2.200\t2200\n'
	gives "$map --numbers 1=1,234.5 --numbers 1.234,5 --where 'net > 2000' fields 1,2 in" '2.200\t2200\n'
	gives "printf '1,5\t2,5\n' | mr-map --numbers 2=1234,5 lines" '1,5\t2.5\n'
	gives "echo '1,5 2,5' | mr-map --log '\$a \$b' --numbers b=1234,5 select 'a, \$NF'" '1,5\t2.5\n'
	fails 1 "$map --numbers nett=1.234,5 lines in" "*no column 'nett'*"
	fails 2 'mr-map --numbers net=1.234,5 lines in' '*--numbers*needs -H*'
	fails 2 'mr-map --numbers 2:1-3=1.234,5 lines in' '*not a field or a range*'
	fails 2 'mr-map --numbers 2=1.234 lines in' '*does not show the marks*'
}

@test "the hint names the option that a file needs" {
	echo '::1 - - [10/Oct/2025:23:10:02 -0700] "-" 408 - "-" "-"' >log
	fails 1 'mr-map --json fields ip log' '*broken JSON*mr-map --log combined'
	fails 1 'mr-map --logfmt fields ip log' '*broken logfmt*mr-map --log combined'
	printf 'a\001b\n' >hive
	fails 1 'mr-map fields 2 hive' "*missing field 2*mr-map -t '?x01'"
}

@test "-t takes bytes in hexadecimal" {
	gives "printf 'a\001b\n' | mr-map -t '\x01' fields 2,1" 'b\ta\n'
	gives "printf 'a\302\246 b\n' | mr-map -t '\xC2\xa6 ' fields 2,1" 'b\ta\n'
	gives "printf 'id\0\"b\0\"\n' | mr-map --csv -t '\x00' fields 2,1" 'b\0\tid\n'
	gives "printf '%s\n' 'a\xb' | mr-map -t '\x' fields 2" 'b\n'
	gives "printf 'a\0372\nb\0371\n' | mr-sort -t '\x1f' -k2" 'b\0371\na\0372\n'
	fails 2 "mr-map -t '\x0a' lines </dev/null" '*no line end*'
	fails 2 "mr-sort -t '\x0A' </dev/null" '*not a separator of one byte*'
}

@test "--escaped doubles each backslash once, wherever it comes from" {
	printf 'C:\\new,1\n"C:\new",2\n' >in
	local job
	for job in lines 'fields 1,2' 'fields 1-' "select '*'" "select '\$0'" '-e cat' \
		"select 'concat(\$1, \"\"), \$2'" "--each '\$2, \".\" as n' fields 1,n"; do
		gives "mr-map --csv --escaped $job in" 'C:\\\\new\t1\nC:\\new\t2\n'
	done
	gives "mr-map --csv --escaped select 'upper(\$0)' in" 'C:\\\\NEW\\t1\nC:\\nEW\\t2\n'
	gives "printf 'a\\\\b\tc\rd\n' | mr-map --escaped lines" 'a\\\\b\tc\\rd\n'
	gives "mr-map --escaped fields '1,=\\' <<<a" 'a\t\\\\\n'
	gives "mr-map --escaped words <<<'a\\b'" 'a\\\\b\t1\n'
	gives "mr-map --escaped --log '\$a \$b' fields b <<<'x a\\b'" 'a\\\\b\n'
}

@test "under --escaped, match and parse search the same line and double only the input's backslashes" {
	printf 'C:\\new,1\n"C:\new",2\n' >in
	gives "mr-map --csv --escaped parse '^(.{6})\\t(.)' in" 'C:\\\\new\t1\nC:\\new\t2\n'
	gives "mr-map --csv --escaped --where '\$2 > 0' match ':.+' in" \
		':\\\\new\\t1\t1\n:\\new\\t2\t1\n'
	# Half of an escape is a plain backslash.
	gives "mr-map --csv --escaped parse '(x)?(:.)(n)' in" '\t:\\\\\tn\n\t:\\\\\tn\n'
	gives "printf 'a\\\\r\rb\n' | mr-map --escaped parse '^a(..)(.)b'" '\\\\r\t\\r\n'
	printf '{"k":\t"\\t"}\n' >json
	gives "mr-map --json --escaped parse ':(\\t)\"(..)\"' json" '\\t\t\\\\t\n'
}
