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
  # `set -e` waits until the command has been parsed, since a syntax error does not end an interactive shell.
  # So does `set -x`, which would show the `eval`.
  _ptyard_begin() {
    trap '_ptyard_end 130 && :; kill -INT $$' INT
    _ptyard_code= _ptyard_flags=$-
    set +ex
    printf '\033]133;C;ptyard=%s\007' "$_ptyard_token.$_ptyard_number" >/dev/tty
  }

  _ptyard_resume() {
    case $_ptyard_flags in *e*) set -e ;; esac
    case $_ptyard_flags in *x*) set -x ;; esac
    _ptyard_flags=
    return "$_ptyard_status"
  }

  # With no line editor, the shell cannot read a line or take Ctrl-C on a terminal that was left raw.
  _ptyard_end() {
    _ptyard_status=${_ptyard_code:-$1}
    trap - INT
    command -p stty icanon icrnl isig opost </dev/tty || :
    printf '\033]133;D;%s;ptyard=%s\007' "$_ptyard_status" "$_ptyard_token.$_ptyard_number" >/dev/tty
    _ptyard_prompt
    _ptyard_resume && :
    case $- in *e*) return 0 ;; *) return "$_ptyard_status" ;; esac
  }

  # With `command`, an error in the text does not drop the line either. zsh has no such use of it.
  # The code is taken inside `eval`, whose own failure would end the shell under `set -e`, even for `false && true`.
  _ptyard_run='command eval'
  [ -z "${ZSH_VERSION-}" ] || _ptyard_run=eval
  _ptyard_run='{ _ptyard_begin; } >/dev/null 2>&1; '$_ptyard_run' "{ _ptyard_resume && :; } >/dev/null 2>&1; { $_ptyard
}; { _ptyard_code=\$?; } >/dev/null 2>&1"; { _ptyard_end $?; } >/dev/null 2>&1'
  _ptyard_prompt
fi
