// The keys that ptyard's scripts bind in bash, zsh and fish. They are F10 to F12 with Ctrl, Alt and Shift, because
// nobody presses those, and because fish 4 drops a sequence that is not a real key.

/** Keeps a bash with 0.2.0's marks from running the lines that follow a syntax error. Later marks do so at `submitKey`. */
export const checkKey = "\x1b[21;8~"

/** Asks the shell whether its line is empty. */
export const lineKey = "\x1b[23;8~"

/** Runs the line of `exec`, whatever the user has bound to Enter. */
export const submitKey = "\x1b[24;8~"
