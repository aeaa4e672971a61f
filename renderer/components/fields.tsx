import { Search, Upload } from 'lucide-react';
import {
  useEffect,
  useEffectEvent,
  useId,
  useState,
  type ChangeEvent,
  type FormHTMLAttributes,
  type InputHTMLAttributes,
  type KeyboardEvent,
  type ReactNode,
} from 'react';
import { MAX_LINE_LENGTH } from '../../shared/api/console';
import type { Action } from './actions';
import { Button } from './actions';
import './controls.css';
import { ErrorNotice } from './states';

export interface FieldProps extends Omit<InputHTMLAttributes<HTMLInputElement>, 'onChange' | 'value'> {
  label: string;
  value: string;
  onChange: (value: string) => void;
  hint?: ReactNode;
  /** More than one makes it a text area. */
  rows?: number;
  mono?: boolean;
  /** Shown beside the input. */
  children?: ReactNode;
}

export function Field({ label, hint, rows, mono, children, onChange, ...rest }: FieldProps): ReactNode {
  const id = useId();
  const common = {
    id,
    value: rest.value,
    placeholder: rest.placeholder,
    className: mono ? 'input mono' : 'input',
    spellCheck: false,
    onChange: (event: ChangeEvent<HTMLInputElement | HTMLTextAreaElement>) => onChange(event.target.value),
    'aria-describedby': hint ? `${id}-hint` : undefined,
  };
  return (
    <div className="field stack">
      <label htmlFor={id}>{label}</label>
      <div className="row">
        {rows ? (
          <textarea {...common} rows={rows} onKeyDown={submitOnModifiedEnter} />
        ) : (
          <input {...common} autoComplete="off" {...rest} />
        )}
        {children}
      </div>
      {hint && (
        <p id={`${id}-hint`} className="muted small">
          {hint}
        </p>
      )}
    </div>
  );
}

export type Bind<Values> = <Key extends keyof Values>(
  key: Key,
) => { value: Values[Key]; onChange: (value: Values[Key]) => void };

/** `{...bind('name')}` ties a field to one of the values. */
export function bindFields<Values>(
  values: Values,
  onChange: (change: Partial<Values>) => void,
): Bind<Values> {
  return (key) => ({
    value: values[key],
    onChange: (value) => onChange({ [key]: value } as unknown as Partial<Values>),
  });
}

function submitOnModifiedEnter(event: KeyboardEvent<HTMLTextAreaElement>): void {
  if (event.key === 'Enter' && (event.ctrlKey || event.metaKey)) event.currentTarget.form?.requestSubmit();
}

export function Form({
  onSubmit,
  ...rest
}: Omit<FormHTMLAttributes<HTMLFormElement>, 'onSubmit'> & { onSubmit: () => void }): ReactNode {
  return (
    <form
      className="stack"
      {...rest}
      onSubmit={(event) => {
        event.preventDefault();
        onSubmit();
      }}
    />
  );
}

interface ActionFormProps {
  action: Action<[]>;
  verb: string;
  disabled?: boolean;
  /** Shown beside the button. */
  beside?: ReactNode;
  children: ReactNode;
}

/** A form that ends in its action's error and button. */
export function ActionForm({ action, verb, disabled, beside, children }: ActionFormProps): ReactNode {
  return (
    <Form onSubmit={action.run}>
      {children}
      <ErrorNotice error={action.error} />
      <div className="row">
        <Button type="submit" look="primary" disabled={disabled} isBusy={action.isBusy}>
          {verb}
        </Button>
        {beside}
      </div>
    </Form>
  );
}

export function SearchBox({
  label,
  value,
  onChange,
  ...rest
}: Omit<FieldProps, 'hint' | 'rows' | 'mono' | 'children'>): ReactNode {
  return (
    <div className="search-box">
      <Search size={14} className="muted" />
      <input
        type="search"
        maxLength={MAX_LINE_LENGTH}
        className="input"
        aria-label={label}
        placeholder={label}
        spellCheck={false}
        autoComplete="off"
        value={value}
        onChange={(event) => onChange(event.target.value)}
        {...rest}
      />
    </div>
  );
}

interface ChoiceProps<T> {
  label: string;
  value: T;
  onChange: (value: T) => void;
}

export function Select<T extends string | number>({
  label,
  value,
  options,
  onChange,
  bare,
}: ChoiceProps<T> & { options: readonly (readonly [value: T, label: string])[]; bare?: boolean }): ReactNode {
  const id = useId();
  return (
    <div className="field stack">
      <label htmlFor={id} className={bare ? 'visually-hidden' : undefined}>
        {label}
      </label>
      <select
        id={id}
        className="input"
        value={value}
        onChange={(event) => onChange(options[event.target.selectedIndex]?.[0] ?? value)}
      >
        {options.map(([key, text]) => (
          <option key={key} value={key}>
            {text}
          </option>
        ))}
      </select>
    </div>
  );
}

type SegmentedProps<T extends string> = ChoiceProps<T> & { options: Partial<Record<NoInfer<T>, string>> };

export function Segmented<T extends string>({
  label,
  value,
  options,
  onChange,
}: SegmentedProps<T>): ReactNode {
  const name = useId();
  return (
    <div className="segmented" role="radiogroup" aria-label={label}>
      {(Object.keys(options) as T[]).map((key) => (
        <label key={key}>
          <input type="radio" name={name} checked={key === value} onChange={() => onChange(key)} />
          {options[key]}
        </label>
      ))}
    </div>
  );
}

interface CheckboxProps {
  checked: boolean;
  onChange: (checked: boolean) => void;
  children: ReactNode;
}

export function Checkbox({ checked, onChange, children }: CheckboxProps): ReactNode {
  return (
    <label className="checkbox">
      <input type="checkbox" checked={checked} onChange={(event) => onChange(event.target.checked)} />
      {children}
    </label>
  );
}

/** The ticked values, after one has been ticked or unticked. */
export function toggled<T>(ticked: readonly T[], value: T, isOn: boolean): T[] {
  return isOn ? [...ticked, value] : ticked.filter((other) => other !== value);
}

interface DropZoneProps {
  title: string;
  children?: ReactNode;
  onFile: (file: File) => void;
}

/** Takes one file, dropped on the window or chosen in the system's dialog. */
export function DropZone({ title, children, onFile }: DropZoneProps): ReactNode {
  const [isOver, setOver] = useState(false);
  useFileDrop(onFile);
  return (
    <label
      className="drop-zone stack"
      data-over={isOver}
      onDragOver={() => setOver(true)}
      onDragLeave={() => setOver(false)}
      onDrop={() => setOver(false)}
    >
      <Upload size={18} className="muted" />
      <strong className="wrap">{title}</strong>
      <span className="muted small">{children}</span>
      <input
        type="file"
        className="visually-hidden"
        onChange={({ target }) => {
          if (target.files?.[0]) onFile(target.files[0]);
          // So that the same file, once fixed, can be chosen again.
          target.value = '';
        }}
      />
    </label>
  );
}

/** The last one is the topmost, as a dialog's is. */
const takers: ((file: File) => void)[] = [];

/** A file that nobody takes would otherwise replace the page. */
export function catchDroppedFiles(): void {
  for (const name of ['dragover', 'drop'] as const)
    window.addEventListener(name, (event) => {
      if (!event.dataTransfer?.types.includes('Files')) return;
      event.preventDefault();
      const [file] = event.dataTransfer.files;
      if (file && name === 'drop') takers.at(-1)?.(file);
    });
}

/** Takes a file that is dropped anywhere on the window. */
export function useFileDrop(onFile: (file: File) => void): void {
  const take = useEffectEvent(onFile);
  useEffect(() => {
    const taker = (file: File): void => take(file);
    takers.push(taker);
    return () => void takers.splice(takers.indexOf(taker), 1);
  }, []);
}
