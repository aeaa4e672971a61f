import { useQuery } from '@tanstack/react-query';
import { ShieldCheck } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { plural } from '../../../shared/basics/format';
import {
  coversAll,
  describeSignature,
  describeValidation,
  type CardFinding,
  type Position,
  type SignatureResult,
  type Wrapping,
} from '../../../shared/cards/validation';
import { api, ONCE, queries } from '../../api/client';
import { useDraft } from '../../app/drafts';
import { Button, useAction } from '../../components/actions';
import { Badge, Code } from '../../components/data';
import { Field, Form } from '../../components/fields';
import { ErrorNotice, Loaded, Notice, type Tone } from '../../components/states';
import './cards.css';

const TONES: Record<CardFinding['severity'], Tone> = {
  error: 'problem',
  warning: 'warning',
  note: 'neutral',
};

interface CardValidationProps {
  text: string;
  wrappings?: Wrapping[];
  /** Without it, a chosen finding shows its line beneath it. */
  onChoose?: (position: Position) => void;
}

export function CardValidation({ text, wrappings = [], onChoose }: CardValidationProps): ReactNode {
  const [chosen, setChosen] = useState<number>();
  const validation = useQuery(
    queries.validator.validate.queryOptions({ input: { text, wrappings }, ...ONCE }),
  );
  return (
    <Loaded query={validation}>
      {(result) => (
        <div className="stack">
          <Notice tone={result.valid ? 'ok' : 'warning'}>{describeValidation(result)}</Notice>
          <ul className="card-findings">
            {result.findings.map(({ path, severity, rule, message, fix, line, column }, index) => (
              <li key={index} className="wrap">
                <div className="row">
                  <Badge tone={TONES[severity]}>{severity}</Badge>
                  <button
                    type="button"
                    className="link grow"
                    onClick={() => (onChoose ? onChoose({ line, column }) : setChosen(index))}
                  >
                    <code>{path === '$' ? 'The whole card' : path}</code> · line {line}:{column}
                  </button>
                  <span className="muted small number">{rule}</span>
                </div>
                {message} <span className="muted">{fix}</span>
                {chosen === index && <Code label={`Line ${line}`} text={excerptOf(text, { line, column })} />}
              </li>
            ))}
          </ul>
          {result.signatures > 0 && <Signatures key={text} card={text} count={result.signatures} />}
        </div>
      )}
    </Loaded>
  );
}

/** A card is often served on one line. */
function excerptOf(text: string, { line, column }: Position): string {
  const whole = text.split(/\r\n?|\n/, line).at(-1) ?? '';
  return `${whole.slice(column - 1, column + 200)}${whole.length > column + 200 ? '…' : ''}`;
}

function Signatures({ card, count }: { card: string; count: number }): ReactNode {
  const [key, setKey] = useDraft('public-key', '');
  const [checked, setChecked] = useState<{ key: string; results?: SignatureResult[] }>();
  const verify = useAction(async () => {
    setChecked({ key });
    setChecked({ key, results: await api.validator.verify({ card, key: key.trim() || null }) });
  }, 'form');
  const isOfThisKey = checked?.key === key;
  return (
    <Form onSubmit={verify.run}>
      <Field
        label="Public key"
        rows={2}
        mono
        placeholder="A JWK, a JWK set or a PEM"
        hint="Without one, a request goes to the address that the signature names (its jku)."
        value={key}
        onChange={setKey}
      />
      <div className="row">
        <Button type="submit" icon={ShieldCheck} isBusy={verify.isBusy}>
          Verify {plural(count, 'signature')}
        </Button>
      </div>
      {isOfThisKey && <ErrorNotice error={verify.error} />}
      {isOfThisKey &&
        checked.results?.map((result) => (
          <Notice key={result.index} tone={coversAll(result) ? 'ok' : 'warning'}>
            <strong>{describeSignature(result)}</strong> {result.message} {result.meaning}
          </Notice>
        ))}
    </Form>
  );
}
