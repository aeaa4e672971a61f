import type { ReactNode } from 'react';
import { api } from '../api/client';
import { useInfo } from '../app/app-store';
import { Field, type FieldProps } from './fields';
import { ActionButton } from './actions';

/** A path on the machine that runs Canvass. The desktop app adds the system's dialog. */
export function PathField({ kind, ...field }: FieldProps & { kind: 'file' | 'folder' }): ReactNode {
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
