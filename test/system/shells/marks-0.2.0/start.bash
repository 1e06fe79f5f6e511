# What bash reads at its start, in place of the user's files: it reads those as bash would have, then adds the marks.
_ptyard_token=$PTYARD_SHELL_TOKEN
_ptyard_start=$PTYARD_SHELL_START
_ptyard_folder=${BASH_SOURCE[0]%/*}
unset PTYARD_SHELL_TOKEN PTYARD_SHELL_START

# A login shell reads a file of our choice only in POSIX mode, through ENV. This undoes both.
if [[ -o posix ]]; then
  set +o posix
  shopt -u inherit_errexit 2>/dev/null
  unset ENV
  [[ -z ${PTYARD_SHELL_ENV+set} ]] || export ENV=$PTYARD_SHELL_ENV
  unset PTYARD_SHELL_ENV
  [[ $HISTFILE != ~/.sh_history ]] || HISTFILE=~/.bash_history
  [[ $MAILCHECK != 600 ]] || MAILCHECK=60
fi

case $_ptyard_start in
  login)
    [[ ! -r /etc/profile ]] || . /etc/profile
    if [[ -r ~/.bash_profile ]]; then
      . ~/.bash_profile
    elif [[ -r ~/.bash_login ]]; then
      . ~/.bash_login
    elif [[ -r ~/.profile ]]; then
      . ~/.profile
    fi
    . "$_ptyard_folder/path.sh"
    ;;
  rc) [[ ! -r ~/.bashrc ]] || . ~/.bashrc ;;
  file:*) [[ ! -r ${_ptyard_start#file:} ]] || . "${_ptyard_start#file:}" ;;
esac

if [[ -n $_ptyard_token ]]; then
  . "$_ptyard_folder/marks.bash"
  . "$_ptyard_folder/marks.sh"
fi
unset _ptyard_start _ptyard_folder
