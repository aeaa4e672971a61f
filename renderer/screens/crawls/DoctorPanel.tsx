import { RotateCw } from 'lucide-react';
import type { ReactNode } from 'react';
import { api } from '../../api/connection';
import { useQuery } from '../../api/use-query';
import { useInfo } from '../../app/app-store';
import { Button } from '../../components/Button';
import { Panel } from '../../components/layout';
import { Findings, Loaded } from '../../components/states';

export function DoctorPanel(): ReactNode {
  const { network, identity } = useInfo();
  const findings = useQuery(() => api.app.doctor(), [network, identity], { once: true });
  return (
    <Panel
      title="Doctor"
      actions={
        <Button small look="quiet" icon={RotateCw} isBusy={findings.isLoading} onClick={findings.reload}>
          Check again
        </Button>
      }
    >
      <Loaded query={findings}>{(found) => <Findings findings={found} />}</Loaded>
    </Panel>
  );
}
