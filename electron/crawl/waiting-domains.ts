import { getOrInsert, sum } from '../../shared/basics/collections';
import type { ProviderWait } from '../../shared/crawls/holds';
import type { Line } from '../fetch/line';
import { DISPATCH } from '../health/tuning';
import type { Target } from '../store/crawl-writer';

/** The domains that wait outside the line of an address or a network. Each is only its line of the list: no claim, lookup or connection. */
export class ParkedDomains {
  count = 0;
  private readonly byLine = new Map<Line, Target[]>();

  get isFull(): boolean {
    return this.count >= DISPATCH.mostParked;
  }

  add(line: Line, target: Target): void {
    getOrInsert(this.byLine, line, () => []).push(target);
    line.parked++;
    this.count++;
  }

  /** Those for which there is room in their line. Call `arrived` once one is in line, or never will be. */
  *due(): Generator<{ target: Target; arrived: () => void }, undefined> {
    for (const [line, targets] of this.byLine) {
      while (targets.length > 0 && line.room > line.parked - targets.length) {
        this.count--;
        yield { target: targets.shift() as Target, arrived: () => line.parked-- };
      }
      if (line.parked === 0) this.byLine.delete(line);
    }
  }

  /** Takes out the domains of some lines. */
  take(isTaken: (line: Line) => boolean): Target[] {
    return [...this.byLine].flatMap(([line, targets]) => {
      if (!isTaken(line)) return [];
      line.parked -= targets.length;
      this.count -= targets.length;
      return targets.splice(0);
    });
  }
}

interface Outlook {
  now: number;
  /** The factor by which the number of domains met so far will still grow. The rest of a list favours the same providers. */
  growth: number;
  requestsADomain: number;
}

/** The waits for providers, the one with the most domains first. An address that waits for its network is counted with that. */
export function providerWaits(lines: Line[], { now, growth, requestsADomain }: Outlook): ProviderWait[] {
  const groups = new Map<Line, Line[]>();
  for (const line of lines) {
    const { network } = line;
    getOrInsert(groups, network && stateOf(network) !== 'busy' ? network : line, () => []).push(line);
  }
  const waits = [...groups].map(([line, members]) => {
    const { scope, pace, cdn, started } = line;
    const domains = sum(members, ({ waiting, parked }) => waiting + parked);
    const requests = (domains + (growth - 1) * (domains + started)) * requestsADomain;
    const resumesAt = Math.max(now, Math.min(scope.surge?.testAt ?? now, scope.givesUpAt(domains)));
    return {
      state: stateOf(line),
      cdn,
      domains,
      seconds: (resumesAt - now + pace.msFor(requests, resumesAt)) / 1_000,
      stoppedSeconds: (now - (scope.surge?.since ?? now)) / 1_000,
      testInSeconds: Math.max(0, (scope.surge?.testAt ?? now) - now) / 1_000,
    };
  });
  return waits.sort((one, other) => other.domains - one.domains);
}

function stateOf({ scope, pace }: Line): ProviderWait['state'] {
  return scope.surge ? 'stopped' : pace.rate < pace.refusedRate ? 'slowed' : 'busy';
}
