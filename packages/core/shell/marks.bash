# Makes bash mark its prompts and commands. $_ptyard_token is set. docs/shells.md lists the marks.
# Before 5.1, bash has no list of prompt commands, and takes a paste for typing.
if ((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] >= 501)) && [[ -o emacs || -o vi ]]; then
  _ptyard_shell=bash
  _ptyard_number=0
  _ptyard_ended=
  # The braces keep `set -x` quiet, and `&& :` keeps `set -e` and ERR traps out of it.
  _ptyard_first=$'{ _ptyard_end && :; } 2>/dev/null\n'
  _ptyard_last='{ _ptyard_prompt; } 2>/dev/null'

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

  _ptyard_hook() {
    local own=${PROMPT_COMMAND-}
    PROMPT_COMMAND[0]=$_ptyard_first${own//"$_ptyard_first"/$':\n'}
  }

  # Runs after the user's prompt command, which may have set the prompts anew.
  _ptyard_prompt() {
    local status=$? input=$'\001\e]133;B\a\002' more=$'\001\e]133;A;k=s\a\002'
    [[ $_ptyard_ended ]] || _ptyard_mark '133;D;%s;ptyard=%s' "$status" "$_ptyard_token.$_ptyard_number"
    [[ ! ${_ptyard_histexpand-} ]] || set -H
    _ptyard_ended= _ptyard_histexpand=
    [[ ${PROMPT_COMMAND-} == "$_ptyard_first"* ]] || _ptyard_hook
    local id=$_ptyard_token.$((++_ptyard_number))
    PS0=${PS0-} PS1=${PS1-} PS2=${PS2-}
    PS0=${PS0//"${_ptyard_begin-}"}
    _ptyard_begin="\\e]133;C;ptyard=$id\\a"
    PS0+=$_ptyard_begin
    PS1=${PS1//"$input"}$input
    PS2=${PS2//"$more"}
    PS2=$more${PS2//"$input"}$input
    local folder=${PWD//%/%25} shell=bash
    folder=${folder//$'\n'/%0A}
    [[ -o emacs || -o vi ]] || shell=none
    _ptyard_mark '7;file://%s%s\a\e]133;A;ptyard=%s;shell=%s' "${HOSTNAME-}" "${folder//[[:cntrl:]]/?}" "$id" "$shell"
  }

  # `exec` presses the first key below to ask whether the line is empty. Its command then has no history expansion.
  _ptyard_line() {
    if [[ ! $READLINE_LINE && -o histexpand ]]; then
      set +H
      _ptyard_histexpand=1
    fi
    _ptyard_mark '777;ptyard;line;%s;%s' "$_ptyard_token.$_ptyard_number" "${#READLINE_LINE}"
  }

  for _ptyard_keymap in emacs vi-insert vi-command; do
    builtin bind -m "$_ptyard_keymap" -x '"\e[23;8~": { _ptyard_line; } 2>/dev/null'
    builtin bind -m "$_ptyard_keymap" '"\e[200~": bracketed-paste-begin'
    builtin bind -m "$_ptyard_keymap" '"\e[24;8~": accept-line'
  done
  unset _ptyard_keymap
  [[ ${PROMPT_COMMAND-} == "$_ptyard_first"* ]] || _ptyard_hook
  [[ ${PROMPT_COMMAND[*]} == *"$_ptyard_last"* ]] || PROMPT_COMMAND+=("$_ptyard_last")
  export -n PS0
fi
