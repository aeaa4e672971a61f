import type { ReactNode } from 'react';
import type { RequestTrace } from '../../../shared/probes/trace';
import { Badge, Facts } from '../../components/data';

export function CertificateDetail({ requests }: { requests: readonly RequestTrace[] }): ReactNode {
  return (
    <div className="columns top">
      {requests.map(({ url, tls, failure }, index) => (
        <div key={index} className="stack">
          <h3 className="row">
            {new URL(url).host}
            {failure?.detail === 'tls' ? (
              <Badge tone="problem">Not accepted</Badge>
            ) : (
              <Badge tone="ok">Verified</Badge>
            )}
          </h3>
          {tls?.chain.map(({ subject, issuer, names, validFrom, validTo, fingerprint }) => (
            <div key={fingerprint} className="certificate">
              <Facts
                facts={[
                  ['Subject', subject],
                  ['Names', names.join(', ') || null],
                  ['Issuer', issuer],
                  ['Valid', `${validFrom} to ${validTo}`],
                  ['SHA-256', <code key="hash">{fingerprint}</code>],
                ]}
              />
            </div>
          ))}
        </div>
      ))}
    </div>
  );
}
