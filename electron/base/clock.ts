export type Cancel = () => void;

/** Whatever attributes failures or paces requests is handed one, so that it can be tested without waiting. */
export interface Clock {
  /** Milliseconds that never go back, on the scale of `performance.now()`. */
  now: () => number;
  wall: () => number;
  after: (ms: number, action: () => void) => Cancel;
  every: (ms: number, action: () => void) => Cancel;
  sleep: (ms: number) => Promise<void>;
}

/** The machine's steady clock, which every process reads alike. It begins again when the machine does. */
export const machineClock: Pick<Clock, 'now' | 'wall'> = {
  now: () => Number(process.hrtime.bigint() / 1000n) / 1000,
  wall: () => Date.now(),
};

export const systemClock: Clock = {
  now: () => performance.now(),
  wall: () => Date.now(),
  after: (ms, action) => {
    const timer = setTimeout(action, ms);
    return () => clearTimeout(timer);
  },
  every: (ms, action) => {
    const timer = setInterval(action, ms);
    return () => clearInterval(timer);
  },
  sleep: (ms) => new Promise((resolve) => setTimeout(resolve, ms)),
};
