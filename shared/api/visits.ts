import { type } from '@orpc/contract';
import { z } from 'zod';
import type {
  AgentSettings,
  LiveVisit,
  PageCapture,
  PublisherReport,
  VisitLog,
  VisitSummary,
} from '../visits/visits';
import { byId, id, line, procedure } from './base';

export const visits = {
  all: procedure.output(type<VisitSummary[]>()),
  /** `fault` says what is wrong with the audit log, if anything is. */
  get: procedure.input(byId).output(
    type<{
      log: VisitLog;
      fault: string | null;
      live: (Omit<LiveVisit, 'pages'> & { pages: number }) | null;
    }>(),
  ),
  pages: procedure.input(byId).output(type<PageCapture[]>()),
  start: procedure
    .input(
      z.object({
        urls: z.array(line).min(1).max(200),
        scopes: z.array(z.enum(['read', 'act'])),
        templates: z.array(line).max(50),
      }),
    )
    .output(type<{ id: number }>()),
  answer: procedure.input(byId.extend({ questionId: id, approved: z.boolean() })),
  stop: procedure.input(byId),
  publishers: procedure.output(type<PublisherReport[]>()),
  agreeRate: procedure.input(z.object({ host: line, perSecond: z.number().nullable() })),
  agent: procedure.output(type<AgentSettings & { suffix: string }>()),
  configure: procedure.input(z.object({ name: line, browserPath: line }).partial()),
};
