import { Search } from 'lucide-react';
import { Dialog } from 'radix-ui';
import { useRef, useState, type KeyboardEvent, type ReactNode } from 'react';
import { returnFocus } from '../components/focus';
import { toast } from '../components/toasts';
import { useApp } from './app-store';
import { useChoices, type Choice } from './palette-choices';

export function Palette(): ReactNode {
  return useApp((app) => app.isPaletteOpen) && <PaletteDialog />;
}

function PaletteDialog(): ReactNode {
  const opener = useRef(document.activeElement);
  const close = (): void => useApp.setState({ isPaletteOpen: false });

  function run(choice: Choice): void {
    // The focus goes on to the screen that the choice leads to.
    opener.current = null;
    close();
    Promise.resolve(choice.run()).catch((error: Error) => toast(error.message, { tone: 'problem' }));
  }

  return (
    <Dialog.Root open onOpenChange={close}>
      <Dialog.Portal>
        <Dialog.Overlay className="overlay" />
        <Dialog.Content
          className="dialog palette"
          aria-describedby={undefined}
          onCloseAutoFocus={() => returnFocus(opener.current)}
        >
          <Dialog.Title className="visually-hidden">Command palette</Dialog.Title>
          <Choices onChoose={run} />
        </Dialog.Content>
      </Dialog.Portal>
    </Dialog.Root>
  );
}

function Choices({ onChoose }: { onChoose: (choice: Choice) => void }): ReactNode {
  const [text, setText] = useState('');
  const [active, setActive] = useState(0);
  const choices = useChoices(text);

  function onKeyDown(event: KeyboardEvent): void {
    const step = { ArrowDown: 1, ArrowUp: choices.length - 1 }[event.key];
    if (step !== undefined) setActive((active + step) % Math.max(1, choices.length));
    else if (event.key === 'Enter' && choices[active]) onChoose(choices[active]);
    else return;
    event.preventDefault();
  }

  return (
    <>
      <div className="palette-input">
        <Search size={16} />
        <input
          role="combobox"
          aria-label="A command or a domain"
          aria-expanded={choices.length > 0}
          aria-controls="palette-choices"
          aria-activedescendant={choices[active] && `choice-${active}`}
          placeholder="Type a command or a domain…"
          value={text}
          onChange={(event) => {
            setText(event.target.value);
            setActive(0);
          }}
          onKeyDown={onKeyDown}
        />
      </div>
      <ul id="palette-choices" role="listbox" aria-label="Choices" tabIndex={0} hidden={choices.length === 0}>
        {choices.map((choice, index) => (
          <li
            key={choice.label}
            id={`choice-${index}`}
            ref={(option) => void (index === active && option?.scrollIntoView({ block: 'nearest' }))}
            role="option"
            aria-selected={index === active}
            onMouseMove={() => setActive(index)}
            onClick={() => onChoose(choice)}
          >
            <choice.icon size={15} />
            {choice.label}
          </li>
        ))}
      </ul>
      {choices.length === 0 && (
        <p className="muted">Nothing matches. A domain needs a dot, as in example.org.</p>
      )}
    </>
  );
}
