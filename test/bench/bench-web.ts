import {
  BEHAVIOURS,
  CARDLESS_MIX,
  CARD_MIX,
  IDLE_MIX,
  OPERATOR_SITE,
  forwardingToWww,
} from '../../electron/demo/demo-web';
import { currentCard, olderCard } from '../../electron/demo/demo-cards';
import { Dice } from '../../electron/demo/dice';
import { jsonPage } from '../../electron/demo/site';
import { SLOTS, STEP_TIME_MS } from '../../shared/census/method';
import { OPERATOR } from '../support/world';

const CARD_SHARE = 0.005;
const SITES_FOR_EACH_CERTIFICATE = 4;
const NO_WAITS = Object.fromEntries(
  Object.entries(CARDLESS_MIX).filter(([name]) => BEHAVIOURS[name].outcome !== 'timeout'),
);

export const hostOf = (index) => `site${index}.demo`;

/** A web of any size that takes no memory: each site is worked out from the number in its name. */
export function benchWeb(count, fast) {
  function model(index) {
    const dice = new Dice(index);
    const name = dice.weighted(dice.chance(CARD_SHARE) ? CARD_MIX : fast ? NO_WAITS : CARDLESS_MIX);
    const behaviour = BEHAVIOURS[name];
    const delay = (medianMs) => (fast ? 0 : dice.delay(medianMs));
    const roundTrip = delay(45);
    const timing = { dnsMs: delay(50), handshakeMs: 2 * roundTrip, replyMs: roundTrip + delay(30) };
    return { name, behaviour, timing, dice, onWww: behaviour.requests > 1 && dice.chance(0.3) };
  }

  function slotMs({ name, behaviour, timing, onWww }) {
    if (name === 'hangingHandshake' || name === 'hangingReply') return STEP_TIME_MS - timing.dnsMs;
    const connects = behaviour.requests > 0 || ['wrongName', 'brokenChain', 'expired'].includes(name);
    return connects ? (timing.handshakeMs + behaviour.requests * timing.replyMs) * (onWww ? 2 : 1) : 0;
  }

  function siteAt(host) {
    if (host === OPERATOR) return OPERATOR_SITE;
    const [, www, digits] = /^(www\.)?site(\d+)\.demo$/.exec(host) ?? [];
    if (!digits) return undefined;
    const index = Number(digits);
    const { behaviour, timing, dice, onWww } = model(index);
    const business = { host: hostOf(index), brand: `site${index}`, trade: 'market' };
    const card = (shape) =>
      jsonPage(shape === 'older' ? olderCard(business, dice) : currentCard(business, shape, dice, 0));
    const first = index - (index % SITES_FOR_EACH_CERTIFICATE);
    const certificateHosts = Array.from({ length: SITES_FOR_EACH_CERTIFICATE }, (_, offset) =>
      hostOf(first + offset),
    ).flatMap((name) => [name, `www.${name}`]);
    return {
      ...timing,
      certificateHosts,
      idleMs: 1000 * Number(new Dice(index + 1e7).weighted(IDLE_MIX)),
      ...(onWww && !www ? forwardingToWww(host) : behaviour.site({ host: business.host, card })),
    };
  }

  const outcomes = {};
  let limitSeconds = 0;
  for (let index = 0; index < count; index++) {
    const site = model(index);
    outcomes[site.behaviour.outcome] = (outcomes[site.behaviour.outcome] ?? 0) + 1;
    limitSeconds += slotMs(site) / SLOTS / 1000;
  }
  return { siteAt, outcomes, limitSeconds };
}
