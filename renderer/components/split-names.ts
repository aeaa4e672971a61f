const COMMENT = /(^|\s)(#|\/\/).*/;

/** Names as people paste them: on lines, or between commas, semicolons or spaces. A name before an `<address>` is a person's. */
export function splitNames(text: string): string[] {
  return text.split('\n').flatMap((line) => {
    const words = line.replace(COMMENT, '');
    return /<[^<>]+>/.test(words)
      ? words.split(/[,;]/).flatMap((part) => /<([^<>]+)>/.exec(part)?.[1] ?? part.match(/\S+\.\S+/g) ?? [])
      : words.split(/[\s,;]+/).filter(Boolean);
  });
}
