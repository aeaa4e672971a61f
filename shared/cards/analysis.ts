/** The funnel. Each stage is a part of the one before. */
export const STAGE_LABELS = {
  served: 'Served',
  valid: 'Valid',
  publicEndpoint: 'Public endpoint',
  distinct: 'Distinct',
} as const;

export type Stage = keyof typeof STAGE_LABELS;

export const STAGES = Object.keys(STAGE_LABELS) as Stage[];

export const ENDPOINT_CLASSES = {
  own: "On the card's own site",
  other: 'On another site',
  notPublic: 'Not public',
  none: 'None declared',
} as const;

export type EndpointClass = keyof typeof ENDPOINT_CLASSES;

/** A card's validity and its group of duplicates. It names nothing, and so survives a removal. */
export interface Standing {
  /** The last one that it reaches. */
  stage: Stage;
  /** The rules of the validator that it breaks. */
  errors: string[];
  endpointClass: EndpointClass;
  /** Each as `major.minor`, or `other`. Absent for a card that was removed before they were kept. */
  protocolVersions?: string[];
  /** An opaque number, which the cards of one template, endpoint or platform share. */
  group: number;
  /** Whether it is the best-ranked of its group, and so stands for it. */
  leadsGroup: boolean;
}

/** Without whatever else the object holds, which may name the site. */
export function standingIn({
  stage,
  errors,
  endpointClass,
  protocolVersions,
  group,
  leadsGroup,
}: Standing): Standing {
  return { stage, errors, endpointClass, protocolVersions, group, leadsGroup };
}

/** All that is worked out from a stored card. */
export interface CardAnalysis extends Standing {
  /** The first that it declares. */
  endpoint: string | null;
  protocolVersion: string | null;
  /** Of the stored text, as UTF-8. */
  sha256: string;
  valid: boolean;
}

export const stagesUpTo = (stage: Stage): Stage[] => STAGES.slice(0, STAGES.indexOf(stage) + 1);
