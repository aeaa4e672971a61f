import { domainToUnicode } from 'node:url';
import type { Database } from './sqlite';
import { TABLE_POLICIES } from './table-policies';

/** For each name, the places in the database whose text still has it, or a name below it. It reads every table. */
export function placesNaming(db: Database, names: readonly string[]): Record<string, string[]> {
  const places = Object.fromEntries(names.map((name) => [name, new Set<string>()]));
  const byForm = new Map(names.flatMap((name) => [name, domainToUnicode(name)].map((form) => [form, name])));
  const forms = [...byForm.keys()].map((form) => form.replaceAll('.', '\\.'));
  // In JSON, a line break ends in a letter.
  const pattern = new RegExp(String.raw`(?<=^|[^\w-]|\\[nrt]|%2F)(?:${forms.join('|')})(?![\w-]|\.\w)`, 'gi');
  for (const [table, { place, anonymous = [], erased = [], record = [] }] of TABLE_POLICIES) {
    const columns = [...anonymous, ...erased, ...record].filter(
      (column) => column !== 'files_zip' && column !== 'numbers',
    );
    if (columns.length === 0) continue;
    const rows = db.prepare<[], [number, string]>(
      `SELECT ${place?.includes('#') ? 'id' : 0}, concat_ws(' ', ${columns.join()}) FROM ${table}`,
    );
    for (const [id, text] of rows.raw().iterate())
      for (const [form] of text.matchAll(pattern))
        places[byForm.get(form.toLowerCase()) ?? '']?.add(
          (place ?? `the table ${table}`).replace('#', String(id)),
        );
  }
  return Object.fromEntries(Object.entries(places).map(([name, found]) => [name, [...found]]));
}
