#!/usr/bin/env bats
# Files as they are met: locked, shared, damaged, still being written, or someone else's.

load helpers

need() {
	command -v "$1" >/dev/null || skip "needs $1"
}

has_ended() {
	! kill -0 "$1"
}

# lock_counters 'PYTHON': locks the file c, creates `locked`, and runs the code. Sets $holder.
lock_counters() {
	python3 -c "import fcntl, signal, time
c = open('c', 'r+'); fcntl.lockf(c, fcntl.LOCK_EX, 1); open('locked', 'w').close()
$1" 3>&- 4>&- &
	holder=$!
	eventually test -e locked
}

@test "a signal ends a tool that waits for the counter file" {
	need python3
	mkfifo in
	mr-sort --counters c -o out in 3>&- &
	local running=$! status=0
	exec 4>in
	lock_counters 'time.sleep(60)'
	mr-map --counters c -o out lines /dev/null 3>&- 4>&- &
	local starting=$!
	sleep 0.2
	kill "$running" "$starting"
	eventually has_ended "$running"
	eventually has_ended "$starting"
	kill "$holder"
	wait "$running" || status=$?
	[[ $status == 143 && ! -e out ]]
	no_temp_files
}

@test "waiting for the counter file while others wait for the rejects is no deadlock" {
	need python3
	mkfifo in
	mr-map --counters c --rejects r fields 2 in >out 2>err 3>&- &
	local tool=$!
	exec 4>in
	lock_counters "signal.alarm(1); fcntl.lockf(open('r', 'r+'), fcntl.LOCK_EX, 1)"
	printf 'a\tb\n' >&4
	exec 4>&-
	wait "$tool"
	gives 'cat out err' 'b\n'
}
