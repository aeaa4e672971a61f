/** Names as people paste them: on lines, or between commas, semicolons or spaces. */
export function splitNames(text: string): string[] {
  return text.split(/[\s,;]+/).filter(Boolean);
}
