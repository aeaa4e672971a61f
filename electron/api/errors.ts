import { ORPCError, ValidationError } from '@orpc/server';
import type { z } from 'zod';
import { ERRORS } from '../../shared/api/base';
import { messageOf } from '../../shared/basics/errors';
import { formatBytes, formatCount } from '../../shared/basics/format';
import { asProblem } from '../store/sqlite';

const FIELD_NAMES: Record<string, string> = {
  token: 'bot name',
  policyUrl: 'policy URL',
  signatureAgent: 'key directory site',
  dnsServer: 'DNS server',
  caFile: 'path of the certificate authority',
  httpsPort: 'HTTPS port',
  allowNets: 'list of allowed networks',
  originIntervalMs: 'time between requests',
  sample: 'sample size',
  perSecond: 'rate',
  requestedOn: 'date',
  receivedOn: 'date',
  entry: 'name',
  sql: 'query',
  urls: 'list of pages',
  domains: 'list of domains',
  headers: 'text from the log',
  id: 'ID',
};

/** What the contract refused, in the words of the screen. */
function describeInvalidInput(issue: z.core.$ZodIssue): string {
  const key = issue.path.findLast((part) => typeof part === 'string');
  const origin = 'origin' in issue ? issue.origin : '';
  const field = key
    ? (FIELD_NAMES[key] ?? key.replace(/[A-Z]/g, ' $&').toLowerCase())
    : origin === 'file'
      ? 'file'
      : 'input';
  const subject = `${typeof issue.path.at(-1) === 'number' ? 'An entry in the' : 'The'} ${field}`;
  if (issue.code === 'too_big') {
    const most = Number(issue.maximum);
    const unit = origin === 'string' ? ' characters' : origin === 'array' ? ' entries' : '';
    return `${subject} is over the limit of ${origin === 'file' ? formatBytes(most) : formatCount(most) + unit}.`;
  }
  if (issue.code === 'too_small')
    return origin === 'string' || origin === 'array' ? `${subject} is empty.` : `${subject} is too small.`;
  if (issue.code === 'invalid_type' && /number|int/.test(issue.expected))
    return `${subject} must be a ${issue.expected === 'int' ? 'whole ' : ''}number.`;
  return `${subject} is not valid.`;
}

/** Expected failures cross as the contract's typed errors. The rest are logged, and cross as one kind. */
export function asApiError(error: unknown): Error {
  if (error instanceof ORPCError && error.cause instanceof ValidationError) {
    const message = describeInvalidInput(error.cause.issues[0] as z.core.$ZodIssue);
    return new ORPCError('bad-input', { ...ERRORS['bad-input'], message });
  }
  const problem = asProblem(error);
  if (problem) return new ORPCError(problem.kind, { ...ERRORS[problem.kind], message: problem.message });
  console.error(error);
  return new ORPCError('INTERNAL_SERVER_ERROR', {
    message: `Something failed inside Canvass: ${messageOf(error)}`,
  });
}
