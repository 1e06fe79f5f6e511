# Read by a login shell after its profile. The folders that its caller had ahead of the system's, such as a virtual
# environment's, go first again. The caller's others go last, if the profile has dropped them.
_ptyard_keep_path() {
  local left="$1:" lead=: tail=: is_lead=1 each
  while [ -n "$left" ]; do
    each=${left%%:*} left=${left#*:}
    case $each in
      /bin | /sbin | /usr/bin | /usr/sbin | /usr/local/bin | /usr/local/sbin) is_lead= ;;
      "") continue ;;
    esac
    if [ -n "$is_lead" ]; then lead=$lead$each:; else tail=$tail$each:; fi
  done
  left=$PATH$tail
  while [ -n "$left" ]; do
    each=${left%%:*} left=${left#*:}
    case $lead in *:"$each":*) ;; *) [ -z "$each" ] || lead=$lead$each: ;; esac
  done
  lead=${lead#:}
  PATH=${lead%:}
}

[ -z "${PTYARD_SHELL_PATH+set}" ] || _ptyard_keep_path "$PTYARD_SHELL_PATH"
unset -f _ptyard_keep_path
unset PTYARD_SHELL_PATH

# A plain sh came here from ENV, in place of the user's own file.
if [ -n "${PTYARD_SHELL_THEN+set}" ]; then
  ENV=$PTYARD_SHELL_THEN
  unset PTYARD_SHELL_THEN
  if [ -z "$ENV" ]; then unset ENV; else eval "[ ! -r \"$ENV\" ] || . \"$ENV\""; fi
fi
