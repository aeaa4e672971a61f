import { HTTPParser, type ParsedHead } from 'http-parser-js/http-parser.js';
import { trimBlanks } from '../../../shared/basics/text';
import { headerValues, type Header } from '../../../shared/probes/trace';

export interface ReplyHead {
  status: number;
  statusText: string;
  /** One character for each byte. */
  headers: Header[];
}

export interface ReplyListener {
  onHead: (head: ReplyHead) => void;
  onBody: (chunk: Buffer) => void;
}

const MAX_HEADER_BYTES = 128 * 1024;
const CHUNK_SIZE = /^[0-9a-f]+[ \t]*(?:;|$)/i;
/** Nearly every header line is like this, and needs no work. */
const TIDY_HEADER = /^[\w-]+:[ -~]*$/;

HTTPParser.encoding = 'latin1';
// Its own count depends on where the packets happen to end.
HTTPParser.maxHeaderSize = Infinity;

/**
 * Reads one reply as curl and browsers do. The library is lenient to a fault: it would take a bad chunk
 * for the last one, and loop on a negative length. So each line is tidied or refused on its way in.
 */
export class ReplyParser extends HTTPParser {
  isComplete = false;
  /** Whether the connection can carry another request, once the reply is complete. */
  isReusable = false;
  private hasHead = false;
  private lineBytes = 0;

  constructor(
    private readonly listener: ReplyListener,
    private readonly method = 'GET',
  ) {
    super('RESPONSE');
  }

  /** Returns what is wrong with the reply, if anything. */
  feed(chunk: Buffer): Error | null {
    try {
      const result = this.execute(chunk);
      return result instanceof Error && !this.isComplete ? result : null;
    } catch (error) {
      if (error instanceof MalformedReply) return error;
      throw error;
    }
  }

  protected override consumeLine(): string | undefined {
    if (this.isComplete) {
      this.isReusable = false;
      throw new MalformedReply('Bytes follow the reply.');
    }
    const line = super.consumeLine();
    this.lineBytes += line?.length ?? 0;
    if (this.lineBytes + this.line.length > MAX_HEADER_BYTES)
      throw new MalformedReply('The headers are over 128 KiB.');
    if (this.state === 'RESPONSE_LINE') {
      const start = trimBlanks((line ?? this.line).slice(0, 16)).slice(0, 5);
      if (!'HTTP/'.startsWith(start.toUpperCase())) throw new MalformedReply('The reply is not HTTP.');
    }
    return line === undefined ? line : tidied(line, this.state);
  }

  protected override [HTTPParser.kOnHeadersComplete](head: ParsedHead): void {
    const { statusCode: status, statusMessage, headers: raw } = head;
    if (status === 101 || status < 100) throw new MalformedReply(`The server answered ${status}.`);
    const headers = pairsOf(raw);
    const isBodiless = this.method === 'HEAD' || status < 200 || status === 204 || status === 304;
    const isChunked = listed(headers, 'transfer-encoding').includes('chunked');
    const length = declaredLength(headers);
    if (Number.isNaN(length) && status < 300 && !isBodiless && !isChunked)
      throw new MalformedReply('The Content-Length is not a number.');
    this.isChunked = isChunked && !isBodiless;
    this.body_bytes = isBodiless ? 0 : isChunked || Number.isNaN(length) ? null : length;
    if (status < 200) return;

    // Where the headers disagree on the body's end, more of this reply may be taken for the next.
    const isEndInDoubt = isBodiless ? isChunked || (length ?? 0) !== 0 : isChunked && length !== null;
    this.isReusable = this.shouldKeepAlive() && !isEndInDoubt;
    this.hasHead = true;
    this.listener.onHead({ status, statusText: statusMessage, headers });
  }

  protected override [HTTPParser.kOnBody](chunk: Buffer): void {
    this.lineBytes = 0;
    this.listener.onBody(chunk);
  }

  protected override [HTTPParser.kOnMessageComplete](): void {
    this.isComplete = this.hasHead;
  }
}

class MalformedReply extends Error {}

function tidied(line: string, state: string): string {
  if (state === 'HEADER' && TIDY_HEADER.test(line)) return line;
  if (line.includes('\0')) throw new MalformedReply('A line of the reply holds a NUL byte.');
  const text = trimBlanks(line.replaceAll('\r', ' '));
  if (state === 'RESPONSE_LINE') return text.replace(/^http\/(\S+)[ \t]+/i, 'HTTP/$1 ');
  if (state === 'BODY_CHUNKHEAD') {
    if (!CHUNK_SIZE.test(text)) throw new MalformedReply('A chunk has no valid size.');
    return text;
  }
  if (state === 'BODY_CHUNKEMPTYLINE') return text;
  // A line that starts with a blank continues the one before.
  return /^[ \t]/.test(line) ? ` ${text}` : text.replace(/^([^: \t]+)[ \t]+:/, '$1:');
}

function listed(headers: readonly Header[], name: string): string[] {
  return headerValues(headers, name).flatMap((value) =>
    value.split(',').map((item) => item.trim().toLowerCase()),
  );
}

/** NaN for one that is not a number. */
function declaredLength(headers: readonly Header[]): number | null {
  const lengths = new Set(
    listed(headers, 'content-length')
      .filter(Boolean)
      .map((length) => (/^\d+$/.test(length) ? Number(length) : NaN)),
  );
  if (lengths.size > 1) throw new MalformedReply('The reply has two different lengths.');
  return [...lengths][0] ?? null;
}

/** Names and values in turn become pairs. */
export function pairsOf(raw: readonly string[]): Header[] {
  const headers: Header[] = [];
  for (let index = 0; index < raw.length; index += 2) headers.push([raw[index] ?? '', raw[index + 1] ?? '']);
  return headers;
}

/** A Location leads to the very bytes that it holds, whatever their character set. */
export function decodedHeader(header: Header): Header {
  const [name, bytes] = header;
  if (!/[\x80-\xff]/.test(bytes)) return header;
  return name.toLowerCase() === 'location'
    ? [name, bytes.replace(/[\x80-\xff]/g, (byte) => `%${byte.charCodeAt(0).toString(16).toUpperCase()}`)]
    : [name, Buffer.from(bytes, 'latin1').toString()];
}
