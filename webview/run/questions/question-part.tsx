import { useId, useState, type ReactNode } from 'react';

interface PartProps {
  text: string;
  options: string[];
  answer: string;
  change: (answer: string) => void;
  submit: () => void;
}

/** One part of an agent's question: its options, and a box for any other answer. */
export function QuestionPart({ text, options, answer, change, submit }: PartProps): ReactNode {
  const name = useId();
  const [typed, setTyped] = useState(options.includes(answer) ? '' : answer);
  const own = options.length > 0 ? 'Another answer' : 'Your answer';
  return (
    <fieldset className="part nokey">
      <legend>{text}</legend>
      {options.map((option, index) => (
        <label key={index}>
          <input
            type="radio"
            name={name}
            checked={!typed && answer === option}
            onChange={() => {
              setTyped('');
              change(option);
            }}
            onKeyDown={({ key }) => key === 'Enter' && submit()}
          />
          {option}
        </label>
      ))}
      <input
        type="text"
        aria-label={own}
        placeholder={own}
        value={typed}
        onChange={({ target }) => {
          setTyped(target.value);
          change(target.value);
        }}
        onKeyDown={({ key, nativeEvent }) => key === 'Enter' && !nativeEvent.isComposing && submit()}
      />
    </fieldset>
  );
}
