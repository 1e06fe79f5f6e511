# Makes zsh mark its prompts and commands. $_ptyard_token is set. docs/shells.md lists the marks.
if [[ -o zle ]]; then
  typeset -g _ptyard_shell=zsh _ptyard_number=0 _ptyard_eol= _ptyard_histchars= _ptyard_comments=

  _ptyard_mark() {
    builtin printf "\e]$1\a" "${@:2}" >/dev/tty
  }

  # Sets the caller's `escaped`.
  _ptyard_escape() {
    emulate -L zsh -o extended_glob
    local MATCH MBEGIN MEND
    escaped=${1//(#m)[%;[:cntrl:]]/%${(l:2::0:)$(([##16]#MATCH))}}
  }

  # Undoes what `_ptyard_line` has set for the command of `exec`.
  _ptyard_restore() {
    histchars=${_ptyard_histchars:-$histchars}
    [[ -z $_ptyard_comments ]] || unsetopt interactive_comments
    _ptyard_histchars= _ptyard_comments=
  }

  # `emulate -L` would undo what `_ptyard_restore` does, so it has a function to itself.
  # A command substitution is parsed again when it runs, so its comments must last until the end.
  _ptyard_begin() {
    histchars=${_ptyard_histchars:-$histchars}
    _ptyard_histchars=
    [[ ${1-} == *('$('|'<('|'`')* ]] || _ptyard_restore
    () {
      emulate -L zsh
      local escaped
      _ptyard_escape "${${1:-$3}[1,4096]}"
      _ptyard_mark '133;C;ptyard=%s;cmdline_url=%s' "$_ptyard_token.$_ptyard_number" "$escaped"
    } "$@"
  } 2>/dev/null

  # It returns 0, since a hook that fails ends the shell under `set -e`. zsh gives each hook the command's $?.
  _ptyard_end() {
    _ptyard_mark '133;D;%s;ptyard=%s' "$?" "$_ptyard_token.$_ptyard_number"
    _ptyard_restore
  } 2>/dev/null

  # The same at the start of the user's `precmd`, which runs before the hooks and needs $? passed on.
  _ptyard_end_first() {
    local code=$?
    _ptyard_mark '133;D;%s;ptyard=%s' "$code" "$_ptyard_token.$_ptyard_number"
    return $code
  } 2>/dev/null

  # Runs after the user's hooks, which may have set the prompts anew.
  _ptyard_prompt() {
    local shell=none
    [[ ! -o zle ]] || shell=zsh
    if [[ -o prompt_percent ]]; then
      local input=$'%{\e]133;B\a%}' more=$'%{\e]133;A;k=s\a%}'
    else
      local input= more=
    fi
    emulate -L zsh
    local id=$_ptyard_token.$((++_ptyard_number)) escaped keymap
    # The output ends before any hook of the user's prints, and before zsh marks a line without an end.
    precmd_functions=(_ptyard_end ${precmd_functions:#_ptyard_(end|prompt)} _ptyard_prompt)
    preexec_functions=(${preexec_functions:#_ptyard_begin} _ptyard_begin)
    if ((${+functions[precmd]})) && [[ $functions[precmd] != *_ptyard_end* ]]; then
      functions[precmd]=$'_ptyard_end_first && :\n'$functions[precmd]
    fi
    if [[ $input ]]; then
      PROMPT_EOL_MARK=${${PROMPT_EOL_MARK-%B%S%#%s%b}#"$_ptyard_eol"}
      _ptyard_eol=$'%{\e]133;D;%?;ptyard='$id$'\a%}'
      PROMPT_EOL_MARK=$_ptyard_eol$PROMPT_EOL_MARK
      PS1=${PS1//"$input"}$input
      PS2=$more${${PS2//"$more"}//"$input"}$input
    fi
    for keymap in emacs viins vicmd main; do
      bindkey -M $keymap '\e[23;8~' _ptyard_line '\e[24;8~' .accept-line
    done
    _ptyard_escape "$PWD"
    _ptyard_mark '7;file://%s%s\a\e]133;A;ptyard=%s;shell=%s' "$HOST" "$escaped" "$id" "$shell"
  } 2>/dev/null

  # `exec` presses a key for this to ask whether the line is empty. Its command then has no history expansion,
  # and may have comments.
  _ptyard_line() {
    if [[ -z $BUFFER && -z $_ptyard_histchars ]]; then
      _ptyard_histchars=$histchars
      histchars=$'\1\2#'
      [[ -o interactive_comments ]] || _ptyard_comments=1
      setopt interactive_comments
    fi
    _ptyard_mark '777;ptyard;line;%s;%s' "$_ptyard_token.$_ptyard_number" "${#BUFFER}"
  } 2>/dev/null

  zle -N _ptyard_line
  typeset -ga precmd_functions preexec_functions
  precmd_functions+=(_ptyard_prompt)
fi
