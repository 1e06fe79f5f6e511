# For a shell with no hooks round its commands. Only those of `exec` are marked, which types
#   _ptyard='COMMAND'; eval "$_ptyard_run"
if [ -z "${_ptyard_shell-}" ]; then
  _ptyard_number=0
  _ptyard_status=0
  _ptyard_tab=$(printf '\t')

  _ptyard_prompt() {
    _ptyard_number=$((_ptyard_number + 1))
    printf '\033]777;ptyard;folder;%s\007' "${PWD-}" >/dev/tty
    printf '\033]133;A;ptyard=%s;shell=sh\007' "$_ptyard_token.$_ptyard_number" >/dev/tty
  }

  # Ctrl-C makes the shell drop the rest of its line, and the end mark with it.
  _ptyard_begin() {
    trap '_ptyard_end 130; kill -INT $$' INT
    printf '\033]133;C;ptyard=%s\007' "$_ptyard_token.$_ptyard_number" >/dev/tty
    return "$_ptyard_status"
  }

  _ptyard_end() {
    _ptyard_status=$1
    trap - INT
    printf '\033]133;D;%s;ptyard=%s\007' "$1" "$_ptyard_token.$_ptyard_number" >/dev/tty
    _ptyard_prompt
    return "$1"
  }

  # With `command`, an error in the text does not drop the line either. zsh has no such use of it.
  _ptyard_run='command eval'
  [ -z "${ZSH_VERSION-}" ] || _ptyard_run=eval
  _ptyard_run='{ _ptyard_begin && :; } 2>/dev/null; '$_ptyard_run' "$_ptyard"; { _ptyard_end $?; } 2>/dev/null'
  _ptyard_prompt
fi
