import { openGovernedPage } from 'canvass/etiquette';

const visit = await openGovernedPage({ user: 'reader-17' });
await visit.page.goto(process.argv[2]);
const { text } = await visit.capture();
const { state, audit } = await visit.close();
console.log(text, `(${state} after ${audit.length} requests)`);
