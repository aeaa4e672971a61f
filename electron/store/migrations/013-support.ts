export const support = `
-- When probes ran, with no name or result, so that an abuse ticket can be answered from its time.
CREATE TABLE probe_runs (
  id INTEGER PRIMARY KEY,
  uid TEXT NOT NULL UNIQUE,
  started_at TEXT NOT NULL,
  ended_at TEXT NOT NULL,
  requests INTEGER NOT NULL
) STRICT;

-- The machine is retired while its latest file has this version, or an earlier one.
ALTER TABLE colleagues ADD COLUMN retired_through INTEGER;

-- A case names the removals that were made for it.
UPDATE cases SET history = (
  SELECT json_group_array(json(iif(removal IS NULL, value, json_insert(value, '$.removal', removal))) ORDER BY key)
  FROM (
    SELECT key, value, (
      SELECT iif(made_at = at, uid, NULL) FROM removals
      WHERE value ->> 'action' = 'removed' AND at <= value ->> 'at' AND name_hash IN (
        sha256(uid || ' ' || coalesce(value ->> 'name', '')), sha256(uid || ' ' || coalesce(substr(value ->> 'name', 5), ''))
      ) ORDER BY removals.id DESC
    ) AS removal FROM json_each(history)
  )
);
`;
