import { skipToken, useQuery } from '@tanstack/react-query';
import { FileSearch, Play } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { ListSource } from '../../../shared/api/crawls';
import { sum } from '../../../shared/basics/collections';
import { formatCount, plural } from '../../../shared/basics/format';
import { RANGE_LABELS } from '../../../shared/census/ranges';
import { BREAKDOWN_RULE, columnsIn } from '../../../shared/crawls/breakdown';
import {
  describeRanking,
  describeReading,
  listLabel,
  type ListChoice,
  type PreparedList,
} from '../../../shared/crawls/lists';
import { describeForecast, roughFigures, type Forecast } from '../../../shared/reports/study';
import { api, ONCE, queries } from '../../api/client';
import { useIsDemo, useLive } from '../../app/app-store';
import { useDraft } from '../../app/drafts';
import { go, hrefOf } from '../../app/route';
import { Button, CopyButton, useAction } from '../../components/actions';
import { Facts, Stats } from '../../components/data';
import { Confirm, openDialog } from '../../components/dialogs';
import { Field } from '../../components/fields';
import { Page, Panel } from '../../components/layout';
import { Empty, ErrorNotice, Findings, Loaded, Loading, Notice } from '../../components/states';
import { useSettled } from '../../components/use-settled';
import { describeFault, ExtentPanel, selectionOf, SourcePanel } from './list-choice';
import { SystemCheck, useSystemCheck } from './SystemCheck';

export function NewCrawl(): ReactNode {
  const isDemo = useIsDemo();
  const runningId = useLive((live) => live.running?.id);
  const { data: crawls } = useQuery(queries.crawls.all.queryOptions());
  const [freshSeed] = useState(() => String(Math.floor(Math.random() * 1e6)));
  const [chosen, choose] = useDraft('list-source', isDemo && { kind: 'demo' });
  const earlier = crawls?.find(({ id }) => chosen && chosen.kind === 'crawl' && id === chosen.id);
  // A source crawl may have been deleted since it was chosen.
  const source = !chosen || (chosen.kind === 'crawl' && !earlier) ? undefined : chosen;
  const [extent, setExtent] = useDraft('list-extent', {
    kind: 'all',
    top: '10000',
    perRange: isDemo ? '100' : '1000',
    seed: freshSeed,
  });
  const [vantage, setVantage] = useDraft('vantage', '');
  const [columns, setColumns] = useDraft('breakdown', '');
  const extentChosen = selectionOf(extent);
  const wanted = JSON.stringify(extentChosen && { ...extentChosen, breakdown: columnsIn(columns) });
  const settled = useSettled(wanted, 400);
  const selection = JSON.parse(settled) as ListChoice | null;
  const preview = useQuery(
    queries.lists.preview.queryOptions({
      input: source && selection ? { source, selection } : skipToken,
      ...ONCE,
    }),
  );
  const ready = wanted === settled ? preview.data : undefined;
  const check = useSystemCheck();
  async function begin(previewId: string): Promise<void> {
    go('crawls', (await api.crawls.start({ previewId, vantage })).id);
  }
  const start = useAction(async (previewId: string) => {
    // What is on the screen already has been seen.
    const findings = check.data
      ? []
      : ((await check.refetch()).data ?? []).filter(({ level }) => level !== 'ok');
    if (findings.length === 0) return begin(previewId);
    openDialog(
      <Confirm title="Start the crawl?" verb="Start anyway" look="primary" onConfirm={() => begin(previewId)}>
        <p>The system check found this:</p>
        <Findings findings={findings} />
      </Confirm>,
    );
  }, 'form');
  function chooseSource(next: ListSource | undefined): void {
    if (preview.error && JSON.stringify(next) === JSON.stringify(source)) void preview.refetch();
    choose(next ?? false);
  }

  return (
    <Page
      title="New crawl"
      subtitle="Each site gets one request for robots.txt and at most two for its Agent Card, plus redirects."
      back={{ label: 'All crawls', href: hrefOf('crawls') }}
      actions={
        <Button
          look="primary"
          icon={Play}
          disabled={!ready || runningId !== undefined}
          isBusy={start.isBusy}
          onClick={() => ready && start.run(ready.previewId)}
        >
          Start crawl
        </Button>
      }
    >
      {runningId && (
        <Notice tone="info">Crawl {runningId} is running. Only one crawl can run at a time.</Notice>
      )}
      {!isDemo && crawls?.length === 0 && (
        <Notice tone="info">
          Before your first crawl, <a href={hrefOf('settings', 'keys')}>publish the site kit</a>, which is a
          web page about your bot and its public keys. Site owners use it to verify your requests and to opt
          out.
        </Notice>
      )}
      <ErrorNotice error={start.error} />
      <div className="columns top">
        <div className="stack">
          <SourcePanel crawls={crawls ?? []} source={source} onChange={chooseSource} />
          <ExtentPanel extent={extent} keptTop={earlier?.list.top} onChange={setExtent} />
          <Panel title="For the edition">
            <Field
              label="Break the totals down by (optional)"
              placeholder="Columns of the list, such as: sector, country, tld"
              hint={`It cannot be added afterwards. ${BREAKDOWN_RULE}`}
              value={columns}
              onChange={setColumns}
            />
            <Field
              label="Where this crawl runs (optional)"
              placeholder="Such as: university network, Germany"
              hint="Sites answer differently by network and country. The edition shows this as you write it."
              value={vantage}
              onChange={setVantage}
            />
          </Panel>
          <SystemCheck />
        </div>
        <Panel title="Preview">
          {!source || !selection ? (
            <Empty icon={FileSearch} title={source ? 'Give a whole number' : 'No list yet'}>
              {source ? describeFault(extent) : 'Choose a list to see its size, and how long it will take.'}
            </Empty>
          ) : preview.isFetching ? (
            <Loading>
              {source.kind === 'tranco' ? 'Fetching the list from Tranco…' : 'Reading the list…'}
            </Loading>
          ) : (
            <Loaded query={preview}>{(list) => <ListPreview {...list} />}</Loaded>
          )}
        </Panel>
      </div>
    </Page>
  );
}

function ListPreview({ provenance, reading, forecast }: PreparedList & { forecast: Forecast }): ReactNode {
  const { time, requests, bytes } = roughFigures(forecast);
  const notes = describeReading(reading);
  const listed = sum(reading.ranges, (range) => range.listed);
  const ranges = reading.ranges.map(({ range, listed: count, population }): [string, string] => [
    `${reading.ranked ? 'Ranks' : 'Rows'} ${RANGE_LABELS[range]}`,
    count === population ? formatCount(count) : `${formatCount(count)} of ${formatCount(population)}`,
  ]);
  return (
    <>
      <Stats
        stats={[
          ['Domains', formatCount(listed)],
          ['Time', `~${time}`],
        ]}
      />
      <Stats
        stats={[
          ['Requests', `~${requests}`],
          ['Data', `~${bytes}`],
        ]}
      />
      <p className="muted small">{describeForecast(forecast).join(' ')}</p>
      <Facts
        facts={[
          ['List', listLabel(provenance)],
          ['Ranking period', provenance.tranco && describeRanking(provenance.tranco)],
          ['Rows', formatCount(reading.rows)],
          [
            'Invalid',
            reading.invalid > 0 && `${plural(reading.invalid, 'name')}, counted but never contacted`,
          ],
          ['Notes', notes.length > 0 && notes.map((note) => <div key={note}>{note}</div>)],
          ...ranges,
        ]}
      />
      <div className="code">
        <Facts mono facts={reading.firstEntries.map(({ rank, name }) => [formatCount(rank), name])} />
      </div>
      <details className="stack">
        <summary>Planned load and ethics, for an ethics board</summary>
        <Facts facts={forecast.ethics} />
        <CopyButton text={() => forecast.ethics.map(([term, text]) => `${term}: ${text}.`).join('\n')} />
      </details>
    </>
  );
}
