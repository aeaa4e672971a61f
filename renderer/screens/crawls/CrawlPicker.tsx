import type { ReactNode } from 'react';
import type { CrawlSummary } from '../../../shared/crawls/crawls';
import { formatDate } from '../../../shared/basics/format';
import { listLabel } from '../../../shared/crawls/lists';
import { Select } from '../../components/fields';

interface CrawlPickerProps {
  label?: string;
  crawls: readonly CrawlSummary[];
  value: number | undefined;
  onChange: (id: number) => void;
}

export function CrawlPicker({ label = 'Crawl', crawls, value, onChange }: CrawlPickerProps): ReactNode {
  const options = crawls.map(
    ({ id, list, startedAt, origin }) =>
      [
        id,
        `Crawl ${id}${origin ? ' (imported)' : ''} ·  ${listLabel(list).slice(0, 30)} · ${formatDate(startedAt)}`,
      ] as const,
  );
  return (
    <Select
      bare
      label={label}
      value={value ?? 0}
      options={value ? options : [[0, 'Choose a crawl'], ...options]}
      onChange={onChange}
    />
  );
}
