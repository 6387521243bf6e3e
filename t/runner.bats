# The test runner and the example checker must be able to fail.

load helpers

# nested ARGUMENT...: t/run, free of the bats that runs this file.
nested() {
	echo "env -i PATH='${PATH//"$BATS_LIBEXEC:"/}' TMPDIR='$TMPDIR' BATS='$BATS_ROOT/bin/bats' $*"
}

@test "t/run counts failures, skips and files that do not run" {
	printf '@%s\n' 'test a { true; }' 'test b { false; }' 'test c { skip; }' >some.bats
	fails 1 "$(nested "'$ROOT/t/run'" some.bats missing.bats)" ''
	[[ $(tail -n 1 .out) == '1 passed, 2 failed, 1 skipped' ]]
}

@test "a test that hangs fails, with all that it started, and the next one runs" {
	mkfifo alive
	printf '%s\n' "load '$ROOT/t/helpers'" >some.bats
	printf '@test %s\n' "command { try 'trap \"\" TERM; sleep 999 | sleep 999 5>\"$PWD/alive\"'; }" \
		'shell { while :; do sleep 0.1 || true; done; }' >>some.bats
	printf '%s\n' '[[ $BATS_TEST_NAME != test_waits ]] || MR_TEST_LIMIT=99' \
		'@''test waits { true & wait; }' >>some.bats
	cat alive 3>&- &
	fails 1 "$(nested MR_TEST_LIMIT=1 "'$ROOT/t/run'" some.bats)" ''
	[[ $(grep -c 'stopped after 1 s' .out) == 2 && $(tail -n 1 .out) == '1 passed, 2 failed' ]]
	wait
}

@test "an example that shows the wrong output fails" {
	mkdir t
	cp "$ROOT"/t/{run,watchdog,helpers.bash,examples.awk,examples.bats} t
	mkdir man
	printf '%s\n' '```console' '$ x=1; false' '$ echo $? |' '> cat; seq $x 12' 1 ... '1...' '```' >README.md
	printf '%s\n' '.Bd -literal' '$ printf "a\enb\en"' 'a...' .Ed >man/wrong.1
	fails 1 "$(nested t/run t/examples.bats)" ''
	[[ $(tail -n 2 .out) == *'man/wrong.1'*$'\n1 passed, 1 failed' ]]
}
