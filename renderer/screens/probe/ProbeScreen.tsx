import { useQuery } from '@tanstack/react-query';
import { Bookmark, ScanSearch, Trash2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { formatTime } from '../../../shared/basics/format';
import type { SavedProbe } from '../../../shared/probes/trace';
import { api, queries } from '../../api/client';
import { useInfo } from '../../app/app-store';
import { useDraft } from '../../app/drafts';
import { hrefOf } from '../../app/route';
import { ActionButton, Button, useAction } from '../../components/actions';
import type { Column } from '../../components/data';
import { OutcomeTag, Table } from '../../components/data';
import { Form, SearchBox } from '../../components/fields';
import { Page, Panel } from '../../components/layout';
import { Empty, ErrorNotice, Failed, Loading, Notice } from '../../components/states';
import { toast } from '../../components/toasts';
import { openSavedProbe, startProbe } from './probe-store';
import './probe.css';
import { ProbeReport } from './ProbeReport';

export function ProbeScreen(): ReactNode {
  const { identity, version } = useInfo();
  const [text, setText] = useDraft('probe-text', '');
  const [{ domain, result, startedAt, error }, setView] = useDraft('probe', {});

  const actions = (
    <>
      <Form className="row probe-form" onSubmit={() => text.trim() && startProbe(text.trim())}>
        <SearchBox label="A domain or a URL" autoFocus value={text} onChange={setText} />
        <Button type="submit" look="primary" isBusy={domain !== undefined && !result?.done && !error}>
          Probe
        </Button>
      </Form>
      {domain !== undefined && (
        <Button icon={Bookmark} disabled={!result?.done && !error} onClick={() => setView(null)}>
          Saved probes
        </Button>
      )}
    </>
  );
  return (
    <Page title="Probe" actions={actions}>
      {!identity && (
        <Notice tone="info">
          There is no identity, so probes go out unsigned as CanvassBot/{version}.{' '}
          <a href={hrefOf('settings')}>Set an identity</a>
        </Notice>
      )}
      {domain === undefined ? (
        <Start />
      ) : error ? (
        <Failed error={error} retry={() => startProbe(domain)} />
      ) : result ? (
        <ProbeReport key={result.trace.startedAt} result={result} startedAt={startedAt} />
      ) : (
        <Loading>Probing {domain}…</Loading>
      )}
    </Page>
  );
}

async function deleteProbe(id: number, domain: string): Promise<void> {
  const undoId = await api.probes.delete({ id });
  toast(`Deleted the probe of ${domain}.`, { undo: () => api.probes.undoDelete(undoId) });
}

function Start(): ReactNode {
  const { examples } = useInfo();
  const saved = useQuery(queries.probes.saved.queryOptions());
  const open = useAction(openSavedProbe);
  const columns: Column<SavedProbe>[] = [
    {
      heading: 'Domain',
      cell: ({ id, domain }) => (
        <button className="link wrap" onClick={() => open.run(id)}>
          {domain}
        </button>
      ),
    },
    { heading: 'Outcome', cell: ({ outcome }) => <OutcomeTag outcome={outcome} /> },
    { heading: 'Saved', muted: true, cell: ({ savedAt }) => formatTime(savedAt) },
    {
      heading: '',
      numeric: true,
      cell: ({ id, domain }) => (
        <ActionButton
          small
          look="quiet"
          icon={Trash2}
          aria-label={`Delete the probe of ${domain}`}
          run={() => deleteProbe(id, domain)}
        />
      ),
    },
  ];
  return (
    <>
      <Empty
        icon={ScanSearch}
        title="Why is a card counted, or not?"
        action={examples.map(({ domain, label }) => (
          <Button key={domain} small onClick={() => startProbe(domain)}>
            {label}
          </Button>
        ))}
      >
        A probe checks one domain in the same way as a crawl, and shows every request and the reason for the
        result. Nothing is stored unless you save it.
        {examples.length > 0 && ' Type a domain above, or try an example:'}
      </Empty>
      <ErrorNotice error={saved.error} />
      {saved.data && saved.data.length > 0 && (
        <Panel flush title="Saved probes">
          <Table label="Saved probes" rows={saved.data} columns={columns} />
        </Panel>
      )}
    </>
  );
}
