#!/usr/bin/env bats
# mr-combine --verify.

load helpers

three() {
	printf 'a\t1\na\t2\na\t9\n' >in
}

@test "a sum is safe, and the verdict says how much was checked" {
	three
	printf 'b\t1\n' >>in
	gives "mr-combine -e 'mr-reduce sum' --verify 'mr-reduce sum' in" \
		'safe on this input: the same result after 0, 1 and 2 passes over 4 records; 1 of 2 keys repeated\n'
}

@test "three records expose a mean of means and a count of counts" {
	three
	fails 1 "mr-combine -e 'mr-reduce mean' --verify 'mr-reduce mean' in" \
		"mr-combine: unsafe: key 'a' gives '4' without the combiner, but '5.25' after 1 pass of it"
	fails 1 "mr-combine -e 'mr-reduce count' --verify 'mr-reduce count' <in" "*'3' without*'2' after*"
	fails 1 "mr-combine -K0 -e 'mr-reduce -K0 mean:1' --verify 'mr-reduce -K0 mean:1' <(cut -f2 in)" \
		"*key '' gives '4' *"
}

@test "a combiner that cannot read its own output fails at the second pass" {
	three
	fails 1 "mr-combine -e 'sed s/\$/x/' --verify \"sed 's/x\$//'\" in" "*'1x' after 2 passes of it"
}

@test "a key that is lost or made up is named" {
	three
	fails 1 "mr-combine -e 'grep b' --ok-status 1 --verify cat in" "*key 'a' gives '1' *but nothing after*"
	fails 1 "mr-combine -e 'cat; echo z' --verify cat in" "*key 'z' gives nothing without*"
}

@test "long results are shown where they part" {
	printf 'a\t%0300d\n' 1 1 >in
	fails 1 "mr-combine -e 'sed s/1/2/' --verify cat in" "*'...0*01' without*'...0*02' after*"
}

@test "no repeated key, or no result, proves nothing" {
	three
	fails 1 "printf 'a\t1\n\n\nb\t2\n' | mr-combine -e cat --verify cat" '*no key repeats*proves nothing*'
	fails 1 'mr-combine -e cat --verify cat </dev/null' '*proves nothing*'
	fails 1 'mr-combine -e cat --verify true in' '*prints nothing*proves nothing'
}

@test "a large input keeps its order and takes few runs" {
	awk 'BEGIN { for (i = 0; i < 30000; i++) print "k" i % 7 "\t" i }' >in
	gives "mr-combine -e 'echo >>runs; cat' --verify 'echo >>runs; cat' in | cut -d' ' -f1" 'safe\n'
	(($(wc -l <runs) == 19))
	gives "mr-combine -S 200K -e 'mr-reduce sum' --verify 'mr-reduce sum' in | cut -d' ' -f1" 'safe\n'
	no_temp_files
}

@test "trials leave the job's counters alone" {
	three
	export MR_COUNTERS=$PWD/counters
	gives 'mr-combine sum in' 'a\t12\n'
	cp counters before
	gives "mr-combine -e 'echo reporter:counter:G,N,1 >&2; mr-reduce sum' --verify 'mr-reduce sum' -o verdict in" ''
	grep -q '^safe' verdict
	cmp before counters
}

@test "failing programs and wrong usage" {
	three
	fails 1 "mr-combine -e 'exit 3' --verify cat in" '*combiner*status 3'
	fails 1 "mr-combine -e cat --verify 'exit 4' in" '*reducer*status 4'
	fails 1 'mr-combine mean in in | sed p | mr-combine -e cat --verify cat' '*partial record*'
	fails 2 'mr-combine --verify cat sum in' '*--verify needs -e*'
	fails 2 'mr-combine -e cat --verify cat --rejects bad in' '*--verify*--rejects*'
}
