# Makes bash mark its prompts and commands. $_ptyard_token is set. docs/shells.md lists the marks.
_ptyard_shell=

# Gives the attributes of PROMPT_COMMAND, also under `set -u`.
_ptyard_is() {
  [[ ${PROMPT_COMMAND+${PROMPT_COMMAND@a}} == *$1* ]]
}

# Before 5.1, bash has no list of prompt commands, and takes a paste for typing.
if ((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] >= 501)) && [[ -o emacs || -o vi ]] && ! _ptyard_is r; then
  _ptyard_shell=bash
  _ptyard_number=0
  _ptyard_ended=
  # The hooks are called through variables, so they do nothing in a shell that inherits PROMPT_COMMAND.
  # The braces keep `set -x` and DEBUG traps quiet, and `&& :` keeps `set -e` and ERR traps out of it.
  # Descriptor 9 is the shell's own stderr, unless that is closed.
  _ptyard_end=_ptyard_end
  _ptyard_prompt=_ptyard_prompt
  _ptyard_first='{ eval "${_ptyard_end-(exit $?)}" && :; } &>/dev/null'
  _ptyard_last='{ ${_ptyard_prompt-}; } 9>&2 &>/dev/null || { ${_ptyard_prompt-}; } &>/dev/null'

  _ptyard_mark() {
    builtin printf "\e]$1\a" "${@:2}" >/dev/tty
  }

  # Runs before the user's prompt command, whose output is not the command's, and passes $? on to it.
  _ptyard_end() {
    local status=$?
    if [[ ${PROMPT_COMMAND-} == "$_ptyard_first"* ]]; then
      _ptyard_mark '133;D;%s;ptyard=%s' "$status" "$_ptyard_token.$_ptyard_number"
      _ptyard_ended=1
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
    local status=$?
    # Only in a list does each entry get the command's $?.
    if [[ ! $_ptyard_ended ]] && _ptyard_is a; then
      _ptyard_mark '133;D;%s;ptyard=%s' "$status" "$_ptyard_token.$_ptyard_number"
    fi
    [[ ! ${_ptyard_histexpand-} ]] || set -H
    _ptyard_ended= _ptyard_histexpand=
    _ptyard_hook
    local id=$_ptyard_token.$((++_ptyard_number))
    _ptyard_mark_prompts "$id"
    local folder=${PWD//%/%25} shell=bash
    folder=${folder//$'\n'/%0A}
    [[ -o emacs || -o vi ]] || shell=none
    _ptyard_mark '7;file://%s%s\a\e]133;A;ptyard=%s;shell=%s' "${HOSTNAME-}" "${folder//[[:cntrl:]]/?}" "$id" "$shell"
  }

  # `exec` presses a key for this to ask whether the line is empty. Its command then has no history expansion.
  _ptyard_line() {
    if [[ ! $READLINE_LINE && -o histexpand ]]; then
      set +H
      _ptyard_histexpand=1
    fi
    _ptyard_mark '777;ptyard;line;%s;%s' "$_ptyard_token.$_ptyard_number" "${#READLINE_LINE}"
  }

  # After a syntax error, bash runs the later lines of a paste, and `eval` does not. `exec` presses a key for this to
  # hand such a paste to `eval`. One that is only unfinished is read to its end, and may go on to PS2 if that is seen.
  _ptyard_check() {
    local extglob=+O read
    ! shopt -q extglob || extglob=-O
    _ptyard_checked=1
    read=$(BASH_ENV= "$BASH" "$extglob" extglob -nv 2>&1 <<<"$READLINE_LINE"$'\n#_ptyard_read') && return
    [[ $read == *'#_ptyard_read'* && ! $_ptyard_unseen ]] || READLINE_LINE="eval ${READLINE_LINE@Q}"
  }

  for _ptyard_keymap in emacs vi-insert vi-command; do
    builtin bind -m "$_ptyard_keymap" -x '"\e[21;8~": { _ptyard_check && :; } &>/dev/null'
    builtin bind -m "$_ptyard_keymap" -x '"\e[23;8~": { _ptyard_line; } &>/dev/null'
    builtin bind -m "$_ptyard_keymap" '"\e[200~": bracketed-paste-begin'
    builtin bind -m "$_ptyard_keymap" '"\e[24;8~": accept-line'
  done
  unset _ptyard_keymap
  _ptyard_hook
  export -n PS0
fi
