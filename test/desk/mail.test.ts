import { readCandidates } from '../../electron/desk/candidates';
import { domainToASCII } from 'node:url';
import { expect, test } from 'vitest';
import { readEmail } from '../../electron/desk/mail/read-email';
import { splitNames } from '../../shared/desk/opt-outs';

const SITE = 'kiln-works.org';
const OTHER = 'alder-press.net';
const OWNER = `web@${SITE}`;
const US = 'bot@census-lab.org';
const STOP = `Please stop crawling ${SITE}.`;
const LOAD = `Your bot sends too many requests to ${SITE}.`;
const OPERATOR = {
  token: 'Bot',
  policyUrl: 'https://census-lab.org/bot',
  signatureAgent: 'https://census-lab.org',
  addresses: ['198.51.100.0/24'],
};

async function read(mail) {
  const email = await readEmail(Buffer.from(mail), (address) => address.endsWith('@census-lab.org'));
  const { selected, candidates, parts } = readCandidates(email, OPERATOR, () => null);
  return { ...email, selected, candidates, parts, domains: candidates.map(({ domain }) => domain) };
}
const part = (type, body, more = '') => `Content-Type: ${type}\n${more}\n${body}\n`;
const plain = (body) => part('text/plain; charset=utf-8', body);
const html = (body) => part('text/html; charset=utf-8', body);
const file = (name, type, body) => part(type, body, `Content-Disposition: attachment; filename="${name}"\n`);
const multi = (kind, ...parts) =>
  `Content-Type: multipart/${kind}; boundary="${kind}"\n\n${parts.map((each) => `--${kind}\n${each}`).join('')}--${kind}--\n`;
const eml = (content, headers = {}) =>
  Object.entries({
    From: OWNER,
    To: US,
    Subject: 'Your bot',
    Date: 'Tue, 4 Mar 2025 12:15:00 +0000',
    ...headers,
  })
    .map(([name, value]) => `${name}: ${value}\n`)
    .join('') + `MIME-Version: 1.0\n${content}`;

const GMAIL = { From: 'kiln-owner@gmail.com' };
const COLLEAGUE = {
  From: 'press@census-lab.org',
  Subject: 'Fwd: Your bot',
  Date: 'Thu, 6 Mar 2025 12:00:00 +0000',
};
const optOut = { domains: [SITE] };
const load = optOut;
const forwarded = { ...load, selected: [SITE], sender: OWNER, receivedOn: '2025-03-04' };

test.each([
  [
    'accents stored apart',
    'Please stop crawling bücher.de.'.normalize('NFD'),
    { domains: ['xn--bcher-kva.de'] },
  ],
  [
    'labels with accents stored apart',
    `De : ${OWNER}\nEnvoyé : 2025-03-04 12:15\nÀ : ${US}\nObjet : Votre robot\n\n${LOAD}`.normalize('NFD'),
    forwarded,
  ],
  [
    'a name in Devanagari',
    'Please stop crawling किताब.भारत now.',
    { domains: ['xn--11b4aya5ed.xn--h2brj9c'] },
  ],
  ['a blank text part', eml(multi('alternative', plain(' '), html(`<p>${LOAD}</p>`))), load],
  [
    'a stub for a text part',
    eml(multi('alternative', plain('This message needs HTML.'), html(`<p>${LOAD}</p>`)), GMAIL),
    load,
  ],
  [
    'an attached complaint',
    eml(multi('mixed', plain('See attached.'), file('a.txt', 'text/plain', LOAD)), GMAIL),
    load,
  ],
  [
    'an abuse report',
    eml(
      multi(
        'mixed',
        plain('A report is attached.'),
        file(
          'x.json',
          'application/json',
          JSON.stringify({
            ReporterInfo: { Domain: 'rack.net' },
            Report: { Url: `https://${SITE}/robots.txt` },
          }),
        ),
      ),
      { From: 'abuse@rack.net' },
    ),
    { domains: ['rack.net', SITE], selected: [] },
  ],
  [
    'a name behind a link',
    eml(html(`Stop crawling <a href="https://${SITE}/shop">our shop</a>.`), GMAIL),
    optOut,
  ],
  [
    'a page in the log',
    eml(plain(`Your bot fetched https://${SITE}/a/b. Please stop.`), { From: 'ops@agency.net' }),
    { domains: [SITE, 'agency.net'], selected: [] },
  ],
  [
    'a list of names',
    eml(plain(`Stop crawling these:\n\n- ${SITE}\n- ${OTHER}`)),
    { domains: [SITE, OTHER] },
  ],
  [
    'a postscript',
    eml(plain(`${STOP}\n\nRegards,\nKim\n\nP.S. Also stop crawling ${OTHER}.`)),
    { domains: [SITE, OTHER] },
  ],
  [
    'a Reply-To',
    eml(plain(STOP), { From: 'no-reply@forms.net', 'Reply-To': OWNER }),
    { ...optOut, sender: OWNER },
  ],
])('finds the candidates in %s', async (_name, mail, wanted) => {
  expect(await read(mail)).toMatchObject(wanted);
});

test.each([
  [
    'an attachment',
    eml(multi('mixed', plain('For you.'), file('m.eml', 'message/rfc822', eml(plain(LOAD)))), COLLEAGUE),
  ],
  [
    'Gmail',
    eml(
      plain(
        `Can you remove them?\n\n---------- Forwarded message ---------\nFrom: Kiln <${OWNER}>\nDate: Tue, Mar 4, 2025 at 12:15 PM\nSubject: Your bot\nTo: <${US}>\n\n${LOAD}`,
      ),
      COLLEAGUE,
    ),
  ],
  [
    'Apple Mail',
    eml(
      plain(
        `Begin forwarded message:\n\n> From: Kiln <${OWNER}>\n> Subject: Your bot\n> Date: 4 March 2025 at 12:15:00 GMT\n> To: ${US}\n>\n> ${LOAD}`,
      ),
      COLLEAGUE,
    ),
  ],
  [
    'Outlook',
    eml(
      plain(
        `FYI\n\nBest regards,\nPress\n\n________________________________\nFrom: Kiln [mailto:${OWNER}]\nSent: Tuesday, March 4, 2025 12:15 PM\nTo: Census\nSubject: Your bot\n\n${LOAD}`,
      ),
      { ...COLLEAGUE, Subject: 'FW: Your bot' },
    ),
  ],
  [
    'Outlook in German',
    eml(
      plain(
        `Von: Kiln <${OWNER}>\nGesendet: Dienstag, 4. März 2025 12:15\nAn: ${US}\nBetreff: Your bot\n\n${LOAD}`,
      ),
      { ...COLLEAGUE, Subject: 'WG: Your bot' },
    ),
  ],
  [
    'Thunderbird',
    eml(
      plain(
        `-------- Forwarded Message --------\nSubject: \tYour bot\nDate: \tTue, 4 Mar 2025 12:15:00 +0000\nFrom: \tKiln <${OWNER}>\nTo: \t${US}\n\n${LOAD}`,
      ),
      COLLEAGUE,
    ),
  ],
  [
    'HTML',
    eml(
      html(
        `<div>FYI</div><div>---------- Forwarded message ---------<br>From: <b>Kiln</b> <span>&lt;<a href="mailto:${OWNER}">${OWNER}</a>&gt;</span><br>Date: Tue, 4 Mar 2025 at 12:15<br>Subject: Your bot</div><br><div>${LOAD}</div>`,
      ),
      COLLEAGUE,
    ),
  ],
  [
    'a paste',
    `---------- Forwarded message ---------\nFrom: Kiln <${OWNER}>\nDate: Tue, Mar 4, 2025 at 12:15 PM\nSubject: Your bot\n\n${LOAD}`,
  ],
  [
    'two forwards',
    eml(
      plain(
        `---------- Forwarded message ---------\nFrom: info@census-lab.org\nSubject: Fwd: Your bot\n\nYours?\n\n---------- Forwarded message ---------\nFrom: ${OWNER}\nDate: 4 Mar 2025\n\n${LOAD}`,
      ),
      COLLEAGUE,
    ),
  ],
])('a forward from %s keeps its first sender, date and request', async (_name, mail) => {
  const proposal = await read(mail);
  expect(proposal).toMatchObject(forwarded);
  expect(proposal.message).toContain(LOAD);
});

test('an owner who forwards an alert is still the one who is answered', async () => {
  const alert = `---------- Forwarded message ---------\nFrom: alerts@watch-owl.net\nSubject: Alert\n\nA bot floods ${SITE}.`;
  expect(await read(eml(plain(`See below.\n\n${alert}`), { Subject: 'Fwd: Alert' }))).toMatchObject({
    sender: OWNER,
    domains: ['watch-owl.net', SITE],
    selected: [],
  });
});

test.each([
  [STOP, OWNER, [SITE]],
  [`Löschen Sie die Daten von https://www.${SITE}/. Ihr Bot/1 (+https://census-lab.org/bot)`, OWNER, [SITE]],
  [`${STOP} Or write to kim (at) gmail.com.`, OWNER, [SITE]],
  ['Stop crawling our site.', OWNER, []],
  [`Stop. Write to ${OWNER}.`, OWNER, []],
  [`${STOP}\n\n> We can delete ${OTHER} too.`, OWNER, []],
  [`Stop crawling shop.${SITE}.`, OWNER, []],
  [STOP, `web@mail.${SITE}`, []],
  [STOP, 'notifications@github.com', []],
  ['Stop crawling gmail.com.', GMAIL.From, []],
  ['Netscan from 198.51.100.7. Answer at https://rack.net/case/1', 'abuse@rack.net', []],
])('%j from %s selects %j', async (words, From, selected) => {
  expect((await read(eml(plain(words), { From }))).selected).toEqual(selected);
});

test.each([
  [`Stop at https://${OTHER}/login?next=https%3A%2F%2F${SITE}%2Fx`, [OTHER, SITE]],
  ['Stop crawling Alder.Co.Uk', ['alder.co.uk', 'alder.co', SITE]],
  [`请删除${OTHER}.谢谢`, [OTHER, SITE]],
  ['IP 192.0.2.9.443 > 203.0.113.0  -  203.0.113.255', ['192.0.2.9', '203.0.113.0/24', SITE]],
])('%s offers %j, and selects none', async (words, domains) => {
  expect(await read(eml(plain(words)))).toMatchObject({ domains, selected: [] });
});

test.each([
  [
    `From: "${OWNER}" <kim@gmail.com>\nTo: a@b.org,\n c@d.org\nDate: 4 Mar 2025\n\n${STOP}`,
    { sender: 'kim@gmail.com', receivedOn: '2025-03-04' },
  ],
  [`Still happening.\nFrom: ${OWNER}\nDate: 4 Mar 2025\n\n${STOP}`, { sender: null, isDated: false }],
])('the pasted %j has %j', async (text, heading) => {
  expect(await read(text)).toMatchObject({ ...heading, selected: [] });
});

test('every candidate has its words and its mark, and a caution where one is known', async () => {
  const words = `Stop scanning 192.0.2.0 - 192.0.2.255 and 2001:db8::/32 from 198.51.100.7:443 at 12:15:00, see https://github.com/kiln and blog.${OTHER}.Thanks`;
  const { candidates, parts } = await read(eml(plain(words)));
  expect(candidates.map(({ domain, caution }) => [domain, caution])).toEqual([
    ['192.0.2.0/24', null],
    ['2001:db8::/32', null],
    ['198.51.100.7', 'Our own address'],
    ['github.com', 'A site on which anyone can have a page'],
    [`blog.${OTHER}`, null],
    [SITE, null],
  ]);
  expect([
    candidates[0].words,
    parts.map(({ text }) => text).join(''),
    parts.filter(({ domain }) => domain).length,
  ]).toEqual([expect.stringContaining('Stop scanning 192'), `Your bot\n\n${words}`, 5]);
});

test.each([
  [`请停止抓取${SITE}。`, [SITE]],
  [`请停止抓取${SITE}和www.${OTHER}上的内容。`, [SITE, OTHER]],
  [`弊社サーバー${SITE}へのクロールを停止してください。`, [SITE]],
  [`弊社のhttps://${SITE}/をクロールしないでください。`, [SITE]],
  [`${SITE}에서 크롤링을 중지해 주세요.`, [SITE]],
  [`โปรดหยุดเก็บข้อมูลที่${SITE}ทันที`, [SITE]],
  [
    'Please stop crawling 例え.jp, https://日本語abc.jp and abc日本語.jp.',
    ['例え.jp', '日本語abc.jp', 'abc日本語.jp'],
  ],
])('a name ends where the prose of %s begins', async (words, names) => {
  const { domains } = await read(eml(plain(words), GMAIL));
  expect(domains).toEqual(names.map((name) => domainToASCII(name)));
});

test.each([
  `kiln-works[.]org`,
  `kiln-works (dot) org`,
  `kiln-works dot org`,
  `hxxps://kiln-works{.}org/`,
  `https://eur01.safelinks.protection.outlook.com/?url=https%3A%2F%2F${SITE}%2F&data=05`,
  `https://urldefense.proofpoint.com/v2/url?u=https-3A__kiln-2Dworks.org_&d=Dw`,
  `https://urldefense.com/v3/__https://${SITE}/__;!!abc$`,
  `https://protect-eu.mimecast.com/s/AbC?domain=${SITE}`,
  `https://www.google.com/url?q=https://${SITE}/&sa=D`,
  `https://secure-web.cisco.com/1abc/https%3A%2F%2F${SITE}%2F`,
])('%s names the site', async (name) => {
  expect((await read(eml(plain(`Please stop crawling ${name}`), GMAIL))).domains).toEqual([SITE]);
});

test.each(['comcast.net', 't-online.de', 'orange.fr', 'posteo.de'])(
  'a mailbox at %s proposes no site',
  async (host) => {
    expect((await read(eml(plain('Stop crawling my site.'), { From: `kim@${host}` }))).domains).toEqual([]);
  },
);

test('every domain of a long list is offered, and an email that is cut says so', async () => {
  const names = Array.from({ length: 300 }, (_, index) => `client-${index}.org`);
  expect(await read(`Stop crawling ${names.join(', ')}`)).toMatchObject({ domains: names, isPartial: false });
  expect(await read(`${STOP} ${'Words. '.repeat(20_000)}`)).toMatchObject({
    isPartial: true,
    message: expect.stringMatching(/too long to keep\.\]$/),
  });
});

test.each([
  'Date: Tue, Mar 4, 2025 at 12:15\u202fPM',
  'Sent: Tuesday, March 4, 2025 12:15 PM',
  'Sent: 04 March 2025 12:15',
  'Sent: Tue 3/4/2025 12:15 PM',
  'Date: 4 March 2025 at 12:15:00 GMT',
  'Datum: 04.03.2025, 12:15',
  'Gesendet: Dienstag, 4. März 2025 12:15',
  'Date : mar. 4 mars 2025 à 12:15',
  'Fecha: 4 de marzo de 2025, 12:15',
  'Date: 2025-03-04 12:15',
])('a pasted email is dated by "%s"', async (line) => {
  expect(await read(`From: Kiln <${OWNER}>\n${line}\nSubject: Your bot\n\n${STOP}`)).toMatchObject({
    ...optOut,
    receivedOn: '2025-03-04',
    isDated: true,
  });
});

test("webmail's unlabelled heading is read, and a date that could be two days is not", async () => {
  expect(await read(`Kiln <${OWNER}>\nTue, Mar 4, 2025, 12:15 PM\nto me\n\n${STOP}`)).toMatchObject({
    sender: OWNER,
    receivedOn: '2025-03-04',
  });
  expect((await read(`From: ${OWNER}\nSent: 04/03/2025 12:15\n\n${STOP}`)).isDated).toBe(false);
});

test('text in an undeclared alphabet is refused, and a stray byte makes no name', async () => {
  const latin1 = (text) => Buffer.from(text, 'latin1');
  for (const mail of [
    'Stop crawling müller-werk.de',
    eml(part('text/plain', 'Stop crawling müller-werk.de')),
  ])
    await expect(read(latin1(mail))).rejects.toThrow('not UTF-8');
  expect((await read(latin1(eml(plain('Stop crawling müller-werk.de'), GMAIL)))).domains).toEqual([]);
});

test('a pasted list loses its comments and its people', () => {
  expect(
    splitNames('# from ticket.net\na.org, b.org # old.org\nDoe, Kim <kim@c.org>; d.org\nhttps://e.org/#top'),
  ).toEqual(['a.org', 'b.org', 'kim@c.org', 'd.org', 'https://e.org/#top']);
  expect(splitNames('Support <help@a.com> b.com intranet\n192.0.2.0 - 192.0.2.9')).toEqual([
    'help@a.com',
    'b.com',
    'intranet',
    '192.0.2.0-192.0.2.9',
  ]);
});

const LETTER = eml(plain(STOP));
const inMbox = (mail) => `From ${OWNER} Tue Mar  4 12:15:00 2025\n${mail}\n`;

test.each([
  ['an mbox file', inMbox(LETTER)],
  [
    'an .emlx file',
    `${LETTER.length}      \n${LETTER}<?xml version="1.0"?>\n<plist version="1.0">www.apple.com</plist>`,
  ],
  ['a file with a line before its headers', `Saved from the support mailbox\n${LETTER}`],
  ['a file with CR line ends', LETTER.replaceAll('\n', '\r')],
])('an email in %s reads like the bare one', async (_, saved) => {
  expect(await read(saved)).toEqual(await read(LETTER));
});

test('an mbox file with two emails is refused, so that neither is lost', async () => {
  await expect(read(inMbox(LETTER) + inMbox(LETTER))).rejects.toThrow('an mbox file with 2 emails');
});
