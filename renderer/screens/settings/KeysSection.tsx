import { useQuery } from '@tanstack/react-query';
import { useState, type ReactNode } from 'react';
import { formatDate } from '../../../shared/basics/format';
import type { KeyInfo } from '../../../shared/settings/keys';
import { api } from '../../api/connection';
import { queries } from '../../api/queries';
import { useInfo } from '../../app/app-store';
import { go } from '../../app/route';
import { Button } from '../../components/Button';
import { Confirm } from '../../components/Confirm';
import { Badge } from '../../components/data';
import { Panel } from '../../components/layout';
import { Loaded, Notice } from '../../components/states';
import { SitePanel } from './SitePanel';

const PURPOSES: Record<KeyInfo['purpose'], string> = {
  census: 'Crawls and probes',
  agent: 'Visits',
  'agent-id': 'Visits (identity tokens)',
};

export function KeysSection(): ReactNode {
  const keys = useQuery(queries.keys.all.queryOptions());
  const [rotating, setRotating] = useState<Pick<KeyInfo, 'purpose'>>();
  const { missingKeys } = useInfo();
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
              <Button small onClick={() => setRotating(missing)}>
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
          {(all) => (
            <table className="table">
              <thead>
                <tr>
                  <th>For</th>
                  <th>Key</th>
                  <th>Source</th>
                  <th>Created</th>
                  <th>State</th>
                  <td />
                </tr>
              </thead>
              <tbody>
                {all.length === 0 && (
                  <tr>
                    <td colSpan={6} className="muted">
                      There are no keys.
                    </td>
                  </tr>
                )}
                {all.map((key) => (
                  <tr key={key.id}>
                    <th>{PURPOSES[key.purpose]}</th>
                    <td>
                      <code title={key.id}>{key.id.slice(0, 10)}…</code>
                    </td>
                    <td>{key.source === 'file' ? 'File' : 'Command'}</td>
                    <td className="muted">{formatDate(key.createdAt)}</td>
                    <td>
                      {!key.retiredAt && missingKeys.some(({ purpose }) => purpose === key.purpose) ? (
                        <Badge tone="problem">Missing</Badge>
                      ) : !key.retiredAt ? (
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
            This creates a new signing key, in a file that only you can read.{' '}
            {missingKeys.some(({ purpose }) => purpose === rotating.purpose)
              ? 'The missing one is no longer used.'
              : 'The old one stays in the key directory for 72 hours, and "Was this us?" can always check its signatures.'}
          </p>
          <Notice tone="info">
            Publish a new site kit before the next crawl, or sites cannot verify it.
          </Notice>
        </Confirm>
      )}
    </>
  );
}
