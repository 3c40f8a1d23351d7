# Process 1 of a sandbox. It reads "MARKER LENGTH\nCOMMAND", runs the command, ends every process that the command
# left, and prints the marker and the exit code. An empty line, or the end of the input, cancels a running command.

# `kill -1` below must never see the processes of a real machine.
[ $$ = 1 ] || exit 1

serve() {
  # Each command gets its own process group, and the usual signal handling.
  set -m
  while read -r marker length; do
    [ -n "$marker" ] || continue
    LC_ALL=C read -r -N "$length" command || break
    cd /workspace
    # The pipe is opened anew, so that flags which one command sets on it do not reach the next.
    if ((length < 100000)); then
      bash -c -- "$command" </dev/null >/proc/self/fd/1 2>&1 &
    else
      # Too long for an argument.
      bash /dev/fd/3 3<<<"$command" </dev/null >/proc/self/fd/1 2>&1 &
    fi
    job=$!
    { read -r _; kill -KILL "$job"; } <&0 >/dev/null &
    wait "$job"
    status=$?
    while kill -KILL -1; do wait; done
    printf '%s%03d' "$marker" "$status"
  done
}

# Process 1 only relays the output: `kill -1` spares it, and commands get a real pipe, which /dev/stderr needs.
exec 3<&0
exec < <(serve <&3 3<&- 2>/dev/null) 3<&-
# Orphans are handed to process 1. With this signal ignored, the kernel reaps them.
exec env --ignore-signal=CHLD cat
