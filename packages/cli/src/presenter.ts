import * as CliOutput from "effect/cli/CliOutput"
import * as Effect from "effect/Effect"
import { usesColor, warn } from "./output.ts"

/** Help goes to stdout when it was asked for. After a mistake, stderr gets the cause and the usage line only. */
export const presenter: CliOutput.Presenter = {
  present: (event) =>
    Effect.sync(() => {
      if (event._tag === "Version") {
        process.stdout.write(`${event.version}\n`)
        return
      }
      if (event._tag === "Help") {
        const stream = event.reason === "Requested" ? process.stdout : process.stderr
        // A toggle's optional value is only there to steer the parser.
        const flags = event.helpDoc.flags.map((flag) => ({ ...flag, type: flag.type.replace("[=boolean]", "boolean") }))
        stream.write(
          `${CliOutput.defaultFormatter({ colors: usesColor(stream) }).formatHelpDoc({ ...event.helpDoc, flags })}\n`,
        )
        return
      }
      for (const { message } of event.errors)
        warn(message.replace(/\.?\s*\n\s*(?=Did you mean)/, ". ").replace(/\s*\n\s*/g, " "))
      process.stderr.write(`usage: ${event.helpDoc.usage}\nsee "${event.commandPath.join(" ")} --help"\n`)
    }),
}
