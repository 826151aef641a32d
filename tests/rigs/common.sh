# shellcheck shell=bash
# For the scripts that start servers on the hosts n1 and n2. They run on head, and print what its
# users need in their environment, as NAME=VALUE.
set -eu

# The servers keep their streams, so those must not be the caller's.
exec 3>&1 4>&2 >/run/rig/servers.log 2>&1
trap '[ $? = 0 ] || tail -n 30 /run/rig/*.log >&4' EXIT

on() {
    nsenter --target "$(<"/run/rig/$1.pid")" --net --mount --uts --ipc "${@:2}" 3>&- 4>&-
}

announce() {
    export "${1?}"
    echo "$1" >&3
}

retry() {
    local end=$((SECONDS + 60))

    until "$@"; do
        ((SECONDS < end))
        sleep 0.05
    done
}
