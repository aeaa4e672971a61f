import { FlaskConical, ScanSearch } from 'lucide-react';
import type { ReactNode } from 'react';
import logo from '../../../resources/icon.svg';
import { api } from '../../api/connection';
import { useAction } from '../../api/use-action';
import { enterWorkspace } from '../../app/app-store';
import { go } from '../../app/route';
import { Button } from '../../components/Button';
import { Panel } from '../../components/layout';
import { IdentityForm } from '../settings/IdentityForm';
import './welcome.css';

async function tryDemo(): Promise<void> {
  enterWorkspace('demo');
  const [latest] = await api.crawls.all();
  if (latest?.state === 'running') return go('crawls', latest.id);
  const { previewId } = await api.lists.preview({ source: { kind: 'demo' }, selection: {} });
  go('crawls', (await api.crawls.start({ previewId })).id);
}

export function Welcome({ onRestore }: { onRestore: () => void }): ReactNode {
  const demo = useAction(tryDemo);
  return (
    <div className="welcome scroll">
      <header>
        <img src={logo} alt="" width={52} height={52} />
        <h1>Welcome to Canvass</h1>
        <p className="muted">
          Count the public A2A Agent Cards of the top million sites, politely and verifiably.
        </p>
      </header>
      <div className="welcome-choices">
        <Panel title="Say who is asking">
          <p className="muted">
            Every request names you and is signed, so that a site can check it and reach you.
          </p>
          <IdentityForm verb="Save and continue" onSaved={() => go('crawls', 'new')} />
          <p className="muted small">
            Moving from another machine?{' '}
            <button type="button" className="link" onClick={onRestore}>
              Restore a backup
            </button>{' '}
            to keep your identity, keys and crawls.
          </p>
        </Panel>
        <div className="stack">
          <Panel title="Or look around first">
            <p className="muted">
              The demo crawls 2,000 simulated sites on this machine, with real DNS and TLS, in about twenty
              seconds. It needs no internet and no set-up.
            </p>
            <Button look="primary" icon={FlaskConical} isBusy={demo.isBusy} onClick={() => demo.run()}>
              Try the demo
            </Button>
          </Panel>
          <Panel title="Just one domain?">
            <p className="muted">
              A probe shows what was sent, what came back and which rule decided. It works without an
              identity.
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
