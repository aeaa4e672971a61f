const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
/** A wrapper such as npx passes on the Ctrl-C that this process has already had. */
const SAME_KEYPRESS_MS = 300;

/** The first request to stop calls `stopGently`. A second ends the process at once. */
export function onStopSignal(stopGently: () => void): void {
  let firstAt: number | null = null;
  for (const signal of STOP_SIGNALS) {
    process.on(signal, () => {
      if (firstAt === null) stopGently();
      firstAt ??= performance.now();
      if (performance.now() - firstAt > SAME_KEYPRESS_MS) process.exit(130);
    });
  }
}
