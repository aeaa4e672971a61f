import type { ReactNode } from 'react';
import { useRoute } from '../../app/route';
import { Page, Panel, SectionNav } from '../../components/layout';
import { CaseList } from './CaseList';
import './desk.css';
import { LookUpSection } from './LookUpSection';
import { OptOutHistory } from './OptOutHistory';
import { OptOutList } from './OptOutList';
import { SignatureCheck } from './SignatureCheck';

const SECTIONS = {
  'look-up': 'Look-up',
  cases: 'Cases',
  'opt-outs': 'Opt-outs',
  history: 'Opt-out history',
  signature: 'Was this us?',
};

export function DeskScreen(): ReactNode {
  const [, section = 'look-up'] = useRoute();
  return (
    <Page
      fill={section !== 'look-up' && section !== 'signature'}
      title="Desk"
      nav={<SectionNav screen="desk" sections={SECTIONS} current={section} />}
    >
      {section === 'look-up' && <LookUpSection />}
      {section === 'cases' && <CaseList />}
      {section === 'opt-outs' && <OptOutList />}
      {section === 'history' && <OptOutHistory />}
      {section === 'signature' && (
        <Panel title="Check a request from a site's log" className="narrow">
          <SignatureCheck />
        </Panel>
      )}
    </Page>
  );
}
