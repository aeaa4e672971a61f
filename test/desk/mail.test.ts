import { domainToASCII } from 'node:url';
import { expect, test } from 'vitest';
import { readEmail } from '../../electron/desk/mail/read-email';
import { splitNames } from '../../shared/desk/split-names';

const SITE = 'kiln-works.org';
const OTHER = 'alder-press.net';
const OWNER = `web@${SITE}`;
const US = 'bot@census-lab.org';
const STOP = `Please stop crawling ${SITE}.`;
const LOAD = `Your bot sends too many requests to ${SITE}.`;

const read = (mail) => readEmail(Buffer.from(mail), { ownHosts: ['census-lab.org'], isStored: () => false });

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
const optOut = { kind: 'opt-out', domains: [SITE] };
const load = { kind: 'rate-limit', domains: [SITE] };
const forwarded = { ...load, sender: OWNER, receivedOn: '2025-03-04' };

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
    { domains: [SITE] },
  ],
  [
    'a name behind a link',
    eml(html(`Stop crawling <a href="https://${SITE}/shop">our shop</a>.`), GMAIL),
    optOut,
  ],
  [
    'a page in the log',
    eml(plain(`Your bot fetched https://${SITE}/a/b. Please stop.`), { From: 'ops@agency.net' }),
    optOut,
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
  ['"delete it"', eml(plain(`You hold a card of ${SITE}. Please delete it.`)), { kind: 'removal' }],
  [
    'confidential data',
    eml(plain(`Delete the confidential data of ${SITE}.`), GMAIL),
    { kind: 'removal', domains: [SITE] },
  ],
  [
    'a name with a keyword in it',
    eml(plain('Your bot sends too many requests to erase-ink.org.'), GMAIL),
    { kind: 'rate-limit' },
  ],
])('finds the request in %s', async (_name, mail, wanted) => {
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
    "a colleague's other address",
    eml(
      plain(
        `For you.\n\n---------- Forwarded message ---------\nFrom: ${OWNER}\nDate: Tue, Mar 4, 2025 at 12:15 PM\n\n${LOAD}`,
      ),
      { ...COLLEAGUE, From: 'dean@university.edu' },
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

test('an owner who forwards an alert is still the one who asks', async () => {
  const alert = `---------- Forwarded message ---------\nFrom: alerts@watch-owl.net\nSubject: Alert\n\nA bot floods ${SITE}. Sent by watch-owl.net`;
  for (const words of [STOP, 'See below.'])
    expect(await read(eml(plain(`${words}\n\n${alert}`), { Subject: 'Fwd: Alert' }))).toMatchObject({
      sender: OWNER,
      domains: [SITE],
    });
});

test.each([
  ['a signature', `\n\n-- \nKiln Works, part of ${OTHER}\nhttps://www.linkedin.com/company/kiln`],
  ['a closing', `\n\nKind regards,\nKim\nwww.${OTHER} | Licensed dealer`],
  ['a short closing', `\n\nThanks,\nKim\n${OTHER}\nhttps://x.com/kiln`],
  ['a phone', '\n\nSent from my iPhone\nGet Outlook for iOS<https://aka.ms/o0ukef>'],
  [
    'a legal notice',
    '\n\nThis e-mail and any attachments are confidential and may be privileged. If you are\nnot the addressee, please delete it. Unauthorised use is prohibited.',
  ],
  ['another legal notice', '\n\nIf you have received this message in error, please erase all copies.'],
  ['a copyright line', `\n\n© 2025 Kiln Works Ltd, ${OTHER}. Copyright reserved.`],
  ['a mailing footer', '\n\nTo unsubscribe, visit https://lists.mailer.net/u/1'],
  [
    'a virus scanner',
    '\n\nThis email has been checked for viruses by Avast. https://www.avast.com/antivirus',
  ],
  ['reading matter', '\n\nSee https://www.rfc-editor.org/rfc/rfc9309 for the rules.'],
  ['a file name', '\n\nThe log is in logs.zip.'],
  ['an address', '\nWrite to kim (at) gmail.com, or to abuse[@]rack[.]net. I read gmail.com daily.'],
  [
    'a log line',
    `\n\n192.0.2.9 - - [04/Mar/2025:12:00:01 +0000] "GET /delete HTTP/1.1" 200 1 "https://${OTHER}/" "Other/2 (+https://other-bot.net/)"`,
  ],
  [
    'our quoted words',
    `\n\nOn Mon, 3 Mar 2025 at 10:00, Census <${US}>\nwrote:\n> We can delete ${OTHER} too.`,
  ],
  [
    'our words under "Original Message"',
    `\n\n-----Original Message-----\nFrom: Census\nSent: Monday, March 3, 2025 10:00 AM\nSubject: Re: Your bot\n\nWe can delete ${OTHER} too.`,
  ],
  [
    'our words with no quote marks',
    `\n\nAm 03.03.2025 um 10:00 schrieb Census <${US}>:\nWe can delete ${OTHER} too.`,
  ],
])('%s is not the request', async (_name, more) => {
  expect(await read(eml(plain(LOAD + more)))).toMatchObject({
    ...load,
    sender: OWNER,
    receivedOn: '2025-03-04',
  });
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

test('a request above which we are quoted is read, and our subject is not', async () => {
  const mail = eml(plain(`On Monday, Census <${US}> wrote:\n> Shall we delete ${OTHER}?\n\n${LOAD}`), {
    Subject: 'Re: Removal',
  });
  expect(await read(mail)).toMatchObject(load);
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
    expect((await read(eml(plain('Stop crawling my site.'), { From: `kim@${host}` }))).names).toEqual([]);
  },
);

test.each([
  [`Opt out ${SITE} only, not the rest of ${OTHER}.`, {}],
  [`${STOP} Our other site, ${OTHER}, is fine.`, {}],
  [`Like ${OTHER}, you should honour robots.txt. Stop crawling our site.`, {}],
  [`Stop crawling ${SITE} and https://www.etsy.com/shop/kiln`, GMAIL],
  [
    `Answer at https://abuse.rack.net/case/1\n\nYour host scans https://${SITE}/a`,
    { From: 'abuse@rack.net' },
  ],
  [`From: Kim <kim@gmail.com>\nSubject: Hello\n\n${STOP}`, { From: US, 'Reply-To': 'kim@gmail.com' }],
])('only the site is ticked in: %s', async (words, headers) => {
  expect((await read(eml(plain(words), headers))).domains).toEqual([SITE]);
});

test.each([
  ['Exclude our website.', 'support@kiln.zendesk.com'],
  ['Not delivered. Learn more at https://help.mailer.net/1', 'mailer-daemon@googlemail.com'],
  [`Answer at https://abuse.rack.net/case/1\n\n> Your host scans ${SITE}`, 'abuse@rack.net'],
])('nothing is ticked in: %s', async (words, From) => {
  expect((await read(eml(plain(words), { From }))).domains).toEqual([]);
});

test.each([`Please do NOT remove or opt out ${SITE}.`, `Remove ${SITE} from your opt-out list.`])(
  '"%s" is no request for removal',
  async (words) => {
    expect((await read(eml(plain(words)))).kindWords).toBeNull();
  },
);

test('every domain of a long list is taken, and an email that is cut says so', async () => {
  const names = Array.from({ length: 300 }, (_, index) => `client-${index}.org`);
  expect(await read(`Stop crawling ${names.join(', ')}`)).toMatchObject({ domains: names, isPartial: false });
  expect(await read(`${STOP} ${'Words. '.repeat(20_000)}`)).toMatchObject({
    isPartial: true,
    message: expect.stringMatching(/too long to keep\.\]$/),
  });
});

test('an unsure name is proposed unticked, with its words', async () => {
  expect(await read(eml(plain(`${STOP}\n\n-- \nAlso at ${OTHER}`)))).toMatchObject({
    kindWords: STOP,
    names: [
      { name: SITE, isSure: true, words: STOP },
      { name: OTHER, isSure: false, words: `Also at ${OTHER}` },
    ],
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
});
