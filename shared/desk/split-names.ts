const COMMENT = /(^|\s)(#|\/\/).*/;
const SPACED_RANGE = /(?<=\d\.\d{1,3}|:[\da-f]{0,4}) {0,3}([-–/]) {0,3}(?=\d)/g;

/** Names as people paste them: on lines, or between commas, semicolons or spaces. A plain word before an `<address>` is a person's name. */
export function splitNames(text: string): string[] {
  return text.split('\n').flatMap((line) => {
    const words =
      line
        .replace(COMMENT, '')
        .replace(SPACED_RANGE, '$1')
        .match(/<[^<>]+>|[^\s,;<>]+/g) ?? [];
    const lastAddress = words.findLastIndex((word) => word.startsWith('<'));
    const names = words.filter((word, index) => index >= lastAddress || /\w[.:]+\S*\w|^</.test(word));
    return [...new Set(names.map((word) => word.replace(/^[<"']|[>"']$/g, '')))];
  });
}
