# Makes fish mark its prompts and commands. $_ptyard_token is set. docs/internals/marks.md lists the marks.
# A shell that has older marks goes on counting.
set -q _ptyard_number; or set -g _ptyard_number 0

function _ptyard_mark
    printf "\e]$argv[1]\a" $argv[2..-1] >/dev/tty
end

function _ptyard_begin --on-event fish_preexec
    set -g _ptyard_before $status.$status_generation
    set -l line (string sub --length 4096 -- "$argv[1]" | string collect)
    _ptyard_mark '133;C;ptyard=%s;cmdline_url=%s' $_ptyard_token.$_ptyard_number (string escape --style=url -- "$line")
end

# A comment, an assignment or a background job leaves the status of the command before.
# fish's own errors, 2 and 121 to 127, do not count as a new status either, so they always stand.
function _ptyard_end --on-event fish_postexec
    set -l code $status
    if test "$code.$status_generation" = "$_ptyard_before"; and not contains $code 2 121 122 123 124 125 126 127
        set code 0
    end
    _ptyard_mark '133;D;%s;ptyard=%s' $code $_ptyard_token.$_ptyard_number
    _ptyard_leave $code
end

# Sets the shell up for one command of `exec`, and undoes that afterwards, as the same functions in marks.sh do.
function _ptyard_enter --argument-names line
    set -g _ptyard_pagers
    for name in PAGER GIT_PAGER MANPAGER GH_PAGER AWS_PAGER BAT_PAGER PSQL_PAGER SYSTEMD_PAGER
        contains $name PAGER GIT_PAGER; or set -q $name; or continue
        string match --quiet --regex -- "(?<![A-Z_])$name" $line; and continue
        set -e _ptyard_old_$name
        set -qg $name; and set -g _ptyard_old_$name $$name
        set -gx $name cat
        set -a _ptyard_pagers $name
    end
end

function _ptyard_leave --argument-names code
    set -q _ptyard_pagers; or return
    for name in $_ptyard_pagers
        test "$$name" = cat; or continue
        set -l old _ptyard_old_$name
        set -eg $name
        set -q $old; and set -gx $name $$old
    end
    set -e _ptyard_pagers
    test $code -gt 128; or return
    printf '\e[?1049h\e[<99u\e[?1049l\e[<99u\e[>4m\e7\e[r\e8\e[0m\e(B\e>\e[?7;25h' >/dev/tty
    printf '\e[?1;9;1000;1002;1003;1004;1006;1016;2004;2026l' >/dev/tty
end

function _ptyard_prompt --on-event fish_prompt --on-event fish_cancel
    set -g _ptyard_number (math $_ptyard_number + 1)
    _ptyard_mark '7;file://%s%s' $hostname (string escape --style=url -- $PWD)
    _ptyard_mark '133;A;ptyard=%s;shell=fish' $_ptyard_token.$_ptyard_number
end

# `exec` presses a key for this to ask whether the line is empty.
function _ptyard_line
    set -l line (commandline | string collect)
    _ptyard_mark '777;ptyard;line;%s;%s;2' $_ptyard_token.$_ptyard_number (string length -- "$line")
end

# At Enter, fish keeps a line that is unfinished or wrong, and no event says so.
function _ptyard_submit
    # fish drops tabs and leading spaces from a paste, and is slow over a long one, so such a command comes encoded.
    if set -l encoded (commandline | string replace --regex --filter '^#ptyard:' '')
        commandline --replace -- (string unescape --style=url -- $encoded | string collect)
    end
    set -l line (commandline | string collect)
    commandline --is-valid 2>/dev/null
    switch $status
        case 1
            commandline ''
            echo
            _ptyard_begin "$line"
            set -l fish (status fish-path)
            $fish --no-config --no-execute -c "$line"
            _ptyard_mark '133;D;123;ptyard=%s' $_ptyard_token.$_ptyard_number
            _ptyard_prompt
            commandline -f repaint
        case 2
            _ptyard_mark '133;A;k=s'
        case '*'
            # fish would expand an abbreviation that the cursor touches. The history drops the spaces.
            commandline --replace -- "$line  "
            _ptyard_enter "$line"
            commandline -f execute
    end
end

for _ptyard_mode in default insert visual replace replace_one
    if string match --quiet '3.*' $version
        bind -M $_ptyard_mode \e\[23\;8\~ _ptyard_line
        bind -M $_ptyard_mode \e\[24\;8\~ _ptyard_submit
    else
        bind -M $_ptyard_mode ctrl-alt-shift-f11 _ptyard_line
        bind -M $_ptyard_mode ctrl-alt-shift-f12 _ptyard_submit
    end
end

# Handlers run in the order of their definitions, and what the user's print is not the command's output.
for _ptyard_handler in (functions --handlers-type generic | string replace --regex --filter '^fish_postexec ' '')
    test $_ptyard_handler = _ptyard_end; or functions $_ptyard_handler | source
end
set -e _ptyard_mode
set -e _ptyard_handler
