// The call by which glibc returns freed memory. By itself, it returns only what is free at the top of its heap.
import type { Ability } from "./libc-ability.ts"

export const trimHeap: Ability<() => void> = {
  does: "returning freed memory",
  loss: "a daemon at rest keeps more of the memory that its busiest moment took",
  only: "linux",
  load: ({ func }) => {
    const mallocTrim = func("int malloc_trim(size_t padding)")
    return () => {
      mallocTrim(0)
    }
  },
}
