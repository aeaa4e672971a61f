import { ShieldCheck } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { plural } from '../../../shared/format';
import { describeValidation, type CardFinding, type SignatureResult } from '../../../shared/validation';
import { api } from '../../api/connection';
import { useAction } from '../../api/use-action';
import { useQuery } from '../../api/use-query';
import { Button } from '../../components/Button';
import { Badge } from '../../components/data';
import { Field, Form } from '../../components/fields';
import { ErrorNotice, Loaded, Notice, type Tone } from '../../components/states';
import './cards.css';

const TONES: Record<CardFinding['severity'], Tone> = {
  error: 'problem',
  warning: 'warning',
  note: 'neutral',
};

export function CardValidation({ text }: { text: string }): ReactNode {
  const validation = useQuery(() => api.validator.validate(text), [text], { once: true });
  return (
    <Loaded query={validation}>
      {(result) => (
        <div className="stack">
          <Notice tone={result.valid ? 'ok' : 'warning'}>{describeValidation(result)}</Notice>
          <ul className="card-findings">
            {result.findings.map(({ path, severity, rule, message, fix }, index) => (
              <li key={index} className="wrap">
                <div className="row">
                  <Badge tone={TONES[severity]}>{severity}</Badge>
                  <code className="grow">{path}</code>
                  <span className="muted small number">{rule}</span>
                </div>
                {message} <span className="muted">{fix}</span>
              </li>
            ))}
          </ul>
          {result.signatures > 0 && <Signatures key={text} card={text} count={result.signatures} />}
        </div>
      )}
    </Loaded>
  );
}

function Signatures({ card, count }: { card: string; count: number }): ReactNode {
  const [key, setKey] = useState('');
  const [results, setResults] = useState<SignatureResult[]>([]);
  const verify = useAction(
    async () => setResults(await api.validator.verify({ card, key: key.trim() || null })),
    'form',
  );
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
      <ErrorNotice error={verify.error} />
      {results.map(({ index, verified, message, meaning }) => (
        <Notice key={index} tone={verified ? 'ok' : 'warning'}>
          <strong>
            Signature {index + 1} is {verified ? 'verified' : 'not verified'}.
          </strong>{' '}
          {message} {meaning}
        </Notice>
      ))}
    </Form>
  );
}
