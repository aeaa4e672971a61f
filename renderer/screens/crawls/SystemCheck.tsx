import { useQuery, type UseQueryResult } from '@tanstack/react-query';
import { Stethoscope } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Finding } from '../../../shared/crawls/doctor';
import { ONCE, queries } from '../../api/client';
import { useInfo } from '../../app/app-store';
import { Button } from '../../components/actions';
import { Panel } from '../../components/layout';
import { ErrorNotice, Findings } from '../../components/states';

/** It sends DNS queries, so it runs only when `refetch` is called. A change of settings forgets its result. */
export function useSystemCheck(): UseQueryResult<Finding[]> {
  const { network, identity } = useInfo();
  return useQuery(
    queries.app.doctor.queryOptions({ queryKey: ['doctor', network, identity], enabled: false, ...ONCE }),
  );
}

export function SystemCheck(): ReactNode {
  const { data, error, isFetching, refetch } = useSystemCheck();
  const run = (
    <Button small icon={Stethoscope} isBusy={isFetching} onClick={() => void refetch()}>
      {data ? 'Check again' : 'Run the check'}
    </Button>
  );
  return (
    <Panel title="System check" actions={run}>
      <ErrorNotice error={error} />
      {data ? (
        <Findings findings={data} />
      ) : (
        <p className="muted">
          It tests this computer, your resolver and your own site, and also runs before a crawl starts. It
          contacts no listed site.
        </p>
      )}
    </Panel>
  );
}
