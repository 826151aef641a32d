# shellcheck shell=bash
# Completion for Keel's tools. Options come from their --help, and settings from keel-info.

# Offers the lines of stdin that begin with the current word. They stay text: compgen -W would not.
_keel_offer() {
    local choice

    while read -r choice; do
        [[ $choice != "${COMP_WORDS[COMP_CWORD]}"* ]] || COMPREPLY+=("$choice")
    done
}

_keel_options() {
    "$1" --help | sed -n 's/^  \(-.*\)/\1/p' | sed 's/  .*//' | grep -oE -- '(^| )--?[A-Za-z][-a-z]*'
}

# The keel-info that stands beside the tool.
_keel_info() {
    "$(dirname "$(command -v "$1")")/keel-info" 2>/dev/null
}

_keel_values() {
    case ${2#-} in
    -set | set) _keel_info "$1" | sed -n 's/^  \([a-z][a-z0-9_.]*\) =.*/\1=/p' ;;
    -bind-to | bind-to) printf '%s\n' none hwthread core l1cache l2cache l3cache numa socket ;;
    -map-by | map-by | -rank-by | rank-by) printf '%s\n' slot node core numa socket ;;
    -launcher | launcher) printf '%s\n' ssh rsh slurm sge fork ;;
    -abi | abi) printf '%s\n' mpich openmpi ;;
    -stdin | stdin) printf '%s\n' all none ;;
    -host | host | -hosts | hosts | H) compgen -A hostname ;;
    *) return 1 ;;
    esac
}

# With nothing to offer, bash completes the names of files.
_keel() {
    local tool=$1 word=$2 previous=$3 values

    COMPREPLY=()
    if [[ $previous == -* ]] && values=$(_keel_values "$tool" "$previous"); then
        _keel_offer <<<"$values"
        [[ ${COMPREPLY[0]-} != *= ]] || compopt -o nospace 2>/dev/null
    elif [[ $word == -* ]]; then
        _keel_offer < <(_keel_options "$tool")
    elif [[ $tool == *keel-ps ]]; then
        _keel_offer < <("$tool" | awk 'NR > 1 { print $1 }')
    elif [[ $tool =~ mpi(exec|run)$ && $word && $word != */* ]]; then
        compopt -o filenames 2>/dev/null
        _keel_offer < <(compgen -c -f -- "$word")
    fi
}

complete -o default -F _keel mpiexec mpirun keel-info keel-plugin-check keel-ps
