let waited: Promise<void> | null = null;

/**
 * Resolves once the event loop has served every socket that is ready. All waiting callers continue together, and the same
 * code run many times in a row takes less CPU than it does between handshakes, which empty the caches.
 */
export function afterIo(): Promise<void> {
  return (waited ??= new Promise((resolve) =>
    setImmediate(() => {
      waited = null;
      resolve();
    }),
  ));
}
