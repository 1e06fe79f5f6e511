// In a file of its own, so that only the commands that draw a screen load the emulator.
import { Screen } from "@ptyard/core"

export const { render, toSvg } = Screen
