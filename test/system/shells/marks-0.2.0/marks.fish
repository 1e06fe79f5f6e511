# Makes fish mark its prompts and commands. $_ptyard_token is set. docs/shells.md lists the marks.
set -g _ptyard_number 0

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
end

function _ptyard_prompt --on-event fish_prompt --on-event fish_cancel
    set -g _ptyard_number (math $_ptyard_number + 1)
    _ptyard_mark '7;file://%s%s' $hostname (string escape --style=url -- $PWD)
    _ptyard_mark '133;A;ptyard=%s;shell=fish' $_ptyard_token.$_ptyard_number
end

# `exec` presses a key for this to ask whether the line is empty.
function _ptyard_line
    set -l line (commandline | string collect)
    _ptyard_mark '777;ptyard;line;%s;%s' $_ptyard_token.$_ptyard_number (string length -- "$line")
end

# At Enter, fish keeps a line that is unfinished or wrong, and no event says so.
function _ptyard_submit
    # fish drops tabs from a paste and is slow over a long one, so such a command comes encoded.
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
            commandline -f execute
    end
end

for _ptyard_mode in default insert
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
