import { LaplaceError } from '../base/errors.js'

/** Long enough to repay a table, and short enough that the slowest scale holds the thread only briefly. */
const SLICE_VALUES = 2 ** 16
/** Half a frame at 60 Hz. */
const TURN_MILLISECONDS = 8

export function checkNotAborted(signal: AbortSignal | undefined): void {
  if (signal?.aborted) throw new LaplaceError('ABORTED', 'The release was aborted.', { cause: signal.reason })
}

/** Lets timers, input and painting have their turn. `setTimeout` would do it too, but browsers delay it. */
function yieldToEventLoop(): Promise<void> {
  const { setImmediate } = globalThis as { setImmediate?: (callback: () => void) => unknown }
  return new Promise((resolve) => {
    if (setImmediate) {
      setImmediate(resolve)
    } else if (typeof MessageChannel === 'function') {
      const { port1, port2 } = new MessageChannel()
      port1.onmessage = () => resolve(port1.close())
      port2.postMessage(undefined)
    } else {
      setTimeout(resolve)
    }
  })
}

/** Calls `work` on slice after slice of `length` values, yielding whenever it has had the thread for a turn. */
export async function inSlices(
  length: number,
  signal: AbortSignal | undefined,
  work: (start: number, end: number) => void,
): Promise<void> {
  let turnStart = Date.now()
  for (let start = 0, slices = 1; start < length; start += SLICE_VALUES, slices++) {
    work(start, Math.min(start + SLICE_VALUES, length))
    // Some runtimes stop the clock while code runs, so the first slice and every sixteenth after it end a turn too.
    if (start + SLICE_VALUES < length && (slices % 16 === 1 || Date.now() - turnStart >= TURN_MILLISECONDS)) {
      await yieldToEventLoop()
      turnStart = Date.now()
    }
    checkNotAborted(signal)
  }
}
