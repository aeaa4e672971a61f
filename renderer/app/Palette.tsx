import { Search } from 'lucide-react';
import { useRef, useState, type KeyboardEvent, type ReactNode } from 'react';
import { Modal } from '../components/dialogs';
import { toastError } from '../components/toasts';
import { useApp } from './app-store';
import { useChoices, type Choice } from './palette-choices';

export function Palette(): ReactNode {
  const [text, setText] = useState('');
  const [active, setActive] = useState(0);
  const choices = useChoices(text);
  const hasChosen = useRef(false);
  const close = (): void => useApp.setState({ isPaletteOpen: false });

  function choose(choice: Choice): void {
    hasChosen.current = true;
    close();
    Promise.resolve(choice.run()).catch(toastError);
  }

  function onKeyDown(event: KeyboardEvent): void {
    const step = { ArrowDown: 1, ArrowUp: choices.length - 1 }[event.key];
    if (step !== undefined) setActive((active + step) % Math.max(1, choices.length));
    else if (event.key === 'Enter' && choices[active]) choose(choices[active]);
    else return;
    event.preventDefault();
  }

  return (
    <Modal look="palette" title="Command palette" leadsElsewhere={hasChosen} onClose={close}>
      <div className="palette-input row muted">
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
            className="row clickable"
            role="option"
            aria-selected={index === active}
            onMouseMove={() => setActive(index)}
            onClick={() => choose(choice)}
          >
            <choice.icon size={15} />
            {choice.label}
          </li>
        ))}
      </ul>
      {choices.length === 0 && (
        <p className="muted">Nothing matches. A domain needs a dot, as in example.org.</p>
      )}
    </Modal>
  );
}
