import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { api } from '../../api/connection';
import { queries, refreshQueries } from '../../api/queries';
import { useAction } from '../../api/use-action';
import { useEdits } from '../../app/drafts';
import { Button } from '../../components/Button';
import { Code } from '../../components/Code';
import { Field, Form } from '../../components/fields';
import { Panel } from '../../components/layout';
import { ErrorNotice, Loaded } from '../../components/states';
import { toast } from '../../components/toasts';
import { PathField } from '../../components/PathField';

export function AgentPanel(): ReactNode {
  const agent = useQuery(queries.visits.agent.queryOptions());
  const [edits, edit] = useEdits<{ name: string; browserPath: string }>('agent');
  const form = { name: '', browserPath: '', ...agent.data, ...edits };
  const save = useAction(async () => {
    await api.visits.configure(edits);
    await refreshQueries();
    edit(null);
    toast('Saved.');
  }, 'form');
  return (
    <Panel title="The browser agent" className="narrow">
      <Loaded query={agent}>
        {({ suffix }) => (
          <Form onSubmit={save.run}>
            <Code label="What sites will see" text={`User-Agent: (the browser's own) ${suffix}`} />
            <Field
              label="Name"
              placeholder="From your identity"
              hint="As vendor-product. Sites address it in robots.txt and agents.txt."
              value={form.name}
              onChange={(name) => edit({ name })}
            />
            <PathField
              label="Browser"
              kind="file"
              placeholder="The installed Chrome, Edge or Chromium"
              value={form.browserPath}
              onChange={(browserPath) => edit({ browserPath })}
            />
            <ErrorNotice error={save.error} />
            <div className="row">
              <Button type="submit" look="primary" isBusy={save.isBusy}>
                Save
              </Button>
            </div>
          </Form>
        )}
      </Loaded>
    </Panel>
  );
}
