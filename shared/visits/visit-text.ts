import { formatCount, formatShare } from '../basics/format';
import type { Conformance, PublisherReport, Question } from './visits';

export function describeQuestion(question: Question): string {
  if (question.kind === 'budget')
    return `${question.origin} has had ${question.sent} requests from this visit, which expects at least ${question.expected}. Allow up to that many?`;
  if (question.kind === 'scope')
    return `This visit may only read, but the page wants to send ${question.method} ${question.url}. Allow requests that change something? You will be asked to confirm each one.`;
  return `Send ${question.method} ${question.url}?`;
}

const LEVEL_NAMES = { 2: 'Cooperative', 3: 'Authoritative', 4: 'Negotiated' };

export function describeLevel(level: Conformance['level']): string {
  return `conformance level ${level} (${LEVEL_NAMES[level]})`;
}

/** To hand over to the publisher. */
export function publisherReportText({
  host,
  requests,
  errors,
  months,
  topUrls,
  isOptedOut,
  agreedPerSecond,
}: PublisherReport): string {
  return [
    `Our browser agent's requests to ${host}`,
    `Requests: ${formatCount(requests)}\nErrors (4xx, 5xx or no response): ${formatCount(errors)}, or ${formatShare(errors, requests)}\nOpted out: ${isOptedOut ? 'yes' : 'no'}\nAgreed rate: ${agreedPerSecond ? `${agreedPerSecond} a second` : 'none'}`,
    ['By month', ...months.map((row) => `  ${row.month}  ${formatCount(row.requests)}`)].join('\n'),
    ['Most requested', ...topUrls.map((row) => `  ${formatCount(row.requests)}  ${row.url}`)].join('\n'),
  ].join('\n\n');
}
