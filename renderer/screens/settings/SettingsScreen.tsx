import type { ReactNode } from 'react';
import type { Theme } from '../../../shared/api/console';
import { api } from '../../api/client';
import { useAction } from '../../components/actions';
import { useInfo } from '../../app/app-store';
import { useRoute } from '../../app/route';
import { Facts } from '../../components/data';
import { Segmented } from '../../components/fields';
import { Page, Panel } from '../../components/layout';
import { toast } from '../../components/toasts';
import { BackupsPanel } from './BackupsPanel';
import { DataSection } from './DataSection';
import { IdentityForm } from './IdentityForm';
import { KeysSection } from './KeysSection';
import { NetworkSection } from './NetworkSection';

export function SettingsScreen(): ReactNode {
  const [, section = 'identity'] = useRoute();
  return (
    <Page title="Settings" section={['settings', section]}>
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

function AppearanceSection(): ReactNode {
  const { theme, version, runtime } = useInfo();
  const setTheme = useAction((next: Theme) => api.settings.setTheme(next));
  return (
    <>
      <Panel title="Theme">
        <Segmented
          label="Theme"
          value={theme}
          onChange={setTheme.run}
          options={{ system: 'System', light: 'Light', dark: 'Dark' }}
        />
      </Panel>
      <Panel title="About">
        <Facts
          facts={[
            ['Canvass', version],
            ['Runtime', runtime],
            ['Licence', 'MIT'],
          ]}
        />
      </Panel>
    </>
  );
}
