// The keys that ptyard's scripts bind in bash, zsh and fish. They are F11 and F12 with Ctrl, Alt and Shift:
// nobody presses those, and fish 4 drops a sequence that is no key.

/** Asks whether the line is empty. If it is, the next command has no history expansion. */
export const lineKey = "\x1b[23;8~"

/** Runs the line, whatever the user has bound to Enter. */
export const submitKey = "\x1b[24;8~"
