declare module 'email-providers' {
  const domains: string[];
  export default domains;
}

declare module 'email-reply-parser' {
  export default class EmailReplyParser {
    read(text: string): { getFragments: () => { isSignature: () => boolean; isQuoted: () => boolean }[] };
  }
}
