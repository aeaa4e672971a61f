import type { ReactNode } from 'react';
import { capabilitiesOf, type CardFacts } from '../../../shared/cards';
import { plural } from '../../../shared/format';
import { arrayIn, objectIn, parseJson, stringIn } from '../../../shared/json';
import { Badges, Facts, OutcomeTag } from '../../components/data';
import './cards.css';

const MOST_SKILLS = 100;

/** Everything here is text. A card's icons and links are never loaded or made clickable. */
export function CardOverview({
  facts,
  body,
  more = [],
}: {
  facts: CardFacts;
  body: string;
  more?: [string, ReactNode][];
}): ReactNode {
  const card = objectIn(parseJson(body));
  const skills = arrayIn(card.skills).map(objectIn);
  const endpoints = [
    card.url,
    ...arrayIn(card.supportedInterfaces).map((entry) => objectIn(entry).url),
  ].filter((url) => typeof url === 'string');
  const text = (value: unknown, length: number): string | undefined => stringIn(value)?.slice(0, length);
  return (
    <div className="stack">
      <div>
        <h3 className="card-name wrap">{text(card.name, 200) ?? 'Unnamed agent'}</h3>
        <p className="muted wrap">{text(card.description, 1_500)}</p>
      </div>
      <Facts
        facts={[
          ['Shape', <OutcomeTag key="shape" outcome={facts.shape} />],
          ['Provider', text(facts.provider, 200)],
          ['Version', text(card.version, 50)],
          ['Endpoint', text(endpoints[0], 300)],
          ['Bindings', <Badges key="bindings" values={facts.bindings} />],
          ['Capabilities', <Badges key="capabilities" values={capabilitiesOf(facts)} />],
          ['Security', <Badges key="security" values={facts.securitySchemes} />],
          ['Signed', facts.signed ? 'Yes, not verified' : 'No'],
          ['Served at', facts.finalUrl],
          ['Content-Type', facts.contentType],
          ['Cache-Control', facts.cacheControl],
          ['ETag', facts.etag],
          ...more,
        ]}
      />
      <h3>{plural(facts.skills, 'skill')}</h3>
      <ul className="skills">
        {skills.slice(0, MOST_SKILLS).map((skill, index) => (
          <li key={index} className="wrap">
            <strong>{text(skill.name, 200) ?? text(skill.id, 200) ?? 'Unnamed skill'}</strong>
            <p className="muted">{text(skill.description, 600)}</p>
          </li>
        ))}
      </ul>
      {skills.length > MOST_SKILLS && <p className="muted">The JSON has the rest.</p>}
    </div>
  );
}
