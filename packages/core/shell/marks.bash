# Makes bash mark its prompts and commands. $_ptyard_token is set. docs/internals/marks.md lists the marks.
_ptyard_shell=

# Gives the attributes of PROMPT_COMMAND, also under `set -u`.
_ptyard_is() {
  [[ ${PROMPT_COMMAND+${PROMPT_COMMAND@a}} == *$1* ]]
}

# Before 5.1, bash has no list of prompt commands, and takes a paste for typing.
if ((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] >= 501)) && [[ -o emacs || -o vi ]] && ! _ptyard_is r; then
  _ptyard_shell=bash
  # A shell that has older marks goes on counting, and loses their hook and what that had still to undo.
  _ptyard_number=${_ptyard_number-0}
  [[ ! ${_ptyard_first-} || ! ${PROMPT_COMMAND-} ]] || PROMPT_COMMAND=${PROMPT_COMMAND/"$_ptyard_first"/:}
  [[ ! ${_ptyard_histexpand-} ]] || set -H
  _ptyard_ended=
  # The hooks are called through variables, so they do nothing in a shell that inherits PROMPT_COMMAND.
  # The braces keep `set -x` and DEBUG traps quiet, and `&& :` keeps `set -e` and ERR traps out of it.
  # Descriptor 9 is the shell's own stderr, unless that is closed.
  _ptyard_end=_ptyard_end
  _ptyard_prompt=_ptyard_prompt
  # An empty `case` is the one command that leaves PIPESTATUS alone.
  _ptyard_first='{ eval "${_ptyard_end-(exit $?)}" && :; } &>/dev/null
{ case ${_ptyard_end-} in "") (exit $?) ;; *) _ptyard_pass ;; esac && case 0 in esac; } &>/dev/null'
  _ptyard_last='{ ${_ptyard_prompt-}; } 9>&2 &>/dev/null || { ${_ptyard_prompt-}; } &>/dev/null'

  _ptyard_mark() {
    builtin printf "\e]$1\a" "${@:2}" >/dev/tty
  }

  _ptyard_pass() {
    return "${1-$?}"
  }

  # Runs before the user's prompt command, whose output is not the command's, and passes $? on to it.
  # Only a pipeline can set PIPESTATUS, and only outside any function or `eval`, so an alias supplies that pipeline.
  _ptyard_end() {
    local status=${_ptyard_failed:-$?} codes=("${PIPESTATUS[@]}") pipeline
    if [[ ${PROMPT_COMMAND-} == "$_ptyard_first"* ]]; then
      _ptyard_mark '133;D;%s;ptyard=%s' "$status" "$_ptyard_token.$_ptyard_number"
      _ptyard_ended=1
      _ptyard_leave "$status"
    fi
    if ((${#codes[@]} > 1)); then
      builtin printf -v pipeline '|(exit %s)' "${codes[@]}"
      [[ $status == "${codes[-1]}" || -o pipefail ]] || pipeline="|! ${pipeline#|}"
      builtin alias _ptyard_pass="${pipeline#|}"
    fi
    return "$status"
  }

  # Puts the hooks round the user's prompt commands, and passes $? on.
  _ptyard_hook() {
    local status=$? own=${PROMPT_COMMAND-} at others=()
    ! _ptyard_is r || return "$status"
    own=${own//$'\n'"$_ptyard_last"}
    [[ $own == "$_ptyard_first"* ]] || own=$_ptyard_first${own:+$'\n'}${own//"$_ptyard_first"/:}
    for at in "${!PROMPT_COMMAND[@]}"; do
      [[ $at == 0 || ${PROMPT_COMMAND[at]} == "$_ptyard_last" ]] || others+=("${PROMPT_COMMAND[at]//"$_ptyard_first"/:}")
    done
    # A list outlasts an assignment, which replaces only its first entry, but bash cannot export one.
    if _ptyard_is x && ((${#others[@]} == 0)); then
      unset PROMPT_COMMAND
      export PROMPT_COMMAND=$own$'\n'$_ptyard_last
    else
      PROMPT_COMMAND=("$own" "${others[@]}" "$_ptyard_last")
    fi
    return "$status"
  }

  # bash writes its prompts to stderr. If that leads elsewhere, their marks go to the terminal by themselves.
  _ptyard_mark_prompts() {
    local input=$'\001\e]133;B\a\002' more=$'\001\e]133;A;k=s\a\002' begin="\\e]133;C;ptyard=$1\\a"
    # bash expands PS2 for each line of a paste too, where it is not shown.
    local direct_input='$(_ptyard_mark "133;B")' direct_more='$([[ $_ptyard_checked ]] || _ptyard_mark "133;A;k=s")'
    PS0=${PS0-} PS1=${PS1-} PS2=${PS2-}
    PS0=${PS0//"${_ptyard_begin-}"} PS1=${PS1//"$input"} PS2=${PS2//"$input"} PS2=${PS2//"$more"}
    PS1=${PS1//"$direct_input"} PS2=${PS2//"$direct_input"} PS2=${PS2//"$direct_more"}
    _ptyard_unseen= _ptyard_checked=
    if [[ ! -t 9 ]] && shopt -q promptvars; then
      _ptyard_unseen=1 input=$direct_input$input more=$direct_more begin="\$(_ptyard_mark '133;C;ptyard=$1')"
    fi
    _ptyard_begin=$begin PS0+=$begin PS1+=$input PS2=$more$PS2$input
  }

  # Runs after the user's prompt command, which may have set the prompts anew.
  _ptyard_prompt() {
    local status=${_ptyard_failed:-$?}
    # Only in a list does each entry get the command's $?.
    if [[ ! $_ptyard_ended ]] && _ptyard_is a; then
      _ptyard_mark '133;D;%s;ptyard=%s' "$status" "$_ptyard_token.$_ptyard_number"
    fi
    _ptyard_leave "$status"
    _ptyard_unguard
    builtin unalias _ptyard_pass || :
    _ptyard_ended=
    _ptyard_hook
    local id=$_ptyard_token.$((++_ptyard_number))
    _ptyard_mark_prompts "$id"
    local folder=${PWD//%/%25} shell=bash
    folder=${folder//$'\n'/%0A}
    [[ -o emacs || -o vi ]] || shell=none
    _ptyard_mark '7;file://%s%s\a\e]133;A;ptyard=%s;shell=%s' "${HOSTNAME-}" "${folder//[[:cntrl:]]/?}" "$id" "$shell"
  }

  # `exec` presses a key for this to ask whether the line is empty.
  _ptyard_line() {
    _ptyard_mark '777;ptyard;line;%s;%s;2' "$_ptyard_token.$_ptyard_number" "${#READLINE_LINE}"
  }

  # After a syntax error, bash runs the later lines of a paste, and `eval` does not, so such a paste goes to `eval`.
  # One that is only unfinished is read to its end, and may go on to PS2 if that is seen.
  _ptyard_check() {
    local extglob=+O read
    ! shopt -q extglob || extglob=-O
    _ptyard_checked=1
    read=$(BASH_ENV= "$BASH" "$extglob" extglob -nv 2>&1 <<<"$READLINE_LINE"$'\n#_ptyard_read') && return
    [[ $read == *'#_ptyard_read'* && ! $_ptyard_unseen ]] || READLINE_LINE="eval ${READLINE_LINE@Q}"
    return 1
  }

  # Prints the commands of a valid script, each ended by \1. From a command of over 100 lines on, the rest counts as one.
  _ptyard_split() {
    local lines line command= count=0
    mapfile -t lines <<<"$1"
    for line in "${lines[@]}"; do
      command+=$line$'\n'
      ((++count <= 100)) && eval "_ptyard_parsed() { :"$'\n'"$command}" || continue
      builtin printf '%s\1' "${command%$'\n'}"
      command= count=0
    done
    builtin printf '%s' "${command%$'\n'}"
  }

  # Puts the commands in $1 into the history, under the user's rules, in place of the line that holds them in braces.
  _ptyard_remember() {
    local commands command
    mapfile -t -d $'\1' commands < <(builtin printf %s "$1")
    for command in "${commands[@]}"; do
      [[ ! -o history || ! $command ]] || builtin history -s -- "$command"
    done
    [[ ${HISTIGNORE+${HISTIGNORE@a}} != *r* ]] || return 0
    # The patterns are taken out by their text, since the command may add to the list.
    local ours='{ *:eval *:'
    _ptyard_undo+="; [[ ! \${HISTIGNORE-} ]] || HISTIGNORE=\${HISTIGNORE/${ours@Q}}"
    [[ ${HISTIGNORE+set} ]] || _ptyard_undo+='; [[ ${HISTIGNORE-} ]] || unset HISTIGNORE'
    HISTIGNORE=$ours${HISTIGNORE-}
  }

  # Prepares for the line that `exec` has pasted. Succeeds if that line may turn `set -e` on.
  _ptyard_submit() {
    local text=$READLINE_LINE option strict='set +([-+a-zA-Z]+ +)*-[a-zA-Z]*e|errexit|(^|[^[:alnum:]./])(source|\.) '
    _ptyard_enter "$text"
    [[ -o pipefail || -o errexit ]] || _ptyard_lax+='; set +o pipefail'
    # Options for typing are off, unless the command is about them.
    if [[ -o histexpand ]]; then
      set +H
      [[ $text == *'set +H'* || $text == *'+o histexpand'* ]] || _ptyard_undo+='; set -H'
    fi
    for option in autocd cdspell; do
      [[ $text != *$option* ]] && shopt -q $option && shopt -u $option && _ptyard_undo+="; shopt -s $option"
    done
    if [[ $text != *interactive_comments* ]] && ! shopt -q interactive_comments; then
      shopt -s interactive_comments
      _ptyard_undo+='; shopt -u interactive_comments'
    fi
    if [[ $text == '{ '*$'\n}'* ]]; then
      text=${text:2} text=${text%$'\n}'*}
      if _ptyard_check; then _ptyard_remember "$(_ptyard_split "$text")"; else _ptyard_remember "$text"; fi
    fi
    [[ ! -o errexit && $text =~ $strict ]]
  }

  # Makes a failure under `set -e` end the command rather than the shell. $1 is the user's ERR trap, which is left alone.
  _ptyard_guard() {
    [[ ! $1 ]] || return 0
    _ptyard_lax+='; _ptyard_was_strict=1'
    _ptyard_guarded=$- _ptyard_was_strict=
    set -E
    trap '{ _ptyard_abort "$?" "$_"; } &>/dev/null' ERR
  }

  # Undoes `_ptyard_guard`. `_ptyard_leave` cannot, since bash puts an ERR trap back at the end of an `eval`.
  _ptyard_unguard() {
    [[ ${_ptyard_guarded-} ]] || return 0
    [[ ! $_ptyard_was_strict && $(trap -p ERR) != *_ptyard_abort* ]] || trap - ERR
    [[ $_ptyard_guarded == *E* ]] || set +E
    _ptyard_guarded=
  }

  # Only an interrupt takes bash back to its prompt from any depth. The end is marked first, since that prints a line end.
  _ptyard_abort() {
    [[ -o errexit && $BASHPID == "$$" ]] || return 0
    set +e
    _ptyard_failed=$1
    _ptyard_mark '133;D;%s;ptyard=%s' "$1" "$_ptyard_token.$_ptyard_number"
    trap - INT
    builtin kill -INT $$
    # bash acts on the signal before its next command, and forgets the signal if the trap has ended by then.
    :
  }

  # A key runs either a handler or a function of readline's, so the key that submits a line presses two others.
  # Each handler ends with the last argument of the user's last command, which keeps $_.
  for _ptyard_keymap in emacs vi-insert vi-command; do
    builtin bind -m "$_ptyard_keymap" -x '"\e[23;8~": { _ptyard_line "$_"; } &>/dev/null'
    builtin bind -m "$_ptyard_keymap" -x '"\e[19;8~": { _ptyard_arg=$_; _ptyard_submit && _ptyard_guard "$(trap -p ERR)"; : "$_ptyard_arg"; } &>/dev/null'
    builtin bind -m "$_ptyard_keymap" '"\e[20;8~": accept-line'
    builtin bind -m "$_ptyard_keymap" '"\e[24;8~": "\e[19;8~\e[20;8~"'
    builtin bind -m "$_ptyard_keymap" '"\e[200~": bracketed-paste-begin'
  done
  # The line that asked for this script is not the user's.
  [[ ${BASH_SOURCE[0]-} || $(builtin history 1) != *'777;ptyard;hello'* ]] || builtin history -d -1
  unset _ptyard_keymap
  _ptyard_hook
  export -n PS0
fi
