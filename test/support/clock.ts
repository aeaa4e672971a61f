import { setImmediate as turn } from 'node:timers/promises';

/** A clock that moves only when it is told to. */
export function manualClock() {
  let time = 0;
  const timers = new Set<{ due: number; action: () => void; everyMs?: number }>();
  const set = (timer) => {
    timers.add(timer);
    return () => void timers.delete(timer);
  };
  return {
    now: () => time,
    wall: () => time,
    after: (ms, action) => set({ due: time + ms, action }),
    every: (ms, action) => set({ due: time + ms, action, everyMs: ms }),
    sleep: (ms) => new Promise<void>((action) => set({ due: time + ms, action })),
    /** Fires the timers in their order, and lets promises settle after each. */
    async advance(ms) {
      const end = time + ms;
      for (;;) {
        await turn();
        const [next] = [...timers].sort((one, other) => one.due - other.due);
        if (!next || next.due > end) break;
        time = next.due;
        if (next.everyMs) next.due += next.everyMs;
        else timers.delete(next);
        next.action();
      }
      time = end;
    },
  };
}
