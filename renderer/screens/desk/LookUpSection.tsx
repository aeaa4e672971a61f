import { skipToken, useQuery } from '@tanstack/react-query';
import { BellOff, Inbox, ScanSearch } from 'lucide-react';
import type { ReactNode } from 'react';
import { holdingsNote, lookUpFacts } from '../../../shared/desk/descriptions';
import type { Lookup } from '../../../shared/desk/desk';
import { isNetworkName } from '../../../shared/desk/opt-outs';
import { queries } from '../../api/client';
import { useDraft } from '../../app/drafts';
import { go } from '../../app/route';
import { ActionButton, Button } from '../../components/actions';
import { Form, SearchBox } from '../../components/fields';
import { Panel } from '../../components/layout';
import { Empty, Loaded, Notice } from '../../components/states';
import { startProbe } from '../probe/probe-store';
import { addOptOuts } from './opt-out-actions';
import { Described, ExportSiteButton, lookUp, RemoveButton, VisitButton } from './site-actions';

export function LookUpSection(): ReactNode {
  const [text, setText] = useDraft('look-up-text', '');
  const [entry] = useDraft('look-up', '');
  const found = useQuery(queries.desk.lookUp.queryOptions({ input: entry || skipToken }));
  return (
    <div className="stack narrow">
      <Form className="row" onSubmit={() => lookUp(text.trim())}>
        <SearchBox
          label="A domain, a URL, an email address or an IP range"
          autoFocus
          value={text}
          onChange={setText}
        />
        <Button type="submit" look="primary">
          Look up
        </Button>
      </Form>
      {entry ? (
        <Loaded query={found}>{(lookup) => <Result entry={entry} lookup={lookup} />}</Loaded>
      ) : (
        <Empty
          icon={Inbox}
          title="What is stored about a site?"
          action={<Button onClick={() => go('desk', 'cases', 'new')}>Start from an email</Button>}
        >
          A look-up reads only what is stored here. It sends nothing to the site.
        </Empty>
      )}
    </div>
  );
}

function Result({ entry, lookup }: { entry: string; lookup: Lookup }): ReactNode {
  const { name, optOut, parent, sharedSite, mentions } = lookup;
  const isSite = !sharedSite && !isNetworkName(name);
  const note = holdingsNote(lookup);
  const actions = (
    <>
      {isSite && <VisitButton domain={name} isOptedOut={optOut !== null} />}
      {isSite && !optOut && (
        <Button small icon={ScanSearch} onClick={() => startProbe(name)}>
          Probe
        </Button>
      )}
      {!sharedSite && !optOut && (
        <ActionButton small icon={BellOff} run={() => addOptOuts([{ entry: name }])}>
          Opt out
        </ActionButton>
      )}
      {(isSite || mentions) && <ExportSiteButton name={entry} />}
      {isSite && <RemoveButton name={name} />}
    </>
  );
  return (
    <Panel title={name} actions={actions} className="look-up">
      <Described facts={lookUpFacts(lookup)} />
      {note && (
        <Notice tone={lookup.isRemovalUnfinished || lookup.removal?.awaits.length ? 'warning' : 'neutral'}>
          {note}
        </Notice>
      )}
      {parent && (
        <Notice tone="info" action={{ label: `Look up ${parent}`, run: () => lookUp(parent) }}>
          This is a subdomain. Tranco lists only main domains, so a crawl would have checked its parent.
        </Notice>
      )}
    </Panel>
  );
}
