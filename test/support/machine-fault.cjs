// Preloaded into every thread of a crawl's process. It has the fault that the file $FAULT_FILE names at the moment.
const { openSync, readSync } = process.getBuiltinModule('node:fs');
const { Socket } = process.getBuiltinModule('node:net');
const { isMainThread } = process.getBuiltinModule('node:worker_threads');

const STALL_MS = 5_500;
// Kept open, since some tests leave the process no descriptor to spare.
const file = openSync(process.env.FAULT_FILE);
const bytes = Buffer.alloc(100);
let fault = {};
let hasStalled = false;

setInterval(() => {
  fault = JSON.parse(bytes.toString('utf8', 0, readSync(file, bytes, 0, bytes.length, 0)) || '{}');
  if (hasStalled || fault.stall !== (isMainThread ? 'main thread' : 'workers')) return;
  hasStalled = true;
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, STALL_MS);
}, 20).unref();

const { now } = Date;
Date.now = () => now() + (fault.clockJumpMs ?? 0);

// Really using up the ports would starve every other test on the machine.
const { connect } = Socket.prototype;
Socket.prototype.connect = function (...args) {
  if (!fault.hasNoPorts) return connect.apply(this, args);
  const error = Object.assign(new Error('connect EADDRNOTAVAIL'), { code: 'EADDRNOTAVAIL' });
  process.nextTick(() => this.destroy(error));
  return this;
};
