import { skipToken, useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { today } from '../../../shared/basics/days';
import { plural } from '../../../shared/basics/format';
import type { OptOutRequest } from '../../../shared/desk/opt-outs';
import { splitNames } from '../../../shared/desk/split-names';
import { queries } from '../../api/queries';
import { useAction } from '../../api/use-action';
import { clearSavedDraft, useDraft } from '../../app/drafts';
import { Button } from '../../components/Button';
import { Checkbox, Field, Form } from '../../components/fields';
import { Panel } from '../../components/layout';
import { ErrorNotice } from '../../components/states';
import { useSettled } from '../../components/use-settled';
import { addOptOuts } from './opt-out-actions';
import { ChangeList, countValid } from './ChangeList';

export function AddOptOuts(): ReactNode {
  const [text, setText] = useDraft('opt-out-names', '');
  const [reason, setReason] = useDraft('opt-out-reason', '');
  const [requestedOn, setRequestedOn] = useDraft('opt-out-date', today());
  const [wholeSuffix, setWholeSuffix] = useDraft('opt-out-suffix', false);
  const requestsIn = (names: string): OptOutRequest[] =>
    splitNames(names).map((entry) => ({ entry: entry.slice(0, 500), reason, requestedOn, wholeSuffix }));
  const settled = useSettled(text);
  const preview = useQuery(
    queries.optOuts.preview.queryOptions({
      input: text.trim() ? requestsIn(settled) : skipToken,
      // The reason changes no verdict, and typing it must not clear them.
      queryKey: ['opt-out preview', text.trim() && settled, requestedOn, wholeSuffix],
    }),
  );
  const count = countValid(preview.data);
  const hasSuffix = preview.data?.some(
    (change) => change.kind !== 'invalid' && change.optOut.scope === 'hosts',
  );

  const add = useAction(async () => {
    const changes = await addOptOuts(requestsIn(text));
    // What could not be added stays, to be fixed.
    const invalid = changes.flatMap((change) => (change.kind === 'invalid' ? change.entry : []));
    clearSavedDraft('opt-out-names', text, invalid.join('\n'));
    if (invalid.length > 0) return;
    // The next site has a reason and a date of its own.
    clearSavedDraft('opt-out-reason', reason);
    clearSavedDraft('opt-out-date', requestedOn);
    setWholeSuffix(false);
  }, 'form');

  return (
    <Panel title="Add to the list">
      <Form className="stack add-opt-outs" onSubmit={() => count > 0 && add.run()}>
        <Field
          label="Names"
          rows={4}
          mono
          placeholder={'example.org\nhttps://shop.example.net/contact\n192.0.2.0/24'}
          hint="Paste any number of domains, URLs, email addresses, or IP addresses and ranges."
          value={text}
          onChange={setText}
        />
        <div className="fields">
          <Field label="Reason" placeholder="Requested by email" value={reason} onChange={setReason} />
          <Field
            label="Date of the request"
            type="date"
            required
            value={requestedOn}
            onChange={setRequestedOn}
          />
        </div>
        {(hasSuffix || wholeSuffix) && (
          <Checkbox checked={wholeSuffix} onChange={setWholeSuffix}>
            Also opt out every site under a shared ending, such as gov.uk
          </Checkbox>
        )}
        {preview.data && <ChangeList changes={preview.data} />}
        <ErrorNotice error={add.error ?? preview.error} />
        <Button type="submit" look="primary" disabled={count === 0} isBusy={add.isBusy}>
          {count > 0 ? `Opt out ${plural(count, 'name')}` : 'Opt out'}
        </Button>
      </Form>
    </Panel>
  );
}
