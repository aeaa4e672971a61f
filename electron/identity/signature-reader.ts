import { createPublicKey, verify } from 'node:crypto';
import type { PublicJwk } from './keys';

/** One RFC 9421 signature, as found in text. */
export interface FoundSignature {
  label: string;
  /** Each with its quotation marks and parameters. */
  components: string[];
  parameter: (name: string) => string | undefined;
  /** Null if the text has the Signature-Input but no Signature with its label. */
  check: ((key: PublicJwk, valueOf: (component: string) => string | undefined) => boolean) | null;
}

const INPUT =
  /(?<![\w*.-])([a-z*][\w*.-]{0,40})=(\(("[^()\n]{0,500})\)(?:;[\w-]+=(?:"[^"\n]{0,300}"|[\w.-]+)){1,12})/g;

/** It goes by the look of the values, so header lines, JSON logs and bare columns all serve. */
export function signaturesIn(text: string): FoundSignature[] {
  return [...text.matchAll(INPUT)].map(([, label = '', input = '', list = '']) => {
    const components = list.split(' ');
    const encoded = [...text.matchAll(/([a-z*][\w*.-]{0,40})=:([\w+/=]{1,700}):/g)].find(
      (found) => found[1] === label,
    )?.[2];
    const check: FoundSignature['check'] = (key, valueOf) => {
      const base = [
        ...components.map((component) => `${component}: ${valueOf(component)}`),
        `"@signature-params": ${input}`,
      ].join('\n');
      return verify(
        null,
        Buffer.from(base),
        createPublicKey({ key: { ...key }, format: 'jwk' }),
        Buffer.from(encoded ?? '', 'base64'),
      );
    };
    return {
      label,
      components,
      parameter: (name) => new RegExp(`;${name}="?([^";]*)`).exec(input)?.[1],
      check: encoded === undefined ? null : check,
    };
  });
}
