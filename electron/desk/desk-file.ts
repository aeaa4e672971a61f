import { z } from 'zod';
import { isDay } from '../../shared/basics/days';
import { Problem } from '../../shared/basics/errors';
import { objectIn, parseJson } from '../../shared/basics/json';
import { textOf } from '../../shared/basics/text';
import { sha256Of } from '../base/hashes';
import { isPublicName } from '../base/names';
import type { DeskState } from './desk-state';

export interface DeskFile extends DeskState {
  /** The machine that wrote it. */
  from: string;
}

const FORMAT = 1;

// Times are compared as text, so each has one spelling.
const time = z.iso.datetime({ precision: 3 });
const machineId = z.hex().length(32);
const digest = z.hash('sha256');
const scope = z.enum(['subtree', 'hosts']);
const count = z.int().min(0);

const CONTENT: z.ZodType<DeskFile> = z
  .object({
    from: machineId,
    optOuts: z.array(
      z.object({
        name: z.string().refine((name) => isPublicName(name) || isPublicName(`www.${name}`)),
        scope,
        reason: z.string(),
        requestedOn: z.string().refine(isDay),
        setAt: time,
        setBy: machineId,
        subtreeAt: time.nullable(),
      }),
    ),
    lifts: z.record(digest, time),
    removals: z.array(z.object({ uid: z.uuid(), nameHash: digest, scope, madeAt: time })),
    machines: z.array(
      z.object({
        uid: machineId,
        name: z.string(),
        exportedAt: time,
        keys: z.array(z.base64url().length(43)),
        origins: z.array(z.url()),
        applied: z.record(
          z.uuid(),
          z.object({
            at: time,
            erased: z.object({ cards: count, probes: count, auditEntries: count }).nullable(),
          }),
        ),
        merged: z.record(machineId, time),
      }),
    ),
  })
  .refine(({ from, machines }) => machines.some(({ uid }) => uid === from));

/** The checksum is of the values, so it outlasts what mail does to line ends. */
export function writeDeskFile(content: DeskFile): string {
  return `${JSON.stringify({ canvassDesk: FORMAT, sha256: sha256Of(JSON.stringify(content)), content }, null, '\t')}\n`;
}

export function readDeskFile(bytes: Uint8Array): DeskFile {
  const refusal = (cause: string): Problem => new Problem('bad-input', `${cause} Nothing was changed.`);
  const text = textOf(bytes);
  const { canvassDesk: format, sha256, content } = objectIn(parseJson(text));
  if (!text.slice(0, 100).includes('"canvassDesk"') && format === undefined)
    throw refusal('This is no desk file. One is made with "canvass desk export", or under Desk → Team.');
  if (typeof format === 'number' && format > FORMAT)
    throw refusal('This desk file was made by a newer release of Canvass. Upgrade to import it.');
  const read = CONTENT.safeParse(content);
  if (!read.success || sha256 !== sha256Of(JSON.stringify(content)))
    throw refusal('This desk file is damaged: it was cut short or changed. Ask for a new one.');
  return read.data;
}
