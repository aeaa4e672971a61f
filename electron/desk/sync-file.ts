import { sign, verify, type KeyObject } from 'node:crypto';
import { z } from 'zod';
import { isDay } from '../../shared/basics/days';
import { badInput, Problem } from '../../shared/basics/errors';
import { objectIn, parseJson, stringIn } from '../../shared/basics/json';
import { textOf } from '../../shared/basics/text';
import { sha256Of } from '../base/hashes';
import { isPublicName } from '../base/names';
import { isTooWide, networksIn } from '../base/networks';
import type { OptOutState } from '../store/opt-out-store';
import { jwkOf } from '../identity/keys';

export type Machine = z.infer<typeof machine>;
/** All that the machines of a team share. */
export type SyncFile = z.infer<typeof CONTENT>;

const FORMAT = 2;

const time = z.iso.datetime({ precision: 3 });
/** With room left to count on. */
const version = z
  .int()
  .min(0)
  .max(2 ** 50);
const machineId = z.hex().length(32);
const additionId = z.string().regex(/^[0-9a-f]{24,64}(\/\w+)?$/);
const digest = z.hash('sha256');
const scope = z.enum(['subtree', 'hosts']);
const count = z.int().min(0);

const isNetwork = (name: string): boolean => networksIn(name)[0] === name && !isTooWide(name);
const optOut = z.object({
  name: z.string().refine((name) => isPublicName(name) || isPublicName(`www.${name}`) || isNetwork(name)),
  scope,
  reason: z.string(),
  requestedOn: z.string().refine(isDay),
});
const removals = z.array(z.object({ uid: z.uuid(), nameHash: digest, scope, madeAt: time }));
const activity = z.object({
  kind: z.enum(['crawl', 'probe', 'visit']),
  from: time,
  to: time,
  requests: count.nullable(),
});
const erased = z.object({ cards: count, probes: count, auditEntries: count });
/** The `x` of an Ed25519 JWK. */
const publicKey = z.base64url().length(43);

const machineInEveryFormat = z.object({
  uid: machineId,
  name: z.string(),
  exportedAt: time,
  /** Its current and past ones. */
  keys: z.array(publicKey),
  /** What it has sent as Signature-Agent. */
  origins: z.array(z.url()),
  /** The removals that it has completed, by their `uid`. With `holdsMore`, it has stored something of that site since. */
  applied: z.record(
    z.uuid(),
    z.object({ at: time, erased: erased.nullable(), holdsMore: z.boolean().optional() }),
  ),
});

/** What a machine says of itself. Only it writes this, so its latest word replaces all earlier ones. */
const machine = machineInEveryFormat.extend({
  version,
  /** For each other machine, the version of the file whose content it had merged. */
  merged: z.record(machineId, version),
  /** The networks from which its operator says that it sends. This and the rest are absent from an earlier release's file. */
  addresses: z.array(z.string().refine(isNetwork)).optional(),
  activities: z.array(activity).optional(),
  /** Null if its activities are complete from the start. */
  completeSince: time.nullable().optional(),
  /** It signs its team sync files. */
  syncKey: publicKey.optional(),
});

const CONTENT = z.object({
  /** The machine that wrote it. */
  from: machineId,
  additions: z.array(optOut.extend({ id: additionId, version, madeBy: machineId.nullable() })),
  cancelled: z.record(additionId, version),
  removals,
  machines: z.array(machine),
  /** For each retired machine, the version of its last file. */
  retired: z.record(machineId, version).default({}),
});

/** Format 1 had times for versions, and one addition for each name. It is upgraded as a database of its release is. */
const stamp = time.transform(Date.parse);
const FORMAT_1 = z
  .object({
    from: machineId,
    optOuts: z.array(optOut.extend({ setAt: stamp, setBy: machineId })),
    lifts: z.record(digest, stamp),
    removals,
    machines: z.array(machineInEveryFormat.extend({ merged: z.record(machineId, stamp) })),
  })
  .transform(({ optOuts, lifts, machines, ...rest }) => ({
    ...rest,
    additions: optOuts.map(({ setAt, setBy, ...entry }) => ({
      ...entry,
      id: sha256Of(entry.name),
      version: setAt,
      madeBy: setBy,
    })),
    cancelled: lifts,
    retired: {},
    machines: machines.map((each) => ({ ...each, version: Date.parse(each.exportedAt) })),
  }));

const signedText = (sha256: unknown): Buffer => Buffer.from(`canvass-team-sync ${String(sha256)}`);

/** The checksum is of the values, so it and its signature outlast what mail does to line ends. */
export function writeSyncFile(content: SyncFile, key: KeyObject): string {
  const sha256 = sha256Of(JSON.stringify(content));
  const signature = sign(null, signedText(sha256), key).toString('base64url');
  return `${JSON.stringify({ canvassDesk: FORMAT, sha256, signature, content }, null, '\t')}\n`;
}

/** `isSignedBy` takes the `x` of a public key. */
export function readSyncFile(bytes: Uint8Array): SyncFile & { isSignedBy: (x: string) => boolean } {
  const refusal = (cause: string): Problem => badInput(`${cause} Nothing was changed.`);
  const text = textOf(bytes);
  const { canvassDesk: format, sha256, signature, content } = objectIn(parseJson(text));
  if (!text.slice(0, 100).includes('"canvassDesk"') && format === undefined)
    throw refusal('This is not a team sync file. Ask your colleague to export one.');
  if (typeof format === 'number' && format > FORMAT)
    throw refusal('This team sync file was made by a newer release of Canvass. Upgrade to import it.');
  const { data } = (format === 1 ? FORMAT_1 : CONTENT).safeParse(content);
  if (!data?.machines.some(({ uid }) => uid === data.from) || sha256 !== sha256Of(JSON.stringify(content)))
    throw refusal('This team sync file is damaged: it was cut short or changed. Ask for a new one.');
  const signed = Buffer.from(stringIn(signature) ?? '', 'base64url');
  const isSignedBy = (x: string): boolean =>
    verify(null, signedText(sha256), { key: jwkOf(x), format: 'jwk' }, signed);
  return { ...data, ...withOrdinaryIds(data), isSignedBy };
}

/** Format 9 of the database knew an addition by its name's hash, and old files still do. Migration 14 converts those alike. */
function withOrdinaryIds({ additions, cancelled }: OptOutState): OptOutState {
  const idFor = (id: string, version: number): string =>
    id.length < 64 ? id : sha256Of(id.length === 64 ? `${id}/${version}` : id).slice(0, 32);
  return {
    additions: additions.map((each) => ({ ...each, id: idFor(each.id, each.version) })),
    cancelled: Object.fromEntries(
      Object.entries(cancelled)
        .sort(([, one], [, other]) => one - other)
        .map(([id, through]) => [idFor(id, through), through]),
    ),
  };
}
