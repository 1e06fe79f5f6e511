# zsh reads this first, since ZDOTDIR points here. It gives that back, so that zsh goes on to the user's own files.
typeset -g _ptyard_token=$PTYARD_SHELL_TOKEN _ptyard_folder=${ZDOTDIR:h}
unset ZDOTDIR
[[ -z ${PTYARD_SHELL_ZDOTDIR+set} ]] || export ZDOTDIR=$PTYARD_SHELL_ZDOTDIR
[[ $PTYARD_SHELL_START != none ]] || unsetopt rcs
unset PTYARD_SHELL_TOKEN PTYARD_SHELL_START PTYARD_SHELL_ZDOTDIR

_ptyard_load() {
  [[ -z ${PTYARD_SHELL_PATH+set} ]] || source "$_ptyard_folder/path.sh"
  if [[ -n $_ptyard_token ]]; then
    source "$_ptyard_folder/marks.zsh"
    source "$_ptyard_folder/marks.sh"
  fi
  [[ -z ${_ptyard_shell-} ]] || _ptyard_prompt
  unset _ptyard_folder
  unfunction _ptyard_load
}

# It runs before the first prompt. A hook would too, but the user's files may replace the lists of hooks.
zmodload zsh/sched && sched +0 _ptyard_load

[[ ! -o rcs || ! -r ${ZDOTDIR-$HOME}/.zshenv ]] || source "${ZDOTDIR-$HOME}/.zshenv"
