import { isObject, parseJson } from '../../../shared/basics/json';
import type { CaseKind } from '../../../shared/desk/cases';
import { undisguised } from '../disguises';

export interface Sentence {
  text: string;
  /** A notice is what a company adds to all its mail. */
  form: 'prose' | 'log' | 'notice';
}

/** In order of precedence: a removal includes an opt-out, and "stop" outranks a complaint or a question. */
const SIGNS: [CaseKind, RegExp][] = [
  [
    'removal',
    /\b(delete|erase|purge|erasure|removal|gdpr|take down|forgotten)\b|\bremove (?!(us|me|our (site|domain)|a_b) from (your|the) (crawl|list|scan))/i,
  ],
  ['identity-spoofing', /spoof|impersonat|pretend|posing as|claim(s|ing)? to be|fake (bot|user.agent)/i],
  ['content-licence', /licen[cs]e|copyright|dmca|infring|republish|train(ing)? (data|an? (ai|model))/i],
  [
    'action-misuse',
    /(submitted|placed|posted|created|filled|made) .{0,30}(form|order|comment|account|purchase|booking)|checkout|unauthori[sz]ed (action|purchase)/i,
  ],
  [
    'opt-out',
    /opt.?out|\b(stop|cease|exclude|unsubscribe|remove)\b|(do not|don.t|never) (crawl|scan|visit|access)/i,
  ],
  ['identity-spoofing', /(was|is) (this|that|it) (really )?(you|your)|really (from )?you/i],
  [
    'rate-limit',
    /rate.?limit|too (many|fast|much|often)|slow down|hammer|flood|overload|requests (per|a) (second|minute)|\b429\b/i,
  ],
];

/** These use the words of a request, and ask for the opposite. */
const COUNTERMANDS =
  /\b(do not|don.t|never|no need to|not want (you )?to) (delete|erase|remove|opt|exclude|stop)\b[^,.;]*|\b(remove|delete|take)\b.{0,80}\b(from|off) (your|the) (opt.?out|block|exclusion)[^,.;]*/gi;

const LOG_LINE =
  /HTTP\/[123]|\b(GET|HEAD|POST) \/|\(\+https?:|^(host|user-agent|referer|signature[\w-]*) ?:|^\d{1,3}(\.\d{1,3}){3}\b/i;
/** It speaks of the email itself, or of the firm that sent it. */
const NOTICE = new RegExp(
  [
    /\bthis (e-?mail|message|communication|transmission)\b.{0,120}(confidential|privileged|intended|scanned|checked|was sent|may contain)/,
    /confidentiality notice|^disclaimer|intended (recipient|addressee)|notify the sender/,
    /\breceived? (it|this).{0,30}(in error|by mistake)/,
    /all rights reserved|^(copyright )?(©|\(c\))|^copyright \d{4}|registered (in|office)|privacy (policy|notice)/,
    /to unsubscribe|unsubscribe( here| from th| ?[<|:]|$)|you are receiving this/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'i',
);
const ABOUT_US = /\b(crawl|scrap|scan|bots?\b|robots|agent|census|requests\b|our (web ?)?site)/i;
/** A line this long was wrapped, and goes on in the next. */
const WRAPPED_LENGTH = 60;
const LONGEST_SENTENCE = 2_000;
/** A longer line is read in pieces, cut between names where it can be. */
const PIECE = new RegExp(`.{1,${LONGEST_SENTENCE}}(?![^\\s,;])|.{1,${LONGEST_SENTENCE}}`, 'g');
/** The fields of an abuse report that are about its maker. */
const REPORTERS_FIELD = /reporter|sender|schema/i;

export function sentencesIn(lines: readonly string[]): Sentence[] {
  return undisguised(lines.join('\n'))
    .split(/\n\s*\n/)
    .flatMap((paragraph) => {
      let isInNotice = false;
      return unwrap(paragraph.split('\n')).flatMap((line): Sentence[] => {
        if (LOG_LINE.test(line)) return [{ text: line, form: 'log' }];
        return line.split(/(?<=[.!?])(?<!P\.S\.)\s+/).map((text) => {
          // A notice runs to the end of its paragraph, unless the subject turns to us.
          isInNotice =
            (isInNotice || NOTICE.test(text)) && !ABOUT_US.test(text.replace(/scanned|or (an )?agent/gi, ''));
          return { text, form: isInNotice ? 'notice' : 'prose' };
        });
      });
    });
}

/** Below the closing, only a postscript or a word to us is more than a notice. */
export function sentencesInFooter(lines: readonly string[]): Sentence[] {
  return sentencesIn(lines).map(({ text, form }) => ({
    text,
    form: ABOUT_US.test(text) || /^(p\.?s\b|also\b|please\b)/i.test(text) ? form : 'notice',
  }));
}

function unwrap(lines: readonly string[]): string[] {
  const joined: string[] = [];
  let goesOn = false;
  for (const line of lines.flatMap((text) => text.trim().match(PIECE) ?? '')) {
    const isLog = LOG_LINE.test(line);
    joined.push(goesOn && !isLog ? `${joined.pop()} ${line}` : line);
    goesOn = !isLog && line.length >= WRAPPED_LENGTH && (joined.at(-1)?.length ?? 0) < LONGEST_SENTENCE;
  }
  return joined;
}

/** A report in JSON is read for its values. */
export function linesOfAttachment(text: string): string[] {
  const valuesIn = (value: unknown, depth: number): string[] => {
    if (typeof value === 'string') return [value, ''];
    const members = depth < 10 && (isObject(value) || Array.isArray(value)) ? Object.entries(value) : [];
    return members.flatMap(([key, member]) => (REPORTERS_FIELD.test(key) ? [] : valuesIn(member, depth + 1)));
  };
  const report = parseJson(text);
  return report === undefined ? text.split('\n') : valuesIn(report, 0);
}

/** What is asked, and in which words. Names and links say nothing of that. */
export function requestIn(sentences: readonly Sentence[]): { kind: CaseKind; words: string } | null {
  const prose = sentences.flatMap(({ text, form }) =>
    form === 'prose'
      ? {
          words: text,
          bare: text
            .replace(/\S+/g, (word) => (/\w[./@]\w/.test(word) ? word.replace(/.*\w/, 'a_b') : word))
            .replace(COUNTERMANDS, ''),
        }
      : [],
  );
  for (const [kind, sign] of SIGNS) {
    const found = prose.find(({ bare }) => sign.test(bare));
    if (found) return { kind, words: found.words };
  }
  return null;
}
