import { Download, Globe } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { Finding } from '../../../shared/checkup';
import type { KeyInfo } from '../../../shared/desk';
import { formatDate } from '../../../shared/format';
import { api } from '../../api/connection';
import { useAction } from '../../api/use-action';
import { useQuery } from '../../api/use-query';
import { Button } from '../../components/Button';
import { Confirm } from '../../components/Confirm';
import { Badge } from '../../components/data';
import { Panel } from '../../components/layout';
import { saveFile } from '../../components/save-file';
import { ErrorNotice, Findings, Loaded, Notice } from '../../components/states';

const PURPOSES: Record<KeyInfo['purpose'], string> = {
  census: 'Crawls and probes',
  agent: 'Visits',
  'agent-id': 'AgentID tokens',
};

export function KeysSection(): ReactNode {
  const keys = useQuery(() => api.keys.all());
  const [rotating, setRotating] = useState<KeyInfo>();
  return (
    <>
      <SitePanel />
      <Panel flush title="Signing keys">
        <Loaded query={keys}>
          {(all) => (
            <table className="table">
              <thead>
                <tr>
                  <th>For</th>
                  <th>Key</th>
                  <th>From</th>
                  <th>Made</th>
                  <th>State</th>
                  <td />
                </tr>
              </thead>
              <tbody>
                {all.map((key) => (
                  <tr key={key.id}>
                    <th>{PURPOSES[key.purpose]}</th>
                    <td>
                      <code title={key.id}>{key.id.slice(0, 10)}…</code>
                    </td>
                    <td>A {key.source}</td>
                    <td className="muted">{formatDate(key.createdAt)}</td>
                    <td>
                      {!key.retiredAt ? (
                        <Badge tone="ok">In use</Badge>
                      ) : (
                        <Badge>{key.isPublished ? 'Retired, still published' : 'Retired'}</Badge>
                      )}
                    </td>
                    <td className="number">
                      {!key.retiredAt && (
                        <Button small onClick={() => setRotating(key)}>
                          Rotate…
                        </Button>
                      )}
                    </td>
                  </tr>
                ))}
              </tbody>
            </table>
          )}
        </Loaded>
      </Panel>
      <p className="muted small">
        To take a key from a secret manager instead of a file, run{' '}
        <code>canvass identity rotate --key-command "…"</code>.
      </p>
      {rotating && (
        <Confirm
          title="Rotate this key?"
          look="primary"
          verb="Rotate"
          onConfirm={() => api.keys.rotate(rotating.purpose)}
          onClose={() => setRotating(undefined)}
        >
          <p>
            A new key is made, as an owner-only file. The old one stays in the directory for 72 hours, and
            "Was this us?" knows it for good.
          </p>
          <Notice tone="info">
            Publish a new site kit before the next crawl, or sites cannot verify it.
          </Notice>
        </Confirm>
      )}
    </>
  );
}

function SitePanel(): ReactNode {
  const [lapsesAt, setLapsesAt] = useState<string>();
  const [findings, setFindings] = useState<Finding[]>();
  const exportKit = useAction(async () => {
    const kit = await api.keys.siteKit();
    saveFile('site-kit.zip', kit.zip);
    setLapsesAt(kit.lapsesAt);
  }, 'form');
  const check = useAction(async () => setFindings(await api.keys.checkSite()), 'form');
  return (
    <Panel title="Your public side">
      <p className="muted">
        Sites need two things from you: a policy page, and a signed directory of your public keys. The site
        kit holds both, with the headers to serve them under.
      </p>
      <div className="row">
        <Button look="primary" icon={Download} isBusy={exportKit.isBusy} onClick={() => exportKit.run()}>
          Export the site kit
        </Button>
        <Button icon={Globe} isBusy={check.isBusy} onClick={() => check.run()}>
          Check my site
        </Button>
      </div>
      <ErrorNotice error={exportKit.error ?? check.error} />
      {lapsesAt && (
        <Notice tone="info">
          The kit's signature lapses on {formatDate(lapsesAt)}. Publish a new one before then.
        </Notice>
      )}
      {findings && <Findings findings={findings} />}
    </Panel>
  );
}
