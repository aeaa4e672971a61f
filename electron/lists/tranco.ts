import { interceptors, request, type Dispatcher } from 'undici';
import { isDay } from '../../shared/basics/days';
import { Problem, badInput, messageOf, notFound, unavailable } from '../../shared/basics/errors';
import { quote } from '../../shared/basics/format';
import { arrayIn, objectIn, parseJson, stringIn, type JsonObject } from '../../shared/basics/json';
import { MAX_LIST_BYTES, type TrancoMetadata } from '../../shared/crawls/lists';
import { textOf } from '../../shared/basics/text';
import type { Clock } from '../base/clock';
import { readWithin } from '../base/files';
import { retryAfterMs } from '../net/http/retry-after';
import { tooLarge } from './table';

const ORIGIN = 'https://tranco-list.eu';
const LIST_ID = /^[A-Za-z0-9]{3,16}$/;
/** Tranco allows one call a second. */
const CALL_INTERVAL_MS = 1_100;
const ATTEMPTS = 4;
const LONGEST_WAIT_MS = 60_000;
const TEMPORARY_STATUSES = new Set([202, 403, 429, 500, 502, 503, 504]);

interface Reply {
  status: number;
  body: Buffer;
  retryAfterMs: number;
}

export interface TrancoList {
  metadata: TrancoMetadata;
  csvUrl: string;
}

export class TrancoClient {
  private readonly dispatcher: Dispatcher;
  private nextCallAt = 0;

  constructor(
    dispatcher: Dispatcher,
    private readonly userAgent: string,
    private readonly onProgress: (message: string) => void,
    private readonly clock: Clock,
  ) {
    this.dispatcher = dispatcher.compose(interceptors.redirect({ maxRedirections: 3 }));
  }

  /** `wanted` is `latest`, a day as YYYY-MM-DD, or a list's ID. */
  async find(wanted: string): Promise<TrancoList> {
    const isLatest = wanted.toLowerCase() === 'latest';
    if (!isDay(wanted) && !LIST_ID.test(wanted))
      throw badInput(
        `${quote(wanted)} does not name a Tranco list. Give "latest", a day such as 2026-10-01, or an ID such as L5PZ4.`,
      );
    const [path, what] = isLatest
      ? ['date/latest', 'The latest Tranco list']
      : isDay(wanted)
        ? [`date/${wanted}`, `The Tranco list of ${wanted}`]
        : [`id/${wanted}`, `Tranco list ${wanted}`];
    const jsonOf = (reply: Reply): JsonObject => objectIn(parseJson(textOf(reply.body)));
    const isPending = (reply: Reply): boolean =>
      reply.status === 200 && jsonOf(reply).available === false && jsonOf(reply).failed !== true;

    const reply = await this.getPatiently(`${ORIGIN}/api/lists/${path}`, isPending);
    const json = jsonOf(reply);
    if (json.failed === true) throw unavailable(`${what} failed to generate at Tranco. Choose another.`);
    if (reply.status === 404 && !isLatest)
      throw notFound(
        isDay(wanted)
          ? `Tranco has no list for ${wanted}. Choose another day.`
          : `Tranco has no list with the ID ${wanted}.`,
      );
    if (json.available === false || reply.status === 202)
      throw unavailable(`${what} is not ready yet. Try again in a few minutes.`);
    if (reply.status !== 200) throw refusal(reply);
    const listId = stringIn(json.list_id) ?? '';
    if (!LIST_ID.test(listId)) throw unavailable("Tranco's reply does not describe a list.");
    return {
      metadata: metadataOf(listId, json),
      csvUrl: stringIn(json.download) ?? `${ORIGIN}/download/${listId}/1000000`,
    };
  }

  /** The zip if Tranco has one, which is less than half the size, and otherwise the CSV. */
  async download({ metadata, csvUrl }: TrancoList): Promise<Buffer> {
    this.onProgress(`Downloading Tranco list ${metadata.id}…`);
    const zip = await this.get(`${ORIGIN}/download_daily/${metadata.id}`);
    if (zip.status === 200) return zip.body;
    const csv = await this.getPatiently(csvUrl, () => false);
    if (csv.status !== 200) throw refusal(csv);
    // Without a stated length, a dropped connection looks like the end of the body.
    if (csv.body.at(-1) !== 10)
      throw unavailable('The download from Tranco was cut short. Nothing was kept; try again.');
    return csv.body;
  }

  private async getPatiently(url: string, isPending: (reply: Reply) => boolean): Promise<Reply> {
    for (let attempt = 1; ; attempt++) {
      const reply = await this.get(url);
      const isTemporary = TEMPORARY_STATUSES.has(reply.status) || isPending(reply);
      if (!isTemporary || attempt === ATTEMPTS || reply.retryAfterMs > LONGEST_WAIT_MS) return reply;
      const waitMs = Math.max(reply.retryAfterMs, attempt * CALL_INTERVAL_MS);
      this.onProgress(`Tranco is not ready. Trying again in ${Math.round(waitMs / 1000)} s…`);
      this.nextCallAt = this.clock.now() + waitMs;
    }
  }

  private async get(url: string): Promise<Reply> {
    await this.clock.sleep(Math.max(0, this.nextCallAt - this.clock.now()));
    try {
      const { statusCode, headers, body } = await request(url, {
        dispatcher: this.dispatcher,
        headers: { 'user-agent': this.userAgent },
      });
      const bytes = await readWithin(body, MAX_LIST_BYTES);
      if (!bytes) throw tooLarge();
      const askedMs = retryAfterMs([headers['retry-after']].flat()[0], this.clock.wall()) ?? 0;
      this.nextCallAt = this.clock.now() + Math.max(CALL_INTERVAL_MS, Math.min(askedMs, LONGEST_WAIT_MS));
      return { status: statusCode, body: bytes, retryAfterMs: askedMs };
    } catch (error) {
      if (error instanceof Problem) throw error;
      throw unavailable(`The download from Tranco failed, and nothing was kept: ${messageOf(error)}`);
    }
  }
}

function refusal({ status }: Reply): Problem {
  return unavailable(
    `Tranco answered ${status}${status === 429 ? ' (too many requests)' : ''}. Try again later, or give a list file.`,
  );
}

function metadataOf(id: string, json: JsonObject): TrancoMetadata {
  const configuration = objectIn(json.configuration);
  return {
    id,
    createdOn: stringIn(json.created_on),
    windowStart: stringIn(configuration.startDate),
    windowEnd: stringIn(configuration.endDate),
    sources: arrayIn(configuration.providers).filter((provider) => typeof provider === 'string'),
    combination: stringIn(configuration.combinationMethod),
    payLevelDomains: configuration.filterPLD === 'on',
  };
}
