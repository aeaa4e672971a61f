/** Fills a `.chart` box, and has no say in its size. */
export const FILL = { responsive: true, style: { position: 'absolute', inset: 0 } } as const;

export const AXIS = { axisLine: false, tickLine: false, tick: { fill: 'var(--muted)', fontSize: 11 } };

export const TOOLTIP = {
  isAnimationActive: false,
  contentStyle: {
    background: 'var(--surface)',
    border: '1px solid var(--line-strong)',
    borderRadius: 6,
    fontSize: 12,
  },
  itemStyle: { color: 'var(--text)', padding: 0 },
};
