import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { api } from '../../api/connection';
import { queries } from '../../api/queries';
import { Code } from '../../components/Code';
import { ActionForm, Checkbox, Field } from '../../components/fields';
import { Panel } from '../../components/layout';
import { Loaded } from '../../components/states';
import { toast } from '../../components/toasts';
import { useSavedForm } from '../../components/use-saved-form';
import { PathField } from '../../components/PathField';
import { ConformancePanel } from './ConformancePanel';
import { useAction } from '../../api/use-action';

export function AgentPanel(): ReactNode {
  const agent = useQuery(queries.visits.agent.queryOptions());
  const { bind, save } = useSavedForm({
    draft: 'agent',
    saved: { name: '', browserPath: '', ...agent.data },
    write: (edits) => api.visits.configure(edits),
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
