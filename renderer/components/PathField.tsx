import type { ReactNode } from 'react';
import { api } from '../api/client';
import { useInfo } from '../app/app-store';
import { Field } from './fields';
import { ActionButton } from './actions';

interface PathFieldProps {
  label: string;
  kind: 'file' | 'folder';
  value: string;
  onChange: (path: string) => void;
  placeholder?: string;
  hint?: string;
  disabled?: boolean;
}

/** A path on the machine that runs Canvass. The desktop app adds the system's dialog. */
export function PathField({ kind, ...field }: PathFieldProps): ReactNode {
  const { isDesktop } = useInfo();
  const browse = async (): Promise<void> =>
    field.onChange((await api.settings.choosePath(kind)) ?? field.value);
  return (
    <Field mono {...field}>
      {isDesktop && (
        <ActionButton disabled={field.disabled} run={browse}>
          Browse…
        </ActionButton>
      )}
    </Field>
  );
}
