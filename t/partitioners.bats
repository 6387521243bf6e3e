# The ways in which mr-partition chooses a part: -k, --rule, --range and --cuts.
load helpers

shuffled() {
	awk -v n="$1" 'BEGIN { for (i = 0; i < n; i++) print "k" i * 7919 % n "\t" i * 31 % 2003 - 900 }'
}

# balanced FILE PARTS: every part of a labelled output is within 5% of its share.
balanced() {
	gives "awk -v parts=$2 '{ n[\$1]++ } END { for (p in n) good += (n[p] * parts / NR - 1) ^ 2 < .0025; print good }' $1" "$2\n"
}

@test "-k sends every key where Hadoop's KeyFieldBasedPartitioner does" {
	awk -F'\t' '{
		file = "case " $2 " " $1
		print $3 >>("want " file); close("want " file)
		sub(/^[^\t]*\t[^\t]*\t[^\t]*\t/, "")
		print >>file; close(file)
	}' "$FIXTURES/keyfield-partition.tsv"
	for file in case*; do
		# shellcheck disable=SC2086 # the name holds the options
		mr-partition -p ${file#case } "$file"
	done >out
	same 'cut -f1 out' 'cat want*'
	gives "awk 'END { print NR }' out" '400\n'
}

@test "-k sees the whole record, or with -K only the key" {
	printf 'x\ta\tb\n' >in
	gives 'mr-partition -p 1000 -k2,2 in' '97\tx\ta\tb\n'
	gives 'mr-partition -p 1000 -k2 -K 2 in | cut -f1' '97\n'
	gives 'mr-partition -p 1000 -k2,2 -K 1 in | cut -f1' '0\n'
}

@test "-k hashes invalid UTF-8 as Java decodes it, and changes no record" {
	local r='\357\277\275'
	printf 'a\377b\n\342\202x\n\355\240\200\n\300\200\n\340\200\200\n\360\237\230\n\364\220z\n' >bad
	# shellcheck disable=SC2059 # a format by design
	printf "a${r}b\n${r}x\n$r\n$r$r\n$r$r$r\n$r\n$r${r}z\n" >good
	same 'mr-partition -p 99991 -k1 bad | cut -f1' 'mr-partition -p 99991 -k1 good | cut -f1'
	same 'mr-partition -p 99991 -k1.3 bad | cut -f1' 'mr-partition -p 99991 -k1.3 good | cut -f1'
	same 'mr-partition -p 7 -k1 bad | cut -f2' 'cat bad'
}

@test "--rule takes the first rule that the key matches, else the last part" {
	printf '12\tx\n12\ty\na1\tx\nb\t1\n\n' >in
	gives "mr-partition --rule '^[0-9]+\$' --rule 1 in | cut -f1" '0\n0\n1\n2\n2\n'
	gives "mr-partition --rule 'x\$' -K 2 in | cut -f1" '0\n1\n0\n1\n1\n'
	shuffled 60000 >in
	same "mr-partition --rule '7\$' -j 3 -S 1M in" "awk '{ print (\$1 !~ /7\$/) \"\t\" \$0 }' in"
}

@test "--range makes parts that, once sorted, are in order as a whole" {
	shuffled 20000 >in
	for keys in -k1,1 -k2,2n '-k2,2gr -k1,1'; do
		gives "mr-partition -p 5 --range $keys -d out --force in" ''
		same "for part in out/part-*; do mr-sort $keys \$part; done" "mr-sort $keys in"
		gives 'find out -name "part-*" -size 0' ''
	done
	no_temp_files
}

@test "--range balances sorted input, whatever the threads, memory or source" {
	awk 'BEGIN { for (i = 0; i < 150000; i++) print i }' >in
	mr-partition -p 7 --range -k1,1n -j 1 in >out
	balanced out 7
	same 'cut -f2 out' 'cat in'
	same 'cat in | mr-partition -p 7 --range -k1,1n -j 3 -S 1M' 'cat out'
}

@test "--range is not misled by periodic input, and counts each record once" {
	awk 'BEGIN { for (i = 0; i < 140000; i++) print i % 4 "-" i }' >in
	export MR_COUNTERS=$PWD/counters
	mr-partition -p 8 --range in >out
	balanced out 8
	gives 'mr-counters flow | grep -c "140,*000"' '1\n'
}

@test "--range copes with no keys, few keys and a frequent key" {
	gives 'mr-partition -p 3 --range </dev/null' ''
	gives "printf 'b\n\na\n' | mr-partition -p 9 --range" '2\tb\n0\t\n1\ta\n'
	gives "printf '%s\n' a a a a a a a b c | mr-partition -p 3 --range | uniq" '0\ta\n1\tb\n2\tc\n'
}

@test "a key equal to a cut goes to the higher part" {
	printf 'b\r\nlong-prefix-2\r\n' >cuts
	printf '%s\n' a b c long-prefix-1 long-prefix-2 z >in
	gives 'mr-partition -p 3 --range --cuts cuts in | cut -f1' '0\n1\n1\n1\n2\n2\n'
}

@test "a cut is a record, or the bare field of the only key" {
	printf 'x\t%s\n' 8 9 10 100 >in
	printf '9\n100\n' >bare
	printf 'z\t9\na\t100\tmore\n' >records
	for cuts in bare records; do
		gives "mr-partition -p 3 --cuts $cuts -k2,2n in | cut -f1" '0\n1\n1\n2\n'
	done
}

@test "cuts that would be misread are refused" {
	printf '9\n100\n' >cuts
	fails 2 'mr-partition -p 3 --cuts cuts /dev/null' '*cuts:2: *does not sort after*'
	fails 2 'mr-partition -p 4 --cuts cuts -k1,1n /dev/null' '*make -p 3, not -p 4'
	fails 2 'mr-partition -p 3 --cuts cuts -k2,2n -k1,1 /dev/null' '*cuts:1: *too short*'
	printf '1\n1.0\n' >cuts
	fails 2 'mr-partition -p 3 --cuts cuts -k1,1n /dev/null' '*cuts:2: *does not sort after*'
	echo 1e6 >cuts
	fails 2 'mr-partition -p 2 --cuts cuts -k2,2n /dev/null' "*cuts:1: '1e6' is not a number*"
	gives 'mr-partition -p 2 --cuts cuts -k2,2g /dev/null' ''
	fails 2 'mr-partition -p 2 --cuts missing /dev/null' '*missing*'
	fails 2 'mr-partition -p 2 --cuts - </dev/null' '*needs a file*'
}

@test "choices that conflict are refused" {
	fails 2 'mr-partition --rule a -p 3 /dev/null' '*rules make 2 parts*'
	fails 2 'mr-partition --rule a --range /dev/null' '*do not go together'
	fails 2 'mr-partition --rule a -k2 /dev/null' '*do not go together'
	fails 2 'mr-partition --rule "(" /dev/null' 'mr-partition: *'
	fails 2 'mr-partition --range /dev/null' '*give -p N'
}
