import type { ReactNode } from 'react';
import { useRoute } from '../../app/route';
import { Page, SectionNav } from '../../components/layout';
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
    <Page
      fill={section !== 'compare' && section !== 'trend'}
      title="Reports"
      nav={<SectionNav screen="reports" current={section} />}
    >
      {section === 'editions' && <Editions />}
      {section === 'compare' && <Compare />}
      {section === 'trend' && <Trend />}
      {section === 'reconcile' && <Reconcile />}
      {section === 'sql' && <SqlConsole />}
      {section === 'validator' && <Validator />}
    </Page>
  );
}
