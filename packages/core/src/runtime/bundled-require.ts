// Some of core's dependencies are CommonJS, and `require` Node's own modules. An ESM bundle has no `require`, so its
// bundler looks for a global one. An entry point with such dependencies imports this module first.
import { createRequire } from "node:module"

/** In a CommonJS bundle, `import.meta` is empty. */
const isInEsmBundle = import.meta.url !== undefined && !/\/runtime\/bundled-require\.[jt]s$/.test(import.meta.url)

if (isInEsmBundle && !("require" in globalThis)) Object.assign(globalThis, { require: createRequire(import.meta.url) })
