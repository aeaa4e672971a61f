export const RANGES = ['1-1000', '1001-10000', '10001-100000', '100001-1000000', '1000001+'] as const;
export type Range = (typeof RANGES)[number];

export function rangeOf(rank: number): Range {
  if (rank <= 1_000) return '1-1000';
  if (rank <= 10_000) return '1001-10000';
  if (rank <= 100_000) return '10001-100000';
  return rank <= 1_000_000 ? '100001-1000000' : '1000001+';
}

export const RANGE_LABELS: Record<Range, string> = {
  '1-1000': '1–1,000',
  '1001-10000': '1,001–10,000',
  '10001-100000': '10,001–100,000',
  '100001-1000000': '100,001–1,000,000',
  '1000001+': '1,000,001+',
};

export const RANGE_SHORT_LABELS: Record<Range, string> = {
  '1-1000': 'Top 1K',
  '1001-10000': '1K–10K',
  '10001-100000': '10K–100K',
  '100001-1000000': '100K–1M',
  '1000001+': 'Over 1M',
};
