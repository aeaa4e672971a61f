import { writeFileSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { folderSharedWith } from '../../electron/etiquette/browser/find-browser';
import { runCli } from '../support/cli';
import { IDENTITY, openWorld, scratchFolder } from '../support/world';

test.each([
  ['exec /snap/bin/chromium "$@"', join(homedir(), 'snap/chromium/common')],
  ['exec /usr/lib/chromium/chromium "$@"', tmpdir()],
])('a browser that is started by %j gets its profile in a folder that it can see', (command, folder) => {
  const program = join(scratchFolder(onTestFinished), 'chromium-browser');
  writeFileSync(program, `#!/bin/sh\n${command}\n`);
  expect(folderSharedWith(program)).toBe(folder);
});

test('a lab that makes no visits has no browser agent on its policy page, and cannot start one', async () => {
  const { app, dataDir } = await openWorld(onTestFinished, {});
  app.settings.identities.set({ ...IDENTITY, contact: 'bot@operator.demo' });
  const policy = () => app.site.kit().publications[0].body;
  expect(policy()).toMatch(/<!--email_off-->[^]*mailto:[^]*Our browser agent[^]*<!--\/email_off-->/);
  await runCli(dataDir, 'visits', 'agent', '--no-visits');
  expect(policy()).not.toContain('browser');
  expect((await runCli(dataDir, 'visit', 'https://a.demo/')).stderr).toContain('you make no visits');
});
