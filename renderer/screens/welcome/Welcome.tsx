import { FlaskConical, ScanSearch } from 'lucide-react';
import type { ReactNode } from 'react';
import { api } from '../../api/client';
import { enterWorkspace } from '../../app/app-store';
import { go } from '../../app/route';
import { ActionButton, Button } from '../../components/actions';
import { Panel } from '../../components/layout';
import { IdentityForm } from '../settings/IdentityForm';
import './welcome.css';
import { importCrawl } from '../crawls/import-crawl';
import { restoreBackup } from '../settings/BackupsPanel';

async function tryDemo(): Promise<void> {
  enterWorkspace('demo');
  const [latest] = await api.crawls.all();
  if (latest?.state === 'running') return go('crawls', latest.id);
  const { previewId } = await api.lists.preview({ source: { kind: 'demo' }, selection: {} });
  go('crawls', (await api.crawls.start({ previewId })).id);
}

export function Welcome(): ReactNode {
  return (
    <div className="welcome scroll">
      <header>
        <h1>Welcome to Canvass</h1>
        <p className="muted">
          An Agent Card is a JSON file in which a website describes its AI agent, using the Agent2Agent (A2A)
          protocol. A census crawls a list of domains for these cards, and gives you the cards and a citable
          report on how many sites have one.
        </p>
      </header>
      <div className="welcome-choices columns">
        <Panel title="Set your identity">
          <p className="muted">
            Each request carries your bot's name and a digital signature, so that site owners can verify it
            and contact you.
          </p>
          <IdentityForm verb="Save and continue" onSaved={() => go('crawls', 'new')} />
          <p className="muted small">
            Moving from another machine?{' '}
            <button type="button" className="link" onClick={() => restoreBackup('')}>
              Restore a backup
            </button>{' '}
            to keep your identity, keys and crawls.
          </p>
        </Panel>
        <div className="stack">
          <Panel title="Or look around first">
            <p className="muted">
              The demo crawls 2,000 simulated sites on this computer in about twenty seconds. It needs no
              internet and no set-up. You can also{' '}
              <button type="button" className="link" onClick={importCrawl}>
                import another lab's crawl
              </button>
              .
            </p>
            <ActionButton look="primary" icon={FlaskConical} run={tryDemo}>
              Try the demo
            </ActionButton>
          </Panel>
          <Panel title="Just one domain?">
            <p className="muted">
              A probe checks one domain, and explains why its card is or is not counted. It needs no identity.
            </p>
            <Button icon={ScanSearch} onClick={() => go('probe')}>
              Probe a domain
            </Button>
          </Panel>
        </div>
      </div>
    </div>
  );
}
