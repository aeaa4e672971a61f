import { useQuery } from '@tanstack/react-query';
import { ScanSearch, X } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { formatCount, formatTime } from '../../../shared/basics/format';
import { queries } from '../../api/client';
import { Button, CopyButton } from '../../components/Button';
import { JsonCode } from '../../components/data';
import { Panel, Tabs } from '../../components/layout';
import { Loaded } from '../../components/states';
import { startProbe } from '../probe/probe-store';
import { CardOverview } from './CardOverview';
import { CardValidation } from './CardValidation';
import { format } from 'jsonc-parser';

export function CardPane({
  id,
  domain,
  place,
  onClose,
}: {
  id: number;
  domain: string;
  /** What its number in the list is called. */
  place: string;
  onClose: () => void;
}): ReactNode {
  const stored = useQuery(queries.cards.get.queryOptions({ input: { id } }));
  const [tab, setTab] = useState<string>();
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
            initial={tab}
            onChange={setTab}
            tabs={{
              Overview: (
                <CardOverview
                  facts={card}
                  body={body}
                  more={[
                    [place, formatCount(card.rank)],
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
                  <JsonCode text={indented(body)} label="The card's JSON" />
                </div>
              ),
            }}
          />
        )}
      </Loaded>
    </Panel>
  );
}

/** Beyond this, deep nesting could make the indents swamp the text. */
const MOST_BRACKETS = 2_000;

/** Changes only the white space, so that long numbers and repeated keys stay as they were served. */
function indented(json: string): string {
  if ((json.match(/[[{]/g)?.length ?? 0) > MOST_BRACKETS) return json;
  let done = 0;
  const parts = format(json, undefined, { insertSpaces: true, tabSize: 2 }).map(
    ({ offset, length, content }) => {
      const part = json.slice(done, offset) + content;
      done = offset + length;
      return part;
    },
  );
  return parts.join('') + json.slice(done);
}
