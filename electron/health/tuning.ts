// Every number that tunes a crawl, with its reason. Times are milliseconds, and rates are requests a second.
// The method's own limits are in shared/census/method.ts.

/** Until a scope has shown more. From public measurements of the Tranco million, unless marked as assumed. */
export const USUAL_SHARE = {
  'no-address': 0.1,
  'no-answer': 0.02, // assumed
  'non-public': 0.005, // assumed
  'lost-connection': 0.1, // assumed, for the sites outside CDNs, where nearly all dead servers are
  'bad-certificate': 0.06, // likewise
  'no-response': 0.02, // likewise
  403: 0.055,
  429: 0.015,
  503: 0.015, // assumed
};

export const SURGE = {
  fewestDomains: 3, // two failures can always be chance
  fewestEverywhere: 8, // a short list of dead names must not wait for the operator
  odds: 100_000, // against chance, for each domain seen, so that a long crawl has no more false alarms than a short one
  openOdds: 7, // above these, recent failures may be the start of a surge, and wait for more evidence
  midwayWeight: 2, // a 429 or 503 for a domain that was just served is what a rate limit gives, and few sites do
  largestPart: 0.75, // if one address has more of a network's failures, they are that address's matter
  keptFailures: 32, // enough to show a rise of a few percent
  keptMs: 300_000, // older failures say nothing about the present
  keptPasses: 8_192, // all that end while one attempt times out twice
  learnsOver: { fewest: 50, most: 500 }, // domains: quick to leave the starting share, and then steady
  highestShare: 0.9, // above it a failure is simply usual, and a rise could not show
  togetherMs: 1_000, // attempts that began together pass within this, or fail at about the same time
  holdMs: 10_000, // a held domain keeps its claim, and claims are limited
  holdAfterSurgeMs: 120_000, // a rate just over a known limit gives only a failure now and then
  mostHeld: 300, // beyond this, held claims would slow the crawl, so doubt about unknown servers ends
};

export const TEST = {
  firstPauseMs: 2_000, // also the slowest pace
  longestPauseMs: 180_000, // a ban is noticed to be over within minutes
  longestLocalPauseMs: 20_000, // for a local test that uses up no domain
  longestGapMs: 8_000, // between tests that pass: slower than any limit worth telling from the sites' own failures
  limitMs: 20_000, // a test that is stuck in another scope's line gives way
  lookUps: 8, // of a known name, since a resolver can fail only some of the time
  stoppedOdds: 20, // to resume: a wrong guess costs only another surge
  ownOdds: 50, // to count the failures: a wrong guess costs wrong outcomes
  inRow: 2, // further failures in a row are one outage, and no sign that the failures are the sites' own
  rise: { least: 0.33, most: 0.75 }, // the surge's assumed share, from the usual one to all: 3 to 8 tests must pass
  retryAfterMs: { 429: 3_600_000, 503: 120_000 }, // a 503's is often about one site's maintenance
};

export const PATIENCE = {
  doubtMs: 900_000, // for a scope that has never served us: firewalls often ban for ten minutes
  eachDomainMs: 10_000, // at the end of a crawl, so that a few domains never hold it up for long
  shortestMs: 120_000,
  longestMs: 3_600_000,
  impatientMs: 10_000, // a probe, or a crawl that is pausing, has a person waiting
  unattendedLocalMs: 3_600_000, // then a scheduler's next run can try again
  unattendedTailSeconds: 43_200, // longer would run into a daily schedule's next run
};

export const PACE = {
  first: 4, // under the limits that small shared hosts set
  most: 20,
  mostAtCdn: 150, // a resolver can send a fifth of the list to one edge address, at the same total load
  slowest: 0.125, // five halvings in a row: a surge that comes back at this rate is not caused by it
  leastBlamed: 2, // a quiet scope's surge was not caused by its rate, and must not bring it near the slowest
  riseEveryMs: 15_000, // long enough for a limit's burst allowance to run out
  rise: { by: 1, share: 1 / 8 },
  busyWithinMs: 5_000, // the rate rises only while domains keep having to wait
  ceilingShare: 0.8, // of the rate that may have caused a surge
  ceilingMs: { first: 30_000, growth: 1.5, most: 600_000 }, // a few outages cost little, and a real limit is tried seldom
  refusalsOfLimit: 5, // the estimate then expects the limit to stay; fewer may have been outages
  measuredOverMs: 5_000, // the rate that a surge is blamed on
  keptMs: 60_000, // of a scope's requests, and of a scope that is idle
  secondMs: 1_020, // a little more than a second, for requests that bunch up on the way
  spacing: 0.8, // of an even spacing, so that a late turn can be made up for
  lineSeconds: 0.5, // of turns: a line just long enough never to run dry
  shortestLine: 2,
  cdnVotes: 10, // one site's headers do not make a server a CDN's edge
  reviewMs: 250,
};

export const EVIDENCE = {
  kept: 4_096, // attempts of each kind: more than are made while one times out
  tickMs: 50,
  neighbours: { wide: 32, crowd: 8, near: 6, nearCrowd: 3 }, // in time; so many failing alike are tried again
  nearbyMs: 2_000,
  idleMs: 400, // no other site will supply evidence if none has been tried for this long
  longestWaitMs: 10_000, // for other sites, before a check is made
  longestAttemptMs: 15_000, // no attempt stays open longer
  answered: { fewest: 6, share: 0.75 }, // a cache can answer some names when all else is gone
  familyMemoryMs: 30_000, // a handshake in the less used address family shows for this long that it works
  stalledMs: 950, // TCP sends a lost SYN again after a second
  windowsRefusalMs: 2_500, // Windows repeats a refused SYN for two seconds
  slowPhaseMs: 500, // a phase that takes longer may have been held up by our own network
  stuck: { requests: 10, afterMs: 1_500 }, // so many unanswered in a row make idle connections suspect too
};

export const LOSS = {
  recentMs: 4_000, // what a rate of lost queries is measured over
  connectionsOverMs: 8_000, // a lost connection takes longer to show
  memoryMs: 180_000, // how long a network that has lost connections is distrusted
  mostTries: 8,
  calmTries: 4, // on such a network, for a failure that TCP has not repeated by itself
  fewestQueries: 3, // unanswered, before a name is blamed
  toleratedDoubt: 1e-7, // that all of a name's queries were lost by chance: under one domain in a census
  strayQueries: 4, // so few lost queries are no rate of loss
  strainedShare: 0.1,
  recovered: { fewest: 3, share: 0.02 }, // connections that worked at the second try
  stalled: { seconds: 3, share: 0.15 }, // a short break stalls many at once, and a full router does so all the time
};

export const SLOW_LINK = {
  factor: 2, // a handshake is slow at twice the usual time, and `extraMs` more
  extraMs: 300,
  batch: 15, // handshakes, whose median is a candidate for the usual time
  periodMs: 300_000, // after two of these, a path that has become slower for good is accepted as normal
  knownForMs: 30_000, // after the last slow handshake: longer than the pause between two checks
  run: { fewest: 8, checkWeight: 4, lastsMs: 1_000, checkAfter: 3, kept: 256 }, // slow handshakes in a row
  farAway: { checks: 3, share: 0.75 }, // one quick check may have passed just as a queue cleared
};

export const CHECKS = {
  dnsLimitMs: 2_300, // three queries
  httpsLimitMs: 4_000, // three SYNs
  firstWaitMs: 1_000, // a slow policy site does not delay the start
  quietMs: { https: 800, dns: 1_000 }, // with work open and nothing heard; the connectivity check goes first
  spacingMs: 500,
  burst: { count: 30, withinMs: 300_000, spacingMs: 8_000 }, // then they stay under ten a minute
  backOff: { shortestMs: 1_000, longestMs: 20_000, share: 1 / 3 }, // of the time that a fault has lasted
  silentMs: 500, // if nothing at all is heard for this long after a DNS check, the network was unreachable
  slowAnswerMs: 2_000, // an answer to the first query within this shows a slow resolver, and no silence
  togetherMs: 1_000, // a site that is reached this soon after a failed check shows that the policy site is down
  mostForged: 256, // bounds the memory
};

export const SENDING = {
  mostTries: 24, // for one request, none of which was written: no domain keeps the crawl from ending
  pollMs: 250,
  shortageWaitMs: 250,
  keepsConnectionMs: 1_500, // a domain that waits longer lets go of its connections
};

export const THROTTLE = {
  mostStarting: 64, // enough domains in DNS or in line that a freed slot is taken at once
  startingRise: 4,
  fewestDomains: 8,
  fewestRequests: 3,
  adjustMs: 1_000,
  rise: { by: 2, share: 0.03 },
  recoveredAt: 1.5, // times the size at which the trouble began
  busyCpuLoad: 0.9,
};

export const DISPATCH = {
  tickMs: 25,
  ready: 200, // domains read ahead: more than start in one tick
  mostReady: 50_000, // in a local surge, tests reach this far past a run of dead sites
  batch: 8, // lookups that start together share a socket, which costs more than they do
  repeatEvery: 3, // domains that come back are mixed with new ones, which show whether the network works
  mostStrikes: 4, // for a domain that gets no result although the network works
  mostParked: 250_000, // bounds the memory: beyond it, no more of the list is read
  mostProbes: 200, // enough to fill the slots, and too few to flood the resolver
};

export const WRITING = {
  everyMs: 250,
  enoughInLine: 16, // while so many claimed domains wait for a slot, the next claims can wait for more to join them
  lockPatienceMs: 2_000, // other processes take the write lock for moments, which is no fault
  lastPatienceMs: 10_000,
  youngGenerationMb: { engine: 48, writer: 3 }, // V8 would grow the engine's to 128, and be no faster for it
};

export const STATUS = {
  shownAfterMs: 1_000, // a shorter fault would only flicker
  shortageShownMs: 3_000,
  noticed: { domains: 20, seconds: 5 }, // a smaller or shorter wait for a provider is not worth a notice
  mergeMs: 10_000, // trouble that comes back within this time is one interruption
  rateOverMs: 5_000,
  forecast: { overMs: 60_000, afterMs: 3_000, share: 0.6 }, // the first seconds only fill the pipeline
  recent: { eachDetail: 4, details: 500 }, // bounds the memory
  loopSampleMs: 50, // each sample wakes the thread, which costs more than the sample
  probeUpdateMs: 80,
};
