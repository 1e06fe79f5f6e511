// This type has a file of its own, so that the public types do not need @types/node.

/** A command whose standard input and output lead to `ptyard daemon proxy` on another machine. */
export interface ProxyCommand {
  /** The program and its arguments. */
  readonly argv: ReadonlyArray<string>
  /** What to call that machine in messages. Default: the program. */
  readonly host?: string | undefined
  /** Let the first connection ask for a password on the terminal, and wait for it without limit. */
  readonly prompts?: boolean | undefined
}
