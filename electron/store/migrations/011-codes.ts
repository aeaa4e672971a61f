/** A removal in a format 4 case has its name and counts only in the sentence that describes it. */
export function removalIn(text: string): string | null {
  const [, ...parts] =
    /^Removed ([\d,]+) .*?, ([\d,]+) .*? and ([\d,]+) .*? for ([\w.-]*\w)/.exec(text) ?? [];
  const [cards, probes, auditEntries] = parts.map((count) => Number(count.replaceAll(',', '')));
  return parts[3] ? JSON.stringify({ name: parts[3], cards, probes, auditEntries }) : null;
}

export const codes = `
-- 1 if a removal has erased the visit's pages and its reason.
ALTER TABLE visits ADD COLUMN is_redacted INTEGER NOT NULL DEFAULT 0;
UPDATE visits SET is_redacted = 1 WHERE reason = 'A part was removed on request.' AND urls = '[]';

WITH told AS MATERIALIZED (
  SELECT removal_in(value ->> 'text') AS removal, value ->> 'at' AS at FROM cases, json_each(history)
  WHERE value ->> 'action' = 'removed' AND value ->> 'name' IS NULL
), matched AS MATERIALIZED (
  SELECT json_remove(removal, '$.name') AS erased, (
    SELECT id FROM removals WHERE removals.at <= told.at AND name_hash IN (
      sha256(uid || ' ' || (removal ->> 'name')), sha256(uid || ' ' || substr(removal ->> 'name', 5))
    ) ORDER BY id DESC
  ) AS id FROM told WHERE removal IS NOT NULL
)
UPDATE removals SET erased = matched.erased FROM matched WHERE matched.id = removals.id AND removals.erased IS NULL;

UPDATE cases SET history = (
  SELECT json_group_array(json(CASE
    WHEN value ->> 'action' = 'removed' THEN json_insert(value, '$.name', removal_in(value ->> 'text') ->> 'name')
    WHEN value ->> 'action' = 'signature-checked' AND value ->> 'text' GLOB 'Checked a signature. Not ours*'
      THEN json_insert(value, '$.verdict', 'not-ours')
    ELSE value END) ORDER BY key) FROM json_each(history)
);

UPDATE removals SET made_at = at WHERE made_at IS NULL;
UPDATE editions SET analysis = '{"findings":[],"sight":null,"funnel":null}' WHERE analysis IS NULL;
UPDATE saved_probes SET result = json_set(result, '$.domain', without_password(result ->> 'domain'));
`;
