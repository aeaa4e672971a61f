/** The census signs its requests with the first. Governed visits sign theirs with the second, and AgentID tokens with the third. */
export const KEY_PURPOSES = ['census', 'agent', 'agent-id'] as const;
export type KeyPurpose = (typeof KEY_PURPOSES)[number];

export interface KeyInfo {
  id: string;
  purpose: KeyPurpose;
  source: 'file' | 'command';
  createdAt: string;
  retiredAt: string | null;
  isPublished: boolean;
}

/** A key that should sign, and whose file is gone. */
export interface MissingKey {
  purpose: KeyPurpose;
  message: string;
}
