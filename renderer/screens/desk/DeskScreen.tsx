import type { ReactNode } from 'react';
import { useRoute } from '../../app/route';
import { Page, Panel } from '../../components/layout';
import { CaseList } from './CaseList';
import './desk.css';
import { LookUpSection } from './LookUpSection';
import { OptOutHistory, OptOutList } from './OptOutList';
import { SignatureCheck } from './SignatureCheck';
import { TeamSection } from './TeamSection';

export function DeskScreen(): ReactNode {
  const [, section = 'look-up'] = useRoute();
  return (
    <Page
      fill={['cases', 'opt-outs', 'history'].includes(section)}
      title="Support"
      section={['desk', section]}
    >
      {section === 'look-up' && <LookUpSection />}
      {section === 'cases' && <CaseList />}
      {section === 'opt-outs' && <OptOutList />}
      {section === 'history' && <OptOutHistory />}
      {section === 'team' && <TeamSection />}
      {section === 'signature' && (
        <Panel title="Check a request from a site's log" className="narrow">
          <SignatureCheck />
        </Panel>
      )}
    </Page>
  );
}
