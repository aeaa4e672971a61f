#!/usr/bin/env node
import { setFlagsFromString } from 'node:v8';
import { codeOf } from '../../shared/basics/errors';
import { VERSION } from '../base/package-info';
import { asProblem } from '../store/sqlite';
import { addBackupCommands } from './backup-commands';
import { addCardCommands } from './card-commands';
import { addCaseCommands } from './case-commands';
import { addCrawlCommands, addDemoCommand } from './crawl-commands';
import { addDeskCommands } from './desk-commands';
import { addDoctorCommand } from './findings';
import { addIdentityCommands } from './identity-commands';
import { addOptOutCommands } from './opt-out-commands';
import { CliCommand } from './options';
import { addProbeCommand } from './probe-command';
import { addReportCommands } from './report-commands';
import { addServeCommand } from './serve-command';
import { addStoredCrawlCommands } from './stored-crawl-commands';
import { addTeamCommands } from './team-commands';
import { note, plain } from './terminal';
import { addBrowsingCommands } from './visit-commands';
import { addVisitsCommands } from './visit-log-commands';

const program = new CliCommand('canvass')
  .description('A polite, verifiable census of public A2A Agent Cards.')
  .version(VERSION)
  .showHelpAfterError('(add --help to see the options)')
  .addHelpText(
    'after',
    '\nNew here? "canvass demo" crawls a simulated web. For a real crawl, set an identity first.',
  );

for (const add of [
  addDemoCommand,
  addServeCommand,
  addIdentityCommands,
  addDoctorCommand,
  addCrawlCommands,
  addStoredCrawlCommands,
  addCardCommands,
  addProbeCommand,
  addReportCommands,
  addOptOutCommands,
  addDeskCommands,
  addCaseCommands,
  addTeamCommands,
  addBackupCommands,
  addBrowsingCommands,
  addVisitsCommands,
])
  add(program);

// A closed pipe, a closed terminal or a full disk under the log must not end a crawl before it has paused.
process.stderr.on('error', () => undefined);
process.stdout.on('error', (error) => {
  if (codeOf(error) !== 'EPIPE') process.exitCode = 1;
});

// So little survives each collection that waking helper threads costs more than they save.
setFlagsFromString('--no-parallel-scavenge');

try {
  // Left to itself, Commander would count the arguments differently under an installer's Electron.
  await program.parseAsync(process.argv);
} catch (error) {
  const problem = asProblem(error);
  if (problem) note(`canvass: ${plain(`${problem.message} ${problem.terminalHint}`.trim())}`);
  else console.error(error);
  process.exitCode ||= 1;
}

// A visit's pacing may still hold timers, so the process ends once its output is out.
process.stdout.write('', () => process.stderr.write('', () => process.exit()));
