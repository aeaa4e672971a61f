import { ScanSearch, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { formatCount, formatTime } from '../../../shared/format';
import { api } from '../../api/connection';
import { useQuery } from '../../api/use-query';
import { Button, CopyButton } from '../../components/Button';
import { JsonCode } from '../../components/Code';
import { Panel, Tabs } from '../../components/layout';
import { Loaded } from '../../components/states';
import { startProbe } from '../probe/probe-store';
import { CardOverview } from './CardOverview';
import { CardValidation } from './CardValidation';

export function CardPane({
  id,
  domain,
  onClose,
}: {
  id: number;
  domain: string;
  onClose: () => void;
}): ReactNode {
  const stored = useQuery(() => api.cards.get({ id }), [id]);
  const actions = (
    <>
      <Button small icon={ScanSearch} onClick={() => startProbe(domain)}>
        Probe
      </Button>
      <Button small look="quiet" icon={X} aria-label="Close the card" onClick={onClose} />
    </>
  );
  return (
    <Panel flush title={domain} actions={actions}>
      <Loaded query={stored}>
        {({ card, body }) => (
          <Tabs
            label="Views of the card"
            tabs={{
              Overview: (
                <CardOverview
                  facts={card}
                  body={body}
                  more={[
                    ['Rank', formatCount(card.rank)],
                    ['Fetched', formatTime(card.fetchedAt)],
                  ]}
                />
              ),
              Validation: <CardValidation text={body} />,
              JSON: (
                <div className="stack tight">
                  <div className="push">
                    <CopyButton text={() => body}>Copy as served</CopyButton>
                  </div>
                  <JsonCode text={body} label="The card's JSON" />
                </div>
              ),
            }}
          />
        )}
      </Loaded>
    </Panel>
  );
}
