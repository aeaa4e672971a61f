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
      title={
        isOptedOut
          ? 'This site has opted out, which also blocks visits'
          : 'Open its contact page in a browser that identifies itself and obeys robots.txt'
      }
      onClick={() => proposeVisit(`https://${domain}/contact`)}
    >
      Visit…
    </Button>
  );
}
