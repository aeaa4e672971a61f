import { readCandidates } from '../../electron/desk/candidates';
import { expect, onTestFinished, test } from 'vitest';
import { CASE_KINDS, mailtoOf } from '../../shared/desk/cases';
import { readEmail } from '../../electron/desk/mail/read-email';
import { addBusinessDays } from '../../shared/basics/days';
import { strangersTo } from '../../electron/desk/senders';
import { cliJson } from '../support/cli';
import { cardSite, openWorld } from '../support/world';

const OPERATOR = {
  token: 'Bot',
  policyUrl: 'https://operator.org/bot',
  signatureAgent: 'https://operator.org',
};

async function read(text) {
  const email = await readEmail(Buffer.from(text), () => false);
  const { candidates } = readCandidates(email, OPERATOR, () => null);
  return { ...email, domains: candidates.map(({ domain }) => domain) };
}

test('reads an .eml file, and leaves out what is not a named site', async () => {
  const body =
    '<p>See https://www.bücher.de/robots.txt and blog[.]shop.com.Thanks</p><p>eu.shop.com saw Bot/1 (+https://operator.org/bot) at /.well-known/agent.json. Ask first.name@lawyers.com</p>';
  const eml = [
    'From: =?utf-8?q?B=C3=BCro?= <ops@mail.shop.com>',
    'Date: Fri, 2 Jan 2026 12:00:00 +0000',
    'Subject: =?utf-8?b?U3RvcCE=?=',
    'Content-Type: text/html; charset=utf-8',
    'Content-Transfer-Encoding: base64',
    '',
    Buffer.from(body).toString('base64'),
  ];
  const draft = await read(eml.join('\r\n'));
  expect(draft).toMatchObject({
    sender: 'ops@mail.shop.com',
    subject: 'Stop!',
    receivedOn: '2026-01-02',
    domains: ['xn--bcher-kva.de', 'blog.shop.com', 'eu.shop.com', 'lawyers.com', 'shop.com', 'mail.shop.com'],
  });
  expect(strangersTo(draft.sender, draft.domains)).toEqual(['xn--bcher-kva.de', 'lawyers.com']);
});

test('an HTML email reads as its text, with no entity left and no long line broken', async () => {
  const signature = `sig1=:${'A'.repeat(86)}==:`;
  const html = `<style>p{}</style><p>We&rsquo;re at caf&eacute;.com&#33;</p><table><tr><td>Signature:</td><td>${signature}</td></tr></table>`;
  const { message, domains } = await read(`From: ops@gmail.com\nContent-Type: text/html\n\n${html}`);
  expect([message, domains]).toEqual([`We’re at café.com!\n\nSignature: ${signature}`, ['xn--caf-dma.com']]);
});

test("offers the sender's domain, but not a mail provider's", async () => {
  expect((await read('From: ops@shop.com\nStop crawling us.')).domains).toEqual(['shop.com']);
  expect((await read('From: ops@gmail.com\nStop crawling us.')).domains).toEqual([]);
});

test.each([
  ['2026-12-21', '2026-12-28'],
  ['2026-12-25', '2027-01-01'],
  ['2026-12-26', '2027-01-01'],
])('a case from %s is due on %s', (received, due) => {
  expect(addBusinessDays(received, 5)).toBe(due);
});

test('lists overdue cases first, keeps a history, and drafts replies from what was done', async () => {
  const world = await openWorld(onTestFinished, () => cardSite());
  const { cases, removals, records } = world.app.desk;
  await world.crawl(['other.demo', 'a.demo']);
  const [{ id }] = await cliJson(
    world.dataDir,
    'case',
    'open',
    world.file('mail.txt', 'From: ops@a.demo\nSubject: Now\n\nDelete what you have on a.demo.'),
  );
  expect(await cases.get(id)).toMatchObject({
    kind: 'unsorted',
    domains: ['a.demo'],
    candidates: [{ domain: 'a.demo', held: 'a card' }],
  });
  expect((await cases.get(id)).reply.body).not.toMatch(/delete|request to/);
  cases.change(id, { kind: 'removal' });
  const late = cases.open({ ...cases.stored(id), receivedOn: '2020-01-01', domains: ['b.demo'] });
  expect(cases.all()).toMatchObject([
    { id: late, isOverdue: true },
    { id, isOverdue: false },
  ]);
  cases.change(late, { withoutRemoval: true, state: 'closed' });
  expect(cases.all()).toMatchObject([{ id }, { id: late, isOverdue: false }]);
  expect(await records.lookUp('Ops <ops@A.demo>')).toMatchObject({
    optOut: null,
    ranks: [{ rank: 2 }],
    cards: [{ crawlId: 1 }],
    cases: [{ id }, { id: late }],
  });

  expect((await cases.get(id)).reply.body).toMatch(
    /a.demo is not on our opt-out list yet. For a.demo, the system that we checked still holds 1 copy/,
  );
  expect((await removals.remove('a.demo', { optOut: true, caseId: id })).remains.join()).toContain(
    `case ${id}`,
  );
  cases.addNote(id, 'Private remark');
  const { reply, history } = await cases.get(id);
  expect(reply).toMatchObject({
    to: 'ops@a.demo',
    subject: 'Re: Now',
    body: expect.stringMatching(
      /we deleted stored copies.*not yet checked our other systems[^]*a.demo is on our opt-out list/,
    ),
  });
  expect(reply.body).not.toMatch(/still hold|Private remark/);
  expect(history.map(({ action, actor }) => [action, actor !== ''])).toEqual([
    ['opened', true],
    ['changed', true],
    ['removed', true],
    ['note', true],
  ]);
  const bodies = new Set();
  for (const kind of CASE_KINDS) {
    cases.change(id, { kind });
    bodies.add((await cases.get(id)).reply.body);
  }
  expect(bodies.size).toBe(CASE_KINDS.length);
});

test("an email's text cannot add to the reply's address line", () => {
  expect(mailtoOf({ to: 'a?bcc=x@b.demo', subject: 'x&cc=y', body: 'one\ntwo' })).toBe(
    'mailto:a%3Fbcc%3Dx@b.demo?subject=x%26cc%3Dy&body=one%0D%0Atwo',
  );
});

test('a reply owns up to a saved probe, and does not ask for a signature that the email brought', async () => {
  const world = await openWorld(onTestFinished, () => cardSite());
  const { probes } = world.app;
  const { cases } = world.app.desk;
  probes.save(await world.probe('a.demo'));
  const replyTo = async (text) =>
    (
      await cases.get(
        cases.open({
          ...(await cases.propose(Buffer.from(text))),
          kind: 'identity-spoofing',
          domains: ['a.demo'],
        }),
      )
    ).reply.body;

  expect(await replyTo('Was this you, on https://a.demo/?')).toMatch(
    /holds its replies to 1 saved test, which we will remove[^]*Please send us the host/,
  );
  expect(await replyTo('Was this you, on https://a.demo/?\n\nSignature-Input: sig1=()')).not.toMatch(
    /holds no card|Please send us/,
  );
});
