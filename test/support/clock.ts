import { setImmediate as turn } from 'node:timers/promises';

/** A clock that moves only when it is told to. */
export function manualClock() {
  let time = 0;
  /** The times at which timers are due, the soonest last. */
  const dues = [];
  const timers = new Map();
  function set(ms, timer) {
    const due = time + ms;
    if (!timers.has(due)) {
      dues.splice(dues.findLastIndex((other) => other > due) + 1, 0, due);
      timers.set(due, []);
    }
    timers.get(due).push(timer);
    return () => void (timer.action = null);
  }
  return {
    now: () => time,
    wall: () => time,
    after: (ms, action) => set(ms, { action }),
    every: (ms, action) => set(ms, { action, everyMs: ms }),
    sleep: (ms) => new Promise<void>((action) => set(ms, { action })),
    /** Fires the timers in their order, and lets promises settle after each moment. */
    async advance(ms) {
      const end = time + ms;
      for (await turn(); dues.at(-1) <= end; await turn()) {
        time = dues.pop();
        const due = timers.get(time);
        timers.delete(time);
        for (const timer of due) {
          if (timer.action && timer.everyMs) set(timer.everyMs, timer);
          timer.action?.();
        }
      }
      time = end;
    },
  };
}
