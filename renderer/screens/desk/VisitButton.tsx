import { Globe } from 'lucide-react';
import type { ReactNode } from 'react';
import { Button } from '../../components/Button';
import { proposeVisit } from '../visits/NewVisit';

export function VisitButton({ domain, isOptedOut }: { domain: string; isOptedOut: boolean }): ReactNode {
  return (
    <Button
      small
      icon={Globe}
      disabled={isOptedOut}
      title={isOptedOut ? 'An opt-out bars visits too' : 'Open its contact page in a governed browser'}
      onClick={() => proposeVisit(`https://${domain}/contact`)}
    >
      Visit…
    </Button>
  );
}
