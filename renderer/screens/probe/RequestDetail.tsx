import type { ReactNode } from 'react';
import { formatBytes } from '../../../shared/basics/format';
import type { RequestTrace } from '../../../shared/probes/trace';
import { RESENT_NOTE, describeTiming } from '../../../shared/probes/trace-text';
import { CopyButton } from '../../components/Button';
import { JsonCode } from '../../components/Code';
import { Facts } from '../../components/data';
import { Notice } from '../../components/states';
import { asCurl } from '../../../shared/probes/trace-export';

/** A failure's explanation first, and then everything in the order of the wire. */
export function RequestDetail({
  request,
  userAgent,
}: {
  request: RequestTrace;
  userAgent: string;
}): ReactNode {
  const { url, failure, requestHeaders, response, body, dns, address, tls, reusedConnection } = request;
  return (
    <div className="stack">
      <div className="row">
        <code className="grow wrap">
          <strong>GET</strong> {url}
        </code>
        <CopyButton text={() => asCurl(request, userAgent)}>Copy as curl</CopyButton>
      </div>
      {failure && <Notice tone="warning">{failure.message}</Notice>}
      <div className="columns top">
        <div className="stack">
          <h3>Connection</h3>
          <Facts
            facts={[
              [
                'DNS answers',
                dns &&
                  dns.answers
                    .map((answer) =>
                      dns.barred.includes(answer) ? `${answer} (not public, never connected to)` : answer,
                    )
                    .join(', '),
              ],
              ['Address', address && `${address}${reusedConnection ? ', on the open connection' : ''}`],
              ['Sent again', request.resent ? RESENT_NOTE : null],
              ['Protocol', tls && `${tls.version}, ${tls.cipher}`],
              ['Timing', describeTiming(request)],
            ]}
          />
          <h3>Request headers</h3>
          {requestHeaders ? (
            <Facts mono facts={requestHeaders} />
          ) : (
            <p className="muted">The request was not sent.</p>
          )}
        </div>
        <div className="stack">
          <h3>Response{response && `: ${response.status} ${response.statusText.slice(0, 100)}`}</h3>
          {response ? (
            <Facts mono facts={response.headers.slice(0, 300)} />
          ) : (
            <p className="muted">No response was received.</p>
          )}
          {body && body.bytes > 0 && (
            <>
              <h3>
                Body{' '}
                <span className="muted small">
                  {body.truncated ? 'the first ' : ''}
                  {formatBytes(body.bytes)}
                </span>
              </h3>
              <JsonCode text={body.text} label="The response's body" />
            </>
          )}
        </div>
      </div>
    </div>
  );
}
