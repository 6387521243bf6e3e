# mr.mk: a parallel, resumable and incremental job for GNU make 4. See mr.mk(5).
#
# Each include adds one rule. Its recipe plans, by listing in tasks.mk the tasks whose results
# are not stored, and then hands that list to a second make. Planning waits until then because
# an input may be the output of another job. Users' text travels in the environment, so neither
# make nor a shell reads it twice.

ifeq ($(filter undefine,$(.FEATURES)),)
$(error mr.mk: GNU make 4 or later is needed)
endif

# The shell script behind every recipe. It is used through $(value), so $ is the shell's.
# A stored result is a directory named after all that it depends on. It arrives by a rename from
# tmp and leaves by a rename to tmp, so one that exists is whole and current.
define mr.script
set -eu
unset MR_ATTEMPT MR_JOURNAL MR_TASK MR_REJECTS MR_PART_KEY MR_MK_TASK MR_COMBINES
out=$MR_MK_OUTPUT work=$MR_MK_WORK parts=$MR_MK_PARTS nl='
'

die() {
	printf 'mr.mk: %s\n' "$1" | tr '\001-\011\013-\037\177' '[?*]' >&2
	exit 1
}

check_output() {
	[ -e "$out" ] || [ -h "$out" ] || return 0
	refusal="$out: not an earlier output; move it, or change MR_OUTPUT"
	[ -d "$out" ] && [ ! -h "$out" ] && [ -r "$out" ] || die "$refusal"
	for file in "$out"/* "$out"/.[!.]* "$out"/..?*; do
		[ -e "$file" ] || [ -h "$file" ] || continue
		[ -f "$file" ] && [ ! -h "$file" ] && [ -f "$out/_SUCCESS" ] || die "$refusal"
		case ${file##*/} in
		part-[0-9][0-9][0-9][0-9][0-9] | _SUCCESS | _counters) ;;
		*) die "$refusal" ;;
		esac
	done
}

list_file() {
	case $1 in *"$nl"*) die "$1: make cannot handle a newline in a name; rename it" ;; esac
	[ -e "$1" ] || die "$1: no such input; make cannot handle a space in a name, so if that is the cause, name its directory"
	[ -f "$1" ] || die "$1: not a regular file; name the files themselves in MR_INPUT"
	case $1 in -*) printf './%s\n' "$1" ;; *) printf '%s\n' "$1" ;; esac
}

list_inputs() {
	for input in $MR_MK_INPUT; do
		[ -d "$input" ] || { list_file "$input"; continue; }
		[ ! "$input" -ef "$out" ] || die "$input: both input and output; change MR_OUTPUT"
		[ -r "$input" ] || die "$input: cannot read this directory"
		[ ! -e "$input/_PENDING" ] || die "$input: holds _PENDING; finish the job that writes it"
		for file in "$input"/[!_.]*; do
			if [ -e "$file" ] || [ -h "$file" ]; then list_file "$file"; fi
		done
	done
}

# describe COMMAND: the text, and the content of each script that it names.
describe() (
	set -f
	printf '%s\0' "$1"
	for word in $(printf %s "$1" | tr "\"'();|&" '[ *]'); do
		case $word in *.awk | *.sed | *.sh | *.py | *.pl | *.rb | *.js | *.R) ;; *) [ -x "$word" ] || continue ;; esac
		[ ! -f "$word" ] || cat <"$word"
	done
)

# Prints a key for each input: the commands, its identity, its name, and which mention it is.
list_keys() {
	if stat -c %i . >/dev/null 2>&1; then set -- -c '%i %s %y %z'; else set -- -f '%i %z %Fm %Fc'; fi
	tr '\n' '\0' <"$work/inputs" | TZ=UTC0 xargs -0 stat -L "$@" >"$work/tmp/identities"
	{
		describe "3 $parts $MR_MK_KEY_FIELDS $MR_MK_MAP"
		describe "$MR_MK_COMBINE"
		for file in $MR_MK_DEPENDS; do cksum <"$file"; done
	} >"$work/tmp/commands"
	commands=$(cksum <"$work/tmp/commands")
	awk -v commands="$commands" '
	BEGIN { for (i = 1; i < 256; i++) code[sprintf("%c", i)] = i }
	{
		getline name <(ENVIRON["MR_MK_WORK"] "/inputs")
		hash = 0
		for (i = 1; i <= length(name); i++)
			hash = (hash * 257 + code[substr(name, i, 1)]) % 2147483647
		key = commands " " $0 " " hash " " (++mentions[name])
		gsub(/[-:.+]/, "", key)
		gsub(/[ \t]/, "-", key)
		print key
	}' <"$work/tmp/identities"
}

is_published() {
	[ -f "$out/_SUCCESS" ] && cmp -s "$work/plan" "$work/published" || return
	cmp -s "$out/_counters" "$work/counters" || return
	set -- "$out"/part-*
	[ -f "$1" ] && [ $# -eq "$parts" ]
}

# Drops the results that are no longer wanted, and prints the rules for those that are missing.
list_tasks() {
	ls "$work/runs" >"$work/tmp/stored"
	awk 'BEGIN { while ((getline key <(ENVIRON["MR_MK_WORK"] "/keys")) > 0) wanted[key] = 1 }
		!($0 in wanted)' <"$work/tmp/stored" |
		while read -r key; do mv "$work/runs/$key" "$work/tmp/"; done
	step='@exec sh -c "$$MR_MK_SCRIPT" mr.mk'
	echo "publish: maps; $step publish $1"
	echo '.PHONY: publish maps'
	n=0
	while read -r key; do
		n=$((n + 1))
		[ -d "$work/runs/$key" ] || echo "maps .PHONY: map-$n${nl}map-$n:; $step map $n $key"
	done <"$work/keys"
	n=0
	while [ $n -lt "$parts" ]; do
		[ -d "$work/parts/$1-$n" ] || echo "publish .PHONY: reduce-$n${nl}reduce-$n: maps; $step reduce $n $1"
		n=$((n + 1))
	done
}

plan() {
	export LC_ALL=C
	case $parts in 0* | *[!0-9]* | ???????*) parts=0 ;; esac
	[ "$parts" -ge 1 ] && [ "$parts" -le 100000 ] || die "$out: MR_PARTS must be from 1 to 100000"
	case $MR_MK_KEY_FIELDS in 0* | *[!0-9]*) die "$out: MR_KEY_FIELDS must be 1 or more" ;; esac
	check_output
	# By rename, so that a task left over from a killed make cannot store half a result.
	rm -rf "$work/abandoned"
	[ ! -d "$work/tmp" ] || mv "$work/tmp" "$work/abandoned"
	rm -rf "$work/abandoned" "$work/tasks.mk"
	mkdir -p "$work/tmp/warned" "$work/runs" "$work/parts"
	list_inputs >"$work/inputs"
	[ -s "$work/inputs" ] || die "$out: MR_INPUT holds no files"
	list_keys >"$work/keys"
	{ cat "$work/keys"; describe "$MR_MK_REDUCE"; } >"$work/plan"
	version=$(cksum <"$work/plan" | tr ' \t' '--')
	printf '%s\n' "$MR_MK_CHECK" >>"$work/plan"
	if is_published; then return; fi
	for part in "$work"/parts/*; do
		case ${part##*/} in "$version"-* | '*') ;; *) mv "$part" "$work/tmp/" ;; esac
	done
	list_tasks "$version" >"$work/tmp/tasks.mk"
	mv "$work/tmp/tasks.mk" "$work/tasks.mk"
}

# keep_rejects INPUT DIRECTORY: says whose stdin it was, and lets the job be moved.
keep_rejects() {
	INPUT=$1 TOP=$(pwd -P)/ awk 'BEGIN { FS = OFS = "\t"; input = ENVIRON["INPUT"]; gsub(/\t/, "?", input) }
	index($1, ENVIRON["TOP"]) == 1 { $1 = substr($1, length(ENVIRON["TOP"]) + 1) }
	$2 == "stdin" { $2 = input }
	$2 ~ /^stdin of mr-[a-z]*$/ { $2 = input " (input" substr($2, 6) ")" }
	{ print }' <"$2/raw" >"$2/rejects"
	rm "$2/raw"
}

# write_rejects VERSION: mr-map writes the files that the tasks named, as it would for a program.
write_rejects() {
	{
		while read -r key; do set -- "$@" "$work/runs/$key"; done <"$work/keys"
		for result in "$@" "$work/parts/$1"-*; do
			[ ! -f "$result/rejects" ] || cat "$result/rejects"
		done
	} >"$work/tmp/rejects"
	echo | MR_COUNTERS= mr-map -T "$work/tmp" -e 'cat "$MR_MK_WORK/tmp/rejects" >"$MR_REJECTS"'
}

# stop STATUS: make passes a signal to this shell only, which passes it on to its task.
stop() {
	kill "${!:-}" 2>/dev/null || :
	wait
	exit "$1"
}

# attempt NAME RESULT PIPELINE: its counters and rejects are kept only with its result.
attempt() {
	export MR_MK_TMP="$work/tmp/$$"
	mkdir "$MR_MK_TMP"
	here=$(cd "$MR_MK_TMP" && pwd)
	trap 'stop 129' HUP
	trap 'stop 130' INT
	trap 'stop 131' QUIT
	trap 'stop 143' TERM
	MR_MK_TASK=${1%% *} MR_COUNTERS=$here/counters MR_REJECTS=$here/raw MR_WARNED=${here%/*}/warned \
		mr-counters run -q --task "$1" "$3" </dev/null &
	wait $! || die "$out: $1 failed"
	trap - HUP INT QUIT TERM
	[ ! -f "$here/raw" ] || keep_rejects "${mapreduce_map_input_file:-$1}" "$here"
	mv "$MR_MK_TMP" "$2"
}

# unpack PROGRAM [OPTION]: a complaint is a failure, as bzip2 passes over damage with status 0.
# mr-map cannot do this, since the mapper must get the very bytes, in whatever encoding.
unpack() {
	unset GZIP BZIP BZIP2 XZ_OPT XZ_DEFAULTS
	file=$mapreduce_map_input_file status=0
	[ -s "$file" ] || die "$file: the compressed file is empty; it was probably cut short"
	{ complaint=$("$@" -dc 2>&1 <"$file" >&3) || status=$?; } 3>&1
	# 141 is a closed pipe, which the pipeline's shell pardons.
	case $status:$complaint in 0: | 141:*) exit $status ;; esac
	complaint=${complaint#"$nl"}
	die "$file: damaged or truncated: $1 exited with status $status (${complaint%%"$nl"*})"
}

# as_filter COMMAND: descriptor 9 lets a tool tell whether its lines are those of the task's input.
as_filter() {
	printf '( %s\n) 9<&0' "${1:-cat}"
}

# map LINE KEY
map() {
	file=$(sed -n "$1{p;q;}" "$work/inputs")
	export mapreduce_map_input_file="$file"
	unpack='sh -c "$MR_MK_SCRIPT" mr.mk unpack'
	case $file in
	*.[gG][zZ]) source="$unpack gzip |" ;;
	*.[bB][zZ]2) source="$unpack bzip2 |" ;;
	*.[xX][zZ]) source="$unpack xz |" ;;
	*.[zZ][sS][tT]) source="$unpack zstd --long=31 |" ;;
	*) source='exec <"$mapreduce_map_input_file";' ;;
	esac
	sort="mr-sort -K $MR_MK_KEY_FIELDS"
	if [ "$parts" = 1 ]; then
		sink="$sort"' >"$MR_MK_TMP/part-00000"'
	else
		sink="$sort | mr-partition -p $parts -K $MR_MK_KEY_FIELDS"' -d "$MR_MK_TMP/sorted"'
	fi
	combine=${MR_MK_COMBINE:+"( export MR_COMBINES=1; $MR_MK_COMBINE$nl) |"}
	stages="$(as_filter "$MR_MK_MAP") | $combine $sink"
	# With no mapper, it is the next stage that reads the input's lines.
	[ -n "$MR_MK_MAP" ] || stages="cat | $(as_filter "$combine $sink")"
	attempt "map ${2##*-} of $file" "$work/runs/$2" "$source $stages"
}

# reduce PART VERSION
reduce() {
	unset mapreduce_map_input_file
	MR_MK_RUN=$(printf part-%05d "$1")
	[ "$parts" = 1 ] || MR_MK_RUN=sorted/$MR_MK_RUN
	export MR_MK_RUN
	[ "$parts" = 1 ] || export MR_PART_KEY="$MR_MK_KEY_FIELDS"
	merge='(keys=$(cat "$MR_MK_WORK/keys"); cd "$MR_MK_WORK/runs"
		mr-sort -m -K "$MR_MK_KEY_FIELDS" $(printf "%s/$MR_MK_RUN\n" $keys))'
	attempt "reduce $1" "$work/parts/$2-$1" "$merge | $(as_filter "$MR_MK_REDUCE")"' >"$MR_MK_TMP/output"'
}

# publish VERSION
publish() {
	new=$work/tmp/new
	mkdir "$new"
	(cd "$work/runs" && sed 's|$|/counters|' ../keys | xargs cat) >"$new/_counters"
	n=0
	while [ $n -lt "$parts" ]; do
		part=$work/parts/$1-$n name=$(printf part-%05d $n) n=$((n + 1))
		cat "$part/counters" >>"$new/_counters"
		ln "$part/output" "$new/$name" 2>/dev/null || cp "$part/output" "$new/$name"
	done
	write_rejects "$1"
	mr-counters audit "$new/_counters" || die "$out: not written, as MR_COMBINE does not fit MR_REDUCE"
	printf '%s\n' "$MR_MK_CHECK" | while read -r words; do
		[ -z "$words" ] || eval 'mr-counters check --counters "$new/_counters"' "$words" ||
			die "$out: not written, as MR_CHECK failed; the counters are in $new/_counters"
	done
	: >"$new/_SUCCESS"
	check_output
	# Stopping from here on would lose the stored parts.
	trap '' HUP INT TERM
	rm -f "$work/published" "$work/tasks.mk"
	cp "$new/_counters" "$work/counters"
	mv "$work/parts" "$work/tmp/parts"
	mr-partition --adopt "$new" --force -d "$out"
	cp "$work/plan" "$work/published"
	rm -rf "$work/tmp"
}

unset CDPATH
"$@"
endef

mr.output := $(patsubst %/,%,$(strip $(MR_OUTPUT)))
mr.inputs := $(patsubst %/,%,$(MR_INPUT))
mr.special := : ; = % | * ? [ ( ) $$ \# $(subst x,,\x)
mr.refused := $(strip $(foreach mr.name,$(mr.output) $(mr.inputs) $(MR_DEPENDS),\
	$(if $(strip $(foreach mr.byte,$(mr.special),$(findstring $(mr.byte),$(mr.name)))),$(mr.name))))

ifneq ($(words $(mr.output)),1)
$(error mr.mk: MR_OUTPUT must name one directory, with no spaces)
else ifneq ($(filter . .. ~% -%,$(notdir $(mr.output)) $(mr.output)),)
$(error mr.mk: $(mr.output): cannot be MR_OUTPUT; name a directory of its own, without a leading - or ~)
else ifneq ($(filter $(abspath $(mr.output)),$(mr.outputs)),)
$(error mr.mk: $(mr.output): already the output of a job; set MR_OUTPUT before each include)
else ifeq ($(strip $(mr.inputs)),)
$(error mr.mk: $(mr.output): MR_INPUT is empty; set it before the include)
else ifneq ($(mr.refused),)
$(error mr.mk: $(firstword $(mr.refused)): make cannot handle a name with any of $(mr.special); rename it, name its directory, or use $$(wildcard) for a pattern)
endif
mr.outputs := $(mr.outputs) $(abspath $(mr.output))

$(mr.output): export MR_MK_SCRIPT := $(value mr.script)
$(mr.output): export MR_MK_OUTPUT := $(mr.output)
$(mr.output): export MR_MK_WORK := $(dir $(mr.output)).$(notdir $(mr.output)).mr
$(mr.output): export MR_MK_INPUT := $(mr.inputs)
$(mr.output): export MR_MK_DEPENDS := $(MR_DEPENDS)
$(mr.output): export MR_MK_MAP := $(MR_MAP)
$(mr.output): export MR_MK_COMBINE := $(if $(strip $(MR_COMBINE)),$(MR_COMBINE))
$(mr.output): export MR_MK_REDUCE := $(MR_REDUCE)
$(mr.output): export MR_MK_CHECK := $(MR_CHECK)
$(mr.output): export MR_MK_PARTS := $(or $(strip $(MR_PARTS)),1)
$(mr.output): export MR_MK_KEY_FIELDS := $(or $(strip $(MR_KEY_FIELDS)),1)

# A combiner left over from this job could change the result of the next.
undefine MR_COMBINE

$(mr.output): $(mr.inputs) $(MR_DEPENDS) mr.always
	@exec sh -c "$$MR_MK_SCRIPT" mr.mk plan
	@test ! -f "$$MR_MK_WORK/tasks.mk" || exec $(MAKE) --no-print-directory -f "$$MR_MK_WORK/tasks.mk"

# A missing input is left for the plan to explain.
$(mr.inputs):
.PHONY: mr.always
.PRECIOUS: $(mr.output)
