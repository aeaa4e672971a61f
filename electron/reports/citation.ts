import { badInput } from '../../shared/basics/errors';
import { quote } from '../../shared/basics/format';
import type { CrawlSummary } from '../../shared/crawls/crawls';
import type { Citation, Edition } from '../../shared/reports/reports';

const LONGEST = 500;
const TEX_WORDS: Record<string, string> = {
  '\\': '\\textbackslash{}',
  '~': '\\textasciitilde{}',
  '^': '\\textasciicircum{}',
  '{': '\\textbraceleft{}',
  '}': '\\textbraceright{}',
};

export interface Reference extends Citation {
  title: string;
  authors: string[];
  year: string;
  /** What was counted, and with what. */
  basis: string;
}

/** Without what was left blank, and undefined if that is all. */
export function checkedCitation(given: Citation = {}): Citation | undefined {
  function tidy(text = ''): string | undefined {
    if (text.length > LONGEST) throw badInput(`${quote(text)} is over ${LONGEST} characters.`);
    return text.replace(/[\s\p{Cc}]+/gu, ' ').trim() || undefined;
  }
  const [title, licence, url] = [given.title, given.licence, given.url].map((text) => tidy(text));
  if (url && !(/^https?:\/\/[^\s{}\\]+$/i.test(url) && URL.canParse(url)))
    throw badInput(
      `The edition's URL must be a web address that starts with https://, and ${quote(url)} is not.`,
    );
  const names = given.authors?.flatMap((author) => tidy(author) ?? []);
  const authors = names?.length ? names : undefined;
  return (title ?? authors ?? licence ?? url) ? { title, authors, licence, url } : undefined;
}

export function referenceTo(
  crawl: CrawlSummary,
  { uid, publishedAt }: Pick<Edition, 'uid' | 'publishedAt'>,
  citation: Citation = {},
): Reference {
  const { list, identity, startedAt, finishedAt } = crawl;
  const day = new Date(finishedAt ?? startedAt).toLocaleDateString('en-GB', {
    dateStyle: 'long',
    timeZone: 'UTC',
  });
  const listName = list.tranco
    ? `Tranco list ${list.tranco.id}`
    : `the list with SHA-256 ${list.sha256.slice(0, 12)}`;
  return {
    ...citation,
    title: citation.title ?? `Public A2A Agent Cards, ${day}`,
    authors: citation.authors ?? [identity.token],
    year: publishedAt.slice(0, 4),
    basis: `A ${list.sample ? 'sample' : 'census'} of ${listName}, made with Canvass. Edition ${uid}`,
  };
}

export function bibtexOf({ title, authors, year, basis, licence, url }: Reference): string {
  const tex = (text: string): string =>
    text.replace(/[\\~^{}&%$#_]/g, (sign) => TEX_WORDS[sign] ?? `\\${sign}`);
  // BibTeX would split such a name, which is an organisation's.
  const nameOf = (author: string): string => (/ and |,.*,/i.test(author) ? `{${tex(author)}}` : tex(author));
  const fields = {
    title: `{${tex(title)}}`,
    author: authors.map(nameOf).join(' and '),
    year,
    howpublished: tex(basis),
    note: licence && `Licence: ${tex(licence)}`,
    url,
  };
  const key = `${authors[0]
    ?.normalize('NFD')
    .replace(/[^a-z]/gi, '')
    .slice(0, 20)
    .toLowerCase()}${year}cards`;
  const lines = Object.entries(fields).flatMap(([name, value]) => (value ? `  ${name} = {${value}},\n` : []));
  return `@misc{${key},\n${lines.join('')}}\n`;
}
