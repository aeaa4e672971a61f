import { Html } from '../base/html';

export const EDITION_STYLE = new Html(`
@page { margin: 16mm 14mm; }
* { box-sizing: border-box; print-color-adjust: exact; }
body { max-width: 820px; margin: 0 auto; padding: 48px 28px; overflow-wrap: break-word; background: #fff; color: #1a1e27; font: 15px/1.55 Inter, system-ui, sans-serif; }
h1 { margin: 0; font-size: 32px; letter-spacing: -0.025em; line-height: 1.15; }
h2 { margin: 44px 0 8px; padding-top: 14px; border-top: 2px solid #1a1e27; font-size: 21px; letter-spacing: -0.015em; break-after: avoid; }
h2 + .note { break-after: avoid; }
h3 { margin: 0 0 2px; font-size: 16px; break-after: avoid; }
p { margin: 0 0 8px; }
.kicker { margin-bottom: 6px; color: #3f4fd6; font-size: 13px; font-weight: 600; letter-spacing: 0.06em; text-transform: uppercase; }
.byline { margin-top: 8px; color: #586171; }
.lead { margin: 18px 0 22px; font-size: 16px; }
.lead p:first-child { font-size: 20px; font-weight: 600; line-height: 1.4; }
figure { margin: 28px 0; break-inside: avoid; }
svg { display: block; max-width: 100%; height: auto; margin-bottom: 4px; }
pre { padding: 12px 14px; background: #f4f5f8; font: 12.5px/1.5 ui-monospace, monospace; white-space: pre-wrap; overflow-wrap: anywhere; }
.references { padding-left: 20px; font-size: 14px; }
.note, dt, th, footer { color: #586171; font-size: 13px; }
footer { margin-top: 32px; }
.warning { padding: 12px 16px; border-left: 4px solid #d9971a; background: #fdf4df; font-size: 14px; break-inside: avoid; }
ul { margin: 4px 0 0; padding-left: 20px; }
.figures section { margin: 26px 0; }
section { break-inside: avoid; }
section.long { break-inside: auto; }
table { width: 100%; border-collapse: collapse; font-size: 14px; }
tr { break-inside: avoid; }
th, td { padding: 4px 14px 4px 0; border-bottom: 1px solid #e2e5eb; text-align: left; white-space: nowrap; }
th { font-weight: 500; }
.number { text-align: right; font-variant-numeric: tabular-nums; }
.bar { position: relative; width: 30%; padding-right: 0; }
.bar span { display: block; height: 12px; border-radius: 0 3px 3px 0; }
.bar i { position: absolute; top: 50%; height: 8px; translate: 0 -50%; border-inline: 1.5px solid #1a1e27; background: linear-gradient(#1a1e27 0 0) center / 100% 1.5px no-repeat; }
.tiles table { table-layout: fixed; }
.tiles :is(th, td) { padding: 0 12px 0 0; border: 0; text-align: left; white-space: normal; }
.tiles td { font-size: 26px; font-weight: 650; letter-spacing: -0.02em; }
dl { display: grid; grid-template-columns: max-content minmax(0, 1fr); gap: 4px 20px; margin: 8px 0; font-size: 14px; }
dd { margin: 0; overflow-wrap: anywhere; }
code { font: 12.5px ui-monospace, monospace; }
@media screen and (max-width: 720px) { section { overflow-x: auto; } }
@media print { body { padding: 0; zoom: 0.8; } }`);
