import { parseJson } from '../../shared/basics/json';
import { OVERLAP_MS, isPublished, type KeyRecord, type KeyRing } from './key-ring';

export interface RingMerge {
  /** For the operator, if the key that signs changes, or is not the backup's. */
  note: string | null;
  apply: () => void;
}

/**
 * Imports a backup's keys, and drops none. Its current key is the published one, so it wins unless this ring has
 * signed. A command is never taken from a backup, since that would run what a file says.
 */
export function mergeRing(ring: KeyRing, fileOf: (name: string) => Buffer | undefined): RingMerge {
  const { purpose } = ring;
  const known = ring.records();
  const added = ((parseJson(String(fileOf(`${purpose}.json`))) ?? []) as KeyRecord[]).filter(
    ({ id }) => /^[\w-]{43}$/.test(id) && !known.some((record) => record.id === id),
  );
  const pemsOf = (records: KeyRecord[]): Map<string, Buffer> =>
    new Map(
      records.flatMap(({ id }) => {
        const pem = fileOf(`${purpose}-${id}.pem`);
        return pem ? [[id, pem] as const] : [];
      }),
    );
  // A private half that has gone missing comes back.
  const returning = pemsOf(ring.describeLoss() ? known.filter(isPublished) : []);
  if (added.length === 0)
    return { note: null, apply: () => returning.size > 0 && ring.replace(known, returning) };
  const pems = pemsOf(added);
  const current = added.find(({ retiredAt }) => retiredAt === null);
  const isUsable = current !== undefined && pems.has(current.id);
  // A key that was rotated away must not sign again only because its successor is lost.
  const [lastLost] = known.length === 0 ? ring.lost() : [];
  const isOutdated = lastLost !== undefined && !added.some(({ id }) => id === lastLost.id);
  const wins = isUsable && !isOutdated && known.every(({ hasSigned }) => hasSigned === false);

  const now = new Date().toISOString();
  const unpublished = new Date(Date.now() - OVERLAP_MS).toISOString();
  const theirs = added.map((record) => ({
    ...record,
    command: null,
    commandPath: undefined,
    retiredAt: !pems.has(record.id) ? unpublished : record === current && !wins ? now : record.retiredAt,
    awaitsCommand: record.awaitsCommand || (record === current && Boolean(record.command)),
  }));
  const records = wins
    ? [...theirs, ...known.map((record) => ({ ...record, retiredAt: unpublished, hasSigned: false }))]
    : [...known, ...theirs];

  const key = `The backup's ${purpose} key, ${current?.id.slice(0, 8)}…,`;
  const remedy = current?.command
    ? `It came from a command, which is not restored. To sign with it again: canvass identity rotate --key ${purpose} --key-command "…"`
    : isOutdated
      ? `The backup lacks the later key ${lastLost.id.slice(0, 8)}…, which was lost, so a new one is made. Publish a new site kit.`
      : isUsable
        ? 'The key in this data folder may have signed requests, so it stays in use. Make sure that your site publishes it.'
        : 'The backup does not have its private key. Publish a new site kit.';
  const note = wins
    ? known.length > 0 && `${key} replaces one that was never used.`
    : current && `${key} is kept only as a past key. ${remedy}`;
  return { note: note || null, apply: () => ring.replace(records, new Map([...returning, ...pems])) };
}
