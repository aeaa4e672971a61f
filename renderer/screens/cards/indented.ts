import { format } from 'jsonc-parser';

/** Beyond this, deep nesting could make the indents swamp the text. */
const MOST_BRACKETS = 2_000;

/** Changes only the white space, so that long numbers and repeated keys stay as they were served. */
export function indented(json: string): string {
  if ((json.match(/[[{]/g)?.length ?? 0) > MOST_BRACKETS) return json;
  let done = 0;
  const parts = format(json, undefined, { insertSpaces: true, tabSize: 2 }).map(
    ({ offset, length, content }) => {
      const part = json.slice(done, offset) + content;
      done = offset + length;
      return part;
    },
  );
  return parts.join('') + json.slice(done);
}
