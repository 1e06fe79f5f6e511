# Sets a shell up for one command of `exec`, whose text is $1. bash and zsh use this part too.
# Each pager is `cat`, unless the command names its variable.
# $_ptyard_undo is run after the command, and $_ptyard_lax as well if the command has turned `set -e` on.
_ptyard_enter() {
  _ptyard_undo=: _ptyard_lax= _ptyard_failed=
  case $- in *e*) ;; *u*) _ptyard_lax='set +e' ;; *) _ptyard_lax='set +eu' ;; esac
  for _ptyard_name in PAGER GIT_PAGER ${MANPAGER+MANPAGER} ${GH_PAGER+GH_PAGER} ${AWS_PAGER+AWS_PAGER} \
    ${BAT_PAGER+BAT_PAGER} ${PSQL_PAGER+PSQL_PAGER} ${SYSTEMD_PAGER+SYSTEMD_PAGER}; do
    case " $1" in *[!A-Z_]"$_ptyard_name"*) continue ;; esac
    eval "_ptyard_had=\${$_ptyard_name+1} _ptyard_old_$_ptyard_name=\${$_ptyard_name-}"
    _ptyard_back="unset $_ptyard_name"
    [ -z "$_ptyard_had" ] || _ptyard_back="$_ptyard_name=\$_ptyard_old_$_ptyard_name"
    _ptyard_undo="$_ptyard_undo; [ \"\${$_ptyard_name-}\" != cat ] || $_ptyard_back"
    export "$_ptyard_name=cat"
  done
}

# Undoes `_ptyard_enter`. $1 is the command's code. A program that a signal has ended could not put the terminal's modes
# back. Entering the alternate screen before leaving it keeps the cursor in place if the main screen was showing.
_ptyard_leave() {
  [ -n "${_ptyard_undo-}" ] || return 0
  case $-${_ptyard_failed:+e} in *e*) eval "$_ptyard_lax" ;; esac
  eval "$_ptyard_undo"
  _ptyard_undo= _ptyard_failed=
  [ "$1" -gt 128 ] || return 0
  printf '\033[?1049h\033[<99u\033[?1049l\033[<99u\033[>4m\0337\033[r\0338\033[0m\033(B\033>\033[?7;25h' >/dev/tty
  printf '\033[?1;9;1000;1002;1003;1004;1006;1016;2004;2026l' >/dev/tty
}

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
    _ptyard_enter "$_ptyard"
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
  # The text is forgotten, so that stray keys in front of the next line cannot make it run again.
  _ptyard_end() {
    _ptyard_status=${_ptyard_code:-$1} _ptyard=
    trap - INT
    command -p stty icanon icrnl isig opost </dev/tty || :
    printf '\033]133;D;%s;ptyard=%s\007' "$_ptyard_status" "$_ptyard_token.$_ptyard_number" >/dev/tty
    _ptyard_leave "$_ptyard_status"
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
