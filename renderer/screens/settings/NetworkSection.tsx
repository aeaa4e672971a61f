import type { ReactNode } from 'react';
import { ORIGIN_INTERVAL_MS } from '../../../shared/census/method';
import { splitNames } from '../../../shared/desk/opt-outs';
import type { NetworkSettings } from '../../../shared/settings/settings';
import { api } from '../../api/client';
import { useInfo, useIsDemo } from '../../app/app-store';
import { ActionForm, Field } from '../../components/fields';
import { Panel } from '../../components/layout';
import { Notice } from '../../components/states';
import { toast } from '../../components/toasts';
import { useSavedForm } from '../../components/use-saved-form';
import { SystemCheck } from '../crawls/SystemCheck';
import { PathField } from '../../components/PathField';

type Key = keyof NetworkSettings;

function formOf(network: NetworkSettings): Record<Key, string> {
  return {
    dnsServer: network.dnsServer ?? '',
    caFile: network.caFile ?? '',
    httpsPort: String(network.httpsPort),
    allowNets: network.allowNets.join(', '),
    originIntervalMs: String(network.originIntervalMs),
  };
}

async function saveNetwork(edits: Partial<Record<Key, string>>): Promise<void> {
  const latest = { ...formOf((await api.app.info()).network), ...edits };
  await api.settings.setNetwork({
    dnsServer: latest.dnsServer.trim() || null,
    caFile: latest.caFile.trim() || null,
    httpsPort: Number(latest.httpsPort),
    allowNets: splitNames(latest.allowNets),
    originIntervalMs: Number(latest.originIntervalMs),
  });
}

export function NetworkSection(): ReactNode {
  const { network, pinned } = useInfo();
  const isDemo = useIsDemo();
  const form = useSavedForm({
    draft: 'network',
    saved: formOf(network),
    write: ({ edits }) => saveNetwork(edits),
    onSaved: () => toast('Saved. It applies from the next probe, crawl or resume.'),
  });
  const bind = (key: Key): { value: string; disabled: boolean; onChange: (value: string) => void } => ({
    ...form.bind(key),
    disabled: pinned.includes(key),
  });

  return (
    <>
      <Panel title="Network">
        <p className="muted">
          Most users do not need to change these settings. The command line uses them too.
        </p>
        {pinned.length > 0 && (
          <Notice tone="info">
            The disabled settings are set by {isDemo ? 'the demo' : 'the flags of canvass serve'}.
          </Notice>
        )}
        <ActionForm action={form.save} verb="Save network settings">
          <div className="fields">
            <Field
              label="DNS server"
              placeholder="The system's"
              hint="An IP address, with a port if it is not 53."
              {...bind('dnsServer')}
            />
            <Field
              label="Time between requests (ms)"
              type="number"
              min={0}
              required
              hint="For each site. The default is 1000."
              {...bind('originIntervalMs')}
            />
          </div>
          {Number(form.values.originIntervalMs) < ORIGIN_INTERVAL_MS && (
            <Notice tone="warning">
              Less than a second is impolite to real sites, and an edition will say so.
            </Notice>
          )}
          <div className="fields">
            <Field
              label="Allowed private networks"
              placeholder="None"
              hint="For tests on your own servers, such as 127.0.0.0/8."
              {...bind('allowNets')}
            />
            <Field
              label="HTTPS port"
              type="number"
              min={1}
              max={65_535}
              required
              hint="Used instead of port 443."
              {...bind('httpsPort')}
            />
          </div>
          <PathField
            label="Extra certificate authority"
            kind="file"
            placeholder="None"
            hint="A PEM file. It is trusted in addition to the built-in certificate authorities."
            {...bind('caFile')}
          />
        </ActionForm>
      </Panel>
      <SystemCheck />
    </>
  );
}
