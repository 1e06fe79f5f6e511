// The keys that ptyard's scripts bind in bash, zsh and fish. They are F10 to F12 with Ctrl, Alt and Shift, because
// nobody presses those, and because fish 4 drops a sequence that is not a real key.

/** Keeps bash from running the lines that follow a syntax error. */
export const checkKey = "\x1b[21;8~"

/**
 * Asks the shell whether its line is empty. If so, the next command has no history expansion, and may have comments.
 */
export const lineKey = "\x1b[23;8~"

/** Runs the line, whatever the user has bound to Enter. */
export const submitKey = "\x1b[24;8~"
