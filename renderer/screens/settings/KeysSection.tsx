import { useQuery } from '@tanstack/react-query';
import { Download, Globe } from 'lucide-react';
import { type ReactNode } from 'react';
import { formatDate } from '../../../shared/basics/format';
import type { KeyInfo } from '../../../shared/settings/settings';
import { api, queries } from '../../api/client';
import { useInfo } from '../../app/app-store';
import { go, hrefOf } from '../../app/route';
import { Button, saveFile, useAction } from '../../components/actions';
import type { Column } from '../../components/data';
import { Badge, Table } from '../../components/data';
import { Confirm, openDialog } from '../../components/dialogs';
import { Panel } from '../../components/layout';
import { ErrorNotice, Findings, Loaded, Notice } from '../../components/states';

const PURPOSES: Record<KeyInfo['purpose'], string> = {
  census: 'Crawls and probes',
  agent: 'Visits',
  'agent-id': 'Visits (identity tokens)',
};

function confirmRotating(purpose: KeyInfo['purpose'], isMissing: boolean): void {
  openDialog(
    <Confirm title="Rotate this key?" look="primary" verb="Rotate" onConfirm={() => api.keys.rotate(purpose)}>
      <p>
        This creates a new signing key, in a file that only you can read.{' '}
        {isMissing
          ? 'The missing one is no longer used.'
          : 'The old one stays in the key directory for 72 hours, and "Was this us?" can always check its signatures.'}
      </p>
      <Notice tone="info">Publish a new site kit before the next crawl, or sites cannot verify it.</Notice>
    </Confirm>,
  );
}

export function KeysSection(): ReactNode {
  const keys = useQuery(queries.keys.all.queryOptions());
  const { missingKeys } = useInfo();
  const isMissing = (key: KeyInfo): boolean => missingKeys.some(({ purpose }) => purpose === key.purpose);
  function stateOf(key: KeyInfo): ReactNode {
    if (key.retiredAt) return <Badge>{key.isPublished ? 'Retired, still published' : 'Retired'}</Badge>;
    return isMissing(key) ? <Badge tone="problem">Missing</Badge> : <Badge tone="ok">In use</Badge>;
  }
  const columns: Column<KeyInfo>[] = [
    { heading: 'For', cell: ({ purpose }) => PURPOSES[purpose] },
    { heading: 'Key', cell: ({ id }) => <code title={id}>{id.slice(0, 10)}…</code> },
    { heading: 'Source', cell: ({ source }) => (source === 'file' ? 'File' : 'Command') },
    { heading: 'Created', muted: true, cell: ({ createdAt }) => formatDate(createdAt) },
    { heading: 'State', cell: stateOf },
    {
      heading: '',
      numeric: true,
      cell: (key) =>
        !key.retiredAt && (
          <Button small onClick={() => confirmRotating(key.purpose, isMissing(key))}>
            Rotate…
          </Button>
        ),
    },
  ];
  return (
    <>
      {missingKeys.map((missing) => (
        <Notice key={missing.purpose} tone="problem">
          <div className="stack tight">
            <p>{missing.message} Put that folder back, restore a backup, or make a new key and publish it.</p>
            <div className="row">
              <Button small onClick={() => go('settings', 'backups')}>
                Restore a backup
              </Button>
              <Button small onClick={() => confirmRotating(missing.purpose, true)}>
                Make a new key…
              </Button>
            </div>
          </div>
        </Notice>
      ))}
      {/* What it found is of the keys before a rotation. */}
      <SitePanel key={keys.data?.filter(({ retiredAt }) => retiredAt).length ?? 0} />
      <Panel flush title="Signing keys">
        <Loaded query={keys}>
          {(all) =>
            all.length > 0 ? (
              <Table label="Signing keys" rows={all} columns={columns} />
            ) : (
              <p className="muted table-note">There are no keys.</p>
            )
          }
        </Loaded>
      </Panel>
      <p className="muted small">
        To take a key from a secret manager instead of a file, run{' '}
        <code>canvass identity rotate --key-command "…"</code>.
      </p>
    </>
  );
}

function SitePanel(): ReactNode {
  const { identity } = useInfo();
  const exportKit = useAction(async () => {
    const kit = await api.keys.siteKit();
    saveFile('site-kit.zip', kit.zip);
    return kit.expiresAt;
  }, 'form');
  const check = useAction(() => api.keys.checkSite(), 'form');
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
      {exportKit.result && (
        <Notice tone="info">
          The README.txt in the kit has the steps for each host. The key directory expires on{' '}
          {formatDate(exportKit.result)}, so publish a new kit before then.
        </Notice>
      )}
      {check.result && <Findings findings={check.result} />}
    </Panel>
  );
}
