import type { Actor } from "../actor/actor.ts"
import type { Input } from "../input.ts"

/** Types for `exec`, and knows whether anyone else has typed since. If nobody has, the shell's line is empty. */
export const makeKeyboard = (actor: Actor, input: Input) => {
  const { view } = actor
  /** How many inputs and answers to queries the run had after the last press. */
  let last = { run: 0, inputs: 0, answers: 0 }
  const accounted = () => (last.run === view.info.run ? last : { inputs: 0, answers: 0 })
  const typedLast = () => view.run.typed.inputs === accounted().inputs && !actor.hasQueuedInput()

  return {
    /** Types at once. `command` is what the keys make the shell run. */
    press: (keys: string, command?: string): void => {
      const { inputs, answers } = view.run.typed
      last = { run: view.info.run, inputs: inputs + 1, answers }
      input.pressAndRemember(keys, command)
    },
    /** No person or program has typed since the last press. */
    typedLast,
    /** Since the last press nobody has typed, and the terminal has answered no query. */
    isUndisturbed: (): boolean => typedLast() && view.run.typed.answers === accounted().answers,
    /** The terminal's answers so far have been read by whoever asked. */
    acceptAnswers: (): void => {
      last = { ...last, answers: view.run.typed.answers }
    },
    /** The line may hold an answer to a query after all. */
    doubtAnswers: (): void => {
      last = { ...last, answers: NaN }
    },
    /** The line may hold someone's typing after all. */
    doubtInputs: (): void => {
      last = { ...last, inputs: NaN }
    },
  }
}

export type Keyboard = ReturnType<typeof makeKeyboard>
