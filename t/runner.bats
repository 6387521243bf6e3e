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

@test "an example that shows the wrong output fails" {
	mkdir t
	cp "$ROOT"/t/{run,helpers.bash,examples.awk,examples.bats} t
	mkdir man
	printf '%s\n' '```console' '$ x=1; false' '$ echo $? |' '> cat; seq $x 12' 1 ... '1...' '```' >README.md
	printf '%s\n' '.Bd -literal' '$ printf "a\enb\en"' 'a...' .Ed >man/wrong.1
	fails 1 "$(nested t/run t/examples.bats)" ''
	[[ $(tail -n 2 .out) == *'man/wrong.1'*$'\n1 passed, 1 failed' ]]
}
