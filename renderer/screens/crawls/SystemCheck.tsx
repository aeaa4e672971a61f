import { useQuery } from '@tanstack/react-query';
import { RotateCw } from 'lucide-react';
import type { ReactNode } from 'react';
import { ONCE, queries } from '../../api/queries';
import { useInfo } from '../../app/app-store';
import { Button } from '../../components/Button';
import { Panel } from '../../components/layout';
import { Findings, Loaded } from '../../components/states';

export function SystemCheck(): ReactNode {
  const { network, identity } = useInfo();
  const findings = useQuery(
    queries.app.doctor.queryOptions({ queryKey: ['doctor', network, identity], ...ONCE }),
  );
  return (
    <Panel
      title="System check"
      actions={
        <Button
          small
          look="quiet"
          icon={RotateCw}
          isBusy={findings.isFetching}
          onClick={() => void findings.refetch()}
        >
          Check again
        </Button>
      }
    >
      <Loaded query={findings}>{(found) => <Findings findings={found} />}</Loaded>
    </Panel>
  );
}
