import type { ReactNode } from 'react';
import { listFacts, type CardFacts } from '../../../shared/cards/cards';
import { interfacesIn } from '../../../shared/cards/declarations';
import { plural } from '../../../shared/basics/format';
import { arrayIn, objectIn, parseJson, stringIn } from '../../../shared/basics/json';
import { Badges, Facts, OutcomeTag } from '../../components/data';
import './cards.css';

const MOST_SKILLS = 100;

interface CardOverviewProps {
  facts: CardFacts;
  body: string;
  more?: [string, ReactNode][];
}

/** Everything here is text. A card's icons and links are never loaded or made clickable. */
export function CardOverview({ facts, body, more = [] }: CardOverviewProps): ReactNode {
  const card = objectIn(parseJson(body));
  const skills = arrayIn(card.skills).map(objectIn);
  const endpoint = interfacesIn(card, facts.shape).find(({ url }) => stringIn(url)?.trim())?.url;
  const text = (value: unknown, length: number): string | undefined => stringIn(value)?.slice(0, length);
  return (
    <div className="stack">
      <div>
        <h3 className="card-name wrap">{text(card.name, 200) ?? 'Unnamed agent'}</h3>
        <p className="muted wrap">{text(card.description, 1_500)}</p>
      </div>
      <Facts
        facts={[
          ['A2A shape', <OutcomeTag key="shape" outcome={facts.shape} />],
          ['Agent version', text(card.version, 50)],
          ['Endpoint', text(endpoint, 300)],
          ...[...listFacts(facts, 'declared'), ...listFacts(facts, 'served')].map(
            ([label, value]): [string, ReactNode] => [
              label,
              Array.isArray(value) ? <Badges key={label} values={value} /> : text(value, 2_000),
            ],
          ),
          ...more,
        ]}
      />
      <h3>{plural(facts.skills, 'skill')}</h3>
      <ul className="skills stack tight">
        {skills.slice(0, MOST_SKILLS).map((skill, index) => (
          <li key={index} className="outlined wrap">
            <strong>{text(skill.name, 200) ?? text(skill.id, 200) ?? 'Unnamed skill'}</strong>
            <p className="muted">{text(skill.description, 600)}</p>
          </li>
        ))}
      </ul>
      {skills.length > MOST_SKILLS && <p className="muted">The JSON has the rest.</p>}
    </div>
  );
}
