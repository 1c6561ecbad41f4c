# Bash completion for anypapi.
# shellcheck shell=bash

# _anypapi_offer PREFIX COMPGEN-ARGUMENT...: offers what compgen finds, each after the prefix.
_anypapi_offer() {
    mapfile -t COMPREPLY < <(compgen -P "$1" "${@:2}")
}

_anypapi_files() {
    compopt -o filenames 2>/dev/null
    _anypapi_offer "$1" -f -- "$2"
}

# Completes the last name of a list, in any letter case, with or without libpfm4's "pmu::".
_anypapi_events() {
    local program=$1 list=$2 last=${2##*[,\{]} name
    if [[ $list == @* ]]; then
        _anypapi_files @ "${list#@}"
        return
    fi
    while IFS= read -r name; do
        [[ $last == *::* || $name == perf::* || $name != *::* ]] || name=${name#*::}
        [[ ${name,,} != "${last,,}"* ]] || COMPREPLY+=("${list%"$last"}$name")
    done < <("$program" list --names -- "$last" 2>/dev/null)
}

# Fails if the option takes no value.
_anypapi_value() {
    local program=$1 option=$2 value=$3
    case $option in
    -e | --event | --folded) _anypapi_events "$program" "$value" ;;
    -b | --backend) _anypapi_offer '' -W "$("$program" stat --help 2>/dev/null |
        sed -nE '/--backend/{s/.*NAME +//; s/,| or / /g; p}')" -- "$value" ;;
    -o | --output) _anypapi_files '' "$value" ;;
    -p | --pid) _anypapi_offer '' -W "$(cd /proc && compgen -G '[0-9]*')" -- "$value" ;;
    -t | --tid | -C | -r | --repeat | --warmup | -I | --interval-print) ;;
    -x | --field-separator | -M | --metrics | --pmu | --cpu | --caches) ;;
    -D | --delay | --control | --env | --name | --log-fd | --limit | --sort | --top) ;;
    *) return 1 ;;
    esac
}

# Whether the words after the subcommand have reached the user's own command.
_anypapi_in_command() {
    while (($#)); do
        case $1 in
        --) (($# > 1)); return ;;
        -[ebopxM] | --event | --backend | --output | --pid | --field-separator | --metrics | --caches) shift ;;
        -[tCrI] | --tid | --cpu | --repeat | --warmup | --interval-print) shift ;;
        -D | --delay | --control | --env | --name | --log-fd) shift ;;
        -*) ;;
        *) return 0 ;;
        esac
        shift
    done
    return 1
}

_anypapi_argument() {
    local word=$1 program=$2 command=$3 previous=${*: -1}
    if [[ $command == stat || $command == run ]] && _anypapi_in_command "${@:4}"; then
        _anypapi_files '' "$word"
    elif [[ $word == --*=* ]]; then
        _anypapi_value "$program" "${word%%=*}" "${word#*=}"
        COMPREPLY=("${COMPREPLY[@]/#/${word%%=*}=}")
    elif _anypapi_value "$program" "$previous" "$word"; then
        return
    elif [[ $word == -* ]]; then
        _anypapi_offer '' -W "$("$program" "$command" --help 2>/dev/null |
            sed -nE 's/^ +(-., )?(--[a-z-]+).*/\2/p')" -- "$word"
    else
        case $command in
        list | explain | validate) _anypapi_events "$program" "$word" ;;
        stat | run) compopt -o filenames 2>/dev/null; _anypapi_offer '' -c -- "$word" ;;
        import | report) _anypapi_files '' "$word" ;;
        esac
    fi
}

# Bash breaks words at ":" and "=", which event names contain, so the line is split here instead.
_anypapi() {
    local line=${COMP_LINE:0:COMP_POINT} words word kept breaks=${COMP_WORDBREAKS//[^:=]/}
    word=${line##*[[:space:]]}
    read -ra words <<<"${line%"$word"}"
    word=${word#[\'\"]}
    word=${word//\\/}
    words[0]=${words[0]/#\~\//$HOME/}
    COMPREPLY=()
    if [[ ${#words[@]} -eq 1 || ${words[1]} == help ]]; then
        _anypapi_offer '' -W "--help --version $("${words[0]}" --help 2>/dev/null |
            sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p')" -- "$word"
        return
    fi
    _anypapi_argument "$word" "${words[@]}"

    # Only what follows the last such break is replaced.
    if [[ $breaks && $word == *["$breaks"]* ]]; then
        kept=${word%"${word##*["$breaks"]}"}
        for word in "${!COMPREPLY[@]}"; do COMPREPLY[word]=${COMPREPLY[word]:${#kept}}; done
    fi
}

complete -F _anypapi anypapi
