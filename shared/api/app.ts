import { eventIterator, type } from '@orpc/contract';
import { z } from 'zod';
import type { Finding } from '../crawls/doctor';
import type { BackupInfo, NewBackup, RestorePreview, RestoreReport } from '../settings/backups';
import { KEY_PURPOSES, SIGNATURE_FORMS, type KeyInfo } from '../settings/settings';
import { line, procedure } from './base';
import { FOLDER_CONTENTS, THEMES, type AppInfo, type LiveSnapshot, type ShellCommand } from './console';

export const app = {
  info: procedure.output(type<AppInfo>()),
  /** Snapshots are coalesced: at most two a second, and none while nothing changes. */
  watch: procedure.output(eventIterator(type<LiveSnapshot>())),
  commands: procedure.output(eventIterator(type<ShellCommand>())),
  doctor: procedure.output(type<Finding[]>()),
};

export const settings = {
  setIdentity: procedure.input(
    z.object({
      token: line,
      version: line,
      policyUrl: line,
      contact: line.optional(),
      addresses: z.array(line).max(1_000).optional(),
      signatureAgent: line.optional(),
      signatureForm: z.enum(SIGNATURE_FORMS).optional(),
    }),
  ),
  setNetwork: procedure.input(
    z.object({
      dnsServer: line.nullable(),
      caFile: line.nullable(),
      httpsPort: z.number(),
      allowNets: z.array(line).max(100),
      originIntervalMs: z.number(),
    }),
  ),
  setTheme: procedure.input(z.enum(THEMES)),
  /** Whether the folder holds Canvass data already. */
  checkDataDir: procedure.input(line.min(1)).output(type<boolean>()),
  setDataDir: procedure.input(z.object({ path: line.min(1), contents: z.enum(FOLDER_CONTENTS) })),
  /** A native dialog. It gives null if it is cancelled. */
  choosePath: procedure.input(z.enum(['file', 'folder'])).output(type<string | null>()),
  revealDataDir: procedure,
};

export const backups = {
  all: procedure.output(type<BackupInfo[]>()),
  create: procedure.output(type<NewBackup>()),
  previewRestore: procedure.input(z.object({ path: line })).output(type<RestorePreview>()),
  restore: procedure.input(z.object({ path: line })).output(type<RestoreReport>()),
};

export const keys = {
  all: procedure.output(type<KeyInfo[]>()),
  rotate: procedure.input(z.enum(KEY_PURPOSES)),
  siteKit: procedure.output(type<{ zip: File; expiresAt: string }>()),
  checkSite: procedure.output(type<Finding[]>()),
};
