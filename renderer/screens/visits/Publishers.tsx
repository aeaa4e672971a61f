import { useQuery } from '@tanstack/react-query';
import { Building2, Download } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { formatCount, formatShare } from '../../../shared/basics/format';
import type { PublisherReport } from '../../../shared/visits/visits';
import { publisherReportText } from '../../../shared/visits/visits';
import { api, queries } from '../../api/client';
import { Button, saveFile, useAction } from '../../components/actions';
import { Facts, Grid, Stats, type Column } from '../../components/data';
import { Checkbox, Field, Form } from '../../components/fields';
import { Panel } from '../../components/layout';
import { Empty, ErrorNotice, Loaded } from '../../components/states';
import { toast } from '../../components/toasts';
import { useSavedForm } from '../../components/use-saved-form';
import { addOptOuts, deleteOptOut } from '../desk/opt-out-actions';

const COLUMNS: Column<PublisherReport>[] = [
  { heading: 'Publisher', cell: ({ host }) => host },
  { heading: 'Requests', width: '60px', numeric: true, cell: ({ requests }) => formatCount(requests) },
];

export function Publishers(): ReactNode {
  const publishers = useQuery(queries.visits.publishers.queryOptions());
  const [host, setHost] = useState<string>();
  return (
    <Loaded query={publishers}>
      {(all) => {
        const report = all.find((each) => each.host === host) ?? all[0];
        if (!report)
          return (
            <Empty icon={Building2} title="No publisher yet">
              For each site that you visit, there is a report of your requests that you can send to its owner.
            </Empty>
          );
        return (
          <div className="split list-first">
            <Panel flush>
              <Grid
                label="Publishers"
                rows={all}
                columns={COLUMNS}
                selected={(row) => row === report}
                onSelect={(row) => setHost(row.host)}
              />
            </Panel>
            <Report key={report.host} report={report} />
          </div>
        );
      }}
    </Loaded>
  );
}

function Report({ report }: { report: PublisherReport }): ReactNode {
  const { host, requests, errors, months, topUrls, isOptedOut, agreedPerSecond } = report;
  const optOut = useAction(async (isOn: boolean) =>
    isOn ? addOptOuts([{ entry: host, reason: 'Publisher report' }]) : deleteOptOut(host),
  );
  const { bind, save } = useSavedForm({
    draft: `publisher ${host}`,
    saved: { rate: String(agreedPerSecond ?? '') },
    write: ({ values: { rate } }) =>
      api.visits.agreeRate({ host, perSecond: rate === '' ? null : Number(rate) }),
    onSaved: () => toast('The rate is saved.'),
  });
  return (
    <Panel
      title={host}
      actions={
        <Button small icon={Download} onClick={() => saveFile(`${host}.txt`, publisherReportText(report))}>
          Export the report
        </Button>
      }
    >
      <div className="stack scroll">
        <Stats
          stats={[
            ['Requests', formatCount(requests)],
            ['Error rate', formatShare(errors, requests)],
          ]}
        />
        <h3>By month</h3>
        <Facts facts={months.map((row) => [row.month, formatCount(row.requests)])} />
        <h3>Most requested</h3>
        <Facts facts={topUrls.map((row) => [formatCount(row.requests), row.url])} />
        <Checkbox checked={isOptedOut} onChange={optOut.run}>
          Opted out of all visits and crawls
        </Checkbox>
        <Form onSubmit={save.run}>
          <Field
            label="Rate agreed with the site (requests per second)"
            type="number"
            step="any"
            min={0}
            max={1}
            placeholder="None agreed"
            hint="At most 1. It replaces any rate in the site's robots.txt or agents.txt."
            {...bind('rate')}
          >
            <Button type="submit">Save the rate</Button>
          </Field>
          <ErrorNotice error={save.error} />
        </Form>
      </div>
    </Panel>
  );
}
