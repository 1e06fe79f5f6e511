# Makes zsh mark its prompts and commands. $_ptyard_token is set. docs/internals/marks.md lists the marks.
if [[ -o zle ]]; then
  typeset -g _ptyard_shell=zsh _ptyard_parsing=
  # A shell that has older marks keeps their state.
  typeset -g _ptyard_number=${_ptyard_number-0} _ptyard_eol=${_ptyard_eol-} _ptyard_comments=${_ptyard_comments-}

  _ptyard_mark() {
    builtin printf "\e]$1\a" "${@:2}" >/dev/tty
  }

  # Sets the caller's `escaped`.
  _ptyard_escape() {
    emulate -L zsh -o extended_glob
    local MATCH MBEGIN MEND
    escaped=${1//(#m)[%;[:cntrl:]]/%${(l:2::0:)$(([##16]#MATCH))}}
  }

  # Undoes what `_ptyard_take` has set for the editing and parsing of a line.
  _ptyard_restore() {
    eval "$_ptyard_parsing"
    [[ -z $_ptyard_comments || -n ${1-} ]] || { unsetopt interactive_comments; _ptyard_comments= }
    _ptyard_parsing=
  }

  # `emulate -L` would undo what `_ptyard_restore` does, so it has a function to itself.
  # A command substitution is parsed again when it runs, so its comments must last until the end.
  _ptyard_begin() {
    if [[ ${1-} == *('$('|'<('|'`')* ]]; then _ptyard_restore keep-comments; else _ptyard_restore; fi
    () {
      emulate -L zsh
      local escaped
      _ptyard_escape "${${1:-$3}[1,4096]}"
      _ptyard_mark '133;C;ptyard=%s;cmdline_url=%s' "$_ptyard_token.$_ptyard_number" "$escaped"
    } "$@"
  } 2>/dev/null

  # It returns 0, since a hook that fails ends the shell under `set -e`. zsh gives each hook the command's $?.
  _ptyard_end() {
    local code=$?
    _ptyard_mark '133;D;%s;ptyard=%s' "$code" "$_ptyard_token.$_ptyard_number"
    _ptyard_restore
    _ptyard_leave "$code"
  } 2>/dev/null

  # The same at the start of the user's `precmd`, which runs before the hooks and needs $? passed on.
  _ptyard_end_first() {
    local code=$?
    _ptyard_mark '133;D;%s;ptyard=%s' "$code" "$_ptyard_token.$_ptyard_number"
    _ptyard_leave "$code"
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
      bindkey -M $keymap '\e[23;8~' _ptyard_line '\e[200~\e[201~\e[200~' _ptyard_take '\e[24;8~' .accept-line
    done
    _ptyard_escape "$PWD"
    _ptyard_mark '7;file://%s%s\a\e]133;A;ptyard=%s;shell=%s' "$HOST" "$escaped" "$id" "$shell"
  } 2>/dev/null

  # `exec` presses a key for this to ask whether the line is empty.
  _ptyard_line() {
    _ptyard_mark '777;ptyard;line;%s;%s;2' "$_ptyard_token.$_ptyard_number" "${#BUFFER}"
  } 2>/dev/null

  # Makes a failure under `set -e` end the command rather than the shell. Only an interrupt does that from any depth.
  _ptyard_abort() {
    [[ -o err_exit && $ZSH_SUBSHELL == 0 ]] || return 0
    _ptyard_failed=$1
    _ptyard_mark '133;D;%s;ptyard=%s' "$1" "$_ptyard_token.$_ptyard_number"
    setopt no_local_options no_local_traps no_err_exit
    trap - INT
    builtin kill -INT $$
  }

  # Reads the paste of `exec` straight into the line, so that no widget of the user's sees the text.
  _ptyard_take() {
    local text name
    zle .bracketed-paste text
    # The hook for the end of a line may have modes to put back, so it runs now, while the line is empty.
    ! zle -l zle-line-finish || zle zle-line-finish -w || :
    for name in zle-line-pre-redraw zle-line-finish; do
      zle -l $name || continue
      zle -A $name _ptyard_$name
      zle -D $name
      _ptyard_parsing+="zle -A _ptyard_$name $name; zle -D _ptyard_$name;"
    done
    BUFFER=$text POSTDISPLAY=
    CURSOR=${#BUFFER}

    _ptyard_enter "$text"
    _ptyard_histchars=$histchars histchars=$'\1\2#'
    _ptyard_parsing+='histchars=$_ptyard_histchars;'
    [[ -o interactive_comments ]] || { setopt interactive_comments; _ptyard_comments=1 }
    for name in correct correctall; do
      [[ ! -o $name ]] || { unsetopt $name; _ptyard_parsing+="setopt $name;" }
    done
    # These options for typing act while the command runs. They stay if the command is about them.
    for name in autocd autoresume normstarsilent; do
      [[ -o $name && ${${(L)text}//_} != *${name#no}* ]] || continue
      unsetopt $name
      _ptyard_undo+="; setopt $name"
    done

    [[ ! -o err_exit ]] || return 0
    [[ -o pipe_fail ]] || _ptyard_lax+='; unsetopt pipe_fail'
    [[ $text == *('set -'|setopt|source|'. ')* && $(trap) != *ERR* ]] || return 0
    _ptyard_lax+='; trap - ZERR'
    _ptyard_undo+='; [[ $(trap) != *_ptyard_abort* ]] || trap - ZERR'
    trap '{ _ptyard_abort "$?" "$_" } 2>/dev/null' ZERR
  } 2>/dev/null

  zle -N _ptyard_line
  zle -N _ptyard_take
  typeset -ga precmd_functions preexec_functions
  precmd_functions+=(_ptyard_prompt)
fi
