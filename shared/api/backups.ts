import { type } from '@orpc/contract';
import { z } from 'zod';
import type { BackupInfo, RestoreReport } from '../backups';
import { line, procedure } from './base';

export const backups = {
  all: procedure.output(type<BackupInfo[]>()),
  create: procedure.output(type<BackupInfo>()),
  restore: procedure.input(z.object({ path: line })).output(type<RestoreReport>()),
};
