import type { ReactNode } from 'react';
import { useRoute } from '../../app/route';
import { Page, Panel, SectionNav } from '../../components/layout';
import { toast } from '../../components/toasts';
import { AppearanceSection } from './AppearanceSection';
import { BackupsPanel } from './BackupsPanel';
import { DataSection } from './DataSection';
import { IdentityForm } from './IdentityForm';
import { KeysSection } from './KeysSection';
import { NetworkSection } from './NetworkSection';

export function SettingsScreen(): ReactNode {
  const [, section = 'identity'] = useRoute();
  return (
    <Page title="Settings" nav={<SectionNav screen="settings" current={section} />}>
      <div className="stack narrow">
        {section === 'identity' && (
          <Panel title="Identity">
            <p className="muted">
              Every request carries this identity and a digital signature (Web Bot Auth). A crawl keeps the
              identity that it started with.
            </p>
            <IdentityForm withSigning verb="Save identity" onSaved={() => toast('The identity is saved.')} />
          </Panel>
        )}
        {section === 'keys' && <KeysSection />}
        {section === 'network' && <NetworkSection />}
        {section === 'data' && <DataSection />}
        {section === 'backups' && <BackupsPanel />}
        {section === 'appearance' && <AppearanceSection />}
      </div>
    </Page>
  );
}
