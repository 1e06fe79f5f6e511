import { expect, test, vi } from "vitest"
import { makeInputQueue } from "./input-queue.ts"

test("backs off while the program does not read", () => {
  vi.useFakeTimers()
  try {
    const write = vi.fn(() => 0)
    const queue = makeInputQueue(write, () => {})
    queue.push(Buffer.alloc(200_000))
    vi.advanceTimersByTime(2000)
    expect(write.mock.calls.length).toBeLessThan(70)
    write.mockImplementation(({ data }) => Math.min(data.length, 4096))
    vi.advanceTimersByTime(32)
    expect(queue.pending()).toBe(0)
    expect(vi.getTimerCount()).toBe(0)
  } finally {
    vi.useRealTimers()
  }
})
