// The package's own types hide the members that a subclass needs. Its version is pinned for that reason.
declare module 'http-parser-js/http-parser.js' {
  export interface ParsedHead {
    statusCode: number;
    statusMessage: string;
    /** Names and values in turn. */
    headers: string[];
  }

  export class HTTPParser {
    static encoding: string;
    static maxHeaderSize: number;
    static readonly kOnHeadersComplete: 2;
    static readonly kOnBody: 3;
    static readonly kOnMessageComplete: 4;
    constructor(type: 'RESPONSE');
    protected state: string;
    /** The part of a line that has come so far. */
    protected line: string;
    protected isChunked: boolean;
    protected body_bytes: number | null;
    protected [HTTPParser.kOnHeadersComplete](head: ParsedHead): void;
    protected [HTTPParser.kOnBody](chunk: Buffer): void;
    protected [HTTPParser.kOnMessageComplete](): void;
    execute(chunk: Buffer): number | Error;
    finish(): Error | undefined;
    protected shouldKeepAlive(): boolean;
    protected consumeLine(): string | undefined;
  }
}
