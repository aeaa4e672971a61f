import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import type { Conformance, OAuthGrant } from '../../../shared/visits/visits';
import { describeLevel } from '../../../shared/visits/visits';
import { api, queries } from '../../api/client';
import { Button, useAction } from '../../components/actions';
import { Code } from '../../components/data';
import { ActionForm, Checkbox, Field, Select } from '../../components/fields';
import { Panel } from '../../components/layout';
import { PathField } from '../../components/PathField';
import { Loaded, Notice } from '../../components/states';
import { toast } from '../../components/toasts';
import { useSavedForm } from '../../components/use-saved-form';

export function AgentPanel(): ReactNode {
  const agent = useQuery(queries.visits.agent.queryOptions());
  const { bind, save } = useSavedForm({
    draft: 'agent',
    saved: { name: '', browserPath: '', ...agent.data },
    write: ({ edits }) => api.visits.configure(edits),
    onSaved: () => toast('Saved.'),
  });
  const setMakesNoVisits = useAction((makesNoVisits: boolean) => api.visits.configure({ makesNoVisits }));
  return (
    <Loaded query={agent}>
      {({ suffix, conformance, grant, makesNoVisits = false }) => (
        <div className="stack narrow">
          <Panel title="The browser agent">
            <ActionForm action={save} verb="Save">
              <Code label="What sites will see" text={`User-Agent: (the browser's own) ${suffix}`} />
              <Field
                label="Name"
                placeholder="From your identity"
                hint="In the form vendor-product, such as acme-helper. Sites use it in robots.txt and agents.txt."
                {...bind('name')}
              />
              <PathField
                label="Path of the browser"
                kind="file"
                placeholder="Chrome, Edge or Chromium is found automatically"
                {...bind('browserPath')}
              />
            </ActionForm>
            <Checkbox checked={makesNoVisits} onChange={setMakesNoVisits.run}>
              We make no visits, so leave the agent off our policy page
            </Checkbox>
          </Panel>
          <ConformancePanel conformance={conformance} grant={grant} />
        </div>
      )}
    </Loaded>
  );
}

const NO_GRANT = { user: '', issuer: '', id: '', type: 'authorization_code', scope: 'read' } as const;
const TYPES = [
  ['authorization_code', 'Authorisation code'],
  ['device_code', 'Device code'],
  ['token_exchange', 'Token exchange'],
] as const;
const SCOPES = [
  ['read', 'Reading'],
  ['act', 'Reading and actions'],
] as const;
const REPUBLISH = 'Publish a new site kit, since the policy page states the level.';

interface ConformancePanelProps {
  conformance: Conformance;
  grant: OAuthGrant | undefined;
}

function ConformancePanel({ conformance: { level, needs }, grant }: ConformancePanelProps): ReactNode {
  const { values, bind, save } = useSavedForm({
    draft: 'grant',
    saved: { ...NO_GRANT, ...grant, expiresOn: grant?.expiresOn ?? '' },
    write: ({ values: { issuer, id, expiresOn, ...rest } }) =>
      api.visits.recordGrant({ ...rest, issuer: issuer.trim(), id: id.trim(), expiresOn: expiresOn || null }),
    onSaved: () => toast(`Saved. ${REPUBLISH}`),
  });
  const withdraw = useAction(async (old: OAuthGrant) => {
    await api.visits.recordGrant(null);
    toast(`Withdrawn. ${REPUBLISH}`, { undo: () => api.visits.recordGrant(old) });
  });
  return (
    <Panel title="Conformance to the etiquette">
      <Notice tone="info">
        <strong>This set-up reaches {describeLevel(level)}.</strong>
        {needs.length > 0 && (
          <>
            {' '}
            Level {level + 1} needs:
            <ul className="visit-needs">
              {needs.map((need) => (
                <li key={need}>{need}</li>
              ))}
            </ul>
          </>
        )}
      </Notice>
      <p className="muted">
        If you authorised this agent at an OAuth server, record that grant here. Sites are told its issuer and
        its ID. Canvass does not check them with the issuer.
      </p>
      <ActionForm
        action={save}
        verb="Record the grant"
        disabled={values.issuer.trim() === '' || values.id.trim() === ''}
        beside={grant && <Button onClick={() => withdraw.run(grant)}>Withdraw</Button>}
      >
        <div className="visit-grant">
          <Field label="Issuer" placeholder="https://login.example.org" {...bind('issuer')} />
          <Field label="Grant ID (never a token)" {...bind('id')} />
          <Field label="Last day (optional)" type="date" {...bind('expiresOn')} />
          <Select label="Grant type" options={TYPES} {...bind('type')} />
          <Select label="It allows" options={SCOPES} {...bind('scope')} />
        </div>
      </ActionForm>
    </Panel>
  );
}
