/** An object without its undefined fields. */
export const withoutUndefined = <A extends object>(fields: A) =>
  // Dropping the undefined fields is what the type says; `fromEntries` cannot.
  Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined)) as {
    [K in keyof A]?: Exclude<A[K], undefined>
  }
