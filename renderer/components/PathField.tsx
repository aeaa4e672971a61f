import type { ReactNode } from 'react';
import { api } from '../api/connection';
import { useAction } from '../api/use-action';
import { useInfo } from '../app/app-store';
import { Button } from './Button';
import { Field } from './fields';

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
  const browse = useAction(async () => field.onChange((await api.settings.choosePath(kind)) ?? field.value));
  return (
    <Field mono {...field}>
      {isDesktop && (
        <Button disabled={field.disabled} onClick={() => browse.run()}>
          Browse…
        </Button>
      )}
    </Field>
  );
}
