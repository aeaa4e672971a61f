import { randomUUID } from 'node:crypto';
import { EventEmitter, on } from 'node:events';
import type { ContractProcedure, ErrorMap, InferSchemaInput, InferSchemaOutput, Meta } from '@orpc/contract';
import type { LiveSnapshot, ShellCommand } from '../../shared/api/console';
import type { contract } from '../../shared/api/contract';
import type { ProbeResult } from '../../shared/probes/trace';
import type { NetworkSettings } from '../../shared/settings/settings';
import { holdsData } from '../app/change-folder';
import { toCsv } from '../base/csv';
import { RUNTIME, VERSION } from '../base/package-info';
import { zipOf } from '../base/zip';
import { asApiError } from './errors';
import type { Host, Workspace } from './host';

type Contract = typeof contract;

export type Handler<Input, Output> = (
  app: Workspace['app'],
  input: Input,
  call: Workspace & { host: Host; signal?: AbortSignal },
) => Output | Promise<Output>;

type HandlerOf<Procedure> =
  Procedure extends ContractProcedure<infer Input, infer Output, ErrorMap, Meta>
    ? Handler<InferSchemaOutput<Input>, InferSchemaInput<Output>>
    : never;

type Handlers = {
  [Group in keyof Contract]: { [Name in keyof Contract[Group]]: HandlerOf<Contract[Group][Name]> };
};

async function bytesOf(file: File): Promise<Buffer> {
  return Buffer.from(await file.arrayBuffer());
}

/** An emitter's events as a stream, which ends quietly when the caller leaves or the emitter closes. */
async function* eventsOf<T>(emitter: EventEmitter, name: string, signal?: AbortSignal): AsyncGenerator<T> {
  try {
    for await (const [event] of on(emitter, name, { signal, close: ['closed'] })) yield event as T;
  } catch (error) {
    if (!signal?.aborted) throw error;
  }
}

/** What each procedure of the contract does. */
export const HANDLERS: Handlers = {
  app: {
    info: ({ folder, settings, crawls, examples = [] }, _input, { host }) => ({
      version: VERSION,
      runtime: RUNTIME,
      isDesktop: host.options.desktop !== undefined,
      dataDir: folder.root,
      dataDirGivenBy: host.dataDirGivenBy,
      identity: settings.identities.get(),
      missingKeys: settings.identities.missingKeys(),
      network: settings.network(),
      pinned: Object.keys(settings.pinned) as (keyof NetworkSettings)[],
      theme: host.own.app.settings.theme(),
      hasCrawls: crawls.all().length > 0,
      examples,
    }),
    async *watch(_app, _input, { monitor, signal }) {
      yield monitor.snapshot;
      yield* eventsOf<LiveSnapshot>(monitor, 'change', signal);
    },
    commands: (_app, _input, { host, signal }) => eventsOf<ShellCommand>(host, 'command', signal),
    doctor: ({ doctor }) => doctor(),
  },

  settings: {
    setIdentity: ({ settings }, identity) => void settings.identities.set(identity),
    setNetwork: ({ settings }, network) => settings.setNetwork(network),
    setTheme: (_app, theme, { host }) => {
      host.own.app.settings.setTheme(theme);
      host.options.desktop?.applyTheme(theme);
    },
    checkDataDir: (_app, path, { host }) => holdsData(host.own.app, path.trim()),
    setDataDir: (_app, { path, contents }, { host }) => host.switchTo(path.trim(), contents),
    choosePath: (_app, kind, { host }) => host.desktop.choosePath(kind),
    revealDataDir: ({ folder }, _input, { host }) => host.desktop.reveal(folder.root),
  },

  keys: {
    all: ({ settings }) => settings.identities.keyInfo(),
    rotate: ({ settings }, purpose) => void settings.identities.keys[purpose].rotate(),
    siteKit: async ({ site }) => {
      const { files, expiresAt } = site.kit();
      return { zip: new File([await zipOf(files)], 'site-kit.zip'), expiresAt };
    },
    checkSite: ({ site }) => site.check(),
  },

  backups: {
    all: ({ backups }) => backups.all(),
    create: ({ backups }) => backups.create(),
    previewRestore: ({ backups }, { path }) => backups.previewRestore(path),
    restore: ({ backups }, { path }) => backups.restore(path),
  },

  lists: {
    upload: async ({ lists }, file) => lists.upload(await bytesOf(file)),
    preview: async ({ lists, studies }, { source, selection }, { previews }) => {
      const list = await lists.read(source, selection);
      const { provenance, reading } = list;
      return { provenance, reading, forecast: studies.forecast(list), previewId: previews.put(list) };
    },
  },

  crawls: {
    all: ({ crawls }) => crawls.all(),
    get: ({ crawls }, { id }) => crawls.get(id),
    start: async ({ crawls }, { previewId, vantage }, { previews }) => ({
      id: (await crawls.start(previews.get(previewId), { vantage })).id,
    }),
    pause: ({ crawls }, { id }) => crawls.pause(id),
    resume: async ({ crawls }, { id, ...options }) => void (await crawls.resume(id, options)),
    override: ({ crawls }, { id, override }) => crawls.override(id, override),
    finish: async ({ crawls }, { id }) => void (await crawls.finish(id)),
    delete: ({ crawls }, { id }) => crawls.delete(id),
    export: async ({ studies }, { id }) =>
      new File([new Uint8Array((await studies.exportCrawl(id)).bytes)], `crawl-${id}`),
    import: async ({ studies }, file) => studies.importCrawl(await bytesOf(file)),
  },

  cards: {
    search: ({ cards }, query, { signal }) => cards.search(query, signal),
    count: ({ cards }, { crawlId, shape, range }) => cards.count(crawlId, shape, range),
    get: ({ cards }, { id }) => cards.get(id),
    export: ({ cards }, { format, ...selection }, { signal }) => cards.export(selection, format, signal),
  },

  validator: {
    validate: ({ cards }, source) => cards.validate(source),
    verify: ({ cards }, { card, key }) => cards.verify(card, key),
  },

  probes: {
    async *run({ probes }, { domain }, { probeRuns, signal }) {
      const runId = randomUUID();
      const updates = new EventEmitter();
      const done = probes.run(domain.trim(), (result) => updates.emit('result', result));
      void Promise.allSettled([done]).then(() => updates.emit('closed'));
      for await (const result of eventsOf<ProbeResult>(updates, 'result', signal)) yield { runId, result };
      const result = await done.catch((error: unknown) => Promise.reject(asApiError(error)));
      yield { runId: probeRuns.put(result, runId), result };
    },
    save: ({ probes }, { runId }, { probeRuns }) => ({ id: probes.save(probeRuns.get(runId)) }),
    saved: ({ probes }) => probes.saved(),
    open: ({ probes }, { id }) => probes.open(id),
    delete: ({ probes }, { id }, { undos }) => ({ undoId: undos.put(probes.delete(id)) }),
    undoDelete: (_app, { undoId }, { undos }) => undos.get(undoId)(),
  },

  cases: {
    all: ({ desk }) => desk.cases.all(),
    get: ({ desk }, { id }) => desk.cases.get(id),
    propose: async ({ desk }, file) => desk.cases.propose(await bytesOf(file)),
    read: ({ desk }, email) => desk.cases.read(email),
    probe: ({ desk }, { id, domain }) => desk.cases.probe(id, domain),
    open: ({ desk }, draft) => ({ id: desk.cases.open(draft) }),
    change: ({ desk }, { id, ...change }) => desk.cases.change(id, change),
    addNote: ({ desk }, { id, text }) => desk.cases.addNote(id, text),
    optOut: ({ desk }, { id }) => desk.cases.optOut(id),
    openReply: async ({ desk }, { id, body }, { host }) =>
      host.desktop.composeMail({ ...(await desk.cases.get(id)).reply, body }),
    saveReply: ({ desk }, { id, reply }) => desk.cases.saveReply(id, reply),
  },

  optOuts: {
    search: ({ desk }, text) => desk.optOuts.search(text),
    history: ({ desk }) => desk.optOuts.history(),
    readFile: async ({ desk }, file) => desk.optOuts.readFile(await bytesOf(file)),
    export: ({ desk }, format) => desk.optOuts.export(format),
    preview: ({ desk }, requests) => desk.optOuts.preview(requests),
    add: ({ desk }, requests) => desk.optOuts.add(requests),
    delete: ({ desk }, names) => desk.optOuts.delete(names),
    put: ({ desk }, entries) => desk.optOuts.put(entries),
    takeBack: ({ desk }, changes) => desk.optOuts.takeBack(changes),
  },

  desk: {
    lookUp: ({ desk }, entry) => desk.records.lookUp(entry),
    previewRemoval: ({ desk }, entry) => desk.removals.preview(entry),
    remove: ({ desk }, { name, ...options }, { monitor }) =>
      desk.removals.remove(name, options).finally(() => monitor.look()),
    checkSignature: ({ desk }, { caseId, ...logged }) => desk.signatureChecks.check(logged, caseId),
    exportSite: async ({ desk }, { name, caseId }) =>
      desk.exportSite(await desk.records.lookUp(name), caseId),
    retire: ({ desk }, machine) => void desk.team.retire(machine),
    declareOnlyMachine: ({ desk }, isOnly) => desk.team.declareOnlyMachine(isOnly),
    team: ({ desk }) => desk.team.view(),
    export: ({ desk }, name) => desk.files.export(name),
    import: async ({ desk }, { file, isPreview, isConfirmed }, { monitor }) =>
      desk.files.import(await bytesOf(file), isPreview, isConfirmed).finally(() => monitor.look()),
  },

  reports: {
    editions: ({ reports }) => reports.editions.all(),
    page: async ({ reports }, { id }) => String((await reports.filesOf(id))['index.html']),
    createEdition: async ({ reports }, { crawlId, anew, ...options }) => ({
      id: await reports.createEdition(crawlId, anew, options),
    }),
    deleteEdition: ({ reports }, { id }) => reports.editions.delete(id),
    download: ({ reports }, { id }) => new File([new Uint8Array(reports.edition(id).zip)], `edition-${id}`),
    compare: ({ reports }, { a, b }, { signal }) => reports.compare(a, b, signal),
    trend: ({ studies }, ids, { signal }) => studies.trend(ids, signal),
    reconcile: async ({ studies }, { id, file, probes }) =>
      studies.reconcile(id, await bytesOf(file), probes),
    schema: ({ reports }, editionId) => reports.sql.schema(editionId),
    query: ({ reports }, query, { signal }) => reports.sql.rows(query, signal),
    asCsv: (_app, { columns, rows }) => toCsv(columns, rows),
    queryAsCsv: ({ reports }, query, { signal }) => reports.sql.csv(query, signal),
  },

  visits: {
    all: ({ visits }) => visits.all(),
    get: ({ visits }, { id }) => {
      const log = visits.get(id);
      const live = visits.live(id);
      return {
        log,
        fault: log.state === 'running' ? null : visits.faultOf(log),
        live: live && { ...live, pages: live.pages.length },
        question: visits.questions.all().find(({ visitId }) => visitId === id)?.question ?? null,
      };
    },
    export: ({ visits }, { id }) => visits.export(id),
    pages: ({ visits }, { id }) => visits.live(id)?.pages ?? [],
    start: async ({ visits }, options) => {
      const { id, done } = await visits.start({ ...options, attended: true });
      done.catch((error: unknown) => console.error(error));
      return { id };
    },
    answer: ({ visits }, { questionId, approved }) => visits.questions.answer(questionId, approved),
    stop: ({ visits }, { id }) => visits.stop(id),
    publishers: ({ visits }) => visits.agent.publishers(),
    agreeRate: ({ visits }, { host, perSecond }) => visits.agent.agreeRate(host, perSecond),
    agent: ({ visits }) => ({
      ...visits.agent.settings(),
      suffix: visits.publicFace().suffix,
      conformance: visits.conformance(),
    }),
    recordGrant: ({ visits }, grant) => visits.recordGrant(grant),
    configure: ({ visits }, changes) => visits.agent.configure(changes),
  },
};
