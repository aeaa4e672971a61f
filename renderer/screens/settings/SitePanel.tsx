import { Download, Globe } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { Finding } from '../../../shared/crawls/doctor';
import { formatDate } from '../../../shared/basics/format';
import { api } from '../../api/connection';
import { useAction } from '../../api/use-action';
import { useInfo } from '../../app/app-store';
import { hrefOf } from '../../app/route';
import { Button } from '../../components/Button';
import { Panel } from '../../components/layout';
import { saveFile } from '../../components/save-file';
import { ErrorNotice, Findings, Notice } from '../../components/states';

export function SitePanel(): ReactNode {
  const { identity } = useInfo();
  const [expiresAt, setExpiresAt] = useState<string>();
  const [findings, setFindings] = useState<Finding[]>();
  const exportKit = useAction(async () => {
    const kit = await api.keys.siteKit();
    saveFile('site-kit.zip', kit.zip);
    setExpiresAt(kit.expiresAt);
  }, 'form');
  const check = useAction(async () => setFindings(await api.keys.checkSite()), 'form');
  return (
    <Panel title="Site kit">
      <p className="muted">
        The site kit holds the two things that you publish before a crawl: a policy page that explains your
        bot, and a key directory, which lists the public keys that verify your requests. It has ready
        configuration for Cloudflare Pages, Netlify, nginx and Apache.
      </p>
      {!identity?.contact && (
        <Notice tone="info">
          The policy page needs your bot name and a contact email. First{' '}
          <a href={hrefOf('settings', 'identity')}>{identity ? 'add a contact email' : 'set an identity'}</a>.
        </Notice>
      )}
      <div className="row">
        <Button
          look="primary"
          icon={Download}
          disabled={!identity?.contact}
          isBusy={exportKit.isBusy}
          onClick={() => exportKit.run()}
        >
          Export the site kit
        </Button>
        <Button icon={Globe} disabled={!identity} isBusy={check.isBusy} onClick={() => check.run()}>
          Check my site
        </Button>
      </div>
      <ErrorNotice error={exportKit.error ?? check.error} />
      {expiresAt && (
        <Notice tone="info">
          The README.txt in the kit has the steps for each host. The key directory expires on{' '}
          {formatDate(expiresAt)}, so publish a new kit before then.
        </Notice>
      )}
      {findings && <Findings findings={findings} />}
    </Panel>
  );
}
