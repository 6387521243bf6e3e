#!/usr/bin/env bats
# mr-counters run: attempts, their shell, and the directories that they publish.
# shellcheck disable=SC2016 # pipelines expand their own variables

load helpers

# interrupt SIGNAL: signals an attempt that has replaced ./d and is writing ./out.
interrupt() {
	echo old >out
	echo old | mr-partition -p1 -d d
	mkfifo held
	# Without job control, the shell would have it ignore SIGINT.
	set -m
	mr-counters run -o out 'echo new; echo new | mr-partition --force -p1 -d d
		{ : >ready; sleep 60; } >held | mr-sort' 3>&- &
	set +m
	# shellcheck disable=SC2094 # a writer, so that opening cannot block
	exec 6<>held 5<held
	eventually test -e ready
	exec 6>&-
	kill -s "$1" $!
	status=0
	wait $! || status=$?
	[[ $status == $((128 + $(kill -l "$1"))) ]]
	# The end of the file, not the time limit, shows that sleep has gone.
	status=0
	read -r -t 10 -u 5 || status=$?
	[[ $status == 1 ]]
	[[ $1 != KILL ]] || eventually no_temp_files
	no_temp_files
	gives 'cat out d/part-00000; ls d' 'old\nold\n_SUCCESS\npart-00000\n'
}

@test "run passes data through and reports only its own counts" {
	gives 'echo a b | mr-counters run "mr-map words | mr-sort"' 'a\t1\nb\t1\n' '*Map output records=2*'
	no_temp_files
	export MR_COUNTERS=c
	mr-counters add G,n 5
	gives 'mr-counters run "cd tmp; mr-counters add G,n 2"' '' '*n=2*'
	counts G,n 7
}

@test "a failure anywhere fails the attempt" {
	fails 1 'mr-counters run "false; true"' 'mr-counters: the pipeline exited with status 1'
	fails 1 'mr-counters run "(exit 3) | seq 1000000 | head -1"' '*status 3'
	fails 1 'mr-counters run "{ :; } <absent; true"' '*status 1'
	fails 1 'mr-counters run "kill -9 \$\$"' '*killed by signal 9*'
	fails 1 'mr-counters run "echo x | mr-reduce sum || true"' '*mr-reduce*not all of it ended well'
	no_temp_files
}

@test "a closed pipe is no failure, unless it skips a command" {
	gives 'mr-counters run -q "seq 1000000 | cat | head -1; echo next"' '1\nnext\n'
	gives 'mr-counters run -q "seq 1000000 | mr-map lines | head -1"' '1\n'
	gives 'mr-counters run -q "set -u; for i in 1 2; do yes | head -1; done"' 'y\ny\n'
	fails 1 'mr-counters run "yes | head -1 && echo b"' '*status 141'
	fails 1 'mr-counters run "yes | head -1; (exit 3) | true; true"' '*status 3'
	fails 1 'mr-counters run "yes | head -1; yes | head -1 && echo b"' '*status 141'
}

@test "a stage that still runs fails the attempt" {
	mkfifo never
	fails 1 'mr-counters run "mr-sort <>never &
		until grep -q \"stage[[:blank:]]running\" \"\$MR_COUNTERS\"; do sleep 0.01; done"' '*mr-sort*ended well'
}

@test "without bash, another shell must have pipefail" {
	mkdir path
	tool=$(command -v mr-counters)
	fails 2 "PATH=path '$tool' run true" '*no shell*pipefail*'
	ln -s "$BASH" path/ksh
	gives "PATH=path '$tool' run -q 'echo a'" 'a\n'
	fails 1 "PATH=path '$tool' run 'false | true; true'" '*status 1'
}

@test "only a good attempt publishes and counts, and it replaces earlier ones" {
	export MR_COUNTERS=c
	gives 'mr-counters run -q -o out "echo 1; mr-counters add G,n 1"' ''
	fails 1 'mr-counters run -o out "echo 2; mr-counters add G,n 2; false"' '*out was not written'
	gives 'cat out; mr-counters get G,n 2>/dev/null' '1\n1\n'
	gives 'cd tmp; mr-counters --counters ../c run -q -o ../out "cat ../out; mr-counters add G,n 4"' ''
	counts G,n 4
	grep -q "^note${TAB}task${TAB}out\$" c
	gives 'for i in 1 2; do mr-counters run -q --task t "mr-counters add G,t"; done' ''
	gives 'for i in 1 2; do mr-counters run -q "mr-counters add G,u"; done' ''
	counts G,t 1 G,u 2
	no_temp_files
}

@test "an inner attempt that is done again does not fail the outer one" {
	gives 'mr-counters run -q "mr-counters run --task t false || mr-counters run -q --task t true"' \
		'' '*status 1'
	fails 1 'mr-counters run "mr-counters run false || true"' '*ended well'
}

@test "checks are read first, and stop the output" {
	fails 2 'mr-counters run --check "G,n -zz 1" "touch ran"' '*-zz*'
	[[ ! -e ran ]]
	fails 1 'mr-counters run -o out --check "G,n -le 1" "mr-counters add G,n 2"' '*n=2*check*'
	[[ ! -e out ]]
	gives "echo a | mr-counters run -q --check '\"Map input records\" -eq 1' 'mr-map lines'" 'a\n'
}

@test "run refuses wrong usage" {
	fails 2 'mr-counters run' '*PIPELINE*'
	fails 2 'mr-counters run echo a' '*quote the whole pipeline'
	fails 2 'mr-counters run --counters c -o c true' '*is the counter file*'
}

@test "a directory is pending until the outermost attempt succeeds" {
	echo old | mr-partition -p1 -d d
	gives 'echo new | mr-counters run -q "mr-counters run -q \"mr-partition --force -p1 -d d\"
		ls d; echo kept >d/_PENDING"' '_PENDING\npart-00000\n'
	gives 'ls d; cat d/*' '_SUCCESS\npart-00000\nkept\nnew\n'
	no_temp_files
}

@test "a failed attempt takes back its directories, whatever their names" {
	export D=$'a\\n \t$(b)*\n'
	echo old | mr-partition -p1 -d "$D"
	echo 'for d in "$D" "$D" fresh; do echo new | mr-partition --force -p1 -d "$d"; done' >job
	fails 1 'mr-counters run "mr-counters run -q \". ./job\"; false"' '*status 1'
	gives 'ls "$D"; cat "$D"/*' '_SUCCESS\npart-00000\nold\n'
	[[ ! -e fresh ]]
	gives 'mr-counters run -q ". ./job"; cat "$D"/{_SUCCESS,part-00000}' 'new\n'
	no_temp_files
}

# crash_everywhere CALL SIGNAL OPTION...: fails each such call of an attempt in turn, or kills it
# there. Its outputs must be all old or all new.
crash_everywhere() {
	local at state old='old old old' new='new new new new'
	for ((at = 1; ; at++)); do
		rm -rf d e fresh fired
		mkdir d e
		echo old | tee out d/part-00000 e/part-00000 >/dev/null
		touch {d,e}/_SUCCESS
		FAULT_CALL=$1 FAULT_AT=$at FAULT_SIGNAL=$2 FAULT_MARK=fired try "LD_PRELOAD=./shim.so \
			mr-counters run -q ${*:3} 'unset LD_PRELOAD; echo new
			for d in d e fresh; do echo new | mr-partition --force -p1 -d \$d; done'"
		eventually is_settled
		state=$(cat out {d,e,fresh}/part-00000 2>/dev/null | xargs)
		(($# > 2)) || new='old new new new'
		[[ $state == "$new" && -e fresh/_SUCCESS || $state == "$old" && ! -e fresh && $status != 0 ]]
		[[ -e d/_SUCCESS && -e e/_SUCCESS ]]
		[[ -d fired ]] || break
	done
	((status == 0 && at > 1))
}

is_settled() {
	no_temp_files && [[ -z $(find . -name _PENDING) ]]
}

@test "a crash or an error while publishing leaves every output old, or every one new" {
	getconf GNU_LIBC_VERSION || skip 'the fault shim needs glibc'
	cc -D_GNU_SOURCE -shared -fPIC -o shim.so "$ROOT/t/faults/shim.c" -ldl
	LD_PRELOAD=./shim.so mr-sort </dev/null || skip 'this build takes no preloaded library'
	LD_PRELOAD=./shim.so FAULT_CALL=write FAULT_AT=1 FAULT_MARK=fired mr-sort <<<a || true
	[[ -d fired ]] || skip 'this build takes no preloaded library'
	crash_everywhere rename 9 -o out
	crash_everywhere rename 0 -o out
	crash_everywhere rename 9
	crash_everywhere unlink 9 -o out
	crash_everywhere unlink 9
}

@test "in a streaming task, counts are forwarded on success alone" {
	export mapreduce_task_id=t
	gives 'echo a | mr-counters run -q "mr-map lines; mr-counters add G,n; mr-counters add G,n"' \
		'a\n' 'reporter:counter:G,n,2'
	fails 1 'mr-counters run "mr-counters add G,n; false"' 'mr-counters: the pipeline*1'
}

@test "run sees a reducer misread plain combined records, but not the results of another" {
	printf 'a\t1\na\t1\n' >in
	fails 1 'mr-counters run -q "mr-combine sum in | mr-sort | mr-reduce count"' \
		"*'mr-reduce count' took the partial results of 'mr-combine sum'*"
	gives 'mr-counters run -q "mr-combine sum in | mr-reduce sum:2 | mr-reduce count"' 'a\t1\n'
}

@test "SIGINT ends every child and leaves nothing" {
	[[ -z $(bash -c 'trap -p INT') ]] || skip 'SIGINT is ignored here'
	interrupt INT
}

@test "SIGTERM ends every child and leaves nothing" {
	interrupt TERM
}

@test "SIGKILL ends every child and leaves nothing" {
	interrupt KILL
}

@test "a late stage does not bring back the private counter file of a run that is gone" {
	fails 2 'mr-counters run -q "echo \$MR_COUNTERS" >name; MR_COUNTERS=$(cat name) mr-sort name' '*cannot open*'
	no_temp_files
}
