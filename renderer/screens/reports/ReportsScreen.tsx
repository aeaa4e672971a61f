import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import type { CrawlSummary } from '../../../shared/crawls/crawls';
import { queries } from '../../api/client';
import { useRoute } from '../../app/route';
import { Page } from '../../components/layout';
import { Loaded } from '../../components/states';
import { Compare } from './Compare';
import { Editions } from './Editions';
import './reports.css';
import { SqlConsole } from './SqlConsole';
import { Validator } from './Validator';
import { Reconcile } from './Reconcile';
import { Trend } from './Trend';

export function ReportsScreen(): ReactNode {
  const [, section = 'editions'] = useRoute();
  return (
    <Page fill={section !== 'compare' && section !== 'trend'} title="Reports" section={['reports', section]}>
      {section === 'editions' && <Editions />}
      {section === 'compare' && <WithCrawls section={Compare} />}
      {section === 'trend' && <WithCrawls section={Trend} />}
      {section === 'reconcile' && <WithCrawls section={Reconcile} />}
      {section === 'sql' && <SqlConsole />}
      {section === 'validator' && <Validator />}
    </Page>
  );
}

/** It takes all the crawls and the finished ones, newest first. */
type Section = (crawls: Record<'all' | 'finished', CrawlSummary[]>) => ReactNode;

function WithCrawls({ section: Section }: { section: Section }): ReactNode {
  const crawls = useQuery(queries.crawls.all.queryOptions());
  return (
    <Loaded query={crawls}>
      {(all) => <Section all={all} finished={all.filter(({ state }) => state === 'finished')} />}
    </Loaded>
  );
}
