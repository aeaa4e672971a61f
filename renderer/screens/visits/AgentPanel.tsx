import type { ReactNode } from 'react';
import { api } from '../../api/connection';
import { useAction } from '../../api/use-action';
import { useQuery } from '../../api/use-query';
import { useDraft } from '../../app/drafts';
import { Button } from '../../components/Button';
import { Code } from '../../components/Code';
import { Field, Form } from '../../components/fields';
import { Panel } from '../../components/layout';
import { ErrorNotice, Loaded } from '../../components/states';
import { toast } from '../../components/toasts';
import { PathField } from '../../components/PathField';

export function AgentPanel(): ReactNode {
  const agent = useQuery(() => api.visits.agent());
  const [form, setForm] = useDraft('agent', {
    name: agent.data?.name ?? '',
    browserPath: agent.data?.browserPath ?? '',
  });
  const save = useAction(() => api.visits.configure(form).then(() => toast('Saved.')), 'form');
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
              onChange={(name) => setForm({ ...form, name })}
            />
            <PathField
              label="Browser"
              kind="file"
              placeholder="The installed Chrome, Edge or Chromium"
              value={form.browserPath}
              onChange={(browserPath) => setForm({ ...form, browserPath })}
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
