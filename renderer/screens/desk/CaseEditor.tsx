import { keepPreviousData, skipToken, useQuery } from '@tanstack/react-query';
import { useEffect, useRef, useState, type KeyboardEvent, type ReactNode } from 'react';
import {
  CASE_KIND_LABELS,
  PARTLY_READ,
  type CaseDraft,
  type CaseFile,
  type CaseKind,
} from '../../../shared/desk/cases';
import { splitNames } from '../../../shared/desk/opt-outs';
import { ONCE, api, queries } from '../../api/client';
import type { CaseChoice } from '../../app/drafts';
import { useDraft } from '../../app/drafts';
import { go } from '../../app/route';
import { Button, useAction } from '../../components/actions';
import { Badge } from '../../components/data';
import { Checkbox, DropZone, Field, Form, bindFields, toggled, useFileDrop } from '../../components/fields';
import { Panel } from '../../components/layout';
import { ErrorNotice, Notice } from '../../components/states';
import { useSettled } from '../../components/use-settled';

const KIND_KEYS: Record<Exclude<CaseKind, 'unsorted'>, string> = {
  'opt-out': 'o',
  removal: 'r',
  access: 'd',
  recheck: 'c',
  'abuse-report': 'a',
  'rate-limit': 'l',
  'content-licence': 'u',
  'action-misuse': 'm',
  'identity-spoofing': 's',
};
const KINDS = Object.keys(KIND_KEYS) as (keyof typeof KIND_KEYS)[];
const NUMBERED = 9;

export function NewCase(): ReactNode {
  const [text, setText] = useDraft('case-email', '');
  const [file, setFile] = useState<File>();
  useFileDrop(setFile);
  // Pasting moves on to the choice, and typing does not.
  const [wasPasted, setPasted] = useState(false);
  const isWhole = wasPasted || file !== undefined;
  const settled = useSettled(text, 300);
  const source = file ? `${file.name} ${file.size} ${file.lastModified}` : settled;
  const { data: proposal, error } = useQuery(
    queries.cases.propose.queryOptions({
      input: file ?? (settled.trim() ? new File([settled], 'pasted') : skipToken),
      queryKey: ['proposal', source],
      ...ONCE,
    }),
  );
  const [kept, keep] = useDraft('case-corrections', { source });
  const corrections = kept.source === source ? kept : { source };
  const doubts = [
    !corrections.receivedOn &&
      !proposal?.isDated &&
      "It has no date that can be read, so today's date is used.",
    proposal?.isPartial && PARTLY_READ,
  ];

  function replaceWith(words: string | null): void {
    if (words === null || words.length <= text.length + 1) setPasted(false);
    setFile(undefined);
    setText(words);
  }

  async function open(draft: CaseDraft): Promise<void> {
    const { id } = await api.cases.open(draft);
    keep(null);
    replaceWith(null);
    go('desk', 'cases', id);
  }

  return (
    <Panel
      title="New case"
      actions={
        (file ?? text) && (
          <Button small onClick={() => replaceWith(null)}>
            Start again
          </Button>
        )
      }
    >
      <div
        className="stack grow"
        onPaste={(event) => event.target instanceof HTMLTextAreaElement && setPasted(true)}
      >
        {!(proposal && isWhole) && (
          <Field
            label="The email"
            rows={proposal ? 2 : 7}
            placeholder="Paste it here, with its From, Date and Subject lines if you have them."
            value={text}
            onChange={replaceWith}
          />
        )}
        {proposal ? (
          <CaseChooser
            key={source}
            draft={proposal}
            corrections={corrections}
            onCorrect={(change) => keep({ ...corrections, ...change })}
            onSubmit={open}
            verb="Create the case"
            disabled={text !== settled}
            takesFocus={isWhole}
            notice={doubts.filter(Boolean).join(' ')}
          />
        ) : (
          <DropZone title="Or drop an .eml file here" onFile={setFile} />
        )}
        <ErrorNotice error={error} />
      </div>
    </Panel>
  );
}

export function EditCase({ file, onClose }: { file: CaseFile; onClose: () => void }): ReactNode {
  const { id } = file;
  const [corrections, setCorrections] = useState<Partial<CaseChoice>>({});
  return (
    <Panel title={`Edit case ${id}`}>
      <CaseChooser
        draft={file}
        corrections={corrections}
        onCorrect={(change) => setCorrections({ ...corrections, ...change })}
        onSubmit={(corrected) => api.cases.change({ id, ...corrected }).then(onClose)}
        verb="Save"
        takesFocus
        beside={<Button onClick={onClose}>Cancel</Button>}
      />
    </Panel>
  );
}

interface ChooserProps {
  draft: CaseDraft;
  /** What the person has changed in it so far. */
  corrections: Partial<CaseChoice>;
  onCorrect: (change: Partial<CaseChoice>) => void;
  onSubmit: (corrected: CaseDraft) => Promise<unknown>;
  verb: string;
  disabled?: boolean;
  takesFocus: boolean;
  /** Shown above the button, and beside it. */
  notice?: string;
  beside?: ReactNode;
}

/** The email on one side, and on the other what a person can say of it, each one key press away. */
function CaseChooser(props: ChooserProps): ReactNode {
  const { draft, corrections, onCorrect, onSubmit, verb, disabled, takesFocus, notice, beside } = props;
  const { subject, message, sender, domains, receivedOn } = draft;
  const { data: reading, error } = useQuery(
    queries.cases.read.queryOptions({
      input: { subject, message, sender },
      placeholderData: keepPreviousData,
    }),
  );
  const choice = {
    kind: draft.kind,
    ticked: domains,
    others: '',
    sender: sender ?? '',
    receivedOn,
    ...corrections,
  };
  const { kind, ticked, others } = choice;
  const action = useAction(
    () => onSubmit({ ...choice, subject, message, domains: [...ticked, ...splitNames(others)] }),
    'form',
  );
  const found = reading?.candidates ?? [];
  // A stored case can have a name that its email lacks.
  const extras = [...new Set([...domains, ...ticked])].filter(
    (name) => reading && !found.some(({ domain }) => domain === name),
  );
  const candidates = [
    ...found,
    ...extras.map((domain) => ({ domain, words: '', held: null, caution: null })),
  ];
  const strangers = found.filter(({ domain, isStranger }) => isStranger && ticked.includes(domain));
  const toggle = (domain: string): void =>
    onCorrect({ ticked: toggled(ticked, domain, !ticked.includes(domain)) });
  const submit = (): void => void (disabled || action.run());
  const bind = bindFields<CaseChoice>(choice, onCorrect);
  const root = useRef<HTMLDivElement>(null);
  useEffect(() => void (takesFocus && root.current?.focus()), [takesFocus]);

  function onKeyDown(event: KeyboardEvent): void {
    const target = event.target as Element;
    if (event.ctrlKey || event.metaKey || event.altKey || target.matches('.input')) return;
    const newKind = KINDS.find((each) => KIND_KEYS[each] === event.key.toLowerCase());
    const candidate = /^[1-9]$/.test(event.key) && candidates[Number(event.key) - 1];
    if (newKind) onCorrect({ kind: newKind });
    else if (candidate) toggle(candidate.domain);
    else if (event.key === 'Enter' && !target.matches('button')) submit();
    else return;
    event.preventDefault();
  }

  return (
    <div ref={root} tabIndex={-1} className="case-chooser grow" onKeyDown={onKeyDown}>
      <Form onSubmit={submit}>
        <div className="stack">
          <p
            className="email wrap grow scroll"
            tabIndex={0}
            role="group"
            aria-label="The email, with its candidates marked"
            dir="auto"
          >
            {reading?.parts.map(({ text, domain }, index) =>
              domain ? (
                <mark key={index} data-chosen={ticked.includes(domain)} onClick={() => toggle(domain)}>
                  {text}
                </mark>
              ) : (
                text
              ),
            )}
          </p>
          <div className="fields">
            <Field label="Reply to" {...bind('sender')} />
            <Field label="Received" type="date" required {...bind('receivedOn')} />
          </div>
          {(notice || reading?.hasMore) && <Notice tone="info">{notice || PARTLY_READ}</Notice>}
          {choice.sender === sender && (
            <SenderWarning sender={sender} strangers={strangers.map(({ domain }) => domain)} />
          )}
        </div>
        <div className="stack">
          <div className="stack grow scroll">
            <fieldset className="case-kinds">
              <legend>What does it ask for?</legend>
              {KINDS.map((each) => (
                <label key={each} className="checkbox">
                  <input
                    type="radio"
                    name="kind"
                    checked={kind === each}
                    aria-keyshortcuts={KIND_KEYS[each]}
                    onChange={() => onCorrect({ kind: each })}
                  />
                  {CASE_KIND_LABELS[each]}
                  <kbd aria-hidden>{KIND_KEYS[each].toUpperCase()}</kbd>
                </label>
              ))}
            </fieldset>
            <fieldset className="candidates">
              <legend>Which sites or networks is it about?</legend>
              {reading && candidates.length === 0 && <p className="muted">The email names none.</p>}
              {candidates.map(({ domain, words, held, caution }, index) => (
                <div key={domain}>
                  <Checkbox checked={ticked.includes(domain)} onChange={() => toggle(domain)}>
                    <strong className="clip">{domain}</strong>
                    {index < NUMBERED && <kbd aria-hidden>{index + 1}</kbd>}
                  </Checkbox>
                  {words && (
                    <span className="small">
                      {caution && <Badge tone="warning">{caution}</Badge>}{' '}
                      {held ? `We hold ${held}.` : 'Nothing is held here.'}
                    </span>
                  )}
                  {words && <span className="muted small wrap">{words}</span>}
                </div>
              ))}
            </fieldset>
            <Field label="Other domains or IP ranges" {...bind('others')} />
          </div>
          <ErrorNotice error={action.error ?? error} />
          <div className="row">
            <Button type="submit" look="primary" disabled={disabled} isBusy={action.isBusy}>
              {verb}
            </Button>
            {beside}
            <span className="muted small">Press a letter, a number, then Enter.</span>
          </div>
        </div>
      </Form>
    </div>
  );
}

export function SenderWarning({ sender, strangers }: Pick<CaseFile, 'sender' | 'strangers'>): ReactNode {
  return (
    strangers.length > 0 && (
      <Notice tone="warning">
        The sender's address, {sender}, does not belong to {strangers.join(' or ')}. Make sure that they are
        authorised to make this request.
      </Notice>
    )
  );
}
