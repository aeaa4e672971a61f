import { Html, html } from '../base/html';

const STYLE = new Html(`
  :root { color-scheme: light dark; }
  body { max-width: 44rem; margin: 3rem auto; padding: 0 1.25rem; font: 16px/1.6 system-ui, sans-serif; }
  h2 { margin-top: 2rem; font-size: 1.15rem; }
  table { width: 100%; max-width: 28rem; border-collapse: collapse; }
  th, td { padding: 0.2rem 0; border-bottom: 1px solid #8883; text-align: left; }
  tr > :last-child { text-align: right; font-variant-numeric: tabular-nums; }
  code, pre { font: 0.88em ui-monospace, monospace; overflow-wrap: anywhere; }
  pre { padding: 0.8rem 1rem; border-radius: 6px; background: #8882; white-space: pre-wrap; }`);

/** A page that any host can serve, and that loads nothing else. */
export function plainPage(title: string, body: Html, isListed = true): string {
  return html`<!doctype html>
<html lang="en">
<meta charset="utf-8" />
<meta name="viewport" content="width=device-width, initial-scale=1" />
${!isListed && html`<meta name="robots" content="noindex" /><meta name="referrer" content="no-referrer" />`}
<title>${title}</title>
<style>${STYLE}</style>
<main>
<h1>${title}</h1>
${body}
</main>
</html>
`.text;
}
