import { expect, test } from 'vitest';
import { openDatabase } from '../../electron/store/database';
import { TABLE_POLICIES } from '../../electron/store/table-policies';
import { FACTS } from '../../shared/cards/cards';

const db = openDatabase(':memory:');
const columnsOf = (table) => db.prepare('SELECT name, type FROM pragma_table_info(?)').all(table);

test('every table has a policy', () => {
  const tables = db
    .prepare(
      `SELECT name FROM pragma_table_list WHERE type IN ('table', 'virtual') AND name NOT LIKE 'sqlite_%'`,
    )
    .pluck()
    .all();
  expect(TABLE_POLICIES.map(([table]) => table).sort()).toEqual(tables.sort());
});

test.each(TABLE_POLICIES)(
  'each column of %s that can hold text has one fate in a removal',
  (table, policy) => {
    const { anonymous = [], erased = [], record = [], erase } = policy;
    const declared = [...anonymous, ...erased, ...record];
    const columns = columnsOf(table);
    const expected = columns.filter(
      ({ name, type }) => !/INTEGER|REAL/.test(type) || declared.includes(name),
    );
    expect(declared.sort()).toEqual(expected.map(({ name }) => name).sort());
    expect(erase !== undefined).toBe(erased.length > 0);
  },
);

test('a parent is restored before its children', () => {
  const order = TABLE_POLICIES.map(([table]) => table);
  const late = order.flatMap((table, place) =>
    db
      .prepare('SELECT "table" FROM pragma_foreign_key_list(?)')
      .pluck()
      .all(table)
      .filter((parent) => order.indexOf(parent) > place),
  );
  expect(late).toEqual([]);
});

test('the facts and the columns of cards are the same', () => {
  const own = [
    'id',
    'crawl_id',
    'rank_range',
    'rank',
    'domain',
    'name',
    'fetched_at',
    'standing',
    'group_number',
    'endpoint',
    'protocol_version',
    'sha256',
  ];
  expect(
    columnsOf('cards')
      .map(({ name }) => name)
      .sort(),
  ).toEqual([...own, ...FACTS.map(({ column }) => column)].sort());
});
