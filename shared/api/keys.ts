import { type } from '@orpc/contract';
import { z } from 'zod';
import type { Finding } from '../crawls/doctor';
import { KEY_PURPOSES, type KeyInfo } from '../settings/keys';
import { procedure } from './base';

export const keys = {
  all: procedure.output(type<KeyInfo[]>()),
  rotate: procedure.input(z.enum(KEY_PURPOSES)),
  siteKit: procedure.output(type<{ zip: File; lapsesAt: string }>()),
  checkSite: procedure.output(type<Finding[]>()),
};
