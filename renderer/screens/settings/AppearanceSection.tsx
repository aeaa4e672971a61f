import type { ReactNode } from 'react';
import type { Theme } from '../../../shared/api/console';
import { api } from '../../api/connection';
import { useAction } from '../../api/use-action';
import { useInfo } from '../../app/app-store';
import { Facts } from '../../components/data';
import { Segmented } from '../../components/fields';
import { Panel } from '../../components/layout';

export function AppearanceSection(): ReactNode {
  const { theme, version, runtime } = useInfo();
  const setTheme = useAction((next: Theme) => api.settings.setTheme(next));
  return (
    <>
      <Panel title="Theme">
        <Segmented<Theme>
          label="Theme"
          value={theme}
          onChange={setTheme.run}
          options={[
            ['system', 'System'],
            ['light', 'Light'],
            ['dark', 'Dark'],
          ]}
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
