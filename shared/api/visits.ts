import { type } from '@orpc/contract';
import { z } from 'zod';
import {
  GRANT_TYPES,
  type AgentSettings,
  type Conformance,
  type LiveVisit,
  type OpenQuestion,
  type PageCapture,
  type PublisherReport,
  type VisitLog,
  type VisitSummary,
} from '../visits/visits';
import { byId, id, line, procedure } from './base';

const scope = z.enum(['read', 'act']);

export const visits = {
  all: procedure.output(type<VisitSummary[]>()),
  /** `fault` says what is wrong with the audit log, if anything is. */
  get: procedure.input(byId).output(
    type<{
      log: VisitLog;
      fault: string | null;
      live: (Omit<LiveVisit, 'pages'> & { pages: number }) | null;
      question: OpenQuestion['question'] | null;
    }>(),
  ),
  export: procedure.input(byId).output(type<VisitLog>()),
  pages: procedure.input(byId).output(type<PageCapture[]>()),
  start: procedure
    .input(
      z.object({
        urls: z.array(line).min(1).max(200),
        scopes: z.array(scope),
        templates: z.array(line).max(50),
        textOnly: z.boolean(),
      }),
    )
    .output(type<{ id: number }>()),
  answer: procedure.input(z.object({ questionId: id, approved: z.boolean() })),
  stop: procedure.input(byId),
  publishers: procedure.output(type<PublisherReport[]>()),
  agreeRate: procedure.input(z.object({ host: line, perSecond: z.number().nullable() })),
  agent: procedure.output(type<AgentSettings & { suffix: string; conformance: Conformance }>()),
  recordGrant: procedure.input(
    z
      .object({
        user: line,
        issuer: line,
        id: line,
        type: z.enum(GRANT_TYPES),
        scope,
        expiresOn: line.nullable(),
      })
      .nullable(),
  ),
  configure: procedure.input(
    z.object({ makesNoVisits: z.boolean().optional(), name: line, browserPath: line }).partial(),
  ),
};
