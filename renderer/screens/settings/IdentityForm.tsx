import type { ReactNode } from 'react';
import { splitNames } from '../../../shared/desk/opt-outs';
import { inputOf, userAgentOf, type Identity, type SignatureForm } from '../../../shared/settings/settings';
import { api } from '../../api/client';
import { useInfo } from '../../app/app-store';
import type { IdentityFields } from '../../app/drafts';
import { Code } from '../../components/data';
import { ActionForm, Field, Select } from '../../components/fields';
import { useSavedForm } from '../../components/use-saved-form';

const FORMS: [SignatureForm, string][] = [
  ['string', 'String (Cloudflare)'],
  ['dictionary', 'Dictionary with an origin (Meunier-02)'],
  ['directory-url', 'Dictionary with the directory URL (WG-01)'],
];

const BLANK: IdentityFields = {
  token: '',
  version: '1.0',
  policyUrl: '',
  contact: '',
  addresses: '',
  signatureAgent: '',
  signatureForm: 'string',
};

function formOf(identity: Identity | null): IdentityFields {
  return identity ? { ...inputOf(identity), addresses: identity.addresses?.join(', ') ?? '' } : BLANK;
}

interface IdentityFormProps {
  verb: string;
  onSaved: () => void;
  withSigning?: boolean;
}

export function IdentityForm({ verb, onSaved, withSigning }: IdentityFormProps): ReactNode {
  const { identity } = useInfo();
  const { values, bind, save } = useSavedForm({
    draft: 'identity',
    saved: formOf(identity),
    write: async ({ edits }) => {
      const fields = { ...formOf((await api.app.info()).identity), ...edits };
      await api.settings.setIdentity({ ...fields, addresses: splitNames(fields.addresses) });
    },
    onSaved,
  });

  return (
    <ActionForm action={save} verb={verb}>
      <div className="fields">
        <Field
          label="Bot name"
          placeholder="YourBotName"
          required
          hint="Sites see it in their logs."
          {...bind('token')}
        />
        <Field label="Version" required {...bind('version')} />
      </div>
      <Field
        label="Policy URL"
        placeholder="https://example.org/bot"
        required
        hint="Where you will publish a page about your bot. Canvass writes it for you."
        {...bind('policyUrl')}
      />
      <Field
        label="Contact email"
        placeholder="bot@example.org"
        hint="It appears on your policy page, so that site owners can write to you."
        {...bind('contact')}
      />
      {withSigning && (
        <>
          <Field
            label="Your IP addresses"
            placeholder="Such as 192.0.2.7, 2001:db8::/48"
            hint="Optional. Your policy page lists them, and abuse tickets are checked against them."
            {...bind('addresses')}
          />
          <div className="fields">
            <Field
              label="Key directory site"
              placeholder="The site of the policy URL"
              hint="Where you publish your public keys. Set it if the policy page's site cannot serve them."
              {...bind('signatureAgent')}
            />
            <Select label="Signature-Agent header format" options={FORMS} {...bind('signatureForm')} />
          </div>
          <p className="muted small">
            Shopify hosts about 3% of the Tranco million, and gives signed requests higher limits once your
            key directory is online.
          </p>
        </>
      )}
      <Code
        label="What sites will see"
        text={`User-Agent: ${userAgentOf({ ...values, token: values.token || 'YourBotName', policyUrl: values.policyUrl || 'https://example.org/bot' })}`}
      />
    </ActionForm>
  );
}
