import { useState, type ReactNode } from 'react';
import { formatDate } from '../../../shared/basics/format';
import { isLater, type CrawlSummary } from '../../../shared/crawls/crawls';
import { api } from '../../api/connection';
import { useDraft } from '../../app/drafts';
import { go } from '../../app/route';
import { Confirm } from '../../components/Confirm';
import { Field, Select, bindFields } from '../../components/fields';
import { CrawlPicker } from '../crawls/CrawlPicker';

const NO_CRAWL = 0;

/** `crawls` are the finished ones, newest first. */
export function CreateEditionDialog({
  crawls,
  first,
  onClose,
}: {
  crawls: CrawlSummary[];
  first: number;
  onClose: () => void;
}): ReactNode {
  const [{ crawlId, since }, choose] = useState({ crawlId: first, since: NO_CRAWL });
  const [words, setWords] = useDraft('citation', { title: '', authors: '', licence: '', url: '' });
  const bind = bindFields(words, (change) => setWords({ ...words, ...change }));
  const [vantage, setVantage] = useState('');
  const crawl = crawls.find(({ id }) => id === crawlId);
  const earlier = crawls.filter((other) => crawl && isLater(crawl, other));
  async function create(): Promise<void> {
    const citation = { ...words, authors: words.authors.split(';') };
    const { id } = await api.reports.createEdition({
      crawlId,
      anew: true,
      since: since || undefined,
      citation,
      vantage: crawl?.vantage ? undefined : vantage,
    });
    go('reports', 'editions', id);
  }
  return (
    <Confirm
      title="Create an edition"
      verb="Create edition"
      look="primary"
      onConfirm={create}
      onClose={onClose}
    >
      <p className="muted">
        An edition is a citable report of one finished crawl, with its data. It never changes.
      </p>
      <CrawlPicker
        label="Finished crawl"
        crawls={crawls}
        value={crawlId}
        onChange={(id) => choose({ crawlId: id, since: NO_CRAWL })}
      />
      {earlier.length > 0 && (
        <Select
          label="Compare with an earlier crawl"
          value={since}
          onChange={(id) => choose({ crawlId, since: id })}
          options={[
            [NO_CRAWL, 'No earlier crawl'],
            ...earlier.map(({ id, startedAt }) => [id, `Crawl ${id} · ${formatDate(startedAt)}`] as const),
          ]}
        />
      )}
      <Field label="Title" placeholder="Public A2A Agent Cards, and the date" {...bind('title')} />
      <Field label="Authors" placeholder="With semicolons between them" {...bind('authors')} />
      <Field label="Licence" placeholder="Such as CC BY 4.0" {...bind('licence')} />
      <Field label="URL" placeholder="Where it will be published" {...bind('url')} />
      {!crawl?.vantage && (
        <Field
          label="Vantage point"
          placeholder="Where the crawl ran, such as: university network, Germany"
          value={vantage}
          onChange={setVantage}
        />
      )}
      <p className="muted small">
        {' '}
        These text fields are optional, and appear in the edition as you write them. The edition is stored on
        this computer, and is not uploaded anywhere.
      </p>
    </Confirm>
  );
}
