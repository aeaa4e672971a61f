import { type } from '@orpc/contract';
import { z } from 'zod';
import type { BackupInfo, NewBackup, RestorePreview, RestoreReport } from '../settings/backups';
import { line, procedure } from './base';

export const backups = {
  all: procedure.output(type<BackupInfo[]>()),
  create: procedure.output(type<NewBackup>()),
  previewRestore: procedure.input(z.object({ path: line })).output(type<RestorePreview>()),
  restore: procedure.input(z.object({ path: line })).output(type<RestoreReport>()),
};
