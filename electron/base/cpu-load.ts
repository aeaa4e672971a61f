import { cpus } from 'node:os';
import { sum } from '../../shared/basics/collections';

/** Returns a function that gives the share of all cores' time that was used since it was last called. */
export function cpuLoadMeter(): () => number {
  let last = { idle: 0, all: 0 };
  return () => {
    const times = cpus().map((cpu) => cpu.times);
    const idle = sum(times, (each) => each.idle);
    const all = idle + sum(times, ({ user, nice, sys, irq }) => user + nice + sys + irq);
    const load = all > last.all ? 1 - (idle - last.idle) / (all - last.all) : 0;
    last = { idle, all };
    return load;
  };
}
