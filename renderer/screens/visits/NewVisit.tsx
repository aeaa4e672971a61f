import type { ReactNode } from 'react';
import { api } from '../../api/client';
import { useAction } from '../../components/actions';
import { useInfo } from '../../app/app-store';
import { setDraft, useDraft } from '../../app/drafts';
import { go } from '../../app/route';
import { ActionForm, Checkbox, Field } from '../../components/fields';
import { Panel } from '../../components/layout';

/** For the desk, which only needs to read a page. */
export function proposeVisit(url: string): void {
  setDraft('visit-urls', url);
  setDraft('visit-text-only', true);
  go('visits', 'log');
}

const linesOf = (text: string): string[] =>
  text
    .split('\n')
    .map((line) => line.trim())
    .filter(Boolean);

export function NewVisit(): ReactNode {
  const { examples } = useInfo();
  const [urls, setUrls] = useDraft('visit-urls', examples[3] ? `https://${examples[3].domain}/contact` : '');
  const [textOnly, setTextOnly] = useDraft('visit-text-only', false);
  const [mayAct, setMayAct] = useDraft('visit-act', false);
  const [templates, setTemplates] = useDraft('visit-templates', '');
  const start = useAction(async () => {
    const { id } = await api.visits.start({
      urls: linesOf(urls),
      scopes: mayAct ? ['act'] : [],
      templates: mayAct ? linesOf(templates) : [],
      textOnly,
    });
    go('visits', 'log', id);
  }, 'form');
  return (
    <Panel title="New visit">
      <p className="muted">
        A governed visit opens pages in a real browser that identifies itself, obeys each site's rules in
        robots.txt and agents.txt, sends each site at most one request a second, and logs every request.
      </p>
      <ActionForm action={start} verb="Start the visit" disabled={urls.trim() === ''}>
        <Field
          label="Pages"
          rows={3}
          mono
          placeholder="https://example.org/contact"
          hint="One URL on each line."
          value={urls}
          onChange={setUrls}
        />
        <Checkbox checked={textOnly} onChange={setTextOnly}>
          Text only: skip images, fonts and media, to finish sooner
        </Checkbox>
        <Checkbox checked={mayAct} onChange={setMayAct}>
          Allow requests that change something, such as submitting a form, after I confirm each one
        </Checkbox>
        {mayAct && (
          <Field
            label="Approved in advance"
            rows={2}
            mono
            placeholder="POST https://example.org/search*"
            value={templates}
            onChange={setTemplates}
          />
        )}
      </ActionForm>
    </Panel>
  );
}
