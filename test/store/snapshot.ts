import { join } from 'node:path';
import { cliJson } from '../support/cli';

/** They change with the date, or name the folder. */
const UNSTABLE = new Set(['isOverdue', 'isPublished', 'files']);

/** All that the command line shows of a fixture's data folder. */
export async function snapshotOf(dataDir, fixture, scratch) {
  const commands = {
    crawls: ['status', '--all'],
    cards: ['cards', '1', '--full'],
    search: ['cards', '1', '--search', 'umbrellas'],
    edition: ['report', '--edition', '1', '--out', join(scratch, 'edition')],
    comparison: ['compare', '1', '2'],
    optOuts: ['optout', 'list'],
    optOutHistory: ['optout', 'history'],
    case: ['case', 'show', '1'],
    lookUp: ['lookup', 'shop.demo'],
    keys: ['identity', 'keys'],
    signature: ['was-this-us', join(fixture, 'logged-request.txt')],
    agent: ['visits', 'agent'],
    visit: ['visits', 'log', '1'],
    publishers: ['visits', 'publishers'],
  };
  const snapshot = {};
  for (const [name, command] of Object.entries(commands)) snapshot[name] = await cliJson(dataDir, ...command);
  return JSON.parse(JSON.stringify(snapshot, (key, value) => (UNSTABLE.has(key) ? undefined : value)));
}

export const schemaOf = (db) => db.prepare('SELECT name, sql FROM sqlite_schema ORDER BY name').all();
