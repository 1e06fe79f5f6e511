// The keys that ptyard's scripts bind in bash, zsh and fish. They are F11 and F12 with Ctrl, Alt and Shift, because
// nobody presses those, and because fish 4 drops a sequence that is not a real key.

/** Asks the shell whether its line is empty. */
export const lineKey = "\x1b[23;8~"

/** Runs the line of `exec`, whatever the user has bound to Enter. */
export const submitKey = "\x1b[24;8~"
